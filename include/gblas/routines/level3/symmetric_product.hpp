#pragma once

#include "gblas/routines/common/interface.hpp"

// C = alpha * A * B + beta * C, where one factor is symmetric or Hermitian. With beta == 0, C is not read.
// Each throws invalid_argument if the shapes disagree or C overlaps an input.

namespace gblas {
namespace detail {

void checked_symmetric_product(std::string_view routine, queue& q, const coefficient_operand& alpha,
                               const structured_operand& a, const structured_operand& b,
                               const coefficient_operand& beta, const matrix_operand& c);

}  // namespace detail

template <class A, class B>
concept symmetric_and_general = (in_symmetric<A> && in_matrix<B>) || (in_matrix<A> && in_symmetric<B>);

template <class A, class B>
concept hermitian_and_general = (in_hermitian<A> && in_matrix<B>) || (in_matrix<A> && in_hermitian<B>);

template <class A, class B, out_matrix C>
  requires symmetric_and_general<A, B> && same_element<A, B, C>
void symm(queue& q, coefficient_for<C> alpha, const A& a, const B& b, coefficient_for<C> beta, C&& c) {
  detail::checked_symmetric_product("symm", q, alpha.erased(q), as_structured(detail::operand(a.view())),
                                    as_structured(detail::operand(b.view())), beta.erased(q),
                                    detail::operand(c.view()));
}

template <class A, class B, out_matrix C>
  requires hermitian_and_general<A, B> && same_element<A, B, C>
void hemm(queue& q, coefficient_for<C> alpha, const A& a, const B& b, coefficient_for<C> beta, C&& c) {
  detail::checked_symmetric_product("hemm", q, alpha.erased(q), as_structured(detail::operand(a.view())),
                                    as_structured(detail::operand(b.view())), beta.erased(q),
                                    detail::operand(c.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/gemm/symmetric_product.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_symmetric_product(std::string_view routine, queue& q,
                                           const coefficient_operand& alpha, const structured_operand& a,
                                           const structured_operand& b, const coefficient_operand& beta,
                                           const matrix_operand& c) {
  const call_checker check{routine, state_of(q), c.format};
  check.multiplies(footprint(a), footprint(b), c);
  const checked_matrix result = check.output("C", c, access_for(beta));
  check.coefficient("alpha", alpha, "C", result);
  check.coefficient("beta", beta, "C", result);
  const checked_structured left = check.input("A", a, "C", result);
  const checked_structured right = check.input("B", b, "C", result);
  if (a.shape.structure == structure::general)
    return symmetric_product(state_of(q), alpha, cells_of(left), right, beta, result);
  symmetric_product(state_of(q), alpha, transpose(cells_of(right)), transpose(left), beta, transpose(result));
}

}  // namespace gblas::detail
#endif
