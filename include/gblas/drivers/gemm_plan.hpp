#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "gblas/drivers/gemm_plan_cpu.hpp"
#include "gblas/tuning/gemm_tiles.hpp"

namespace gblas::detail {

/// The device in compute units of 128 float lanes, which is what the tile costs assume.
inline int64_t standard_units(const device_facts& device) {
  // An Intel compute unit is one vector engine. Other vendors' are taken to be like AMD's.
  const int lanes = device.vendor == vendor::nvidia ? 128 : device.vendor == vendor::intel ? 8 : 64;
  return ceil_div(int64_t{device.compute_units} * lanes, 128);
}

inline bool fits(const gemm_tile& tile, const element_facts& type, const device_facts& device) {
  return group_size_of(tile) <= device.max_group_size && local_bytes_of(tile, type) <= device.local_bytes;
}

/// Cycles for a unit to finish `groups` groups of `steps` steps each.
inline double unit_cycles(const tile_cost& cost, int64_t groups, int64_t steps) {
  const auto wave = [&](int64_t together) {
    const double step = std::hypot(static_cast<double>(together) * cost.step, double{cost.latency});
    return static_cast<double>(steps) * step + static_cast<double>(together) * cost.overhead;
  };
  const int64_t full_waves = groups / cost.resident;
  const int64_t rest = groups % cost.resident;
  return static_cast<double>(full_waves) * wave(cost.resident) + (rest > 0 ? wave(rest) : 0);
}

inline double estimate_cycles(const gemm_problem& problem, const gemm_plan& plan, const tile_cost& cost,
                              int64_t units) {
  const int64_t whole_tiles = tiles_per_item(problem, plan.tile) * problem.batch - plan.split_tiles;
  double cycles = unit_cycles(cost, ceil_div(whole_tiles, units), ceil_div(problem.k, plan.tile.k));
  if (plan.split_tiles > 0) {
    cycles +=
        unit_cycles(cost, ceil_div(plan.split_tiles * plan.splits, units), plan.split_depth / plan.tile.k);
    cycles += 8000 + static_cast<double>(partial_bytes(problem, plan)) / (10.0 * static_cast<double>(units));
  }
  return cycles;
}

/// Calls `visit` with `plan`, and with each split of k that could fill the units which its last wave leaves
/// idle.
template <class Visit>
void for_each_split(const gemm_problem& problem, const gemm_plan& plan, int resident, int64_t units,
                    Visit&& visit) {
  visit(plan);
  const int64_t tiles = tiles_per_item(problem, plan.tile) * problem.batch;
  const int64_t last_wave = tiles % (units * resident);
  if (last_wave == 0 || tiles > most_tiles_per_launch) return;
  int64_t previous = 1;
  for (int64_t groups_per_unit = 1; groups_per_unit <= 4 * int64_t{resident}; ++groups_per_unit) {
    const gemm_plan split =
        with_split(plan, problem.k, last_wave, std::max<int64_t>(groups_per_unit * units / last_wave, 1));
    if (split.splits > previous) visit(split);
    previous = split.splits;
  }
}

inline gemm_plan with_packing(gemm_plan plan, const gemm_problem& problem, int64_t scratch_limit,
                              const gemm_override& wish) {
  if (problem.batch > 1 || problem.k == 0) return plan;
  const element_facts& type = facts_of(problem.input);
  int64_t room = scratch_limit - partial_bytes(problem, plan);
  const auto packs = [&](const factor_layout& factor, int64_t extent, int64_t other_extent) {
    const bool is_slow = factor.is_k_major || !loads_runs(factor, extent, type);
    const bool pays = wish.packs.value_or(false && other_extent > 0);
    if (!is_slow || !pays || packed_bytes(extent, problem) > room || factor.alignment < type.bytes)
      return false;
    room -= packed_bytes(extent, problem);
    return true;
  };
  plan.packs_a = packs(problem.a, problem.m, problem.n);
  plan.packs_b = packs(problem.b, problem.n, problem.m);
  return plan;
}

inline gemm_plan plan_gemm_tiled(const gemm_problem& problem, const device_facts& device,
                                 int64_t scratch_limit, const gemm_override& wish) {
  const int64_t units = standard_units(device);
  gemm_plan best{};
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](const tile_choice& choice) {
    if (!fits(choice.tile, facts_of(problem.input), device)) return;
    const auto visit = [&](const gemm_plan& plan) {
      if (partial_bytes(problem, plan) > scratch_limit) return;
      const double cycles = estimate_cycles(problem, plan, choice.cost, units);
      if (cycles < least) {
        least = cycles;
        best = plan;
      }
    };
    const gemm_plan whole{.tile = choice.tile};
    if (!wish.splits) return for_each_split(problem, whole, choice.cost.resident, units, visit);
    const int64_t tiles = tiles_per_item(problem, choice.tile) * problem.batch;
    visit(with_split(whole, problem.k, std::min(tiles, wish.split_tiles), *wish.splits));
  };
  if (wish.tile) {
    consider({*wish.tile, {}});
  } else {
    for (const tile_choice& choice : tile_choices(problem.input)) consider(choice);
  }
  if (best.tile.m == 0) {
    fail<unsupported>("gemm: no tile fits ", device.name, ", which has work-groups of ",
                      device.max_group_size, " and ", device.local_bytes, " bytes of local memory");
  }
  return with_packing(best, problem, scratch_limit, wish);
}

/// A pure function of its arguments, so that the same call always gives the same bits.
inline gemm_plan plan_gemm(const gemm_problem& problem, const device_facts& device, int64_t scratch_limit,
                           const gemm_override& wish = {}) {
  if (wish.path.value_or(device.is_cpu ? gemm_path::cpu : gemm_path::tiled) == gemm_path::cpu) {
    return plan_gemm_cpu(problem, device, scratch_limit, wish);
  }
  return plan_gemm_tiled(problem, device, scratch_limit, wish);
}

inline std::string describe(const gemm_problem& problem, const gemm_plan& plan) {
  const gemm_tile& tile = plan.tile;
  std::string words = text("gemm ", facts_of(problem.input).name, " ", problem.a.is_k_major ? "T" : "N",
                           problem.b.is_k_major ? "N " : "T ", problem.m, "x", problem.n, "x", problem.k);
  if (problem.batch > 1) words += text(" batch ", problem.batch);
  words += text(": ", plan.path == gemm_path::cpu ? "cpu " : "tiled ", tile.m, "x", tile.n, "x", tile.k,
                ", item ", tile.item_m, "x", tile.item_n);
  if (tile.slices > 1) words += text(", ", tile.slices, " slices");
  if (plan.split_tiles > 0) words += text(", ", plan.split_tiles, " tiles split ", plan.splits, " ways");
  if (plan.packs_a) words += ", A packed";
  if (plan.packs_b) words += ", B packed";
  return words;
}

}  // namespace gblas::detail
