#pragma once

#include "gblas/routines/lapack/status.hpp"
#include "gblas/views/reflectors.hpp"

namespace gblas {
namespace detail {

void checked_geqrf(queue& q, const matrix_operand& a, const vector_operand& tau);
void checked_reflector_product(queue& q, bool is_on_left, const coefficient_operand& alpha,
                               const stored_reflectors& factor, const matrix_operand& other,
                               const coefficient_operand& beta, const matrix_operand& c);
void checked_gels(queue& q, const matrix_operand& a, const matrix_operand& b, const status_operand& status);

/// C and the factor beside Q.
template <class T, bool IsBatch, class Other, class C>
concept beside_reflectors =
    in_matrices<Other> && in_matrices<C> && writable<C> && batched_like<Other, C> &&
    (in_batch<C> || !IsBatch) && lapack_elements<Other, C> && std::same_as<T, value_t<C>>;

template <class C>
using output_coefficient_for = std::conditional_t<in_batch<C>, batch_coefficient_for<C>, coefficient_for<C>>;

}  // namespace detail

/// A becomes R, and below its diagonal Householder's vectors, of A = Q R. With tau, those are reflectors().
template <in_matrices A, in_vectors Tau>
  requires detail::writable<A> && detail::writable<Tau> &&
           (in_batch<A> == in_batch<Tau>) && lapack_elements<A, Tau>
void geqrf(queue& q, A&& a, Tau&& tau) {
  detail::checked_geqrf(q, detail::operand(a.view()), detail::operand(tau.view()));
}

/// C = alpha * Q * B + beta * C. C may be B.
template <class T, bool IsBatch, class B, class C>
  requires detail::beside_reflectors<T, IsBatch, B, C>
void gemm(queue& q, detail::output_coefficient_for<C> alpha, const reflectors_view<T, IsBatch>& a, const B& b,
          detail::output_coefficient_for<C> beta, C&& c) {
  detail::checked_reflector_product(q, true, alpha.erased(q), a.erased, detail::operand(b.view()),
                                    beta.erased(q), detail::operand(c.view()));
}

/// C = alpha * A * Q + beta * C. C may be A.
template <class A, class T, bool IsBatch, class C>
  requires detail::beside_reflectors<T, IsBatch, A, C>
void gemm(queue& q, detail::output_coefficient_for<C> alpha, const A& a, const reflectors_view<T, IsBatch>& b,
          detail::output_coefficient_for<C> beta, C&& c) {
  detail::checked_reflector_product(q, false, alpha.erased(q), b.erased, detail::operand(a.view()),
                                    beta.erased(q), detail::operand(c.view()));
}

/// For an m x n A of full rank, B has max(m, n) rows. Its first m are the right-hand sides, and its first n
/// become the solutions: of least squares if m >= n, and else the shortest. A becomes its factors. The status
/// is the first 0 on their diagonal. It waits.
template <in_matrices A, out_array B>
  requires detail::writable<A> && (in_batch<A> == in_batch<B>) && lapack_elements<A, B>
host_status_for<A> gels(queue& q, A&& a, B&& b) {
  return detail::returned_status<A>([&](const detail::status_operand& status) {
    detail::checked_gels(q, detail::operand(a.view()),
                         detail::as_right_sides("gels", detail::operand(b.view())), status);
  });
}

/// The same with the status on the device, and no wait.
template <in_matrices A, out_array B, status_for<A> S>
  requires detail::writable<A> && (in_batch<A> == in_batch<B>) && lapack_elements<A, B>
void gels(queue& q, A&& a, B&& b, S&& status) {
  detail::checked_gels(q, detail::operand(a.view()),
                       detail::as_right_sides("gels", detail::operand(b.view())),
                       {detail::operand(status.view())});
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/factor/solves.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_geqrf(queue& q, const matrix_operand& a, const vector_operand& tau) {
  const call_checker check{"geqrf", state_of(q), a.format};
  check_beside_diagonal(check, a, "tau", tau);
  const reflector_operand factors{check.output("A", a, access::read_write),
                                  check.output("tau", tau, access::read_write)};
  check.apart("A", factors.a, "tau", factors.tau);
  qr_factoriser{state_of(q), factors, {}}.run();
}

GBLAS_ENTRY void checked_reflector_product(queue& q, bool is_on_left, const coefficient_operand& alpha,
                                           const stored_reflectors& factor, const matrix_operand& other,
                                           const coefficient_operand& beta, const matrix_operand& c) {
  const call_checker check{"gemm", state_of(q), c.format};
  const matrix_shape& stored = factor.a.shape;
  const int64_t count = factor.tau.size();
  if (count > std::min<int64_t>(stored.rows, stored.cols))
    fail("gemm: the reflectors' matrix is ", size_text(factor.a), " but tau has ", count, " elements");
  const matrix_operand square{.shape = {stored.rows, stored.rows}};
  check.multiplies(is_on_left ? square : other, is_on_left ? other : square, c);
  check.same_count("the reflectors' matrix", factor.a.batch, "C", c.batch);
  check.same_count("tau", factor.tau.batch, "C", c.batch);
  const checked_matrix result = check.output("C", c, access::read_write);
  check.coefficient("alpha", alpha, "C", result);
  check.coefficient("beta", beta, "C", result);
  const checked_matrix given = check.elementwise_input(is_on_left ? "B" : "A", other, "C", result);
  matrix_operand used = factor.a;
  used.shape.cols = count;
  const reflector_operand all{check.input("the reflectors' matrix", used, "C", result),
                              check.input("tau", factor.tau, "C", result)};

  // On the right, it is the transposed product. Q's transpose is the adjoint of its conjugate.
  const bool is_adjoint = factor.is_transposed == is_on_left;
  multiply_by_reflectors(state_of(q), alpha, is_adjoint != factor.is_conjugated ? all.conjugate() : all,
                         is_adjoint, is_on_left ? given : transpose(given), beta,
                         is_on_left ? result : transpose(result), coincide(given, result));
}

GBLAS_ENTRY void checked_gels(queue& q, const matrix_operand& a, const matrix_operand& b,
                              const status_operand& status) {
  const call_checker check{"gels", state_of(q), a.format};
  const int64_t longer = std::max<int64_t>(a.shape.rows, a.shape.cols);
  if (b.shape.rows != longer)
    fail("gels: A is ", size_text(a), " and B is ", size_text(b), ", but B needs ", longer, " rows");
  check.require(a.batch.count() == b.batch.count(), "A has ", a.batch.count(), " items but B has ",
                b.batch.count());
  const checked_matrix matrix = check.output("A", a, access::read_write);
  const checked_matrix sides = check.output("B", b, access::read_write);
  check.apart("A", matrix, "B", sides);
  status_cells statuses{check, state_of(q), status, matrix};
  check.apart("B", sides, "status", statuses.cells());
  statuses.fill([&](const checked_vector& cells) { solve_least_squares(state_of(q), matrix, sides, cells); });
}

}  // namespace gblas::detail
#endif
