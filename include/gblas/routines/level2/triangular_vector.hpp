#pragma once

#include "gblas/routines/common/interface.hpp"

// A triangular matrix and one vector, in place. Each throws invalid_argument if the sizes disagree or x
// overlaps A.

namespace gblas {
namespace detail {

enum class triangular_task { multiply, solve };

void checked_triangular(std::string_view routine, queue& q, triangular_task task, const structured_operand& a,
                        const vector_operand& x);

}  // namespace detail

// x = A * x.

template <in_triangular A, out_vector X>
  requires same_element<A, X>
void trmv(queue& q, const A& a, X&& x) {
  detail::checked_triangular("trmv", q, detail::triangular_task::multiply, detail::operand(a.view()),
                             detail::operand(x.view()));
}

template <in_banded_triangular A, out_vector X>
  requires same_element<A, X>
void tbmv(queue& q, const A& a, X&& x) {
  detail::checked_triangular("tbmv", q, detail::triangular_task::multiply, detail::operand(a.view()),
                             detail::operand(x.view()));
}

template <in_packed_triangular A, out_vector X>
  requires same_element<A, X>
void tpmv(queue& q, const A& a, X&& x) {
  detail::checked_triangular("tpmv", q, detail::triangular_task::multiply, detail::operand(a.view()),
                             detail::operand(x.view()));
}

// x = inverse(A) * x. A zero on the diagonal gives infinities or NaN, and no error.

template <in_triangular A, out_vector X>
  requires same_element<A, X>
void trsv(queue& q, const A& a, X&& x) {
  detail::checked_triangular("trsv", q, detail::triangular_task::solve, detail::operand(a.view()),
                             detail::operand(x.view()));
}

template <in_banded_triangular A, out_vector X>
  requires same_element<A, X>
void tbsv(queue& q, const A& a, X&& x) {
  detail::checked_triangular("tbsv", q, detail::triangular_task::solve, detail::operand(a.view()),
                             detail::operand(x.view()));
}

template <in_packed_triangular A, out_vector X>
  requires same_element<A, X>
void tpsv(queue& q, const A& a, X&& x) {
  detail::checked_triangular("tpsv", q, detail::triangular_task::solve, detail::operand(a.view()),
                             detail::operand(x.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/matvec/matvec.hpp"
#include "gblas/drivers/solve/solve_vector.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_triangular(std::string_view routine, queue& q, triangular_task task,
                                    const structured_operand& a, const vector_operand& x) {
  const call_checker check{routine, state_of(q), x.format};
  check.fits(a, "x", x, a.cols());
  const checked_vector result = check.output("x", x, access::read_write);
  const checked_structured triangle = check.input("A", a, "x", result);
  if (task == triangular_task::solve) return solve_vector(state_of(q), triangle, result);
  matvec(state_of(q), {{.value = 1}, triangle, result, {}, result});
}

}  // namespace gblas::detail
#endif
