#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/solve/triangle_block.hpp"

namespace gblas::detail {

inline constexpr auto triangle_block_fragments = streaming_program(
    kernels::for_output, kernels::storage, kernels::unbounded, kernels::division, kernels::triangle_block);
inline constexpr kernel_source triangle_block_source{
    .name = "triangle_block",
    .fragments = triangle_block_fragments,
    .macros = "INPUT_TYPE OUTPUT_TYPE SOLVES ROWS SLICES LANES COLUMNS",
    .rounds_exactly = true};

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

inline block_plan plan_blocks(element_kind kind, int64_t largest_side, const checked_matrix& b,
                              const streaming_parameters& tuned, const device_facts& device) {
  const int bytes = facts_of(kind).compute_bytes;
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

struct strided_argument {
  placement_argument where;
  cl_long row_step;
  cl_long is_conjugated;
};

struct block_job {
  strided_argument a;
  strided_argument b;
  strided_argument c;
  coefficient_argument alpha;
  cl_long size;
  cl_long columns;
  cl_uint strips;
  cl_uint blocks;
  cl_int is_backward;
  cl_int is_unit;
  cl_long applies_alpha;
};

/// With alpha = 0, C becomes zero even unless it `applies_alpha`.
struct block_call {
  element_kind input;
  element_kind output;
  bool solves;
  const coefficient_operand& alpha;
  bool applies_alpha;
  const triangle_operand& a;
  const checked_matrix& b;
  const checked_matrix& c;
};

inline kernel_key block_key(const block_plan& plan, element_kind input, element_kind output, bool solves) {
  return {&triangle_block_source,
          {as_int(input), as_int(output), as_int(solves), plan.rows, plan.slices, plan.lanes, plan.columns}};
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
                      lists.place(call.alpha, facts_of(call.input)),
                      call.a.size(),
                      call.c.shape.cols,
                      static_cast<cl_uint>(ceil_div(call.c.shape.cols, plan.strip())),
                      static_cast<cl_uint>(ceil_div(call.a.size(), plan.side())),
                      as_int(call.a.triangle == uplo::upper),
                      as_int(call.a.diagonal == diag::unit),
                      as_int(call.applies_alpha)};
  cl_kernel kernel = q.kernels.get(block_key(plan, call.input, call.output, call.solves));
  cl_mem sent = lists.send(q);
  q.stream.launch(kernel, call.c.batch.count() * job.strips * job.blocks, plan.slices * plan.lanes, job,
                  call.a.cells.buffer, call.b.buffer, call.c.buffer, buffer_of(call.alpha, sent), sent);
  ++q.writes;
}

}  // namespace gblas::detail
