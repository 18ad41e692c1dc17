#pragma once

// The main loop for the matrix cores of AMD's CDNA 2 and 3.

#include "gblas/tuning/main_loops/blocks.hpp"

namespace gblas::detail {

namespace mfma {

inline blocks::matrix_unit unit_of(element_format input, const device_facts& device) {
  // CDNA 2's half instruction takes subnormal factors, which are all below 6e-5, for 0. Its float one does
  // not.
  const bool widens = input == element_format::f16 && device.architecture == architecture::cdna2;
  const int bytes = widens ? 4 : facts_of(input).bytes;
  const int lane_k = bytes == 2 ? 4 : 1;
  return {.instruction = {.lanes = 64,
                          .a_block = 16,
                          .b_block = 16,
                          .block_k = 4 * lane_k,
                          .a_lane_width = 1,
                          .a_lane_k = lane_k,
                          .b_lane_k = lane_k,
                          .interleaves_rows = bytes == 8,
                          .cell_bytes = bytes},
          .real = &kernels::gemm_cdna_kernel,
          .model = &kernels::gemm_cdna_model,
          .lane_sums = 64};
}

inline constexpr tile_choice narrow_tiles[]{
    blocks::with_cost({128, 128, 32, 64, 64}, 2, 8, 4),
    // For halves that are widened.
    blocks::with_cost({128, 128, 16, 64, 64}, 2, 8, 4),
    blocks::with_cost({64, 64, 32, 32, 32}, 2, 8, 8),
    blocks::with_cost({16, 64, 64, 16, 16}, 2, 8, 10),
    blocks::with_cost({64, 16, 64, 16, 16}, 2, 8, 10),
};

inline constexpr tile_choice float_tiles[]{
    blocks::with_cost({128, 128, 16, 64, 64}, 4, 2, 4),
    blocks::with_cost({64, 64, 16, 32, 32}, 4, 2, 8),
    blocks::with_cost({16, 64, 32, 16, 16}, 4, 2, 10),
    blocks::with_cost({64, 16, 32, 16, 16}, 4, 2, 10),
};

inline constexpr tile_choice double_tiles[]{
    blocks::with_cost({128, 128, 8, 64, 64}, 8, 2, 4),
    blocks::with_cost({64, 64, 16, 32, 32}, 8, 2, 6),
    blocks::with_cost({16, 64, 16, 16, 16}, 8, 2, 10),
    blocks::with_cost({64, 16, 16, 16, 16}, 8, 2, 10),
};

inline bool is_on(const device_facts& device) {
  return device.architecture == architecture::cdna2 || device.architecture == architecture::cdna3;
}

inline bool takes(const gemm_problem& problem, const device_facts& /*device*/) {
  return blocks::takes_factors(problem);
}

inline std::span<const tile_choice> tiles(element_format input, math /*mode*/, output_form /*form*/) {
  if (input == element_format::f64) return double_tiles;
  if (input == element_format::f32) return float_tiles;
  return narrow_tiles;
}

}  // namespace mfma

inline constexpr main_loop mfma_loop = blocks::loop_of<mfma::unit_of>(
    {.name = "mfma", .is_on = mfma::is_on, .takes = mfma::takes, .tiles = mfma::tiles});

}  // namespace gblas::detail
