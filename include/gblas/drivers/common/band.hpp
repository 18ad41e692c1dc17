#pragma once

#include "gblas/drivers/common/streaming.hpp"

namespace gblas::detail {

/// A matrix of any structure and storage as kernels see it: a column-major band.
struct stored_band {
  stored_band(const checked_structured& a, argument_lists& lists)
      : data(a.data), format(a.format), is_transposed(a.shape.whole.layout == layout::row_major) {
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
      cells.where.ld = is_lower ? rows : 0;
      cells.growth = is_lower ? -1 : 1;
    } else {
      is_whole = shape.structure == structure::general;
      is_aligned = line_alignment(cells_of(a)) == 16;
    }
  }

  void drop_diagonal() { (is_lower ? cells.upper : cells.lower) = -1; }

  [[nodiscard]] int64_t diagonals() const { return cells.lower + cells.upper + 1; }

  memory data;
  operand_format format;
  /// The matrix is the transpose of the band.
  bool is_transposed;
  int64_t rows = 0;
  int64_t cols = 0;
  bool is_lower = false;
  /// Every column starts on 16 bytes, and all of its rows may be read.
  bool is_aligned = false;
  /// The matrix is general, and stored in full.
  bool is_whole = false;
  band_argument cells{};
};

}  // namespace gblas::detail
