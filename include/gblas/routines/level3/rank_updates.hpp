#pragma once

#include "gblas/routines/common/interface.hpp"

// Each computes and touches only the triangle of C, or of each item of a batch. With beta == 0, C is not
// read; with alpha == 0, A and B are not. Each throws invalid_argument if the shapes disagree or C overlaps
// an input.

namespace gblas {
namespace detail {

enum class triangle_product { general, rank_k, rank_2k };

void checked_triangle_product(std::string_view routine, queue& q, triangle_product product,
                              const coefficient_operand& alpha, const matrix_operand& a,
                              const matrix_operand& b, const coefficient_operand& beta,
                              const structured_operand& c);

template <class A, class B, class C>
void typed_triangle_product(std::string_view routine, queue& q, triangle_product product,
                            const coefficient_operand& alpha, const A& a, const B& b,
                            const coefficient_operand& beta, const C& c) {
  checked_triangle_product(routine, q, product, alpha, operand(a.view()), operand(b.view()), beta,
                           operand(c.view()));
}

}  // namespace detail

template <class C>
concept out_one_triangle = out_symmetric<C> || out_hermitian<C> || out_triangular<C>;

// One, or a batch.
template <class C>
concept out_symmetrics =
    out_symmetric<C> || (detail::viewed_as<C, detail::symmetric_batch> && detail::writable<C>);
template <class C>
concept out_hermitians =
    out_hermitian<C> || (detail::viewed_as<C, detail::hermitian_batch> && detail::writable<C>);
template <class C>
concept out_single_triangles = out_symmetrics<C> || out_hermitians<C> || out_triangulars<C>;

/// One triangle of C = alpha * A * B + beta * C. A Hermitian C's diagonal comes out real.
template <in_matrices A, in_matrices B, out_single_triangles C>
  requires batched_like<A, C> && batched_like<B, C> && same_element<A, B, C>
void gemmt(queue& q, coefficients_for<C> alpha, const A& a, const B& b, coefficients_for<C> beta, C&& c) {
  detail::typed_triangle_product("gemmt", q, detail::triangle_product::general, alpha.erased(q), a, b,
                                 beta.erased(q), c);
}

/// C = alpha * A * A^T + beta * C.
template <in_matrices A, out_symmetrics C>
  requires batched_like<A, C> && same_element<A, C>
void syrk(queue& q, coefficients_for<C> alpha, const A& a, coefficients_for<C> beta, C&& c) {
  detail::typed_triangle_product("syrk", q, detail::triangle_product::rank_k, alpha.erased(q), a, a,
                                 beta.erased(q), c);
}

/// C = alpha * A * A^H + beta * C, with a real alpha and beta.
template <in_matrices A, out_hermitians C>
  requires batched_like<A, C> && same_element<A, C>
void herk(queue& q, real_coefficients_for<C> alpha, const A& a, real_coefficients_for<C> beta, C&& c) {
  detail::typed_triangle_product("herk", q, detail::triangle_product::rank_k,
                                 detail::as_real(alpha.erased(q)), a, a, detail::as_real(beta.erased(q)), c);
}

/// C = alpha * A * B^T + alpha * B * A^T + beta * C.
template <in_matrices A, in_matrices B, out_symmetrics C>
  requires batched_like<A, C> && batched_like<B, C> && same_element<A, B, C>
void syr2k(queue& q, coefficients_for<C> alpha, const A& a, const B& b, coefficients_for<C> beta, C&& c) {
  detail::typed_triangle_product("syr2k", q, detail::triangle_product::rank_2k, alpha.erased(q), a, b,
                                 beta.erased(q), c);
}

/// C = alpha * A * B^H + conj(alpha) * B * A^H + beta * C, with a real beta.
template <in_matrices A, in_matrices B, out_hermitians C>
  requires batched_like<A, C> && batched_like<B, C> && same_element<A, B, C>
void her2k(queue& q, coefficients_for<C> alpha, const A& a, const B& b, real_coefficients_for<C> beta,
           C&& c) {
  detail::typed_triangle_product("her2k", q, detail::triangle_product::rank_2k, alpha.erased(q), a, b,
                                 detail::as_real(beta.erased(q)), c);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/gemm/rank_update.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_triangle_product(std::string_view routine, queue& q, triangle_product product,
                                          const coefficient_operand& alpha, const matrix_operand& a,
                                          const matrix_operand& b, const coefficient_operand& beta,
                                          const structured_operand& c) {
  const call_checker check{routine, state_of(q), c.format};
  if (product == triangle_product::general) {
    check.multiplies(a, b, footprint(c));
  } else if (a.shape.rows != b.shape.rows || a.shape.cols != b.shape.cols) {
    fail(routine, ": A is ", size_text(a), " but B is ", size_text(b));
  } else if (a.shape.rows != c.rows()) {
    fail(routine, ": A is ", size_text(a), " but C is ", size_text(c));
  }
  check.require(c.shape.diagonal == diag::non_unit, "the output C has a unit diagonal");
  check.same_count("A", a.batch, "C", c.batch);
  check.same_count("B", b.batch, "C", c.batch);
  const checked_structured result = check.output("C", c, access_for(beta));
  check.coefficient("alpha", alpha, "C", result);
  check.coefficient("beta", beta, "C", result);
  const checked_matrix left = check.input("A", a, "C", result);
  const checked_matrix right = check.input("B", b, "C", result);
  if (product == triangle_product::rank_2k)
    return rank_2k_update(state_of(q), alpha, left, right, beta, result);
  const bool is_hermitian = c.shape.structure == structure::hermitian;
  rank_k_update(state_of(q),
                triangle_call(alpha, left,
                              product == triangle_product::general ? right : transpose(right, is_hermitian),
                              beta, result));
}

}  // namespace gblas::detail
#endif
