#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "gblas/core/enums.hpp"
#include "gblas/views/vector_view.hpp"

namespace gblas {

/// `ld` is the distance between columns, or between rows if row-major. 0 means that there is no gap.
struct matrix_shape {
  detail::integer rows = 0;
  detail::integer cols = 0;
  detail::integer ld = 0;
  detail::integer offset = 0;
  gblas::layout layout = gblas::layout::col_major;
  bool conjugated = false;
};

namespace detail {

/// A line is a column of a column-major matrix, or a row of a row-major one.
constexpr int64_t line_length(const matrix_shape& shape) {
  return shape.layout == layout::col_major ? shape.rows : shape.cols;
}
constexpr int64_t line_count(const matrix_shape& shape) {
  return shape.layout == layout::col_major ? shape.cols : shape.rows;
}

/// The same storage, read with rows and columns exchanged.
constexpr matrix_shape transpose(matrix_shape shape) {
  std::swap(shape.rows, shape.cols);
  shape.layout = shape.layout == layout::col_major ? layout::row_major : layout::col_major;
  return shape;
}

constexpr int64_t offset_of(const matrix_shape& shape, int64_t row, int64_t col) {
  if (shape.layout == layout::row_major) std::swap(row, col);
  return advance(saturating_add(shape.offset, row), col, shape.ld);
}

}  // namespace detail

/// A matrix in a buffer. The view does not retain the buffer.
template <detail::storable T>
class matrix_view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  matrix_view(detail::memory buffer, const matrix_shape& shape) : data_(buffer), shape_(shape) {
    if (rows() < 0 || cols() < 0) detail::fail("matrix_view: the size ", rows(), "x", cols(), " is negative");
    if (offset() < 0) detail::fail("matrix_view: the offset is ", offset(), " but must not be negative");
    const std::int64_t length = detail::line_length(shape);
    if (ld() == 0) shape_.ld = std::max<std::int64_t>(length, 1);
    if (ld() < length) {
      detail::fail("matrix_view: ld is ", ld(), " but a ", is_col_major() ? "column" : "row", "-major ",
                   rows(), "x", cols(), " matrix needs at least ", length);
    }
    shape_.conjugated = shape.conjugated && complex_element<T>;
  }

  template <std::same_as<value_type> Mutable>
    requires std::is_const_v<T>
  matrix_view(const matrix_view<Mutable>& other) : matrix_view(detail::data_of(other), other.shape()) {}

  [[nodiscard]] cl_mem buffer() const { return data_.opencl_buffer(); }
  [[nodiscard]] const matrix_shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t rows() const { return shape_.rows; }
  [[nodiscard]] std::int64_t cols() const { return shape_.cols; }
  [[nodiscard]] std::int64_t ld() const { return shape_.ld; }
  [[nodiscard]] std::int64_t offset() const { return shape_.offset; }
  [[nodiscard]] gblas::layout layout() const { return shape_.layout; }
  [[nodiscard]] matrix_view view() const { return *this; }

  /// That element, on the device.
  [[nodiscard]] scalar_view<T> operator()(detail::integer row, detail::integer col) const {
    if (row < 0 || row >= rows() || col < 0 || col >= cols())
      detail::fail("no element (", +row, ", ", +col, ") in a ", rows(), "x", cols(), " matrix");
    return line_from("operator()", row, col, 1, 1)[0];
  }

  /// The `height` x `width` part whose first element is (`row`, `col`).
  [[nodiscard]] matrix_view block(detail::integer row, detail::integer col, detail::integer height,
                                  detail::integer width) const {
    if (row < 0 || col < 0 || height < 0 || width < 0 || height > rows() - row || width > cols() - col) {
      detail::fail("block: ", +height, "x", +width, " at (", +row, ", ", +col, ") does not lie in a ", rows(),
                   "x", cols(), " matrix");
    }
    matrix_shape part = shape_;
    part.rows = height;
    part.cols = width;
    part.offset = start_of("block", row, col, height == 0 || width == 0);
    return {data_, part};
  }

  [[nodiscard]] vector_view<T> row(detail::integer index) const {
    if (index < 0 || index >= rows()) detail::fail("row: no row ", +index, " among ", rows());
    return line_from("row", index, 0, cols(), is_col_major() ? ld() : 1);
  }

  [[nodiscard]] vector_view<T> col(detail::integer index) const {
    if (index < 0 || index >= cols()) detail::fail("col: no column ", +index, " among ", cols());
    return line_from("col", 0, index, rows(), is_col_major() ? 1 : ld());
  }

  [[nodiscard]] vector_view<T> diagonal() const {
    return line_from("diagonal", 0, 0, std::min(rows(), cols()), detail::saturating_add(ld(), 1));
  }

 private:
  [[nodiscard]] bool is_col_major() const { return layout() == gblas::layout::col_major; }

  [[nodiscard]] std::int64_t start_of(std::string_view maker, std::int64_t row, std::int64_t col,
                                      bool is_empty) const {
    const std::int64_t start = detail::offset_of(shape_, row, col);
    return is_empty ? start : detail::start_of_part(maker, start);
  }

  [[nodiscard]] vector_view<T> line_from(std::string_view maker, std::int64_t row, std::int64_t col,
                                         std::int64_t size, std::int64_t stride) const {
    return {data_, {size, stride, start_of(maker, row, col, size == 0), shape_.conjugated}};
  }

  friend struct detail::view_access;

  detail::memory data_;
  matrix_shape shape_;
};

}  // namespace gblas
