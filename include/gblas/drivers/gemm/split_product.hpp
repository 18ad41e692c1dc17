#pragma once

// Every product runs in three steps, of which a plan may leave out the first and the last. It splits the
// factors into pieces in scratch, or packs them there as one piece; multiplies on a main loop; and recombines
// the partial sums that this leaves.

#include <algorithm>

#include "gblas/drivers/gemm/arguments.hpp"
#include "gblas/drivers/gemm/plan.hpp"
#include "gblas/drivers/gemm/split_factors.hpp"
#include "gblas/drivers/gemm/tensors.hpp"
#include "gblas/drivers/window/geometry.hpp"
#include "gblas/kernels/gemm/reduce.hpp"

namespace gblas::detail {

/// One serves all the layouts of the factors and of C.
inline kernel_variant recombiner_for(queue_state& q, gemm_key key, element_format input) {
  key.a_format = key.b_format = input;
  return kernels::gemm_reduce_kernel.with(
      for_any_output(key), {.group_size = helper_group_size(q, input), .has_clusters = q.facts.has_clusters});
}

/// One plan's commands. Making it builds the kernels that write C, so that a failed build cannot leave C half
/// done.
class split_product {
 public:
  split_product(queue_state& q, const gemm_call& call, const gemm_problem& problem, const gemm_plan& plan,
                u32 gate)
      : q_(q),
        call_(call),
        problem_(problem),
        plan_(plan),
        gate_(gate),
        tiles_per_item_(tiles_per_item(problem, plan)) {
    if (q.logs)
      log_line(describe(problem, plan), is_under(gating::if_unsafe) ? ", if the values are too large to split"
                                        : is_under(gating::if_refused) ? ", if the guard refuses residues"
                                                                       : "");
    gemm_problem as_found = plan.packs_a || plan.packs_b ? after_packing(problem, plan) : problem;
    if (gate != 0 || tiles() > tiles_at_once())
      as_found.finishing = std::max(as_found.finishing, finishing::general);
    key_ = key_of(as_found);
    layouts_ = layout_flags(as_found);
    main_loop_ = &q.stream.prepare(for_call(plan.loop->variant(key_, as_found, plan, q.facts), call));
    if (plan.split_tiles > 0) recombiner();
  }

  /// Sets `has_written` once a command that writes C is enqueued.
  void enqueue(bool& has_written) const {
    gemm_arguments arguments = arguments_of(q_, call_, problem_, plan_);
    if (is_under(gating::if_safe)) q_.gate.renew(q_.stream);
    arguments.job.flags |= layouts_;
    arguments.job.gate = gate_;
    // Each buffer adds to a launch's time.
    if (gate_ != 0) arguments.gate = q_.gate.words();
    if (const int64_t bytes = needed_scratch(); bytes > 0) arguments.scratch = q_.scratch.reserve(bytes);

    memory free = arguments.scratch.plus(partial_bytes(problem_, plan_));
    if (plan_.packs_a || plan_.packs_b) split_factors(q_, problem_, plan_, arguments, free);

    const int64_t whole_tiles = tiles() - plan_.split_tiles;
    for (int64_t first = 0; first < tiles(); first += tiles_at_once()) {
      const int64_t count = std::min(tiles_at_once(), tiles() - first);
      const int64_t whole = std::clamp<int64_t>(whole_tiles - first, 0, count);
      arguments.job.first_item = first > 0 ? first / tiles_per_item_ : 0;
      arguments.job.first_tile = static_cast<u32>(first - arguments.job.first_item * tiles_per_item_);
      arguments.job.whole_tiles = static_cast<u32>(whole);
      arguments.job.split_tiles = static_cast<u32>(count - whole);
      if (whole < count) arguments.job.tiles_per_part = divisor_of(count - whole);
      multiply(arguments, free.offset());
      has_written = true;
      ++q_.writes;
      if (whole < count)
        with_fallback(q_, kernel_family::gemm, problem_.input(), [&] { recombine(arguments); });
    }
  }

 private:
  [[nodiscard]] bool is_under(gating condition) const { return (gate_ & bit_if(true, condition)) != 0; }
  [[nodiscard]] int64_t tiles() const { return tiles_per_item_ * problem_.batch; }
  [[nodiscard]] int64_t tiles_at_once() const { return std::min(plan_.round_tiles, most_tiles_per_launch); }

  [[nodiscard]] int64_t needed_scratch() const {
    if (!plan_.loop->is_for_cpus) return scratch_bytes(problem_, plan_, q_.facts);
    const int64_t first = first_workspace(problem_, plan_);
    const int64_t units = tiles() + plan_.split_tiles * (plan_.splits - 1);
    return first + grid(units, first).groups * workspace_bytes(problem_, plan_);
  }

  [[nodiscard]] loop_grid grid(int64_t units, int64_t first_free) const {
    return plan_.loop->grid(units, problem_.room - first_free, problem_, plan_, q_.facts);
  }

  void multiply(const gemm_arguments& arguments, int64_t first_free) const {
    launch_command command = arguments.launch(*main_loop_, grid(arguments.units(), first_free));
    if (const int64_t workspace = workspace_bytes(problem_, plan_); workspace > 0) {
      command.arguments.add(first_free);
      command.arguments.add(workspace);
    }
    if (plan_.loop->reads_tensors) {
      command.arguments.add(tensor_of(arguments.job, plan_, call_.a, true));
      command.arguments.add(tensor_of(arguments.job, plan_, call_.b, false));
      command.tensors = 2;
    }
    if (plan_.shares != sharing::none) command.cluster_size = 2;
    if (call_.window != nullptr) command.arguments.add(window_argument_of(*call_.window));
    q_.stream.submit(command);
  }

  queue_kernel& recombiner() const {
    return q_.stream.prepare(for_call(recombiner_for(q_, key_, problem_.input()), call_));
  }

  void recombine(const gemm_arguments& arguments) const {
    const int group_size = helper_group_size(q_, problem_.input());
    const int64_t most_teams = std::max(group_size / 8, 1);
    const auto teams = static_cast<u32>(power_above(std::min(ceil_div(plan_.splits, 8), most_teams)));
    const int64_t runs =
        plan_.tile.m * std::min<int64_t>(plan_.tile.n, problem_.n) / problem_.element().run();
    const auto groups_per_tile = static_cast<u32>(ceil_div(runs * teams, group_size));
    launch_command command =
        arguments.launch(recombiner(), {int64_t{arguments.job.split_tiles} * groups_per_tile, group_size});
    command.arguments.add(teams);
    command.arguments.add(groups_per_tile);
    q_.stream.submit(command);
  }

  queue_state& q_;
  const gemm_call& call_;
  const gemm_problem& problem_;
  const gemm_plan& plan_;
  /// The flags of `gating`.
  u32 gate_;
  int64_t tiles_per_item_;
  gemm_key key_;
  u32 layouts_ = 0;
  queue_kernel* main_loop_ = nullptr;
};

/// The gate of the plan's own kernels.
inline u32 gate_of(const gemm_plan& plan) {
  return bit_if(splitting_for(plan.math).is_gated, gating::if_safe);
}

}  // namespace gblas::detail
