#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/core/element.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/gblas.hpp"

namespace gblas::detail::compat {

using f16 = half;
using c32 = std::complex<float>;
using c64 = std::complex<double>;

/// Unlike real_t, it leaves half as it is.
template <class T>
using real_part_t = std::conditional_t<complex_element<T>, real_t<T>, T>;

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

template <class T>
bool keeps_output(T alpha, T beta) {
  return alpha == T{0} && beta == T{1};
}

/// The cells of line l that a routine touches: from first + slope * l up to end + slope * l.
struct line_part {
  static constexpr int64_t unbounded = int64_t{1} << 40;
  int64_t first = -unbounded;
  int64_t end = unbounded;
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
  /// What C and Fortran align an element to.
  std::size_t alignment = 1;
  /// Where a host array's copy lies, in place of `memory`.
  detail::memory staged{};

  template <class T>
  static operand of(kind is, char name, compat::use how, const matrix_shape& cells) {
    return {.is = is,
            .name = name,
            .element_bytes = sizeof(T),
            .use = how,
            .cells = cells,
            .alignment = alignof(T)};
  }

  [[nodiscard]] bool is_read() const { return use == use::read || use == use::updated; }
  [[nodiscard]] bool is_written() const { return use >= use::written; }

  // For operands on the device.
  [[nodiscard]] detail::memory storage() const { return staged ? staged : static_cast<cl_mem>(memory); }
  template <class T>
  [[nodiscard]] matrix_view<T> matrix() const {
    return {storage(), cells};
  }
  template <class T>
  [[nodiscard]] vector_view<T> vector() const {
    return {storage(), {cells.cols, cells.ld, cells.offset}};
  }
  template <class T>
  [[nodiscard]] scalar_view<T> scalar() const {
    return scalar_view<T>{storage(), cells.offset};
  }
};

inline cl::Buffer allocate(queue& q, int64_t bytes) {
  return create<cl::Buffer>("clCreateBuffer", clCreateBuffer, q.context()(), cl_mem_flags{CL_MEM_READ_WRITE},
                            static_cast<std::size_t>(bytes), nullptr);
}

/// The lowest and the highest element of its buffer that a batch of such operands takes.
inline std::pair<int64_t, int64_t> reach_of(const operand& array, const batch_layout& items) {
  const int64_t start = array.cells.offset;
  const int64_t end = offset_of(array.cells, array.cells.rows - 1, array.cells.cols - 1);
  return {saturating_add(std::min(start, end), items.lowest_shift()),
          saturating_add(std::max(start, end), items.highest_shift())};
}

}  // namespace gblas::detail::compat
