#pragma once

// A convolution as kernels take it.

#include "gblas/core/convolution.hpp"
#include "gblas/drivers/common/arguments.hpp"
#include "gblas/kernels/gemm/window_loaders.hpp"

namespace gblas::detail {

inline axis_argument axis_argument_of(const window_axis& a, filter_mode mode) {
  const bool is_reversed = mode == filter_mode::convolution;
  return {.size = as_int(a.size),
          .outputs = as_int(a.outputs()),
          .taps = as_int(a.taps),
          .origin = as_int((is_reversed ? a.reach() - 1 : 0) - a.pad),
          .stride = as_int(a.stride),
          .tap_step = as_int(is_reversed ? -a.dilation : a.dilation)};
}

inline window_argument window_argument_of(const convolution& g) {
  return {.down = axis_argument_of(axis_down(g), g.mode),
          .across = axis_argument_of(axis_across(g), g.mode),
          .output_width = divisor_of(axis_across(g).outputs()),
          .filter_width = divisor_of(g.filter_width),
          .filter_area = divisor_of(g.filter_height * g.filter_width)};
}

}  // namespace gblas::detail
