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

inline block_plan plan_blocks(int64_t largest_side, const checked_matrix& b,
                              const streaming_parameters& tuned, const device_facts& device) {
  const int bytes = facts_of(b.format).sum_bytes;
  const bool is_serial = tuned.is_serial != 0;
  const int group_size = tuned.block_group_size;
  block_plan plan{.rows = bytes == 16 || group_size < 32 ? 4 : tuned.block_rows};
  // Narrow strips spread a few columns over more compute units, and shorten each step.
  int strip = std::min(tuned.block_strip, group_size);
  const auto is_too_wide = [&] {
    return strip >= 2 * b.shape.cols ||
           ceil_div(b.shape.cols, strip) * b.batch.count() < device.compute_units * 3 / 4;
  };
  while (!is_serial && strip > 8 && is_too_wide()) strip /= 2;
  const int least_lanes = std::max({plan.rows, 8, strip * bytes / 64});
  const auto local_bytes = [&](int64_t slices) {
    return (2 * slices * (plan.rows + 2) + 3 * int64_t{strip + 8}) * plan.rows * bytes;
  };
  plan.slices = std::max(group_size / least_lanes, 1);
  while (plan.slices > 1 && (local_bytes(plan.slices) > local_room(device) ||
                             (!is_serial && plan.slices > 4 && plan.side() >= 2 * largest_side)))
    plan.slices /= 2;
  plan.lanes = std::min(strip, group_size / plan.slices);
  plan.columns = std::min(strip / plan.lanes, plan.slices);
  return plan;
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
  const auto place = [&](const checked_matrix& x) {
    const bool is_col_major = x.shape.layout == layout::col_major;
    return strided_argument{lists.place(x.shape.offset, is_col_major ? +x.shape.ld : 1, x.batch),
                            is_col_major ? 1 : +x.shape.ld, as_int(x.shape.conjugated)};
  };
  const block_job job{place(call.a.cells),
                      place(call.b),
                      place(call.c),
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
