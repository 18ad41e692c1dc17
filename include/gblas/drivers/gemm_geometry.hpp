#pragma once

#include <algorithm>

#include "gblas/runtime/device_facts.hpp"
#include "gblas/tuning/gemm_parameters.hpp"

// What follows from a gemm plan: counts and sizes that the planner and the launch must agree on.

namespace gblas::detail {

/// Keeps a launch's work-items, and the kernels' tile numbers, within 32 bits.
inline constexpr int64_t most_tiles_per_launch = int64_t{1} << 22;

/// Scratch regions start on a multiple of this.
inline constexpr int64_t scratch_alignment = 256;

inline int64_t tiles_per_item(const gemm_problem& problem, const gemm_tile& tile) {
  return ceil_div(problem.m, tile.m) * ceil_div(problem.n, tile.n);
}

inline int group_size_of(const gemm_tile& tile) {
  return tile.m / tile.item_m * (tile.n / tile.item_n) * tile.slices;
}

/// Whether the tiled kernel can load the factor in whole runs where it lies.
inline bool loads_runs(const factor_layout& factor, int64_t extent, const element_facts& type) {
  return factor.alignment >= type.run() * type.bytes && (factor.is_k_major || extent % type.run() == 0);
}

/// The most local memory that the tiled kernel declares, which is for unaligned k-major factors.
inline int64_t local_bytes_of(const gemm_tile& tile, const element_facts& type) {
  const int skew = std::max(tile.k, 8) * type.run();
  const int stages = 2 * (tile.k * (tile.m + tile.n) + 2 * skew);
  const int sliced_sums = tile.slices > 1 ? tile.slices * tile.m * tile.n : 0;
  return int64_t{std::max(stages, sliced_sums)} * type.compute_bytes;
}

inline int64_t partial_bytes(const gemm_problem& problem, const gemm_plan& plan) {
  const int64_t tile_bytes = int64_t{plan.tile.m} * plan.tile.n * facts_of(problem.input).compute_bytes;
  return round_up(plan.split_tiles * plan.splits * tile_bytes, scratch_alignment);
}

inline int64_t packed_ld(int64_t length, const element_facts& type) {
  return round_up(length, 128 / type.bytes);
}

/// A packed factor has one line of `extent` elements for each k.
inline int64_t packed_bytes(int64_t extent, const gemm_problem& problem) {
  const element_facts& type = facts_of(problem.input);
  return round_up(packed_ld(extent, type) * problem.k * type.bytes, scratch_alignment);
}

/// Scratch holds the partial sums, then packed A, then packed B.
inline int64_t scratch_bytes(const gemm_problem& problem, const gemm_plan& plan) {
  return partial_bytes(problem, plan) + (plan.packs_a ? packed_bytes(problem.m, problem) : 0) +
         (plan.packs_b ? packed_bytes(problem.n, problem) : 0);
}

inline int64_t cpu_workspace_bytes(const gemm_tile& tile, const element_facts& type) {
  const int64_t parts = type.is_complex ? 2 : 1;
  const int64_t sums = int64_t{tile.m} * tile.n * parts;
  const int64_t packed_a = tile.m * parts * tile.k * parts;
  const int64_t packed_b = tile.n * (tile.k * parts + 16);
  return round_up((sums + packed_a + packed_b) * (type.compute_bytes / parts), scratch_alignment);
}

/// Divides k among about `wanted` parts of whole panels, for the last `tiles` tiles.
inline gemm_plan with_split(gemm_plan plan, int64_t k, int64_t tiles, int64_t wanted) {
  const int64_t depth = round_up(ceil_div(k, wanted), plan.tile.k);
  if (tiles == 0 || depth >= k) return plan;
  plan.split_tiles = tiles;
  plan.split_depth = depth;
  plan.splits = ceil_div(k, depth);
  return plan;
}

}  // namespace gblas::detail
