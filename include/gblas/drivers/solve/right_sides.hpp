#pragma once

// trmm and trsm, on the kernels for a matrix or on those for a vector.

#include "gblas/drivers/gemm/one_column.hpp"
#include "gblas/drivers/solve/solve_vector.hpp"
#include "gblas/drivers/solve/triangular_product.hpp"

namespace gblas::detail {

/// B = alpha * A * B.
inline void multiply_by(queue_state& q, const coefficient_operand& alpha, const checked_structured& a,
                        const checked_matrix& b) {
  if (!is_lone_vector(q, a.rows(), b)) return multiply_matrix(q, alpha, triangle_operand{a}, b);
  const checked_vector x = as_vector(b);
  matvec(q, {alpha, a, x, {}, x});
}

/// B = alpha * inverse(A) * B.
inline void solve_for(queue_state& q, const coefficient_operand& alpha, const checked_structured& a,
                      const checked_matrix& b) {
  // The vector's solve has no alpha. Scaling first would round 16-bit elements once more, and would not hide
  // A behind an alpha of 0.
  const bool can_scale = alpha.from == coefficient_operand::source::value && !alpha.is_known_to_be(0) &&
                         !facts_of(b.format).is_narrow();
  // Measured: the matrix's kernels take longer than two long vectors do.
  const bool is_pair = b.shape.cols == 2 && a.rows() > 4 * largest_order_as_matrix;
  const bool is_vectors =
      a.batch.on_device() == nullptr && is_lone_vector(q, a.rows(), is_pair ? columns_at(b, 0, 1) : b);
  if (!(can_scale || alpha.is_known_to_be(1)) || !is_vectors)
    return solve_matrix(q, alpha, triangle_operand{a}, b);
  if (!alpha.is_known_to_be(1)) copy_matrix(q, {.from = b, .to = b, .alpha = alpha});
  for (int64_t column = 0; column < b.shape.cols; ++column)
    solve_vector(q, a, as_vector(columns_at(b, column, 1)));
}

}  // namespace gblas::detail
