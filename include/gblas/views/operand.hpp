#pragma once

#include <algorithm>

#include "gblas/views/batch_view.hpp"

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

/// The cells that a strided vector occupies, as one row in the order of their addresses.
inline matrix_operand footprint(cl_mem buffer, int element_bytes, const vector_shape& x) {
  const int64_t last = advance(x.offset, std::max<int64_t>(x.size - 1, 0), x.stride);
  return {buffer,
          element_bytes,
          {.rows = 1,
           .cols = x.stride == 0 ? std::min<int64_t>(x.size, 1) : +x.size,
           .ld = std::max<int64_t>(magnitude(x.stride), 1),
           .offset = std::min<int64_t>(x.offset, last)}};
}

}  // namespace gblas::detail
