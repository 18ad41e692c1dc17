#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "gblas/views/concepts.hpp"

namespace gblas {
namespace detail {

enum class packing { full, banded, packed };

struct structured_shape {
  /// The size is the matrix's own. The rest describes its storage.
  matrix_shape whole{};
  /// How many diagonals are stored below and above the main one.
  int64_t lower = 0;
  int64_t upper = 0;
  detail::structure structure = structure::general;
  detail::packing packing = packing::full;
  uplo triangle = uplo::upper;
  diag diagonal = diag::non_unit;
};

constexpr structured_shape transpose(structured_shape shape) {
  shape.whole = transpose(shape.whole);
  std::swap(shape.lower, shape.upper);
  shape.triangle = shape.triangle == uplo::upper ? uplo::lower : uplo::upper;
  return shape;
}

constexpr int64_t packed_size(int64_t n) {
  return n % 2 == 0 ? saturating_multiply(n / 2, n + 1) : saturating_multiply(n, n / 2 + 1);
}

/// The block of the buffer that holds the matrix.
constexpr matrix_shape stored_cells(const structured_shape& shape) {
  const matrix_shape& whole = shape.whole;
  if (shape.packing == packing::full || whole.rows == 0 || whole.cols == 0) return whole;
  if (shape.packing == packing::packed)
    return {packed_size(whole.rows), 1, packed_size(whole.rows), whole.offset};
  return {saturating_add(saturating_add(shape.lower, shape.upper), 1), line_count(whole), whole.ld,
          whole.offset};
}

}  // namespace detail

/// A matrix of which only a triangle or a band is stored. Made by the functions in structures.hpp.
template <detail::storable T, detail::structure Structure, detail::packing Packing>
class structured_view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  structured_view(detail::memory buffer, const detail::structured_shape& shape)
      : data_(buffer), shape_(shape) {
    shape_.structure = Structure;
    shape_.packing = Packing;
  }

  template <std::same_as<value_type> Mutable>
    requires std::is_const_v<T>
  structured_view(const structured_view<Mutable, Structure, Packing>& other)
      : structured_view(detail::data_of(other), other.shape()) {}

  [[nodiscard]] cl_mem buffer() const { return data_.opencl_buffer(); }
  [[nodiscard]] const detail::structured_shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t rows() const { return shape_.whole.rows; }
  [[nodiscard]] std::int64_t cols() const { return shape_.whole.cols; }
  [[nodiscard]] structured_view view() const { return *this; }

 private:
  friend struct detail::view_access;

  detail::memory data_;
  detail::structured_shape shape_;
};

template <class T>
using banded_view = structured_view<T, detail::structure::general, detail::packing::banded>;
template <class T>
using symmetric_view = structured_view<T, detail::structure::symmetric, detail::packing::full>;
template <class T>
using hermitian_view = structured_view<T, detail::structure::hermitian, detail::packing::full>;
template <class T>
using triangular_view = structured_view<T, detail::structure::triangular, detail::packing::full>;
template <class T>
using banded_symmetric_view = structured_view<T, detail::structure::symmetric, detail::packing::banded>;
template <class T>
using banded_hermitian_view = structured_view<T, detail::structure::hermitian, detail::packing::banded>;
template <class T>
using banded_triangular_view = structured_view<T, detail::structure::triangular, detail::packing::banded>;
template <class T>
using packed_symmetric_view = structured_view<T, detail::structure::symmetric, detail::packing::packed>;
template <class T>
using packed_hermitian_view = structured_view<T, detail::structure::hermitian, detail::packing::packed>;
template <class T>
using packed_triangular_view = structured_view<T, detail::structure::triangular, detail::packing::packed>;

template <class M>
concept in_banded = detail::viewed_as<M, banded_view>;
template <class M>
concept in_symmetric = detail::viewed_as<M, symmetric_view>;
template <class M>
concept in_hermitian = detail::viewed_as<M, hermitian_view>;
template <class M>
concept in_triangular = detail::viewed_as<M, triangular_view>;
template <class M>
concept in_banded_symmetric = detail::viewed_as<M, banded_symmetric_view>;
template <class M>
concept in_banded_hermitian = detail::viewed_as<M, banded_hermitian_view>;
template <class M>
concept in_banded_triangular = detail::viewed_as<M, banded_triangular_view>;
template <class M>
concept in_packed_symmetric = detail::viewed_as<M, packed_symmetric_view>;
template <class M>
concept in_packed_hermitian = detail::viewed_as<M, packed_hermitian_view>;
template <class M>
concept in_packed_triangular = detail::viewed_as<M, packed_triangular_view>;

template <class M>
concept out_symmetric = in_symmetric<M> && detail::writable<M>;
template <class M>
concept out_hermitian = in_hermitian<M> && detail::writable<M>;
template <class M>
concept out_triangular = in_triangular<M> && detail::writable<M>;
template <class M>
concept out_packed_symmetric = in_packed_symmetric<M> && detail::writable<M>;
template <class M>
concept out_packed_hermitian = in_packed_hermitian<M> && detail::writable<M>;

}  // namespace gblas
