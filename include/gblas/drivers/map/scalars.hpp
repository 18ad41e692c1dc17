#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/map/scalars.hpp"

namespace gblas::detail {

inline constexpr auto scalars_fragments =
    streaming_program(kernels::unbounded, kernels::division, kernels::scalars);
inline constexpr kernel_source scalars_source{.name = "scalars",
                                              .fragments = scalars_fragments,
                                              .macros = "INPUT_TYPE OPERATION",
                                              .rounds_exactly = true};

/// kernels/map/scalars.hpp uses the same numbers.
enum class scalar_operation { divide, givens, modified_givens };

struct scalars_job {
  coefficient_argument numerator{};
  coefficient_argument denominator{};
  std::array<cl_long, 5> offsets{};
  cl_long stride = 0;
};

/// Runs an operation on up to five operands. Only the last may be a vector.
inline void on_scalars(queue_state& q, element_kind kind, scalar_operation operation,
                       const std::array<vector_operand, 5>& cells, scalars_job job = {}) {
  for (std::size_t index = 0; index < cells.size(); ++index) job.offsets[index] = cells[index].shape.offset;
  job.stride = cells[4].shape.stride;
  cl_kernel kernel = q.kernels.get({&scalars_source, {as_int(kind), static_cast<int>(operation)}});
  q.stream.launch(kernel, 1, 1, job, cells[0].buffer, cells[1].buffer, cells[2].buffer, cells[3].buffer,
                  cells[4].buffer);
}

inline void divide_scalars(queue_state& q, element_kind kind, const coefficient_operand& numerator,
                           const coefficient_operand& denominator, const vector_operand& quotient) {
  argument_lists lists;
  on_scalars(q, kind, scalar_operation::divide, {{{numerator.buffer}, {denominator.buffer}, quotient}},
             {lists.place(numerator, facts_of(kind)), lists.place(denominator, facts_of(kind))});
}

}  // namespace gblas::detail
