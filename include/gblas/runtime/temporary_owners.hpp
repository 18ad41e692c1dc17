#pragma once

#include <ranges>
#include <utility>

#include "gblas/runtime/owners.hpp"
#include "gblas/views/adaptors.hpp"
#include "gblas/views/bias.hpp"
#include "gblas/views/coefficient.hpp"
#include "gblas/views/structures.hpp"

// The functions that make views, again for an owner that is about to die. They do the same, but let a
// compiler warn if the view is kept. The originals cannot, because a view of a temporary view is sound.

namespace gblas {

template <class T>
auto transposed(matrix<T>&& a GBLAS_LIFETIMEBOUND) {
  return transposed(a);
}

template <class T>
auto conjugated(matrix<T>&& a GBLAS_LIFETIMEBOUND) {
  return conjugated(a);
}

template <class T>
auto adjoint(matrix<T>&& a GBLAS_LIFETIMEBOUND) {
  return adjoint(a);
}

template <class T>
auto conjugated(vector<T>&& x GBLAS_LIFETIMEBOUND) {
  return conjugated(x);
}

template <class T>
auto reversed(vector<T>&& x GBLAS_LIFETIMEBOUND) {
  return reversed(x);
}

template <class T>
auto symmetric(matrix<T>&& a GBLAS_LIFETIMEBOUND, uplo triangle) {
  return symmetric(a, triangle);
}

template <class T>
auto hermitian(matrix<T>&& a GBLAS_LIFETIMEBOUND, uplo triangle) {
  return hermitian(a, triangle);
}

template <class T>
auto triangular(matrix<T>&& a GBLAS_LIFETIMEBOUND, uplo triangle, diag diagonal = diag::non_unit) {
  return triangular(a, triangle, diagonal);
}

template <class T>
auto banded(matrix<T>&& a GBLAS_LIFETIMEBOUND, const band_shape& band) {
  return banded(a, band);
}

template <class T>
auto banded_symmetric(matrix<T>&& a GBLAS_LIFETIMEBOUND, detail::integer width, uplo triangle) {
  return banded_symmetric(a, width, triangle);
}

template <class T>
auto banded_hermitian(matrix<T>&& a GBLAS_LIFETIMEBOUND, detail::integer width, uplo triangle) {
  return banded_hermitian(a, width, triangle);
}

template <class T>
auto banded_triangular(matrix<T>&& a GBLAS_LIFETIMEBOUND, detail::integer width, uplo triangle,
                       diag diagonal = diag::non_unit) {
  return banded_triangular(a, width, triangle, diagonal);
}

template <class T>
auto packed_symmetric(vector<T>&& x GBLAS_LIFETIMEBOUND, detail::integer n, uplo triangle,
                      layout order = layout::col_major) {
  return packed_symmetric(x, n, triangle, order);
}

template <class T>
auto packed_hermitian(vector<T>&& x GBLAS_LIFETIMEBOUND, detail::integer n, uplo triangle,
                      layout order = layout::col_major) {
  return packed_hermitian(x, n, triangle, order);
}

template <class T>
auto packed_triangular(vector<T>&& x GBLAS_LIFETIMEBOUND, detail::integer n, uplo triangle,
                       diag diagonal = diag::non_unit, layout order = layout::col_major) {
  return packed_triangular(x, n, triangle, diagonal, order);
}

template <class T>
auto batched(matrix<T>&& a GBLAS_LIFETIMEBOUND, const batch_shape& shape) {
  return batched(a, shape);
}

template <class T, std::ranges::input_range Offsets>
auto batched(matrix<T>&& a GBLAS_LIFETIMEBOUND, Offsets&& offsets) {
  return batched(a, std::forward<Offsets>(offsets));
}

template <class T>
auto batched(vector<T>&& x GBLAS_LIFETIMEBOUND, const batch_shape& shape) {
  return batched(x, shape);
}

template <class T, std::ranges::input_range Offsets>
auto batched(vector<T>&& x GBLAS_LIFETIMEBOUND, Offsets&& offsets) {
  return batched(x, std::forward<Offsets>(offsets));
}

template <class T>
auto rows(matrix<T>&& a GBLAS_LIFETIMEBOUND) {
  return rows(a);
}
template <class T>
auto columns(matrix<T>&& a GBLAS_LIFETIMEBOUND) {
  return columns(a);
}
template <class T>
auto per_row(vector<T>&& x GBLAS_LIFETIMEBOUND) {
  return per_row(x);
}

template <class T>
auto per_column(vector<T>&& x GBLAS_LIFETIMEBOUND) {
  return per_column(x);
}

template <class T>
auto per_item(vector<T>&& x GBLAS_LIFETIMEBOUND) {
  return per_item(x);
}

template <class T>
auto negated(scalar<T>&& s GBLAS_LIFETIMEBOUND) {
  return negated(s);
}

}  // namespace gblas
