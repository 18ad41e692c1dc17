#pragma once

#include <vector>

#include "gblas/drivers/window/window.hpp"

namespace gblas::detail {

/// Appends every kernel that the family can choose for the format, some of them twice.
inline void add_window_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  for_each_shapes(q, kernel_family::window, format, [&](const streaming_parameters& tuned) {
    for (int is_adjoint = 0; is_adjoint < 2; ++is_adjoint)
      set.push_back(kernels::window_kernel.with({format, is_adjoint, tuned.group_size}));
  });
}

}  // namespace gblas::detail
