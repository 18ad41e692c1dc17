#pragma once

#include "gblas/drivers/factor/level3.hpp"
#include "gblas/drivers/factor/panel.hpp"

namespace gblas::detail {

/// A = L L^H in a lower triangle. No later step reads a diagonal block, so each panel's launch leaves its own
/// for all its groups to read, and one last launch stores them all.
class cholesky_factoriser {
 public:
  cholesky_factoriser(queue_state& q, const checked_matrix& a, const checked_vector& statuses)
      : q_(q),
        a_(a),
        statuses_(statuses),
        order_(a.shape.rows),
        key_(cholesky_shape({q, a.format}, order_)) {}

  void run() const {
    const auto all = [&] {
      factor(0, order_);
      launch(key_, 0, std::max<int64_t>(ceil_div(order_, width_of(key_)), 1), true);
    };
    if (order_ > width_of(key_) && !q_.stream.has_built(kernels::cholesky_kernel.with(key_)))
      rehearse(q_, all);
    all();
  }

 private:
  void launch(const cholesky_key& key, int64_t first, int64_t parts, bool finishes) const {
    argument_lists lists;
    const cholesky_job job{lists.strided(a_),
                           place_indices(lists, statuses_),
                           order_,
                           first,
                           a_.batch.count(),
                           divisor_of(parts),
                           finishes ? 1U : 0U};
    const memory sent = lists.send(q_);
    q_.stream.launch(kernels::cholesky_kernel.with(key), ceil_div(job.items, key.teams) * parts,
                     key.side * key.side * key.teams, job, a_.data, statuses_.data, sent);
    ++q_.writes;
  }

  /// Those columns, from the diagonal down.
  void factor(int64_t first, int64_t columns) const {
    const int64_t end = first + columns;
    while (end - first > width_of(key_)) {
      // Only a product that reaches the last column takes one launch, so a small rest goes by single panels.
      const int64_t most = end == order_ ? power_below((end - first) / 4) : columns;
      const int64_t part = first_part(end - first, width_of(key_), most);
      factor(first, part);
      update(first, first + part, end);
      first += part;
    }
    if (end == order_) return;
    const cholesky_key key = tall_cholesky_shape({q_, a_.format}, (order_ - end) * a_.batch.count());
    launch(key, first, ceil_div(order_ - end, int64_t{key.side} * key.extra_rows), false);
  }

  /// Takes what the columns from `first` to `middle` give from those up to `end`.
  void update(int64_t first, int64_t middle, int64_t end) const {
    const checked_matrix solved = columns_at(a_, first, middle - first);
    const checked_matrix pending = columns_at(a_, middle, end - middle);
    const checked_matrix beside = rows_at(solved, middle, end - middle), across = adjoint_of(beside);
    subtract_product(q_, beside, across, rows_at(pending, middle, end - middle), output_form::lower);
    subtract_product(q_, rows_at(solved, end, order_ - end), across, rows_at(pending, end, order_ - end));
  }

  queue_state& q_;
  checked_matrix a_;
  checked_vector statuses_;
  int64_t order_;
  cholesky_key key_;
};

/// An upper triangle is the lower one of the transpose.
inline void factor_cholesky(queue_state& q, const checked_structured& a, const checked_vector& statuses) {
  if (a.batch.count() == 0) return;
  const checked_matrix cells = as_stored(cells_of(a));
  with_fallback(q, kernel_family::solve, a.format, [&] {
    cholesky_factoriser{q, a.shape.triangle == uplo::lower ? cells : transpose(cells), statuses}.run();
  });
}

}  // namespace gblas::detail
