#pragma once

#include "gblas/routines/common/interface.hpp"

// y = alpha * A * x + beta * y. With beta == 0, y is not read; with alpha == 0, A and x are not. An empty A
// leaves y alone. Each throws invalid_argument if the shapes disagree or y overlaps an input.

namespace gblas {
namespace detail {

void checked_matvec(std::string_view routine, queue& q, const coefficient_operand& alpha,
                    const structured_operand& a, const vector_operand& x, const coefficient_operand& beta,
                    const vector_operand& y);

template <class A, class X, class Y>
void typed_matvec(std::string_view routine, queue& q, const coefficient_for<Y>& alpha, const A& a, const X& x,
                  const coefficient_for<Y>& beta, const Y& y) {
  checked_matvec(routine, q, alpha.erased(q), as_structured(operand(a.view())), operand(x.view()),
                 beta.erased(q), operand(y.view()));
}

}  // namespace detail

template <in_banded A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void gbmv(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::typed_matvec("gbmv", q, alpha, a, x, beta, y);
}

template <in_symmetric A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void symv(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::typed_matvec("symv", q, alpha, a, x, beta, y);
}

template <in_banded_symmetric A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void sbmv(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::typed_matvec("sbmv", q, alpha, a, x, beta, y);
}

template <in_packed_symmetric A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void spmv(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::typed_matvec("spmv", q, alpha, a, x, beta, y);
}

template <in_hermitian A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void hemv(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::typed_matvec("hemv", q, alpha, a, x, beta, y);
}

template <in_banded_hermitian A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void hbmv(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::typed_matvec("hbmv", q, alpha, a, x, beta, y);
}

template <in_packed_hermitian A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void hpmv(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::typed_matvec("hpmv", q, alpha, a, x, beta, y);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/matvec/matvec.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

/// All checks but those of the factors' memory.
inline checked_vector check_matvec_output(const call_checker& check, const coefficient_operand& alpha,
                                          const structured_operand& a, const vector_operand& x,
                                          const coefficient_operand& beta, const vector_operand& y) {
  check.fits(a, "x", x, a.cols());
  check.fits(a, "y", y, a.rows());
  check.same_count("A", a.batch, "y", y.batch);
  check.same_count("x", x.batch, "y", y.batch);
  checked_vector result = check.output("y", y, access_for(beta));
  check.coefficient("alpha", alpha, "y", result);
  check.coefficient("beta", beta, "y", result);
  return result;
}

GBLAS_ENTRY void checked_matvec(std::string_view routine, queue& q, const coefficient_operand& alpha,
                                const structured_operand& a, const vector_operand& x,
                                const coefficient_operand& beta, const vector_operand& y) {
  const call_checker check{routine, state_of(q), y.format};
  const checked_vector result = check_matvec_output(check, alpha, a, x, beta, y);
  matvec(state_of(q),
         {alpha, check.input("A", a, "y", result), check.input("x", x, "y", result), beta, result});
}

}  // namespace gblas::detail
#endif
