#pragma once

#include <vector>

#include "gblas/drivers/update/update.hpp"

namespace gblas::detail {

/// Appends every kernel that the family can choose for the format, some of them twice.
inline void add_update_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  for_each_shapes(q, kernel_family::update, format, [&](const streaming_parameters& tuned) {
    for (const int rank : {1, 2}) set.push_back(update_variant(format, rank, tuned));
  });
}

}  // namespace gblas::detail
