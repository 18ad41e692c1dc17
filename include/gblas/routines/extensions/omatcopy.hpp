#pragma once

#include "gblas/routines/common/interface.hpp"

namespace gblas {
namespace detail {

void checked_omatcopy(queue& q, const coefficient_operand& alpha, const matrix_operand& a,
                      const matrix_operand& b);

}  // namespace detail

/// B = alpha * A. The views say whether that transposes, conjugates or changes the layout. With alpha == 0, A
/// is not read. Throws invalid_argument if the shapes disagree, or if B overlaps A without being the same
/// matrix.
template <in_matrix A, out_matrix B>
  requires same_element<A, B>
void omatcopy(queue& q, coefficient_for<B> alpha, const A& a, B&& b) {
  detail::checked_omatcopy(q, alpha.erased(), detail::operand(a.view()), detail::operand(b.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_omatcopy(queue& q, const coefficient_operand& alpha, const matrix_operand& a,
                                  const matrix_operand& b) {
  const call_checker check{"omatcopy", state_of(q), b.format};
  if (a.shape.rows != b.shape.rows || a.shape.cols != b.shape.cols)
    fail("omatcopy: A is ", size_text(a), " but B is ", size_text(b));
  const checked_matrix to = check.output("B", b, access::write);
  const checked_matrix from = check.usable("A", a, access::read);
  const bool is_in_place = a.data == b.data && a.shape.offset == b.shape.offset && a.shape.ld == b.shape.ld &&
                           a.shape.layout == b.shape.layout;
  if (!is_in_place) check.apart("A", from, "B", to);
  check.coefficient("alpha", alpha, "B", to);
  copy_matrix(state_of(q), {.from = from, .to = to, .alpha = alpha});
}

}  // namespace gblas::detail
#endif
