#pragma once

#include "gblas/drivers/gemm/self_check.hpp"

namespace gblas::detail {

/// Tuning is for the standard math, which a device with no other uses for all, and for factors that lie in
/// memory.
inline bool is_tunable(const gemm_problem& problem, const device_facts& device) {
  for (const main_loop* loop : main_loops) {
    if (problem.math != math::standard && loop->has_other_math && is_open(*loop, device)) return false;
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
  const tuning_entry* const tuned =
      q.forced.loop == nullptr && is_tunable(problem, device)
          ? q.entry_for(kernel_family::gemm, problem.input(), {problem.m, problem.n, problem.k})
          : nullptr;
  const bool takes_tuned =
      tuned != nullptr && tuned->values.loop().is_thin() == is_thin(problem, device) &&
      (tuned->excepted >> layout_number(problem) & 1) == 0 &&
      (tuned->within == 0 || estimate_in_percent(problem, device, tuned->values) <= tuned->within);
  return plan_gemm(problem, device, takes_tuned ? wish_of(tuned->values) : q.forced);
}

/// The next call may overwrite it.
inline const gemm_plan& cached_plan(queue_state& q, const gemm_problem& problem) {
  return q.gemm_plans.get(problem, [&] { return plan_on(q, problem, q.facts); });
}

inline gemm_tile tile_for(queue_state& q, gemm_call call) {
  make_column_major(call);
  return cached_plan(q, problem_of(call, q.scratch.room())).tile;
}

/// Runs `steps` after the self-check of a vendor's main loop. Returns false if either failed with C
/// untouched. The queue gives that loop up for good only if it cannot be built or fails its self-check.
template <class Steps>
bool try_loop(queue_state& q, const gemm_problem& problem, const gemm_plan& plan, Steps&& steps) {
  bool has_written = false;
  try {
    if (plan.loop->is_vendors) require_self_check(q, plan, problem.input());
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
                     const gemm_plan& plan, bool& has_written) {
  const split_product planned{q, call, problem, plan, gate_of(plan)};
  if (gate_of(plan) == gating::none) return planned.enqueue(has_written);

  // Only the device knows whether the values can be split, so the plain product is enqueued too.
  gemm_problem unsplit = problem;
  unsplit.math = math::standard;
  unsplit.finishing = std::max(problem.finishing, finishing::general);
  gemm_plan plain_plan = cached_plan(q, unsplit);
  for (unsigned passed_over = 0; !try_loop(q, unsplit, plain_plan, [](bool&) {});)
    plain_plan = plan_without(q, unsplit, plain_plan, passed_over);
  const split_product plain{q, call, unsplit, plain_plan, gating::if_unsafe};
  planned.enqueue(has_written);
  plain.enqueue(has_written);
}

inline void column_major_gemm(queue_state& q, const gemm_call& call) {
  const gemm_problem problem = problem_of(call, q.scratch.room());
  gemm_plan plan = cached_plan(q, problem);
  for (unsigned passed_over = 0; plan.halves == halving::none;) {
    if (try_loop(q, problem, plan, [&](bool& has_written) { run_plan(q, call, problem, plan, has_written); }))
      return;
    plan = plan_without(q, problem, plan, passed_over);
  }
  if (q.logs) log_line(describe(problem, plan));
  const int64_t extent = plan.halves == halving::rows ? problem.m : problem.n;
  const int64_t first_half = round_up(extent / 2, 256);
  column_major_gemm(q, part_of(call, plan.halves, 0, first_half));
  column_major_gemm(q, part_of(call, plan.halves, first_half, extent - first_half));
}

/// It takes the call apart, which spares a small product the time of a copy.
inline void gemm(queue_state& q, gemm_call&& call) {
  if (call.a.shape.cols == 0) call.alpha = {};  // An empty sum stays 0 even for an infinite alpha.
  if (call.c.empty() || (!call.is_fused() && call.alpha.is_known_to_be(0) && call.beta.is_known_to_be(1)))
    return;
  make_column_major(call);
  with_fallback(q, kernel_family::gemm, input_of(call.a.format, call.b.format),
                [&] { column_major_gemm(q, call); });
}

inline void gemm(queue_state& q, const gemm_call& call) { gemm(q, gemm_call{call}); }

}  // namespace gblas::detail
