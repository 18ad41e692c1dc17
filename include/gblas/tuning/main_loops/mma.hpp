#pragma once

// The main loop for NVIDIA's tensor cores from compute capability 8.0 on, with costs fitted on an H100 or
// H200.

#include <span>

#include "gblas/kernels/gemm/nvidia/mma.hpp"
#include "gblas/tuning/main_loops/warps.hpp"

namespace gblas::detail {

namespace mma {

using enum tile_use;

// Only Hopper runs a tile that takes 48 KB or more, since that leaves the driver none.

inline constexpr traffic_costs narrow_traffic{
    {0.0015F, 0.0026F, 0.0066F, 0.0315F, 0.0609F, 0.061F}, 798, {0.0014F, 0.0552F}};

/// Those that are always weighed take any layout. The others have no registers or time to spare for that.
inline constexpr tile_choice narrow_tiles[]{
    {{128, 256, 64, 64, 64, 1, 0, 3}, {1, 1744, 312, 11062, 204, &narrow_traffic}},
    {{128, 128, 32, 64, 64, 1, 0, 3}, {2, 400, 552, 6981, 231, &narrow_traffic}},
    {{128, 128, 32, 64, 64, 1, 0, 2}, {2, 400, 870, 6981, 231, &narrow_traffic}, for_small_memory},
    {{128, 64, 64, 64, 32, 1, 168, 2}, {3, 686, 403, 5836}, when_tuned},
    {{128, 64, 32, 64, 32, 1, 168, 2}, {3, 400, 600, 5836}, when_tuned},
    {{64, 64, 64, 32, 32, 1, 0, 3}, {4, 418, 403, 4722}, when_tuned},
    {{64, 64, 64, 32, 32, 1, 0, 2}, {4, 460, 600, 4722}, when_tuned},
    {{64, 16, 128, 16, 16, 1, 0, 2}, {5, 576, 403, 2064}, when_tuned},
    {{128, 64, 32, 64, 32, 1, 0, 3}, {3, 345, 406, 78, 1825, &narrow_traffic}, always},
    {{64, 16, 64, 16, 16, 1, 0, 4}, {4, 259, 238, 1334, 583, &narrow_traffic}, always},
    {{16, 64, 64, 16, 16, 1, 0, 4}, {4, 258, 225, 1131, 596, &narrow_traffic}, always},
    {{32, 32, 32, 32, 32, 1, 0, 2}, {12, 116, 409, 1033, 207, &narrow_traffic}, always},
};

inline constexpr tile_choice window_tiles[]{
    {{128, 128, 64, 64, 32, 1, 0, 2}, {1, 2124, 960, 6966}},
    {{64, 128, 64, 32, 64, 1, 0, 2}, {2, 653, 2774, 5916}},
    {{64, 128, 32, 32, 64, 1, 0, 2}, {3, 505, 1015, 7979}},
    {{128, 64, 32, 64, 32, 1, 0, 2}, {3, 798, 774, 8510}},
    {{128, 32, 32, 32, 32, 1, 0, 2}, {4, 581, 884, 7960}},
    {{64, 64, 64, 32, 32, 1, 0, 2}, {3, 719, 1252, 6311}},
    {{64, 64, 32, 32, 32, 1, 0, 2}, {4, 409, 904, 6726}},
    {{32, 64, 128, 16, 32, 1, 0, 2}, {3, 790, 3579, 3747}},
    {{32, 32, 128, 16, 16, 1, 0, 2}, {4, 806, 1296, 4811}},
};

inline constexpr traffic_costs double_traffic{
    {0.0191F, 0.0193F, 0.0292F, 0.0419F, 0.0419F}, 0, {0.0395F, 0.0493F}};

inline constexpr tile_choice double_tiles[]{
    {{128, 128, 16, 64, 32, 1, 0, 4}, {1, 1998, 310, 5426, 204, &double_traffic}},
    {{128, 64, 16, 64, 32, 1, 0, 2}, {2, 1095, 403, 7579}, when_tuned},
    {{64, 64, 16, 32, 32, 1, 168, 4}, {3, 451, 346, 947, 962, &double_traffic}},
    {{64, 64, 16, 32, 32, 1, 168, 3}, {3, 572, 403, 2908}, when_tuned},
    {{64, 64, 16, 32, 32, 1, 168, 2}, {3, 451, 1000, 947, 962, &double_traffic}, for_small_memory},
    {{64, 32, 16, 32, 16, 1, 128, 4}, {4, 304, 297, 878, 523, &double_traffic}},
    {{32, 64, 16, 16, 32, 1, 128, 4}, {4, 301, 68, 1266, 332, &double_traffic}},
    {{64, 16, 16, 16, 16, 1, 0, 4}, {5, 246, 41, 1023, 121, &double_traffic}},
    {{32, 32, 16, 16, 16, 1, 0, 3}, {6, 202, 208, 974, 173, &double_traffic}, for_small_memory},
    {{16, 16, 8, 16, 16, 1, 0, 4}, {20, 50, 119, 1278, 4, &double_traffic}},
};

inline constexpr traffic_costs complex_traffic{{0.0124F, 0.0195F, 0.02F, 0.0439F}, 0, {0.0476F, 0.0476F}};

inline constexpr tile_choice complex_tiles[]{
    {{64, 64, 8, 32, 32, 1, 0, 3}, {2, 1130, 800, 9970}, when_tuned},
    {{64, 64, 8, 32, 32, 1, 0, 2}, {2, 1240, 1000, 9970}, when_tuned},
    {{64, 32, 8, 32, 16, 1, 168, 4}, {3, 470, 545, 628, 1482, &complex_traffic}},
    {{64, 32, 8, 32, 16, 1, 168, 3}, {3, 470, 700, 628, 1482, &complex_traffic}, for_small_memory},
    {{32, 32, 8, 16, 16, 1, 0, 4}, {4, 246, 210, 104, 872, &complex_traffic}},
    {{32, 32, 8, 16, 16, 1, 0, 3}, {4, 305, 505, 4000}, when_tuned},
    {{16, 16, 8, 16, 16, 1, 0, 4}, {11, 75, 309, 1265, 3, &complex_traffic}},
};

inline bool is_on(const device_facts& device) { return device.compute_capability >= 80; }

inline bool takes(const gemm_problem& problem, const device_facts& device) {
  // Other cards' tensor cores are no faster in double than their ordinary units, if they have it at all.
  const bool has_fast_fp64 = device.compute_capability == 80 || device.compute_capability == 90;
  const bool takes_doubles = has_fast_fp64 && problem.a.format == problem.b.format &&
                             problem.element().needs_fp64 && problem.form != output_form::images;
  return has_aligned_elements(problem) && (has_16_bit_factors(problem) || takes_doubles);
}

inline std::span<const tile_choice> tiles(element_format input, math /*mode*/, output_form form) {
  if (form == output_form::images) return window_tiles;
  if (input == element_format::f64) return double_tiles;
  if (input == element_format::c64) return complex_tiles;
  return narrow_tiles;
}

/// With a bias and an activation, the largest tile of doubles spills in its main loop.
inline bool suits(const gemm_tile& tile, const gemm_problem& problem, const gemm_plan& plan,
                  const device_facts& device, bool is_tuned) {
  const bool spills = problem.finishing == finishing::fused && problem.input() == element_format::f64 &&
                      tile == double_tiles[0].tile;
  return !spills && warps::stages_fit(tile, problem, plan, device, is_tuned);
}

/// Tensor cores add 8 or 16 narrow products in one step, but truncate.
inline int64_t depth_of(int64_t roundings, const gemm_problem& problem, const gemm_plan& /*plan*/) {
  return problem.element().needs_fp64 ? roundings : 4 * roundings;
}

inline bool has_fixed_layouts(const gemm_tile& tile, const gemm_problem& problem) {
  if (!problem.element().is_narrow() || problem.form == output_form::images) return false;
  for (const tile_choice& choice : narrow_tiles) {
    if (choice.tile == tile) return choice.use != always;
  }
  return false;
}

inline gemm_plan start(const gemm_tile& tile, const gemm_problem& problem, const gemm_wish& wish) {
  return has_fixed_layouts(tile, problem) && problem.k > 0 ? pack_unaligned(tile, problem, wish)
                                                           : gemm_plan{};
}

inline kernel_variant variant(const gemm_key& shared, const gemm_problem& problem, const gemm_plan& plan,
                              const device_facts& device) {
  const auto of = [&](const kernels::mma_kernel& source, u32 fixed_flags, u32 set_flags) {
    return warps::variant_of(source, shared, plan.tile, warps::fixing(fixed_flags, set_flags), device);
  };
  const u32 flags = layout_flags(problem);
  if (problem.form == output_form::images)
    return of(kernels::gemm_mma_window_kernel, warps::direction_flags, flags);
  if (!problem.element().needs_fp64) {
    const u32 fixed =
        has_fixed_layouts(plan.tile, problem) ? warps::direction_flags | warps::alignment_flags : 0;
    return of(kernels::gemm_mma_kernel, fixed, flags | warps::alignment_flags);
  }
  // This tile often has a compute unit to itself, where nothing hides the copies that it skips.
  const bool knows_alignment = !problem.element().is_complex && plan.tile.m == 64 && plan.tile.n == 64;
  const bool is_aligned = (flags & warps::alignment_flags) == warps::alignment_flags;
  return of(kernels::gemm_mma_double_kernel, knows_alignment ? warps::alignment_flags : 0,
            is_aligned ? flags : 0);
}

}  // namespace mma

inline constexpr main_loop mma_loop{.name = "mma",
                                    .is_vendors = true,
                                    .is_complete = true,
                                    .is_on = mma::is_on,
                                    .takes = mma::takes,
                                    .start = mma::start,
                                    .packs_k_major = keeps_direction,
                                    .tiles = mma::tiles,
                                    .suits = mma::suits,
                                    .depth_of = mma::depth_of,
                                    .grid = warps::grid,
                                    .variant = mma::variant};

}  // namespace gblas::detail
