#pragma once

// The calls of level 3 that factorisations are made of.

#include "gblas/drivers/solve/right_sides.hpp"

namespace gblas::detail {

inline checked_matrix conjugate_of(checked_matrix a) {
  a.shape.conjugated = a.shape.conjugated != facts_of(a.format).is_complex;
  return a;
}

inline checked_matrix adjoint_of(const checked_matrix& a) { return transpose(conjugate_of(a)); }

/// C -= A * B.
inline void subtract_product(queue_state& q, const checked_matrix& a, const checked_matrix& b,
                             const checked_matrix& c, output_form form = output_form::whole) {
  gemm(q, {.alpha = {.value = -1}, .a = a, .b = b, .beta = {.value = 1}, .c = c, .form = form});
}

/// B = inverse(that triangle of A) * B.
inline void solve_triangle(queue_state& q, const checked_matrix& a, uplo triangle, diag diagonal,
                           const checked_matrix& b) {
  if (b.empty()) return;
  checked_structured part{as_structured(a), a.place};
  (triangle == uplo::lower ? part.shape.upper : part.shape.lower) = 0;
  part.shape.structure = structure::triangular;
  part.shape.triangle = triangle;
  part.shape.diagonal = diagonal;
  solve_for(q, {.value = 1}, part, b);
}

}  // namespace gblas::detail
