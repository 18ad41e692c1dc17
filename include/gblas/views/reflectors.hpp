#pragma once

#include "gblas/views/operand.hpp"

namespace gblas {
namespace detail {

/// A square Q that is kept as geqrf leaves it, without its type.
struct stored_reflectors {
  matrix_operand a;
  vector_operand tau;
  bool is_transposed = false;
  bool is_conjugated = false;
};

}  // namespace detail

/// A factor for gemm. Made by reflectors().
template <class T, bool IsBatch>
struct reflectors_view {
  detail::stored_reflectors erased;
};

/// The square Q of a matrix that geqrf has factored, or of each in a batch. It takes as many of A's columns
/// as tau has elements. Nothing is copied.
template <in_matrices A, in_vectors Tau>
  requires same_element<A, Tau> && (in_batch<A> == in_batch<Tau>)
reflectors_view<detail::value_t<A>, in_batch<A>> reflectors(A&& a, Tau&& tau) {
  return {{detail::operand(a.view()), detail::operand(tau.view())}};
}

template <class T, bool IsBatch>
reflectors_view<T, IsBatch> transposed(reflectors_view<T, IsBatch> q) {
  q.erased.is_transposed = !q.erased.is_transposed;
  return q;
}

template <class T, bool IsBatch>
reflectors_view<T, IsBatch> conjugated(reflectors_view<T, IsBatch> q) {
  q.erased.is_conjugated = !q.erased.is_conjugated;
  return q;
}

template <class T, bool IsBatch>
reflectors_view<T, IsBatch> adjoint(const reflectors_view<T, IsBatch>& q) {
  return conjugated(transposed(q));
}

}  // namespace gblas
