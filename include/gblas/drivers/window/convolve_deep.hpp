#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/drivers/window/window.hpp"
#include "gblas/tuning/long_sums.hpp"

// A convolution of which not even one pixel's column can be staged. Its taps go in blocks, whose products add
// up in staged sums, so that a 16-bit result still rounds once.

namespace gblas::detail {

/// The longest run of taps from `first` on that is whole channels, whole rows of one, or part of a row.
inline tap_block block_of_taps(const convolution& g, int64_t first) {
  const int64_t area = g.filter_height * g.filter_width;
  const int64_t row = first % area / g.filter_width;
  const int64_t col = first % g.filter_width;
  tap_block block{.first_channel = first / area, .first_row = row, .first_col = col};
  block.cols = std::min(g.filter_width - col, longest_chain);
  block.rows = std::clamp<int64_t>(longest_chain / g.filter_width, 1, g.filter_height - row);
  block.channels = std::clamp<int64_t>(longest_chain / area, 1, g.channels - block.first_channel);
  return block;
}

/// `call` is one image's product, and `image` starts at that image.
inline void convolve_deep(queue_state& q, scratch_frame& frame, const convolution& g,
                          const checked_vector& image, const gemm_call& call) {
  const element_format wide = sum_format_of(image.format);
  const int bytes = image.format.bytes;
  const int wide_bytes = facts_of(wide).bytes;
  // The columns and the sums have half of the room each.
  const int64_t half = frame.room() / 2 / scratch_alignment * scratch_alignment;
  const int64_t pixels = call.c.shape.rows;
  const int64_t pixels_at_once = std::min(half / bytes / longest_chain, pixels);
  const int64_t filters_at_once = std::min(half / wide_bytes / pixels_at_once, +g.filters);
  const int64_t columns_bytes = pixels_at_once * longest_chain * bytes;
  const memory staged = frame.reserve(columns_bytes + pixels_at_once * filters_at_once * wide_bytes);

  const auto convolve_block = [&](const gemm_call& block, int64_t first_pixel) {
    const int64_t rows = block.c.shape.rows;
    const int64_t depth = block.b.shape.rows;
    const checked_matrix sums{matrix_at(staged.plus(columns_bytes), wide, {rows, block.c.shape.cols, rows})};
    for (int64_t first = 0; first < depth;) {
      const tap_block taps = block_of_taps(g, first);
      const checked_matrix columns{{staged, image.format, {taps.size(), rows, rows, 0, layout::row_major}}};
      move_windows(q, g, false, image, columns, first_pixel, &taps);
      gemm_call part{call.alpha,
                     transpose(columns),
                     rows_at(block.b, first, taps.size()),
                     {.value = first == 0 ? 0.0 : 1.0},
                     sums};
      part.math = call.math;
      first += taps.size();
      if (first == depth) {
        part.bias = block.bias;
        part.activation = block.activation;
      }
      gemm(q, part);
    }
    copy_matrix(q, {sums, block.c});
  };
  for (int64_t pixel = 0; pixel < pixels; pixel += pixels_at_once) {
    const gemm_call strip = part_of(call, halving::rows, pixel, std::min(pixels_at_once, pixels - pixel));
    for (int64_t filter = 0; filter < g.filters; filter += filters_at_once)
      convolve_block(part_of(strip, halving::columns, filter, std::min(filters_at_once, g.filters - filter)),
                     pixel);
  }
}

}  // namespace gblas::detail
