#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/gemm/gemm.hpp"

namespace gblas::detail {

/// Writes out the columns from `first` on of a symmetric or Hermitian matrix.
inline void expand_columns(queue_state& q, const checked_structured& a, int64_t first,
                           const checked_matrix& to) {
  const bool is_hermitian = a.shape.structure == structure::hermitian && facts_of(a.format).is_complex;
  const int64_t count = to.shape.cols;
  const checked_matrix stored = columns_at(cells_of(a), first, count);
  const checked_matrix mirrored = columns_at(transpose(cells_of(a), is_hermitian), first, count);
  copy_matrix(q, {stored, to, diagonals::of(a.shape.triangle, as_int(is_hermitian)).from(0, first)});
  copy_matrix(q, {mirrored, to, diagonals::of(a.shape.triangle, 1).transposed().from(0, first)});
  if (!is_hermitian) return;
  copy_matrix(q, {.from = rows_at(stored, first, count),
                  .to = rows_at(to, first, count),
                  .part = {0, 0},
                  .has_real_diagonal = true});
}

/// C = alpha * B * A + beta * C for a symmetric or Hermitian A, by gemm on its expanded columns.
inline void symmetric_product(queue_state& q, const coefficient_operand& alpha, const checked_matrix& b,
                              const checked_structured& a, const coefficient_operand& beta,
                              const checked_matrix& c) {
  if (c.empty() || alpha.is_known_to_be(0)) return gemm(q, {alpha, b, cells_of(a), beta, c});
  staging_area staging{q, a.format};
  const int64_t n = a.rows();
  const int64_t at_once = staging.lines_at_once(n, n);
  for (int64_t first = 0; first < n; first += at_once) {
    const int64_t count = std::min(at_once, n - first);
    const checked_matrix expanded = staging.matrix(n, count, layout::row_major);
    expand_columns(q, a, first, expanded);
    gemm(q, {alpha, b, expanded, beta, columns_at(c, first, count)});
  }
}

}  // namespace gblas::detail
