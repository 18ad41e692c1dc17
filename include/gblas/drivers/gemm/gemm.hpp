#pragma once

#include <optional>

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/gemm/residue_product.hpp"
#include "gblas/drivers/gemm/self_check.hpp"
#include "gblas/runtime/rehearsal.hpp"

namespace gblas::detail {

/// Tuning is for the standard math, which a device with no other uses for all, and for factors that lie in
/// memory.
inline bool is_tunable(const gemm_problem& problem, const device_facts& device) {
  for (const main_loop* loop : main_loops) {
    if (problem.math != math::standard && problem.input() == element_format::f32 && loop->has_other_math &&
        is_open(*loop, device))
      return false;
  }
  return problem.form != output_form::images;
}

/// The time that the planner expects of a tuned tile, in percent of that of its own choice. A CPU's plans,
/// and thin products', have no estimate, and give 0.
inline double estimate_in_percent(const gemm_problem& problem, const device_facts& device,
                                  const kernel_parameters& tuned) {
  if (uses_cpu_loop(device, {}) || tuned.loop().is_for_cpus || tuned.loop().is_thin()) return 0;
  const auto cycles = [&](const gemm_wish& wish) {
    const gemm_plan plan = plan_gemm_gpu(problem, device, wish);
    return estimate_cycles(problem, plan, cost_of(plan, problem.input(), device),
                           standard_units(device, tuned.lanes_per_unit), launch_costs_of(device));
  };
  return 100 * cycles(wish_of(tuned)) / cycles({});
}

/// With no larger groups than the driver has taken for products of this format.
inline device_facts with_group_limit(queue_state& q, element_format input, device_facts device) {
  device.max_group_size = std::min(device.max_group_size, q.group_limit(kernel_family::gemm, input));
  return device;
}

inline gemm_plan plan_on(queue_state& q, const gemm_problem& problem, const device_facts& facts) {
  const device_facts device = with_group_limit(q, problem.input(), facts);
  if (problem.output == element_format::residue) return plan_planes(problem, device, q.forced);
  const tuning_entry* const tuned =
      q.forced.loop == nullptr && is_tunable(problem, device)
          ? q.entry_for(kernel_family::gemm, problem.input(), {problem.m, problem.n, problem.k})
          : nullptr;
  const bool takes_tuned =
      tuned != nullptr && tuned->values.loop().is_thin() == is_thin(problem, device) &&
      (tuned->excepted >> layout_number(problem) & 1) == 0 &&
      (tuned->within == 0 || estimate_in_percent(problem, device, tuned->values) <= tuned->within);
  gemm_plan plan = plan_gemm(problem, device, takes_tuned ? wish_of(tuned->values) : q.forced);
  plan.residues = plan_residues(problem, plan, device, q.forced);
  return plan;
}

/// The next call may overwrite it.
inline const gemm_plan& cached_plan(queue_state& q, const gemm_problem& problem) {
  return q.gemm_plans.get(problem, [&] { return plan_on(q, problem, q.facts); });
}

inline gemm_tile tile_for(queue_state& q, gemm_call call) {
  make_column_major(call);
  return cached_plan(q, problem_on(q, call)).tile;
}

/// Whether the product, run alone, would not be the plain one. A small one is not worth a plan to find out.
inline bool has_own_math(queue_state& q, gemm_call call) {
  const bool is_small =
      saturating_multiply(call.c.shape.rows * call.c.shape.cols, call.a.shape.cols) < 1 << 24;
  if (math_of(call, q.math) == math::standard || (is_small && !q.forced.insists())) return false;
  make_column_major(call);
  const gemm_plan plan = cached_plan(q, problem_on(q, call));
  return plan.math != math::standard || plan.halves != halving::none || plan.residues.most_moduli > 0;
}

/// Runs `steps` after the self-check of a vendor's main loop. Returns false if either failed with C
/// untouched. The queue gives that loop up for good only if it cannot be built or fails its self-check.
template <class Steps>
bool try_loop(queue_state& q, const gemm_problem& problem, const gemm_plan& plan, Steps&& steps) {
  bool has_written = false;
  try {
    if (plan.loop->is_vendors) require_self_check(q, plan, checked_format(problem));
    steps(has_written);
    return true;
  } catch (const error& failure) {
    if (!plan.loop->is_vendors || has_written) throw;
    const bool lasts = dynamic_cast<const driver_error*>(&failure) == nullptr;
    if (q.logs)
      log_line(lasts ? "giving up" : "this call skips", " the ", plan.loop->name, " loop: ", failure.what());
    if (lasts) q.give_up(*plan.loop);
    return false;
  }
}

/// The plan without this one's main loop, and without those that have been passed over already.
inline gemm_plan plan_without(queue_state& q, const gemm_problem& problem, const gemm_plan& plan,
                              unsigned& passed_over) {
  passed_over |= 1U << number_of(*plan.loop);
  device_facts others = q.facts;
  others.barred_loops |= passed_over;
  return plan_on(q, problem, others);
}

inline void run_plan(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                     const gemm_plan& plan, u32 gate, bool& has_written) {
  const split_product planned{q, call, problem, plan, gate | gate_of(plan)};
  if (gate_of(plan) == 0) return planned.enqueue(has_written);

  // Only the device knows whether the values can be split, so the plain product is enqueued too.
  gemm_problem unsplit = problem;
  unsplit.math = math::standard;
  gemm_plan plain_plan = cached_plan(q, unsplit);
  for (unsigned passed_over = 0; !try_loop(q, unsplit, plain_plan, [](bool&) {});)
    plain_plan = plan_without(q, unsplit, plain_plan, passed_over);
  const split_product plain{q, call, unsplit, plain_plan, gate | bit_if(true, gating::if_unsafe)};
  planned.enqueue(has_written);
  plain.enqueue(has_written);
}

inline void multiply_by_residues(queue_state& q, const gemm_call& call, const residue_plan& plan);

/// Under the flags of `gate`, and in `room` bytes of scratch.
inline void column_major_gemm(queue_state& q, const gemm_call& call, u32 gate, int64_t room) {
  const gemm_problem problem = problem_of(call, room, q.math);
  gemm_plan plan = cached_plan(q, problem);
  if (gate == 0 && plan.residues.most_moduli > 0) return multiply_by_residues(q, call, plan.residues);
  for (unsigned passed_over = 0; plan.halves == halving::none;) {
    if (try_loop(q, problem, plan,
                 [&](bool& has_written) { run_plan(q, call, problem, plan, gate, has_written); }))
      return;
    plan = plan_without(q, problem, plan, passed_over);
  }
  if (q.logs) log_line(describe(problem, plan));
  const int64_t extent = plan.halves == halving::rows ? problem.m : problem.n;
  const int64_t first_half = round_up(extent / 2, 256);
  column_major_gemm(q, part_of(call, plan.halves, 0, first_half), gate, room);
  column_major_gemm(q, part_of(call, plan.halves, first_half, extent - first_half), gate, room);
}

/// Only the device knows whether its guard takes residues, so the product is also enqueued without them.
inline void multiply_one_turn(queue_state& q, gemm_call turn, const residue_plan& plan) {
  const auto multiply = [&](const gemm_call& product, u32 gate, int64_t room) {
    with_fallback(q, kernel_family::gemm, product.a.format,
                  [&] { column_major_gemm(q, product, gate, room); });
  };
  const gemm_problem problem = problem_on(q, turn);
  std::optional<residue_product> residues;
  try {
    residues.emplace(q, turn, problem, plan);
  } catch (const error& failure) {
    if (q.logs) log_line("this call skips residues: ", failure.what());
    turn.math = math::standard;
    return multiply(turn, 0, problem.room);
  }
  residues->enqueue([&](const gemm_call& planes, int64_t room) { multiply(planes, 0, room); });
  multiply(turn, bit_if(true, gating::if_refused), problem.room);
}

inline void multiply_by_residues(queue_state& q, const gemm_call& call, const residue_plan& plan) {
  const auto multiply = [&] {
    for (int64_t first = 0; first < call.a.shape.cols; first += plan.depth) {
      const int64_t depth = std::min(plan.depth, call.a.shape.cols - first);
      gemm_call turn = call;
      turn.a = columns_at(call.a, first, depth);
      turn.b = rows_at(call.b, first, depth);
      if (first > 0) turn.beta = {.value = 1};
      multiply_one_turn(q, std::move(turn), plan);
    }
  };
  // Its seven kernels would else be built one after another.
  if (!q.stream.has_built(residue_kernels{q, problem_on(q, call)}.split)) rehearse(q, multiply);
  multiply();
}

/// It takes the call apart, which spares a small product the time of a copy.
inline void gemm(queue_state& q, gemm_call&& call) {
  if (call.a.shape.cols == 0) call.alpha = {};  // An empty sum stays 0 even for an infinite alpha.
  if (call.c.empty() || (!call.is_fused() && call.alpha.is_known_to_be(0) && call.beta.is_known_to_be(1)))
    return;
  make_column_major(call);
  with_fallback(q, kernel_family::gemm, input_of(call.a.format, call.b.format),
                [&] { column_major_gemm(q, call, 0, q.scratch.room()); });
}

inline void gemm(queue_state& q, const gemm_call& call) { gemm(q, gemm_call{call}); }

}  // namespace gblas::detail
