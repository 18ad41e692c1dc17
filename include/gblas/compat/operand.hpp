#pragma once

#include <algorithm>
#include <cstdint>

#include "gblas/views/matrix_view.hpp"

namespace gblas::detail::compat {

enum class use { ignored, read, written, updated };

/// What a coefficient of 0 hides is not read.
template <class T>
use factor_use(T alpha) {
  return alpha == T{0} ? use::ignored : use::read;
}

template <class T>
use result_use(T beta) {
  return beta == T{0} ? use::written : use::updated;
}

/// The cells of line l that a routine touches: from first + slope * l up to end + slope * l.
struct line_part {
  static constexpr int64_t far = int64_t{1} << 40;
  int64_t first = -far;
  int64_t end = far;
  int64_t slope = 0;
};

/// An array of a call, as the caller has it. A vector is a row of a column-major matrix.
struct operand {
  enum class kind { matrix, packed, vector, scalars };

  kind is = kind::matrix;
  /// The BLAS's letter for it.
  char name = 'A';
  int element_bytes = 0;
  compat::use use = use::read;
  /// `ld` is a vector's increment, and may be zero or negative.
  matrix_shape cells{};
  line_part part{};
  /// A host pointer or a cl_mem.
  void* memory = nullptr;

  [[nodiscard]] bool is_read() const { return use == use::read || use == use::updated; }
  [[nodiscard]] bool is_written() const { return use >= use::written; }

  // For operands whose memory is a cl_mem.
  template <class T>
  [[nodiscard]] matrix_view<T> matrix() const {
    return {static_cast<cl_mem>(memory), cells};
  }
  template <class T>
  [[nodiscard]] vector_view<T> vector() const {
    return {static_cast<cl_mem>(memory), {cells.cols, cells.ld, cells.offset}};
  }
  template <class T>
  [[nodiscard]] scalar_view<T> scalar() const {
    return scalar_view<T>{static_cast<cl_mem>(memory), cells.offset};
  }
};

}  // namespace gblas::detail::compat
