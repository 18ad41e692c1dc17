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
    panels_.run([&] { factor(0, whole_.a.shape.cols); });
  }

 private:
  /// The columns from `first` to `end`, from the diagonal down.
  void factor(int64_t first, int64_t end) const {
    const int64_t rows = whole_.a.shape.rows;
    while (first < rows) {
      const int width = panels_.try_panel(first, end - first);
      if (end - first <= width) return;
      const int64_t steps = std::min(rows, end) - first;
      const int64_t part = first_part(steps, width, longest_block(end - first));
      factor(first, first + part);
      reflect(q_, whole_.part(first, part), true,
              block_at(whole_.a, first, first + part, rows - first, end - first - part), part);
      first += part;
    }
  }

  queue_state& q_;
  reflector_operand whole_;
  panel_factoriser panels_;
};

}  // namespace gblas::detail
