#pragma once

#include "gblas/drivers/common/streaming.hpp"

namespace gblas::detail {

/// kernels/common/streaming.hpp uses the same numbers.
enum class outline { whole, clipped, packed };

/// Mirrors `band` in kernels/common/streaming.hpp.
struct band_argument {
  placement_argument where{};
  cl_long growth = 0;
  cl_long lower = 0;
  cl_long upper = 0;
};

/// A matrix of any structure and storage as kernels see it: a column-major band.
struct stored_band {
  stored_band(const checked_structured& a, argument_lists& lists)
      : buffer(a.buffer), is_transposed(a.shape.whole.layout == layout::row_major) {
    const structured_shape shape = is_transposed ? transpose(a.shape) : a.shape;
    rows = shape.whole.rows;
    cols = shape.whole.cols;
    is_lower = shape.triangle == uplo::lower;
    cells = {lists.place(shape.whole.offset, cols > 1 ? +shape.whole.ld : 0, a.batch), 0,
             std::min(shape.lower, rows), std::min(shape.upper, cols)};
    if (shape.packing == packing::banded) {
      cells.where.offset += shape.upper;
      cells.where.ld -= 1;
    } else if (shape.packing == packing::packed) {
      outline = outline::packed;
      cells.where.ld = is_lower ? rows : 0;
      cells.growth = is_lower ? -1 : 1;
    } else {
      if (shape.structure == structure::general) outline = outline::whole;
      is_aligned = line_alignment(cells_of(a)) == 16;
    }
  }

  void drop_diagonal() { (is_lower ? cells.upper : cells.lower) = -1; }

  [[nodiscard]] int64_t diagonals() const { return cells.lower + cells.upper + 1; }

  [[nodiscard]] chunking chunks(const element_facts& type) const {
    return is_aligned && type.bytes < 16 ? chunking{16 / type.bytes, true} : chunking{};
  }

  cl_mem buffer;
  /// The matrix is the transpose of the band.
  bool is_transposed;
  int64_t rows = 0;
  int64_t cols = 0;
  bool is_lower = false;
  /// Every column starts on 16 bytes, and all of its rows may be read.
  bool is_aligned = false;
  detail::outline outline = outline::clipped;
  band_argument cells{};
};

}  // namespace gblas::detail
