#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/map/map.hpp"

namespace gblas::detail {

inline constexpr auto map_fragments = streaming_program(kernels::chunks, kernels::map);
inline constexpr kernel_source map_source{
    "map", map_fragments, "INPUT_TYPE OPERATION WIDTH IS_ALIGNED GROUP_SIZE LOADS ROUNDS IS_BATCH IS_PLAIN"};

/// kernels/map/map.hpp uses the same numbers.
enum class map_operation { copy, fill, scale, axpby, hadamard, swap, rotate, rotate_modified };

/// z is the output. Inputs that the operation lacks are null.
struct map_call {
  element_kind kind;
  map_operation operation;
  const checked_vector& z;
  const checked_vector* x;
  const checked_vector* y;
  const coefficient_operand& alpha;
  const coefficient_operand& beta;
};

struct map_job {
  vector_argument x;
  vector_argument y;
  vector_argument z;
  coefficient_argument alpha;
  coefficient_argument beta;
  cl_long size;
  cl_long head;
  cl_long items;
  cl_int groups;
  cl_int lane_bits;
};

inline void launch_map(queue_state& q, const map_call& call) {
  if (call.z.empty()) return;
  const element_facts& type = facts_of(call.kind);
  const streaming_parameters tuned = q.shapes(kernel_family::map, call.kind, call.z.size());
  const bool is_serial = tuned.is_serial != 0;
  const int64_t items = call.z.batch.count();
  const chunking chunks = chunking_of({&call.z, call.x, call.y}, type, is_serial);
  const int group_size = is_serial ? 1 : tuned.group_size;
  const int loads = is_serial ? 1 : chunks.loads(tuned.map_loads, type);
  const int rounds = is_serial ? 16384 / chunks.width : 1;
  const int64_t work_items = ceil_div_power(call.z.size(), int64_t{chunks.width} * loads * rounds);
  const int64_t lanes = items > 1 ? std::min<int64_t>(group_size, power_above(work_items)) : group_size;
  const int64_t groups = ceil_div_power(work_items, lanes);
  if (q.logs) log_line("map ", type.name, " ", call.z.size(), " x ", items, ": ", describe(chunks));

  argument_lists lists;
  const auto place = [&](const checked_vector* x) {
    return x != nullptr ? lists.place(*x) : vector_argument{};
  };
  const auto buffer = [&](const checked_vector* x) { return x != nullptr ? x->buffer : nullptr; };
  const map_job job{place(call.x),
                    place(call.y),
                    place(&call.z),
                    lists.place(call.alpha, type),
                    lists.place(call.beta, type),
                    call.z.size(),
                    chunks.head,
                    items,
                    as_int(groups),
                    bits_below(lanes)};
  cl_mem sent = lists.send(q);
  const bool is_plain = items == 1 && call.y == nullptr && buffer_of(call.alpha, sent) == nullptr &&
                        buffer_of(call.beta, sent) == nullptr;
  cl_kernel kernel = q.kernels.get(
      {&map_source,
       {as_int(call.kind), static_cast<int>(call.operation), chunks.width, as_int(chunks.is_aligned),
        group_size, loads, rounds, as_int(items > 1), as_int(is_plain)}});
  if (is_plain) return q.stream.launch(kernel, groups, group_size, job, buffer(call.x), call.z.buffer);
  q.stream.launch(kernel, groups * ceil_div_power(items, group_size >> bits_below(lanes)), group_size, job,
                  buffer(call.x), buffer(call.y), call.z.buffer, buffer_of(call.alpha, sent),
                  buffer_of(call.beta, sent), sent);
}

inline void map(queue_state& q, const map_call& call) {
  with_fallback(q, kernel_family::map, call.kind, [&] { launch_map(q, call); });
}

}  // namespace gblas::detail
