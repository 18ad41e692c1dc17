#pragma once

#include <cmath>

#include "gblas/tuning/gemm_geometry.hpp"
#include "gblas/tuning/vendor_defaults.hpp"

// The planner's estimate of a gemm's time. bench/tools/fit_tile_costs.py fits the same model: keep the two
// alike.

namespace gblas::detail {

/// The device in compute units of 128 float lanes, which is what the tile costs assume.
inline int64_t standard_units(const device_facts& device, int lanes_per_unit = 0) {
  const int64_t lanes = lanes_per_unit > 0 ? lanes_per_unit : defaults_of(device).lanes_per_unit;
  return ceil_div(device.compute_units * lanes, 128);
}

/// Cycles for a unit to finish `groups` groups of `steps` steps each.
inline double unit_cycles(const tile_cost& cost, int64_t groups, int64_t steps) {
  const auto wave = [&](int64_t together) {
    const double step = std::hypot(static_cast<double>(together) * cost.step, double{cost.latency});
    return together > 0 ? static_cast<double>(steps) * step + cost.overhead : 0;
  };
  const int64_t full_waves = groups / cost.resident;
  return static_cast<double>(full_waves) * wave(cost.resident) + wave(groups % cost.resident);
}

/// A soft maximum, for two things that happen at once but not perfectly so.
inline double overlapped(double first, double second) {
  return std::sqrt(std::hypot(first * first, second * second));
}

inline double estimate_cycles(const gemm_problem& problem, const gemm_plan& plan, const tile_cost& cost,
                              int64_t units) {
  constexpr double launch_cycles = 5000;
  constexpr double host_cycles_per_launch = 10000;
  constexpr double reduce_cycles = 5000;
  constexpr double memory_bytes_per_cycle = 12;
  constexpr double partial_bytes_per_cycle = 10;
  const auto real = [](int64_t count) { return static_cast<double>(count); };

  const int64_t whole_tiles = tiles_per_item(problem, plan.tile) * problem.batch - plan.split_tiles;
  const int64_t parts = saturating_multiply(plan.split_tiles, plan.splits);
  const double compute = unit_cycles(cost, ceil_div(whole_tiles, units), ceil_div(problem.k, plan.tile.k)) +
                         unit_cycles(cost, ceil_div(parts, units), plan.split_depth / plan.tile.k);
  const double elements =
      (real((problem.form == output_form::images ? 0 : problem.m) + problem.n) * real(problem.k) +
       real(problem.m) * real(problem.n)) *
      real(problem.batch);
  const double memory = elements * problem.element().bytes / (memory_bytes_per_cycle * real(units));
  const int64_t rounds = (plan.split_tiles - 1) / plan.round_tiles + 1;
  const double reduce = real(rounds) * reduce_cycles + real(parts) * real(tile_bytes(problem, plan.tile)) /
                                                           (partial_bytes_per_cycle * real(units));
  const double packing = 2 * real(packed_a(problem, plan).bytes() + packed_b(problem, plan).bytes()) /
                         (memory_bytes_per_cycle * real(units));
  const int launches = 1 + (plan.packs_a ? 1 : 0) + (plan.packs_b ? 1 : 0);
  const double device =
      launches * launch_cycles + packing + overlapped(compute, memory) + (parts > 0 ? reduce : 0);
  const double host = host_cycles_per_launch * (launches + (parts > 0 ? 1 : 0));
  const double measured = splitting_for(plan.math).least_cycles;
  return overlapped(device, measured > 0 ? measured : host);
}

}  // namespace gblas::detail
