#pragma once

#include <cmath>

#include "gblas/drivers/common/band.hpp"
#include "gblas/drivers/common/meeting.hpp"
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
  /// The elements in a load.
  int width;
  /// The matrix is general, and stored in full.
  bool is_whole = false;
  /// The last group of a split sum can add up its parts.
  bool can_meet = false;
};

struct matvec_plan {
  int group_size = 1;
  int64_t lanes = 1;
  /// Less one: the lanes that walk the same columns, or the rows that a column's walk starts on a multiple
  /// of.
  int team_mask = 0;
  int64_t outputs_per_group = 1;
  int64_t splits = 1;
  /// The terms in each split.
  int64_t span = 1;
  /// The groups of one item in each split.
  int64_t blocks = 1;
  bool meets = false;
};

inline int serial_block(bool sums_down, const format_facts& element) {
  return sums_down ? 32 : 8192 / element.sum_bytes;
}

/// For a batch of matrices that a usual group would have too little work in.
inline int tiny_group_size(const streaming_parameters& tuned) { return std::min(tuned.group_size, 32); }

inline int64_t outputs_per_group(const matvec_problem& p, const matvec_plan& plan) {
  return p.sums_down ? int64_t{plan.group_size >> bits_below(plan.lanes)} * columns_per_slice
                     : plan.lanes * p.width;
}

/// Shares a group's work-items between outputs and terms.
inline matvec_plan shape_group(const matvec_problem& p, const streaming_parameters& tuned, int units) {
  const format_facts& element = facts_of(p.format);
  const int64_t width = p.width;
  const int64_t column_chunks = ceil_div(p.sums_down ? p.reach : p.outputs, width);
  const bool is_tiny = p.items > 1 && p.outputs * p.reach <= 1024 * width;
  matvec_plan plan{.group_size = is_tiny ? tiny_group_size(tuned) : tuned.group_size};
  const int64_t size = plan.group_size;
  const int64_t most_lanes = std::min(size, power_above(column_chunks));
  const auto fills = [&] { return ceil_div_power(p.outputs, outputs_per_group(p, plan)) * p.items >= units; };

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
  plan.outputs_per_group = outputs_per_group(p, plan);
  return plan;
}

/// The most terms that one split may have, which its accumulators share.
inline int64_t longest_span(const matvec_problem& p, const matvec_plan& plan, bool is_serial) {
  const int64_t serial_sums = p.sums_down ? 128 / facts_of(p.format).sum_bytes : 1;
  const int64_t sums = is_serial ? serial_sums : p.sums_down ? plan.lanes : plan.group_size / plan.lanes;
  return sums * most_roundings(p.reach);
}

/// Rows that fill no chunk have blocks of their own.
inline int64_t blocks_of(const matvec_problem& p, const matvec_plan& plan) {
  const int64_t loose = p.sums_down ? 0 : p.outputs & (p.width - 1);
  return ceil_div_power(p.outputs - loose, plan.outputs_per_group) + ceil_div_power(loose, plan.lanes);
}

inline void split_sums(const matvec_problem& p, matvec_plan& plan, int64_t terms, int64_t splits) {
  const int64_t granule =
      p.sums_down ? std::max<int64_t>(plan.lanes * p.width, 64) : plan.group_size >> bits_below(plan.lanes);
  plan.span = ceil_div_power(splits > 1 ? ceil_div(terms, splits) : terms, granule) * granule;
  plan.splits = splits > 1 ? ceil_div(terms, plan.span) : 1;
}

/// The loads that a work-item has in flight.
inline int loads_at_once(const matvec_problem& p, const matvec_plan& plan, int loads) {
  const int bytes = p.width * facts_of(p.format).bytes;
  if (p.sums_down && plan.lanes >= team_lanes && p.format != element_format::f32)
    return loads * std::min(16 / bytes, 4);
  return bytes < 8 ? std::min(2 * loads, 16) : loads;
}

/// In microseconds, as fitted on an H100 and an H200.
inline double estimate_time(const matvec_problem& p, const matvec_plan& plan, int loads, int units) {
  const int bytes = facts_of(p.format).bytes;
  const int64_t in_flight = int64_t{loads_at_once(p, plan, loads)} * plan.group_size * p.width;
  const auto rounds = static_cast<double>(ceil_div_power(plan.span * plan.outputs_per_group, in_flight));
  const int64_t groups = plan.blocks * plan.splits * p.items;
  // A compute unit has registers for this many groups.
  const int64_t wave = int64_t{units} * (p.format == element_format::f32 ? 3 : 2);
  const int64_t full_waves = (groups - 1) / wave;
  const double early_share = static_cast<double>(full_waves * wave) / static_cast<double>(groups);
  const double waiting = 4 + 0.7 * rounds;
  const double moving = static_cast<double>(p.outputs * p.terms * p.items * bytes) / (23000.0 * units);
  const auto overlapped = [](double a, double b) { return std::sqrt(a * a + b * b); };
  // A thin last wave waits as long as a full one, and leaves the memory idle meanwhile.
  const double summing = overlapped(static_cast<double>(full_waves) * waiting, early_share * moving) +
                         overlapped(waiting, (1 - early_share) * moving);
  const double starting = 0.8 * static_cast<double>(groups) / units;
  // Short stretches of a column waste some of each sector.
  const auto stretch =
      static_cast<double>(std::min(plan.lanes * p.width, p.sums_down ? p.terms : p.outputs) * bytes);
  const double joining =
      (p.can_meet ? 1.7 : 4) + static_cast<double>(plan.splits * plan.outputs_per_group) / 6000;
  return summing * (1 + 15 / stretch) + starting + (plan.splits > 1 ? joining : 0);
}

/// A thin last wave of groups is much of a middling product's time. So this takes the quickest shape of whole
/// sums, or of split ones that fill a wave. If every shape needs many waves, it leaves the plan alone.
inline void fill_waves(const matvec_problem& p, matvec_plan& plan, int loads, int units) {
  const int64_t lane_bytes = int64_t{p.width} * facts_of(p.format).bytes;
  const int64_t length = p.sums_down ? p.terms : p.outputs;
  const int64_t least_lanes = p.sums_down ? (length > 512 ? 16 : 4) : std::max<int64_t>(32 / lane_bytes, 4);
  const int64_t most_lanes = std::min({int64_t{plan.group_size}, power_above(ceil_div_power(length, p.width)),
                                       p.sums_down ? length : 2048 / lane_bytes});
  double least = 0;
  matvec_plan tried = plan;
  for (tried.lanes = least_lanes; tried.lanes <= most_lanes; tried.lanes *= 2) {
    tried.outputs_per_group = outputs_per_group(p, tried);
    tried.team_mask = p.sums_down ? plan.team_mask : 0;
    tried.blocks = blocks_of(p, tried);
    const int64_t groups = tried.blocks * p.items;
    if (groups > (least > 0 ? 16 : 4) * int64_t{units}) continue;
    for (const int64_t splits : {int64_t{1}, 2 * int64_t{units} / groups}) {
      split_sums(p, tried, p.terms, splits);
      const double time = estimate_time(p, tried, loads, units);
      if (tried.span > longest_span(p, tried, false) || (least > 0 && time >= least)) continue;
      least = time;
      plan = tried;
    }
  }
}

/// A tuning that says how to shape or split the sums is followed.
inline bool is_planned_by_cost(const matvec_problem& p, const matvec_plan& plan,
                               const streaming_parameters& tuned, int units) {
  if (!p.is_whole || tuned.is_serial != 0) return false;
  constexpr streaming_parameters usual;
  const int64_t cells = p.outputs * p.terms * p.items;
  const int bits = bits_below(facts_of(p.format).bytes);
  return cells <= int64_t{units} << (22 - bits) &&
         (plan.splits > 1 || (p.items == 1 && cells > int64_t{units} << (15 - bits))) &&
         tuned.matvec_lanes == usual.matvec_lanes && tuned.matvec_depth == usual.matvec_depth &&
         tuned.matvec_groups == usual.matvec_groups;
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
      is_serial ? outputs : (plan.team_mask + 1) * int64_t{p.sums_down ? 1 : p.width} + columns_per_slice;
  const int64_t walked = std::min(p.terms, p.reach + companions);

  const int64_t group_bytes = outputs * p.reach * element.bytes;
  const int64_t least_bytes = is_serial ? 1 << 20 : 32 << 10;
  const int64_t wanted_groups = int64_t{units} * (is_serial ? 2 : tuned.matvec_groups);
  const bool repays_launch = group_bytes > (groups >= units ? 8 : 4) * least_bytes;
  const int64_t splits =
      repays_launch ? std::min(ceil_div(wanted_groups, groups), group_bytes / least_bytes) : 1;

  // The least scratch limit holds this many sums of one output, and as many of its mirror image.
  constexpr int64_t most_splits = 32768;
  const int64_t for_accuracy = std::min(ceil_div(walked, longest_span(p, plan, is_serial)), most_splits);
  split_sums(p, plan, walked, std::max(std::min<int64_t>(splits, 1024), for_accuracy));
  plan.blocks = blocks_of(p, plan);
  if (is_planned_by_cost(p, plan, tuned, units)) fill_waves(p, plan, tuned.matvec_loads, units);
  // One group adds up the parts, so they must be few.
  plan.meets = p.can_meet && plan.splits > 1 &&
               plan.splits * plan.outputs_per_group <= 64 * int64_t{plan.group_size} &&
               plan.blocks * p.items <= most_meetings;
  return plan;
}

/// Measured on Hopper, whose cache has 50 MB in two halves that partly mirror each other: it keeps all of a
/// matrix of 36 MiB from one product to the next, and nothing of one of 40.
inline int64_t kept_share_of(int64_t bytes) {
  return bytes <= 37 << 20 ? whole_share : (int64_t{22} << 20) * whole_share / bytes;
}

}  // namespace gblas::detail
