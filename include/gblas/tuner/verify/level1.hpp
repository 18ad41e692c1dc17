#pragma once

// The checks of the map and reduce families.

#include "gblas/routines/level1/divide.hpp"
#include "gblas/routines/level1/elementwise.hpp"
#include "gblas/routines/level1/reductions.hpp"
#include "gblas/routines/level1/rotations.hpp"
#include "gblas/tuner/verify/trial.hpp"

namespace gblas::detail::verifying {

/// One of whole chunks for one work-item, and one for many groups with loose elements at both ends.
inline std::array<structured_shape, 2> short_and_long(int64_t size) {
  return {strided(16), strided(size, 1, 3)};
}

inline constexpr int64_t long_map = 20011;
inline constexpr int64_t long_reduction = 70001;

inline void check_scal(trial& t) {
  for (const structured_shape& shape : short_and_long(long_map)) {
    const known_operand x = t.make(shape);
    checked_map("scal", t.q, map_operation::scale,
                {.output = {"x", x.vector()}, .alpha = {"alpha", given(3)}});
    x.expect("x", [&](int64_t i, int64_t) { return 3.0 * x(i); });
  }
}

inline void check_fill(trial& t) {
  const known_operand x = t.make(strided(long_map, 1, 3));
  checked_map("fill", t.q, map_operation::fill,
              {.output = {"x", x.vector()}, .alpha = {"alpha", given(t.alpha())}});
  x.expect("x", [&](int64_t, int64_t) { return t.alpha(); });
}

inline void check_copy(trial& t) {
  const known_operand x = t.make(strided(long_map, 2)), y = t.make(strided(long_map));
  checked_map("copy", t.q, map_operation::copy, {{"y", y.vector()}, {"x", x.vector()}});
  y.expect("y", [&](int64_t i, int64_t) { return x(i); });
}

/// On a batch: the columns of two matrices.
inline void check_axpy(trial& t) {
  const known_operand x = t.make(aligned(70, 9)), y = t.make(aligned(70, 9));
  vector_operand xs = x.vector(), ys = y.vector();
  xs.batch = ys.batch = batch_layout{batch_shape{x.cols(), x.matrix().shape.ld}};
  checked_map("axpy", t.q, map_operation::axpby,
              {{"y", ys}, {"x", xs}, {}, {"alpha", given(t.alpha())}, {"beta", given(1)}});
  y.expect("y", [&](int64_t i, int64_t item) { return t.alpha() * x(i, item) + y(i, item); });
}

inline void check_had(trial& t) {
  const structured_shape shape = strided(long_map);
  const known_operand x = t.make(shape), y = t.make(shape), z = t.make(shape);
  checked_map("had", t.q, map_operation::hadamard,
              {{"z", z.vector()},
               {"x", x.vector()},
               {"y", y.vector()},
               {"alpha", given(t.alpha())},
               {"beta", given(t.beta())}});
  z.expect("z", [&](int64_t i, int64_t) { return t.alpha() * x(i) * y(i) + t.beta() * z(i); });
}

/// `by_rows` is the 2 x 2 matrix that the operation multiplies each (x, y) by.
inline void check_exchange(trial& t, map_operation operation, const coefficient_operand& first,
                           const coefficient_operand& second, const std::array<number, 4>& by_rows) {
  for (const structured_shape& shape : short_and_long(long_map)) {
    const known_operand x = t.make(shape), y = t.make(shape);
    checked_map("verify", t.q, operation,
                {{"y", y.vector()}, {"x", x.vector()}, {}, {"c", first}, {"s", second}});
    x.expect("x", [&](int64_t i, int64_t) { return by_rows[0] * x(i) + by_rows[1] * y(i); });
    y.expect("y", [&](int64_t i, int64_t) { return by_rows[2] * x(i) + by_rows[3] * y(i); });
  }
}

inline void check_swap(trial& t) { check_exchange(t, map_operation::swap, {}, {}, {0, 1, 1, 0}); }

inline void check_rot(trial& t) {
  check_exchange(t, map_operation::rotate, as_real(given(3)), given(t.alpha()),
                 {3, t.alpha(), -std::conj(t.alpha()), 3});
}

inline void check_rotm(trial& t) {
  const element_format wide = sum_format_of(t.format);
  const known_operand param{t.q, wide, strided(5),
                            [](int64_t i, int64_t) { return i == 0 ? -1 : as_int(i); }};
  const vector_operand cells = param.vector();
  check_exchange(
      t, map_operation::rotate_modified,
      {.from = coefficient_operand::source::device, .data = cells.data, .format = wide, .cells = cells.shape},
      {}, {1, 3, 2, 4});
}

inline void check_divide(trial& t) {
  const number denominator = t.is_complex() ? number{0, 4} : 4;
  const known_operand quotient = t.make(strided(1));
  checked_divide(t.q, given(t.alpha() * denominator), given(denominator), quotient.vector());
  quotient.expect("the quotient", [&](int64_t, int64_t) { return t.alpha(); });
}

/// The operands of these two are the elements of one vector.
inline vector_operand elements_of(const known_operand& all, int64_t first, int64_t count = 1) {
  vector_operand part = all.vector();
  part.shape = {count, 1, first};
  return part;
}

/// A rotation has exact results only if a or b is 0.
inline void check_rotg(trial& t) {
  const element_format real = !t.is_complex()                   ? t.format
                              : t.format == element_format::c32 ? element_format::f32
                                                                : element_format::f64;
  const known_operand a = t.filled(strided(1), 0), b = t.filled(strided(1), 2), s = t.filled(strided(1), 5);
  const known_operand c{t.q, real, strided(1), [](int64_t, int64_t) { return 5; }};
  checked_on_scalars("rotg", t.q, scalar_operation::givens,
                     {{{{"a", a.vector()}}, {{"b", b.vector()}}, {{"c", c.vector()}}, {{"s", s.vector()}}}});
  a.expect("a", [](int64_t, int64_t) { return 2; });
  c.expect("c", [](int64_t, int64_t) { return 0; });
  s.expect("s", [](int64_t, int64_t) { return 1; });
}

inline void check_rotmg(trial& t) {
  constexpr double before[]{4, 1, 1, 2, 7, 7, 7, 7, 7};
  constexpr double after[]{0.5, 2, 4, 2, 1, 2, 7, 7, 0.5};
  const known_operand all = t.make(strided(9), [&](int64_t i, int64_t) { return before[i]; });
  checked_on_scalars("rotmg", t.q, scalar_operation::modified_givens,
                     {{{{"d1", elements_of(all, 0)}},
                       {{"d2", elements_of(all, 1)}},
                       {{"x1", elements_of(all, 2)}},
                       {{"y1", elements_of(all, 3)}},
                       {{"param", elements_of(all, 4, 5)}}}});
  all.expect("(d1, d2, x1, y1, param)", [&](int64_t i, int64_t) { return after[i]; });
}

inline void expect_reduction(trial& t, reduction operation, const vector_operand& x, const vector_operand* y,
                             number right) {
  const bool is_search = operation >= reduction::largest_magnitude;
  element_format format = operation == reduction::wide_dot ? element_format::f64 : sum_format_of(t.format);
  if (operation == reduction::norm || operation == reduction::absolute_sum)
    format = facts_of(format).needs_fp64 ? element_format::f64 : element_format::f32;
  int64_t index = 0;
  std::byte value[sizeof(number)]{};
  checked_reduce("verify", t.q, operation, x, y,
                 is_search ? reduction_result{{.format = operand_format::of<int64_t>()}, &index}
                           : reduction_result{{.format = format}, value},
                 {});
  expect_value(t.q, text("the result for ", x.size(), " elements"),
               is_search ? static_cast<double>(index) : decode(format, value), right);
}

inline void check_sum(trial& t, reduction operation) {
  for (const structured_shape& shape : short_and_long(long_reduction)) {
    const known_operand x = t.make(shape), y = t.make(shape);
    const bool is_dot = operation <= reduction::wide_dot;
    vector_operand left = x.vector();
    left.shape.conjugated = is_dot;
    const vector_operand right = y.vector();
    expect_reduction(
        t, operation, left, is_dot ? &right : nullptr, sum_over(x.rows(), [&](int64_t i) -> number {
          if (is_dot) return std::conj(x(i)) * y(i);
          return operation == reduction::sum ? x(i) : std::abs(x(i).real()) + std::abs(x(i).imag());
        }));
  }
}

/// OpenCL's square root need not be correctly rounded, so the norms are powers of two. Huge and tiny elements
/// have sums of their own.
inline void check_nrm2(trial& t) {
  const auto expect_norm = [&](const structured_shape& shape, int64_t root, double scale) {
    const known_operand x = t.make(shape, [&](int64_t i, int64_t) {
      if (i < shape.whole.rows - root * root) return number{};
      return t.is_complex() && i % 3 == 1 ? number{0, scale} : i % 2 == 0 ? scale : -scale;
    });
    expect_reduction(t, reduction::norm, x.vector(), nullptr, static_cast<double>(root) * scale);
  };
  expect_norm(strided(long_reduction, 1, 3), 256, 1);
  const double huge = facts_of(t.format).needs_fp64     ? 0x1p600
                      : t.format == element_format::f16 ? 0x1p12
                                                        : 0x1p80;
  for (const double scale : {1.0, huge, 1 / huge, infinity}) expect_norm(strided(16), 4, scale);
}

/// The first of two winners wins, unless a NaN follows.
inline void check_search(trial& t, reduction operation) {
  const double winner = operation == reduction::smallest_magnitude ? 0
                        : operation == reduction::smallest         ? -9
                                                                   : 9;
  for (const structured_shape& shape : short_and_long(long_reduction)) {
    const int64_t place = shape.whole.rows / 3;
    for (const double second : {winner, not_a_number}) {
      const known_operand x = t.make(shape, [&](int64_t i, int64_t) {
        return i == place ? winner : i == 2 * place ? second : t.draw() + 3.0;
      });
      expect_reduction(t, operation, x.vector(), nullptr,
                       static_cast<double>(std::isnan(second) ? 2 * place : place));
    }
  }
}

inline void add_level1_checks(check_list& checks, element_format format, const device_facts& device) {
  constexpr kernel_family maps = kernel_family::map, reductions = kernel_family::reduce;
  using enum reduction;
  checks.insert(checks.end(),
                {{maps, "scal", check_scal, in_both_shapes},
                 {maps, "fill", check_fill},
                 {maps, "copy", check_copy},
                 {maps, "axpy", check_axpy},
                 {maps, "had", check_had},
                 {maps, "swap", check_swap},
                 {maps, "rot", check_rot, in_both_shapes},
                 {maps, "divide", check_divide},
                 {maps, "rotg", check_rotg},
                 {reductions, "dotc", [](trial& t) { check_sum(t, dot); }, in_both_shapes},
                 {reductions, "sum", [](trial& t) { check_sum(t, sum); }},
                 {reductions, "asum", [](trial& t) { check_sum(t, absolute_sum); }},
                 {reductions, "nrm2", check_nrm2, in_both_shapes},
                 {reductions, "iamax", [](trial& t) { check_search(t, largest_magnitude); }, in_both_shapes},
                 {reductions, "iamin", [](trial& t) { check_search(t, smallest_magnitude); }}});
  if (facts_of(format).is_complex) return;
  checks.insert(checks.end(), {{maps, "rotm", check_rotm},
                               {maps, "rotmg", check_rotmg},
                               {reductions, "imax", [](trial& t) { check_search(t, largest); }},
                               {reductions, "imin", [](trial& t) { check_search(t, smallest); }}});
  if (format == element_format::f32 && device.has_fp64)
    checks.push_back({reductions, "dsdot", [](trial& t) { check_sum(t, wide_dot); }});
}

}  // namespace gblas::detail::verifying
