#pragma once

#include "gblas/drivers/direct/direct_product.hpp"
#include "gblas/drivers/solve/small_triangle.hpp"
#include "gblas/drivers/solve/triangular_matrix.hpp"

namespace gblas::detail {

/// sums += A * B for the rectangles of one level of the tree, whose halves have `half` rows.
inline void multiply_level(queue_state& q, int64_t half, const triangle_operand& a, const checked_matrix& b,
                           const checked_matrix& sums) {
  const auto multiply = [&](int64_t first, int64_t lower_count, int64_t count) {
    if (count == 0 || lower_count <= 0) return;
    const triangle_halves halves{a.triangle, first, half, lower_count};
    gemm(q, {{.value = 1},
             repeated(halves.rectangle(a), count, 2 * half, 2 * half),
             repeated(rows_at(b, halves.source, halves.sources), count, 2 * half, 0),
             {.value = 1},
             repeated(rows_at(sums, halves.target, halves.targets), count, 2 * half, 0)});
  };
  const int64_t whole = a.size() / (2 * half);
  multiply(0, half, whole);
  multiply(whole * 2 * half, a.size() % (2 * half) - half, 1);
}

inline direct_call diagonal_blocks_call(const triangle_operand& a, const checked_matrix& b,
                                        const checked_matrix& c) {
  return {.form = a.triangle == uplo::lower ? direct_form::lower_a : direct_form::upper_a,
          .alpha = {.value = 1},
          .a = a.cells,
          .b = b,
          .c = c,
          .is_unit = a.diagonal == diag::unit};
}

/// Summing out of place lets one launch take a whole level, and rounds 16-bit results once. `multiply_blocks`
/// starts the sums with the diagonal blocks' products, and returns the side of those.
inline void multiply_in_scratch(
    queue_state& q, const coefficient_operand& alpha, const triangle_operand& a, const checked_matrix& b,
    callback<int64_t(const checked_matrix&, const checked_matrix&)> multiply_blocks) {
  staging_area staging{q, sum_format_of(b.format)};
  const int64_t at_once =
      staging.lines_at_once(a.size(), std::min<int64_t>(b.shape.cols, longest_direct_side));
  for (int64_t first = 0; first < b.shape.cols; first += at_once) {
    const checked_matrix panel = columns_at(b, first, std::min(at_once, b.shape.cols - first));
    const checked_matrix sums = staging.matrix(a.size(), panel.shape.cols, b.shape.layout);
    for (int64_t half = multiply_blocks(panel, sums); half < a.size(); half *= 2)
      multiply_level(q, half, a, panel, sums);
    copy_matrix(q, {.from = sums, .to = panel, .alpha = alpha});
  }
}

inline void multiply_as_planned(queue_state& q, int teams, const triangle_plan& plan,
                                const coefficient_operand& alpha, const triangle_operand& a,
                                const checked_matrix& b) {
  multiply_in_scratch(q, alpha, a, b, [&](const checked_matrix& panel, const checked_matrix& sums) {
    launch_direct(q, diagonal_blocks_call(a, panel, sums), teams, plan.tile, plan.block);
    return plan.block;
  });
}

/// B = alpha * A * B.
inline void multiply_matrix(queue_state& q, const coefficient_operand& alpha, const triangle_operand& a,
                            const checked_matrix& b) {
  if (b.empty() || alpha.is_known_to_be(0)) return clear(q, b);
  with_fallback(q, kernel_family::solve, b.format, [&] {
    const streaming_parameters tuned = q.shapes(kernel_family::solve, b.format, a.size(), b.shape.cols);
    if (const direct_machine machine = direct_machine_of(q, b.format); machine.teams > 0) {
      if (a.size() <= tuned.multiply_side && try_small_triangle(q, alpha, a, b)) return;
      return multiply_as_planned(
          q, machine.teams, plan_triangle(machine, a.size(), b.shape.cols, tuned.multiply_side), alpha, a, b);
    }
    multiply_in_scratch(q, alpha, a, b, [&](const checked_matrix& panel, const checked_matrix& sums) {
      const block_plan plan =
          plan_blocks(a.size(), tuned.multiply_side, panel.shape.cols, 1, b.format, tuned, q.facts);
      on_diagonal_blocks(q, plan, {false, alpha, false, a, panel, sums});
      return int64_t{plan.side()};
    });
  });
}

}  // namespace gblas::detail
