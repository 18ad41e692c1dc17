#pragma once

#include "gblas/drivers/common/band.hpp"
#include "gblas/kernels/matvec/matvec.hpp"
#include "gblas/tuning/long_sums.hpp"

namespace gblas::detail {

/// One direction of a product: `outputs` sums, each over at most `reach` of the `terms`.
struct matvec_problem {
  element_format format;
  /// Each sum runs down a column of the band, not across its columns.
  bool sums_down;
  int64_t outputs;
  int64_t terms;
  int64_t reach;
  int64_t items;
  chunking chunks;
  /// The matrix is general, so sums that are not split need no second launch.
  bool is_whole = false;
};

struct matvec_plan {
  int group_size = 1;
  int loads = 1;
  int64_t lanes = 1;
  /// Less one: the lanes that walk the same columns, or the rows that a column's walk starts on a multiple
  /// of.
  int team_mask = 0;
  int64_t outputs_per_group = 1;
  int64_t splits = 1;
  /// The terms in each split.
  int64_t span = 1;
};

inline int serial_block(bool sums_down, const format_facts& element) {
  return sums_down ? 32 : 8192 / element.sum_bytes;
}

/// Shares a group's work-items between outputs and terms.
inline matvec_plan shape_group(const matvec_problem& p, const streaming_parameters& tuned, int units) {
  const format_facts& element = facts_of(p.format);
  const int64_t width = p.chunks.width;
  const int64_t column_chunks = ceil_div(p.sums_down ? p.reach : p.outputs, width);
  matvec_plan plan{.loads = p.chunks.loads(tuned.matvec_loads, element)};
  const bool is_tiny = p.outputs * p.reach <= 1024 * width;
  const int64_t size = plan.group_size = std::min(tuned.group_size, is_tiny ? 32 : tuned.group_size);
  const int64_t most_lanes = std::min(size, power_above(column_chunks));
  const auto per_group = [&] {
    return p.sums_down ? size / plan.lanes * columns_per_slice : plan.lanes * width;
  };
  const auto fills = [&] { return ceil_div(p.outputs, per_group()) * p.items >= units; };

  if (p.sums_down) {
    const int64_t least_lanes = std::min<int64_t>({8, power_below(column_chunks), size});
    plan.lanes =
        std::clamp(power_below(column_chunks * columns_per_slice / tuned.matvec_depth), least_lanes, size);
    while (!fills() && plan.lanes < most_lanes) plan.lanes *= 2;
    plan.team_mask = as_int(p.reach >= 1024 ? 128 / element.bytes : width) - 1;
  } else {
    const int64_t slices =
        std::min(power_below(p.reach / tuned.matvec_depth), power_below(size / tuned.matvec_lanes));
    plan.lanes = std::min(size / slices, most_lanes);
    // A matrix that fits the cache takes short loads better than it would a second launch.
    const bool is_cached = p.outputs * p.reach * p.items * element.bytes <= 24 << 20;
    while (is_cached && !fills() && plan.lanes * width * element.bytes > 32 && plan.lanes > 1 &&
           size / plan.lanes < p.reach)
      plan.lanes /= 2;
    plan.team_mask = as_int(std::min<int64_t>({plan.lanes, 32, power_below(p.reach / 4)})) - 1;
  }
  plan.outputs_per_group = per_group();
  return plan;
}

/// The most terms that one split may have, which its accumulators share.
inline int64_t longest_span(const matvec_problem& p, const matvec_plan& plan, bool is_serial) {
  const int64_t serial_sums = p.sums_down ? 128 / facts_of(p.format).sum_bytes : 1;
  const int64_t sums = is_serial ? serial_sums : p.sums_down ? plan.lanes : plan.group_size / plan.lanes;
  return sums * most_roundings(p.reach);
}

/// Reshapes the group so that whole sums fill the device, if they can. Up to 4 MiB for each compute unit, the
/// launch that adds up splits costs more than their evenness gains.
inline matvec_plan unsplit_if_quicker(const matvec_problem& p, const matvec_plan& split,
                                      const streaming_parameters& tuned, int units) {
  matvec_plan plan = split;
  const format_facts& element = facts_of(p.format);
  if (!p.is_whole || p.outputs * p.terms * p.items * element.bytes > int64_t{units} << 22) return split;
  const auto groups = [&] { return ceil_div(p.outputs, plan.outputs_per_group) * p.items; };
  // Measured: enough loads in flight to keep the memory busy.
  const auto fills = [&] { return groups() * plan.loads >= 14 * int64_t{units}; };
  if (p.sums_down) {
    const int64_t most_lanes = std::min<int64_t>(plan.group_size, p.terms / p.chunks.width / 4);
    for (; groups() < int64_t{units} * tuned.matvec_groups && 2 * plan.lanes <= most_lanes; plan.lanes *= 2)
      plan.outputs_per_group /= 2;
  } else {
    // Narrow loads, or less than 64 bytes of a column, would waste the memory's bandwidth.
    if (p.chunks.width * element.bytes < 16) return split;
    const auto narrow_to = [&](int64_t least_lanes) {
      for (; !fills() && plan.lanes > least_lanes; plan.lanes /= 2) plan.outputs_per_group /= 2;
    };
    narrow_to(8);
    // Twice the loads of complex doubles would not fit the registers.
    if (!fills() && element.bytes < 16) plan.loads = std::min(2 * plan.loads, 16);
    narrow_to(4);
    plan.team_mask &= as_int(plan.lanes - 1);
  }
  plan.span = p.terms;
  plan.splits = 1;
  return fills() && p.terms <= longest_span(p, plan, false) ? plan : split;
}

/// A pure function of its arguments, so that the same call always gives the same bits.
inline matvec_plan plan_matvec(const matvec_problem& p, const streaming_parameters& tuned, int units) {
  const format_facts& element = facts_of(p.format);
  const bool is_serial = tuned.is_serial != 0;
  matvec_plan plan = is_serial ? matvec_plan{.outputs_per_group = serial_block(p.sums_down, element)}
                               : shape_group(p, tuned, units);
  const int64_t outputs = std::min(plan.outputs_per_group, p.outputs);
  const int64_t groups = ceil_div(p.outputs, plan.outputs_per_group) * p.items;
  // Outputs that walk together see more terms than any one of them has.
  const int64_t companions =
      is_serial ? outputs
                : (plan.team_mask + 1) * int64_t{p.sums_down ? 1 : p.chunks.width} + columns_per_slice;
  const int64_t walked = std::min(p.terms, p.reach + companions);

  const int64_t group_bytes = outputs * p.reach * element.bytes;
  const int64_t least_bytes = is_serial ? 1 << 20 : 32 << 10;
  const int64_t wanted_groups = int64_t{units} * (is_serial ? 2 : tuned.matvec_groups);
  const bool repays_launch = group_bytes > (groups >= units ? 8 : 4) * least_bytes;
  const int64_t splits =
      repays_launch ? std::min(ceil_div(wanted_groups, groups), group_bytes / least_bytes) : 1;
  const int64_t granule = p.sums_down ? std::max<int64_t>(plan.lanes * p.chunks.width, 64)
                                      : plan.group_size / plan.lanes * plan.loads;

  // The least scratch limit holds this many sums of one output, and as many of its mirror image.
  constexpr int64_t most_splits = 32768;
  const int64_t for_accuracy = std::min(ceil_div(walked, longest_span(p, plan, is_serial)), most_splits);
  plan.span = round_up(ceil_div(walked, std::max(std::min<int64_t>(splits, 1024), for_accuracy)), granule);
  plan.splits = ceil_div(walked, plan.span);
  return plan.splits > 1 && !is_serial ? unsplit_if_quicker(p, plan, tuned, units) : plan;
}

/// The rows that each group takes in a structured product of one launch, or 0 if more launches are quicker.
/// A row has at most `reach` terms.
inline int64_t whole_rows_per_group(element_format format, int64_t order, int64_t reach, bool is_in_place,
                                    const streaming_parameters& tuned, int units) {
  const int64_t size = tuned.group_size;
  const format_facts& element = facts_of(format);
  // The matrix is read twice and in short stretches, which only a cache makes up for.
  if (tuned.is_serial != 0 ||
      order > (int64_t{units} * tuned.whole_rows_kb << 10) / element.sum_bytes / reach)
    return 0;
  if (is_in_place) {
    // One group takes all. Measured: 512 bytes for each work-item take about as long as a launch.
    const int64_t rows = power_above(order);
    return rows <= size && rows * reach * element.sum_bytes <= 512 * size ? rows : 0;
  }
  const int64_t least_rows = std::max(32 / element.bytes, 4);
  return std::min(size, std::max(size / power_above(ceil_div(reach, 4)), least_rows));
}

/// The tile of a symmetric product that reads its matrix once.
struct symmetric_tile {
  int side = 0;
  int lanes = 0;
  int group_size = 0;
};

inline symmetric_tile plan_symmetric_tile(int64_t n, element_format format, const chunking& chunks,
                                          const streaming_parameters& tuned, const device_facts& device) {
  const format_facts& element = facts_of(format);
  const int lanes = std::min(tuned.symmetric_lanes, tuned.group_size);
  const int least_side = std::max(lanes * chunks.width, tuned.group_size / lanes);
  const auto local_bytes = [&](int64_t side) {
    return side * (std::max(lanes, tuned.group_size / lanes) + 1) * element.sum_bytes;
  };
  const auto is_coarse = [&](int64_t side) {
    return side > 64 && ceil_div(n, side) * ceil_div(n, side) < 16 * int64_t{device.compute_units};
  };
  int side = std::max(tuned.symmetric_side * 4 / element.sum_bytes, least_side);
  while (side > least_side && (is_coarse(side) || local_bytes(side) > local_room(device))) side /= 2;
  return local_bytes(side) <= local_room(device) ? symmetric_tile{side, lanes, tuned.group_size}
                                                 : symmetric_tile{};
}

}  // namespace gblas::detail
