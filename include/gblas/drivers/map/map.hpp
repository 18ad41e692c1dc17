#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/map/map.hpp"
#include "gblas/kernels/map/serial.hpp"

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

/// `is_plain` is as in map_key.
inline kernel_variant map_variant(element_format format, map_operation operation,
                                  const streaming_parameters& tuned, bool is_plain) {
  if (tuned.is_serial != 0) return kernels::map_serial_kernel.with({format, operation});
  return kernels::map_kernel.with({format, tuned.group_size, tuned.map_loads, is_plain});
}

inline void launch_map(queue_state& q, const map_call& call) {
  if (call.z.empty()) return;
  const format_facts& element = facts_of(call.z.format);
  const streaming_parameters tuned = q.shapes(kernel_family::map, call.z.format, call.z.size());
  const bool is_serial = tuned.is_serial != 0;
  const int64_t items = call.z.batch.count();
  const chunking chunks = chunking_of({&call.z, call.x, call.y}, is_serial);
  const int group_size = is_serial ? 1 : tuned.group_size;
  const int share = is_serial ? map_serial_key{}.stretch : chunk_width(element) * tuned.map_loads;
  const int64_t work_items = ceil_div_power(call.z.size() + chunks.skew, share);
  const int64_t lanes = items > 1 ? std::min<int64_t>(group_size, power_above(work_items)) : group_size;
  const int64_t groups = ceil_div_power(work_items, lanes);
  if (q.logs)
    log_line("map ", element.name, " ", call.z.size(), " x ", items, ": ", describe_loads(chunks.is_aligned));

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
                    items,
                    static_cast<i32>(call.operation),
                    as_int(groups),
                    bits_below(lanes),
                    as_int(chunks.is_aligned),
                    chunks.skew};
  const memory sent = lists.send(q);
  const bool is_plain =
      !is_serial && items == 1 && call.y == nullptr && !sent && !call.alpha.data && !call.beta.data;
  const kernel_variant variant = map_variant(call.z.format, call.operation, tuned, is_plain);
  if (is_plain) return q.stream.launch(variant, groups, group_size, job, data(call.x), call.z.data);
  q.stream.launch(variant, groups * ceil_div_power(items, group_size >> bits_below(lanes)), group_size, job,
                  data(call.x), data(call.y), call.z.data, data_of(call.alpha, sent),
                  data_of(call.beta, sent), sent);
}

inline void map(queue_state& q, const map_call& call) {
  with_fallback(q, kernel_family::map, call.z.format, [&] { launch_map(q, call); });
}

}  // namespace gblas::detail
