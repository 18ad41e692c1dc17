#pragma once

#include <algorithm>
#include <limits>
#include <string>

#include "gblas/drivers/gemm_cost.hpp"
#include "gblas/drivers/gemm_plan_cpu.hpp"

namespace gblas::detail {

inline bool fits(const gemm_tile& tile, const element_facts& type, const device_facts& device) {
  return group_size_of(tile) <= device.max_group_size && local_bytes_of(tile, type) <= device.local_bytes;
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

/// Packs a factor that would be loaded by elements, if it is read often enough to repay the copy.
inline gemm_plan choose_packing(const gemm_problem& problem, int64_t scratch_limit,
                                const gemm_override& wish) {
  const element_facts& type = facts_of(problem.input);
  int64_t room = scratch_limit;
  const auto packs = [&](const factor_layout& factor, int64_t extent, int64_t other_extent) {
    const bool pays =
        !loads_runs(factor, extent, type) && other_extent >= 2048 && extent * problem.k >= 1 << 20;
    const bool is_possible = problem.batch == 1 && problem.k > 0 && factor.alignment >= type.bytes &&
                             packed_bytes(extent, problem) <= room;
    if (!wish.packs.value_or(pays) || !is_possible) return false;
    room -= packed_bytes(extent, problem);
    return true;
  };
  return {.packs_a = packs(problem.a, problem.m, problem.n),
          .packs_b = packs(problem.b, problem.n, problem.m)};
}

inline gemm_plan plan_gemm_tiled(const gemm_problem& problem, const device_facts& device,
                                 int64_t scratch_limit, const gemm_override& wish) {
  const element_facts& type = facts_of(problem.input);
  const int64_t units = standard_units(device);
  gemm_plan whole = choose_packing(problem, scratch_limit, wish);
  gemm_plan best{};
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](const tile_choice& choice) {
    const auto visit = [&](const gemm_plan& plan) {
      const double cycles = estimate_cycles(problem, plan, choice.cost, units);
      if (cycles < least && scratch_bytes(problem, plan) <= scratch_limit) {
        least = cycles;
        best = plan;
      }
    };
    whole.tile = choice.tile;
    if (!wish.splits) return for_each_split(problem, whole, choice.cost.resident, units, visit);
    const int64_t tiles = tiles_per_item(problem, choice.tile) * problem.batch;
    visit(with_split(whole, problem.k, std::min(tiles, wish.split_tiles), *wish.splits));
  };

  // Only NVIDIA's register files are known to hold more than 64 sums for each work-item, and then not beside
  // the many pointers that loading by elements takes.
  const bool has_few_pointers = (whole.packs_a || loads_runs(problem.a, problem.m, type)) &&
                                (whole.packs_b || loads_runs(problem.b, problem.n, type));
  const int most_sums =
      (device.vendor == vendor::nvidia && has_few_pointers ? 512 : 256) / type.compute_bytes;
  if (wish.tile) {
    consider({*wish.tile, {}});
  } else {
    for (const tile_choice& choice : tile_choices(problem.input)) {
      if (fits(choice.tile, type, device) && choice.tile.item_m * choice.tile.item_n <= most_sums)
        consider(choice);
    }
  }
  if (best.tile.m == 0) {
    fail<unsupported>("gemm: no tile fits ", device.name, ", which has work-groups of ",
                      device.max_group_size, " and ", device.local_bytes, " bytes of local memory");
  }
  return best;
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
