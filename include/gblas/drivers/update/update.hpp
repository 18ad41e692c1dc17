#pragma once

#include <utility>

#include "gblas/drivers/common/band.hpp"
#include "gblas/kernels/update/update.hpp"

namespace gblas::detail {

/// A += alpha * x * y^T, with y^H if A is Hermitian. Rank 2 also adds the mirror image of that.
struct update_call {
  int rank;
  const coefficient_operand& alpha;
  const checked_vector& x;
  const checked_vector& y;
  const checked_structured& a;
};

inline update_key update_shape(const format_facts& element, int rank, const streaming_parameters& tuned) {
  if (tuned.is_serial != 0)
    return {.serial_rows = 128 / element.sum_bytes, .serial_rank = rank, .loads = 1, .rounds = 4};
  return {.loads = tuned.update_loads, .rounds = 1};
}

inline kernel_variant update_variant(element_format format, int rank, const streaming_parameters& tuned) {
  return kernels::update_kernel.with({format, tuned.group_size}, update_shape(facts_of(format), rank, tuned));
}

inline void launch_update(queue_state& q, const update_call& call) {
  if (call.x.empty() || call.y.empty() || call.alpha.is_known_to_be(0)) return;
  const format_facts& element = facts_of(call.a.format);
  const streaming_parameters tuned =
      q.shapes(kernel_family::update, call.a.format, call.a.rows(), call.a.cols());
  const structured_shape& shape = call.a.shape;
  argument_lists lists;
  const stored_band a{call.a, lists};
  const bool is_hermitian = shape.structure == structure::hermitian;
  const bool swaps = a.is_transposed && shape.structure == structure::general;
  const checked_vector& x = swaps ? call.y : call.x;
  const checked_vector& y = swaps ? call.x : call.y;
  // Storage that holds the conjugate of A takes the conjugate of the update.
  const int conjugates = as_int(shape.whole.conjugated != (a.is_transposed && is_hermitian));

  const update_key own = update_shape(element, call.rank, tuned);
  const int size = tuned.group_size;
  const int64_t columns_each = int64_t{own.loads} * own.rounds;
  const int64_t column_chunks =
      ceil_div_power(a.rows, own.serial_rows > 0 ? own.serial_rows : chunk_width(element));
  const int64_t most_slices =
      std::min(power_below(size / tuned.update_lanes), power_above(ceil_div_power(a.cols, columns_each)));
  const int64_t lanes = std::min<int64_t>(size >> bits_below(most_slices), power_above(column_chunks));
  const int64_t blocks = ceil_div_power(column_chunks, lanes);
  if (q.logs) {
    log_line("update ", element.name, " ", a.rows, "x", a.cols, ": ", describe_loads(a.is_aligned), ", ",
             lanes, " lanes");
  }

  update_job job{a.cells,
                 lists.place(x),
                 lists.place(y),
                 lists.place(call.alpha, element),
                 a.rows,
                 a.cols,
                 divisor_of(blocks),
                 bits_below(lanes),
                 as_int(is_hermitian),
                 conjugates,
                 call.rank,
                 as_int(a.is_aligned)};
  job.x.is_conjugated ^= conjugates;
  job.y.is_conjugated ^= conjugates;
  const int64_t strips = ceil_div_power(a.cols, (size >> bits_below(lanes)) * columns_each);
  q.stream.launch(update_variant(call.a.format, call.rank, tuned), blocks * strips, size, job, a.data, x.data,
                  y.data == x.data ? memory{} : y.data, call.alpha.data);
}

inline void update(queue_state& q, const update_call& call) {
  with_fallback(q, kernel_family::update, call.a.format, [&] { launch_update(q, call); });
}

}  // namespace gblas::detail
