#pragma once

// The main loop for Hopper, with costs fitted on an H100 or H200.

#include <algorithm>
#include <span>

#include "gblas/kernels/gemm/nvidia/wgmma.hpp"
#include "gblas/tuning/main_loops/warps.hpp"

namespace gblas::detail {

namespace wgmma {

inline constexpr traffic_costs narrow_traffic{
    {0.0028F, 0.0045F, 0.0065F, 0.0254F}, 0, {0.0280F, 0.1341F}, 0.0275F};

inline constexpr tile_choice narrow_tiles[]{
    {{256, 128, 64, 256, 16, 1, 0, 4}, {1, 1222, 376, 4734, 204, &narrow_traffic}},
    {{192, 192, 64, 192, 16, 1, 0, 4}, {1, 1375, 329, 4684, 204, &narrow_traffic}},
    {{192, 128, 64, 192, 16, 1, 0, 5}, {1, 1002, 383, 4076, 203, &narrow_traffic}},
    {{128, 192, 64, 128, 16, 1, 0, 5}, {1, 959, 297, 3909, 203, &narrow_traffic}},
    {{128, 128, 64, 128, 16, 1, 0, 6}, {1, 672, 317, 2932, 200, &narrow_traffic}},
    {{128, 64, 64, 128, 16, 1, 0, 8}, {1, 362, 365, 2208, 195, &narrow_traffic}},
    {{64, 192, 64, 64, 16, 1, 0, 6}, {1, 532, 254, 2698, 198, &narrow_traffic}},
    {{64, 64, 64, 64, 16, 1, 0, 12}, {1, 402, 231, 1443, 183, &narrow_traffic}},
    {{64, 128, 64, 64, 16, 1, 0, 8}, {1, 407, 303, 2067, 193, &narrow_traffic}, tile_use::when_tuned},
};

/// A step moves as many bytes as one of 16 bits, in the same time.
inline constexpr tile_choice int8_tiles[]{
    {{256, 128, 128, 256, 16, 1, 0, 4}, {1, 1222, 376, 4734, 204, &narrow_traffic}},
    {{192, 192, 128, 192, 16, 1, 0, 4}, {1, 1470, 329, 4684, 204, &narrow_traffic}},
    {{192, 128, 128, 192, 16, 1, 0, 5}, {1, 1002, 383, 4076, 203, &narrow_traffic}},
    {{128, 192, 128, 128, 16, 1, 0, 5}, {1, 959, 297, 3909, 203, &narrow_traffic}},
    {{128, 128, 128, 128, 16, 1, 0, 6}, {1, 672, 317, 2932, 200, &narrow_traffic}},
    {{128, 64, 128, 128, 16, 1, 0, 8}, {1, 362, 365, 2208, 195, &narrow_traffic}},
    {{64, 192, 128, 64, 16, 1, 0, 6}, {1, 532, 254, 2698, 198, &narrow_traffic}},
    {{64, 64, 128, 64, 16, 1, 0, 12}, {1, 402, 231, 1443, 183, &narrow_traffic}},
};

inline constexpr traffic_costs fp8_traffic{
    {0.0074F, 0.0156F, 0.0158F, 0.0213F, 0.0233F, 0.0253F}, 500, {0.0290F, 0.0390F}, 0.0346F};

/// Second sums leave no registers for larger tiles.
inline constexpr tile_choice fp8_tiles[]{
    {{192, 128, 128, 192, 16, 1, 0, 5}, {1, 652, 342, 3710, 202, &fp8_traffic}},
    {{128, 192, 128, 128, 16, 1, 0, 5}, {1, 639, 342, 3367, 201, &fp8_traffic}},
    {{128, 128, 128, 128, 16, 1, 0, 6}, {1, 438, 314, 3116, 200, &fp8_traffic}},
    {{128, 64, 128, 128, 16, 1, 0, 8}, {1, 415, 306, 2422, 197, &fp8_traffic}},
    {{64, 192, 128, 64, 16, 1, 0, 6}, {1, 369, 286, 2683, 198, &fp8_traffic}},
    {{64, 64, 128, 64, 16, 1, 0, 12}, {1, 242, 208, 1822, 190, &fp8_traffic}},
};

inline constexpr tile_choice tf32_tiles[]{
    {{256, 128, 32, 256, 16, 1, 0, 4}, {1, 1119, 696, 12017}, tile_use::always},
    {{128, 128, 32, 128, 16, 1, 0, 6}, {1, 349, 818, 4410}, tile_use::always},
    {{64, 64, 32, 64, 16, 1, 0, 12}, {1, 34, 443, 1097}, tile_use::always},
};

inline constexpr tile_choice split_tiles[]{
    {{192, 128, 64, 192, 16, 1, 0, 5}, {1, 5650, 1812, 14000}, tile_use::always},
    {{128, 128, 64, 128, 16, 1, 0, 6}, {1, 3800, 1624, 10000}, tile_use::always},
};

inline bool is_on(const device_facts& device) { return device.compute_capability == 90; }

/// TMA's coordinates are 32-bit, and bfloat16 pieces triple k.
inline bool is_addressable(const gemm_problem& problem) {
  return problem.k > 0 &&
         std::max({problem.m, problem.n, 4 * problem.k, problem.batch}) < (int64_t{1} << 31) - 256;
}

inline bool takes(const gemm_problem& problem, const device_facts& /*device*/) {
  // Short sums of floats have less error than the tensor cores' truncation adds.
  const bool takes_floats = problem.input() == element_format::f32 &&
                            (problem.math == math::tf32 || (problem.math == math::split && problem.k >= 256));
  return is_addressable(problem) && has_aligned_elements(problem) && problem.form != output_form::images &&
         (has_16_bit_factors(problem) || takes_floats ||
          warps::has_byte_factors(problem, scaling::by_128_steps));
}

inline gemm_plan start(const gemm_tile& /*tile*/, const gemm_problem& problem, const gemm_wish& wish) {
  const auto packs = [&](const factor_layout& factor) {
    return factor.alignment < 16 || !factor.is_one_tensor || problem.math == math::split ||
           warps::packs_k_major(factor, problem.math) != factor.is_k_major;
  };
  return {.packs_a = packs(problem.a) || wish.packs_a,
          .packs_b = packs(problem.b) || wish.packs_b,
          .math = problem.math};
}

inline std::span<const tile_choice> tiles(element_format input, math mode, output_form /*form*/) {
  if (mode == math::tf32) return tf32_tiles;
  if (mode == math::split) return split_tiles;
  if (is_fp8(input)) return fp8_tiles;
  if (input == element_format::i8) return int8_tiles;
  return narrow_tiles;
}

inline bool suits(const gemm_tile& tile, const gemm_problem& problem, const gemm_plan& /*plan*/,
                  const device_facts& /*device*/, bool /*is_tuned*/) {
  // Scales along k take second sums, as fp8 does, and those of A also registers or whole squares.
  if (!problem.has_inner_scales()) return true;
  if (is_inner(problem.a.scaling) && tile.m > 128) return false;
  return tile.m * tile.n <= (problem.a.scaling == scaling::by_128_steps ? 128 : 192) * 128;
}

/// Each panel of pieces, of fp8, or between scales is summed from zero. Otherwise tensor cores add 8 or 16
/// products in one step, but truncate.
inline int64_t depth_of(int64_t roundings, const gemm_problem& problem, const gemm_plan& plan) {
  if (plan.math == math::split || is_fp8(problem.input()) || problem.has_inner_scales())
    return (roundings - plan.tile.k) * plan.tile.k;
  return problem.input() == element_format::i8 ? warps::deepest_exact_sum : 4 * roundings;
}

/// Two TMA maps, which a group makes for itself under OpenCL; or two for each of its last 16 listed products.
inline int64_t workspace_bytes(const gemm_problem& problem, const gemm_plan& /*plan*/) {
  return problem.is_listed ? 4096 : 256;
}

inline loop_grid grid(int64_t units, int64_t /*room*/, const gemm_problem& /*problem*/, const gemm_plan& plan,
                      const device_facts& device) {
  // No more groups than the turns need: those in flight then share more of their factors in cache.
  const int64_t turns = ceil_div(units, device.compute_units);
  const int64_t groups =
      plan.split_tiles > 0 ? std::min<int64_t>(units, device.compute_units) : ceil_div(units, turns);
  const int64_t cluster = plan.shares != sharing::none ? 2 : 1;
  return {std::min(round_up(groups, cluster), std::max(device.compute_units / cluster, int64_t{1}) * cluster),
          128 + 32 * workers_of(plan.tile)};
}

inline kernel_variant variant(const gemm_key& shared, const gemm_problem& problem, const gemm_plan& plan,
                              const device_facts& device) {
  // The loop over pieces is too long to hold in four layouts, and TF32 and 8 bits have only one.
  return kernels::gemm_wgmma_kernel.with(for_any_output(shared),
                                         {.tile_m = plan.tile.m,
                                          .tile_n = plan.tile.n,
                                          .stages = plan.tile.stages,
                                          .math = plan.math,
                                          .has_clusters = device.has_clusters && !problem.is_listed},
                                         plan.math == math::standard && !is_byte(problem.input())
                                             ? layout_key{}
                                             : warps::fixing(warps::direction_flags, layout_flags(problem)));
}

}  // namespace wgmma

inline constexpr main_loop wgmma_loop{.name = "wgmma",
                                      .is_vendors = true,
                                      .has_other_math = true,
                                      .is_complete = true,
                                      .has_pairs = true,
                                      .reads_tensors = true,
                                      .swath_rows = 2048,
                                      .is_on = wgmma::is_on,
                                      .takes = wgmma::takes,
                                      .start = wgmma::start,
                                      .packs_k_major = warps::packs_k_major,
                                      .tiles = wgmma::tiles,
                                      .suits = wgmma::suits,
                                      .depth_of = wgmma::depth_of,
                                      .workspace_bytes = wgmma::workspace_bytes,
                                      .grid = wgmma::grid,
                                      .variant = wgmma::variant};

}  // namespace gblas::detail
