#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gblas/drivers/gemm/cost.hpp"
#include "gblas/drivers/gemm/long_sums.hpp"
#include "gblas/drivers/gemm/paths.hpp"
#include "gblas/drivers/gemm/plan_cpu.hpp"

namespace gblas::detail {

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

/// Of the plans offered that keep to the scratch limit, and then to short sums, the one of least estimated
/// time.
class plan_contest {
 public:
  plan_contest(const gemm_problem& problem, const device_facts& device, int64_t scratch_limit,
               const gemm_override& wish)
      : problem_(problem), device_(device), scratch_limit_(scratch_limit), wish_(wish) {}

  void offer(gemm_path path) {
    const std::optional<gemm_plan> start = plan_path(path, problem_, device_, scratch_limit_, wish_);
    if (!start) return;
    // A test's tile is taken as it is. A tuned one gives way where it does not suit.
    if (wish_.tile && path == wish_.path &&
        (wish_.splits || suits(*wish_.tile, *start, problem_, device_, true))) {
      gemm_plan plan = *start;
      plan.tile = *wish_.tile;
      offer(plan, {plan.tile, cost_of(plan, problem_.input, device_)});
      if (wish_.splits || !has_long_sums()) return;
    }
    const auto offer_all = [&](std::span<const tile_choice> choices) {
      for (const tile_choice& choice : choices) {
        if (suits(choice.tile, *start, problem_, device_)) offer(*start, choice);
      }
    };
    if (is_vendor_path(path) || device_.vendor == vendor::nvidia)
      offer_all(choices_for(*start, problem_.input, problem_.form));
    if (!is_vendor_path(path) && (!winner_ || has_long_sums())) offer_all(generic_tiles);
  }

  [[nodiscard]] const std::optional<gemm_plan>& winner() const { return winner_; }

  /// Scratch cannot hold as many parts of the winner's tile as it needs.
  [[nodiscard]] bool has_long_sums() const { return best_.first > 1; }

 private:
  void offer(gemm_plan whole, tile_choice choice) {
    if (choice.cost.step == 0) choice.cost = reasoned_cost(choice.tile, facts_of(problem_.input));
    const int64_t units = standard_units(device_, wish_.lanes_per_unit);
    const auto weigh = [&](const gemm_plan& plan) {
      const double cycles =
          estimate_cycles(problem_, plan, choice.cost, units) * (plan.tile == problem_.familiar ? 0.9 : 1);
      const std::pair score{wish_.splits ? 1 : excess_depth(problem_, plan), cycles};
      if ((winner_ && score >= best_) || scratch_bytes(problem_, plan, device_) > scratch_limit_) return;
      best_ = score;
      winner_ = plan;
    };
    whole.tile = choice.tile;
    if (!wish_.splits) {
      const int64_t room = scratch_limit_ - scratch_bytes(problem_, whole, device_);
      return for_each_split(problem_, whole, choice.cost.resident, units, [&](const gemm_plan& plan) {
        weigh(with_short_sums(problem_, plan, room, units * choice.cost.resident));
      });
    }
    const int64_t tiles = tiles_per_item(problem_, choice.tile) * problem_.batch;
    weigh(with_split(whole, problem_.k, std::min(tiles, wish_.split_tiles), *wish_.splits));
  }

  const gemm_problem& problem_;
  const device_facts& device_;
  int64_t scratch_limit_;
  const gemm_override& wish_;
  std::optional<gemm_plan> winner_;
  std::pair<int64_t, double> best_;
};

inline gemm_plan plan_gemm_gpu(const gemm_problem& problem, const device_facts& device, int64_t scratch_limit,
                               const gemm_override& wish) {
  plan_contest contest{problem, device, scratch_limit, wish};
  for (const gemm_path path : {gemm_path::wgmma, gemm_path::mma, gemm_path::tiled}) {
    if (!wish.path || (path <= *wish.path && (!contest.winner() || contest.has_long_sums())))
      contest.offer(path);
  }
  if (!contest.winner()) {
    fail<unsupported>("gemm: no tile fits ", device.name, ", which has work-groups of ",
                      device.max_group_size, " and ", device.local_bytes, " bytes of local memory");
  }
  return *contest.winner();
}

/// Halves the side with the larger packed factor, if only scratch keeps the product off the tensor cores and
/// pieces that are still worth packing would fit.
inline halving choose_halving(const gemm_problem& problem, const device_facts& device, int64_t scratch_limit,
                              const gemm_override& wish) {
  const gemm_plan ideal = plan_gemm_gpu(problem, device, largest_integer, wish);
  if (problem.form != output_form::whole || !is_vendor_path(ideal.path) || !(ideal.packs_a || ideal.packs_b))
    return halving::none;
  constexpr int64_t least_side = 512;
  gemm_problem piece = problem;
  piece.m = std::min(problem.m, least_side);
  piece.n = std::min(problem.n, least_side);
  if (scratch_bytes(piece, ideal, device) > scratch_limit) return halving::none;
  const int64_t a_bytes = problem.m > least_side ? packed_a(problem, ideal).bytes() : 0;
  const int64_t b_bytes = problem.n > least_side ? packed_b(problem, ideal).bytes() : 0;
  if (a_bytes + b_bytes == 0) return halving::none;
  return a_bytes > b_bytes ? halving::rows : halving::columns;
}

inline bool is_cpu_path(const device_facts& device, const gemm_override& wish) {
  return wish.path ? wish.path == gemm_path::cpu : device.is_cpu;
}

/// A pure function of its arguments, so that the same call always gives the same bits.
inline gemm_plan plan_gemm(const gemm_problem& problem, const device_facts& device, int64_t scratch_limit,
                           const gemm_override& wish = {}) {
  if (is_cpu_path(device, wish)) return plan_gemm_cpu(problem, device, scratch_limit, wish);
  gemm_plan plan = plan_gemm_gpu(problem, device, scratch_limit, wish);
  if (!is_vendor_path(plan.path) && device.compute_capability > 0)
    plan.halves = choose_halving(problem, device, scratch_limit, wish);
  return plan;
}

inline gemm_override wish_of(const kernel_parameters& tuned) {
  return {.path = tuned.path(), .tile = tuned.tile(), .lanes_per_unit = tuned.lanes_per_unit};
}

constexpr std::string_view name_of(gemm_path path) {
  constexpr std::array names{"tiled", "cpu", "mma", "wgmma"};
  return names[static_cast<std::size_t>(path)];
}

inline std::string describe(const gemm_problem& problem, const gemm_plan& plan) {
  const gemm_tile& tile = plan.tile;
  std::string words = text("gemm ", facts_of(problem.input).name, " ", problem.a.is_k_major ? "T" : "N",
                           problem.b.is_k_major ? "N " : "T ", problem.m, "x", problem.n, "x", problem.k);
  if (problem.batch > 1) words += text(" batch ", problem.batch);
  if (problem.form != output_form::whole) words += is_triangle(problem.form) ? " triangle" : " of windows";
  if (plan.halves != halving::none) return words + ": in two halves, to keep to the scratch limit";
  words += text(": ", name_of(plan.path), " ", tile.m, "x", tile.n, "x", tile.k, ", item ", tile.item_m, "x",
                tile.item_n);
  if (plan.math != math::standard) words += plan.math == math::split ? ", bfloat16 pieces" : ", tf32";
  if (tile.slices > 1) words += text(", ", tile.slices, " slices");
  if (plan.split_tiles > 0) words += text(", ", plan.split_tiles, " tiles split ", plan.splits, " ways");
  if (plan.round_tiles < plan.split_tiles) words += text(" in rounds of ", plan.round_tiles);
  if (plan.packs_a) words += ", A packed";
  if (plan.packs_b) words += ", B packed";
  return words;
}

}  // namespace gblas::detail
