#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/drivers/window/convolve_deep.hpp"
#include "gblas/drivers/window/window.hpp"

namespace gblas::detail {

/// Below this, the gathering loaders can count in 32 bits.
inline constexpr int64_t most_gathered = int64_t{1} << 30;

/// Whether gemm can gather its own columns. Their masks have a bit for each row and column of the filter.
inline bool can_gather(const queue_state& q, const convolution& g) {
  const int64_t padded_image =
      saturating_multiply(g.channels, (g.height + 2 * g.pad_height) * (g.width + 2 * g.pad_width));
  return !uses_cpu_loop(q.facts, q.forced) && g.filter_height + g.filter_width < 32 && g.images_size() > 0 &&
         padded_image < most_gathered;
}

/// An image's result is column-major, pixels by filters. `call` is the first image's product, with the images
/// in the place of A.
inline void convolve(queue_state& q, const convolution& g, const checked_vector& images,
                     const gemm_call& call) {
  const int64_t pixels = call.c.shape.rows;
  const int64_t depth = call.b.shape.rows;
  const auto from_image = [&](int64_t image) {
    gemm_call part = call;
    part.a.shape.offset = call.a.shape.offset + image * g.channels * g.height * g.width;
    part.c.shape.offset = call.c.shape.offset + image * pixels * g.filters;
    return part;
  };
  if (can_gather(q, g)) {
    for (int64_t image = 0; image < g.batch; image += most_gathered / pixels) {
      gemm_call part = from_image(image);
      part.a.shape.rows = part.c.shape.rows = std::min(most_gathered / pixels, g.batch - image) * pixels;
      part.form = output_form::images;
      part.window = &g;
      gemm(q, part);
    }
    return;
  }
  staging_area staging{q, images.format};
  const bool is_deep = !staging.holds_line(depth);
  const int64_t at_once = staging.lines_at_once(depth, pixels);
  const int64_t most_images =
      at_once < pixels || is_deep
          ? 1
          : staging.lines_at_once(pixels, saturating_multiply(depth, g.batch)) / std::max<int64_t>(depth, 1);
  for (int64_t image = 0, count = 1; image < g.batch; image += count) {
    count = std::clamp<int64_t>(most_images, 1, g.batch - image);
    const gemm_call whole = from_image(image);
    checked_vector from = images;
    from.shape.offset = whole.a.shape.offset;
    if (is_deep) {
      convolve_deep(q, staging.frame(), g, from, whole);
      continue;
    }
    for (int64_t first = 0; first < pixels; first += at_once) {
      const checked_matrix columns =
          staging.matrix(count * depth, std::min(at_once, pixels - first), layout::row_major);
      move_windows(q, g, false, from, columns, first);
      gemm_call part = part_of(whole, halving::rows, first, columns.shape.cols);
      part.a = repeated(transpose(rows_at(columns, 0, depth)), count, 0, depth);
      part.c = repeated(part.c, count, 0, g.filters);
      gemm(q, part);
    }
  }
}

}  // namespace gblas::detail
