#pragma once

// Every product runs in three steps, of which a plan may leave out the first and the last. It splits the
// factors into pieces in scratch, or packs them there as one piece; multiplies on a main loop; and recombines
// the partial sums that this leaves.

#include <algorithm>

#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/gemm/arguments.hpp"
#include "gblas/drivers/gemm/plan.hpp"
#include "gblas/drivers/window/geometry.hpp"
#include "gblas/kernels/gemm/reduce.hpp"

namespace gblas::detail {

/// One plan's commands. Making it builds the kernels that write C, so that a failed build cannot leave C half
/// done.
class split_product {
 public:
  split_product(queue_state& q, const gemm_call& call, const gemm_problem& problem, const gemm_plan& plan,
                gating gate)
      : q_(q),
        call_(call),
        problem_(problem),
        plan_(plan),
        tiles_per_item_(tiles_per_item(problem, plan.tile)) {
    if (q.logs)
      log_line(describe(problem, plan),
               gate == gating::if_unsafe ? ", if the values are too large to split" : "");
    const auto prepare = [&](const gemm_problem& as_found) {
      key_ = key_of(call, as_found, gate, tiles() > tiles_at_once());
      main_loop_ = &q.stream.prepare(plan.loop->variant(key_, as_found, plan, q.facts));
    };
    plan.packs_a || plan.packs_b ? prepare(after_packing(problem, plan)) : prepare(problem);
    if (plan.split_tiles > 0) recombiner();
  }

  /// Sets `has_written` once a command that writes C is enqueued.
  void enqueue(bool& has_written) const {
    gemm_arguments arguments = arguments_of(q_, call_, problem_, plan_);
    if (key_.gate == gating::if_safe) q_.gate.renew(*q_.device);
    arguments.gate = q_.gate.words();
    arguments.scratch = q_.scratch.reserve(needed_scratch());

    memory free = arguments.scratch.plus(partial_bytes(problem_, plan_));
    if (plan_.packs_a) split(side::a, arguments, free);
    if (plan_.packs_b) split(side::b, arguments, free);

    const int64_t whole_tiles = tiles() - plan_.split_tiles;
    for (int64_t first = 0; first < tiles(); first += tiles_at_once()) {
      const int64_t count = std::min(tiles_at_once(), tiles() - first);
      const int64_t whole = std::clamp<int64_t>(whole_tiles - first, 0, count);
      arguments.job.first_item = first > 0 ? first / tiles_per_item_ : 0;
      arguments.job.first_tile = static_cast<u32>(first - arguments.job.first_item * tiles_per_item_);
      arguments.job.whole_tiles = static_cast<u32>(whole);
      arguments.job.split_tiles = static_cast<u32>(count - whole);
      multiply(arguments, free.offset());
      has_written = true;
      ++q_.writes;
      if (whole < count)
        with_fallback(q_, kernel_family::gemm, problem_.input(), [&] { recombine(arguments); });
    }
  }

 private:
  /// Also the factor's word in the gate.
  enum class side : u32 { a, b };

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

  /// Writes a factor's pieces at `free`, moves that past them, and points the arguments there.
  void split(side which, gemm_arguments& arguments, memory& free) const {
    const bool is_a = which == side::a;
    const factor_layout& factor = is_a ? problem_.a : problem_.b;
    const int64_t extent = is_a ? problem_.m : problem_.n;
    const packed_factor packed = packed_as_planned(problem_, plan_, factor, extent);
    memory& data = is_a ? arguments.a : arguments.b;
    placement& where = is_a ? arguments.job.a : arguments.job.b;
    const copy2d_job job{.from = where,
                         .to = {free.offset() / packed.format.bytes, packed.ld,
                                packed.items > 1 ? packed.ld * packed.lines : 0},
                         .length = factor.is_k_major ? problem_.k : extent,
                         .lines = factor.is_k_major ? extent : problem_.k};
    if (const auto* const splitter = splitting_for(plan_.math).splitter) {
      constexpr int group_size = 256;
      const auto along = static_cast<u32>(ceil_div(job.length, 128));
      const auto across = static_cast<u32>(ceil_div(job.lines, 64));
      q_.stream.launch(splitter->with({.is_k_major = factor.is_k_major,
                                       .is_aligned = factor.alignment == 16,
                                       .group_size = group_size}),
                       packed.items * along * across, group_size, job.length, job.lines, job.from, job.to,
                       data, free.start(), arguments.lists, along, across, arguments.gate,
                       static_cast<u32>(which), q_.gate.stamp());
    } else {
      copy2d_launch{
          factor.format, packed.format,  job, packed.items, factor.is_k_major != packed.is_k_major, data,
          free.start(),  arguments.lists}
          .enqueue(q_);
    }
    data = free.start();
    where = job.to;
    free = free.plus(packed.bytes());
  }

  void multiply(const gemm_arguments& arguments, int64_t first_free) const {
    launch_command command = arguments.launch(*main_loop_, grid(arguments.units(), first_free));
    if (const int64_t workspace = workspace_bytes(problem_, plan_); workspace > 0) {
      command.arguments.add(first_free);
      command.arguments.add(workspace);
    }
    if (call_.window != nullptr) command.arguments.add(window_argument_of(*call_.window));
    q_.stream.submit(command);
  }

  [[nodiscard]] int recombiner_group_size() const {
    return as_int(power_below(std::min(256, q_.group_limit(kernel_family::gemm, problem_.input()))));
  }

  queue_kernel& recombiner() const {
    return q_.stream.prepare(kernels::gemm_reduce_kernel.with(key_, {.group_size = recombiner_group_size()}));
  }

  void recombine(const gemm_arguments& arguments) const {
    const int group_size = recombiner_group_size();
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
  int64_t tiles_per_item_;
  gemm_key key_;
  queue_kernel* main_loop_ = nullptr;
};

/// The gate of the plan's own kernels.
inline gating gate_of(const gemm_plan& plan) {
  return splitting_for(plan.math).is_gated ? gating::if_safe : gating::none;
}

}  // namespace gblas::detail
