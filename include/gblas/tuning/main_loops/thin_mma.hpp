#pragma once

// The main loop for thin products on NVIDIA's tensor cores from compute capability 8.0 on, with tiles chosen
// on an H200.

#include <span>

#include "gblas/kernels/gemm/nvidia/thin_mma.hpp"
#include "gblas/tuning/main_loops/thin.hpp"

namespace gblas::detail {

namespace thin_mma {

/// For the tuner. The planner cuts its own to the product.
inline constexpr tile_choice usual_tiles[]{{{32, 8, 128, 32, 8, 4}}, {{32, 8, 128, 32, 8, 8}},
                                           {{64, 8, 128, 32, 8, 2}}, {{16, 8, 128, 16, 8, 8}},
                                           {{16, 8, 128, 16, 8, 4}}, {{16, 8, 128, 16, 8, 4, 0, 4}}};

inline bool is_on(const device_facts& device) { return device.compute_capability >= 80; }

/// The instruction's columns that an input takes.
inline int pieces_of(const thin_problem& thin) { return thin.others.format == element_format::f32 ? 4 : 1; }

inline bool takes(const gemm_problem& problem, const device_facts& device) {
  const thin_problem thin = as_thin(problem);
  const element_format weights = thin.weights.format;
  const int input_bytes = facts_of(thin.others.format).bytes;
  if (facts_of(weights).bytes != 1 || input_bytes == 1 || thin.others.alignment < input_bytes) return false;
  if (weights == element_format::e4m3 && device.compute_capability < 89) return false;
  // A lane's loads lie wholly inside k or outside, and it counts its steps in 32 bits.
  return thin.weights.is_k_major && thin::is_in_octets(thin.weights) &&
         problem.k % (is_quantized(weights) ? 8 : 16) == 0 && problem.k < int64_t{1} << 36;
}

inline std::span<const tile_choice> tiles(element_format /*input*/, math /*mode*/, output_form /*form*/) {
  return usual_tiles;
}

inline gemm_plan start(const gemm_tile& /*tile*/, const gemm_problem& problem, const gemm_wish& /*wish*/) {
  const thin_problem thin = as_thin(problem);
  const bool packs = problem.k > 0 && !(thin.others.is_k_major && thin.others.alignment == 16);
  return {.packs_a = packs && thin.is_turned, .packs_b = packs && !thin.is_turned};
}

inline bool packs_k_major(const factor_layout& /*factor*/, math /*mode*/) { return true; }

/// Whether a warp with one panel and two stages needs only 64 registers, which the assembler must be told.
inline bool is_lean(const thin_problem& thin, int inputs) {
  return thin.weights.format == element_format::q4 && inputs * pieces_of(thin) == 2;
}

inline gemm_tile tile_for(const gemm_problem& problem, const device_facts& device) {
  const thin_problem thin = as_thin(problem);
  const int pieces = pieces_of(thin);
  const int columns = as_int(std::clamp<int64_t>(power_above(thin.inputs * pieces), 2, 32));
  const int inputs = columns / pieces;
  const int64_t units = device.compute_units;
  const int64_t panels = ceil_div(thin.lines, rows_in_panel) * ceil_div(thin.inputs, inputs) * problem.batch;
  // The registers of a unit hold 32 panels of these, in lean warps or two to a warp, and about 20 of others.
  const bool is_light = thin.weights.format == element_format::q4 && columns <= 8;
  // Two panels share their inputs, where those cost more than the weights.
  const bool has_costly_inputs = (columns > 8 || pieces > 1) && panels >= 8 * units;
  const int lines = !is_lean(thin, inputs) && (is_light || has_costly_inputs || columns > 16) ? 32 : 16;
  // One wave of warps is the quickest. Where that leaves one slice, several waves of short ones end more
  // evenly.
  const int64_t filling = power_below((is_light ? 32 : 20) * units / panels);
  const int most_slices = columns > 8 || (is_lean(thin, inputs) && problem.k < 8192) ? 8 : 16;
  return {lines, inputs, step_depth,
          lines, inputs, filling < 2 ? 4 : as_int(std::min<int64_t>(filling, most_slices))};
}

/// `tile` is a table's.
inline bool suits(const gemm_tile& tile, const gemm_problem& problem, const gemm_plan& /*plan*/,
                  const device_facts& device, bool /*is_tuned*/) {
  return thin::fits(tile, 32, device) && tile.item_m * tile.n * pieces_of(as_thin(problem)) <= 1024;
}

inline void check_tile(const gemm_tile& tile, const format_facts& /*element*/, const device_facts& device) {
  thin::check_shape(tile);
  if (tile.n != 8 || tile.item_m < 16 || tile.item_m > 64 || tile.stages > 4)
    fail("this main loop has a tile_n of 8, an item_m from 16 to 64, and at most 4 stages");
  require_fit(device, "the tile", 32 * int64_t{workers_of(tile)}, thin::local_bytes(tile));
}

/// Each span of at least 32 steps is summed from zero.
inline int64_t depth_of(int64_t roundings, const gemm_problem& /*problem*/, const gemm_plan& plan) {
  return (roundings - step_depth) * least_group * plan.tile.slices;
}

inline loop_grid grid(int64_t units, int64_t room, const gemm_problem& problem, const gemm_plan& plan,
                      const device_facts& device) {
  return {units, 32 * thin::grid(units, room, problem, plan, device).group_size};
}

inline kernel_variant variant(const gemm_key& shared, const gemm_problem& problem, const gemm_plan& plan,
                              const device_facts& /*device*/) {
  const thin_key key = thin::key_of(problem, plan.tile);
  const bool is_limited =
      is_lean(as_thin(problem), key.inputs) && key.item_lines == rows_in_panel && plan.tile.stages <= 2;
  kernel_variant chosen =
      kernels::gemm_thin_mma_kernel.with(for_any_output(shared), key, {plan.tile.stages, is_limited});
  chosen.register_limit = is_limited ? 64 : 0;
  return chosen;
}

}  // namespace thin_mma

inline constexpr main_loop thin_mma_loop{.name = "thin_mma",
                                         .is_vendors = true,
                                         .is_on = thin_mma::is_on,
                                         .takes = thin_mma::takes,
                                         .start = thin_mma::start,
                                         .packs_k_major = thin_mma::packs_k_major,
                                         .tiles = thin_mma::tiles,
                                         .thin_tile = thin_mma::tile_for,
                                         .suits = thin_mma::suits,
                                         .check_tile = thin_mma::check_tile,
                                         .depth_of = thin_mma::depth_of,
                                         .grid = thin_mma::grid,
                                         .variant = thin_mma::variant};

}  // namespace gblas::detail
