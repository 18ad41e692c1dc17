#pragma once

#include "gblas/drivers/reduce/lines.hpp"

namespace gblas::detail {

/// A result for each line, in scratch, and then one of those for each item. If the lines go in rounds, each
/// round's result joins the next one's lines.
inline void reduce_twice(queue_state& q, scratch_frame& frame, const lines_call& all, reduction then,
                         void* host) {
  const operand_format real = all.results.format;
  // The first cell is for a result that goes to the host.
  const int64_t room = std::min<int64_t>(frame.room(), 64 << 20) / real.bytes - 1;
  const int64_t lines_at_once = std::min(all.lines, room - 1);
  const int64_t column = lines_at_once + 1;
  const int64_t items_at_once = std::min(all.items, room / column);
  const memory scratch =
      all.lines > 1 || host != nullptr ? frame.reserve((1 + column * items_at_once) * real.bytes) : memory{};
  for (int64_t item = 0; item < all.items; item += items_at_once) {
    lines_call some = all.items_at(item, std::min(items_at_once, all.items - item));
    if (host != nullptr) some.results.data = scratch;
    if (all.lines == 1) reduce_lines(q, some);
    for (int64_t line = 0; all.lines > 1 && line < all.lines; line += lines_at_once) {
      lines_call first = some.lines_at(line, std::min(lines_at_once, all.lines - line));
      first.results = {.data = scratch, .format = real, .offset = 2, .row_step = column, .col_step = 1};
      reduce_lines(q, first);
      const int64_t carried = line > 0 ? 1 : 0;
      const spread_operand found{
          .data = scratch, .format = real, .offset = 2 - carried, .row_step = 1, .col_step = column};
      spread_operand results = some.results;
      if (line + first.lines < all.lines) results = {.data = scratch, .format = real, .offset = 1};
      results.transpose();
      reduce_lines(q, {then, first.lines + carried, some.items, 1, results, found, {}, true});
    }
  }
  if (host != nullptr) q.stream.submit(read_command{scratch, host, {real.bytes}});
}

/// The results go to `host` if that is not null, and the call then waits.
inline void matrix_norm(queue_state& q, gblas::norm kind, const checked_matrix& a,
                        const checked_vector& results, void* host) {
  if (a.batch.count() == 0) return;
  const bool sums_lines = kind == norm::one || kind == norm::infinity;
  const reduction last = kind == norm::frobenius ? reduction::norm : reduction::largest_magnitude;
  lines_call call{sums_lines ? reduction::absolute_sum : last,
                  a.shape.rows,
                  a.shape.cols,
                  a.batch.count(),
                  spread(results),
                  spread(a),
                  {},
                  true};
  if (sums_lines ? kind == norm::infinity : a.shape.layout == layout::row_major) {
    std::swap(call.size, call.lines);
    call.x.transpose();
  }
  if (a.empty() || (!sums_lines && call.x.col_step == call.size)) call.size *= std::exchange(call.lines, 1);
  scratch_frame frame{q.scratch};
  reduce_twice(q, frame, call, last, host);
}

}  // namespace gblas::detail
