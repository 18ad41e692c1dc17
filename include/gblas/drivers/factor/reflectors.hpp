#pragma once

// Products with Q = H(0) H(1) ..., a block of reflectors at a time. Reflector i takes v(i) y(i) from C, where
// y(i) = tau(i) v(i)^H (C - the earlier v y). That is a triangular solve with V^H V, so no T is formed.

#include "gblas/drivers/factor/level3.hpp"
#include "gblas/drivers/map/transform.hpp"

namespace gblas::detail {

/// As geqrf leaves them. A's columns are as many as tau's elements.
struct reflector_operand {
  checked_matrix a;
  checked_vector tau;

  [[nodiscard]] int64_t count() const { return tau.size(); }

  /// Without the rows that they leave alone.
  [[nodiscard]] reflector_operand part(int64_t first, int64_t many) const {
    return {block_at(a, first, first, a.shape.rows - first, many), segment_at(tau, first, many)};
  }

  [[nodiscard]] reflector_operand for_items(int64_t first, int64_t many) const {
    reflector_operand some{inputs_at(a, first, many), tau};
    if (tau.batch.count() > 1)
      some.tau.shape.offset = tau.shape.offset + keep_items(some.tau.batch, first, many);
    return some;
  }

  /// Those of Q's conjugate.
  [[nodiscard]] reflector_operand conjugate() const {
    reflector_operand other{conjugate_of(a), tau};
    other.tau.shape.conjugated = facts_of(a.format).is_complex && !tau.shape.conjugated;
    return other;
  }
};

/// `staged` has a row for each reflector, and columns for V's top square, for V^H V and for C.
inline void reflect_by_block(queue_state& q, const reflector_operand& block, bool is_adjoint,
                             const checked_matrix& c, const checked_matrix& staged) {
  const int64_t count = block.count(), rest = c.shape.rows - count;
  const checked_matrix top = columns_at(staged, 0, count), bottom = rows_at(block.a, count, rest);
  const checked_matrix overlaps = columns_at(staged, count, count);
  const checked_matrix shares = columns_at(staged, 2 * count, c.shape.cols);
  copy_matrix(q, {.from = {{.format = top.format, .shape = top.shape}}, .to = top});
  copy_matrix(q, {rows_at(block.a, 0, count), top, diagonals::of(uplo::lower, 1)});
  const auto project = [&](const checked_matrix& upper, const checked_matrix& lower,
                           const checked_matrix& into) {
    gemm(q, {.alpha = {.value = 1}, .a = adjoint_of(top), .b = upper, .beta = {}, .c = into});
    gemm(q, {.alpha = {.value = 1}, .a = adjoint_of(bottom), .b = lower, .beta = {.value = 1}, .c = into});
  };
  project(top, bottom, overlaps);
  project(rows_at(c, 0, count), rows_at(c, count, rest), shares);

  const checked_matrix both = columns_at(staged, count, count + c.shape.cols);
  transform(
      q, {count,
          both.shape.cols,
          spread(both),
          spread(both),
          {.sums = c.format, .inputs = {spread((is_adjoint ? block.conjugate() : block).tau), spread(both)}},
          map_operation::hadamard,
          {.value = 1},
          {},
          true});
  solve_triangle(q, overlaps, is_adjoint ? uplo::lower : uplo::upper, diag::unit, shares);
  subtract_product(q, top, shares, rows_at(c, 0, count));
  subtract_product(q, bottom, shares, rows_at(c, count, rest));
}

/// A longer block makes better products, but V^H V costs as much as so many more columns of C.
inline int64_t longest_block(int64_t columns) {
  return std::clamp<int64_t>(power_below(columns / 8), 256, 1024);
}

/// C = Q * C, or Q^H * C, with at most `longest` reflectors in a block.
inline void reflect(queue_state& q, const reflector_operand& all, bool is_adjoint, const checked_matrix& c,
                    int64_t longest) {
  if (c.empty() || all.count() == 0) return;
  staging_area staging{q, c.format};
  int64_t length = std::min(all.count(), longest);
  while (length > 1 && staging.lines_at_once(length, 4 * length) < 4 * length) length /= 2;
  int64_t width = c.shape.cols, items = c.batch.count();
  const auto fits = [&] {
    const int64_t lines = (2 * length + width) * items;
    return staging.lines_at_once(length, lines) == lines;
  };
  while (items > 1 && !fits()) items = ceil_div(items, 2);
  while (width > 1 && !fits()) width = ceil_div(width, 2);
  const checked_matrix staged = staging.matrix(length, 2 * length + width, layout::col_major, items);

  const int64_t blocks = ceil_div(all.count(), length);
  for (int64_t item = 0; item < c.batch.count(); item += items) {
    const int64_t taken = std::min(items, c.batch.count() - item);
    const reflector_operand own = all.for_items(item, taken);
    const checked_matrix sides = items_at(c, item, taken), room = items_at(staged, 0, taken);
    for (int64_t done = 0; done < blocks; ++done) {
      const int64_t first = (is_adjoint ? done : blocks - 1 - done) * length;
      const reflector_operand block = own.part(first, std::min(length, all.count() - first));
      for (int64_t column = 0; column < c.shape.cols; column += width) {
        reflect_by_block(
            q, block, is_adjoint,
            block_at(sides, first, column, c.shape.rows - first, std::min(width, c.shape.cols - column)),
            rows_at(room, 0, block.count()));
      }
    }
  }
}

}  // namespace gblas::detail
