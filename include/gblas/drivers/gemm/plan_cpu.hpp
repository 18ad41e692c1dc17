#pragma once

#include <algorithm>
#include <numeric>

#include "gblas/drivers/gemm/long_sums.hpp"
#include "gblas/tuning/main_loops/cpu.hpp"

namespace gblas::detail {

/// The largest tile that suits a core's registers and caches.
inline gemm_tile largest_cpu_tile(const format_facts& element, const device_facts& device) {
  const int vector_bytes = 4 * static_cast<int>(power_below(std::clamp(device.float_vector_width, 4, 16)));
  // 512-bit vectors come with 32 registers, and narrower ones may have only 16.
  const int item_n = vector_bytes == 64 ? 12 : 6;
  return {.m = 4096 / element.sum_bytes,
          .n = 528,
          .k = element.is_complex ? 128 : 256,
          .item_m = 2 * vector_bytes / element.sum_bytes,
          .item_n = item_n};
}

/// Cuts C into even tiles, at least one for each core where the work is worth sharing.
inline gemm_plan plan_gemm_cpu(const gemm_problem& problem, const device_facts& device,
                               const gemm_wish& wish) {
  const format_facts& element = problem.element();
  gemm_plan plan{.loop = &cpu_loop, .tile = wish.has_tile() ? wish.tile : largest_cpu_tile(element, device)};
  gemm_tile& tile = plan.tile;
  // Tiles on a triangle's diagonal have half the work, which only many small ones even out.
  if (is_triangle(problem.form) && !wish.has_tile()) tile.m /= 4;
  int64_t down = ceil_div(problem.m, tile.m);
  int64_t across = ceil_div(problem.n, tile.n);
  const auto tiles = [&] { return tiles_per_item(problem, tile) * problem.batch; };
  const int64_t cores = device.compute_units;
  constexpr int least_side = 64;
  for (;;) {
    tile.m = static_cast<int>(round_up(ceil_div(problem.m, down), tile.item_m));
    tile.n = static_cast<int>(round_up(ceil_div(problem.n, across), tile.item_n));
    if (is_triangle(problem.form))
      tile.m = tile.n = static_cast<int>(round_up(tile.m, std::lcm(tile.item_m, tile.item_n)));
    const bool is_balanced = 10 * tiles() >= 9 * round_up(tiles(), cores);
    const int64_t parts = excess_depth(problem, plan);
    const int64_t partials = parts > 1 ? parts * tile_bytes(problem, tile) : 0;
    const bool fits = workspace_bytes(problem, plan) * cores + partials <= problem.room;
    if ((is_balanced && fits) || std::max(tile.m, tile.n) < (fits ? 2 : 1) * least_side || down > problem.m)
      break;
    ++(tile.m >= tile.n ? down : across);
  }

  const int64_t worthwhile_splits = std::min(cores / tiles(), problem.k / (4 * int64_t{tile.k}));
  const gemm_plan split = with_split(plan, problem.k, std::min(tiles(), wish.split_tiles),
                                     std::max<int64_t>(wish.splits > 0 ? wish.splits : worthwhile_splits, 1));
  const int64_t workspace = workspace_bytes(problem, plan);
  if (partial_bytes(problem, split) + workspace <= problem.room) plan = split;
  if (wish.splits > 0) return plan;
  // Rounds leave every core a workspace, unless one tile's parts need that room.
  const gemm_plan roomy = with_short_sums(problem, plan, problem.room - workspace * cores, cores);
  return excess_depth(problem, roomy) == 1 ? roomy
                                           : with_short_sums(problem, plan, problem.room - workspace, cores);
}

}  // namespace gblas::detail
