#pragma once

// A formula's inputs as kernels take them.

#include <bit>
#include <utility>

#include "gblas/drivers/common/arguments.hpp"
#include "gblas/kernels/common/formula.hpp"
#include "gblas/kernels/common/formula_code.hpp"

namespace gblas::detail {

/// A checked operand with a cell for each row and column of an output. A step of 0 repeats its cells.
struct spread_operand {
  input_reach reach = input_reach::absent;
  memory data{};
  operand_format format = element_format::f32;
  int64_t offset = 0;
  int64_t row_step = 0;
  int64_t col_step = 0;
  batch_layout batch{};
  bool is_conjugated = false;
  /// As buffer_place::is_aligned.
  bool is_aligned = true;
  std::complex<double> number{};

  void transpose() {
    std::swap(row_step, col_step);
    if (reach == input_reach::by_row || reach == input_reach::by_column)
      reach = reach == input_reach::by_row ? input_reach::by_column : input_reach::by_row;
  }

  /// Whether each column is contiguous, and starts on a multiple of `width` elements.
  [[nodiscard]] bool has_aligned_columns(int width) const {
    return is_aligned && row_step == 1 && ((offset | col_step | batch.distance_bits()) & (width - 1)) == 0;
  }
};

inline spread_operand spread(const checked_matrix& a) {
  const matrix_shape& cells = a.shape;
  spread_operand found{input_reach::by_cell,
                       a.data,
                       a.format,
                       cells.offset,
                       1,
                       line_count(cells) > 1 ? +cells.ld : 0,
                       a.batch,
                       cells.conjugated,
                       a.place.is_aligned};
  if (cells.layout == layout::row_major) found.transpose();
  return found;
}

/// Down each column.
inline spread_operand spread(const checked_vector& x, input_reach reach = input_reach::by_cell) {
  return {reach, x.data,  x.format,           x.shape.offset,    x.size() > 1 ? +x.shape.stride : 0,
          0,     x.batch, x.shape.conjugated, x.place.is_aligned};
}

inline strided_cells place_cells(argument_lists& lists, const spread_operand& a) {
  return {lists.place(a.offset, a.col_step, a.batch), a.row_step, as_int(a.is_conjugated)};
}

/// A formula and its checked inputs, for the output or a part of it.
struct formula_call {
  const formula_code* code = nullptr;
  /// That of `value`.
  element_format sums{};
  spread_operand inputs[most_formula_inputs]{};
  int64_t first_row = 0;
  int64_t first_col = 0;
  int64_t first_item = 0;
  bool is_transposed = false;

  /// With the output.
  void transpose() {
    for (spread_operand& input : inputs) input.transpose();
    std::swap(first_row, first_col);
    is_transposed = !is_transposed;
  }

  /// To the part of the output that starts there.
  void move_by(int64_t rows, int64_t cols) {
    for (spread_operand& input : inputs) input.offset += rows * input.row_step + cols * input.col_step;
    first_row += rows;
    first_col += cols;
  }

  /// To that item of the output alone. Its inputs are evenly spaced.
  void move_to_item(int64_t item) {
    for (spread_operand& input : inputs) input.offset += std::exchange(input.batch, {}).shift(item);
    first_item = item;
  }

  [[nodiscard]] formula_key key(bool takes_chunks = false) const {
    formula_key found{&code->source};
    for (int number = 0; number < most_formula_inputs; ++number) {
      const spread_operand& input = inputs[number];
      const bool is_in_chunks = takes_chunks && input.reach == input_reach::by_cell &&
                                input.format.bytes == 2 && input.has_aligned_columns(8);
      const auto index =
          input.format.bytes == 4 ? index_format::index_of_32_bits : index_format::index_of_64_bits;
      const u32 format = input.format == element_format::raw ? static_cast<u32>(index)
                                                             : static_cast<u32>(input.format.element);
      found.inputs |= (format | static_cast<u32>(is_in_chunks ? input_reach::by_chunk : input.reach) << 4)
                      << 8 * number;
    }
    return found;
  }
};

/// What follows a kernel's other arguments.
struct formula_arguments {
  formula_arguments(argument_lists& lists, const formula_call& call)
      : job{.first_row = call.first_row,
            .first_col = call.first_col,
            .first_item = call.first_item,
            .is_transposed = as_int(call.is_transposed)} {
    for (int number = 0; number < most_formula_inputs; ++number) {
      const spread_operand& input = call.inputs[number];
      buffers[number] = input.data;
      if (input.reach != input_reach::as_number) {
        job.inputs[number] = place_cells(lists, input);
        continue;
      }
      const coefficient_argument bits =
          lists.place(coefficient_operand{.value = input.number}, facts_of(call.sums));
      job.inputs[number].where = {bits.real_bits, bits.imaginary_bits};
    }
  }

  void add_to(kernel_arguments& arguments) const {
    arguments.add(job);
    for (const memory buffer : buffers) arguments.add(buffer);
  }

  formula_job job;
  memory buffers[most_formula_inputs];
};

/// Throws build_error, with the user's line, unless the formula compiles with inputs of these types.
inline void require_compiles(queue_state& q, const formula_call& call) {
  if (!call.code->fault.empty()) throw build_error(call.code->fault, "");
  // Only the types matter.
  formula_key types = call.key();
  types.inputs = (types.inputs & 0x0F0F0F0F) | 0x10101010U * static_cast<u32>(input_reach::by_item);
  const kernel_variant probe = kernels::formula_probe_kernel.with({call.sums}).with(types);
  if (q.stream.is_recording()) return q.stream.launch(probe, 1, 1);
  try {
    q.stream.prepare(probe);
  } catch (const build_error& failure) {
    throw call.code->blamed("the formula", probe, failure);
  }
}

}  // namespace gblas::detail
