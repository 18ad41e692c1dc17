#pragma once

#include "gblas/drivers/factor/panel.hpp"
#include "gblas/drivers/factor/reflectors.hpp"

namespace gblas::detail {

/// A = Q R. A status is the first 0 on R's diagonal.
class qr_factoriser {
 public:
  qr_factoriser(queue_state& q, const reflector_operand& whole, const checked_vector& statuses)
      : q_(q),
        whole_(whole.a.shape.conjugated ? whole.conjugate() : whole),
        panels_(q, panel_method::qr, whole_.a, whole_.tau, statuses) {}

  void run() const {
    const matrix_shape& shape = whole_.a.shape;
    if (whole_.a.batch.count() > 0) panels_.run([&] { factor(0, shape.rows > 0 ? +shape.cols : 0); });
  }

 private:
  /// The columns from `first` to `end`, from the diagonal down.
  void factor(int64_t first, int64_t end) const {
    const int64_t rows = whole_.a.shape.rows;
    do {
      const int width = panels_.try_panel(first, end - first);
      if (end - first <= width) return;
      const int64_t steps = std::min(rows, end) - first;
      const int64_t part = steps <= width ? steps : first_part(steps, width, longest_block(end - first));
      factor(first, first + part);
      reflect(q_, whole_.part(first, part), true,
              block_at(whole_.a, first, first + part, rows - first, end - first - part), part);
      first += part;
    } while (first < rows);
  }

  queue_state& q_;
  reflector_operand whole_;
  panel_factoriser panels_;
};

/// The least-squares solution for a tall A, or the shortest for a wide one. B has A's longer side as its
/// rows.
inline void solve_least_squares(queue_state& q, const checked_matrix& a, const checked_matrix& b,
                                const checked_vector& statuses) {
  const bool is_wide = a.shape.rows < a.shape.cols;
  const int64_t order = std::min<int64_t>(a.shape.rows, a.shape.cols), count = a.batch.count();
  staging_area staging{q, a.format};
  const int64_t items = staging.lines_at_once(order, count);
  for (int64_t item = 0; item < count; item += items) {
    const int64_t taken = std::min(items, count - item);
    const checked_matrix tall = items_at(is_wide ? adjoint_of(a) : a, item, taken),
                         sides = items_at(b, item, taken);
    const reflector_operand factors{
        tall, as_vector(staging.matrix(std::max<int64_t>(order, 1), 1, layout::col_major, taken))};
    checked_vector own_statuses = statuses;
    own_statuses.shape.offset = statuses.shape.offset + item * statuses.shape.stride;
    qr_factoriser{q, factors, own_statuses}.run();

    const checked_matrix r = rows_at(tall, 0, order), top = rows_at(sides, 0, order);
    if (is_wide) solve_triangle(q, adjoint_of(r), uplo::lower, diag::non_unit, top);
    if (is_wide || order == 0) clear(q, rows_at(sides, order, b.shape.rows - order));
    reflect(q, factors.part(0, order), !is_wide, sides, longest_block(b.shape.cols));
    if (!is_wide) solve_triangle(q, r, uplo::upper, diag::non_unit, top);
  }
}

}  // namespace gblas::detail
