#pragma once

#include "gblas/routines/lapack/status.hpp"

// Pivots count from 0: row i was swapped with row pivots[i].

namespace gblas {

/// A vector of int32_t, uint32_t or int64_t, or a batch of them.
template <class P>
concept in_pivots = in_vectors<P> && detail::holds_indices<P>;

/// Those that getrf can write for A.
template <class P, class A>
concept pivots_for = in_pivots<P> && detail::writable<P> && in_batch<P> == in_batch<A>;

/// Which matrix getrs solves with. A transposed view cannot say that: it reads as the other layout's factors.
struct getrs_options {
  bool transposed = false;
  /// With both, the adjoint.
  bool conjugated = false;
};

struct laswp_options {
  /// From the last swap to the first, which undoes them.
  bool backward = false;
};

namespace detail {

void checked_getrf(queue& q, const matrix_operand& a, const vector_operand& pivots,
                   const status_operand& status);
void checked_getrs(queue& q, const matrix_operand& a, const vector_operand& pivots, const matrix_operand& b,
                   const getrs_options& options);
void checked_laswp(queue& q, const vector_operand& pivots, const matrix_operand& b,
                   const laswp_options& options);

}  // namespace detail

/// A becomes L below its diagonal and U, of P A = L U with partial pivoting. The status is the first 0 on U's
/// diagonal, past which it goes on. It waits.
template <in_matrices A, pivots_for<A> P>
  requires detail::writable<A> && lapack_elements<A>
host_status_for<A> getrf(queue& q, A&& a, P&& pivots) {
  return detail::returned_status<A>([&](const detail::status_operand& status) {
    detail::checked_getrf(q, detail::operand(a.view()), detail::operand(pivots.view()), status);
  });
}

/// The same with the status on the device, and no wait.
template <in_matrices A, pivots_for<A> P, status_for<A> S>
  requires detail::writable<A> && lapack_elements<A>
void getrf(queue& q, A&& a, P&& pivots, S&& status) {
  detail::checked_getrf(q, detail::operand(a.view()), detail::operand(pivots.view()),
                        {detail::operand(status.view())});
}

/// B = inverse(A) * B, from what getrf has left of a square A.
template <in_matrices A, in_pivots P, right_sides_for<A, P> B>
  requires lapack_elements<A, B>
void getrs(queue& q, const A& factors, const P& pivots, B&& b, const getrs_options& options = {}) {
  detail::checked_getrs(q, detail::operand(factors.view()), detail::operand(pivots.view()),
                        detail::as_right_sides("getrs", detail::operand(b.view())), options);
}

/// B = P * B. A pivot that is not one of B's rows swaps nothing.
template <in_pivots P, right_sides_for<P> B>
  requires lapack_elements<B>
void laswp(queue& q, const P& pivots, B&& b, const laswp_options& options = {}) {
  detail::checked_laswp(q, detail::operand(pivots.view()),
                        detail::as_right_sides("laswp", detail::operand(b.view())), options);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/factor/lu.hpp"
#include "gblas/drivers/factor/solves.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_getrf(queue& q, const matrix_operand& a, const vector_operand& pivots,
                               const status_operand& status) {
  const call_checker check{"getrf", state_of(q), a.format};
  check_beside_diagonal(check, a, "pivots", pivots);
  check.require(pivots.format.bytes == 8 || pivots.empty() || a.shape.rows <= int64_t{1} << 31, "A has ",
                +a.shape.rows, " rows, which need pivots of 64 bits");
  const checked_matrix matrix = check.output("A", a, access::read_write);
  const checked_vector swaps = check.output("pivots", pivots, access::read_write);
  check.apart("A", matrix, "pivots", swaps);
  status_cells statuses{check, state_of(q), status, matrix};
  check.apart("pivots", swaps, "status", statuses.cells());
  statuses.fill([&](const checked_vector& cells) { lu_factoriser{state_of(q), matrix, swaps, cells}.run(); });
}

GBLAS_ENTRY void checked_getrs(queue& q, const matrix_operand& a, const vector_operand& pivots,
                               const matrix_operand& b, const getrs_options& options) {
  const call_checker check{"getrs", state_of(q), a.format};
  if (a.shape.rows != a.shape.cols) fail("getrs: A is ", size_text(a), " but must be square");
  if (a.shape.rows != b.shape.rows) fail("getrs: A is ", size_text(a), " but B is ", size_text(b));
  check_beside_diagonal(check, a, "pivots", pivots);
  check.same_count("A", a.batch, "B", b.batch);
  const checked_matrix sides = check.output("B", b, access::read_write);
  checked_matrix factors = check.input("A", a, "B", sides);
  if (options.conjugated) factors = conjugate_of(factors);
  solve_by_lu(state_of(q), factors, check.input("pivots", pivots, "B", sides), sides, options.transposed);
}

GBLAS_ENTRY void checked_laswp(queue& q, const vector_operand& pivots, const matrix_operand& b,
                               const laswp_options& options) {
  const call_checker check{"laswp", state_of(q), b.format};
  if (pivots.size() > b.shape.rows)
    fail("laswp: pivots has ", pivots.size(), " elements but B is ", size_text(b));
  check.same_count("pivots", pivots.batch, "B", b.batch);
  const checked_matrix rows = check.output("B", b, access::read_write);
  take_steps(state_of(q), steps_of_swaps(check.input("pivots", pivots, "B", rows), options.backward), rows);
}

}  // namespace gblas::detail
#endif
