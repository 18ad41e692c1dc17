#pragma once

// The checks of the factorisations. Each multiplies known factors, whose large diagonal keeps rounding from
// growing, and expects them back.

#include "gblas/routines/lapack/cholesky.hpp"
#include "gblas/routines/lapack/lu.hpp"
#include "gblas/routines/lapack/qr.hpp"
#include "gblas/tuner/verify/trial.hpp"

namespace gblas::detail::verifying {

/// Roots and reciprocals round. A wrong term is off by far more.
inline constexpr double factor_slack = 0x1p-10;

/// Drawn, but for the diagonal. Those below it are `below` times as large.
inline known_operand known_factors(trial& t, const structured_shape& shape, double below) {
  t.slack = factor_slack;
  return t.make(shape, [&](int64_t i, int64_t j) {
    return i == j ? 64 : i > j ? below * t.draw() : t.draw();
  });
}

inline known_operand known_indices(trial& t, int64_t count, callback<int64_t(int64_t)> rule) {
  return {t.q, element_format::s32, strided(count),
          [&](int64_t i, int64_t) { return static_cast<double>(rule(i)); }};
}

/// The last column fails.
inline void check_potrf(trial& t) {
  for (const int64_t order : {13, 150}) {
    const structured_shape shape = triangle(order, structure::hermitian, uplo::lower);
    const known_operand l = known_factors(t, triangle(order, structure::triangular, uplo::lower), 1);
    const auto is_last = [&](int64_t j) { return j == order - 1; };
    const known_operand a = t.make(shape, [&](int64_t i, int64_t j) {
      return sum_over(j + 1, [&](int64_t k) { return is_last(k) ? -1 : l(i, k) * std::conj(l(j, k)); });
    });
    const known_operand status = known_indices(t, 1, [](int64_t) { return 0; });
    checked_potrf(t.q, a.structured(), {status.vector()});
    a.expect("A", [&](int64_t i, int64_t j) { return is_last(j) ? -1 : l(i, j); });
    status.expect("the status", [&](int64_t, int64_t) { return static_cast<double>(order - 1); });
  }
}

inline int64_t known_pivot(int64_t step, int64_t rows) { return step + (step * 37 + 5) % (rows - step); }

/// Where `count` of those swaps take a row.
inline int64_t row_after_swaps(int64_t row, int64_t count, int64_t rows) {
  for (int64_t step = 0; step < count; ++step)
    row = row == step ? known_pivot(step, rows) : row == known_pivot(step, rows) ? step : row;
  return row;
}

inline void check_getrf(trial& t, int64_t rows, int64_t cols) {
  const known_operand factors = known_factors(t, unaligned(rows, cols), 0.125);
  const known_operand a = t.make(unaligned(rows, cols), [&](int64_t row, int64_t j) {
    const int64_t i = row_after_swaps(row, cols, rows);
    return sum_over(std::min(i, j) + 1,
                    [&](int64_t k) { return (k == i ? 1 : factors(i, k)) * factors(k, j); });
  });
  const auto zero = [](int64_t) { return 0; };
  const known_operand pivots = known_indices(t, cols, zero), status = known_indices(t, 1, zero);
  checked_getrf(t.q, a.matrix(), pivots.vector(), {status.vector()});
  pivots.expect("pivots", [&](int64_t i, int64_t) { return static_cast<double>(known_pivot(i, rows)); });
  a.expect("A", [&](int64_t i, int64_t j) { return factors(i, j); });
  status.expect("the status", [](int64_t, int64_t) { return -1; });
  if (rows != cols) return;

  const known_operand x = t.make(aligned(rows, 3));
  const known_operand b =
      t.make(aligned(rows, 3), [&](int64_t i, int64_t j) { return product_at(a, x, i, j); });
  checked_getrs(t.q, a.matrix(), pivots.vector(), b.matrix(), {});
  b.expect("B", [&](int64_t i, int64_t j) { return x(i, j); });
}

inline void check_laswp(trial& t) {
  constexpr int64_t rows = 700, count = 600;
  const known_operand b = t.make(aligned(rows, 3));
  const known_operand pivots = known_indices(t, count, [](int64_t i) { return known_pivot(i, rows); });
  checked_laswp(t.q, pivots.vector(), b.matrix(), {.backward = true});
  b.expect("B", [&](int64_t i, int64_t j) { return b(row_after_swaps(i, count, rows), j); });
}

/// A vector's tail is shorter than 1, as LAPACK's are.
inline void check_geqrf(trial& t, int64_t rows, int64_t cols) {
  const known_operand factors =
      known_factors(t, unaligned(rows, cols), 1 / (3 * std::sqrt(static_cast<double>(rows))));
  const auto v = [&](int64_t i, int64_t k) { return i < k ? 0 : i == k ? 1 : factors(i, k); };
  const auto tau_of = [&](int64_t k, int64_t /*column*/ = 0) {
    return 2.0 / sum_over(rows, [&](int64_t i) { return std::norm(v(i, k)); });
  };
  std::vector<number> product(static_cast<std::size_t>(rows * cols));
  for (int64_t j = 0; j < cols; ++j) {
    number* const column = product.data() + j * rows;
    for (int64_t i = 0; i <= j; ++i) column[i] = factors(i, j);
    for (int64_t k = j; k >= 0; --k) {
      const number share =
          tau_of(k) * sum_over(rows, [&](int64_t i) { return std::conj(v(i, k)) * column[i]; });
      for (int64_t i = k; i < rows; ++i) column[i] -= v(i, k) * share;
    }
  }
  const known_operand a = t.make(unaligned(rows, cols), [&](int64_t i, int64_t j) {
    return product[static_cast<std::size_t>(i + j * rows)];
  });
  const known_operand tau = t.filled(strided(cols), 0);
  checked_geqrf(t.q, a.matrix(), tau.vector());
  a.expect("A", [&](int64_t i, int64_t j) { return factors(i, j); });
  tau.expect("tau", tau_of);
}

inline void add_factor_checks(check_list& checks, element_format format) {
  if (facts_of(format).is_narrow()) return;
  constexpr kernel_family solves = kernel_family::solve;
  checks.insert(checks.end(),
                {{solves, "potrf", check_potrf},
                 {solves, "getrf and getrs", [](trial& t) { check_getrf(t, 8, 8); }, in_both_shapes},
                 {solves, "tall getrf", [](trial& t) { check_getrf(t, 1100, 12); }},
                 {solves, "laswp", check_laswp},
                 {solves, "geqrf", [](trial& t) { check_geqrf(t, 8, 7); }, in_both_shapes},
                 {solves, "tall geqrf", [](trial& t) { check_geqrf(t, 1100, 12); }}});
}

}  // namespace gblas::detail::verifying
