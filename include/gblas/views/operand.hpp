#pragma once

#include <algorithm>

#include "gblas/views/batch_view.hpp"
#include "gblas/views/structured_view.hpp"

namespace gblas::detail {

/// A matrix, or a batch of them, without its type: what checks and drivers work on.
struct matrix_operand {
  cl_mem buffer = nullptr;
  int element_bytes = 0;
  matrix_shape shape{};
  batch_layout batch{};

  [[nodiscard]] bool empty() const { return shape.rows == 0 || shape.cols == 0 || batch.count() == 0; }
};

template <class T>
matrix_operand operand(const matrix_view<T>& a) {
  return {a.buffer(), sizeof(T), a.shape()};
}

template <class T>
matrix_operand operand(const matrix_batch<T>& a) {
  return {a.base().buffer(), sizeof(T), a.base().shape(), a.items()};
}

inline const matrix_operand& footprint(const matrix_operand& a) { return a; }

/// The cells that a strided vector occupies, as one row in the order of their addresses.
inline matrix_operand footprint(cl_mem buffer, int element_bytes, const vector_shape& x,
                                const batch_layout& batch = {}) {
  const int64_t last = advance(x.offset, std::max<int64_t>(x.size - 1, 0), x.stride);
  const matrix_shape row{.rows = 1,
                         .cols = x.stride == 0 ? std::min<int64_t>(x.size, 1) : +x.size,
                         .ld = std::max<int64_t>(magnitude(x.stride), 1),
                         .offset = std::min<int64_t>(x.offset, last),
                         .conjugated = x.conjugated};
  return {buffer, element_bytes, row, batch};
}

/// A vector, or a batch of them, without its type.
struct vector_operand {
  cl_mem buffer = nullptr;
  int element_bytes = 0;
  vector_shape shape{};
  batch_layout batch{};

  [[nodiscard]] int64_t size() const { return shape.size; }
  [[nodiscard]] bool empty() const { return shape.size == 0 || batch.count() == 0; }
};

template <class T>
vector_operand operand(const vector_view<T>& x) {
  return {x.buffer(), sizeof(T), x.shape()};
}

template <class T>
vector_operand operand(const vector_batch<T>& x) {
  return {x.base().buffer(), sizeof(T), x.base().shape(), x.items()};
}

template <class T>
vector_operand operand(const scalar_view<T>& s) {
  return {s.buffer(), sizeof(T), {.size = 1, .offset = s.offset()}};
}

inline matrix_operand footprint(const vector_operand& x) {
  return footprint(x.buffer, x.element_bytes, x.shape, x.batch);
}

/// A matrix of any structure and storage, or a batch of them, without its type.
struct structured_operand {
  cl_mem buffer = nullptr;
  int element_bytes = 0;
  structured_shape shape{};
  batch_layout batch{};

  [[nodiscard]] int64_t rows() const { return shape.whole.rows; }
  [[nodiscard]] int64_t cols() const { return shape.whole.cols; }
};

template <class T, structure Structure, packing Packing>
structured_operand operand(const structured_view<T, Structure, Packing>& a) {
  return {a.buffer(), sizeof(T), a.shape()};
}

template <class T>
structured_operand operand(const triangular_batch<T>& a) {
  return {a.base().buffer(), sizeof(T), a.base().shape(), a.items()};
}

inline structured_operand as_structured(const structured_operand& a) { return a; }
inline structured_operand as_structured(const matrix_operand& a) {
  return {
      a.buffer, a.element_bytes, {.whole = a.shape, .lower = a.shape.rows, .upper = a.shape.cols}, a.batch};
}

inline matrix_operand footprint(const structured_operand& a) {
  return {a.buffer, a.element_bytes, stored_cells(a.shape), a.batch};
}

}  // namespace gblas::detail
