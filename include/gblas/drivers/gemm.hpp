#pragma once

#include <algorithm>
#include <bit>

#include "gblas/drivers/copy2d.hpp"
#include "gblas/drivers/gemm_arguments.hpp"
#include "gblas/drivers/gemm_plan.hpp"
#include "gblas/drivers/gemm_programs.hpp"

namespace gblas::detail {

/// Copies a factor to scratch at `start` bytes with one line for each k, and points its arguments there.
inline void pack_factor(queue_state& q, const gemm_problem& problem, const factor_layout& factor,
                        int64_t extent, cl_mem scratch, int64_t start, cl_mem& buffer,
                        placement_argument& where) {
  const element_facts& type = facts_of(problem.input);
  const placement_argument packed{.offset = start / type.bytes, .ld = packed_ld(extent, type)};
  const copy2d_job job{.element_bytes = type.bytes,
                       .length = factor.is_k_major ? problem.k : extent,
                       .lines = factor.is_k_major ? extent : problem.k,
                       .transposes = factor.is_k_major};
  copy2d(q, job, {buffer, where}, {scratch, packed}, nullptr);
  buffer = scratch;
  where = packed;
}

/// Calls `launch` for as many items of the batch at a time as one launch can number.
template <class Launch>
void for_each_launch(const gemm_problem& problem, const gemm_plan& plan, gemm_parameters& parameters,
                     Launch&& launch) {
  const int64_t tiles = tiles_per_item(problem, plan.tile);
  const int64_t items = std::max<int64_t>(most_tiles_per_launch / tiles, 1);
  for (int64_t first = 0; first < problem.batch; first += items) {
    parameters.problem.first_item = first;
    parameters.problem.whole_tiles =
        static_cast<cl_uint>(std::min(items, problem.batch - first) * tiles - plan.split_tiles);
    launch();
  }
}

inline void launch_tiled(queue_state& q, const gemm_problem& problem, const gemm_plan& plan,
                         const gemm_output_key& out, gemm_parameters& parameters) {
  cl_kernel kernel = q.kernels.get(gemm_tiled_key(out, problem, plan, q.facts));
  const int64_t a_start = partial_bytes(problem, plan);
  const int64_t b_start = a_start + (plan.packs_a ? packed_bytes(problem.m, problem) : 0);
  cl_mem scratch = parameters.scratch = q.reserve_scratch(scratch_bytes(problem, plan));
  if (plan.packs_a)
    pack_factor(q, problem, problem.a, problem.m, scratch, a_start, parameters.a, parameters.problem.a);
  if (plan.packs_b)
    pack_factor(q, problem, problem.b, problem.n, scratch, b_start, parameters.b, parameters.problem.b);
  for_each_launch(problem, plan, parameters,
                  [&] { parameters.launch(q, kernel, parameters.units(), group_size_of(plan.tile)); });
}

inline void launch_cpu(queue_state& q, const gemm_problem& problem, const gemm_plan& plan,
                       const gemm_output_key& out, gemm_parameters& parameters) {
  cl_kernel kernel = q.kernels.get(gemm_cpu_key(out, problem, plan.tile));
  const int64_t start = partial_bytes(problem, plan);
  const int64_t workspace = cpu_workspace_bytes(plan.tile, facts_of(problem.input));
  for_each_launch(problem, plan, parameters, [&] {
    // A few groups a core let the runtime even out cores that are busy with something else.
    const int64_t wanted = std::min(parameters.units(), 4 * int64_t{q.facts.compute_units});
    const int64_t groups = std::clamp<int64_t>((q.scratch_limit - start) / workspace, 1, wanted);
    parameters.scratch = q.reserve_scratch(start + groups * workspace);
    parameters.launch(q, kernel, groups, 1, start, workspace);
  });
}

inline void launch_reduce(queue_state& q, cl_kernel kernel, const gemm_problem& problem,
                          const gemm_plan& plan, const gemm_parameters& parameters) {
  const int group_size = streaming_group_size(q.facts);
  const int64_t most_teams = std::max(group_size / 8, 1);
  const auto teams = std::bit_ceil(static_cast<cl_uint>(std::min(ceil_div(plan.splits, 8), most_teams)));
  const int64_t runs =
      plan.tile.m * std::min<int64_t>(plan.tile.n, problem.n) / facts_of(problem.input).run();
  const auto groups_per_tile = static_cast<cl_uint>(ceil_div(runs * teams, group_size));
  parameters.launch(q, kernel, plan.split_tiles * groups_per_tile, group_size, teams, groups_per_tile);
}

inline void launch_gemm(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                        const gemm_plan& plan) {
  if (q.logs) log_line(describe(problem, plan));
  const element_facts& stored = facts_of(call.output);
  const gemm_output_key out{call.input, call.output,
                            loads_runs({false, line_alignment(call.c)}, problem.m, stored)};
  // Built first, so that a failure cannot leave C half written.
  cl_kernel reduce = plan.split_tiles > 0
                         ? q.kernels.get(gemm_key(gemm_reduce_source, out, streaming_group_size(q.facts)))
                         : nullptr;
  gemm_parameters parameters = parameters_of(q, call, problem, plan);
  if (plan.path == gemm_path::cpu) {
    launch_cpu(q, problem, plan, out, parameters);
  } else {
    launch_tiled(q, problem, plan, out, parameters);
  }
  if (reduce != nullptr) launch_reduce(q, reduce, problem, plan, parameters);
}

inline void gemm(queue_state& q, gemm_call call) {
  if (call.a.shape.cols == 0) call.alpha = {};  // An empty sum stays 0 even for an infinite alpha.
  if (call.c.empty() || (call.alpha.is_known_to_be(0) && call.beta.is_known_to_be(1))) return;
  make_column_major(call);
  const gemm_problem problem = problem_of(call);
  const auto planner = [&] { return plan_gemm(problem, q.facts, q.scratch_limit, q.gemm_wish); };
  launch_gemm(q, call, problem, q.gemm_plans.get(problem, planner));
}

}  // namespace gblas::detail
