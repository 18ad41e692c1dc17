#pragma once

#include "gblas/drivers/factor/level3.hpp"
#include "gblas/drivers/factor/swaps.hpp"

namespace gblas::detail {

/// P A = L U.
class lu_factoriser {
 public:
  lu_factoriser(queue_state& q, const checked_matrix& a, const checked_vector& pivots,
                const checked_vector& statuses)
      : q_(q), a_(as_stored(a)), pivots_(pivots), panels_(q, panel_method::lu, a_, pivots, statuses) {}

  void run() const {
    panels_.run([&] { factor(0, a_.shape.cols); });
  }

 private:
  /// Those columns, from the diagonal down. Their rows are swapped, and no others'.
  void factor(int64_t first, int64_t columns) const {
    const int width = panels_.try_panel(first, columns);
    if (columns <= width) return;
    const int64_t rows = a_.shape.rows - first;
    const int64_t steps = std::min(rows, columns);
    const int64_t part = first_part(steps, width, steps);
    const int64_t middle = first + part;
    const checked_matrix left = columns_at(a_, first, part), right = columns_at(a_, middle, columns - part);
    factor(first, part);
    swap_rows(q_, pivots_, first, part, right);
    solve_triangle(q_, rows_at(left, first, part), uplo::lower, diag::unit, rows_at(right, first, part));
    if (part == rows) return;
    subtract_product(q_, rows_at(left, middle, rows - part), rows_at(right, first, part),
                     rows_at(right, middle, rows - part));
    factor(middle, columns - part);
    swap_rows(q_, pivots_, middle, steps - part, left);
  }

  queue_state& q_;
  checked_matrix a_;
  checked_vector pivots_;
  panel_factoriser panels_;
};

}  // namespace gblas::detail
