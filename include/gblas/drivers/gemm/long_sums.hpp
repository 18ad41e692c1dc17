#pragma once

#include <algorithm>

#include "gblas/tuning/gemm_geometry.hpp"
#include "gblas/tuning/long_sums.hpp"

// A k that is too long for one accumulator is split for every tile. The tiles then go in rounds, so that
// their partial sums fit scratch.

namespace gblas::detail {

/// The most steps of k that one part may have.
inline int64_t deepest_part(const gemm_problem& problem, const gemm_plan& plan) {
  // Exact sums have no error to keep down.
  if (problem.sums() == element_format::s32) return most_elements;
  // Shorter chains would not show beside the rounding of these.
  const bool is_coarse = facts_of(problem.output).is_narrow() || plan.math == math::tf32;
  const int64_t roundings = is_coarse ? longest_chain : most_roundings(problem.k);
  return plan.loop->depth_of(roundings, problem, plan);
}

/// The most steps of k that one group sums.
inline int64_t deepest_sum(const gemm_problem& problem, const gemm_plan& plan) {
  const bool splits_all = plan.split_tiles == tiles_per_item(problem, plan) * problem.batch;
  return splits_all ? plan.split_depth : problem.k;
}

/// 1 if the plan's parts are short enough, else how many times too long they are.
inline int64_t excess_depth(const gemm_problem& problem, const gemm_plan& plan) {
  return std::max<int64_t>(ceil_div(deepest_sum(problem, plan), deepest_part(problem, plan)), 1);
}

/// Shortens the plan's parts, as far as `room` bytes can hold one tile's. `wave` parts run at once.
inline gemm_plan with_short_sums(const gemm_problem& problem, const gemm_plan& plan, int64_t room,
                                 int64_t wave) {
  if (excess_depth(problem, plan) == 1) return plan;
  const int64_t part_bytes = tile_bytes(problem, plan.tile);
  const int64_t fitting =
      std::min(room / scratch_alignment * scratch_alignment / part_bytes, most_tiles_per_launch);
  // A multiple of the parts that filled the device fills it too.
  const int64_t deepest = deepest_part(problem, plan) / plan.tile.k * plan.tile.k;
  const int64_t wanted = std::min(round_up(ceil_div(problem.k, deepest), plan.splits), fitting);
  if (wanted < plan.splits || wanted < 2) return plan;

  const int64_t tiles = tiles_per_item(problem, plan) * problem.batch;
  gemm_plan split = with_split(plan, problem.k, tiles, wanted);
  // Larger rounds would only take more memory.
  constexpr int64_t ample_bytes = 256 << 20;
  const int64_t parts = std::min(fitting, ample_bytes / part_bytes);
  if (tiles > parts / split.splits)
    split.round_tiles = std::max<int64_t>((parts > wave ? parts / wave * wave : parts) / split.splits, 1);
  return split;
}

}  // namespace gblas::detail
