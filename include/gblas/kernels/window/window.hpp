#pragma once

#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(window_key, {
  element_format input_format{};
  int is_adjoint = 0;
  int group_size = 0;
});

/// Tap t of output o lies at origin + o * stride + t * tap_step.
GBLAS_SHARED_STRUCT(axis_argument, {
  i32 size = 0;
  i32 outputs = 0;
  i32 taps = 0;
  i32 origin = 0;
  i32 stride = 0;
  i32 tap_step = 0;
});

/// im2col takes `pixels` outputs from `first_pixel` on. The columns' lines are `ld` apart.
GBLAS_SHARED_STRUCT(window_job, {
  axis_argument down{};
  axis_argument across{};
  i64 images_offset = 0;
  i64 columns_offset = 0;
  i64 ld = 0;
  i64 first_pixel = 0;
  i64 pixels = 0;
  i64 work_items = 0;
  i64 conjugates = 0;
});

namespace kernels {

inline constexpr std::string_view window_axes = GBLAS_FRAGMENT("window/window.hpp") R"(
INLINE bool is_on(const axis_argument* a, const int position) { return (uint)position < (uint)a->size; }
)"sv;

/// im2col with a work-item for each pixel of each channel's output, or col2im with one for each pixel of the
/// images.
inline constexpr std::string_view window = GBLAS_FRAGMENT("window/window.hpp") R"(
// The output whose tap lies at `position`, or -1.
INLINE int output_at(const axis_argument* a, const int position, const int tap) {
  const int distance = position - (a->origin + tap * a->tap_step);
  const int output = distance / a->stride;
  return distance >= 0 && output * a->stride == distance && output < a->outputs ? output : -1;
}

KERNEL(GROUP_SIZE) window(const window_job job, __global input_element* restrict images,
                          __global input_element* restrict columns) {
  const long id = (long)get_group_id(0) * GROUP_SIZE + get_local_id(0);
  if (id >= job.work_items) return;
  const long channel = id / job.pixels;
  const long pixel = id - channel * job.pixels;
  const int width = IS_ADJOINT ? job.across.size : job.across.outputs;
  const int row = (job.first_pixel + pixel) / width;
  const int col = job.first_pixel + pixel - (long)row * width;
  images += job.images_offset + channel * job.down.size * job.across.size;
  columns += job.columns_offset + channel * job.down.taps * job.across.taps * job.ld;
#if IS_ADJOINT
  long_sum sum;
  start_sum(&sum, input_widen(images[pixel]));
  for (int i = 0; i < job.down.taps; ++i) {
    const long y = output_at(&job.down, row, i);
    for (int j = 0; y >= 0 && j < job.across.taps; ++j) {
      const int x = output_at(&job.across, col, j);
      if (x >= 0) {
        const input_element cell = columns[((long)i * job.across.taps + j) * job.ld + y * job.across.outputs + x];
        add_term(&sum, conjugate_if(job.conjugates, input_widen(cell)));
      }
    }
  }
  images[pixel] = input_narrow(total_of(&sum));
#else
  for (int i = 0; i < job.down.taps; ++i) {
    const int y = job.down.origin + row * job.down.stride + i * job.down.tap_step;
    for (int j = 0; j < job.across.taps; ++j, columns += job.ld) {
      const int x = job.across.origin + col * job.across.stride + j * job.across.tap_step;
      const input_element cell =
          is_on(&job.down, y) && is_on(&job.across, x) ? images[(long)y * job.across.size + x] : (input_element)0;
#if IS_COMPLEX
      columns[pixel] = conjugate_if(job.conjugates, cell);
#else
      columns[pixel] = cell;
#endif
    }
  }
#endif
}
)"sv;

inline constexpr fragment window_code[]{streaming_prelude, shared<axis_argument>, shared<window_job>,
                                        window_axes, window};
inline constexpr kernel<window_key> window_kernel{"window", window_code};

}  // namespace kernels
}  // namespace gblas::detail
