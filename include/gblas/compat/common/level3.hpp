#pragma once

#include <tuple>
#include <type_traits>

#include "gblas/compat/common/level2.hpp"
#include "gblas/core/element.hpp"
#include "gblas/gblas.hpp"

namespace gblas::detail::compat {

/// In multiplications of floats.
template <class T>
double cost_of(int64_t m, int64_t n, int64_t k) {
  return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) * sizeof(T) /
         (complex_element<T> ? 2 : 4);
}

/// gemm's arguments before alpha, in their order.
struct product_shape {
  explicit product_shape(call& in)
      : order(in.order()),
        turn_a(in.operation()),
        turn_b(in.operation()),
        m(in.size()),
        n(in.size()),
        k(in.size()) {}

  layout order;
  transposition turn_a;
  transposition turn_b;
  int64_t m;
  int64_t n;
  int64_t k;
};

/// All of gemm's arguments.
template <class T>
struct product : product_shape {
  explicit product(call& in)
      : product_shape(in),
        alpha(in.scalar<T>()),
        a(in.matrix<T>('A', order, turn_a, m, k, factor_use(alpha))),
        b(in.matrix<T>('B', order, turn_b, k, n, factor_use(alpha))),
        beta(in.scalar<T>()),
        c(in.matrix<T>('C', order, {}, m, n, result_use(beta))) {}

  compute_t<T> alpha;
  const operand& a;
  const operand& b;
  compute_t<T> beta;
  const operand& c;
};

template <class T, bool IsHermitian>
auto mirrored(const operand& a, uplo triangle) {
  if constexpr (IsHermitian) {
    return hermitian(a.matrix<T>(), triangle);
  } else {
    return symmetric(a.matrix<T>(), triangle);
  }
}

template <class T, bool IsHermitian>
void symmetric_product(call& in) {
  const layout order = in.order();
  const bool is_left = in.is_left_side();
  const uplo triangle = in.triangle();
  const int64_t m = in.size();
  const int64_t n = in.size();
  const int64_t side = is_left ? m : n;
  const auto alpha = in.scalar<T>();
  const operand& a = in.half_matrix<T>('A', {storage::full, order, triangle, side, side}, factor_use(alpha));
  const operand& b = in.matrix<T>('B', order, {}, m, n, factor_use(alpha));
  const auto beta = in.scalar<T>();
  const operand& c = in.matrix<T>('C', order, {}, m, n, result_use(beta));
  in.changes_nothing_if(keeps_output(alpha, beta));
  in.run(cost_of<T>(m, n, side), [&](queue& q) {
    const auto multiply = [&](const auto& left, const auto& right) {
      if constexpr (IsHermitian) {
        gblas::hemm(q, alpha, left, right, beta, c.matrix<T>());
      } else {
        gblas::symm(q, alpha, left, right, beta, c.matrix<T>());
      }
    };
    const auto square = mirrored<T, IsHermitian>(a, triangle);
    is_left ? multiply(square, b.matrix<T>()) : multiply(b.matrix<T>(), square);
  });
}

template <class T, bool IsHermitian, int Rank>
void rank_update(call& in) {
  const layout order = in.order();
  const uplo triangle = in.triangle();
  const bool transposes = in.operation(IsHermitian ? "N C" : complex_element<T> ? "NT " : "NTC").transposes;
  const transposition turn{transposes, transposes && IsHermitian};
  const int64_t n = in.size();
  const int64_t k = in.size();
  const auto alpha = in.scalar<std::conditional_t<IsHermitian && Rank == 1, real_part_t<T>, T>>();
  const operand& a = in.matrix<T>('A', order, turn, n, k, factor_use(alpha));
  const operand& b = Rank == 2 ? in.matrix<T>('B', order, turn, n, k, factor_use(alpha)) : a;
  const auto beta = in.scalar<std::conditional_t<IsHermitian, real_part_t<T>, T>>();
  const operand& c = in.half_matrix<T>('C', {storage::full, order, triangle, n, n}, result_use(beta));
  in.changes_nothing_if(keeps_output<compute_t<T>>(k == 0 ? 0 : alpha, beta));
  in.run(cost_of<T>(n, n, k) * Rank / 2, [&](queue& q) {
    const auto [u, v, sums] =
        std::tuple{turn(a.matrix<T>()), turn(b.matrix<T>()), mirrored<T, IsHermitian>(c, triangle)};
    if constexpr (Rank == 1 && !IsHermitian) gblas::syrk(q, alpha, u, beta, sums);
    if constexpr (Rank == 1 && IsHermitian) gblas::herk(q, alpha, u, beta, sums);
    if constexpr (Rank == 2 && !IsHermitian) gblas::syr2k(q, alpha, u, v, beta, sums);
    if constexpr (Rank == 2 && IsHermitian) gblas::her2k(q, alpha, u, v, beta, sums);
  });
}

template <class T, bool Solves>
void triangular_matrix(call& in) {
  const layout order = in.order();
  const bool is_left = in.is_left_side();
  const uplo triangle = in.triangle();
  const transposition turn = in.operation();
  const diag diagonal = in.diagonal();
  const int64_t m = in.size();
  const int64_t n = in.size();
  const int64_t side = is_left ? m : n;
  const auto alpha = in.scalar<T>();
  const operand& a =
      in.half_matrix<T>('A', {storage::full, order, triangle, side, side, diagonal}, factor_use(alpha));
  const operand& b = in.matrix<T>('B', order, {}, m, n, result_use(alpha));
  in.run(cost_of<T>(m, n, side) / 2, [&](queue& q) {
    const auto apply = [&](const auto& left, const auto& right) {
      Solves ? gblas::trsm(q, alpha, left, right) : gblas::trmm(q, alpha, left, right);
    };
    const auto square = turn(triangular(a.matrix<T>(), triangle, diagonal));
    is_left ? apply(square, b.matrix<T>()) : apply(b.matrix<T>(), square);
  });
}

}  // namespace gblas::detail::compat
