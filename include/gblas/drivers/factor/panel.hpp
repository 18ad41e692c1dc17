#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/factor/plan.hpp"
#include "gblas/runtime/rehearsal.hpp"

namespace gblas::detail {

/// Without a buffer, there are none.
inline index_argument place_indices(argument_lists& lists, const checked_vector& x) {
  return {lists.place(x).where, x.data ? x.format.bytes : 0};
}

/// The factors of a conjugate are the conjugates of the factors, so kernels work on the cells as they are.
inline checked_matrix as_stored(checked_matrix a) {
  a.shape.conjugated = false;
  return a;
}

/// The launches that factor the panels of one call.
class panel_factoriser {
 public:
  /// `results` are the pivots, or tau.
  panel_factoriser(queue_state& q, panel_method method, const checked_matrix& whole,
                   const checked_vector& results, const checked_vector& statuses)
      : q_(q), method_(method), whole_(whole), results_(results), statuses_(statuses) {}

  [[nodiscard]] panel_plan plan(int64_t first, int64_t columns) const {
    return plan_panel({q_, whole_.format}, method_, rows_from(first), columns, whole_.batch.count(),
                      q_.scratch.room());
  }

  /// Factors those columns from the diagonal down, unless they are too many. Returns how many it could take.
  int try_panel(int64_t first, int64_t columns) const {
    int width = 0;
    with_portable_fallback(q_, kernel_family::solve, whole_.format, [&] {
      const panel_plan chosen = plan(first, columns);
      width = chosen.width;
      if (columns <= width) launch(chosen, first, columns);
    });
    return width;
  }

  /// `factor` takes all the columns. An empty matrix has only its status to be set.
  void run(callback<void()> factor) const {
    if (whole_.empty()) {
      if (statuses_.data && whole_.batch.count() > 0) try_panel(0, 0);
      return;
    }
    // A large matrix needs several kernels, which would else be built one after another.
    const panel_plan first = plan(0, whole_.shape.cols);
    if (whole_.shape.cols > first.width && !q_.stream.has_built(first.variant)) rehearse(q_, factor);
    factor();
  }

 private:
  /// No buffer bounds the rows of a matrix without columns.
  [[nodiscard]] int64_t rows_from(int64_t first) const {
    return whole_.empty() ? 0 : whole_.shape.rows - first;
  }

  void launch(const panel_plan& chosen, int64_t first, int64_t columns) const {
    const int64_t rows = rows_from(first);
    const int64_t items = whole_.batch.count();
    argument_lists lists;
    panel_job job{.a = lists.strided(block_at(whole_, first, first, rows, columns)),
                  .statuses = place_indices(lists, statuses_),
                  .rows = rows,
                  .columns = columns,
                  .first = first,
                  .items = items,
                  .groups = chosen.groups,
                  .rows_per_group = ceil_div(rows, chosen.groups)};
    if (method_ == panel_method::lu) job.pivots = place_indices(lists, results_);
    if (method_ == panel_method::qr) job.tau = lists.place(results_);
    const memory sent = lists.send(q_);
    const auto start = [&](int64_t groups, memory shared) {
      q_.stream.launch(chosen.variant, groups, chosen.group_size, job, whole_.data, results_.data,
                       statuses_.data, sent, shared);
      ++q_.writes;
    };
    const int steps = as_int(std::min(rows, columns));
    if (chosen.groups == 1) {
      job.last_turn = steps;
      start(ceil_div(items, chosen.teams), {});
    } else if (chosen.is_in_registers) {
      const memory mail = q_.panel_mail.get(q_.stream, 8 * static_cast<int64_t>(link_constant::mail_words));
      for (; job.first_item < items; ++job.first_item) start(chosen.groups, mail);
    } else {
      const memory notes = q_.scratch.reserve(items * note_bytes(whole_.format, chosen.groups));
      for (; job.last_turn <= steps; job.first_turn = ++job.last_turn) start(items * chosen.groups, notes);
    }
  }

  queue_state& q_;
  panel_method method_;
  checked_matrix whole_;
  checked_vector results_;
  checked_vector statuses_;
};

}  // namespace gblas::detail
