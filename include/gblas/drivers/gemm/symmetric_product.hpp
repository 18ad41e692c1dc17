#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/direct/direct_product.hpp"
#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/drivers/gemm/mirrored_product.hpp"
#include "gblas/drivers/gemm/one_column.hpp"

namespace gblas::detail {

inline bool has_conjugate_mirror(const checked_structured& a) {
  return a.shape.structure == structure::hermitian && facts_of(a.format).is_complex;
}

/// Writes out the columns from `first` on of a symmetric or Hermitian matrix.
inline void expand_columns(queue_state& q, const checked_structured& a, int64_t first,
                           const checked_matrix& to) {
  const bool is_hermitian = has_conjugate_mirror(a);
  const int64_t count = to.shape.cols;
  const bool is_whole = count == a.rows();
  const diagonals stored = diagonals::of(a.shape.triangle);
  for (const bool is_mirror : {false, true}) {
    const checked_matrix from = is_mirror ? transpose(cells_of(a), is_hermitian) : cells_of(a);
    if (is_whole && from.shape.layout != to.shape.layout) continue;
    copy_matrix(q, {.from = columns_at(from, first, count),
                    .to = to,
                    .part = (is_mirror ? stored.transposed() : stored).from(0, first),
                    .diagonal = first,
                    .is_hermitian = is_hermitian,
                    .mirrors = is_whole});
  }
}

/// By gemm on A's expanded columns.
inline void expand_and_multiply(queue_state& q, const coefficient_operand& alpha, const checked_matrix& b,
                                const checked_structured& a, const coefficient_operand& beta,
                                const checked_matrix& c) {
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

/// The transposed product, whose left factor is read from its lower triangle.
inline direct_call mirrored_call(const coefficient_operand& alpha, const checked_matrix& b,
                                 const checked_structured& a, const coefficient_operand& beta,
                                 const checked_matrix& c) {
  const bool is_hermitian = has_conjugate_mirror(a);
  const checked_matrix turned = transpose(cells_of(a));
  return {.form = direct_form::mirrored_a,
          .alpha = alpha,
          .a = a.shape.triangle == uplo::upper ? turned : transpose(turned, is_hermitian),
          .b = transpose(b),
          .beta = beta,
          .c = transpose(c),
          .is_hermitian = is_hermitian};
}

/// C = alpha * B * A + beta * C for a symmetric or Hermitian A.
inline void symmetric_product(queue_state& q, const coefficient_operand& alpha, const checked_matrix& b,
                              const checked_structured& a, const coefficient_operand& beta,
                              const checked_matrix& c) {
  if (c.empty() || alpha.is_known_to_be(0)) return gemm(q, {alpha, b, cells_of(a), beta, c});
  if (is_lone_vector(q, a.rows(), b))
    return matvec(q, {alpha, transpose(a), as_vector(b), beta, as_vector(c)});
  const direct_call direct = mirrored_call(alpha, b, a, beta, c);
  // A mirrored product takes four launches.
  if (try_direct(q, direct, 4 * host_launch_time) ||
      try_mirrored(q, {alpha, b, transpose(direct.a), beta, c}, direct.is_hermitian) || try_direct(q, direct))
    return;
  // A 16-bit result must be rounded once.
  const direct_machine machine = direct_machine_of(q, a.format);
  if (machine.teams == 0 || facts_of(a.format).is_narrow() ||
      !is_quicker_in_blocks(machine, direct.problem()))
    return expand_and_multiply(q, alpha, b, a, beta, c);

  const int64_t sizes[]{round_up(a.rows() / 2, 16), a.rows() - round_up(a.rows() / 2, 16)};
  const auto half_of = [&](const checked_matrix& x, int half) {
    return columns_at(x, half * sizes[0], sizes[half]);
  };
  for (const int half : {0, 1}) {
    checked_structured corner = a;
    corner.shape.whole =
        block_at(cells_of(a), half * sizes[0], half * sizes[0], sizes[half], sizes[half]).shape;
    symmetric_product(q, alpha, half_of(b, half), corner, beta, half_of(c, half));
    const bool is_stored = (a.shape.triangle == uplo::lower) == (half == 0);
    const checked_matrix cells = is_stored ? cells_of(a) : transpose(cells_of(a), has_conjugate_mirror(a));
    const checked_matrix rectangle = rows_at(half_of(cells, half), (1 - half) * sizes[0], sizes[1 - half]);
    gemm(q, {alpha, half_of(b, 1 - half), rectangle, {.value = 1}, half_of(c, half)});
  }
}

}  // namespace gblas::detail
