#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "gblas/core/convolution.hpp"
#include "gblas/drivers/common/formula.hpp"
#include "gblas/drivers/common/scales.hpp"
#include "gblas/tuning/gemm_geometry.hpp"
#include "gblas/views/bias.hpp"

namespace gblas::detail {

struct product_scales {
  scale_operand a;
  scale_operand b;
};

/// C = formula(activation(alpha * A * B + beta * C + bias)), checked and without its types. The factors'
/// formats may differ if they are summed in the same one.
struct gemm_call {
  coefficient_operand alpha;
  checked_matrix a;
  checked_matrix b;
  coefficient_operand beta;
  checked_matrix c;
  bias_operand bias{};
  gblas::activation activation = gblas::activation::none;
  math_option math{};
  output_form form = output_form::whole;
  bool has_real_diagonal = false;
  /// For output_form::images. C's ld is then the pixels of one image.
  const convolution* window = nullptr;
  gemm_tile familiar{};
  /// The flags of a mirrored factor, for a plan that was made for it.
  u32 mirror_flags = 0;
  /// Apart, so that the calls without one stay quick to copy.
  std::shared_ptr<const formula_call> formula{};
  /// Likewise. Null if neither factor has any.
  std::shared_ptr<const product_scales> scales{};

  [[nodiscard]] bool is_fused() const {
    return bias.along != bias_axis::none || activation != activation::none || formula != nullptr;
  }

  void set_formula(const formula_call& given) { formula = std::make_shared<formula_call>(given); }

  void set_scales(const product_scales& given) {
    const bool has_any =
        given.a.from != scale_operand::source::none || given.b.from != scale_operand::source::none;
    scales = has_any ? std::make_shared<product_scales>(given) : nullptr;
  }

  // With a row for each of the factor's lines.
  [[nodiscard]] scale_operand scales_of_a() const { return scales ? scales->a : scale_operand{}; }
  [[nodiscard]] scale_operand scales_of_b() const { return scales ? transpose(scales->b) : scale_operand{}; }
};

/// Kernels write column-major C only: a row-major one is the transposed product.
inline void make_column_major(gemm_call& call) {
  if (call.c.shape.layout == layout::col_major) return;
  std::swap(call.a, call.b);
  if (is_triangle(call.form))
    call.form = call.form == output_form::lower ? output_form::upper : output_form::lower;
  if (call.bias.along != bias_axis::none)
    call.bias.along = call.bias.along == bias_axis::per_row ? bias_axis::per_column : bias_axis::per_row;
  for (checked_matrix* factor : {&call.a, &call.b, &call.c}) factor->shape = transpose(factor->shape);
  if (call.scales) call.set_scales({call.scales_of_b(), transpose(call.scales->a)});
  if (!call.formula) return;
  formula_call turned = *call.formula;
  turned.transpose();
  call.set_formula(turned);
}

/// The part of the product that gives `count` rows, or columns, of C from `first` on, which lies between
/// blocks of scales.
inline gemm_call part_of(gemm_call call, halving side, int64_t first, int64_t count) {
  const bool is_rows = side == halving::rows;
  for (matrix_shape* shape : {is_rows ? &call.a.shape : &call.b.shape, &call.c.shape}) {
    shape->offset = offset_of(*shape, is_rows ? first : 0, is_rows ? 0 : first);
    (is_rows ? shape->rows : shape->cols) = count;
  }
  vector_shape& bias = call.bias.cells;
  if (call.bias.along == (is_rows ? bias_axis::per_row : bias_axis::per_column))
    bias.offset = bias.offset + first * bias.stride;
  if (call.scales) {
    product_scales moved = *call.scales;
    if (is_rows) moved.a.offset += (first >> moved.a.row_shift) * moved.a.row_step;
    if (!is_rows) moved.b.offset += (first >> moved.b.col_shift) * moved.b.col_step;
    call.set_scales(moved);
  }
  if (call.formula) {
    formula_call moved = *call.formula;
    moved.move_by(is_rows ? first : 0, is_rows ? 0 : first);
    call.set_formula(moved);
  }
  return call;
}

inline factor_layout layout_of(const checked_matrix& factor, layout k_major) {
  const batch_layout& items = factor.batch;
  const bool is_shared = items.is_in_one_place();
  const int64_t starts = factor.shape.offset | factor.shape.ld | (is_shared ? 0 : items.distance_bits());
  // A listed item's coordinate counts 16 bytes.
  const bool is_in_reach = !items.list().empty() && items.highest_shift() - items.lowest_shift() <
                                                        (int64_t{1} << 34) / factor.format.bytes;
  return {factor.shape.layout == k_major,
          line_alignment(factor),
          is_shared,
          is_shared || items.step() > 0 || is_in_reach,
          factor.format,
          1 << std::countr_zero(static_cast<unsigned>(starts % 128 * factor.format.bytes) | 128U)};
}

/// The flags that say what C's columns start and end on.
inline u32 output_flags(const checked_matrix& c) {
  const format_facts& stored = facts_of(c.format);
  const int ends = 1 << std::countr_zero(static_cast<unsigned>(c.shape.rows % 16 * stored.bytes) | 16U);
  const int alignment = std::min(line_alignment(c), ends);
  return bit_if(alignment >= stored.run() * stored.bytes, gemm_flag::c_is_in_runs) |
         bit_if(alignment == 16, gemm_flag::c_is_in_chunks);
}

inline finishing finishing_of(const gemm_call& call, u32 flags_of_c) {
  if (call.is_fused()) return finishing::fused;
  return flags_of_c != 0 && !is_triangle(call.form) && call.c.format != element_format::residue
             ? finishing::simple
             : finishing::general;
}

/// What the call's factors heed of its math, or else of `usual`.
inline math math_of(const gemm_call& call, math usual) {
  const math wanted = call.math.value_or(usual);
  if (wanted == math::standard || call.a.format != call.b.format) return math::standard;
  const bool heeds =
      wanted == math::split ? !facts_of(call.a.format).is_narrow() : call.a.format == element_format::f32;
  return heeds ? wanted : math::standard;
}

inline gemm_problem problem_of(const gemm_call& call, int64_t room, math usual = math::standard) {
  const u32 of_c = output_flags(call.c);
  gemm_problem problem{.m = call.c.shape.rows,
                       .n = call.c.shape.cols,
                       .k = call.alpha.is_known_to_be(0) ? 0 : +call.a.shape.cols,
                       .batch = call.c.batch.count(),
                       .a = call.window != nullptr
                                ? factor_layout{.is_k_major = true, .format = call.a.format}
                                : layout_of(call.a, layout::row_major),
                       .b = layout_of(call.b, layout::col_major),
                       .output = call.c.format,
                       .math = math_of(call, usual),
                       .form = call.form,
                       .room = room,
                       .finishing = finishing_of(call, of_c),
                       .c_is_in_chunks = (of_c & bit_if(true, gemm_flag::c_is_in_chunks)) != 0,
                       .familiar = call.familiar};
  if (call.scales) {
    problem.a.scaling = scaling_of(call.scales_of_a());
    problem.b.scaling = scaling_of(call.scales_of_b());
  }
  return problem;
}

inline gemm_problem problem_on(const queue_state& q, const gemm_call& call) {
  return problem_of(call, q.scratch.room(), q.math);
}

/// `problem` is the one after packing.
inline gemm_key key_of(const gemm_problem& problem) {
  return {.a_format = problem.a.format,
          .b_format = problem.b.format,
          .sum_format = problem.sums(),
          .output_format = problem.output,
          .finishing = problem.finishing,
          .gathers = problem.form == output_form::images,
          .is_listed = problem.is_listed,
          .a_scaling = problem.a.scaling,
          .b_scaling = problem.b.scaling};
}

struct scale_arguments {
  scale_argument a;
  scale_argument b;
  memory of_a;
  memory of_b;
};

/// What every gemm kernel takes first.
struct gemm_arguments {
  gemm_job job{};
  memory a{};
  memory b{};
  memory c{};
  memory alpha{};
  memory beta{};
  memory lists{};
  memory bias{};
  memory gate{};
  memory scratch{};
  std::optional<formula_arguments> formula{};
  std::optional<scale_arguments> scales{};

  [[nodiscard]] int64_t units() const { return job.whole_tiles + int64_t{job.split_tiles} * job.splits; }

  [[nodiscard]] launch_command launch(queue_kernel& kernel, const loop_grid& grid) const {
    launch_command command{
        &kernel, grid.groups, grid.group_size, {job, a, b, c, alpha, beta, lists, bias, gate, scratch}};
    if (formula) formula->add_to(command.arguments);
    if (scales) command.arguments.add_all(scales->a, scales->b, scales->of_a, scales->of_b);
    return command;
  }
};

/// A factor that is read once and overflows Hopper's L2 cache would evict all of itself before the next call,
/// so only the share of it that fits takes its usual turn. A tiny share would cost more than it saves.
inline u32 kept_sixteenths(const gemm_problem& problem, const factor_layout& factor, int64_t extent) {
  constexpr int64_t fitting_bytes = 24 << 20;
  if ((factor.is_shared && problem.batch > 1) || problem.mirrored != mirrored_factor::none) return 0;
  const int64_t bytes =
      saturating_multiply(saturating_multiply(extent, problem.k),
                          saturating_multiply(problem.batch, facts_of(factor.format).bytes));
  const bool pays = bytes > fitting_bytes * 13 / 10 && bytes < 8 * fitting_bytes;
  return pays ? static_cast<u32>(16 * fitting_bytes / bytes) : 0;
}

/// The variant, with the call's formula if it has one.
inline kernel_variant for_call(const kernel_variant& variant, const gemm_call& call) {
  return call.formula ? variant.with(call.formula->key(true)) : variant;
}

/// Sends the call's host lists, if it has any, after those in `lists`. The launch fills in the tiles and
/// scratch.
inline gemm_arguments arguments_of(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                                   const gemm_plan& plan, argument_lists&& lists = {}) {
  const auto narrow = [](int64_t count) { return static_cast<u32>(count); };
  gemm_arguments arguments{
      .job = {.m = problem.m,
              .n = problem.n,
              .k = problem.k,
              .a = lists.place(call.a),
              .b = lists.place(call.b),
              .c = lists.place(call.c),
              .alpha = lists.place(call.alpha, facts_of(problem.sums())),
              .beta = lists.place(call.beta, facts_of(problem.sums())),
              .bias_offset = call.bias.cells.offset,
              .bias_stride = call.bias.cells.stride,
              .items = problem.batch,
              .split_depth = plan.split_depth,
              .tile_m = narrow(plan.tile.m),
              .tile_n = narrow(plan.tile.n),
              .tiles_down = narrow(tiles_down(problem, plan)),
              .tiles_across = narrow(tiles_across(problem, plan)),
              .splits = narrow(plan.splits),
              .flags = bit_if(call.a.shape.conjugated, gemm_flag::conjugates_a) |
                       bit_if(call.b.shape.conjugated, gemm_flag::conjugates_b) |
                       bit_if(call.c.shape.conjugated, gemm_flag::conjugates_c) |
                       bit_if(call.bias.cells.conjugated, gemm_flag::conjugates_bias) |
                       bit_if(call.has_real_diagonal, gemm_flag::has_real_diagonal) |
                       bit_if(call.bias.format == element_format::f32, gemm_flag::has_float_bias) |
                       bit_if(call.bias.format == element_format::bf16, gemm_flag::has_bfloat_bias) |
                       bit_if(plan.shares == sharing::a, gemm_flag::shares_a) |
                       bit_if(plan.shares == sharing::b, gemm_flag::shares_b) | output_flags(call.c) |
                       call.mirror_flags,
              .form = static_cast<u32>(call.form),
              .bias = static_cast<u32>(call.bias.along),
              .activation = static_cast<u32>(call.activation)}};
  gemm_job& job = arguments.job;
  // It is even, so that a pair of groups stays in one column.
  const int64_t swath = plan.loop->swath_rows > 0 ? plan.loop->swath_rows / plan.tile.m / 2 * 2 : 16;
  job.tiles_per_item = divisor_of(tiles_per_item(problem, plan));
  job.tiles_per_swath = divisor_of(std::min<int64_t>(swath, job.tiles_down) * job.tiles_across);
  job.swath = divisor_of(swath);
  job.last_swath = divisor_of((job.tiles_down - 1) % swath + 1);
  if (job.tiles_across == 1) job.a_kept = kept_sixteenths(problem, problem.a, problem.m);
  if (job.tiles_down == 1) job.b_kept = kept_sixteenths(problem, problem.b, problem.n);
  if (const convolution* g = call.window) {
    job.a.step = g->channels * g->height * g->width;
    job.c.step = job.c.ld * job.n;
    job.image_rows = divisor_of(job.c.ld);
  }
  if (call.formula) arguments.formula.emplace(lists, *call.formula);
  if (call.scales) {
    arguments.scales = {place_scales(lists, call.scales_of_a()), place_scales(lists, call.scales_of_b()),
                        call.scales->a.cells.data, call.scales->b.cells.data};
  }
  arguments.lists = lists.send(q);
  // An empty factor's buffer was not checked, and may be anything.
  if (problem.k > 0) {
    arguments.a = call.a.data;
    arguments.b = call.b.data;
  }
  arguments.c = call.c.data;
  arguments.alpha = data_of(call.alpha, arguments.lists);
  arguments.beta = data_of(call.beta, arguments.lists);
  arguments.bias = call.bias.data;
  return arguments;
}

}  // namespace gblas::detail
