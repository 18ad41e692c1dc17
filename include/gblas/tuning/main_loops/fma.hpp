#pragma once

// The main loop for float and complex float on NVIDIA's GPUs from compute capability 8.0 on, with costs
// fitted on an H100.

#include <span>

#include "gblas/kernels/gemm/nvidia/fma.hpp"
#include "gblas/tuning/main_loops/warps.hpp"

namespace gblas::detail {

namespace float_units {

inline constexpr traffic_costs real_traffic{{0.048F, 0.048F, 0.048F, 0.048F, 0.048F}, 0, {0.0107F, 0.0326F}};

inline constexpr tile_choice real_tiles[]{
    {{128, 128, 8, 64, 32, 1, 128, 4}, {2, 1409, 375, 81, 3263, &real_traffic}},
    {{64, 64, 8, 32, 32, 1, 96, 4}, {5, 362, 277, 162, 852, &real_traffic}},
    {{64, 32, 8, 64, 16, 1, 128, 4}, {8, 182, 379, 937, 421, &real_traffic}},
    {{32, 64, 16, 32, 32, 2, 128, 4}, {4, 362, 316, 717, 942, &real_traffic}},
    {{32, 32, 8, 32, 16, 1, 0, 4}, {14, 117, 256, 749, 247, &real_traffic}},
    {{32, 16, 32, 32, 16, 4, 0, 4}, {7, 371, 64, 1716, 246, &real_traffic}},
    {{64, 8, 16, 32, 8, 2, 0, 6}, {7, 243, 36, 2278, 77, &real_traffic}},
    {{16, 16, 8, 16, 16, 1, 0, 3}, {32, 59, 193, 778, 85, &real_traffic}},
};

inline constexpr traffic_costs complex_traffic{
    {0.006F, 0.0068F, 0.0078F, 0.0094F, 0.0138F}, 0, {0.0168F, 0.0222F}};

inline constexpr tile_choice complex_tiles[]{
    {{64, 32, 8, 32, 16, 1, 128, 4}, {4, 676, 409, 1038, 830, &complex_traffic}},
    {{32, 32, 8, 32, 16, 1, 128, 4}, {8, 348, 562, 1942, 307, &complex_traffic}},
    {{32, 16, 16, 16, 16, 2, 0, 4}, {6, 395, 277, 1560, 491, &complex_traffic}},
    {{16, 16, 8, 16, 16, 1, 0, 3}, {28, 125, 340, 1816, 74, &complex_traffic}},
};

inline bool is_on(const device_facts& device) { return device.compute_capability >= 80; }

inline bool takes(const gemm_problem& problem, const device_facts& /*device*/) {
  const format_facts& element = problem.element();
  return problem.a.format == problem.b.format && !element.is_narrow() && !element.needs_fp64 &&
         problem.form != output_form::images;
}

inline std::span<const tile_choice> tiles(element_format input, math /*mode*/, output_form /*form*/) {
  if (input == element_format::c32) return complex_tiles;
  return real_tiles;
}

inline int64_t depth_of(int64_t roundings, const gemm_problem& /*problem*/, const gemm_plan& plan) {
  return roundings * plan.tile.slices;
}

inline kernel_variant variant(const gemm_key& shared, const gemm_problem& /*problem*/, const gemm_plan& plan,
                              const device_facts& device) {
  return warps::variant_of(kernels::gemm_fma_kernel, shared, plan.tile, {}, device);
}

}  // namespace float_units

inline constexpr main_loop fma_loop{.name = "fma",
                                    .is_vendors = true,
                                    .is_complete = true,
                                    .is_on = float_units::is_on,
                                    .takes = float_units::takes,
                                    .start = warps::packs_nothing,
                                    .tiles = float_units::tiles,
                                    .suits = warps::stages_fit,
                                    .reads_mirrors = warps::reads_mirrors,
                                    .depth_of = float_units::depth_of,
                                    .grid = warps::grid,
                                    .variant = float_units::variant};

}  // namespace gblas::detail
