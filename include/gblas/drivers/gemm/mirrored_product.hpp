#pragma once

// With a narrow other factor, expanding a symmetric one would take longer than the product. So k is split,
// and each part reads the stored triangle as it lies or transposed. Only the squares on the diagonal are
// expanded.

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/gemm/gemm.hpp"

namespace gblas::detail {

/// The squares on the diagonal of a matrix whose leading dimension is their side do not overlap.
inline int64_t diagonal_square_cells(int64_t order, int64_t side) {
  return ceil_div(order, side) * side * (side + 1);
}

inline int mirrored_side(const gemm_problem& problem, const gemm_tile& tile) {
  return problem.mirrored == mirrored_factor::a ? tile.m : tile.n;
}

/// Of a plan and the copies before it, which expand `lines` of the mirrored factor.
inline double cycles_with_copies(const gemm_problem& problem, const gemm_plan& plan, const tile_cost& cost,
                                 int64_t lines, int copies, const device_facts& device) {
  const int64_t units = standard_units(device);
  const launch_costs launches = launch_costs_of(device);
  const double moved = 1.5 * static_cast<double>(problem.k * lines) * problem.element().bytes;
  return overlapped(estimate_cycles(problem, plan, cost, units, launches) + copies * launches.start +
                        moved / (memory_bytes_per_cycle * static_cast<double>(units)),
                    launches.host * (copies + (plan.split_tiles > 0 ? 2 : 1)));
}

/// Returns `general`, the plan for the expanded factor, where that is quicker.
inline gemm_plan plan_mirrored(const gemm_problem& problem, const gemm_plan& general,
                               const device_facts& device, const gemm_wish& wish = {}) {
  if (general.loop->reads_mirrors == nullptr) return general;
  gemm_plan best = general;
  const tile_cost general_cost = cost_of(general, problem.input(), device);
  double least =
      wish.reads_mirror ? HUGE_VAL : cycles_with_copies(problem, general, general_cost, problem.k, 1, device);
  const auto weigh = [&](gemm_plan plan, const tile_cost& cost) {
    if (!plan.loop->reads_mirrors(plan.tile, problem)) return;
    plan.reads_mirror = true;
    plan.split_tiles = tiles_per_item(problem, plan.tile);
    const int side = mirrored_side(problem, plan.tile);
    if (diagonal_square_cells(problem.k, side) * problem.element().bytes > problem.room) return;
    for (int64_t wanted = 1; wanted <= 32; wanted += 1 + wanted / 8) {
      plan.split_depth = round_up(ceil_div(problem.k, wanted), plan.tile.k);
      // Cutting one part in three adds two, which cost about as much as a whole one.
      plan.splits = ceil_div(problem.k, plan.split_depth) + 1;
      const double cycles =
          cycles_with_copies(problem, plan, cost, side, problem.k % side == 0 ? 1 : 2, device);
      ++plan.splits;
      if (cycles >= least || plan.split_tiles * plan.splits > most_tiles_per_launch ||
          excess_depth(problem, plan) > 1 || partial_bytes(problem, plan) > problem.room)
        continue;
      least = cycles;
      best = plan;
    }
  };
  if (wish.has_tile()) {
    weigh(general.loop->plan_for(general.tile, problem), general_cost);
  } else {
    for_each_main_tile(*general.loop, problem, device, wish, weigh);
  }
  return best;
}

/// Writes out in full the squares on the diagonal of `stored`, of which only `triangle` is read.
inline memory expand_diagonal_squares(queue_state& q, scratch_frame& frame, const checked_matrix& stored,
                                      uplo triangle, bool is_hermitian, int64_t side) {
  const int64_t order = stored.shape.rows;
  matrix_shape shape = stored.shape;
  shape.ld = side;
  shape.offset = 0;
  const checked_matrix squares{
      {frame.reserve(diagonal_square_cells(order, side) * stored.format.bytes), stored.format, shape}};
  const auto expand = [&](int64_t first, int64_t size, int64_t count) {
    if (size == 0 || count == 0) return;
    copy_matrix(q, {.from = repeated(block_at(stored, first, first, size, size), count, size, size),
                    .to = repeated(block_at(squares, first, first, size, size), count, size, size),
                    .part = diagonals::of(triangle),
                    .is_hermitian = is_hermitian,
                    .mirrors = true});
  };
  expand(0, side, order / side);
  expand(order - order % side, order % side, 1);
  return squares.data;
}

/// For a call whose B is symmetric or Hermitian, and stored in its upper triangle. Returns false, with C
/// untouched, where that is better expanded.
inline bool try_mirrored(queue_state& q, gemm_call call, bool is_hermitian) {
  const bool is_a = call.c.shape.layout == layout::row_major;
  make_column_major(call);
  if (has_own_math(q, call)) return false;
  call.math = math::standard;
  scratch_frame frame{q.scratch};
  gemm_problem problem = problem_of(call, q.scratch.room());
  problem.mirrored = is_a ? mirrored_factor::a : mirrored_factor::b;
  const gemm_plan plan = q.gemm_plans.get(
      problem, [&] { return plan_mirrored(problem, plan_on(q, problem, q.facts), q.facts, q.forced); });
  if (!plan.reads_mirror) return false;
  call.mirror_flags = bit_if(is_a, gemm_flag::a_is_mirrored) | bit_if(!is_a, gemm_flag::b_is_mirrored) |
                      bit_if(is_hermitian, gemm_flag::mirror_is_conjugate);
  call.bias.data = expand_diagonal_squares(q, frame, is_a ? call.a : call.b, is_a ? uplo::lower : uplo::upper,
                                           is_hermitian, mirrored_side(problem, plan.tile));
  return try_loop(q, problem, plan,
                  [&](bool& has_written) { run_plan(q, call, problem, plan, 0, has_written); });
}

}  // namespace gblas::detail
