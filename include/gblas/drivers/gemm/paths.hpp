#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "gblas/drivers/gemm/geometry.hpp"
#include "gblas/runtime/tuning_rules.hpp"
#include "gblas/tuning/gemm_tiles_nvidia.hpp"
#include "gblas/tuning/long_sums.hpp"

// Which problems each of a GPU's main loops can take, what it must pack for them, and with which tiles.

namespace gblas::detail {

/// Packs a factor that would be loaded by elements, if it is read often enough to repay the copy.
inline gemm_plan plan_tiled(const gemm_problem& problem, int64_t scratch_limit, const gemm_override& wish) {
  const element_facts& type = facts_of(problem.input);
  if (problem.form == output_form::images) return {};
  // A long k needs room for partial sums too.
  int64_t room = problem.k > longest_chain ? scratch_limit / 4 * 3 : scratch_limit;
  const auto packs = [&](const factor_layout& factor, int64_t extent, int64_t other_extent) {
    const bool pays =
        !loads_runs(factor, extent, type) && other_extent >= 2048 && extent * problem.k >= 1 << 20;
    const int64_t bytes = packed_form(problem, {}, factor, extent).bytes();
    if (!wish.packs.value_or(pays) || problem.k == 0 || factor.alignment < type.bytes || bytes > room)
      return false;
    room -= bytes;
    return true;
  };
  return {.packs_a = packs(problem.a, problem.m, problem.n),
          .packs_b = packs(problem.b, problem.n, problem.m)};
}

inline std::optional<gemm_plan> plan_mma(const gemm_problem& problem, const device_facts& device) {
  const element_facts& type = facts_of(problem.input);
  if (!has_mma(device, type)) return std::nullopt;
  if (problem.form == output_form::images)
    return type.bytes == 2 ? std::optional{gemm_plan{.path = gemm_path::mma}} : std::nullopt;
  return gemm_plan{
      .path = gemm_path::mma, .packs_a = problem.a.alignment < 16, .packs_b = problem.b.alignment < 16};
}

inline std::optional<gemm_plan> plan_wgmma(const gemm_problem& problem, const device_facts& device) {
  // TMA's coordinates are 32-bit, and bfloat16 pieces triple k.
  const bool is_addressable =
      std::max({problem.m, problem.n, 4 * problem.k, problem.batch}) < (int64_t{1} << 31) - 256;
  // Short sums of floats have less error than the tensor cores' truncation adds.
  const bool takes_floats = problem.math == math::tf32 || (problem.math == math::split && problem.k >= 256);
  if (!has_wgmma(device) || !is_addressable || problem.form == output_form::images ||
      !(facts_of(problem.input).bytes == 2 || takes_floats)) {
    return std::nullopt;
  }
  const auto packs = [&](const factor_layout& factor) {
    return factor.alignment < 16 || !factor.is_evenly_spaced || problem.math == math::split ||
           (problem.math == math::tf32 && !factor.is_k_major);
  };
  return gemm_plan{.path = gemm_path::wgmma,
                   .packs_a = packs(problem.a),
                   .packs_b = packs(problem.b),
                   .math = problem.math};
}

/// A plan without its tile and split, or nothing if the path cannot take the problem.
inline std::optional<gemm_plan> plan_path(gemm_path path, const gemm_problem& problem,
                                          const device_facts& device, int64_t scratch_limit,
                                          const gemm_override& wish) {
  if (path == gemm_path::tiled) return plan_tiled(problem, scratch_limit, wish);
  if (problem.k == 0 || std::min(problem.a.alignment, problem.b.alignment) < facts_of(problem.input).bytes)
    return std::nullopt;
  return path == gemm_path::mma ? plan_mma(problem, device) : plan_wgmma(problem, device);
}

inline std::span<const tile_choice> choices_for(const gemm_plan& plan, element_kind input,
                                                output_form form = output_form::whole) {
  if (form == output_form::images && plan.path == gemm_path::mma) return mma_window_tiles;
  if (form == output_form::images && facts_of(input).compute_bytes == 4) return f32_window_tiles;
  if (plan.path == gemm_path::tiled) return tile_choices(input);
  return plan.path == gemm_path::mma ? mma_tile_choices(input) : wgmma_tile_choices(plan.math);
}

/// The fitted cost where the device's tables have the plan's tile.
inline tile_cost cost_of(const gemm_plan& plan, element_kind input, const device_facts& device) {
  for (const tile_choice& choice : choices_for(plan, input)) {
    if (choice.tile == plan.tile && device.vendor == vendor::nvidia) return choice.cost;
  }
  return reasoned_cost(plan.tile, facts_of(input));
}

/// Whether the gathering loader can share the tile's panel of A among its work-items.
inline bool can_gather_into(const gemm_tile& tile) {
  const int pixel_lanes = std::min(tile.m, 32);
  const int tap_lanes = group_size_of(gemm_path::tiled, tile) / pixel_lanes;
  return tile.m >= 8 && tap_lanes > 0 && tile.k % tap_lanes == 0;
}

inline bool fits(const gemm_tile& tile, const element_facts& type, const device_facts& device) {
  return group_size_of(gemm_path::tiled, tile) <= device.max_group_size &&
         local_bytes_of(tile, type) <= local_room(device);
}

inline bool suits(const gemm_tile& tile, const gemm_plan& plan, const gemm_problem& problem,
                  const device_facts& device, bool is_tuned = false) {
  const element_facts& type = facts_of(problem.input);
  const auto [narrow, wide] = std::minmax(tile.m, tile.n);
  if (is_triangle(problem.form) && wide != narrow && wide != 2 * narrow) return false;

  if (is_vendor_path(plan.path)) {
    return has_large_static_arrays(device) ||
           int64_t{tile.m + tile.n} * tile.k * tile.stages * type.bytes <= local_room(device);
  }
  if (tiled_objection(tile, type) != nullptr ||
      (problem.form == output_form::images && !can_gather_into(tile)))
    return false;
  // No register file holds more than 256 bytes of sums beside the many pointers that loading by elements
  // takes.
  const bool has_few_pointers = problem.form != output_form::images &&
                                (plan.packs_a || loads_runs(problem.a, problem.m, type)) &&
                                (plan.packs_b || loads_runs(problem.b, problem.n, type));
  const bool is_measured = is_tuned || device.vendor == vendor::nvidia;
  const int most_sum_bytes = !is_measured       ? defaults_of(device.vendor).sum_bytes
                             : has_few_pointers ? 512
                                                : 256;
  return fits(tile, type, device) && tile.item_m * tile.item_n * type.compute_bytes <= most_sum_bytes;
}

}  // namespace gblas::detail
