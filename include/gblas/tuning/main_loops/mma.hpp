#pragma once

// The main loop for NVIDIA's tensor cores from compute capability 8.0 on, with costs fitted on an H100 or
// H200.

#include <span>

#include "gblas/kernels/gemm/mma.hpp"
#include "gblas/tuning/gemm_geometry.hpp"

namespace gblas::detail {

namespace mma {

// A tile that takes all of 48 KB leaves the driver none, so only Hopper runs it. For other cards, one with
// fewer stages follows it, whose cost is an estimate.

inline constexpr tile_choice narrow_tiles[]{
    {{128, 128, 32, 64, 64, 1, 0, 3}, {2, 630, 403, 5922}},
    {{128, 128, 32, 64, 64, 1, 0, 2}, {2, 700, 600, 5922}},
    {{128, 64, 64, 64, 32, 1, 168, 2}, {3, 686, 403, 5836}},
    {{128, 64, 32, 64, 32, 1, 168, 2}, {3, 400, 600, 5836}},
    {{64, 64, 64, 32, 32, 1, 0, 3}, {4, 418, 403, 4722}},
    {{64, 64, 64, 32, 32, 1, 0, 2}, {4, 460, 600, 4722}},
    {{64, 16, 128, 16, 16, 1, 0, 2}, {5, 576, 403, 2064}},
};

inline constexpr tile_choice window_tiles[]{
    {{128, 128, 64, 64, 32, 1, 0, 2}, {1, 2124, 960, 6966}},
    {{64, 128, 64, 32, 64, 1, 0, 2}, {2, 653, 2774, 5916}},
    {{64, 128, 32, 32, 64, 1, 168, 2}, {3, 505, 1015, 7979}},
    {{128, 64, 32, 64, 32, 1, 168, 2}, {3, 798, 774, 8510}},
    {{128, 32, 32, 32, 32, 1, 128, 2}, {4, 581, 884, 7960}},
    {{64, 64, 64, 32, 32, 1, 168, 2}, {3, 719, 1252, 6311}},
    {{64, 64, 32, 32, 32, 1, 128, 2}, {4, 409, 904, 6726}},
    {{32, 64, 128, 16, 32, 1, 168, 2}, {3, 790, 3579, 3747}},
    {{32, 32, 128, 16, 16, 1, 128, 2}, {4, 806, 1296, 4811}},
};

inline constexpr tile_choice double_tiles[]{
    {{128, 64, 16, 64, 32, 1, 0, 2}, {2, 1095, 403, 7579}},
    {{64, 64, 16, 32, 32, 1, 168, 3}, {3, 572, 403, 2908}},
    {{64, 64, 16, 32, 32, 1, 168, 2}, {3, 630, 600, 2908}},
    {{32, 32, 16, 16, 16, 1, 0, 3}, {6, 196, 424, 1492}},
};

inline constexpr tile_choice complex_tiles[]{
    {{64, 64, 8, 32, 32, 1, 0, 3}, {2, 1130, 800, 9970}},
    {{64, 64, 8, 32, 32, 1, 0, 2}, {2, 1240, 1000, 9970}},
    {{64, 32, 8, 32, 16, 1, 168, 4}, {3, 605, 700, 5000}},
    {{64, 32, 8, 32, 16, 1, 168, 3}, {3, 665, 900, 5000}},
    {{32, 32, 8, 16, 16, 1, 0, 3}, {4, 305, 505, 4000}},
};

inline bool is_on(const device_facts& device) { return device.compute_capability >= 80; }

inline bool takes(const gemm_problem& problem, const device_facts& device) {
  // Other cards' tensor cores are no faster in double than their ordinary units, if they have it at all.
  const bool has_fast_fp64 = device.compute_capability == 80 || device.compute_capability == 90;
  const bool takes_doubles = has_fast_fp64 && problem.a.format == problem.b.format &&
                             problem.element().needs_fp64 && problem.form != output_form::images;
  return problem.k > 0 && has_aligned_elements(problem) && (has_16_bit_factors(problem) || takes_doubles);
}

inline std::span<const tile_choice> tiles(element_format input, math /*mode*/, output_form form) {
  if (form == output_form::images) return window_tiles;
  if (input == element_format::f64) return double_tiles;
  if (input == element_format::c64) return complex_tiles;
  return narrow_tiles;
}

/// Tensor cores add 8 or 16 narrow products in one step, but truncate.
inline int64_t depth_of(int64_t roundings, const gemm_problem& problem, const gemm_plan& /*plan*/) {
  return problem.element().needs_fp64 ? roundings : 4 * roundings;
}

inline loop_grid grid(int64_t units, int64_t /*room*/, const gemm_problem& /*problem*/, const gemm_plan& plan,
                      const device_facts& /*device*/) {
  return {units, 32 * workers_of(plan.tile)};
}

inline kernel_variant variant(const gemm_key& shared, const gemm_problem& problem, const gemm_plan& plan,
                              const device_facts& device) {
  const gemm_tile& tile = plan.tile;
  const bool gathers = problem.form == output_form::images;
  const auto& source = gathers ? kernels::gemm_mma_window_kernel : kernels::gemm_mma_kernel;
  kernel_variant chosen = source.with(shared, {.tile_m = tile.m,
                                               .tile_n = tile.n,
                                               .tile_k = tile.k,
                                               .item_m = tile.item_m,
                                               .item_n = tile.item_n,
                                               .stages = tile.stages,
                                               .a_k_major = problem.a.is_k_major,
                                               .b_k_major = problem.b.is_k_major,
                                               .a_aligned = true,
                                               .b_aligned = !gathers || problem.b.alignment == 16,
                                               .capability = device.compute_capability});
  chosen.register_limit = tile.registers;
  return chosen;
}

}  // namespace mma

inline constexpr main_loop mma_loop{.name = "mma",
                                    .is_vendors = true,
                                    .is_on = mma::is_on,
                                    .takes = mma::takes,
                                    .start = pack_unaligned,
                                    .packs_k_major = keeps_direction,
                                    .tiles = mma::tiles,
                                    .suits = stages_fit,
                                    .depth_of = mma::depth_of,
                                    .grid = mma::grid,
                                    .variant = mma::variant};

}  // namespace gblas::detail
