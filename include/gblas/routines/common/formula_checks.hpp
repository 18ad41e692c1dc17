#pragma once

#include <concepts>

#include "gblas/drivers/common/formula.hpp"
#include "gblas/routines/common/checks.hpp"
#include "gblas/views/formula.hpp"

namespace gblas::detail {

/// The least format of sums that holds both exactly. Indices need none.
inline element_format common_sums(element_format a, element_format b) {
  if (b == element_format::raw) return sum_format_of(a);
  const bool is_double = facts_of(a).needs_fp64 || facts_of(b).needs_fp64;
  if (facts_of(a).is_complex || facts_of(b).is_complex)
    return is_double ? element_format::c64 : element_format::c32;
  return is_double ? element_format::f64 : element_format::f32;
}

inline element_format format_of_input(const formula_operand& input) {
  using kind = formula_operand::kind;
  if (input.is <= kind::complex_number)
    return input.is == kind::number ? element_format::f32 : element_format::c32;
  return input.is == kind::matrix ? input.matrix.format : input.vector.format;
}

/// `Output` is a checked_matrix or a checked_vector.
template <class Output>
spread_operand check_input(const call_checker& check, std::string_view name, const formula_operand& input,
                           std::string_view output_name, const Output& output) {
  using kind = formula_operand::kind;
  constexpr bool is_for_vector = std::same_as<Output, checked_vector>;
  matrix_shape size;
  if constexpr (is_for_vector) {
    check.require(input.is != kind::matrix, name, " is a matrix but ", output_name, " is a vector");
    if (input.is == kind::vector)
      return spread(check.elementwise_input(name, input.vector, output_name, output));
    size = {output.size(), 1};
  } else {
    check.require(input.is != kind::vector, name, " is a vector but ", output_name,
                  " is a matrix: say per_row() or per_column()");
    if (input.is == kind::matrix)
      return spread(check.elementwise_input(name, input.matrix, output_name, output));
    size = output.shape;
  }

  const bool is_line = input.is == kind::per_row || input.is == kind::per_column;
  const int64_t needed = input.is == kind::per_row      ? +size.rows
                         : input.is == kind::per_column ? +size.cols
                         : input.is == kind::per_item   ? output.batch.count()
                                                        : 1;
  check.require(input.vector.size() == needed, name, " has ", input.vector.size(), " elements but ",
                output_name, " has ", needed,
                !is_line                    ? " items"
                : input.is == kind::per_row ? " rows"
                                            : " columns");
  spread_operand found = spread(check.input(name, input.vector, output_name, output),
                                is_line ? input_reach::by_row : input_reach::by_item);
  if (input.is == kind::per_column) found.transpose();
  if (!is_line) found.batch = batch_layout{batch_shape{needed, std::exchange(found.row_step, 0)}};
  return found;
}

/// `sums` is the format of `value`.
template <class Output>
formula_call check_formula(const call_checker& check, const formula_operands& given, element_format sums,
                           std::string_view output_name, const Output& output) {
  check.require(given.code->inputs <= given.count, "the formula reads in", given.code->inputs - 1,
                ", but has ", given.count, given.count == 1 ? " input" : " inputs");
  formula_call call{given.code, sums};
  for (int number = 0; number < given.count; ++number) {
    constexpr std::string_view names[]{"in0", "in1", "in2", "in3"};
    const formula_operand& input = given.inputs[number];
    const element_format format = format_of_input(input);
    if (common_sums(sums, format) != sums) {
      check.require(false, names[number], " is ", facts_of(format).name, " but the formula's value is only ",
                    facts_of(sums).name);
    }
    call.inputs[number] =
        input.is <= formula_operand::kind::complex_number
            ? spread_operand{.reach = input_reach::as_number, .format = format, .number = input.number}
            : check_input(check, names[number], input, output_name, output);
  }
  return call;
}

inline void check_activation(const call_checker& check, activation function, element_format output) {
  check.require(function >= activation::none && function <= activation::gelu_tanh,
                "there is no activation number ", static_cast<int>(function));
  check.require(function == activation::none || !facts_of(output).is_complex,
                "an activation needs real elements");
}

}  // namespace gblas::detail
