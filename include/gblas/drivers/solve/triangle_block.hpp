#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/solve/triangle_block.hpp"

namespace gblas::detail {

/// A triangle's cells, with what says which of them count.
struct triangle_operand {
  checked_matrix cells;
  uplo triangle;
  diag diagonal;

  explicit triangle_operand(const checked_structured& a)
      : cells(cells_of(a)), triangle(a.shape.triangle), diagonal(a.shape.diagonal) {}
  [[nodiscard]] int64_t size() const { return cells.shape.rows; }
};

/// The shape of a group. kernels/solve/triangle_block.hpp says what each is.
struct block_plan {
  int rows = 1;
  int slices = 1;
  int lanes = 1;
  int columns = 1;

  [[nodiscard]] int side() const { return slices * rows; }
  [[nodiscard]] int strip() const { return lanes * columns; }
};

inline constexpr int narrow_strip = 8;

/// Its side is the least that covers `side`, if the group and its local memory reach that far.
inline block_plan shape_blocks(int64_t side, int strip, element_format format,
                               const streaming_parameters& tuned, const device_facts& device) {
  const int bytes = facts_of(format).sum_bytes;
  const int group_size = tuned.block_group_size;
  block_plan plan{.rows = bytes == 16 || group_size < 32 ? 4 : tuned.block_rows};
  strip = std::min(strip, group_size);
  const int least_lanes = std::max({plan.rows, 8, strip * bytes / 64});
  const auto local_bytes = [&](int64_t slices) {
    return (2 * slices * (plan.rows + 2) + 3 * int64_t{strip + 8}) * plan.rows * bytes;
  };
  plan.slices = std::max(group_size / least_lanes, 1);
  while (plan.slices > 1 && (local_bytes(plan.slices) > local_room(device) ||
                             (tuned.is_serial == 0 && plan.slices > 4 && plan.side() >= 2 * side)))
    plan.slices /= 2;
  plan.lanes = std::min(strip, group_size / plan.slices);
  plan.columns = std::min(strip / plan.lanes, plan.slices);
  return plan;
}

/// The sides of the groups that take a crowd of small triangles.
inline constexpr int short_blocks[]{32, 64};

inline int longest_wide_block(int largest_side, element_format format) {
  // A longer one gives each work-item four columns, whose complex substitution takes over twice as long.
  return facts_of(format).is_complex ? std::min(largest_side, short_blocks[1]) : largest_side;
}

/// Until its groups fill the device, a call takes as long as one of them. So one shape serves all those
/// calls: the longest, with a narrow strip, which shortens each step.
inline block_plan plan_blocks(int64_t order, int largest_side, int64_t columns, int64_t items,
                              element_format format, const streaming_parameters& tuned,
                              const device_facts& device) {
  const bool is_crowded = ceil_div(columns, narrow_strip) * items > device.compute_units;
  const bool is_wide = tuned.is_serial != 0 || (is_crowded && tuned.block_strip < 2 * columns);
  int side = is_wide ? longest_wide_block(largest_side, format) : largest_side;
  for (const int shorter : short_blocks) {
    if (is_crowded && order <= shorter) side = std::min(side, shorter);
  }
  return shape_blocks(side, is_wide ? tuned.block_strip : narrow_strip, format, tuned, device);
}

/// With alpha = 0, C becomes zero even unless it `applies_alpha`.
struct block_call {
  bool solves;
  const coefficient_operand& alpha;
  bool applies_alpha;
  const triangle_operand& a;
  const checked_matrix& b;
  const checked_matrix& c;
};

inline kernel_variant block_variant(const block_plan& plan, element_format input, element_format output,
                                    bool solves) {
  return kernels::triangle_block_kernel.with({.input_format = input,
                                              .output_format = output,
                                              .solves = solves,
                                              .rows = plan.rows,
                                              .slices = plan.slices,
                                              .lanes = plan.lanes,
                                              .columns = plan.columns});
}

inline void on_diagonal_blocks(queue_state& q, const block_plan& plan, const block_call& call) {
  argument_lists lists;
  const block_job job{lists.strided(call.a.cells),
                      lists.strided(call.b),
                      lists.strided(call.c),
                      lists.place(call.alpha, facts_of(call.b.format)),
                      call.a.size(),
                      call.c.shape.cols,
                      static_cast<u32>(ceil_div(call.c.shape.cols, plan.strip())),
                      static_cast<u32>(ceil_div(call.a.size(), plan.side())),
                      as_int(call.a.triangle == uplo::upper),
                      as_int(call.a.diagonal == diag::unit),
                      as_int(call.applies_alpha)};
  const memory sent = lists.send(q);
  q.stream.launch(block_variant(plan, call.b.format, call.c.format, call.solves),
                  call.c.batch.count() * job.strips * job.blocks, plan.slices * plan.lanes, job,
                  call.a.cells.data, call.b.data, call.c.data, data_of(call.alpha, sent), sent);
  ++q.writes;
}

}  // namespace gblas::detail
