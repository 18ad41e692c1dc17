#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// The fields mirror drivers/window/geometry.hpp.
inline constexpr std::string_view window_axes = GBLAS_FRAGMENT("window/window.hpp") R"(
// Tap t of output o lies at origin + o * stride + t * tap_step.
typedef struct {
  int size;
  int outputs;
  int taps;
  int origin;
  int stride;
  int tap_step;
} axis;

INLINE bool is_on(const axis* a, const int position) { return (uint)position < (uint)a->size; }
)"sv;

/// im2col with a work-item for each pixel of each channel's output, or col2im with one for each pixel of the
/// images.
inline constexpr std::string_view window = GBLAS_FRAGMENT("window/window.hpp") R"(
// im2col takes `pixels` outputs from `first_pixel` on. The columns' lines are `ld` apart.
typedef struct {
  axis down;
  axis across;
  long images_offset;
  long columns_offset;
  long ld;
  long first_pixel;
  long pixels;
  long work_items;
  long conjugates;
} window_job;

// The output whose tap lies at `position`, or -1.
INLINE int output_at(const axis* a, const int position, const int tap) {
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

}  // namespace gblas::detail::kernels
