#pragma once

#include "gblas/drivers/common/meeting.hpp"
#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/reduce/reduce.hpp"
#include "gblas/kernels/reduce/serial.hpp"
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

inline constexpr int serial_reduce_loads = 2;

inline int serial_reduce_width(element_format format, bool is_aligned) {
  return is_aligned ? 64 / facts_of(format).sum_bytes : 1;
}

inline kernel_variant reduce_variant(element_format format, reduction operation, bool is_aligned,
                                     const streaming_parameters& tuned, const device_facts& device) {
  const bool is_wide = operation == reduction::wide_dot;
  if (tuned.is_serial != 0) {
    return kernels::reduce_serial_kernel.with(
        {format, is_wide, operation, serial_reduce_width(format, is_aligned), serial_reduce_loads});
  }
  return kernels::reduce_kernel.with(
      {format, is_wide, tuned.group_size, tuned.reduce_loads, meeting_of(device)});
}

/// The groups for each compute unit that has so many rounds to do. Each group waits to count its arrival, so
/// there are few waves of them, and whole ones: the registers hold at least three groups of floats or
/// doubles, or two others.
inline int meeting_groups(const format_facts& element, int64_t rounds) {
  const bool holds_three = !element.is_complex && !element.is_narrow();
  if (holds_three) return rounds < 12 ? 2 : rounds < 48 ? 3 : 6;
  return rounds < 128 ? 2 : 4;
}

inline void launch_reduce(queue_state& q, const reduce_call& call) {
  constexpr int64_t most_groups = 16384;
  constexpr int64_t tally_bytes = 8 * static_cast<int64_t>(reduce_constant::tally_words);
  const format_facts& element = facts_of(call.x.format);
  const streaming_parameters tuned = q.shapes(kernel_family::reduce, call.x.format, call.x.size());
  const bool is_serial = tuned.is_serial != 0;
  const bool meets = !is_serial && orders_groups(q.facts);
  const chunking chunks = chunking_of({&call.x, call.y}, is_serial);
  const int group_size = is_serial ? 1 : tuned.group_size;
  const int loads = is_serial ? serial_reduce_loads : tuned.reduce_loads;
  const int width = is_serial ? serial_reduce_width(call.x.format, chunks.is_aligned) : chunk_width(element);
  const int64_t round_size = int64_t{group_size} * loads * width;
  const int64_t all_rounds = std::max<int64_t>(ceil_div_power(call.x.size() + chunks.skew, round_size), 1);
  // Joining the tallies of groups costs as much as a few rounds, and on a CPU as much as very many.
  const bool is_short = is_serial ? call.x.size() <= 1 << 16 : all_rounds <= (meets ? 4 : 6);
  // A lone work-item keeps its own chains short. A few hundred groups cost nothing, so a small GPU has them
  // too where they shorten its chains.
  const int64_t chain = all_rounds * loads;
  const int64_t for_accuracy = is_serial ? 1
                                         : std::max(std::min<int64_t>(ceil_div(chain, 64), 256),
                                                    ceil_div(chain, most_roundings(call.x.size())));
  const int64_t units = q.facts.compute_units;
  const int64_t per_unit = meets ? std::min(meeting_groups(element, all_rounds / units), tuned.reduce_groups)
                                 : tuned.reduce_groups;
  const int64_t wanted = std::min(most_groups, std::max(units * per_unit, for_accuracy));
  const int64_t rounds = is_short ? all_rounds : ceil_div(all_rounds, wanted);
  const int64_t groups = ceil_div(all_rounds, rounds);
  if (q.logs)
    log_line("reduce ", element.name, " ", call.x.size(), ": ", describe_loads(chunks.is_aligned), ", ",
             groups, " groups");

  // A result for the host takes the place of the partial tallies, which by then are all read.
  const bool returns = call.host != nullptr;
  const memory scratch =
      returns || groups > 1 ? reserve_parts(q, groups * tally_bytes, meets && !returns) : memory{};
  argument_lists lists;
  reduce_job job{lists.place(call.x),
                 call.y != nullptr ? lists.place(*call.y) : vector_argument{},
                 lists.place(call.addend, element),
                 call.x.size(),
                 rounds,
                 call.result.shape.offset,
                 call.result.format.bytes,
                 static_cast<i32>(call.operation),
                 as_int(chunks.is_aligned),
                 chunks.skew};
  const kernel_variant variant =
      reduce_variant(call.x.format, call.operation, chunks.is_aligned, tuned, q.facts);
  const memory counter = meets && groups > 1 ? meeting_place(q) : memory{};
  const auto launch = [&](int64_t count) {
    const auto data = [](const checked_vector* x) {
      return x != nullptr && !x->empty() ? x->data : memory{};
    };
    q.stream.launch(variant, count, group_size, job, data(&call.x), data(call.y), call.addend.data, scratch,
                    returns ? scratch : call.result.data, counter);
  };
  launch(groups);
  job.partials = groups;
  if (groups > 1 && !meets) launch(1);
  if (returns) q.stream.submit(read_command{scratch, call.host, {job.result_bytes}});
}

inline void reduce(queue_state& q, const reduce_call& call) {
  with_portable_fallback(q, kernel_family::reduce, call.x.format, [&] { launch_reduce(q, call); });
}

}  // namespace gblas::detail
