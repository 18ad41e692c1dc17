#pragma once

#include <array>

#include "gblas/drivers/gemm_geometry.hpp"
#include "gblas/kernels/elements.hpp"
#include "gblas/kernels/gemm_cpu.hpp"
#include "gblas/kernels/gemm_epilogue.hpp"
#include "gblas/kernels/gemm_loader.hpp"
#include "gblas/kernels/gemm_reduce.hpp"
#include "gblas/kernels/gemm_tiled.hpp"
#include "gblas/kernels/gemm_work.hpp"
#include "gblas/runtime/program.hpp"

// Which fragments make each gemm kernel, and the keys that specialise them.

namespace gblas::detail {

template <class... Fragments>
constexpr auto gemm_fragments(Fragments... main_loop) {
  return std::array{kernels::basics,        kernels::arithmetic, kernels::for_input,    kernels::storage,
                    kernels::for_output,    kernels::storage,    kernels::coefficients, kernels::gemm_work,
                    kernels::gemm_epilogue, main_loop...};
}

/// What the epilogue is compiled for.
struct gemm_output_key {
  element_kind input;
  element_kind output;
  bool is_aligned;
};

#define GBLAS_GEMM_MACROS "INPUT_TYPE OUTPUT_TYPE C_ALIGNED "

template <class... Values>
kernel_key gemm_key(const kernel_source& source, const gemm_output_key& out, Values... values) {
  return {&source,
          {static_cast<int>(out.input), static_cast<int>(out.output), out.is_aligned ? 1 : 0,
           static_cast<int>(values)...}};
}

inline constexpr auto gemm_tiled_fragments =
    gemm_fragments(kernels::gemm_tiled_shape, kernels::for_a, kernels::gemm_loader, kernels::for_b,
                   kernels::gemm_loader, kernels::gemm_tiled);
inline constexpr kernel_source gemm_tiled_source{
    "gemm_tiled", gemm_tiled_fragments,
    GBLAS_GEMM_MACROS "TILE_M TILE_N TILE_K ITEM_M ITEM_N SLICES A_K_MAJOR B_K_MAJOR A_ALIGNED B_ALIGNED"};

inline kernel_key gemm_tiled_key(const gemm_output_key& out, const gemm_problem& problem,
                                 const gemm_plan& plan, const device_facts& device) {
  const gemm_tile& tile = plan.tile;
  const element_facts& type = facts_of(problem.input);
  kernel_key key =
      gemm_key(gemm_tiled_source, out, tile.m, tile.n, tile.k, tile.item_m, tile.item_n, tile.slices,
               problem.a.is_k_major && !plan.packs_a, problem.b.is_k_major && !plan.packs_b,
               plan.packs_a || loads_runs(problem.a, problem.m, type),
               plan.packs_b || loads_runs(problem.b, problem.n, type));
  if (device.compute_capability > 0) key.register_limit = tile.registers;
  return key;
}

inline constexpr auto gemm_cpu_fragments = gemm_fragments(kernels::gemm_cpu);
inline constexpr kernel_source gemm_cpu_source{"gemm_cpu", gemm_cpu_fragments,
                                               GBLAS_GEMM_MACROS "LANES ITEM_N TILE_K A_K_MAJOR B_K_MAJOR"};

inline kernel_key gemm_cpu_key(const gemm_output_key& out, const gemm_problem& problem,
                               const gemm_tile& tile) {
  const int lanes = facts_of(problem.input).is_complex ? tile.item_m : tile.item_m / 2;
  return gemm_key(gemm_cpu_source, out, lanes, tile.item_n, tile.k, problem.a.is_k_major,
                  problem.b.is_k_major);
}

inline constexpr auto gemm_reduce_fragments = gemm_fragments(kernels::gemm_reduce);
inline constexpr kernel_source gemm_reduce_source{"gemm_reduce", gemm_reduce_fragments,
                                                  GBLAS_GEMM_MACROS "GROUP_SIZE"};

#undef GBLAS_GEMM_MACROS

}  // namespace gblas::detail
