#pragma once

// The checks of the kernels that a GPU takes small structured products to.

#include "gblas/routines/level3/rank_updates.hpp"
#include "gblas/tuner/verify/structured.hpp"

namespace gblas::detail::verifying {

inline void check_her2k(trial& t) {
  const known_operand a = t.make(unaligned(45, 150)), b = t.make(aligned(45, 150, layout::row_major));
  const known_operand c = t.make(triangle(45, structure::hermitian, uplo::upper));
  checked_triangle_product("her2k", t.q, triangle_product::rank_2k, given(t.alpha()), a.matrix(), b.matrix(),
                           given(-1), c.structured());
  const auto term = [&](int64_t i, int64_t j) {
    return t.alpha() * sum_over(a.cols(), [&](int64_t k) { return a(i, k) * std::conj(b(j, k)); });
  };
  c.expect("C", [&](int64_t i, int64_t j) { return term(i, j) + std::conj(term(j, i)) - c(i, j); });
}

inline void check_small_trmm(trial& t) {
  const known_operand a = t.make(triangle(29, structure::triangular, uplo::upper));
  const known_operand b = t.make(unaligned(29, 70));
  checked_trmm(t.q, side::left, given(t.alpha()), a.structured(), b.matrix());
  b.expect("B", [&](int64_t i, int64_t j) { return t.alpha() * product_at(a, b, i, j); });
}

inline void add_direct_checks(check_list& checks, element_format format) {
  const bool is_complex = facts_of(format).is_complex;
  checks.insert(checks.end(),
                {{kernel_family::solve, is_complex ? "small hemm" : "small symm", check_hemm},
                 {kernel_family::solve, is_complex ? "small her2k" : "small syr2k", check_her2k},
                 {kernel_family::solve, "small trmm", check_small_trmm}});
}

}  // namespace gblas::detail::verifying
