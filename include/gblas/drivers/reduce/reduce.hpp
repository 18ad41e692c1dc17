#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/reduce/reduce.hpp"
#include "gblas/tuning/long_sums.hpp"

namespace gblas::detail {

inline constexpr auto reduce_fragments =
    streaming_program(kernels::chunks, kernels::tallies, kernels::reduce);
inline constexpr kernel_source reduce_source{
    .name = "reduce",
    .fragments = reduce_fragments,
    .macros = "INPUT_TYPE OPERATION WIDTH IS_ALIGNED GROUP_SIZE LOADS",
    .rounds_exactly = true};

/// kernels/reduce/reduce.hpp uses the same numbers.
enum class reduction {
  dot,
  wide_dot,
  sum,
  absolute_sum,
  norm,
  largest_magnitude,
  smallest_magnitude,
  largest,
  smallest
};

/// Where a reduction leaves its value: in a buffer, or at `host`, which makes the call wait.
struct reduction_result {
  vector_operand cell{};
  void* host = nullptr;
};

struct reduce_call {
  element_kind kind;
  reduction operation;
  const checked_vector& x;
  const checked_vector* y;
  const reduction_result& result;
  coefficient_operand addend{};
};

struct reduce_job {
  vector_argument x;
  vector_argument y;
  coefficient_argument addend;
  cl_long size;
  cl_long head;
  cl_long rounds;
  cl_long result_offset;
  cl_int result_bytes;
  cl_int partials;
};

inline void launch_reduce(queue_state& q, const reduce_call& call) {
  constexpr int64_t most_groups = 16384;
  constexpr int64_t tally_bytes = 24;
  const element_facts& type = facts_of(call.kind);
  const streaming_parameters tuned = q.shapes(kernel_family::reduce, call.kind, call.x.size());
  const bool is_serial = tuned.is_serial != 0;
  const chunking chunks = chunking_of({&call.x, call.y}, type, is_serial);
  const int group_size = is_serial ? 1 : tuned.group_size;
  const int loads = is_serial ? 2 : chunks.loads(tuned.reduce_loads, type);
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
    log_line("reduce ", type.name, " ", call.x.size(), ": ", describe(chunks), ", ", groups, " groups");

  // A result for the host takes the place of the partial tallies, which by then are all read.
  const bool returns = call.result.host != nullptr;
  cl_mem scratch = returns || groups > 1 ? q.reserve_scratch(groups * tally_bytes) : nullptr;
  argument_lists lists;
  reduce_job job{lists.place(call.x),
                 call.y != nullptr ? lists.place(*call.y) : vector_argument{},
                 lists.place(call.addend, type),
                 call.x.size(),
                 chunks.head,
                 rounds,
                 call.result.cell.shape.offset,
                 call.result.cell.element_bytes,
                 0};
  cl_kernel kernel = q.kernels.get({&reduce_source,
                                    {as_int(call.kind), static_cast<int>(call.operation), chunks.width,
                                     as_int(chunks.is_aligned), group_size, loads}});
  const auto launch = [&](int64_t count) {
    const auto buffer = [](const checked_vector* x) {
      return x != nullptr && !x->empty() ? x->buffer : nullptr;
    };
    q.stream.launch(kernel, count, group_size, job, buffer(&call.x), buffer(call.y), call.addend.buffer,
                    scratch, returns ? scratch : call.result.cell.buffer);
  };
  launch(groups);
  job.partials = as_int(groups);
  if (groups > 1) launch(1);
  if (returns) {
    q.stream.enqueue("clEnqueueReadBuffer", clEnqueueReadBuffer, scratch, cl_bool{CL_TRUE}, std::size_t{0},
                     static_cast<std::size_t>(job.result_bytes), call.result.host);
  }
}

inline void reduce(queue_state& q, const reduce_call& call) {
  with_fallback(q, kernel_family::reduce, call.kind, [&] { launch_reduce(q, call); });
}

}  // namespace gblas::detail
