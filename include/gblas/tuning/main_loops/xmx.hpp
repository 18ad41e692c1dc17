#pragma once

// The main loop for Intel's matrix engines, through cl_intel_subgroup_matrix_multiply_accumulate.

#include "gblas/tuning/main_loops/blocks.hpp"

namespace gblas::detail {

namespace xmx {

inline blocks::matrix_unit unit_of(element_format /*input*/, const device_facts& device) {
  const int lanes = device.intel_matrix_lanes;
  return {.instruction = {.lanes = lanes,
                          .a_block = 8,
                          .b_block = lanes,
                          .block_k = 16,
                          .a_lane_width = 8,
                          .a_lane_k = 16 / lanes,
                          .b_lane_k = 16,
                          .cell_bytes = 2},
          .real = &kernels::gemm_xmx_kernel,
          .model = &kernels::gemm_xmx_model,
          // Only a known architecture is asked for its large register file.
          .lane_sums = device.architecture == architecture::other ? 32 : 128};
}

inline constexpr tile_choice narrow_tiles[]{
    blocks::with_cost({256, 128, 32, 64, 32}, 2, 16, 2), blocks::with_cost({128, 128, 32, 32, 32}, 2, 16, 2),
    blocks::with_cost({64, 64, 32, 16, 16}, 2, 16, 4),   blocks::with_cost({16, 64, 64, 8, 16}, 2, 16, 4),
    blocks::with_cost({64, 16, 64, 8, 16}, 2, 16, 4),
};

inline bool is_on(const device_facts& device) { return device.intel_matrix_lanes > 0; }

inline std::span<const tile_choice> tiles(element_format /*input*/, math /*mode*/, output_form /*form*/) {
  return narrow_tiles;
}

}  // namespace xmx

inline constexpr main_loop xmx_loop = blocks::loop_of<xmx::unit_of>(
    {.name = "xmx", .is_on = xmx::is_on, .takes = blocks::takes_16_bits, .tiles = xmx::tiles});

}  // namespace gblas::detail
