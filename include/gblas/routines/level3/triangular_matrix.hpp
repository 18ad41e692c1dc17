#pragma once

#include "gblas/drivers/solve/triangular_matrix.hpp"
#include "gblas/routines/common/checks.hpp"
#include "gblas/runtime/queue.hpp"

// A triangle A and a matrix B, in place. The order of the two is the side. With alpha == 0, B becomes zero
// whatever it and A held. Each throws invalid_argument if the shapes disagree or B overlaps A.

namespace gblas {
namespace detail {

enum class side { left, right };

inline void checked_on_side(std::string_view routine, queue& q, element_kind kind,
                            decltype(solve_matrix)& driver, side from, const coefficient_operand& alpha,
                            const structured_operand& a, const matrix_operand& b) {
  const call_checker check{routine, state_of(q), kind};
  if (a.rows() != (from == side::left ? b.shape.rows : b.shape.cols))
    fail(routine, ": A is ", size_text(a), " but B is ", size_text(b));
  check.same_count("A", a.batch, "B", b.batch);
  const checked_matrix result = check.output("B", b, access::read_write);
  check.coefficient("alpha", alpha, "B", result);
  const checked_structured triangle = check.input("A", a, "B", result);
  if (from == side::left) return driver(state_of(q), kind, alpha, triangle_operand{triangle}, result);
  driver(state_of(q), kind, alpha, triangle_operand{transpose(triangle)}, transpose(result));
}

template <class A, class B>
void typed_trsm(queue& q, side from, const coefficient_operand& alpha, const A& a, const B& b) {
  checked_on_side("trsm", q, kind_of<value_t<B>>(), solve_matrix, from, alpha, operand(a), operand(b));
}

}  // namespace detail

/// B = alpha * A * B.
template <in_triangular A, out_matrix B>
  requires same_element<A, B>
void trmm(queue& q, coefficient_for<B> alpha, const A& a, B&& b) {
  detail::checked_on_side("trmm", q, detail::kind_of<detail::value_t<B>>(), detail::multiply_matrix,
                          detail::side::left, alpha.erased(), detail::operand(a.view()),
                          detail::operand(b.view()));
}

/// B = alpha * B * A.
template <out_matrix B, in_triangular A>
  requires same_element<A, B>
void trmm(queue& q, coefficient_for<B> alpha, B&& b, const A& a) {
  detail::checked_on_side("trmm", q, detail::kind_of<detail::value_t<B>>(), detail::multiply_matrix,
                          detail::side::right, alpha.erased(), detail::operand(a.view()),
                          detail::operand(b.view()));
}

/// B = alpha * inverse(A) * B. A zero on the diagonal gives infinities or NaN, and no error.
template <in_triangular A, out_matrix B>
  requires same_element<A, B>
void trsm(queue& q, coefficient_for<B> alpha, const A& a, B&& b) {
  detail::typed_trsm(q, detail::side::left, alpha.erased(), a.view(), b.view());
}

/// B = alpha * B * inverse(A).
template <out_matrix B, in_triangular A>
  requires same_element<A, B>
void trsm(queue& q, coefficient_for<B> alpha, B&& b, const A& a) {
  detail::typed_trsm(q, detail::side::right, alpha.erased(), a.view(), b.view());
}

// The same for each item of a batch. All items share an A that is one triangle.

template <in_triangulars A, out_matrix_batch B>
  requires same_element<A, B>
void trsm(queue& q, batch_coefficient_for<B> alpha, const A& a, B&& b) {
  detail::typed_trsm(q, detail::side::left, alpha.erased(), a.view(), b.view());
}

template <out_matrix_batch B, in_triangulars A>
  requires same_element<A, B>
void trsm(queue& q, batch_coefficient_for<B> alpha, B&& b, const A& a) {
  detail::typed_trsm(q, detail::side::right, alpha.erased(), a.view(), b.view());
}

/// A = inverse(A), for a triangle or a batch of them. A zero on the diagonal gives infinities or NaN, and no
/// error.
template <out_triangulars A>
  requires element<detail::value_t<A>>
void trtri(queue& q, A&& a) {
  constexpr detail::element_kind kind = detail::kind_of<detail::value_t<A>>();
  const detail::call_checker check{"trtri", detail::state_of(q), kind};
  detail::invert_triangle(
      detail::state_of(q), kind,
      detail::triangle_operand{check.output("A", detail::operand(a.view()), detail::access::read_write)});
}

}  // namespace gblas
