#pragma once

#include <vector>

#include "gblas/drivers/direct/direct_product.hpp"

namespace gblas::detail {

/// Appends the direct product's kernels for the format, if the queue has any. trmm may keep the sums
/// unrounded.
inline void add_direct_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  const int teams = direct_machine_of(q, format).teams;
  if (teams == 0) return;
  for (const element_format output : {format, sum_format_of(format)})
    set.push_back(direct_variant(format, output, teams));
}

}  // namespace gblas::detail
