#pragma once

#include "gblas/tuner/verify/known_operand.hpp"
#include "gblas/views/coefficient.hpp"

namespace gblas::detail::verifying {

/// One run of one check. Its operands are small integers, so every order of summing gives the same values.
struct trial {
  queue& q;
  element_format format;
  /// What a check of the gemm family runs on.
  const main_loop* loop = nullptr;
  gblas::math math = gblas::math::standard;
  /// How far an element may be from the right one.
  double slack = 0;
  unsigned seed = 1;

  [[nodiscard]] bool is_complex() const { return facts_of(format).is_complex; }

  /// A problem that fills the device gets other kernels than a small one. This makes the device small
  /// instead.
  void plan_as_if_large() const {
    state_of(q).facts.compute_units = 1;
    state_of(q).gemm_plans.clear();
  }

  /// From -2 to 2 in each part, with no pattern.
  number draw() {
    const auto part = [&] {
      return static_cast<double>(((seed = seed * 1664525 + 1013904223) >> 16) % 5) - 2;
    };
    const double real = part();
    return {real, is_complex() ? part() : 0};
  }

  [[nodiscard]] number alpha() const { return {2, is_complex() ? -1.0 : 0}; }
  [[nodiscard]] number beta() const { return {-1, is_complex() ? 1.0 : 0}; }

  [[nodiscard]] known_operand make(const structured_shape& shape, element_rule rule) const {
    return {q, format, shape, rule, slack};
  }
  known_operand make(const structured_shape& shape) {
    return make(shape, [&](int64_t, int64_t) { return draw(); });
  }
  [[nodiscard]] known_operand filled(const structured_shape& shape, number all) const {
    return make(shape, [&](int64_t, int64_t) { return all; });
  }
};

/// It throws if a result is wrong.
struct known_check {
  kernel_family family;
  std::string_view routine;
  void (*run)(trial&);
  /// A CPU and a GPU have different code for it, and it is run in the shapes of both.
  bool has_two_shapes = false;
  const main_loop* loop = nullptr;
  gblas::math math = gblas::math::standard;
};

using check_list = std::vector<known_check>;

inline constexpr bool in_both_shapes = true;

inline coefficient_operand given(number value) { return {.value = value}; }

inline number sum_over(int64_t count, callback<number(int64_t)> term) {
  number sum = 0;
  for (int64_t index = 0; index < count; ++index) sum += term(index);
  return sum;
}

inline number product_at(const known_operand& a, const known_operand& b, int64_t row, int64_t col) {
  return sum_over(a.cols(), [&](int64_t step) { return a(row, step) * b(step, col); });
}

/// Its lines start on 16 bytes, with a gap between them.
inline structured_shape aligned(int64_t rows, int64_t cols, layout order = layout::col_major) {
  const int64_t ld = round_up((order == layout::col_major ? rows : cols) + 1, 8);
  return {{rows, cols, ld, 0, order}, rows, cols};
}

inline structured_shape unaligned(int64_t rows, int64_t cols, layout order = layout::col_major) {
  structured_shape shape = aligned(rows, cols, order);
  shape.whole.ld = shape.whole.ld + 1;
  shape.whole.offset = 1;
  return shape;
}

inline structured_shape strided(int64_t size, int64_t stride = 1, int64_t offset = 0) {
  return {{size, 1, stride, offset, layout::row_major}, size, 1};
}

inline structured_shape triangle(int64_t order, structure kind, uplo stored, packing cells = packing::full) {
  matrix_shape whole = aligned(order, order).whole;
  if (cells == packing::packed) whole.ld = 0;
  return {whole, stored == uplo::lower ? order : 0, stored == uplo::upper ? order : 0, kind, cells, stored};
}

}  // namespace gblas::detail::verifying
