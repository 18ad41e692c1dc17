#pragma once

#include <array>

#include "gblas/backend/opencl/program.hpp"
#include "gblas/drivers/gemm/geometry.hpp"
#include "gblas/kernels/common/elements.hpp"
#include "gblas/kernels/gemm/cpu.hpp"
#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/hopper.hpp"
#include "gblas/kernels/gemm/mma.hpp"
#include "gblas/kernels/gemm/mma_loader.hpp"
#include "gblas/kernels/gemm/reduce.hpp"
#include "gblas/kernels/gemm/tiled.hpp"
#include "gblas/kernels/gemm/tiled_loader.hpp"
#include "gblas/kernels/gemm/warp.hpp"
#include "gblas/kernels/gemm/wgmma.hpp"
#include "gblas/kernels/gemm/window_loaders.hpp"
#include "gblas/kernels/gemm/work.hpp"
#include "gblas/kernels/window/window.hpp"
#include "gblas/views/bias.hpp"

// Which fragments make each gemm kernel, and the keys that specialise them.

namespace gblas::detail {

template <class... Fragments>
constexpr auto gemm_fragments(std::string_view spans, Fragments... main_loop) {
  return std::array{kernels::basics,
                    kernels::arithmetic,
                    kernels::for_input,
                    kernels::storage,
                    kernels::for_output,
                    kernels::storage,
                    kernels::for_bias,
                    kernels::storage,
                    kernels::coefficients,
                    kernels::gemm_work,
                    spans,
                    kernels::gemm_epilogue,
                    main_loop...};
}

/// GATE in kernels/gemm/work.hpp.
enum class gating { none, if_pieces_are_safe, if_pieces_are_unsafe };

/// What the epilogue is compiled for.
struct gemm_output_key {
  element_kind input;
  element_kind output;
  /// The bytes that C's columns start and end on, if that is at least a run. Else 0.
  int alignment = 0;
  bias_axis bias = bias_axis::none;
  element_kind bias_kind = output;
  gblas::activation activation = gblas::activation::none;
  gating gate = gating::none;
  output_form form = output_form::whole;
  bool is_in_rounds = false;
};

#define GBLAS_GEMM_MACROS "INPUT_TYPE OUTPUT_TYPE C_ALIGNED BIAS BIAS_TYPE ACTIVATION GATE FORM IN_ROUNDS "

template <class... Values>
kernel_key gemm_key(const kernel_source& source, const gemm_output_key& out, Values... values) {
  const auto key = [&](auto... all) { return kernel_key{&source, {static_cast<int>(all)...}}; };
  return key(out.input, out.output, out.alignment, out.bias, out.bias_kind, out.activation, out.gate,
             out.form, out.is_in_rounds, values...);
}

inline constexpr auto gemm_tiled_fragments =
    gemm_fragments(kernels::in_runs, kernels::gemm_tiled_shape, kernels::for_a, kernels::gemm_loader,
                   kernels::for_b, kernels::gemm_loader, kernels::gemm_tiled);
inline constexpr kernel_source gemm_tiled_source{
    "gemm_tiled", gemm_tiled_fragments,
    GBLAS_GEMM_MACROS "TILE_M TILE_N TILE_K ITEM_M ITEM_N SLICES A_K_MAJOR B_K_MAJOR A_ALIGNED B_ALIGNED"};

inline constexpr auto gemm_tiled_window_fragments =
    gemm_fragments(kernels::in_runs, kernels::gemm_tiled_shape, kernels::window_axes, kernels::gemm_window,
                   kernels::gemm_tiled_window, kernels::for_b, kernels::gemm_loader, kernels::gemm_tiled);
inline constexpr kernel_source gemm_tiled_window_source{"gemm_tiled", gemm_tiled_window_fragments,
                                                        gemm_tiled_source.macros};

inline kernel_key gemm_tiled_key(const gemm_output_key& out, const gemm_problem& problem,
                                 const gemm_plan& plan, const device_facts& device) {
  const gemm_tile& tile = plan.tile;
  const element_facts& type = facts_of(problem.input);
  kernel_key key =
      gemm_key(out.form == output_form::images ? gemm_tiled_window_source : gemm_tiled_source, out, tile.m,
               tile.n, tile.k, tile.item_m, tile.item_n, tile.slices, packed_a(problem, plan).is_k_major,
               packed_b(problem, plan).is_k_major, plan.packs_a || loads_runs(problem.a, problem.m, type),
               plan.packs_b || loads_runs(problem.b, problem.n, type));
  if (device.compute_capability > 0) key.register_limit = tile.registers;
  return key;
}

inline constexpr auto gemm_cpu_fragments = gemm_fragments(kernels::in_runs, kernels::gemm_cpu);
inline constexpr kernel_source gemm_cpu_source{"gemm_cpu", gemm_cpu_fragments,
                                               GBLAS_GEMM_MACROS "LANES ITEM_N TILE_K A_K_MAJOR B_K_MAJOR"};

inline kernel_key gemm_cpu_key(const gemm_output_key& out, const gemm_problem& problem,
                               const gemm_tile& tile) {
  const int lanes = facts_of(problem.input).is_complex ? tile.item_m : tile.item_m / 2;
  return gemm_key(gemm_cpu_source, out, lanes, tile.item_n, tile.k, problem.a.is_k_major,
                  problem.b.is_k_major);
}

inline constexpr auto gemm_mma_fragments = gemm_fragments(
    kernels::in_pairs, kernels::gemm_warp, kernels::gemm_mma_shape, kernels::gemm_mma_instructions,
    kernels::for_a, kernels::gemm_mma_panel, kernels::gemm_mma_copier, kernels::for_b,
    kernels::gemm_mma_panel, kernels::gemm_mma_copier, kernels::gemm_mma);
inline constexpr kernel_source gemm_mma_source{
    "gemm_mma", gemm_mma_fragments,
    GBLAS_GEMM_MACROS
    "TILE_M TILE_N TILE_K ITEM_M ITEM_N STAGES A_K_MAJOR B_K_MAJOR A_ALIGNED B_ALIGNED CAPABILITY"};

inline constexpr auto gemm_mma_window_fragments =
    gemm_fragments(kernels::in_pairs, kernels::gemm_warp, kernels::gemm_mma_shape,
                   kernels::gemm_mma_instructions, kernels::window_axes, kernels::gemm_window, kernels::for_a,
                   kernels::gemm_mma_panel, kernels::gemm_mma_window, kernels::for_b, kernels::gemm_mma_panel,
                   kernels::gemm_mma_copier, kernels::gemm_mma);
inline constexpr kernel_source gemm_mma_window_source{"gemm_mma", gemm_mma_window_fragments,
                                                      gemm_mma_source.macros};

inline kernel_key gemm_mma_key(const gemm_output_key& out, const gemm_problem& problem, const gemm_tile& tile,
                               const device_facts& device) {
  const bool gathers = out.form == output_form::images;
  kernel_key key = gemm_key(gathers ? gemm_mma_window_source : gemm_mma_source, out, tile.m, tile.n, tile.k,
                            tile.item_m, tile.item_n, tile.stages, problem.a.is_k_major, problem.b.is_k_major,
                            true, !gathers || problem.b.alignment == 16, device.compute_capability);
  key.register_limit = tile.registers;
  return key;
}

inline constexpr auto gemm_wgmma_fragments =
    gemm_fragments(kernels::in_pairs, kernels::gemm_wgmma_shape, kernels::gemm_warp, kernels::hopper_copies,
                   kernels::hopper_products, kernels::gemm_wgmma_outbox, kernels::gemm_wgmma);
inline constexpr kernel_source gemm_wgmma_source{
    "gemm_wgmma", gemm_wgmma_fragments, GBLAS_GEMM_MACROS "TILE_M TILE_N STAGES A_K_MAJOR B_K_MAJOR MATH",
    true};

inline kernel_key main_loop_key(const gemm_output_key& out, const gemm_problem& problem,
                                const gemm_plan& plan, const device_facts& device) {
  switch (plan.path) {
    case gemm_path::tiled:
      return gemm_tiled_key(out, problem, plan, device);
    case gemm_path::cpu:
      return gemm_cpu_key(out, problem, plan.tile);
    case gemm_path::mma:
      return gemm_mma_key(out, problem, plan.tile, device);
    default:
      return gemm_key(gemm_wgmma_source, out, plan.tile.m, plan.tile.n, plan.tile.stages,
                      packed_a(problem, plan).is_k_major, packed_b(problem, plan).is_k_major, plan.math);
  }
}

inline constexpr auto gemm_reduce_fragments = gemm_fragments(kernels::in_runs, kernels::gemm_reduce);
inline constexpr kernel_source gemm_reduce_source{"gemm_reduce", gemm_reduce_fragments,
                                                  GBLAS_GEMM_MACROS "GROUP_SIZE"};

#undef GBLAS_GEMM_MACROS

}  // namespace gblas::detail
