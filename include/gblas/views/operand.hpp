#pragma once

#include <algorithm>

#include "gblas/views/batch_view.hpp"
#include "gblas/views/structured_view.hpp"

namespace gblas::detail {

// No bounds check limits a distance that leads to no element, such as the ld of a single column. These
// replace a huge one, so that drivers may compute with it.

inline constexpr int64_t most_unused_distance = int64_t{1} << 31;

constexpr matrix_shape tamed(matrix_shape a) {
  if (a.ld <= most_unused_distance && a.offset <= most_unused_distance) return a;
  const bool is_empty = a.rows == 0 || a.cols == 0;
  if (is_empty) a.offset = 0;
  if (is_empty || line_count(a) == 1) a.ld = std::max<int64_t>(line_length(a), 1);
  return a;
}

constexpr vector_shape tamed(vector_shape x) {
  if (x.size == 0 && x.offset > most_unused_distance) x.offset = 0;
  if (x.size < 2 && magnitude(x.stride) > most_unused_distance) x.stride = 1;
  return x;
}

constexpr structured_shape tamed(structured_shape a) {
  if (a.packing == packing::full) {
    a.whole = tamed(a.whole);
  } else if (a.packing == packing::banded && a.whole.ld > most_unused_distance && line_count(a.whole) == 1) {
    a.whole.ld = std::max<int64_t>(stored_cells(a).rows, 1);
  }
  return a;
}

/// Items without elements are all in one place.
inline batch_layout tamed(const batch_layout& items, bool are_empty) {
  return are_empty ? batch_layout{batch_shape{items.count(), 0}} : items;
}

/// The operand, with a pointer's memory started on a line, and its offset counted from there.
template <class Operand>
Operand on_line(Operand a) {
  if (!a.data.is_pointer()) return a;
  const auto shift = [&](integer& offset) {
    offset = saturating_add(offset, a.data.start_on_line(a.format.bytes));
  };
  if constexpr (requires { a.cells; }) {
    shift(a.cells.offset);
  } else if constexpr (requires { a.shape.whole; }) {
    shift(a.shape.whole.offset);
  } else {
    shift(a.shape.offset);
  }
  return a;
}

/// A matrix, or a batch of them, without its type: what checks and drivers work on.
struct matrix_operand {
  memory data{};
  operand_format format{};
  matrix_shape shape{};
  batch_layout batch{};

  [[nodiscard]] bool empty() const { return shape.rows == 0 || shape.cols == 0 || batch.count() == 0; }
};

template <class T>
matrix_operand operand(const matrix_view<T>& a) {
  return on_line<matrix_operand>({data_of(a), operand_format::of<T>(), tamed(a.shape())});
}

template <class T>
matrix_operand operand(const matrix_batch<T>& a) {
  return on_line<matrix_operand>({data_of(a.base()), operand_format::of<T>(), tamed(a.base().shape()),
                                  tamed(a.items(), a.base().rows() == 0 || a.base().cols() == 0)});
}

/// A matrix whose shape counts from `place`, which lies a whole number of elements into its buffer.
inline matrix_operand matrix_at(memory place, operand_format format, matrix_shape shape) {
  shape.offset = shape.offset + place.offset() / format.bytes;
  return {place.start(), format, shape};
}

inline const matrix_operand& footprint(const matrix_operand& a) { return a; }

/// The cells that a strided vector occupies, as one row in the order of their addresses.
inline matrix_operand footprint(memory data, operand_format format, const vector_shape& x,
                                const batch_layout& batch = {}) {
  const int64_t last = advance(x.offset, std::max<int64_t>(x.size - 1, 0), x.stride);
  const matrix_shape row{.rows = 1,
                         .cols = x.stride == 0 ? std::min<int64_t>(x.size, 1) : +x.size,
                         .ld = std::max<int64_t>(magnitude(x.stride), 1),
                         .offset = std::min<int64_t>(x.offset, last),
                         .conjugated = x.conjugated};
  return {data, format, row, batch};
}

/// A vector, or a batch of them, without its type.
struct vector_operand {
  memory data{};
  operand_format format{};
  vector_shape shape{};
  batch_layout batch{};

  [[nodiscard]] int64_t size() const { return shape.size; }
  [[nodiscard]] bool empty() const { return shape.size == 0 || batch.count() == 0; }
};

template <class T>
vector_operand operand(const vector_view<T>& x) {
  return on_line<vector_operand>({data_of(x), operand_format::of<T>(), tamed(x.shape())});
}

template <class T>
vector_operand operand(const vector_batch<T>& x) {
  return on_line<vector_operand>({data_of(x.base()), operand_format::of<T>(), tamed(x.base().shape()),
                                  tamed(x.items(), x.base().size() == 0)});
}

template <class T>
vector_operand operand(const scalar_view<T>& s) {
  return on_line<vector_operand>({data_of(s), operand_format::of<T>(), {.size = 1, .offset = s.offset()}});
}

inline matrix_operand footprint(const vector_operand& x) {
  return footprint(x.data, x.format, x.shape, x.batch);
}

inline matrix_operand footprint(const device_offsets& offsets) {
  return footprint(offsets.data, operand_format::raw(offsets.bytes), tamed(offsets.cells));
}

/// A matrix of any structure and storage, or a batch of them, without its type.
struct structured_operand {
  memory data{};
  operand_format format{};
  structured_shape shape{};
  batch_layout batch{};

  [[nodiscard]] int64_t rows() const { return shape.whole.rows; }
  [[nodiscard]] int64_t cols() const { return shape.whole.cols; }
};

template <class T, structure Structure, packing Packing>
structured_operand operand(const structured_view<T, Structure, Packing>& a) {
  return on_line<structured_operand>({data_of(a), operand_format::of<T>(), tamed(a.shape())});
}

template <class T, structure Structure>
structured_operand operand(const batch_view<structured_view<T, Structure, packing::full>>& a) {
  return on_line<structured_operand>({data_of(a.base()), operand_format::of<T>(), tamed(a.base().shape()),
                                      tamed(a.items(), a.base().rows() == 0 || a.base().cols() == 0)});
}

inline structured_operand as_structured(const structured_operand& a) { return a; }
inline structured_operand as_structured(const matrix_operand& a) {
  return {a.data, a.format, {.whole = a.shape, .lower = a.shape.rows, .upper = a.shape.cols}, a.batch};
}

inline matrix_operand footprint(const structured_operand& a) {
  return {a.data, a.format, stored_cells(a.shape), a.batch};
}

}  // namespace gblas::detail
