#pragma once

// Parts of checked operands, and staged matrices, for drivers that call other drivers.

#include <algorithm>
#include <vector>

#include "gblas/drivers/common/arguments.hpp"

namespace gblas::detail {

inline checked_matrix block_at(checked_matrix a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  a.shape.offset = offset_of(a.shape, row, col);
  a.shape.rows = rows;
  a.shape.cols = cols;
  return a;
}

inline checked_matrix rows_at(const checked_matrix& a, int64_t first, int64_t count) {
  return block_at(a, first, 0, count, a.shape.cols);
}

inline checked_matrix columns_at(const checked_matrix& a, int64_t first, int64_t count) {
  return block_at(a, 0, first, a.shape.rows, count);
}

inline checked_vector segment_at(checked_vector x, int64_t first, int64_t count) {
  x.shape.offset = x.shape.offset + first * x.shape.stride;
  x.shape.size = count;
  return x;
}

inline checked_matrix transpose(checked_matrix a, bool conjugates = false) {
  a.shape = transpose(a.shape);
  a.shape.conjugated = a.shape.conjugated != conjugates;
  return a;
}

inline checked_structured transpose(checked_structured a) {
  a.shape = transpose(a.shape);
  return a;
}

/// `count` matrices like `a`, each `rows` and `cols` further on than the last.
inline checked_matrix repeated(checked_matrix a, int64_t count, int64_t rows, int64_t cols) {
  a.batch = batch_layout{batch_shape{count, offset_of(a.shape, rows, cols) - a.shape.offset}};
  return a;
}

inline checked_matrix items_at(checked_matrix a, int64_t first, int64_t count) {
  a.shape.offset = a.shape.offset + keep_items(a.batch, first, count);
  return a;
}

/// The same for an input, which all items may share.
inline checked_matrix inputs_at(const checked_matrix& a, int64_t first, int64_t count) {
  return a.batch.count() == 1 ? a : items_at(a, first, count);
}

inline coefficient_operand inputs_at(coefficient_operand c, int64_t first, int64_t count) {
  if (c.from == coefficient_operand::source::host_list) {
    c.host_list = c.host_list.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
  } else if (c.is_per_item) {
    c.cells.offset = c.cells.offset + first * c.cells.stride;
    c.cells.size = count;
  }
  return c;
}

/// A driver's own intermediate matrices, in a frame of scratch.
class staging_area {
 public:
  staging_area(queue_state& q, element_format format) : frame_(q.scratch), format_(format) {}

  [[nodiscard]] scratch_frame& frame() { return frame_; }

  [[nodiscard]] bool holds_line(int64_t length) const { return length <= frame_.room() / format_.bytes; }

  /// How many of `wanted` lines of `length` to stage at once, so that the turns are even. At least one.
  [[nodiscard]] int64_t lines_at_once(int64_t length, int64_t wanted) const {
    const int64_t most = std::max<int64_t>(frame_.room() / format_.bytes / padded(length), 1);
    if (padded(wanted) <= most) return wanted;
    const int64_t unit = most >= 1024 ? 256 : most >= 64 ? 64 : 1;
    return std::min(wanted, round_up(ceil_div(wanted, ceil_div(wanted, most / unit * unit)), unit));
  }

  /// Its content is unspecified, and it takes the place of the one before.
  checked_matrix matrix(int64_t rows, int64_t cols, layout order, int64_t items = 1) {
    matrix_shape shape{.rows = rows, .cols = cols, .layout = order};
    shape.ld = padded(line_length(shape));
    const int64_t step = shape.ld * line_count(shape);
    return {{frame_.reserve(step * items * format_.bytes), format_, shape,
             batch_layout{batch_shape{items, step}}}};
  }

 private:
  /// Long lines start on 128 bytes.
  [[nodiscard]] int64_t padded(int64_t length) const {
    return length < 64 ? std::max<int64_t>(length, 1) : round_up(length, 128 / format_.bytes);
  }

  scratch_frame frame_;
  operand_format format_;
};

}  // namespace gblas::detail
