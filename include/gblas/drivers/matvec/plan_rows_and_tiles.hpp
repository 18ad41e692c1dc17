#pragma once

// Plans for the products that go by whole rows, and by tiles.

#include "gblas/drivers/common/meeting.hpp"
#include "gblas/drivers/common/streaming.hpp"

namespace gblas::detail {

/// `outputs` sums, each over at most `reach` of the `terms`.
struct rows_problem {
  element_format format;
  structure kind;
  int64_t outputs;
  int64_t terms;
  int64_t reach;
  bool can_meet;
};

/// The rows that each group takes, or 0 if another kernel is quicker.
inline int64_t whole_rows_per_group(const rows_problem& p, const streaming_parameters& tuned, int units) {
  const int64_t size = tuned.group_size;
  const int sum_bytes = facts_of(p.format).sum_bytes;
  const bool is_general = p.kind == structure::general;
  const bool is_in_place = p.kind == structure::triangular;
  // The matrix is read in short stretches, and maybe twice, which only a cache makes up for. A general matrix
  // gains only while the launch is most of its time. A symmetric band would be read twice anyway.
  const int64_t usual = int64_t{units} * tuned.whole_rows_kb << 8;
  const int64_t most = is_general ? usual / 8 : p.reach < p.terms && !is_in_place ? 4 * usual : usual;
  if (tuned.is_serial != 0 || std::max(p.outputs, p.terms) > most || p.outputs * p.reach > most) return 0;
  if (is_general && p.reach > 3 * size) return 0;
  if (is_in_place) {
    // One group takes all. Measured: 512 bytes for each work-item take about as long as a launch.
    const int64_t rows = power_above(p.outputs);
    if (rows <= size && rows * p.reach * sum_bytes <= (p.can_meet ? 128 : 512) * size) return rows;
    if (!p.can_meet || p.outputs * sum_bytes > meeting_room_bytes) return 0;
  }
  const int64_t least_rows = p.outputs < 16 * int64_t{units} ? 8 : p.outputs < 32 * int64_t{units} ? 16 : 32;
  return std::min(size, std::max(size >> bits_below(power_above(ceil_div(p.reach, 4))), least_rows));
}

/// The tile of a product that reads its triangle once. Its side is 0 if none fits the device.
struct symmetric_tile {
  int side = 0;
  int lanes = 0;
};

inline symmetric_tile plan_symmetric_tile(element_format format, const streaming_parameters& tuned,
                                          const device_facts& device) {
  const format_facts& element = facts_of(format);
  const int lanes = std::min(tuned.symmetric_lanes, tuned.group_size);
  const int least_side = std::max(lanes * chunk_width(element), tuned.group_size / lanes);
  const auto fits = [&](int64_t side) {
    return side * (std::max(lanes, tuned.group_size / lanes) + 1) * element.sum_bytes <= local_room(device);
  };
  int side = std::max(tuned.symmetric_side * 4 / element.sum_bytes, least_side);
  while (side > least_side && !fits(side)) side /= 2;
  return fits(side) ? symmetric_tile{side, lanes} : symmetric_tile{};
}

/// Each tile waits to count its arrival, which in many waves of them costs more than a second launch.
inline bool tiles_should_meet(int64_t slots, int units) { return slots * slots / 2 <= 5 * int64_t{units}; }

}  // namespace gblas::detail
