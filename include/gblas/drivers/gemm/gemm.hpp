#pragma once

#include "gblas/drivers/gemm/self_check.hpp"

namespace gblas::detail {

/// With the queue's tuning, which is for the standard math and for factors that lie in memory.
inline gemm_plan plan_on(queue_state& q, const gemm_problem& problem, device_facts device) {
  const bool is_tunable = !q.gemm_wish.path && problem.form != output_form::images &&
                          (problem.math == math::standard || !has_wgmma(device));
  const tuning_entry* const tuned =
      is_tunable ? q.entry_for(kernel_family::gemm, problem.input, {problem.m, problem.n, problem.k})
                 : nullptr;
  device.max_group_size = std::min(device.max_group_size, q.group_limit(kernel_family::gemm, problem.input));
  return plan_gemm(problem, device, q.scratch_room(),
                   tuned != nullptr ? wish_of(tuned->values) : q.gemm_wish);
}

inline gemm_plan cached_plan(queue_state& q, const gemm_problem& problem) {
  return q.gemm_plans.get(problem, [&] { return plan_on(q, problem, q.facts); });
}

inline gemm_tile tile_for(queue_state& q, gemm_call call) {
  make_column_major(call);
  return cached_plan(q, problem_of(call, q.is_staging)).tile;
}

inline void launch_gemm(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                        const gemm_plan& plan, bool& has_written) {
  if (plan.math != math::split) return gemm_launch{q, call, problem, plan, gating::none}.enqueue(has_written);

  // Only the device knows whether the values can be split, so the plain product is enqueued too.
  gemm_problem as_floats = problem;
  as_floats.math = math::standard;
  const gemm_plan plain = cached_plan(q, as_floats);
  const gemm_launch from_pieces{q, call, problem, plan, gating::if_pieces_are_safe};
  const gemm_launch from_floats{q, call, as_floats, plain, gating::if_pieces_are_unsafe};
  from_pieces.enqueue(has_written);
  from_floats.enqueue(has_written);
}

/// Returns false, with C untouched, if the plan is a vendor's and it failed. The queue gives that path up for
/// good only if it cannot be built or fails its trial.
inline bool try_plan(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                     const gemm_plan& plan) {
  bool has_written = false;
  try {
    if (is_vendor_path(plan.path)) require_passed_trial(q, plan, problem.input);
    launch_gemm(q, call, problem, plan, has_written);
  } catch (const error& failure) {
    if (!is_vendor_path(plan.path) || has_written) throw;
    const bool lasts = dynamic_cast<const opencl_error*>(&failure) == nullptr;
    if (q.logs)
      log_line(lasts ? "giving up" : "this call skips", " the ", name_of(plan.path),
               " path: ", failure.what());
    if (lasts) q.give_up(plan.path);
  }
  return has_written;
}

inline void column_major_gemm(queue_state& q, const gemm_call& call) {
  const gemm_problem problem = problem_of(call, q.is_staging);
  gemm_plan plan = cached_plan(q, problem);
  while (plan.halves == halving::none) {
    if (try_plan(q, call, problem, plan)) return;
    device_facts without = q.facts;
    without.allows_wgmma = false;
    without.allows_mma = without.allows_mma && plan.path != gemm_path::mma;
    plan = plan_on(q, problem, without);
  }
  if (q.logs) log_line(describe(problem, plan));
  const int64_t extent = plan.halves == halving::rows ? problem.m : problem.n;
  const int64_t first_half = round_up(extent / 2, 256);
  column_major_gemm(q, part_of(call, plan.halves, 0, first_half));
  column_major_gemm(q, part_of(call, plan.halves, first_half, extent - first_half));
}

inline void gemm(queue_state& q, gemm_call call) {
  if (call.a.shape.cols == 0) call.alpha = {};  // An empty sum stays 0 even for an infinite alpha.
  const bool is_plain = call.bias.along == bias_axis::none && call.activation == activation::none;
  if (call.c.empty() || (is_plain && call.alpha.is_known_to_be(0) && call.beta.is_known_to_be(1))) return;
  make_column_major(call);
  with_fallback(q, kernel_family::gemm, call.input, [&] { column_major_gemm(q, call); });
}

}  // namespace gblas::detail
