#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/map/scalars.hpp"

namespace gblas::detail {

/// Runs an operation on up to five operands. Only the last may be a vector.
inline void on_scalars(queue_state& q, element_format format, scalar_operation operation,
                       const std::array<vector_operand, 5>& cells, scalars_job job = {}) {
  for (std::size_t index = 0; index < cells.size(); ++index) job.offsets[index] = cells[index].shape.offset;
  job.stride = cells[4].shape.stride;
  q.stream.launch(kernels::scalars_kernel.with({.input_format = format, .operation = operation}), 1, 1, job,
                  cells[0].data, cells[1].data, cells[2].data, cells[3].data, cells[4].data);
}

inline void divide_scalars(queue_state& q, const coefficient_operand& numerator,
                           const coefficient_operand& denominator, const vector_operand& quotient) {
  const element_format format = quotient.format;
  argument_lists lists;
  on_scalars(q, format, scalar_operation::divide, {{{numerator.data}, {denominator.data}, quotient}},
             {lists.place(numerator, facts_of(format)), lists.place(denominator, facts_of(format))});
}

}  // namespace gblas::detail
