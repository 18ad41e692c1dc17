#pragma once

#include <utility>

#include "gblas/drivers/common/arguments.hpp"
#include "gblas/drivers/window/geometry.hpp"
#include "gblas/tuning/gemm_parameters.hpp"
#include "gblas/views/bias.hpp"

namespace gblas::detail {

/// C = activation(alpha * A * B + beta * C + bias), checked and without its types.
struct gemm_call {
  element_kind input;
  element_kind output;
  coefficient_operand alpha;
  checked_matrix a;
  checked_matrix b;
  coefficient_operand beta;
  checked_matrix c;
  bias_operand bias{};
  gblas::activation activation = gblas::activation::none;
  gblas::math math = gblas::math::standard;
  output_form form = output_form::whole;
  bool has_real_diagonal = false;
  /// For output_form::images. C's ld is then the pixels of one image.
  const convolution* window = nullptr;
  gemm_tile familiar{};
};

/// Kernels write column-major C only: a row-major one is the transposed product.
inline void make_column_major(gemm_call& call) {
  if (call.c.shape.layout == layout::col_major) return;
  std::swap(call.a, call.b);
  if (is_triangle(call.form))
    call.form = call.form == output_form::lower ? output_form::upper : output_form::lower;
  if (call.bias.along != bias_axis::none)
    call.bias.along = call.bias.along == bias_axis::rows ? bias_axis::columns : bias_axis::rows;
  for (checked_matrix* factor : {&call.a, &call.b, &call.c}) factor->shape = transpose(factor->shape);
}

/// The part of the product that gives `count` rows, or columns, of C from `first` on.
inline gemm_call part_of(gemm_call call, halving side, int64_t first, int64_t count) {
  const bool is_rows = side == halving::rows;
  for (matrix_shape* shape : {is_rows ? &call.a.shape : &call.b.shape, &call.c.shape}) {
    shape->offset = offset_of(*shape, is_rows ? first : 0, is_rows ? 0 : first);
    (is_rows ? shape->rows : shape->cols) = count;
  }
  vector_shape& bias = call.bias.cells;
  if (call.bias.along == (is_rows ? bias_axis::rows : bias_axis::columns))
    bias.offset = bias.offset + first * bias.stride;
  return call;
}

inline factor_layout layout_of(const checked_matrix& factor, layout k_major) {
  const batch_layout& items = factor.batch;
  const bool is_shared = items.lowest_shift() == items.highest_shift();
  return {factor.shape.layout == k_major, line_alignment(factor), is_shared, is_shared || items.step() > 0};
}

inline gemm_problem problem_of(const gemm_call& call, bool is_nested = false) {
  return {
      .input = call.input,
      .output = call.output,
      .m = call.c.shape.rows,
      .n = call.c.shape.cols,
      .k = call.alpha.is_known_to_be(0) ? 0 : +call.a.shape.cols,
      .batch = call.c.batch.count(),
      .a = call.window != nullptr ? factor_layout{.is_k_major = true} : layout_of(call.a, layout::row_major),
      .b = layout_of(call.b, layout::col_major),
      .math = call.input == element_kind::f32 ? call.math : math::standard,
      .form = call.form,
      .is_nested = is_nested,
      .familiar = call.familiar};
}

/// Mirrors gemm_problem in kernels/gemm/work.hpp.
struct gemm_argument {
  cl_long m = 0;
  cl_long n = 0;
  cl_long k = 0;
  placement_argument a{};
  placement_argument b{};
  placement_argument c{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  cl_long bias_offset = 0;
  cl_long bias_stride = 0;
  cl_long items = 0;
  cl_long first_item = 0;
  cl_long split_depth = 0;
  cl_uint tile_m = 0;
  cl_uint tile_n = 0;
  cl_uint tiles_down = 0;
  cl_uint tiles_across = 0;
  cl_uint first_tile = 0;
  cl_uint whole_tiles = 0;
  cl_uint split_tiles = 0;
  cl_uint splits = 0;
  cl_uint conjugations = 0;
  cl_uint band = 0;
  divisor_argument image_rows{};
};

/// GEMM_PARAMETERS of kernels/gemm/work.hpp.
struct gemm_parameters {
  gemm_argument problem{};
  cl_mem a = nullptr;
  cl_mem b = nullptr;
  cl_mem c = nullptr;
  cl_mem alpha = nullptr;
  cl_mem beta = nullptr;
  cl_mem lists = nullptr;
  cl_mem bias = nullptr;
  cl_mem gate = nullptr;
  cl_mem scratch = nullptr;

  [[nodiscard]] int64_t units() const {
    return problem.whole_tiles + int64_t{problem.split_tiles} * problem.splits;
  }

  template <class... Extra>
  void launch(queue_state& q, cl_kernel kernel, int64_t groups, int group_size, const Extra&... extra) const {
    q.stream.launch(kernel, groups, group_size, problem, a, b, c, alpha, beta, lists, bias, gate, scratch,
                    extra...);
  }
};

/// Sends the call's host lists, if it has any. The launch fills in the tiles and scratch.
inline gemm_parameters parameters_of(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                                     const gemm_plan& plan) {
  const element_facts& type = facts_of(call.input);
  const auto narrow = [](int64_t count) { return static_cast<cl_uint>(count); };
  argument_lists lists;
  gemm_argument argument{
      .m = problem.m,
      .n = problem.n,
      .k = problem.k,
      .a = lists.place(call.a),
      .b = lists.place(call.b),
      .c = lists.place(call.c),
      .alpha = lists.place(call.alpha, type),
      .beta = lists.place(call.beta, type),
      .bias_offset = call.bias.cells.offset,
      .bias_stride = call.bias.cells.stride,
      .items = problem.batch,
      .split_depth = plan.split_depth,
      .tile_m = narrow(plan.tile.m),
      .tile_n = narrow(plan.tile.n),
      .tiles_down = narrow(ceil_div(problem.m, plan.tile.m)),
      .tiles_across = narrow(ceil_div(problem.n, plan.tile.n)),
      .splits = narrow(plan.splits),
      .conjugations = (call.a.shape.conjugated ? 1U : 0U) | (call.b.shape.conjugated ? 2U : 0U) |
                      (call.c.shape.conjugated ? 4U : 0U) | (call.bias.cells.conjugated ? 8U : 0U) |
                      (call.has_real_diagonal ? 16U : 0U),
      .band = narrow(plan.path == gemm_path::wgmma ? 2048 / plan.tile.m : 16)};
  if (const convolution* g = call.window) {
    argument.a.step = g->channels * g->height * g->width;
    argument.c.step = argument.c.ld * argument.n;
    argument.image_rows = divisor_argument{argument.c.ld};
  }
  cl_mem sent = lists.send(q);
  // An empty factor's buffer was not checked, and may be anything.
  return {argument,
          problem.k > 0 ? call.a.buffer : nullptr,
          problem.k > 0 ? call.b.buffer : nullptr,
          call.c.buffer,
          buffer_of(call.alpha, sent),
          buffer_of(call.beta, sent),
          sent,
          call.bias.buffer};
}

}  // namespace gblas::detail
