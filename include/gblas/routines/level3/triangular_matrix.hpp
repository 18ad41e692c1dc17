#pragma once

#include "gblas/routines/common/interface.hpp"

// A triangle A and a matrix B, in place. The order of the two is the side. With alpha == 0, B becomes zero
// whatever it and A held. Each throws invalid_argument if the shapes disagree or B overlaps A.

namespace gblas {
namespace detail {

enum class side { left, right };

void checked_trmm(queue& q, side from, const coefficient_operand& alpha, const structured_operand& a,
                  const matrix_operand& b);

void checked_trsm(queue& q, side from, const coefficient_operand& alpha, const structured_operand& a,
                  const matrix_operand& b);

void checked_trtri(queue& q, const structured_operand& a);

}  // namespace detail

/// B = alpha * A * B.
template <in_triangular A, out_matrix B>
  requires same_element<A, B>
void trmm(queue& q, coefficient_for<B> alpha, const A& a, B&& b) {
  detail::checked_trmm(q, detail::side::left, alpha.erased(q), detail::operand(a.view()),
                       detail::operand(b.view()));
}

/// B = alpha * B * A.
template <out_matrix B, in_triangular A>
  requires same_element<A, B>
void trmm(queue& q, coefficient_for<B> alpha, B&& b, const A& a) {
  detail::checked_trmm(q, detail::side::right, alpha.erased(q), detail::operand(a.view()),
                       detail::operand(b.view()));
}

/// B = alpha * inverse(A) * B. A zero on the diagonal gives infinities or NaN, and no error.
template <in_triangular A, out_matrix B>
  requires same_element<A, B>
void trsm(queue& q, coefficient_for<B> alpha, const A& a, B&& b) {
  detail::checked_trsm(q, detail::side::left, alpha.erased(q), detail::operand(a.view()),
                       detail::operand(b.view()));
}

/// B = alpha * B * inverse(A).
template <out_matrix B, in_triangular A>
  requires same_element<A, B>
void trsm(queue& q, coefficient_for<B> alpha, B&& b, const A& a) {
  detail::checked_trsm(q, detail::side::right, alpha.erased(q), detail::operand(a.view()),
                       detail::operand(b.view()));
}

// The same for each item of a batch. All items share an A that is one triangle.

template <in_triangulars A, out_matrix_batch B>
  requires same_element<A, B>
void trsm(queue& q, batch_coefficient_for<B> alpha, const A& a, B&& b) {
  detail::checked_trsm(q, detail::side::left, alpha.erased(q), detail::operand(a.view()),
                       detail::operand(b.view()));
}

template <out_matrix_batch B, in_triangulars A>
  requires same_element<A, B>
void trsm(queue& q, batch_coefficient_for<B> alpha, B&& b, const A& a) {
  detail::checked_trsm(q, detail::side::right, alpha.erased(q), detail::operand(a.view()),
                       detail::operand(b.view()));
}

/// A = inverse(A), for a triangle or a batch of them. A zero on the diagonal gives infinities or NaN, and no
/// error.
template <out_triangulars A>
  requires element<detail::value_t<A>>
void trtri(queue& q, A&& a) {
  detail::checked_trtri(q, detail::operand(a.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/solve/right_sides.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

inline void on_side(std::string_view routine, queue& q, decltype(solve_for)& driver, side from,
                    const coefficient_operand& alpha, const structured_operand& a, const matrix_operand& b) {
  const call_checker check{routine, state_of(q), b.format};
  if (a.rows() != (from == side::left ? b.shape.rows : b.shape.cols))
    fail(routine, ": A is ", size_text(a), " but B is ", size_text(b));
  check.same_count("A", a.batch, "B", b.batch);
  const checked_matrix result = check.output("B", b, access::read_write);
  check.coefficient("alpha", alpha, "B", result);
  const checked_structured triangle = check.input("A", a, "B", result);
  if (from == side::left) return driver(state_of(q), alpha, triangle, result);
  driver(state_of(q), alpha, transpose(triangle), transpose(result));
}

GBLAS_ENTRY void checked_trmm(queue& q, side from, const coefficient_operand& alpha,
                              const structured_operand& a, const matrix_operand& b) {
  on_side("trmm", q, multiply_by, from, alpha, a, b);
}

GBLAS_ENTRY void checked_trsm(queue& q, side from, const coefficient_operand& alpha,
                              const structured_operand& a, const matrix_operand& b) {
  on_side("trsm", q, solve_for, from, alpha, a, b);
}

GBLAS_ENTRY void checked_trtri(queue& q, const structured_operand& a) {
  const call_checker check{"trtri", state_of(q), a.format};
  invert_triangle(state_of(q), triangle_operand{check.output("A", a, access::read_write)});
}

}  // namespace gblas::detail
#endif
