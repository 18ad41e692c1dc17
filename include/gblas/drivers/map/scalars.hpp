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

/// Returns the product's place, which is not used again before a routine has had its alpha and its beta.
inline vector_operand multiply_scalars(queue_state& q, const scalar_factors& factors) {
  constexpr int64_t place_bytes = 16, places = 2;
  const operand_format format = factors.cells[0].format;
  q.next_scalar_product = (q.next_scalar_product + 1) % places;
  const vector_operand product{
      q.scalar_products.reserve(q.stream, places * place_bytes, places * place_bytes),
      format,
      {1, 0, q.next_scalar_product * place_bytes / format.bytes}};
  argument_lists lists;
  const auto number = [&](std::complex<double> value) {
    return lists.place(coefficient_operand{.value = value}, facts_of(format));
  };
  const auto& [first, second, third, fourth] = factors.cells;
  on_scalars(q, format, scalar_operation::product, {first, second, third, fourth, product},
             {.numerator = number(factors.numerator),
              .denominator = number(factors.denominator),
              .factors = factors.count,
              .divisors = factors.divisors});
  return product;
}

}  // namespace gblas::detail
