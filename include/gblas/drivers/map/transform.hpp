#pragma once

#include <algorithm>
#include <array>

#include "gblas/drivers/common/fallback.hpp"
#include "gblas/drivers/common/formula.hpp"
#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/map/transform.hpp"

namespace gblas::detail {

/// z = formula(x). Without the formula's code, z is x converted, or for another operation a blend, whose
/// second factor and addend are the formula's first two inputs.
struct transform_call {
  int64_t rows;
  int64_t cols;
  spread_operand z;
  spread_operand x{};
  formula_call formula{};
  map_operation operation = map_operation::copy;
  coefficient_operand alpha{};
  coefficient_operand beta{};
  bool is_in_place = false;

  std::array<spread_operand*, 2 + most_formula_inputs> operands() {
    return {&z, &x, &formula.inputs[0], &formula.inputs[1], &formula.inputs[2], &formula.inputs[3]};
  }
};

/// `widest` is the bytes of the largest element that is moved in blocks.
inline transform_key transform_key_for(queue_state& q, element_format input, element_format output,
                                       element_format sums, int blended_inputs, int widest) {
  const int usual = q.streaming.for_family(kernel_family::map).is_serial != 0 ? 64 : 256;
  return {input,
          output,
          sums,
          blended_inputs,
          std::min(16 / widest, 4),
          4,
          as_int(power_below(std::min(usual, q.group_limit(kernel_family::map, output))))};
}

/// Makes z's columns its lines, and one column of all if nothing tells them apart.
inline void straighten(transform_call& call) {
  if (call.cols > 1 && (call.rows == 1 || magnitude(call.z.col_step) < magnitude(call.z.row_step))) {
    std::swap(call.rows, call.cols);
    call.z.transpose();
    call.x.transpose();
    call.formula.transpose();
  }
  bool is_one_column = call.formula.code == nullptr || !call.formula.code->reads_position;
  for (const spread_operand* a : call.operands())
    is_one_column = is_one_column && a->col_step == saturating_multiply(call.rows, a->row_step);
  if (is_one_column) call.rows *= std::exchange(call.cols, 1);
}

/// Cuts the only column into several of `length`, so that blocks are full.
inline void fold(transform_call& call, int64_t length) {
  for (spread_operand* a : call.operands()) {
    if (a->reach == input_reach::by_row) a->reach = input_reach::by_cell;
    a->col_step = call.rows > length ? length * a->row_step : 0;
  }
  call.cols = ceil_div(call.rows, length);
  call.rows = std::min(call.rows, length);
}

inline movement movement_of(spread_operand a, int side) {
  if (a.has_aligned_columns(side)) return movement::down_columns;
  a.transpose();
  return a.has_aligned_columns(side) ? movement::along_rows : movement::in_cells;
}

/// Shares a group's work-items among rows, columns and items. Returns the groups.
inline int64_t shape_tiles(transform_job& job, const transform_key& key, bool turns) {
  const int all_bits = bits_below(key.group_size);
  const int for_rows = bits_below(power_above(ceil_div(job.rows, key.side)));
  const int for_cols = bits_below(power_above(ceil_div(job.cols, key.block_cols)));
  // These tiles and warps keep both layouts' accesses in long stretches.
  const int turned_down = job.is_aligned != 0 && key.side == 4 ? 3 : 4;
  const int turned_low = job.is_aligned != 0 && facts_of(key.output_format).bytes == 4 ? 2 : 3;
  job.down_bits =
      std::min({for_rows, all_bits, turns ? std::max(turned_down, all_bits - for_cols) : all_bits});
  job.across_bits = std::min(for_cols, all_bits - job.down_bits);
  job.low_bits = turns ? std::min(job.down_bits, turned_low) : job.down_bits;
  const int64_t tiles_down = ceil_div(job.rows, int64_t{key.side} << job.down_bits);
  const int64_t tiles_across = ceil_div(job.cols, int64_t{key.block_cols} << job.across_bits);
  job.tiles_down = divisor_of(tiles_down);
  job.tiles_across = divisor_of(tiles_across);
  return tiles_down * tiles_across * ceil_div(job.items, key.group_size >> (job.down_bits + job.across_bits));
}

inline void launch_transform(queue_state& q, transform_call call) {
  const bool blends = call.operation != map_operation::copy;
  const bool has_factor = call.operation == map_operation::hadamard;
  const int blended_inputs = has_factor && !call.beta.is_known_to_be(0) ? 2 : as_int(blends);
  if (blends && !has_factor) call.formula.inputs[0] = call.formula.inputs[1];
  if (blended_inputs == 1) call.formula.inputs[1] = {};
  straighten(call);
  int widest = 0;
  bool turns = false;
  for (const spread_operand* a : call.operands()) {
    const bool is_held =
        a->reach == input_reach::by_cell || (a->reach == input_reach::by_row && call.cols == 1);
    if (is_held) widest = std::max(widest, a->format.bytes);
    turns = turns ||
            (is_held && call.cols > 1 && a->col_step != 0 && magnitude(a->col_step) < magnitude(a->row_step));
  }
  const element_format input = blends ? call.z.format : call.x.format;
  transform_key key = transform_key_for(q, input, call.z.format, call.formula.sums, blended_inputs, widest);
  // A formula on 16 bits has no instructions to spare for finding small blocks.
  if (call.formula.code != nullptr && widest == 2) key.block_cols = 8;

  transform_job job{.last_rows = call.rows, .items = call.z.batch.count()};
  if (call.cols == 1) {
    job.fold = std::clamp<int64_t>(power_above(ceil_div(call.rows, key.block_cols)), key.side,
                                   int64_t{key.side} * key.group_size);
    job.last_rows = (call.rows - 1) % job.fold + 1;
    fold(call, job.fold);
  }
  job.rows = call.rows;
  job.cols = call.cols;
  job.operation = static_cast<i32>(call.operation);
  job.is_in_place = as_int(call.is_in_place);
  job.is_aligned = as_int(movement_of(call.z, key.side) == movement::down_columns);
  for (const spread_operand* a : call.operands()) {
    // A repeated line stays in the cache, however it is read.
    const bool is_large =
        a->reach == input_reach::by_cell && a->row_step != 0 && (a->col_step != 0 || call.cols == 1);
    if (is_large && movement_of(*a, key.side) == movement::in_cells) job.is_aligned = 0;
  }
  const int64_t groups = shape_tiles(job, key, turns);
  if (q.logs)
    log_line("transform ", facts_of(call.z.format).name, " ", job.rows, "x", job.cols, " x ", job.items, ": ",
             describe_loads(job.is_aligned != 0), turns ? ", turned" : "");

  argument_lists lists;
  job.x = place_cells(lists, call.x);
  job.z = place_cells(lists, call.z);
  job.alpha = lists.place(call.alpha, facts_of(call.formula.sums));
  job.beta = lists.place(call.beta, facts_of(call.formula.sums));
  formula_arguments inputs{lists, call.formula};
  job.x.movement = static_cast<i32>(movement_of(call.x, key.side));
  for (int number = 0; number < most_formula_inputs; ++number)
    inputs.job.inputs[number].movement = static_cast<i32>(movement_of(call.formula.inputs[number], key.side));

  kernel_variant variant = kernels::transform_kernel.with(key);
  if (call.formula.code != nullptr) variant = variant.with(call.formula.key());
  queue_kernel& kernel = q.stream.prepare(variant);
  const memory sent = lists.send(q);
  launch_command command{
      &kernel,
      groups,
      key.group_size,
      {job, call.x.data, call.z.data, data_of(call.alpha, sent), data_of(call.beta, sent), sent}};
  inputs.add_to(command.arguments);
  q.stream.submit(command);
}

inline void transform(queue_state& q, const transform_call& call) {
  if (call.rows == 0 || call.cols == 0 || call.z.batch.count() == 0) return;
  with_fallback(q, kernel_family::map, call.z.format, [&] { launch_transform(q, call); });
}

}  // namespace gblas::detail
