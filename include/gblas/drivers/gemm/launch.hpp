#pragma once

#include <algorithm>
#include <bit>

#include "gblas/drivers/gemm/packing.hpp"
#include "gblas/drivers/gemm/plan.hpp"
#include "gblas/drivers/gemm/programs.hpp"

namespace gblas::detail {

inline gemm_output_key output_key(const gemm_call& call, gating gate, bool is_in_rounds) {
  const element_facts& stored = facts_of(call.output);
  const int ends = 1 << std::countr_zero(static_cast<unsigned>(call.c.shape.rows % 16 * stored.bytes) | 16U);
  const int alignment = std::min(line_alignment(call.c), ends);
  const bool has_whole_runs = alignment >= stored.run() * stored.bytes && !is_triangle(call.form);
  return {call.input,
          call.output,
          has_whole_runs ? alignment : 0,
          call.bias.along,
          call.bias.along == bias_axis::none ? call.output : call.bias.kind,
          call.activation,
          gate,
          call.form,
          is_in_rounds};
}

/// One plan's commands. Making it builds the kernels that write C, so that a failed build cannot leave C half
/// done.
class gemm_launch {
 public:
  gemm_launch(queue_state& q, const gemm_call& call, const gemm_problem& problem, const gemm_plan& plan,
              gating gate)
      : q_(q), call_(call), problem_(problem), plan_(plan), gate_(gate) {
    if (q.logs)
      log_line(describe(problem, plan),
               gate == gating::if_pieces_are_unsafe ? ", if the values are too large to split" : "");
    const gemm_output_key out = own_output_key();
    main_loop_ = q.kernels.get(main_loop_key(out, problem, plan, q.facts));
    if (plan.split_tiles > 0) q.kernels.get(gemm_key(gemm_reduce_source, out, reduce_group_size()));
  }

  /// Sets `has_written` once a command that writes C is enqueued.
  void enqueue(bool& has_written) const {
    gemm_parameters parameters = parameters_of(q_, call_, problem_, plan_);
    if (gate_ == gating::if_pieces_are_safe) q_.gate.renew(q_.context(), q_.stream);
    parameters.gate = q_.gate.buffer();
    parameters.scratch = q_.reserve_scratch(scratch_bytes(problem_, plan_, q_.facts));
    const int64_t free_scratch = pack_factors(q_, problem_, plan_, parameters);

    const int64_t per_item = tiles_per_item(problem_, plan_.tile);
    const int64_t tiles = per_item * problem_.batch;
    const int64_t whole_tiles = tiles - plan_.split_tiles;
    const int64_t at_once = tiles_at_once();
    for (int64_t first = 0; first < tiles; first += at_once) {
      const int64_t count = std::min(at_once, tiles - first);
      const int64_t whole = std::clamp<int64_t>(whole_tiles - first, 0, count);
      parameters.problem.first_item = first / per_item;
      parameters.problem.first_tile = static_cast<cl_uint>(first % per_item);
      parameters.problem.whole_tiles = static_cast<cl_uint>(whole);
      parameters.problem.split_tiles = static_cast<cl_uint>(count - whole);
      enqueue_main_loop(parameters, free_scratch);
      has_written = true;
      ++q_.writes;
      if (whole < count)
        with_fallback(q_, kernel_family::gemm, problem_.input, [&] { enqueue_reduce(parameters); });
    }
  }

 private:
  [[nodiscard]] int64_t tiles_at_once() const { return std::min(plan_.round_tiles, most_tiles_per_launch); }

  [[nodiscard]] gemm_output_key own_output_key() const {
    return output_key(call_, gate_, tiles_per_item(problem_, plan_.tile) * problem_.batch > tiles_at_once());
  }

  void enqueue_main_loop(gemm_parameters& parameters, int64_t free_scratch) const {
    const int64_t compute_units = q_.facts.compute_units;
    if (plan_.path == gemm_path::cpu) {
      const int64_t workspace = cpu_workspace_bytes(plan_.tile, facts_of(problem_.input));
      // A few groups a core let the runtime even out cores that are busy with something else.
      const int64_t groups = std::clamp<int64_t>((q_.scratch_room() - free_scratch) / workspace, 1,
                                                 std::min(parameters.units(), 4 * compute_units));
      parameters.scratch = q_.reserve_scratch(free_scratch + groups * workspace);
      return parameters.launch(q_, main_loop_, groups, 1, free_scratch, workspace);
    }
    const int group_size = group_size_of(plan_.path, plan_.tile);
    if (plan_.path == gemm_path::wgmma) {
      // No more groups than the rounds need: those in flight then share more of their factors in cache.
      const int64_t rounds = ceil_div(parameters.units(), compute_units);
      const int64_t groups = plan_.split_tiles > 0 ? std::min(parameters.units(), compute_units)
                                                   : ceil_div(parameters.units(), rounds);
      return parameters.launch(q_, main_loop_, groups, group_size, free_scratch);
    }
    if (call_.window != nullptr)
      return parameters.launch(q_, main_loop_, parameters.units(), group_size,
                               window_argument{*call_.window});
    parameters.launch(q_, main_loop_, parameters.units(), group_size);
  }

  [[nodiscard]] int reduce_group_size() const {
    return as_int(power_below(std::min(256, q_.group_limit(kernel_family::gemm, problem_.input))));
  }

  void enqueue_reduce(const gemm_parameters& parameters) const {
    const int group_size = reduce_group_size();
    cl_kernel kernel = q_.kernels.get(gemm_key(gemm_reduce_source, own_output_key(), group_size));
    const int64_t most_teams = std::max(group_size / 8, 1);
    const auto teams = std::bit_ceil(static_cast<cl_uint>(std::min(ceil_div(plan_.splits, 8), most_teams)));
    const int64_t runs =
        plan_.tile.m * std::min<int64_t>(plan_.tile.n, problem_.n) / facts_of(problem_.input).run();
    const auto groups_per_tile = static_cast<cl_uint>(ceil_div(runs * teams, group_size));
    parameters.launch(q_, kernel, int64_t{parameters.problem.split_tiles} * groups_per_tile, group_size,
                      teams, groups_per_tile);
  }

  queue_state& q_;
  const gemm_call& call_;
  const gemm_problem& problem_;
  const gemm_plan& plan_;
  gating gate_;
  cl_kernel main_loop_ = nullptr;
};

}  // namespace gblas::detail
