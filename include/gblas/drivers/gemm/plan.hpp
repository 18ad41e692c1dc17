#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "gblas/drivers/gemm/cost.hpp"
#include "gblas/drivers/gemm/long_sums.hpp"
#include "gblas/drivers/gemm/plan_cpu.hpp"
#include "gblas/drivers/gemm/plan_thin.hpp"
#include "gblas/tuning/kernel_parameters.hpp"

namespace gblas::detail {

inline bool suits(const gemm_plan& plan, const gemm_problem& problem, const device_facts& device,
                  bool is_tuned = false) {
  const gemm_tile& tile = plan.tile;
  const auto [narrow, wide] = std::minmax(tile.m, tile.n);
  if (is_triangle(problem.form) && wide != narrow && wide != 2 * narrow) return false;
  return plan.loop->suits(tile, problem, plan, device, is_tuned);
}

/// Whether a later loop has tiles for all products like this one, whatever their size and math.
inline bool is_covered(const main_loop& loop, gemm_problem problem, const device_facts& device,
                       const gemm_wish& wish) {
  problem.m = problem.n = problem.k = problem.batch = 1;
  problem.math = math::standard;
  for (int later = number_of(loop) + 1; later <= last_open_loop(wish); ++later) {
    if (main_loops[later]->is_complete && offers(*main_loops[later], problem, device)) return true;
  }
  return false;
}

/// A smaller product would not repay the compilation of a kernel for its own layouts, which fewer calls share
/// if it also finishes C in a rarer way.
inline bool is_large_and_aligned(const gemm_problem& problem) {
  const int64_t products =
      saturating_multiply(saturating_multiply(problem.m * problem.n, problem.k), problem.batch);
  const int64_t least = int64_t{1} << (problem.finishing == finishing::simple ? 30 : 33);
  return products >= least && !problem.element().is_narrow() && tiled::loads_runs(problem.a, problem.m) &&
         tiled::loads_runs(problem.b, problem.n);
}

/// Calls `visit` with a plan for each of the choices that the planner weighs, and with its cost.
template <class Visit>
void for_each_tile(const main_loop& loop, std::span<const tile_choice> choices, const gemm_problem& problem,
                   const device_facts& device, const gemm_wish& wish, Visit&& visit) {
  const bool is_needed = !is_covered(loop, problem, device, wish);
  const auto is_weighed = [&](tile_use use) {
    if (use == tile_use::when_tuned || (use == tile_use::for_small_memory && has_large_static_arrays(device)))
      return false;
    return is_needed || use == tile_use::always ||
           (use == tile_use::for_aligned && is_large_and_aligned(problem));
  };
  for (const tile_choice& choice : choices) {
    if (!is_weighed(choice.use)) continue;
    const gemm_plan plan = loop.plan_for(choice.tile, problem, wish);
    if (suits(plan, problem, device)) visit(plan, choice.cost);
  }
}

/// The same for the loop's own tables. Its `spare_tiles` are weighed only if none of these does.
template <class Visit>
void for_each_main_tile(const main_loop& loop, const gemm_problem& problem, const device_facts& device,
                        const gemm_wish& wish, Visit&& visit) {
  const math mode = loop.has_other_math ? problem.math : math::standard;
  if (loop.has_costs_for(device))
    for_each_tile(loop, loop.tiles(problem.input(), mode, problem.form), problem, device, wish, visit);
  if (loop.compiled_tiles != nullptr)
    for_each_tile(loop, loop.compiled_tiles(problem.input(), device), problem, device, wish, visit);
}

/// The fitted cost where the loop's tables have the plan's tile.
inline tile_cost cost_of(const gemm_plan& plan, element_format input, const device_facts& device) {
  const tile_choice* const listed =
      find_tile(plan.loop->tiles(input, plan.math, output_form::whole), plan.tile);
  if (listed != nullptr && plan.loop->has_costs_for(device)) return listed->cost;
  return reasoned_cost(plan.tile, facts_of(input), device);
}

/// Calls `visit` with `plan`, and with each split of k that could fill the units which its last wave leaves
/// idle.
template <class Visit>
void for_each_split(const gemm_problem& problem, const gemm_plan& plan, int resident, int64_t units,
                    Visit&& visit) {
  visit(plan);
  const int64_t tiles = tiles_per_item(problem, plan) * problem.batch;
  const int64_t last_wave = tiles % (units * resident);
  if (last_wave == 0 || tiles > most_tiles_per_launch) return;
  // A long 8-bit product is bound by the card's power, which idle units leave to the others.
  if (is_byte(problem.input()) && tiles > 8 * units * resident) return;
  int64_t previous = 1;
  for (int64_t groups_per_unit = 1; groups_per_unit <= 4 * int64_t{resident}; ++groups_per_unit) {
    const gemm_plan split =
        with_split(plan, problem.k, last_wave, std::max<int64_t>(groups_per_unit * units / last_wave, 1));
    if (split.splits > previous) visit(split);
    previous = split.splits;
  }
}

/// Whether there are two tiles to share the plan's factor.
inline bool can_pair(const gemm_problem& problem, const gemm_plan& plan, const device_facts& device) {
  return device.has_clusters && plan.loop->has_pairs && problem.form == output_form::whole &&
         (plan.shares == sharing::a ? problem.n > plan.tile.n : problem.m > plan.tile.m);
}

/// Of the plans offered that keep to the scratch limit, and then to short sums, the one of least estimated
/// time.
class plan_contest {
 public:
  plan_contest(const gemm_problem& problem, const device_facts& device, const gemm_wish& wish)
      : problem_(problem), device_(device), wish_(wish) {}

  void offer(const main_loop& loop) {
    if (!offers(loop, problem_, device_)) return;
    if (wish_.has_tile() && &loop == wish_.loop) {
      const gemm_plan plan = loop.plan_for(wish_.tile, problem_, wish_);
      // A test's tile is taken as it is. A tuned one gives way where it does not suit.
      if (wish_.splits > 0 || suits(plan, problem_, device_, true)) {
        offer(plan, cost_of(plan, problem_.input(), device_));
        if (wish_.splits > 0 || !has_long_sums()) return;
      }
    }
    const auto offer_tile = [&](const gemm_plan& plan, const tile_cost& cost) {
      offer(plan, cost);
      // The copy of 8 bits is too slow for that.
      if (cost.traffic != nullptr && !is_byte(problem_.input())) offer_packed(plan, cost);
    };
    for_each_main_tile(loop, problem_, device_, wish_, offer_tile);
    if (!has_winner() || has_long_sums())
      for_each_tile(loop, loop.spare_tiles, problem_, device_, wish_, offer_tile);
  }

  [[nodiscard]] bool has_winner() const { return winner_.loop != nullptr; }
  [[nodiscard]] const gemm_plan& winner() const { return winner_; }

  /// Scratch cannot hold as many parts of the winner's tile as it needs.
  [[nodiscard]] bool has_long_sums() const { return best_.first > 1; }

 private:
  /// A factor whose lines straddle the cache's loads more slowly, and may repay a copy that the loop does not
  /// need.
  void offer_packed(const gemm_plan& plan, const tile_cost& cost) {
    for (const int sides : {1, 2, 3}) {
      const gemm_wish packing{.packs_a = sides != 2, .packs_b = sides != 1};
      if ((packing.packs_a && (plan.packs_a || problem_.a.cache_alignment == 128)) ||
          (packing.packs_b && (plan.packs_b || problem_.b.cache_alignment == 128)))
        continue;
      const gemm_plan packed = plan.loop->plan_for(plan.tile, problem_, packing);
      if (packed != plan) offer(packed, cost);
    }
  }

  /// Alone, and in pairs of groups.
  void offer(gemm_plan plan, tile_cost cost) {
    if (cost.step == 0) cost = reasoned_cost(plan.tile, problem_.element(), device_);
    plan.shares = wish_.shares;
    if (!can_pair(problem_, plan, device_)) plan.shares = sharing::none;
    offer_splits(plan, cost);
    if (wish_.splits > 0 || cost.traffic == nullptr) return;
    for (const sharing factor : {sharing::a, sharing::b}) {
      plan.shares = factor;
      if (can_pair(problem_, plan, device_)) offer_splits(plan, cost);
    }
  }

  void offer_splits(const gemm_plan& whole, const tile_cost& cost) {
    const int64_t units = standard_units(device_, wish_.lanes_per_unit);
    const auto weigh = [&](const gemm_plan& plan) {
      if (!keeps_pairs_together(plan)) return;
      const double cycles = estimate_cycles(problem_, plan, cost, units, launch_costs_of(device_)) *
                            (plan.tile == problem_.familiar ? 0.9 : 1);
      const std::pair score{wish_.splits > 0 ? 1 : excess_depth(problem_, plan), cycles};
      if ((has_winner() && score >= best_) || scratch_bytes(problem_, plan, device_) > problem_.room) return;
      best_ = score;
      winner_ = plan;
    };
    if (wish_.splits == 0) {
      const int64_t room = problem_.room - scratch_bytes(problem_, whole, device_);
      return for_each_split(problem_, whole, cost.resident, units, [&](const gemm_plan& plan) {
        weigh(with_short_sums(problem_, plan, room, units * cost.resident));
      });
    }
    const int64_t tiles = tiles_per_item(problem_, whole) * problem_.batch;
    weigh(with_split(whole, problem_.k, std::min(tiles, wish_.split_tiles), wish_.splits));
  }

  const gemm_problem& problem_;
  const device_facts& device_;
  const gemm_wish& wish_;
  gemm_plan winner_;
  std::pair<int64_t, double> best_;
};

inline gemm_plan plan_gemm_gpu(const gemm_problem& problem, const device_facts& device,
                               const gemm_wish& wish) {
  plan_contest contest{problem, device, wish};
  for (int number = last_open_loop(wish); number >= 0; --number) {
    const bool is_settled = wish.loop != nullptr && contest.has_winner() && !contest.has_long_sums();
    if (!is_settled && !main_loops[number]->is_for_cpus && !main_loops[number]->is_thin())
      contest.offer(*main_loops[number]);
  }
  if (!contest.has_winner() && problem.has_inner_scales()) return plan_thin(problem, device, wish);
  // The vendors' loops may lack the scratch to pack an 8-bit factor, and take none with a k of 0.
  if (!contest.has_winner() && problem.is_mixed() && wish.loop != &tiled_loop)
    return plan_gemm_gpu(problem, device, {.loop = &tiled_loop});
  if (!contest.has_winner()) {
    fail<unsupported>("gemm: no tile fits ", device.name, ", which has work-groups of ",
                      device.max_group_size, " and ", device.local_bytes, " bytes of local memory");
  }
  return contest.winner();
}

/// Halves the side with the larger packed factor, if only scratch keeps the product off the tensor cores and
/// parts that are still worth packing would fit.
inline halving choose_halving(const gemm_problem& problem, const device_facts& device,
                              const gemm_wish& wish) {
  bool has_packing_loop = false;
  for (const main_loop* loop : main_loops)
    has_packing_loop = has_packing_loop || (loop->is_vendors && !loop->is_thin() &&
                                            loop->packs_k_major != nullptr && offers(*loop, problem, device));
  if (!has_packing_loop || problem.form != output_form::whole) return halving::none;
  gemm_problem unlimited = problem;
  unlimited.room = largest_integer;
  const gemm_plan ideal = plan_gemm_gpu(unlimited, device, wish);
  if (!ideal.loop->is_vendors || !(ideal.packs_a || ideal.packs_b)) return halving::none;
  if (scratch_bytes(problem, ideal, device) <= problem.room) return halving::none;
  constexpr int64_t least_side = 512;
  gemm_problem part = problem;
  part.m = std::min(problem.m, least_side);
  part.n = std::min(problem.n, least_side);
  if (scratch_bytes(part, ideal, device) > problem.room) return halving::none;
  const int64_t a_bytes = problem.m > least_side ? packed_a(problem, ideal).bytes() : 0;
  const int64_t b_bytes = problem.n > least_side ? packed_b(problem, ideal).bytes() : 0;
  if (a_bytes + b_bytes == 0) return halving::none;
  return a_bytes > b_bytes ? halving::rows : halving::columns;
}

inline bool uses_cpu_loop(const device_facts& device, const gemm_wish& wish) {
  return wish.loop != nullptr ? wish.loop->is_for_cpus : wants_serial_shapes(device);
}

/// A pure function of its arguments, so that the same call always gives the same bits.
inline gemm_plan plan_gemm(const gemm_problem& problem, const device_facts& device,
                           const gemm_wish& wish = {}) {
  if (is_thin(problem, device, wish) ||
      (problem.has_inner_scales() && !has_vendors_loop(problem, device, wish)))
    return plan_thin(problem, device, wish);
  if (uses_cpu_loop(device, wish)) return plan_gemm_cpu(problem, device, wish);
  gemm_plan plan = plan_gemm_gpu(problem, device, wish);
  if (!plan.packs_a && !plan.packs_b) plan.halves = choose_halving(problem, device, wish);
  return plan;
}

inline gemm_wish wish_of(const kernel_parameters& tuned) {
  return {.loop = &tuned.loop(), .tile = tuned.tile(), .lanes_per_unit = tuned.lanes_per_unit};
}

inline std::string describe(const gemm_problem& problem, const gemm_plan& plan) {
  const gemm_tile& tile = plan.tile;
  std::string words = text("gemm ", facts_of(problem.a.format).name);
  if (problem.a.format != problem.b.format) words += text(" by ", facts_of(problem.b.format).name);
  words += text(" ", problem.a.is_k_major ? "T" : "N", problem.b.is_k_major ? "N " : "T ", problem.m, "x",
                problem.n, "x", problem.k);
  if (problem.batch > 1) words += text(" batch ", problem.batch);
  if (problem.form != output_form::whole) words += is_triangle(problem.form) ? " triangle" : " of windows";
  if (problem.output == element_format::residue) words += " of residues";
  if (plan.halves != halving::none) return words + ": in two halves, to keep to the scratch limit";
  words += text(": ", plan.loop->name, " ", tile.m, "x", tile.n, "x", tile.k, ", item ", tile.item_m, "x",
                tile.item_n);
  if (plan.math != math::standard)
    words += text(", ", plan.math == math::tf32 ? "tf32" : splitting_for(plan.math).name);
  if (tile.slices > 1) words += text(", ", tile.slices, " slices");
  if (plan.split_tiles > 0) words += text(", ", plan.split_tiles, " tiles split ", plan.splits, " ways");
  if (plan.round_tiles < plan.split_tiles) words += text(" in rounds of ", plan.round_tiles);
  if (plan.shares != sharing::none)
    words += plan.shares == sharing::a ? ", pairs share A" : ", pairs share B";
  if (plan.packs_a) words += ", A packed";
  if (plan.packs_b) words += ", B packed";
  return words;
}

}  // namespace gblas::detail
