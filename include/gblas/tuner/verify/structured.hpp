#pragma once

// The checks of the matvec, update, copy and solve families.

#include "gblas/routines/extensions/omatcopy.hpp"
#include "gblas/routines/level2/gemv.hpp"
#include "gblas/routines/level2/triangular_vector.hpp"
#include "gblas/routines/level2/vector_updates.hpp"
#include "gblas/routines/level3/symmetric_product.hpp"
#include "gblas/routines/level3/triangular_matrix.hpp"
#include "gblas/tuner/verify/trial.hpp"

namespace gblas::detail::verifying {

/// A structured product of one launch.
inline constexpr int64_t small_order = 43;
/// Whole tiles, and tiles that the diagonal or an edge crosses.
inline constexpr int64_t usual_order = 200;
/// Enough for the largest tiles, on a device of one compute unit.
inline constexpr int64_t large_order = 392;
/// More than one panel or block of a solve.
inline constexpr int64_t solve_order = 300;

/// The second product has a beta of 0, which must hide a y of NaN.
inline void check_matvec(trial& t, const structured_shape& shape) {
  const known_operand a = t.make(shape), x = t.make(strided(a.cols()));
  for (const number beta : {t.beta(), number{}}) {
    const known_operand y =
        beta != 0.0 ? t.make(strided(a.rows())) : t.filled(strided(a.rows()), not_a_number);
    checked_matvec("verify", t.q, given(t.alpha()), a.structured(), x.vector(), given(beta), y.vector());
    y.expect("y", [&](int64_t i, int64_t) {
      return t.alpha() * product_at(a, x, i, 0) + (beta != 0.0 ? beta * y(i) : 0);
    });
  }
}

/// In whole rows, if the device is large enough for that, and then along lines.
inline void check_gemv(trial& t, const structured_shape& shape) {
  check_matvec(t, shape);
  state_of(t.q).streaming.whole_rows_kb = 0;
  check_matvec(t, shape);
}

inline void check_symv(trial& t, structure kind, packing cells) {
  for (const uplo stored : {uplo::lower, uplo::upper})
    check_matvec(t, triangle(small_order, kind, stored, cells));
  // Else a large device would take the next in one launch too.
  state_of(t.q).streaming.whole_rows_kb = 0;
  for (const uplo stored : {uplo::lower, uplo::upper})
    check_matvec(t, triangle(usual_order, kind, stored, cells));
  t.plan_as_if_large();
  for (const uplo stored : {uplo::lower, uplo::upper})
    check_matvec(t, triangle(large_order, kind, stored, cells));
}

inline void check_trmv(trial& t) {
  const auto check_order = [&](int64_t order) {
    const known_operand a = t.make(triangle(order, structure::triangular, uplo::upper));
    const known_operand x = t.make(strided(order));
    checked_triangular("trmv", t.q, triangular_task::multiply, a.structured(), x.vector());
    x.expect("x", [&](int64_t i, int64_t) { return product_at(a, x, i, 0); });
  };
  for (const int64_t order : {small_order, usual_order}) check_order(order);
  state_of(t.q).streaming.whole_rows_kb = 0;
  check_order(usual_order);
}

inline void check_geru(trial& t) {
  const known_operand a = t.make(aligned(301, 70)), x = t.make(strided(a.rows())),
                      y = t.make(strided(a.cols()));
  checked_update("geru", t.q, 1, given(t.alpha()), x.vector(), y.vector(), a.structured());
  a.expect("A", [&](int64_t i, int64_t j) { return a(i, j) + t.alpha() * x(i) * y(j); });
}

inline void check_hpr2(trial& t) {
  const known_operand a = t.make(triangle(usual_order, structure::hermitian, uplo::lower, packing::packed));
  const known_operand x = t.make(strided(usual_order)), y = t.make(strided(usual_order));
  checked_update("hpr2", t.q, 2, given(t.alpha()), x.vector(), y.vector(), a.structured());
  a.expect("A", [&](int64_t i, int64_t j) {
    return a(i, j) + t.alpha() * x(i) * std::conj(y(j)) + std::conj(t.alpha() * x(j)) * y(i);
  });
}

inline void check_omatcopy(trial& t, number alpha, layout from) {
  const known_operand a = t.make(unaligned(131, 70, from)), b = t.make(aligned(131, 70));
  checked_omatcopy(t.q, given(alpha), a.matrix(), b.matrix());
  b.expect("B", [&](int64_t i, int64_t j) { return alpha * a(i, j); });
}

inline void check_hemm(trial& t) {
  const known_operand a = t.make(triangle(72, structure::hermitian, uplo::lower));
  const known_operand b = t.make(aligned(72, 40)), c = t.make(aligned(72, 40));
  checked_symmetric_product("hemm", t.q, given(t.alpha()), a.structured(), b.structured(), given(t.beta()),
                            c.matrix());
  c.expect("C",
           [&](int64_t i, int64_t j) { return t.alpha() * product_at(a, b, i, j) + t.beta() * c(i, j); });
}

inline void check_expanded_hemm(trial& t) {
  // A CPU's shapes have no direct product.
  state_of(t.q).streaming.serial_families |= 1 << static_cast<int>(kernel_family::solve);
  check_hemm(t);
}

/// Dividing by its diagonal is exact. What is pending of a solve stays below 256, which bfloat16 holds.
inline known_operand solvable(trial& t, int64_t order, uplo stored, packing cells = packing::full) {
  return t.make(triangle(order, structure::triangular, stored, cells), [&](int64_t i, int64_t j) {
    if (i != j) return t.draw();
    return i % 2 == 0 ? -2 : t.is_complex() ? number{0, 1} : 1;
  });
}

/// With more than one column it is trsm.
inline void check_solve(trial& t, const known_operand& a, const structured_shape& shape) {
  const known_operand x = t.make(shape);
  const known_operand b = t.make(shape, [&](int64_t i, int64_t j) { return product_at(a, x, i, j); });
  if (b.cols() > 1) {
    checked_trsm(t.q, side::left, given(1), a.structured(), b.matrix());
  } else {
    checked_triangular("trsv", t.q, triangular_task::solve, a.structured(), b.vector());
  }
  b.expect(b.cols() > 1 ? "B" : "x", [&](int64_t i, int64_t j) { return x(i, j); });
}

inline void check_trsv(trial& t) {
  for (const int64_t order : {int64_t{13}, solve_order}) {
    for (const uplo stored : {uplo::lower, uplo::upper})
      check_solve(t, solvable(t, order, stored), strided(order));
  }
}

inline void check_tpsv(trial& t) {
  check_solve(t, solvable(t, solve_order, uplo::lower, packing::packed), strided(solve_order));
}

inline void check_trsm(trial& t) {
  t.plan_as_if_large();
  check_solve(t, solvable(t, solve_order, uplo::lower), aligned(solve_order, 40));
}

inline void check_trmm(trial& t) {
  const known_operand a = t.make(triangle(usual_order, structure::triangular, uplo::upper));
  const known_operand b = t.make(aligned(usual_order, 40));
  checked_trmm(t.q, side::left, given(t.alpha()), a.structured(), b.matrix());
  b.expect("B", [&](int64_t i, int64_t j) { return t.alpha() * product_at(a, b, i, j); });
}

/// The inverse of differences is running sums.
inline void check_trtri(trial& t) {
  const known_operand a = t.make(triangle(40, structure::triangular, uplo::lower), [](int64_t i, int64_t j) {
    return i == j ? 2 : i == j + 1 ? -2 : 0;
  });
  checked_trtri(t.q, a.structured());
  a.expect("A", [](int64_t, int64_t) { return 0.5; });
}

inline void add_structured_checks(check_list& checks, element_format format) {
  constexpr kernel_family products = kernel_family::matvec, updates = kernel_family::update,
                          copies = kernel_family::copy, solves = kernel_family::solve;
  const bool is_complex = facts_of(format).is_complex;
  checks.insert(
      checks.end(),
      {{products, "gemv", [](trial& t) { check_gemv(t, aligned(301, 211)); }, in_both_shapes},
       {products, "gemv, transposed", [](trial& t) { check_gemv(t, aligned(301, 211, layout::row_major)); },
        in_both_shapes},
       {products, "gemv, unaligned", [](trial& t) { check_matvec(t, unaligned(9, 20011)); }},
       {products, "gbmv",
        [](trial& t) { check_gemv(t, {{301, 301, 13}, 7, 4, structure::general, packing::banded}); }},
       {products, "symv", [](trial& t) { check_symv(t, structure::symmetric, packing::full); },
        in_both_shapes},
       {products, "spmv", [](trial& t) { check_symv(t, structure::symmetric, packing::packed); },
        in_both_shapes},
       {products, "trmv", check_trmv},
       {updates, "geru", check_geru, in_both_shapes},
       {updates, is_complex ? "hpr2" : "spr2", check_hpr2},
       {copies, "omatcopy", [](trial& t) { check_omatcopy(t, 1, layout::col_major); }},
       {copies, "omatcopy, transposed", [](trial& t) { check_omatcopy(t, t.alpha(), layout::row_major); }},
       {copies, is_complex ? "hemm" : "symm", check_expanded_hemm},
       {solves, "trsv", check_trsv, in_both_shapes},
       {solves, "tpsv", check_tpsv},
       {solves, "trsm", check_trsm},
       {solves, "trmm", check_trmm, in_both_shapes},
       {solves, "trtri", check_trtri}});
  if (is_complex) {
    checks.push_back({products, "hpmv",
                      [](trial& t) { check_symv(t, structure::hermitian, packing::packed); },
                      in_both_shapes});
  }
}

}  // namespace gblas::detail::verifying
