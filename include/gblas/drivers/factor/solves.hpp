#pragma once

// What is done to right-hand sides with a matrix's factors.

#include "gblas/drivers/factor/qr.hpp"
#include "gblas/drivers/factor/swaps.hpp"
#include "gblas/kernels/factor/small_solve.hpp"

namespace gblas::detail {

/// The operands of those `steps` that are wanted. The matrices lie in one buffer.
struct solve_steps {
  u32 steps = 0;
  u32 unit_steps = 0;
  /// Of the triangles, and the number of swaps or reflectors.
  int64_t order = 0;
  checked_matrix lower{};
  checked_matrix upper{};
  checked_vector pivots{};
  reflector_operand reflectors{};

  [[nodiscard]] bool has(solve_step step) const { return (steps & static_cast<u32>(step)) != 0; }

  void add_triangle(solve_step step, const checked_matrix& cells, diag diagonal) {
    steps |= bit_if(true, step);
    unit_steps |= bit_if(diagonal == diag::unit, step);
    (step == solve_step::solves_lower ? lower : upper) = cells;
    order = cells.shape.rows;
  }

  [[nodiscard]] diag diagonal_of(solve_step step) const {
    return (unit_steps & static_cast<u32>(step)) != 0 ? diag::unit : diag::non_unit;
  }
};

inline solve_steps steps_of_swaps(const checked_vector& pivots, bool is_backward) {
  return {.steps = bit_if(true, is_backward ? solve_step::swaps_backward : solve_step::swaps_forward),
          .order = pivots.size(),
          .pivots = pivots};
}

inline solve_steps steps_of_q(const reflector_operand& all, bool is_adjoint) {
  return {.steps = bit_if(true, is_adjoint ? solve_step::reflects_forward : solve_step::reflects_backward),
          .order = all.count(),
          .reflectors = all};
}

inline band_key small_solve_shape(const factor_machine& machine) {
  return {machine.format, std::min(machine.group_size, 64)};
}

/// Each row costs a team the latency of a load. That pays in a batch, and most in a crowd of items with few
/// columns, whose swaps or reflectors would take a group each.
inline int most_small_rows(const factor_machine& machine, const solve_steps& wanted,
                           const checked_matrix& b) {
  constexpr int longest = static_cast<int>(small_solve_constant::longest_small_column);
  if (machine.group_size < static_cast<int>(small_solve_constant::small_solve_lanes)) return 0;
  if (b.batch.count() == 1) return longest / 4;
  const bool is_crowded = b.batch.count() > 8 * int64_t{machine.device.compute_units} && b.shape.cols <= 4;
  return is_crowded && (wanted.pivots.data || wanted.reflectors.tau.data) ? longest : longest / 2;
}

inline void solve_small(queue_state& q, const solve_steps& wanted, const checked_matrix& b) {
  with_fallback(q, kernel_family::solve, b.format, [&] {
    const band_key key = small_solve_shape({q, b.format});
    argument_lists lists;
    const small_solve_job job{lists.strided(b),
                              lists.strided(wanted.lower),
                              lists.strided(wanted.upper),
                              lists.strided(wanted.reflectors.a),
                              lists.place(wanted.reflectors.tau),
                              place_indices(lists, wanted.pivots),
                              b.shape.cols,
                              b.batch.count(),
                              as_int(+b.shape.rows),
                              as_int(wanted.order),
                              wanted.steps,
                              wanted.unit_steps};
    const memory sent = lists.send(q);
    const int teams = key.group_size / static_cast<int>(small_solve_constant::small_solve_lanes);
    q.stream.launch(kernels::small_solve_kernel.with(key), ceil_div(job.columns * job.items, teams),
                    key.group_size, job, b.data,
                    wanted.lower.data ? wanted.lower.data : wanted.reflectors.a.data,
                    wanted.reflectors.tau.data, wanted.pivots.data, sent);
  });
}

inline void take_steps(queue_state& q, const solve_steps& wanted, const checked_matrix& b) {
  using enum solve_step;
  if (b.empty() || wanted.order == 0) return;
  if (b.shape.rows <= most_small_rows({q, b.format}, wanted, b)) return solve_small(q, wanted, b);
  const checked_matrix top = rows_at(b, 0, wanted.order);
  if (wanted.has(swaps_forward)) swap_rows(q, wanted.pivots, 0, wanted.order, b);
  if (wanted.has(reflects_forward)) reflect(q, wanted.reflectors, true, b, longest_block(b.shape.cols));
  if (wanted.has(solves_lower))
    solve_triangle(q, wanted.lower, uplo::lower, wanted.diagonal_of(solves_lower), top);
  if (wanted.has(solves_upper))
    solve_triangle(q, wanted.upper, uplo::upper, wanted.diagonal_of(solves_upper), top);
  if (wanted.has(reflects_backward)) reflect(q, wanted.reflectors, false, b, longest_block(b.shape.cols));
  if (wanted.has(swaps_backward)) swap_rows(q, wanted.pivots, 0, wanted.order, b, true);
}

/// B = inverse(L L^H) * B, or with U^H U.
inline void solve_by_cholesky(queue_state& q, const checked_structured& factor, const checked_matrix& b) {
  const checked_matrix stored = cells_of(factor), mirrored = adjoint_of(stored);
  const bool is_lower = factor.shape.triangle == uplo::lower;
  solve_steps both;
  both.add_triangle(solve_step::solves_lower, is_lower ? stored : mirrored, factor.shape.diagonal);
  both.add_triangle(solve_step::solves_upper, is_lower ? mirrored : stored, factor.shape.diagonal);
  take_steps(q, both, b);
}

/// B = inverse(A) * B from A's factors, or with A's transpose.
inline void solve_by_lu(queue_state& q, const checked_matrix& factors, const checked_vector& pivots,
                        const checked_matrix& b, bool transposes) {
  const checked_matrix cells = transposes ? transpose(factors) : factors;
  solve_steps all = steps_of_swaps(pivots, transposes);
  all.add_triangle(solve_step::solves_lower, cells, transposes ? diag::non_unit : diag::unit);
  all.add_triangle(solve_step::solves_upper, cells, transposes ? diag::unit : diag::non_unit);
  take_steps(q, all, b);
}

/// The least-squares solution for a tall A, or the shortest for a wide one. B has A's longer side as its
/// rows.
inline void solve_least_squares(queue_state& q, const checked_matrix& a, const checked_matrix& b,
                                const checked_vector& statuses) {
  const bool is_wide = a.shape.rows < a.shape.cols;
  const int64_t order = std::min<int64_t>(a.shape.rows, a.shape.cols), count = a.batch.count();
  if (is_wide || order == 0) clear(q, rows_at(b, order, b.shape.rows - order));
  staging_area staging{q, a.format};
  const int64_t items = staging.lines_at_once(order, count);
  for (int64_t item = 0; item < count; item += items) {
    const int64_t taken = std::min(items, count - item);
    const checked_matrix tall = items_at(is_wide ? adjoint_of(a) : a, item, taken),
                         r = rows_at(tall, 0, order);
    const reflector_operand factors{
        tall, as_vector(staging.matrix(std::max<int64_t>(order, 1), 1, layout::col_major, taken))};
    qr_factoriser{q, factors, segment_at(statuses, item, taken)}.run();
    solve_steps both = steps_of_q(factors, !is_wide);
    both.add_triangle(is_wide ? solve_step::solves_lower : solve_step::solves_upper,
                      is_wide ? adjoint_of(r) : r, diag::non_unit);
    take_steps(q, both, items_at(b, item, taken));
  }
}

/// C = alpha * Q * B + beta * C, or with Q^H. With `is_in_place`, C is B.
inline void multiply_by_reflectors(queue_state& q, const coefficient_operand& alpha,
                                   const reflector_operand& all, bool is_adjoint, const checked_matrix& b,
                                   const coefficient_operand& beta, const checked_matrix& c,
                                   bool is_in_place) {
  if (c.empty() || (alpha.is_known_to_be(0) && beta.is_known_to_be(1))) return;
  if (alpha.is_known_to_be(0) ||
      (alpha.from == coefficient_operand::source::value && beta.is_known_to_be(0))) {
    if (!is_in_place || !alpha.is_known_to_be(1) || b.shape.conjugated != c.shape.conjugated)
      copy_matrix(q, {.from = b, .to = c, .alpha = alpha, .beta = beta});
    if (!alpha.is_known_to_be(0)) take_steps(q, steps_of_q(all, is_adjoint), c);
    return;
  }
  staging_area staging{q, c.format};
  const int64_t rows = c.shape.rows, count = c.batch.count();
  const int64_t width = staging.lines_at_once(rows, c.shape.cols);
  const int64_t items = std::max<int64_t>(staging.lines_at_once(rows, count * width) / width, 1);
  for (int64_t item = 0; item < count; item += items) {
    const int64_t taken = std::min(items, count - item);
    for (int64_t column = 0; column < c.shape.cols; column += width) {
      const int64_t columns = std::min(width, c.shape.cols - column);
      const checked_matrix product = staging.matrix(rows, columns, layout::col_major, taken);
      copy_matrix(q, {columns_at(inputs_at(b, item, taken), column, columns), product});
      take_steps(q, steps_of_q(all.for_items(item, taken), is_adjoint), product);
      copy_matrix(q, {.from = product,
                      .to = columns_at(items_at(c, item, taken), column, columns),
                      .alpha = inputs_at(alpha, item, taken),
                      .beta = inputs_at(beta, item, taken)});
    }
  }
}

}  // namespace gblas::detail
