#pragma once

#include "gblas/routines/common/interface.hpp"

namespace gblas {
namespace detail {

void checked_omatcopy(queue& q, const coefficient_operand& alpha, const matrix_operand& a,
                      const matrix_operand& b);

}  // namespace detail

/// B = alpha * A, for matrices or batches. The views say whether that transposes, conjugates or changes the
/// layout. With alpha == 0, A is not read. Throws invalid_argument if the shapes disagree, or if B overlaps A
/// without being the same matrix.
template <in_matrices A, out_array B>
  requires shaped_like<A, B> && same_element<A, B>
void omatcopy(queue& q, coefficients_for<B> alpha, const A& a, B&& b) {
  detail::checked_omatcopy(q, alpha.erased(q), detail::operand(a.view()), detail::operand(b.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_omatcopy(queue& q, const coefficient_operand& alpha, const matrix_operand& a,
                                  const matrix_operand& b) {
  const call_checker check{"omatcopy", state_of(q), b.format};
  check.same_size("A", a, "B", b);
  const checked_matrix to = check.output("B", b, access::write);
  const checked_matrix from = check.elementwise_input("A", a, "B", to);
  check.coefficient("alpha", alpha, "B", to);
  copy_matrix(state_of(q), {.from = from, .to = to, .alpha = alpha});
}

}  // namespace gblas::detail
#endif
