#pragma once

#include <vector>

#include "gblas/drivers/copy/copy2d.hpp"

namespace gblas::detail {

/// Appends every kernel that the family can choose for the format, some of them twice.
inline void add_copy_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  for (const element_format input : {format, sum_format_of(format)}) {
    for_each_shapes(q, kernel_family::copy, input, [&](const streaming_parameters& tuned) {
      set.push_back(kernels::copy2d_kernel.with(copy_key(input, format, tuned, q.facts)));
    });
  }
}

}  // namespace gblas::detail
