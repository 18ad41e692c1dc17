#pragma once

#include "gblas/routines/lapack/status.hpp"

namespace gblas {
namespace detail {

void checked_potrf(queue& q, const structured_operand& a, const status_operand& status);
void checked_potrs(queue& q, const structured_operand& a, const matrix_operand& b);

}  // namespace detail

/// From hermitian(), or for real elements from symmetric(); or a batch of those.
template <class A>
concept out_self_adjoint =
    detail::writable<A> && (in_hermitian<A> || detail::viewed_as<A, detail::hermitian_batch> ||
                            (real_element<detail::value_t<A>> &&
                             (in_symmetric<A> || detail::viewed_as<A, detail::symmetric_batch>)));

/// A's triangle becomes L of A = L L^H, or U of A = U^H U. The status is the first column at which A is not
/// positive definite. It waits.
template <out_self_adjoint A>
  requires lapack_elements<A>
host_status_for<A> potrf(queue& q, A&& a) {
  return detail::returned_status<A>([&](const detail::status_operand& status) {
    detail::checked_potrf(q, detail::operand(a.view()), status);
  });
}

/// The same with the status on the device, and no wait.
template <out_self_adjoint A, status_for<A> S>
  requires lapack_elements<A>
void potrf(queue& q, A&& a, S&& status) {
  detail::checked_potrf(q, detail::operand(a.view()), {detail::operand(status.view())});
}

/// B = inverse(A) * B, from the triangle that potrf has left.
template <in_triangulars A, right_sides_for<A> B>
  requires lapack_elements<A, B>
void potrs(queue& q, const A& factor, B&& b) {
  detail::checked_potrs(q, detail::operand(factor.view()),
                        detail::as_right_sides("potrs", detail::operand(b.view())));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/factor/cholesky.hpp"
#include "gblas/drivers/factor/solves.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_potrf(queue& q, const structured_operand& a, const status_operand& status) {
  const call_checker check{"potrf", state_of(q), a.format};
  const checked_structured matrix = check.output("A", a, access::read_write);
  status_cells{check, state_of(q), status, matrix}.fill(
      [&](const checked_vector& cells) { factor_cholesky(state_of(q), matrix, cells); });
}

GBLAS_ENTRY void checked_potrs(queue& q, const structured_operand& a, const matrix_operand& b) {
  const call_checker check{"potrs", state_of(q), a.format};
  if (a.rows() != b.shape.rows) fail("potrs: A is ", size_text(a), " but B is ", size_text(b));
  check.same_count("A", a.batch, "B", b.batch);
  const checked_matrix sides = check.output("B", b, access::read_write);
  solve_by_cholesky(state_of(q), check.input("A", a, "B", sides), sides);
}

}  // namespace gblas::detail
#endif
