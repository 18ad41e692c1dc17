#pragma once

#include "gblas/routines/common/interface.hpp"
#include "gblas/views/adaptors.hpp"

// With alpha == 0, A is left alone; otherwise a Hermitian A's diagonal comes out real. Each throws
// invalid_argument if the shapes disagree or A overlaps an input.

namespace gblas {
namespace detail {

void checked_update(std::string_view routine, queue& q, int rank, const coefficient_operand& alpha,
                    const vector_operand& x, const vector_operand& y, const structured_operand& a);

template <class X, class Y, class A>
void typed_update(std::string_view routine, queue& q, int rank, const coefficient_operand& alpha, const X& x,
                  const Y& y, const A& a) {
  checked_update(routine, q, rank, alpha, operand(x.view()), operand(y.view()),
                 as_structured(operand(a.view())));
}

}  // namespace detail

/// A += alpha * x * y^T, for real elements. For complex ones choose geru() or gerc().
template <in_vector X, in_vector Y, out_matrix A>
  requires same_element<X, Y, A> && real_element<detail::value_t<A>>
void ger(queue& q, coefficient_for<A> alpha, const X& x, const Y& y, A&& a) {
  detail::typed_update("ger", q, 1, alpha.erased(q), x, y, a);
}

/// A += alpha * x * y^T.
template <in_vector X, in_vector Y, out_matrix A>
  requires same_element<X, Y, A>
void geru(queue& q, coefficient_for<A> alpha, const X& x, const Y& y, A&& a) {
  detail::typed_update("geru", q, 1, alpha.erased(q), x, y, a);
}

/// A += alpha * x * y^H.
template <in_vector X, in_vector Y, out_matrix A>
  requires same_element<X, Y, A>
void gerc(queue& q, coefficient_for<A> alpha, const X& x, const Y& y, A&& a) {
  detail::typed_update("gerc", q, 1, alpha.erased(q), x, conjugated(y), a);
}

/// A += alpha * x * x^T.
template <in_vector X, out_symmetric A>
  requires same_element<X, A>
void syr(queue& q, coefficient_for<A> alpha, const X& x, A&& a) {
  detail::typed_update("syr", q, 1, alpha.erased(q), x, x, a);
}

/// A += alpha * x * y^T + alpha * y * x^T.
template <in_vector X, in_vector Y, out_symmetric A>
  requires same_element<X, Y, A>
void syr2(queue& q, coefficient_for<A> alpha, const X& x, const Y& y, A&& a) {
  detail::typed_update("syr2", q, 2, alpha.erased(q), x, y, a);
}

/// A += alpha * x * x^T.
template <in_vector X, out_packed_symmetric A>
  requires same_element<X, A>
void spr(queue& q, coefficient_for<A> alpha, const X& x, A&& a) {
  detail::typed_update("spr", q, 1, alpha.erased(q), x, x, a);
}

/// A += alpha * x * y^T + alpha * y * x^T.
template <in_vector X, in_vector Y, out_packed_symmetric A>
  requires same_element<X, Y, A>
void spr2(queue& q, coefficient_for<A> alpha, const X& x, const Y& y, A&& a) {
  detail::typed_update("spr2", q, 2, alpha.erased(q), x, y, a);
}

/// A += alpha * x * x^H, with a real alpha.
template <in_vector X, out_hermitian A>
  requires same_element<X, A>
void her(queue& q, real_coefficient_for<A> alpha, const X& x, A&& a) {
  detail::typed_update("her", q, 1, detail::as_real(alpha.erased(q)), x, x, a);
}

/// A += alpha * x * y^H + conj(alpha) * y * x^H.
template <in_vector X, in_vector Y, out_hermitian A>
  requires same_element<X, Y, A>
void her2(queue& q, coefficient_for<A> alpha, const X& x, const Y& y, A&& a) {
  detail::typed_update("her2", q, 2, alpha.erased(q), x, y, a);
}

/// A += alpha * x * x^H, with a real alpha.
template <in_vector X, out_packed_hermitian A>
  requires same_element<X, A>
void hpr(queue& q, real_coefficient_for<A> alpha, const X& x, A&& a) {
  detail::typed_update("hpr", q, 1, detail::as_real(alpha.erased(q)), x, x, a);
}

/// A += alpha * x * y^H + conj(alpha) * y * x^H.
template <in_vector X, in_vector Y, out_packed_hermitian A>
  requires same_element<X, Y, A>
void hpr2(queue& q, coefficient_for<A> alpha, const X& x, const Y& y, A&& a) {
  detail::typed_update("hpr2", q, 2, alpha.erased(q), x, y, a);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/update/update.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_update(std::string_view routine, queue& q, int rank,
                                const coefficient_operand& alpha, const vector_operand& x,
                                const vector_operand& y, const structured_operand& a) {
  const call_checker check{routine, state_of(q), a.format};
  check.fits(a, "x", x, a.rows());
  check.fits(a, "y", y, a.cols());
  const checked_structured result = check.output("A", a, access::read_write);
  check.coefficient("alpha", alpha, "A", result);
  update(state_of(q),
         {rank, alpha, check.input("x", x, "A", result), check.input("y", y, "A", result), result});
}

}  // namespace gblas::detail
#endif
