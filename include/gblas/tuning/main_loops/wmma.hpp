#pragma once

// The main loop for the matrix instructions of AMD's RDNA 3 and 4.

#include "gblas/tuning/main_loops/blocks.hpp"

namespace gblas::detail {

namespace wmma {

inline blocks::matrix_unit unit_of(element_format /*input*/, const device_facts& device) {
  const bool is_rdna3 = device.architecture == architecture::rdna3;
  return {.instruction = {.lanes = 32,
                          .a_block = 16,
                          .b_block = 16,
                          .block_k = 16,
                          .a_lane_width = 1,
                          .a_lane_k = is_rdna3 ? 16 : 8,
                          .b_lane_k = is_rdna3 ? 16 : 8,
                          .interleaves_rows = is_rdna3,
                          .cell_bytes = 2},
          .real = is_rdna3 ? &kernels::gemm_rdna3_kernel : &kernels::gemm_rdna4_kernel,
          .model = is_rdna3 ? &kernels::gemm_rdna3_model : &kernels::gemm_rdna4_model,
          .lane_sums = 128};
}

inline constexpr tile_choice narrow_tiles[]{
    blocks::with_cost({128, 128, 32, 64, 64}, 2, 4, 6),
    blocks::with_cost({64, 64, 32, 32, 32}, 2, 4, 12),
    blocks::with_cost({16, 64, 64, 16, 16}, 2, 4, 12),
    blocks::with_cost({64, 16, 64, 16, 16}, 2, 4, 12),
};

inline bool is_on(const device_facts& device) {
  return device.architecture == architecture::rdna3 || device.architecture == architecture::rdna4;
}

inline std::span<const tile_choice> tiles(element_format /*input*/, math /*mode*/, output_form /*form*/) {
  return narrow_tiles;
}

}  // namespace wmma

inline constexpr main_loop wmma_loop = blocks::loop_of<wmma::unit_of>(
    {.name = "wmma", .is_on = wmma::is_on, .takes = blocks::takes_16_bits, .tiles = wmma::tiles});

}  // namespace gblas::detail
