#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/reduce/reduce.hpp"
#include "gblas/tuning/long_sums.hpp"

namespace gblas::detail {

struct reduce_call {
  reduction operation;
  const checked_vector& x;
  const checked_vector* y;
  /// Without a buffer, the value goes to `host`, and the call waits.
  const vector_operand& result;
  void* host;
  coefficient_operand addend{};
};

inline void launch_reduce(queue_state& q, const reduce_call& call) {
  constexpr int64_t most_groups = 16384;
  constexpr int64_t tally_bytes = 24;
  const format_facts& element = facts_of(call.x.format);
  const streaming_parameters tuned = q.shapes(kernel_family::reduce, call.x.format, call.x.size());
  const bool is_serial = tuned.is_serial != 0;
  const chunking chunks = chunking_of({&call.x, call.y}, element, is_serial);
  const int group_size = is_serial ? 1 : tuned.group_size;
  const int loads = is_serial ? 2 : chunks.loads(tuned.reduce_loads, element);
  const int64_t round_size = int64_t{group_size} * loads * chunks.width;
  const int64_t all_rounds = std::max<int64_t>(ceil_div(call.x.size(), round_size), 1);
  // A second launch costs as much as several rounds, and on a CPU as much as very many.
  const bool is_short = is_serial ? call.x.size() <= 1 << 16 : all_rounds <= 6;
  // A lone work-item keeps its own chains short. A few hundred groups cost nothing, so a small GPU has them
  // too where they shorten its chains.
  const int64_t chain = all_rounds * loads;
  const int64_t for_accuracy = is_serial ? 1
                                         : std::max(std::min<int64_t>(ceil_div(chain, 64), 256),
                                                    ceil_div(chain, most_roundings(call.x.size())));
  const int64_t wanted =
      std::min(most_groups, std::max(int64_t{q.facts.compute_units} * tuned.reduce_groups, for_accuracy));
  const int64_t rounds = is_short ? all_rounds : ceil_div(all_rounds, wanted);
  const int64_t groups = ceil_div(all_rounds, rounds);
  if (q.logs)
    log_line("reduce ", element.name, " ", call.x.size(), ": ", describe(chunks), ", ", groups, " groups");

  // A result for the host takes the place of the partial tallies, which by then are all read.
  const bool returns = call.host != nullptr;
  const memory scratch = returns || groups > 1 ? q.scratch.reserve(groups * tally_bytes) : memory{};
  argument_lists lists;
  reduce_job job{lists.place(call.x),
                 call.y != nullptr ? lists.place(*call.y) : vector_argument{},
                 lists.place(call.addend, element),
                 call.x.size(),
                 chunks.head,
                 rounds,
                 call.result.shape.offset,
                 call.result.format.bytes,
                 0};
  const kernel_variant variant = kernels::reduce_kernel.with({.input_format = call.x.format,
                                                              .operation = call.operation,
                                                              .width = chunks.width,
                                                              .is_aligned = chunks.is_aligned,
                                                              .group_size = group_size,
                                                              .loads = loads});
  const auto launch = [&](int64_t count) {
    const auto data = [](const checked_vector* x) {
      return x != nullptr && !x->empty() ? x->data : memory{};
    };
    q.stream.launch(variant, count, group_size, job, data(&call.x), data(call.y), call.addend.data, scratch,
                    returns ? scratch : call.result.data);
  };
  launch(groups);
  job.partials = as_int(groups);
  if (groups > 1) launch(1);
  if (returns) q.stream.submit(read_command{scratch, call.host, {job.result_bytes}});
}

inline void reduce(queue_state& q, const reduce_call& call) {
  with_fallback(q, kernel_family::reduce, call.x.format, [&] { launch_reduce(q, call); });
}

}  // namespace gblas::detail
