#pragma once

// The checks of the gemm and window families.

#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/routines/extensions/convolution.hpp"
#include "gblas/routines/level3/gemm.hpp"
#include "gblas/tuner/verify/trial.hpp"

namespace gblas::detail::verifying {

/// Runs the product on the trial's main loop and on no other, where gemm() would go on to the next in
/// silence.
inline void run_on_loop(const trial& t, const gemm_call& call, const gemm_problem& problem) {
  queue_state& q = state_of(t.q);
  const gemm_plan plan = plan_on(q, problem, q.facts);
  if (plan.loop != t.loop) fail<error>("none of its tiles fits the device");
  if (plan.loop->is_vendors && !q.stream.is_recording()) require_self_check(q, plan, checked_format(problem));
  bool has_written = false;
  run_plan(q, call, problem, plan, 0, has_written);
}

/// With one part of k it has the tile of a large product, so that a small one meets the kernel that matters.
inline void multiply_on_loop(const trial& t, gemm_call call, int64_t parts) {
  queue_state& q = state_of(t.q);
  call.math = t.math;
  const gemm_problem problem = problem_of(call, q.scratch.room());
  gemm_problem large = problem;
  large.m = large.n = large.k = 4096;
  large.room = largest_integer;
  q.allows_fallback = !t.loop->is_vendors;
  with_fallback(q, kernel_family::gemm, t.format, [&] {
    q.force({.loop = t.loop});
    q.force({.loop = t.loop,
             .tile = parts == 1 ? plan_on(q, large, q.facts).tile : gemm_tile{},
             .splits = parts});
    run_on_loop(t, call, problem);
  });
}

/// It has several tiles, and ends inside one on each side.
inline constexpr gemm_problem checked_product{.m = 272, .n = 136, .k = 264};

/// A's elements have more bits than the next narrower format holds.
inline void check_gemm(trial& t) {
  const format_facts& element = facts_of(t.format);
  const double unit = element.is_narrow() ? 1 : element.needs_fp64 ? 0x1p30 + 1 : 0x1p10 + 1;
  const known_operand a = t.make(aligned(checked_product.m, checked_product.k),
                                 [&](int64_t, int64_t) { return unit * t.draw(); });
  const known_operand b = t.make(aligned(checked_product.k, checked_product.n));
  const known_operand c = t.filled(aligned(a.rows(), b.cols()), not_a_number);
  multiply_on_loop(t, {given(1), {a.matrix()}, {b.matrix()}, given(0), {c.matrix()}}, 1);
  c.expect("C", [&](int64_t i, int64_t j) { return product_at(a, b, i, j); });
}

/// The other layout of each factor, A conjugated, nothing aligned, and k in parts.
inline void check_awkward_gemm(trial& t) {
  const known_operand a = t.make(unaligned(67, 263, layout::row_major));
  const known_operand b = t.make(unaligned(263, 37, layout::row_major)), c = t.make(unaligned(67, 37));
  gemm_call call{given(t.alpha()), {a.matrix()}, {b.matrix()}, given(t.beta()), {c.matrix()}};
  call.a.shape.conjugated = true;
  multiply_on_loop(t, call, 2);
  c.expect("C", [&](int64_t i, int64_t j) {
    return t.alpha() * sum_over(a.cols(), [&](int64_t l) { return std::conj(a(i, l)) * b(l, j); }) +
           t.beta() * c(i, j);
  });
}

/// No plain product is behind them, so the guard must take them.
inline void check_residues(trial& t) {
  queue_state& q = state_of(t.q);
  const known_operand a = t.make(unaligned(267, 263, layout::row_major));
  const known_operand b =
      t.make(aligned(263, 137), [&](int64_t, int64_t) { return (0x1p10 + 1) * t.draw(); });
  const known_operand c = t.make(unaligned(267, 137));
  const gemm_call call{given(t.alpha()), {a.matrix()}, {b.matrix()}, given(t.beta()), {c.matrix()}};
  const gemm_problem problem = problem_of(call, q.scratch.room(), math::split);
  q.force({.loop = t.loop, .takes_residues = true});
  const residue_plan plan = plan_on(q, problem, q.facts).residues;
  residue_product{q, call, problem, plan}.enqueue(
      [&](const gemm_call& planes, int64_t room) { run_on_loop(t, planes, problem_of(planes, room)); });
  c.expect("C",
           [&](int64_t i, int64_t j) { return t.alpha() * product_at(a, b, i, j) + t.beta() * c(i, j); });
}

inline void check_gemmt(trial& t) {
  const known_operand a = t.make(aligned(272, 40)), b = t.make(aligned(40, 272));
  const known_operand c = t.make(triangle(272, structure::symmetric, uplo::lower));
  gemm_call call{given(t.alpha()), {a.matrix()}, {b.matrix()}, given(t.beta()), {c.matrix()}};
  call.form = output_form::lower;
  multiply_on_loop(t, call, 1);
  c.expect("C",
           [&](int64_t i, int64_t j) { return t.alpha() * product_at(a, b, i, j) + t.beta() * c(i, j); });
}

/// As the queue would plan it, tuning included. The items share A, and the sums are not narrowed.
inline void check_batched_gemm(trial& t) {
  constexpr int64_t items = 3, n = 24;
  const known_operand a = t.make(aligned(72, 40)), b = t.make(aligned(40, items * n));
  trial wide{.q = t.q, .format = sum_format_of(t.format), .slack = t.slack};
  const known_operand bias = wide.make(strided(a.rows())), c = wide.make(aligned(a.rows(), items * n));
  const auto batch_of = [&](matrix_operand columns) {
    columns.shape.cols = n;
    columns.batch = batch_layout{batch_shape{items, n * columns.shape.ld}};
    return columns;
  };
  const gemm_call call{
      given(t.alpha()), {a.matrix()}, {batch_of(b.matrix())}, given(t.beta()), {batch_of(c.matrix())}};
  t.loop = cached_plan(state_of(t.q), problem_of(call, state_of(t.q).scratch.room())).loop;
  const vector_operand added = bias.vector();
  checked_gemm(t.q, call.alpha, call.a, call.b, call.beta, call.c,
               {bias_axis::per_row, added.data, added.format, added.shape},
               t.is_complex() ? activation::none : activation::relu, math::standard);
  c.expect("C", [&](int64_t i, int64_t j) {
    const number value = t.alpha() * product_at(a, b, i, j) + t.beta() * c(i, j) + bias(i);
    return t.is_complex() || value.real() > 0 ? value : 0;
  });
}

/// Two images, with padding, a stride and a dilation.
struct known_layer {
  static constexpr int64_t height = 11, width = 14, taps = 6, depth = 4 * taps;
  static constexpr int64_t output_width = 7, pixels = height * output_width;
  static constexpr convolution geometry{.batch = 2,
                                        .channels = depth / taps,
                                        .height = height,
                                        .width = width,
                                        .filters = 24,
                                        .filter_height = 3,
                                        .filter_width = 2,
                                        .pad_height = 1,
                                        .pad_width = 1,
                                        .stride_width = 2,
                                        .dilation_width = 2};

  /// The element of the images that one of the columns holds, or -1 for padding.
  static int64_t source_of(int64_t cell) {
    const int64_t tap = cell / pixels % taps;
    const int64_t row = cell % pixels / output_width + tap / 2 - 1;
    const int64_t col = cell % output_width * 2 + tap % 2 * 2 - 1;
    if (row < 0 || row >= height || col < 0 || col >= width) return -1;
    return (cell / pixels / taps * height + row) * width + col;
  }

  explicit known_layer(trial& t) : images(t.make(strided(geometry.images_size()))) {}

  [[nodiscard]] number column_cell(int64_t cell) const {
    return source_of(cell) < 0 ? 0 : images(source_of(cell));
  }

  known_operand images;
};

inline void check_im2col(trial& t) {
  const known_layer layer{t};
  const known_operand columns = t.make(strided(known_layer::geometry.columns_size()));
  checked_windows("im2col", t.q, known_layer::geometry, false, layer.images.vector(), columns.vector());
  columns.expect("columns", [&](int64_t cell, int64_t) { return layer.column_cell(cell); });
}

inline void check_col2im(trial& t) {
  const known_layer layer{t};
  const known_operand columns = t.make(strided(known_layer::geometry.columns_size()));
  checked_windows("col2im", t.q, known_layer::geometry, true, layer.images.vector(), columns.vector());
  layer.images.expect("images", [&](int64_t i, int64_t) {
    return layer.images(i) + sum_over(columns.rows(), [&](int64_t cell) {
             return known_layer::source_of(cell) == i ? columns(cell) : 0;
           });
  });
}

/// With a main loop, that loop gathers the windows. Without, the queue plans it.
inline void check_convgemm(trial& t) {
  const convolution& g = known_layer::geometry;
  constexpr int64_t pixels = known_layer::pixels, depth = known_layer::depth;
  const known_layer layer{t};
  const known_operand filters = t.make(strided(g.filters_size())),
                      results = t.make(strided(g.results_size()));
  if (t.loop == nullptr) {
    checked_convgemm(t.q, g, layer.images.vector(), filters.vector(), results.vector(), {}, activation::none);
  } else {
    const auto shaped = [&](const known_operand& tensor, const matrix_shape& shape) {
      return checked_matrix{{tensor.matrix().data, t.format, shape}};
    };
    multiply_on_loop(t,
                     {.alpha = given(1),
                      .a = shaped(layer.images, {g.batch * pixels, depth, pixels}),
                      .b = shaped(filters, {depth, g.filters, depth}),
                      .beta = given(0),
                      .c = shaped(results, {g.batch * pixels, g.filters, pixels}),
                      .form = output_form::images,
                      .window = &g},
                     1);
  }
  results.expect("results", [&](int64_t cell, int64_t) {
    const int64_t filter = cell / pixels % g.filters, image = cell / pixels / g.filters;
    return sum_over(depth, [&](int64_t l) {
      return filters(filter * depth + l) * layer.column_cell((image * depth + l) * pixels + cell % pixels);
    });
  });
}

inline void add_loop_checks(check_list& checks, const main_loop& loop, element_format format,
                            const device_facts& device) {
  const auto add = [&](std::string_view routine, void (*run)(trial&), output_form form,
                       math mode = math::standard) {
    gemm_problem problem = in_format(format, checked_product);
    problem.form = form;
    problem.math = mode;
    if (offers(loop, problem, device))
      checks.push_back(
          {.family = kernel_family::gemm, .routine = routine, .run = run, .loop = &loop, .math = mode});
  };
  add("gemm", check_gemm, output_form::whole);
  add("gemm, transposed and unaligned", check_awkward_gemm, output_form::whole);
  add("gemmt", check_gemmt, output_form::lower);
  if (!loop.is_for_cpus) add("convgemm", check_convgemm, output_form::images);
  if (!loop.has_other_math || format != element_format::f32) return;
  add("gemm with math::split", check_gemm, output_form::whole, math::split);
  add("gemm with math::tf32", check_gemm, output_form::whole, math::tf32);
}

inline void add_product_checks(check_list& checks, element_format format, const device_facts& device) {
  for (const main_loop* loop : main_loops) add_loop_checks(checks, *loop, format, device);
  for (const main_loop* loop : {&mma_loop, &wgmma_loop}) {
    if (may_take_residues(format, device) && is_open(*loop, device))
      checks.push_back({.family = kernel_family::gemm,
                        .routine = "gemm by residues",
                        .run = check_residues,
                        .loop = loop});
  }
  checks.insert(checks.end(), {{kernel_family::gemm, "gemm, batched with a bias", check_batched_gemm},
                               {kernel_family::window, "im2col", check_im2col},
                               {kernel_family::window, "col2im", check_col2im},
                               {kernel_family::window, "convgemm", check_convgemm}});
}

}  // namespace gblas::detail::verifying
