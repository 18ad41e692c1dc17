#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/drivers/window/geometry.hpp"
#include "gblas/kernels/window/window.hpp"

namespace gblas::detail {

/// Some of the filter's taps, in some channels.
struct tap_block {
  int64_t first_channel = 0;
  int64_t first_row = 0;
  int64_t first_col = 0;
  int64_t channels = 0;
  int64_t rows = 0;
  int64_t cols = 0;

  [[nodiscard]] int64_t size() const { return channels * rows * cols; }
};

inline axis_argument with_taps(axis_argument axis, int64_t first, int64_t count) {
  axis.origin += as_int(first) * axis.tap_step;
  axis.taps = as_int(count);
  return axis;
}

/// `columns` is row-major, with a row for each tap of each channel, and the outputs from `first_pixel` on.
/// The adjoint is col2im, and takes them all.
inline void move_windows(queue_state& q, const convolution& g, bool is_adjoint, const checked_vector& images,
                         const checked_matrix& columns, int64_t first_pixel = 0,
                         const tap_block* only = nullptr) {
  const tap_block taps = only != nullptr ? *only : tap_block{.rows = g.filter_height, .cols = g.filter_width};
  const int64_t pixels = is_adjoint ? g.height * g.width : +columns.shape.cols;
  const int64_t work_items = columns.shape.rows / (taps.rows * taps.cols) * pixels;
  if (work_items == 0) return;
  const window_job job{with_taps(axis_argument_of(axis_down(g), g.mode), taps.first_row, taps.rows),
                       with_taps(axis_argument_of(axis_across(g), g.mode), taps.first_col, taps.cols),
                       images.shape.offset + taps.first_channel * g.height * g.width,
                       columns.shape.offset,
                       columns.shape.ld,
                       first_pixel,
                       pixels,
                       work_items,
                       as_int(images.shape.conjugated != columns.shape.conjugated)};
  with_fallback(q, kernel_family::window, images.format, [&] {
    const int group_size =
        q.shapes(kernel_family::window, images.format, pixels, work_items / pixels).group_size;
    q.stream.launch(kernels::window_kernel.with(
                        {.input_format = images.format, .is_adjoint = is_adjoint, .group_size = group_size}),
                    ceil_div(work_items, group_size), group_size, job,
                    images.empty() ? memory{} : images.data, columns.data);
  });
}

/// A contiguous vector as a matrix.
inline checked_matrix reshaped(const checked_vector& x, int64_t rows, int64_t cols, layout order) {
  return {{x.data,
           x.format,
           {rows, cols, order == layout::col_major ? rows : cols, x.shape.offset, order, x.shape.conjugated}},
          x.place};
}

}  // namespace gblas::detail
