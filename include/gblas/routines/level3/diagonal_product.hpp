#pragma once

// C = alpha * A * B + beta * C, where one factor is diagonal, for matrices or batches. C may be exactly the
// other factor. With beta == 0, C is not read; with alpha == 0, the factors are not.

#include "gblas/routines/common/interface.hpp"

namespace gblas {

/// A square matrix with a vector on its diagonal, or a batch of them. Made by diagonal_matrix().
template <class Vectors>
struct diagonal_view {
  Vectors elements;
};

template <in_vectors V>
diagonal_view<detail::view_t<V>> diagonal_matrix(V&& elements) {
  return {elements.view()};
}

namespace detail {

void checked_diagonal_product(queue& q, bool is_on_left, const coefficient_operand& alpha,
                              const vector_operand& diagonal, const matrix_operand& other,
                              const coefficient_operand& beta, const matrix_operand& c);

}  // namespace detail

template <class D, in_matrices B, out_array C>
  requires shaped_like<B, C> && batched_like<D, C> && same_element<D, B, C>
void gemm(queue& q, coefficients_for<C> alpha, const diagonal_view<D>& a, const B& b,
          coefficients_for<C> beta, C&& c) {
  detail::checked_diagonal_product(q, true, alpha.erased(q), detail::operand(a.elements),
                                   detail::operand(b.view()), beta.erased(q), detail::operand(c.view()));
}

template <in_matrices A, class D, out_array C>
  requires shaped_like<A, C> && batched_like<D, C> && same_element<A, D, C>
void gemm(queue& q, coefficients_for<C> alpha, const A& a, const diagonal_view<D>& b,
          coefficients_for<C> beta, C&& c) {
  detail::checked_diagonal_product(q, false, alpha.erased(q), detail::operand(b.elements),
                                   detail::operand(a.view()), beta.erased(q), detail::operand(c.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/map/transform.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_diagonal_product(queue& q, bool is_on_left, const coefficient_operand& alpha,
                                          const vector_operand& diagonal, const matrix_operand& other,
                                          const coefficient_operand& beta, const matrix_operand& c) {
  const call_checker check{"gemm", state_of(q), c.format};
  const matrix_operand square{.shape = {diagonal.size(), diagonal.size()}};
  check.multiplies(is_on_left ? square : other, is_on_left ? other : square, c);
  const std::string_view diagonal_name = is_on_left ? "A" : "B";
  check.same_count(diagonal_name, diagonal.batch, "C", c.batch);
  const checked_matrix result = check.output("C", c, access_for(beta));
  check.coefficient("alpha", alpha, "C", result);
  check.coefficient("beta", beta, "C", result);
  spread_operand factors = spread(check.input(diagonal_name, diagonal, "C", result));
  if (!is_on_left) factors.transpose();
  transform(state_of(q), {c.shape.rows,
                          c.shape.cols,
                          spread(result),
                          spread(check.elementwise_input(is_on_left ? "B" : "A", other, "C", result)),
                          {.sums = sum_format_of(c.format), .inputs = {factors, spread(result)}},
                          map_operation::hadamard,
                          alpha,
                          beta,
                          true});
}

}  // namespace gblas::detail
#endif
