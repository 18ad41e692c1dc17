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

  const bool is_serial = tuned.is_serial != 0;
  const chunking chunks = is_serial ? chunking{.width = 128 / element.sum_bytes} : a.chunks();
  const int size = tuned.group_size;
  const int loads = is_serial ? 1 : std::min(8, chunks.loads(tuned.update_loads, element));
  const int rounds = is_serial ? 4 : 1;
  const int64_t column_chunks = ceil_div(a.rows, chunks.width);
  const int64_t most_slices = std::min(power_below(size / tuned.update_lanes),
                                       power_above(ceil_div(a.cols, int64_t{loads} * rounds)));
  const int64_t lanes = std::min(size / most_slices, power_above(column_chunks));
  const int64_t blocks = ceil_div(column_chunks, lanes);
  if (q.logs)
    log_line("update ", element.name, " ", a.rows, "x", a.cols, ": ", describe(chunks), ", ", lanes,
             " lanes");

  update_job job{a.cells,
                 lists.place(x),
                 lists.place(y),
                 lists.place(call.alpha, element),
                 a.rows,
                 a.cols,
                 as_int(blocks),
                 bits_below(lanes),
                 as_int(is_hermitian),
                 conjugates};
  job.x.is_conjugated ^= conjugates;
  job.y.is_conjugated ^= conjugates;
  q.stream.launch(
      kernels::update_kernel.with(a.key(chunks, size), {.loads = loads, .rounds = rounds, .rank = call.rank}),
      blocks * ceil_div(a.cols, size / lanes * loads * rounds), size, job, a.data, x.data, y.data,
      call.alpha.data);
}

inline void update(queue_state& q, const update_call& call) {
  with_fallback(q, kernel_family::update, call.a.format, [&] { launch_update(q, call); });
}

}  // namespace gblas::detail
