#pragma once

#include <algorithm>
#include <utility>

#include "gblas/drivers/common/formula.hpp"
#include "gblas/drivers/common/meeting.hpp"
#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/reduce/lines.hpp"

namespace gblas::detail {

/// One result for each column of each item of x. The results' `col_step` is from one column's to the next,
/// and their `row_step` from one item's.
struct lines_call {
  reduction operation;
  int64_t size;
  int64_t lines;
  int64_t items;
  spread_operand results;
  spread_operand x;
  spread_operand y{};
  /// As in reduce_lines_key.
  bool is_for_norms = false;

  [[nodiscard]] lines_call items_at(int64_t first, int64_t count) const {
    lines_call part = *this;
    part.items = count;
    part.results.offset += first * results.row_step;
    for (spread_operand* a : {&part.x, &part.y})
      a->offset += a->batch.count() > 1 ? keep_items(a->batch, first, count) : 0;
    return part;
  }

  [[nodiscard]] lines_call lines_at(int64_t first, int64_t count) const {
    lines_call part = *this;
    part.lines = count;
    for (spread_operand* a : {&part.x, &part.y, &part.results}) a->offset += first * a->col_step;
    return part;
  }
};

inline reduce_lines_key reduce_lines_key_for(queue_state& q, element_format format, reduction operation,
                                             bool is_for_norms) {
  const bool is_serial = q.streaming.for_family(kernel_family::reduce).is_serial != 0;
  const bool differs =
      facts_of(format).is_complex ? operation != reduction::norm : operation == reduction::largest_magnitude;
  return {format,
          0,
          operation,
          as_int(is_for_norms && differs),
          operation == reduction::dot ? 4 : 8,
          as_int(power_below(std::min(is_serial ? 16 : 256, q.group_limit(kernel_family::reduce, format)))),
          is_serial ? meeting::no_meeting : meeting_of(q.facts)};
}

struct lines_plan {
  bool is_across = false;
  bool is_aligned = false;
  bool y_is_aligned = false;
  int64_t slices = 1;
  int64_t team = 1;
  int64_t slots_per_item = 0;
  int64_t blocks = 0;
  int64_t rounds = 0;
  int64_t splits = 1;
};

inline lines_plan plan_lines(const lines_call& call, const reduce_lines_key& key, int64_t units) {
  const int width = chunk_width(facts_of(key.input_format));
  lines_plan plan{.is_across =
                      call.lines > 1 && magnitude(call.x.col_step) == 1 && magnitude(call.x.row_step) > 1};
  // Along a line, the kernel finds where its chunks start.
  const auto moves_chunks = [&](spread_operand a) {
    if (!plan.is_across) return a.is_aligned && a.row_step == 1;
    a.transpose();
    return a.has_aligned_columns(width);
  };
  plan.is_aligned = moves_chunks(call.x);
  plan.y_is_aligned = moves_chunks(call.y);
  const int64_t skew =
      !plan.is_across && plan.is_aligned && !call.x.has_aligned_columns(width) ? width - 1 : 0;
  const int64_t loads = plan.is_across ? call.size : ceil_div(call.size + skew, width);

  // Neighbouring work-items read up to 512 bytes in a row.
  constexpr int64_t warp = 32;
  const int64_t chunks_across = ceil_div(call.lines, width);
  plan.team = plan.is_across ? std::min({warp, power_above(chunks_across), int64_t{key.group_size}}) : 1;
  // With few blocks, each has many stretches for one group to join.
  while (plan.team > 8 && chunks_across * call.items < 16 * plan.team) plan.team /= 2;
  plan.slots_per_item = !plan.is_across   ? call.lines
                        : plan.is_aligned ? chunks_across
                                          : round_up(chunks_across, plan.team);
  const int64_t slots = plan.slots_per_item * call.items;
  plan.slices = std::min(power_above(ceil_div(loads, key.loads)), key.group_size / plan.team);
  // Joining slices costs as much as a round, so they get several while enough groups remain.
  constexpr int64_t several = 8;
  const auto blocks_with = [&](int64_t slices) { return ceil_div(slots * slices, key.group_size); };
  while (plan.slices > (plan.is_across ? 1 : 16 / key.loads) && loads < several * key.loads * plan.slices &&
         blocks_with(plan.slices / 2) >= 6 * units)
    plan.slices /= 2;
  plan.blocks = blocks_with(plan.slices);

  constexpr int64_t most_rounds = 64;
  const int64_t all_rounds = std::max<int64_t>(ceil_div(loads, key.loads * plan.slices), 1);
  // Two groups fit a compute unit, and a second wave would leave it half empty.
  const int64_t to_fill =
      std::clamp<int64_t>(2 * units / plan.blocks, 1, std::max<int64_t>(all_rounds / several, 1));
  plan.rounds = std::min(ceil_div(all_rounds, to_fill), most_rounds);
  plan.splits = ceil_div(all_rounds, plan.rounds);
  return plan;
}

inline void launch_lines(queue_state& q, const lines_call& call) {
  constexpr int64_t tally_bytes = 8 * static_cast<int64_t>(reduce_constant::tally_words);
  const reduce_lines_key key = reduce_lines_key_for(q, call.x.format, call.operation, call.is_for_norms);
  lines_plan plan = plan_lines(call, key, q.facts.compute_units);
  const int64_t vectors = call.lines * call.items;
  const int64_t fitting_splits = std::max<int64_t>(q.scratch.room() / tally_bytes / vectors, 1);
  // The kernel numbers its slots and groups in 31 bits.
  const bool is_too_large = plan.splits > fitting_splits || plan.blocks * plan.splits > 1 << 22;
  if (is_too_large && vectors > 1) {
    const auto part = call.items > 1 ? &lines_call::items_at : &lines_call::lines_at;
    const int64_t count = call.items > 1 ? call.items : call.lines;
    const int64_t lower = power_below(count - 1);
    launch_lines(q, (call.*part)(0, lower));
    return launch_lines(q, (call.*part)(lower, count - lower));
  }
  if (is_too_large) {
    plan.rounds = ceil_div(plan.rounds * plan.splits, std::min<int64_t>(fitting_splits, 1 << 22));
    plan.splits = std::min<int64_t>(fitting_splits, 1 << 22);
  }
  if (q.logs)
    log_line("reduce ", facts_of(call.x.format).name, " ", call.size, " x ", vectors,
             plan.is_across ? " across: " : " along: ", describe_loads(plan.is_aligned), ", ", plan.slices,
             " slices, ", plan.splits, " splits");

  const bool meets = plan.splits > 1 && key.meeting != meeting::no_meeting && plan.blocks <= most_meetings;
  argument_lists lists;
  const auto place = [&](const spread_operand& a) {
    return vector_argument{lists.place(a.offset, a.row_step, a.batch), as_int(a.is_conjugated)};
  };
  reduce_lines_job job{{.x = place(call.x),
                        .y = place(call.y),
                        .size = call.size,
                        .rounds = plan.rounds,
                        .result_offset = call.results.offset,
                        .result_bytes = call.results.format.bytes,
                        .is_aligned = as_int(plan.is_aligned)},
                       call.x.col_step,
                       call.y.col_step,
                       call.results.col_step,
                       call.results.row_step,
                       call.lines,
                       call.items,
                       divisor_of(plan.slots_per_item),
                       divisor_of(plan.blocks),
                       as_int(plan.splits),
                       bits_below(key.group_size / plan.slices),
                       as_int(plan.team),
                       as_int(plan.is_across),
                       as_int(plan.y_is_aligned),
                       as_int(meets)};
  const memory partials =
      plan.splits > 1 ? reserve_parts(q, plan.splits * vectors * tally_bytes, meets) : memory{};
  const memory sent = lists.send(q);
  // An empty operand's buffer was not checked, and may be anything.
  const auto launch = [&](int64_t groups) {
    q.stream.launch(kernels::reduce_lines_kernel.with(key), groups, key.group_size, job,
                    call.size > 0 ? call.x.data : memory{}, call.size > 0 ? call.y.data : memory{}, sent,
                    partials, call.results.data, meets ? meeting_place(q) : memory{});
  };
  launch(plan.blocks * plan.splits);
  job.each.partials = plan.splits;
  if (plan.splits > 1 && !meets) launch(plan.blocks);
}

inline void reduce_lines(queue_state& q, const lines_call& call) {
  if (call.lines == 0 || call.items == 0) return;
  with_portable_fallback(q, kernel_family::reduce, call.x.format, [&] { launch_lines(q, call); });
}

/// `y` is null unless the operation is a dot product. `count` is that of the results.
inline void reduce_batch(queue_state& q, reduction operation, const checked_vector& x,
                         const checked_vector* y, const checked_vector& results, int64_t count) {
  lines_call call{operation,
                  x.size(),
                  1,
                  count,
                  spread(results),
                  spread(x),
                  y != nullptr ? spread(*y) : spread_operand{}};
  // The plan follows x, so that should be the one with many items.
  if (y != nullptr && x.batch.is_in_one_place()) std::swap(call.x, call.y);
  if (call.x.batch.is_stepped() && call.y.batch.is_stepped()) {
    std::swap(call.lines, call.items);
    call.results.transpose();
    for (spread_operand* a : {&call.x, &call.y}) a->col_step = std::exchange(a->batch, {}).step();
  }
  reduce_lines(q, call);
}

}  // namespace gblas::detail
