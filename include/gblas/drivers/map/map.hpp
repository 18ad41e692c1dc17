#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/map/map.hpp"

namespace gblas::detail {

/// z is the output. Inputs that the operation lacks are null.
struct map_call {
  map_operation operation;
  const checked_vector& z;
  const checked_vector* x;
  const checked_vector* y;
  const coefficient_operand& alpha;
  const coefficient_operand& beta;
};

inline void launch_map(queue_state& q, const map_call& call) {
  if (call.z.empty()) return;
  const format_facts& element = facts_of(call.z.format);
  const streaming_parameters tuned = q.shapes(kernel_family::map, call.z.format, call.z.size());
  const bool is_serial = tuned.is_serial != 0;
  const int64_t items = call.z.batch.count();
  const chunking chunks = chunking_of({&call.z, call.x, call.y}, element, is_serial);
  const int group_size = is_serial ? 1 : tuned.group_size;
  const int loads = is_serial ? 1 : chunks.loads(tuned.map_loads, element);
  const int rounds = is_serial ? 16384 / chunks.width : 1;
  const int64_t work_items = ceil_div_power(call.z.size(), int64_t{chunks.width} * loads * rounds);
  const int64_t lanes = items > 1 ? std::min<int64_t>(group_size, power_above(work_items)) : group_size;
  const int64_t groups = ceil_div_power(work_items, lanes);
  if (q.logs) log_line("map ", element.name, " ", call.z.size(), " x ", items, ": ", describe(chunks));

  argument_lists lists;
  const auto place = [&](const checked_vector* x) {
    return x != nullptr ? lists.place(*x) : vector_argument{};
  };
  const auto data = [&](const checked_vector* x) { return x != nullptr ? x->data : memory{}; };
  const map_job job{place(call.x),
                    place(call.y),
                    place(&call.z),
                    lists.place(call.alpha, element),
                    lists.place(call.beta, element),
                    call.z.size(),
                    chunks.head,
                    items,
                    as_int(groups),
                    bits_below(lanes)};
  const memory sent = lists.send(q);
  const bool is_plain =
      items == 1 && call.y == nullptr && !data_of(call.alpha, sent) && !data_of(call.beta, sent);
  const kernel_variant variant = kernels::map_kernel.with({.input_format = call.z.format,
                                                           .operation = call.operation,
                                                           .width = chunks.width,
                                                           .is_aligned = chunks.is_aligned,
                                                           .group_size = group_size,
                                                           .loads = loads,
                                                           .rounds = rounds,
                                                           .is_batch = items > 1,
                                                           .is_plain = is_plain});
  if (is_plain) return q.stream.launch(variant, groups, group_size, job, data(call.x), call.z.data);
  q.stream.launch(variant, groups * ceil_div_power(items, group_size >> bits_below(lanes)), group_size, job,
                  data(call.x), data(call.y), call.z.data, data_of(call.alpha, sent),
                  data_of(call.beta, sent), sent);
}

inline void map(queue_state& q, const map_call& call) {
  with_fallback(q, kernel_family::map, call.z.format, [&] { launch_map(q, call); });
}

}  // namespace gblas::detail
