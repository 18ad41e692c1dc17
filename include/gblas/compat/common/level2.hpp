#pragma once

#include <tuple>
#include <type_traits>

#include "gblas/compat/common/call.hpp"
#include "gblas/gblas.hpp"

// For real elements the Hermitian routines are the symmetric ones.
namespace gblas::detail::compat {

template <class T, storage Cells>
void general_matvec(call& in) {
  const layout order = in.order();
  const transposition turn = in.operation();
  const int64_t m = in.size();
  const int64_t n = in.size();
  const int64_t lower = Cells == storage::banded ? in.width() : 0;
  const int64_t upper = Cells == storage::banded ? in.width() : 0;
  const auto alpha = in.scalar<T>();
  const operand& a = Cells == storage::banded ? in.band<T>(order, m, n, lower, upper, factor_use(alpha))
                                              : in.matrix<T>('A', order, {}, m, n, factor_use(alpha));
  const operand& x = in.vector<T>('X', turn.transposes ? m : n, factor_use(alpha));
  const auto beta = in.scalar<T>();
  const operand& y = in.vector<T>('Y', turn.transposes ? n : m, result_use(beta));
  in.changes_nothing_if(m == 0 || n == 0 || keeps_output(alpha, beta));
  in.run(bound_by_memory, [&](queue& q) {
    if constexpr (Cells == storage::banded) {
      gblas::gbmv(q, alpha, turn(banded(a.matrix<T>(), {m, n, lower, upper})), x.vector<T>(), beta,
                  y.vector<T>());
    } else {
      gblas::gemv(q, alpha, turn(a.matrix<T>()), x.vector<T>(), beta, y.vector<T>());
    }
  });
}

/// Reads the size, and a band's width.
inline triangle_form read_form(call& in, storage cells, layout order, uplo triangle,
                               diag diagonal = diag::non_unit) {
  const int64_t n = in.size();
  return {cells, order, triangle, n, cells == storage::banded ? in.width() : n, diagonal};
}

inline triangle_form read_form(call& in, storage cells) {
  const layout order = in.order();
  return read_form(in, cells, order, in.triangle());
}

template <class T, storage Cells>
auto hermitian_of(const operand& a, const triangle_form& form) {
  if constexpr (Cells == storage::full) return hermitian(a.matrix<T>(), form.triangle);
  if constexpr (Cells == storage::banded) return banded_hermitian(a.matrix<T>(), form.width, form.triangle);
  if constexpr (Cells == storage::packed)
    return packed_hermitian(a.vector<T>(), form.n, form.triangle, form.order);
}

template <class T, storage Cells>
void hermitian_matvec(call& in) {
  const triangle_form form = read_form(in, Cells);
  const auto alpha = in.scalar<T>();
  const operand& a = in.half_matrix<T>('A', form, factor_use(alpha));
  const operand& x = in.vector<T>('X', form.n, factor_use(alpha));
  const auto beta = in.scalar<T>();
  const operand& y = in.vector<T>('Y', form.n, result_use(beta));
  in.changes_nothing_if(keeps_output(alpha, beta));
  in.run(bound_by_memory, [&](queue& q) {
    const auto matrix = hermitian_of<T, Cells>(a, form);
    if constexpr (Cells == storage::full) gblas::hemv(q, alpha, matrix, x.vector<T>(), beta, y.vector<T>());
    if constexpr (Cells == storage::banded) gblas::hbmv(q, alpha, matrix, x.vector<T>(), beta, y.vector<T>());
    if constexpr (Cells == storage::packed) gblas::hpmv(q, alpha, matrix, x.vector<T>(), beta, y.vector<T>());
  });
}

template <class T, storage Cells, bool Solves>
void triangular_vector(call& in) {
  const layout order = in.order();
  const uplo triangle = in.triangle();
  const transposition turn = in.operation();
  const triangle_form form = read_form(in, Cells, order, triangle, in.diagonal());
  const operand& a = in.half_matrix<T>('A', form, use::read);
  const operand& x = in.vector<T>('X', form.n, use::updated);
  in.run(bound_by_memory, [&](queue& q) {
    if constexpr (Cells == storage::full) {
      const auto matrix = turn(triangular(a.matrix<T>(), triangle, form.diagonal));
      Solves ? gblas::trsv(q, matrix, x.vector<T>()) : gblas::trmv(q, matrix, x.vector<T>());
    } else if constexpr (Cells == storage::banded) {
      const auto matrix = turn(banded_triangular(a.matrix<T>(), form.width, triangle, form.diagonal));
      Solves ? gblas::tbsv(q, matrix, x.vector<T>()) : gblas::tbmv(q, matrix, x.vector<T>());
    } else {
      const auto matrix = turn(packed_triangular(a.vector<T>(), form.n, triangle, form.diagonal, order));
      Solves ? gblas::tpsv(q, matrix, x.vector<T>()) : gblas::tpmv(q, matrix, x.vector<T>());
    }
  });
}

template <class T, bool Conjugates>
void ger(call& in) {
  const layout order = in.order();
  const int64_t m = in.size();
  const int64_t n = in.size();
  const auto alpha = in.scalar<T>();
  const operand& x = in.vector<T>('X', m, use::read);
  const operand& y = in.vector<T>('Y', n, use::read);
  const operand& a = in.matrix<T>('A', order, {}, m, n, use::updated);
  in.changes_nothing_if(factor_use(alpha) == use::ignored);
  in.run(bound_by_memory, [&](queue& q) {
    gblas::geru(q, alpha, x.vector<T>(), Conjugates ? conjugated(y.vector<T>()) : y.vector<T>(),
                a.matrix<T>());
  });
}

template <class T, storage Cells, int Rank>
void hermitian_update(call& in) {
  const triangle_form form = read_form(in, Cells);
  const auto alpha = in.scalar<std::conditional_t<Rank == 1, real_part_t<T>, T>>();
  const operand& x = in.vector<T>('X', form.n, use::read);
  const operand& y = Rank == 2 ? in.vector<T>('Y', form.n, use::read) : x;
  const operand& a = in.half_matrix<T>('A', form, use::updated);
  in.changes_nothing_if(factor_use(alpha) == use::ignored);
  in.run(bound_by_memory, [&](queue& q) {
    const auto [u, v, matrix] = std::tuple{x.vector<T>(), y.vector<T>(), hermitian_of<T, Cells>(a, form)};
    if constexpr (Rank == 1 && Cells == storage::full) gblas::her(q, alpha, u, matrix);
    if constexpr (Rank == 1 && Cells == storage::packed) gblas::hpr(q, alpha, u, matrix);
    if constexpr (Rank == 2 && Cells == storage::full) gblas::her2(q, alpha, u, v, matrix);
    if constexpr (Rank == 2 && Cells == storage::packed) gblas::hpr2(q, alpha, u, v, matrix);
  });
}

}  // namespace gblas::detail::compat
