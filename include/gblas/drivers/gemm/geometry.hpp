#pragma once

#include <algorithm>

#include "gblas/backend/device_facts.hpp"
#include "gblas/tuning/gemm_tiles.hpp"

// What follows from a gemm plan: counts and sizes that the planner and the launch must agree on.

namespace gblas::detail {

/// Keeps a launch's work-items, and the kernels' tile numbers, within 32 bits.
inline constexpr int64_t most_tiles_per_launch = int64_t{1} << 22;

/// Scratch regions start on a multiple of this.
inline constexpr int64_t scratch_alignment = 256;

inline int64_t tiles_per_item(const gemm_problem& problem, const gemm_tile& tile) {
  if (!is_triangle(problem.form)) return ceil_div(problem.m, tile.m) * ceil_div(problem.n, tile.n);
  // A triangle is cut into squares, and each of those into tiles.
  const auto [narrow, side] = std::minmax(tile.m, tile.n);
  const int64_t squares = ceil_div(problem.m, side);
  return squares * (squares + 1) / 2 * (side / narrow);
}

/// Whether the tiled kernel can load the factor in whole runs where it lies.
inline bool loads_runs(const factor_layout& factor, int64_t extent, const element_facts& type) {
  return factor.alignment >= type.run() * type.bytes && (factor.is_k_major || extent % type.run() == 0);
}

inline int64_t tile_bytes(const gemm_problem& problem, const gemm_tile& tile) {
  return int64_t{tile.m} * tile.n * facts_of(problem.input).compute_bytes;
}

inline int64_t partial_bytes(const gemm_problem& problem, const gemm_plan& plan) {
  const int64_t parts = std::min(plan.split_tiles, plan.round_tiles) * plan.splits;
  return round_up(parts * tile_bytes(problem, plan.tile), scratch_alignment);
}

/// A factor as it is packed in scratch, with each line on 128 bytes.
struct packed_factor {
  bool is_k_major = false;
  int element_bytes = 0;
  int64_t ld = 0;
  int64_t lines = 0;
  int64_t items = 0;

  [[nodiscard]] int64_t bytes() const {
    return round_up(ld * lines * items * element_bytes, scratch_alignment);
  }
};

inline packed_factor packed_form(const gemm_problem& problem, const gemm_plan& plan,
                                 const factor_layout& factor, int64_t extent) {
  // The tiled kernel stores a panel without transposing it, and TF32 instructions cannot transpose.
  const bool is_k_major = plan.math == math::tf32 || (is_vendor_path(plan.path) && factor.is_k_major);
  const int element_bytes = plan.math == math::split ? 2 : facts_of(problem.input).bytes;
  const int64_t depth = plan.math == math::split ? 3 * round_up(problem.k, 64) : problem.k;
  return {is_k_major, element_bytes, round_up(is_k_major ? depth : extent, 128 / element_bytes),
          is_k_major ? extent : depth, factor.is_shared ? 1 : problem.batch};
}

inline packed_factor packed_a(const gemm_problem& problem, const gemm_plan& plan) {
  return plan.packs_a ? packed_form(problem, plan, problem.a, problem.m)
                      : packed_factor{problem.a.is_k_major};
}

inline packed_factor packed_b(const gemm_problem& problem, const gemm_plan& plan) {
  return plan.packs_b ? packed_form(problem, plan, problem.b, problem.n)
                      : packed_factor{problem.b.is_k_major};
}

/// Scratch holds the partial sums, packed A, packed B, and two TMA maps for each compute unit.
inline int64_t scratch_bytes(const gemm_problem& problem, const gemm_plan& plan, const device_facts& device) {
  return partial_bytes(problem, plan) + packed_a(problem, plan).bytes() + packed_b(problem, plan).bytes() +
         (plan.path == gemm_path::wgmma ? 256 * device.compute_units : 0);
}

inline int64_t cpu_workspace_bytes(const gemm_tile& tile, const element_facts& type) {
  const int64_t parts = type.is_complex ? 2 : 1;
  const int64_t sums = int64_t{tile.m} * tile.n * parts;
  const int64_t panel_a = tile.m * parts * tile.k * parts;
  const int64_t panel_b = tile.n * (tile.k * parts + 16);
  return round_up((sums + panel_a + panel_b) * (type.compute_bytes / parts), scratch_alignment);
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
