#pragma once

// trmm in one launch and in place, for a triangle that fits local memory. The rules were measured on an H200.

#include "gblas/drivers/direct/plan.hpp"
#include "gblas/drivers/gemm/cost.hpp"
#include "gblas/drivers/solve/triangle_block.hpp"
#include "gblas/kernels/solve/small_triangle.hpp"

namespace gblas::detail {

inline constexpr int longest_small_triangle = 128;
/// A kernel for orders up to this one leaves room for several groups on a compute unit.
inline constexpr int usual_small_triangle = 64;
inline constexpr int narrowest_triangle_strip = 8;

/// With `room` bytes of local memory. Its side is less than the order if no kernel takes that.
inline small_triangle_key shape_small_triangle(element_format format, int64_t order, int group_size,
                                               int group_limit, int64_t room) {
  // A larger share for a work-item slows short calls, and gains little on long ones.
  constexpr int rows = 4;
  const auto fits = [&](int64_t side, int width) {
    return side * ((side + rows) / 2 + width + 1) * facts_of(format).sum_bytes <= room;
  };
  const bool is_long = order > usual_small_triangle && fits(longest_small_triangle, 32);
  int side = is_long ? longest_small_triangle : usual_small_triangle;
  while (side > rows && !fits(side, narrowest_triangle_strip)) side /= 2;
  int width = 64;
  while (width > narrowest_triangle_strip && !fits(side, width)) width /= 2;
  return {format, as_int(power_below(std::min(is_long ? 2 * group_size : group_size, group_limit))), rows,
          side, side * (width + 1)};
}

/// Tuning does not change it, because the tuner times none of its calls.
inline small_triangle_key small_triangle_for(queue_state& q, element_format format, int64_t order) {
  return shape_small_triangle(format, order, std::min(q.streaming.block_group_size, 256),
                              q.group_limit(kernel_family::solve, format), static_array_room(q.facts));
}

/// The columns of a strip, or 0 if the way through scratch is quicker. Each group loads all of A, so the
/// groups are as few as fill the device.
inline int small_triangle_strip(const small_triangle_key& key, int64_t order, int64_t columns,
                                int64_t units) {
  // The direct product spreads a long triangle's rows over the compute units that few columns leave idle.
  if (order > key.side || columns > longest_direct_side || (order > 96 && columns < 4 * units)) return 0;
  int64_t width = std::max<int64_t>(power_above(ceil_div(columns, units)), narrowest_triangle_strip);
  if (width > 32 && key.side <= usual_small_triangle) width /= 2;
  const int64_t widest = power_below(key.strip_cells / round_up(order, key.rows) - 1);
  return as_int(std::min({width, widest, int64_t{key.group_size}}));
}

/// What is flipped counts from its end.
inline stepped_matrix steps_of(const matrix_shape& x, bool flips_rows, bool flips_columns) {
  const bool is_row_major = x.layout == layout::row_major;
  stepped_matrix steps{x.offset, is_row_major ? +x.ld : 1, is_row_major ? 1 : +x.ld, as_int(is_row_major),
                       as_int(x.conjugated)};
  const auto flip = [&](i64& step, int64_t count) {
    steps.offset += (count - 1) * step;
    step = -step;
  };
  if (flips_rows) flip(steps.row_step, x.rows);
  if (flips_columns) flip(steps.column_step, x.cols);
  return steps;
}

/// B = alpha * A * B. Returns false, with nothing done, if that is for other kernels.
inline bool try_small_triangle(queue_state& q, const coefficient_operand& alpha, const triangle_operand& a,
                               const checked_matrix& b) {
  const small_triangle_key key = small_triangle_for(q, b.format, a.size());
  const int width = small_triangle_strip(key, a.size(), b.shape.cols, standard_units(q.facts));
  if (width == 0) return false;
  const bool is_upper = a.triangle == uplo::upper;
  const small_triangle_job job{
      .a = steps_of(a.cells.shape, is_upper, is_upper),
      .b = steps_of(b.shape, is_upper, false),
      .alpha = argument_lists{}.place(alpha, facts_of(b.format)),
      .fold = divisor_of(a.size() + 1),
      .strip_line = divisor_of(b.shape.layout == layout::row_major ? width : a.size()),
      .order = as_int(a.size()),
      .columns = as_int(b.shape.cols),
      .width_bits = bits_below(width),
      .is_unit = as_int(a.diagonal == diag::unit)};
  if (q.logs)
    log_line("small triangle ", facts_of(b.format).name, " ", job.order, " for ", job.columns,
             " columns: strips of ", width);
  q.stream.launch(kernels::small_triangle_kernel.with(key), ceil_div_power(job.columns, width),
                  key.group_size, job, a.cells.data, b.data, alpha.data);
  ++q.writes;
  return true;
}

}  // namespace gblas::detail
