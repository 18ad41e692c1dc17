#pragma once

#include <utility>

#include "gblas/drivers/common/band.hpp"
#include "gblas/kernels/update/update.hpp"

namespace gblas::detail {

inline constexpr auto update_fragments = streaming_program(kernels::chunks, kernels::bands, kernels::update);
inline constexpr kernel_source update_source{
    "update", update_fragments, "INPUT_TYPE OUTLINE WIDTH IS_ALIGNED GROUP_SIZE LOADS ROUNDS RANK"};

/// A += alpha * x * y^T, with y^H if A is Hermitian. Rank 2 also adds the mirror image of that.
struct update_call {
  element_kind kind;
  int rank;
  const coefficient_operand& alpha;
  const checked_vector& x;
  const checked_vector& y;
  const checked_structured& a;
};

struct update_job {
  band_argument a;
  vector_argument x;
  vector_argument y;
  coefficient_argument alpha;
  cl_long rows;
  cl_long columns;
  cl_int blocks;
  cl_int lane_bits;
  cl_int is_hermitian;
  cl_int conjugates_alpha;
};

inline void launch_update(queue_state& q, const update_call& call) {
  if (call.x.empty() || call.y.empty() || call.alpha.is_known_to_be(0)) return;
  const element_facts& type = facts_of(call.kind);
  const streaming_parameters tuned = q.shapes(kernel_family::update, call.kind, call.a.rows(), call.a.cols());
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
  const chunking chunks = is_serial ? chunking{.width = 128 / type.compute_bytes} : a.chunks(type);
  const int size = tuned.group_size;
  const int loads = is_serial ? 1 : std::min(8, chunks.loads(tuned.update_loads, type));
  const int rounds = is_serial ? 4 : 1;
  const int64_t column_chunks = ceil_div(a.rows, chunks.width);
  const int64_t most_slices = std::min(power_below(size / tuned.update_lanes),
                                       power_above(ceil_div(a.cols, int64_t{loads} * rounds)));
  const int64_t lanes = std::min(size / most_slices, power_above(column_chunks));
  const int64_t blocks = ceil_div(column_chunks, lanes);
  if (q.logs)
    log_line("update ", type.name, " ", a.rows, "x", a.cols, ": ", describe(chunks), ", ", lanes, " lanes");

  update_job job{a.cells, lists.place(x), lists.place(y),    lists.place(call.alpha, type), a.rows,
                 a.cols,  as_int(blocks), bits_below(lanes), as_int(is_hermitian),          conjugates};
  job.x.is_conjugated ^= conjugates;
  job.y.is_conjugated ^= conjugates;
  cl_kernel kernel = q.kernels.get({&update_source,
                                    {as_int(call.kind), static_cast<int>(a.outline), chunks.width,
                                     as_int(chunks.is_aligned), size, loads, rounds, call.rank}});
  q.stream.launch(kernel, blocks * ceil_div(a.cols, size / lanes * loads * rounds), size, job, a.buffer,
                  x.buffer, y.buffer, call.alpha.buffer);
}

inline void update(queue_state& q, const update_call& call) {
  with_fallback(q, kernel_family::update, call.kind, [&] { launch_update(q, call); });
}

}  // namespace gblas::detail
