#pragma once

// Whether math::split takes residues, and in what parts. See kernels/gemm/residues/common.hpp.

#include <algorithm>
#include <cmath>

#include "gblas/drivers/gemm/plan.hpp"
#include "gblas/kernels/gemm/residues/common.hpp"
#include "gblas/tuning/device_rates.hpp"
#include "gblas/tuning/residue_geometry.hpp"

namespace gblas::detail {

/// Unless they are forced. Without matrix units, an int8 product is no quicker than a float one.
inline bool may_take_residues(element_format format, const device_facts& device) {
  return !facts_of(format).is_narrow() && is_open(mma_loop, device);
}

/// The terms that one of the plan's accumulators takes.
inline int64_t chain_of(const gemm_problem& problem, const gemm_plan& plan) {
  if (plan.loop->is_for_cpus) return plan.tile.k;
  return std::min(deepest_sum(problem, plan), longest_chain) / plan.tile.slices;
}

class residue_planner {
 public:
  residue_planner(const gemm_problem& problem, const device_facts& device, const gemm_wish& wish)
      : problem_(problem), device_(device), wish_(wish), rates_(nvidia_rates(device)) {
    if (number_of(wgmma_loop) <= last_open_loop(wish) && is_open(wgmma_loop, device))
      rates_.bytes *= wgmma_gain;
  }

  /// `other` runs where the guard refuses residues.
  [[nodiscard]] residue_plan plan(const gemm_plan& other) const {
    int most = as_int(std::ssize(moduli_of(problem_.element())));
    const bool is_forced =
        wish_.takes_residues || (wish_.loop != nullptr && !wish_.has_tile() && other.math != math::split);
    if (is_forced) return with_chain(best_parts(most), other);
    if (!may_take_residues(problem_.input(), device_) || wish_.loop != nullptr) return {};
    const double rival = cycles_of(other);
    // Short sums have less error to match, and double's usual moduli have no bit to spare.
    const bool needs_more = problem_.element().needs_fp64 && 2 * chain_of(problem_, other) <= problem_.k;
    const int usual = usual_moduli(problem_.element()) + as_int(needs_more);
    const residue_plan at_once{most, problem_.m, problem_.n, problem_.k, problem_.batch};
    if (cycles_of(at_once, usual) >= rival) return {};
    // Room for more moduli than could win would only make the parts smaller.
    residue_plan parts = best_parts(most);
    while (most > usual + 1 && cycles_of(parts, most) > 1.1 * rival) parts = best_parts(--most);
    return cycles_of(parts, usual) < rival ? with_chain(parts, other) : residue_plan{};
  }

 private:
  /// Over mma.sync, on an H100.
  static constexpr double wgmma_gain = 1.6;
  /// Beside these estimates, the tiles' are up to so much too long.
  static constexpr double tile_excess = 1.3;
  /// The guard's launches and the idle plain one; those of a block; a tile's epilogue.
  static constexpr double fixed_cycles = 90000;
  static constexpr double block_cycles = 25000;
  static constexpr double tile_cycles = 4000;
  /// The guard's waits for memory, along one line.
  static constexpr double cycles_per_byte = 2;

  [[nodiscard]] double products() const {
    return real(problem_.m) * real(problem_.n) * real(problem_.k) * real(problem_.batch) *
           (is_triangle(problem_.form) ? 0.5 : 1);
  }

  static double real(int64_t count) { return static_cast<double>(count); }

  [[nodiscard]] double cycles_of(gemm_plan other) const {
    gemm_problem roomy = problem_;
    roomy.room = largest_integer;
    if (other.halves != halving::none) other = plan_gemm_gpu(roomy, device_, wish_);
    // The tiles' costs are an H100's. Six products of 16-bit pieces take as long as twelve of int8.
    const format_facts& element = problem_.element();
    const double rate = other.math == math::split ? rates_.bytes / 12
                        : element.needs_fp64      ? rates_.doubles
                                                  : rates_.floats;
    return std::max(estimate_cycles(problem_, other, cost_of(other, problem_.input(), device_),
                                    standard_units(device_), launch_costs_of(device_)) /
                        tile_excess,
                    products() * (element.is_complex ? 4 : 1) / (rate * device_.compute_units));
  }

  /// If the guard takes `count` moduli.
  [[nodiscard]] double cycles_of(const residue_plan& parts, int count) const {
    if (parts.most_moduli == 0) return HUGE_VAL;
    const double planes = planes_of(problem_.element(), count), bytes = problem_.element().bytes;
    const double m = real(problem_.m), n = real(problem_.n), k = real(problem_.k),
                 items = real(problem_.batch);
    const double down = real(ceil_div(problem_.m, parts.rows)),
                 across = real(ceil_div(problem_.n, parts.cols));
    const double turns = real(ceil_div(problem_.k, parts.depth));
    const double share = is_triangle(problem_.form) ? 0.5 + 0.5 / down : 1;
    const double blocks = down * across * share * turns * real(ceil_div(problem_.batch, parts.items));

    // A block's last wave of tiles is half empty, on average.
    const double tiles = real(ceil_div(problem_.m, 256)) * real(ceil_div(problem_.n, 128)) * items * planes *
                         turns * (is_triangle(problem_.form) ? 0.5 : 1);
    const double multiplying = (tiles / device_.compute_units + blocks / 2) *
                               (256 * 128 * real(round_up(parts.depth, 128)) / rates_.bytes + tile_cycles);
    const double split_lines = m + n * (across > 1 ? down * share : 1);
    const double moved = items * ((m + n) * k * bytes + split_lines * k * (bytes + planes) +
                                  m * n * share * turns * (1.5 * planes + 2 * bytes));
    return turns * fixed_cycles + k * bytes * cycles_per_byte + blocks * block_cycles + multiplying +
           moved / (rates_.memory * device_.compute_units);
  }

  /// With no moduli if scratch holds no part.
  [[nodiscard]] residue_plan best_parts(int most) const {
    residue_plan best;
    double least = HUGE_VAL;
    // A fused epilogue needs whole sums.
    const int64_t most_turns =
        problem_.finishing == finishing::fused ? 1 : std::max<int64_t>(problem_.k / 1024, 1);
    for (int64_t turns = ceil_div(problem_.k, warps::deepest_exact_sum); turns <= most_turns; turns *= 2) {
      for (int64_t down = ceil_div(problem_.m, 1 << 24); down == 1 || problem_.m / down >= 8;
           down += 1 + down / 8) {
        const residue_plan parts =
            widest_parts(most, even_part(problem_.m, down), ceil_div(problem_.k, turns));
        const double cycles = cycles_of(parts, std::min(most, usual_moduli(problem_.element())));
        if (cycles >= least) continue;
        least = cycles;
        best = parts;
      }
    }
    return best;
  }

  /// Whole tiles if it can, and always whole runs.
  static int64_t even_part(int64_t extent, int64_t count) {
    const int64_t part = ceil_div(extent, count);
    return std::min(extent, round_up(part, part > 128 ? 256 : 8));
  }

  [[nodiscard]] residue_plan widest_parts(int most, int64_t rows, int64_t depth) const {
    const int64_t loop_room =
        std::min<int64_t>(problem_.room / 4, uses_cpu_loop(device_, wish_) ? 64 << 20 : 1 << 16);
    residue_plan parts{.most_moduli = most,
                       .rows = rows,
                       .depth = depth,
                       .items = 1,
                       .loop_room = loop_room / scratch_alignment * scratch_alignment};
    const residue_scratch without_columns{problem_, parts};
    const int64_t planes = planes_of(problem_.element(), most);
    const int64_t fitting = (problem_.room - without_columns.end) /
                            (planes * (without_columns.line_bytes + without_columns.column_bytes));
    if (fitting < std::min<int64_t>(problem_.n, 8) || (is_triangle(problem_.form) && fitting < rows))
      return {};
    const int64_t unit = fitting >= 128 ? 128 : 8;
    parts.cols = is_triangle(problem_.form) ? rows
                 : fitting >= problem_.n
                     ? problem_.n
                     : round_up(ceil_div(problem_.n, ceil_div(problem_.n, fitting / unit * unit)), unit);
    if (rows == problem_.m && parts.cols == problem_.n) {
      const residue_scratch one{problem_, parts};
      const int64_t items = std::max<int64_t>((problem_.room - one.moduli) / (one.end - one.moduli), 1);
      parts.items = ceil_div(problem_.batch, ceil_div(problem_.batch, items));
    }
    return parts;
  }

  [[nodiscard]] residue_plan with_chain(residue_plan parts, const gemm_plan& other) const {
    gemm_problem plain = problem_;
    plain.math = math::standard;
    parts.chain = chain_of(plain, other.math == math::standard ? other : plan_gemm(plain, device_, wish_));
    return parts;
  }

  const gemm_problem& problem_;
  const device_facts& device_;
  const gemm_wish& wish_;
  device_rates rates_;
};

inline residue_plan plan_residues(const gemm_problem& problem, const gemm_plan& other,
                                  const device_facts& device, const gemm_wish& wish = {}) {
  if (problem.math != math::split || problem.k == 0 ||
      device.max_group_size < static_cast<int>(residue_constant::residue_lanes) ||
      problem.a.scaling != scaling::unscaled || problem.b.scaling != scaling::unscaled)
    return {};
  return residue_planner{problem, device, wish}.plan(other);
}

/// The planes' product, whose sums are never split.
inline gemm_plan plan_planes(const gemm_problem& planes, const device_facts& device, const gemm_wish& wish) {
  const gemm_wish whole{.loop = wish.loop, .tile = wish.tile_of_planes, .splits = 1};
  return uses_cpu_loop(device, wish) ? plan_gemm_cpu(planes, device, whole)
                                     : plan_gemm_gpu(planes, device, whole);
}

}  // namespace gblas::detail
