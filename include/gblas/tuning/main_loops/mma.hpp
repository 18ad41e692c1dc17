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
    {0.0024F, 0.0038F, 0.0046F, 0.0344F, 0.0363F, 0.0547F}, 947, {0.0047F, 0.0254F}, 0.0248F};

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
    {{128, 64, 32, 64, 32, 1, 0, 3}, {3, 318, 470, 1461, 1727, &narrow_traffic}, always},
    {{64, 64, 32, 32, 32, 1, 0, 4}, {4, 218, 331, 489, 1140, &narrow_traffic}, always},
    {{64, 16, 64, 16, 16, 1, 0, 4}, {4, 276, 341, 2184, 327, &narrow_traffic}, always},
    {{16, 64, 64, 16, 16, 1, 0, 4}, {4, 267, 320, 2032, 289, &narrow_traffic}, always},
    {{32, 32, 32, 32, 32, 1, 0, 2}, {12, 137, 493, 376, 278, &narrow_traffic}, always},
};

/// A step moves as many bytes as one of 16 bits, and is taken to cost the same.
inline constexpr tile_choice int8_tiles[]{
    {{128, 256, 128, 64, 64, 1, 0, 3}, {1, 1744, 312, 11062, 204, &narrow_traffic}},
    {{128, 128, 64, 64, 64, 1, 0, 3}, {2, 400, 552, 6981, 231, &narrow_traffic}},
    {{128, 128, 64, 64, 64, 1, 0, 2}, {2, 400, 870, 6981, 231, &narrow_traffic}, for_small_memory},
    {{64, 64, 64, 32, 32, 1, 0, 4}, {4, 218, 331, 489, 1140, &narrow_traffic}, always},
    {{64, 16, 128, 16, 16, 1, 0, 4}, {4, 276, 341, 2184, 327, &narrow_traffic}, always},
    {{16, 64, 128, 16, 16, 1, 0, 4}, {4, 267, 320, 2032, 289, &narrow_traffic}, always},
    {{32, 32, 64, 32, 32, 1, 0, 2}, {12, 137, 493, 376, 278, &narrow_traffic}, always},
};

inline constexpr traffic_costs fp8_traffic{
    {0.0035F, 0.0047F, 0.0202F, 0.0212F, 0.0232F, 0.0252F}, 500, {0.0056F, 0.0156F}, 0.0220F};

/// Widened factors leave no registers for a warp's 64 x 64.
inline constexpr tile_choice fp8_tiles[]{
    {{128, 64, 64, 64, 32, 1, 0, 3}, {3, 598, 414, 394, 1506, &fp8_traffic}, always},
    {{64, 64, 64, 32, 32, 1, 0, 4}, {4, 269, 243, 1466, 747, &fp8_traffic}, always},
    {{64, 16, 128, 16, 16, 1, 0, 4}, {4, 329, 199, 1836, 30, &fp8_traffic}, always},
    {{16, 64, 128, 16, 16, 1, 0, 4}, {4, 302, 193, 2303, 40, &fp8_traffic}, always},
    {{32, 32, 64, 32, 32, 1, 0, 2}, {12, 47, 561, 1416, 175, &fp8_traffic}, always},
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
    {0.0177F, 0.0179F, 0.0356F, 0.0379F, 0.0393F}, 0, {0.0307F, 0.0381F}, 0.0026F};

inline constexpr tile_choice double_tiles[]{
    {{128, 128, 16, 64, 32, 1, 0, 4}, {1, 2197, 308, 6106, 205, &double_traffic}},
    {{128, 64, 16, 64, 32, 1, 0, 2}, {2, 1095, 403, 7579}, when_tuned},
    {{64, 64, 16, 32, 32, 1, 168, 4}, {3, 502, 417, 2271, 770, &double_traffic}},
    {{64, 64, 16, 32, 32, 1, 168, 3}, {3, 572, 403, 2908}, when_tuned},
    {{64, 64, 16, 32, 32, 1, 168, 2}, {3, 467, 1000, 2803, 628, &double_traffic}, for_small_memory},
    {{128, 32, 16, 32, 32, 1, 168, 3}, {3, 533, 452, 2095, 580, &double_traffic}},
    {{32, 128, 16, 32, 32, 1, 168, 3}, {3, 516, 467, 1668, 795, &double_traffic}},
    {{64, 48, 16, 16, 48, 1, 168, 3}, {3, 365, 602, 1360, 928, &double_traffic}},
    {{32, 64, 16, 16, 32, 1, 128, 3}, {4, 307, 470, 1804, 281, &double_traffic}},
    {{64, 32, 16, 32, 16, 1, 128, 4}, {4, 304, 297, 878, 523, &double_traffic}, when_tuned},
    {{32, 64, 16, 16, 32, 1, 128, 4}, {4, 301, 68, 1266, 332, &double_traffic}, when_tuned},
    {{64, 16, 16, 16, 16, 1, 0, 4}, {5, 225, 242, 2524, 34, &double_traffic}, for_small_memory},
    {{32, 32, 32, 16, 16, 1, 0, 3}, {4, 430, 493, 2041, 14, &double_traffic}},
    {{32, 32, 16, 16, 16, 1, 0, 3}, {6, 202, 300, 2272, 15, &double_traffic}, for_small_memory},
    {{16, 16, 8, 16, 16, 1, 0, 4}, {20, 53, 198, 1036, 34, &double_traffic}},
};

inline constexpr traffic_costs complex_traffic{
    {0.0145F, 0.0370F, 0.0405F, 0.0417F}, 0, {0.0223F, 0.0323F}, 0.0018F};

inline constexpr tile_choice complex_tiles[]{
    {{64, 64, 8, 16, 16, 1, 128, 6}, {1, 1053, 333, 5856, 205, &complex_traffic}},
    {{64, 64, 8, 32, 32, 1, 0, 3}, {2, 1130, 800, 9970}, when_tuned},
    {{64, 64, 8, 32, 32, 1, 0, 2}, {2, 1240, 1000, 9970}, when_tuned},
    {{64, 32, 8, 32, 16, 1, 168, 4}, {3, 455, 555, 2477, 1181, &complex_traffic}},
    {{64, 32, 8, 32, 16, 1, 168, 3}, {3, 472, 700, 2573, 962, &complex_traffic}, for_small_memory},
    {{64, 16, 8, 16, 16, 1, 0, 4}, {5, 260, 251, 1647, 648, &complex_traffic}},
    {{32, 32, 8, 16, 16, 1, 0, 4}, {5, 260, 233, 1248, 801, &complex_traffic}},
    {{32, 32, 8, 16, 16, 1, 0, 3}, {4, 305, 505, 4000}, when_tuned},
    {{16, 16, 8, 16, 16, 1, 0, 4}, {12, 68, 346, 2493, 6, &complex_traffic}},
};

inline bool is_on(const device_facts& device) { return device.compute_capability >= 80; }

inline bool takes(const gemm_problem& problem, const device_facts& device) {
  // Other cards' tensor cores are no faster in double than their ordinary units, if they have it at all.
  const bool has_fast_fp64 = device.compute_capability == 80 || device.compute_capability == 90;
  const bool takes_doubles = has_fast_fp64 && problem.a.format == problem.b.format &&
                             problem.element().needs_fp64 && problem.form != output_form::images;
  const bool widens = device.compute_capability >= 89 ||
                      (problem.a.format != element_format::e4m3 && problem.b.format != element_format::e4m3);
  const bool takes_bytes = warps::has_byte_factors(problem, scaling::by_lines) && widens && problem.k > 0;
  return has_aligned_elements(problem) && (has_16_bit_factors(problem) || takes_doubles || takes_bytes);
}

inline std::span<const tile_choice> tiles(element_format input, math /*mode*/, output_form form) {
  if (form == output_form::images) return window_tiles;
  if (input == element_format::f64) return double_tiles;
  if (input == element_format::c64) return complex_tiles;
  if (input == element_format::i8) return int8_tiles;
  if (is_fp8(input)) return fp8_tiles;
  return narrow_tiles;
}

/// With a bias and an activation, the largest tile of doubles spills in its main loop.
inline bool suits(const gemm_tile& tile, const gemm_problem& problem, const gemm_plan& plan,
                  const device_facts& device, bool is_tuned) {
  const bool spills = problem.finishing == finishing::fused && problem.input() == element_format::f64 &&
                      tile == double_tiles[0].tile;
  // A lane stores the residues of 32 rows together with three others.
  if (problem.output == element_format::residue && tile.item_m < 32) return false;
  return !spills && warps::stages_fit(tile, problem, plan, device, is_tuned);
}

/// Tensor cores add 8 or 16 narrow products in one step, but truncate.
inline int64_t depth_of(int64_t roundings, const gemm_problem& problem, const gemm_plan& /*plan*/) {
  if (problem.input() == element_format::i8) return warps::deepest_exact_sum;
  return problem.element().needs_fp64 ? roundings : 4 * roundings;
}

inline bool has_fixed_layouts(const gemm_tile& tile, const gemm_problem& problem) {
  if (!problem.element().is_narrow() || problem.form == output_form::images) return false;
  if (is_byte(problem.input())) return true;
  const tile_choice* const listed = find_tile(narrow_tiles, tile);
  return listed != nullptr && listed->use != always;
}

inline gemm_plan start(const gemm_tile& tile, const gemm_problem& problem, const gemm_wish& wish) {
  if (!has_fixed_layouts(tile, problem) || problem.k == 0) return {};
  gemm_plan plan = pack_unaligned(tile, problem, wish);
  plan.packs_a = plan.packs_a || warps::packs_k_major(problem.a, {}) != problem.a.is_k_major;
  plan.packs_b = plan.packs_b || warps::packs_k_major(problem.b, {}) != problem.b.is_k_major;
  return plan;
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
                                    .packs_k_major = warps::packs_k_major,
                                    .tiles = mma::tiles,
                                    .suits = mma::suits,
                                    .reads_mirrors = warps::reads_mirrors,
                                    .depth_of = mma::depth_of,
                                    .grid = warps::grid,
                                    .variant = mma::variant};

}  // namespace gblas::detail
