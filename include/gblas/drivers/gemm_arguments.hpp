#pragma once

#include <utility>

#include "gblas/drivers/arguments.hpp"
#include "gblas/tuning/gemm_parameters.hpp"

namespace gblas::detail {

/// C = alpha * A * B + beta * C, checked and without its types.
struct gemm_call {
  element_kind input;
  element_kind output;
  coefficient_operand alpha;
  checked_matrix a;
  checked_matrix b;
  coefficient_operand beta;
  checked_matrix c;
};

/// Kernels write column-major C only: a row-major one is the transposed product.
inline void make_column_major(gemm_call& call) {
  if (call.c.shape.layout == layout::col_major) return;
  std::swap(call.a, call.b);
  for (checked_matrix* factor : {&call.a, &call.b, &call.c}) factor->shape = transpose(factor->shape);
}

inline gemm_problem problem_of(const gemm_call& call) {
  return {.input = call.input,
          .output = call.output,
          .m = call.c.shape.rows,
          .n = call.c.shape.cols,
          .k = call.alpha.is_known_to_be(0) ? 0 : +call.a.shape.cols,
          .batch = call.c.batch.count(),
          .a = {call.a.shape.layout == layout::row_major, line_alignment(call.a)},
          .b = {call.b.shape.layout == layout::col_major, line_alignment(call.b)}};
}

/// Mirrors gemm_problem in kernels/gemm_work.hpp.
struct gemm_argument {
  cl_long m = 0;
  cl_long n = 0;
  cl_long k = 0;
  placement_argument a{};
  placement_argument b{};
  placement_argument c{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  cl_long first_item = 0;
  cl_long split_depth = 0;
  cl_uint tile_m = 0;
  cl_uint tile_n = 0;
  cl_uint tiles_down = 0;
  cl_uint tiles_across = 0;
  cl_uint whole_tiles = 0;
  cl_uint split_tiles = 0;
  cl_uint splits = 0;
  cl_uint conjugations = 0;
};

/// GEMM_PARAMETERS of kernels/gemm_work.hpp.
struct gemm_parameters {
  gemm_argument problem{};
  cl_mem a = nullptr;
  cl_mem b = nullptr;
  cl_mem c = nullptr;
  cl_mem alpha = nullptr;
  cl_mem beta = nullptr;
  cl_mem lists = nullptr;
  cl_mem scratch = nullptr;

  [[nodiscard]] int64_t units() const {
    return problem.whole_tiles + int64_t{problem.split_tiles} * problem.splits;
  }

  template <class... Extra>
  void launch(queue_state& q, cl_kernel kernel, int64_t groups, int group_size, const Extra&... extra) const {
    q.stream.launch(kernel, groups, group_size, problem, a, b, c, alpha, beta, lists, scratch, extra...);
  }
};

/// Sends the call's host lists, if it has any. The launch fills in the items and scratch.
inline gemm_parameters parameters_of(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                                     const gemm_plan& plan) {
  const element_facts& type = facts_of(call.input);
  const auto narrow = [](int64_t count) { return static_cast<cl_uint>(count); };
  argument_lists lists;
  const gemm_argument argument{.m = problem.m,
                               .n = problem.n,
                               .k = problem.k,
                               .a = lists.place(call.a),
                               .b = lists.place(call.b),
                               .c = lists.place(call.c),
                               .alpha = lists.place(call.alpha, type),
                               .beta = lists.place(call.beta, type),
                               .split_depth = plan.split_depth,
                               .tile_m = narrow(plan.tile.m),
                               .tile_n = narrow(plan.tile.n),
                               .tiles_down = narrow(ceil_div(problem.m, plan.tile.m)),
                               .tiles_across = narrow(ceil_div(problem.n, plan.tile.n)),
                               .split_tiles = narrow(plan.split_tiles),
                               .splits = narrow(plan.splits),
                               .conjugations = (call.a.shape.conjugated ? 1U : 0U) |
                                               (call.b.shape.conjugated ? 2U : 0U) |
                                               (call.c.shape.conjugated ? 4U : 0U)};
  cl_mem sent = lists.send(q);
  // An empty factor's buffer was not checked, and may be anything.
  return {argument,
          problem.k > 0 ? call.a.buffer : nullptr,
          problem.k > 0 ? call.b.buffer : nullptr,
          call.c.buffer,
          buffer_of(call.alpha, sent),
          buffer_of(call.beta, sent),
          sent};
}

}  // namespace gblas::detail
