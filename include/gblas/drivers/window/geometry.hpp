#pragma once

// A convolution as kernels take it. The structs mirror those in kernels/window/window.hpp and
// kernels/gemm/window_loaders.hpp.

#include "gblas/core/convolution.hpp"
#include "gblas/drivers/common/arguments.hpp"

namespace gblas::detail {

struct axis_argument {
  axis_argument(const window_axis& a, filter_mode mode)
      : size(static_cast<cl_int>(a.size)),
        outputs(static_cast<cl_int>(a.outputs())),
        taps(static_cast<cl_int>(a.taps)),
        origin(static_cast<cl_int>((mode == filter_mode::convolution ? a.reach() - 1 : 0) - a.pad)),
        stride(static_cast<cl_int>(a.stride)),
        tap_step(static_cast<cl_int>(mode == filter_mode::convolution ? -a.dilation : +a.dilation)) {}

  cl_int size;
  cl_int outputs;
  cl_int taps;
  cl_int origin;
  cl_int stride;
  cl_int tap_step;
};

struct window_argument {
  explicit window_argument(const convolution& g)
      : down(axis_down(g), g.mode),
        across(axis_across(g), g.mode),
        output_width(across.outputs),
        filter_width(across.taps),
        filter_area(int64_t{down.taps} * across.taps) {}

  axis_argument down;
  axis_argument across;
  divisor_argument output_width;
  divisor_argument filter_width;
  divisor_argument filter_area;
};

}  // namespace gblas::detail
