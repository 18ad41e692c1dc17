#pragma once

#include "gblas/drivers/factor/panel.hpp"
#include "gblas/kernels/factor/swaps.hpp"

namespace gblas::detail {

inline swaps_key swaps_shape(const factor_machine& machine) {
  return {machine.format, machine.group_size, 4};
}

/// Swaps each of `count` rows of B from `first` on with its pivot's, in order or in the opposite one.
inline void swap_rows(queue_state& q, const checked_vector& pivots, int64_t first, int64_t count,
                      const checked_matrix& b, bool is_backward = false) {
  if (count == 0 || b.empty()) return;
  with_fallback(q, kernel_family::solve, b.format, [&] {
    const swaps_key key = swaps_shape({q, b.format});
    const int64_t items = b.batch.count();
    const int64_t cells = int64_t{key.group_size} * key.loads;
    // A column's cells are scattered, so the fewer rounds pass over it the better. Rows are whole lines.
    int64_t moves =
        std::min(2 * power_above(count), b.shape.layout == layout::col_major ? cells : key.group_size / 2);
    const auto listed_bytes = [&] { return items * round_up(2 * count, moves) * 16; };
    if (moves > key.group_size && listed_bytes() > q.scratch.room()) moves = key.group_size;
    // Small jobs are spread over the device.
    const int64_t strip =
        std::min({cells / moves, power_above(b.shape.cols),
                  power_above(std::max(b.shape.cols * items / (4 * int64_t{q.facts.compute_units}),
                                       b.shape.layout == layout::col_major ? key.group_size / moves : 16))});
    argument_lists lists;
    const swaps_job job{lists.strided(b),
                        place_indices(lists, pivots),
                        b.shape.rows,
                        b.shape.cols,
                        first,
                        count,
                        ceil_div(2 * count, moves),
                        static_cast<u32>(ceil_div(b.shape.cols, strip)),
                        bits_below(moves),
                        bits_below(strip),
                        as_int(is_backward)};
    const memory sent = lists.send(q);
    const memory listed = moves > key.group_size ? q.scratch.reserve(listed_bytes()) : memory{};
    if (listed) {
      q.stream.launch(kernels::trace_swaps_kernel.with(key), items * job.rounds * moves / key.group_size,
                      key.group_size, job, pivots.data, sent, listed);
    }
    q.stream.launch(kernels::swap_rows_kernel.with(key), items * job.strips, key.group_size, job, b.data,
                    pivots.data, sent, listed);
  });
}

}  // namespace gblas::detail
