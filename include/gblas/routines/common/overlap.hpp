#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "gblas/core/strided_sums.hpp"
#include "gblas/drivers/common/arguments.hpp"

// Whether operands share memory. The answer is exact, and comes from their strides, not from their cells.

namespace gblas::detail {

/// `lines` stretches of `length` bytes, `pitch` apart, and `count` such blocks, `step` apart.
struct byte_pattern {
  int64_t start;
  int64_t length;
  int64_t pitch;
  int64_t lines;
  int64_t step = 0;
  int64_t count = 1;

  [[nodiscard]] int64_t span() const { return (count - 1) * step + (lines - 1) * pitch + length; }
};

inline byte_pattern lowest_item_of(const checked_matrix& a) {
  const int64_t lines = line_count(a.shape);
  const int64_t length = line_length(a.shape) * a.format.bytes;
  const int64_t start = a.place.origin.offset() + (a.shape.offset + a.batch.lowest_shift()) * a.format.bytes;
  if (lines == 1 || a.shape.ld == line_length(a.shape)) return {start, lines * length, 0, 1};
  return {start, length, a.shape.ld * a.format.bytes, lines};
}

/// All items of an evenly spaced batch, or the lowest of a listed one.
inline byte_pattern pattern_of(const checked_matrix& a) {
  byte_pattern pattern = lowest_item_of(a);
  if (a.batch.list().empty() && a.batch.count() > 1) {
    pattern.step = magnitude(a.batch.step()) * a.format.bytes;
    pattern.count = a.batch.count();
  }
  return pattern;
}

/// The distances by which a second pattern can move up, and then share a byte with the first.
class collisions {
 public:
  collisions(const byte_pattern& a, const byte_pattern& b)
      // b is measured back from its last line, so that its strides add to a's.
      : low_(b.start - a.start + b.span() - b.length - (a.length - 1)),
        high_(b.start - a.start + b.span() - 1) {
    for (const byte_pattern* pattern : {&a, &b}) {
      line_starts_.add(pattern->pitch, pattern->lines);
      line_starts_.add(pattern->step, pattern->count);
    }
  }

  [[nodiscard]] bool has_any(int64_t least, int64_t most) const {
    return line_starts_.reach(low_ + least, high_ + most);
  }

 private:
  strided_sums line_starts_;
  int64_t low_;
  int64_t high_;
};

/// Some of a listed batch's shifts, in rising order.
struct shift_run {
  std::span<const int64_t> shifts;
  /// The whole batch's.
  int64_t lowest;
  int element_bytes;

  // In bytes from the batch's lowest item.
  [[nodiscard]] int64_t first() const { return (shifts.front() - lowest) * element_bytes; }
  [[nodiscard]] int64_t last() const { return (shifts.back() - lowest) * element_bytes; }

  [[nodiscard]] std::pair<shift_run, shift_run> halves() const {
    const std::size_t middle = shifts.size() / 2;
    return {{shifts.first(middle), lowest, element_bytes}, {shifts.subspan(middle), lowest, element_bytes}};
  }
};

/// A batch without a list has one shift, as its pattern holds all of its items.
inline shift_run sorted_shifts(const checked_matrix& a, std::vector<int64_t>& storage) {
  static constexpr int64_t no_shift = 0;
  std::span<const int64_t> shifts = a.batch.list();
  if (shifts.empty()) return {{&no_shift, 1}, 0, a.format.bytes};
  if (!std::is_sorted(shifts.begin(), shifts.end())) {
    storage.assign(shifts.begin(), shifts.end());
    std::sort(storage.begin(), storage.end());
    shifts = storage;
  }
  return {shifts, shifts.front(), a.format.bytes};
}

using number_pair = std::optional<std::pair<int64_t, int64_t>>;

/// A shift from each run at which the items collide. It halves the runs only while their ranges might.
inline number_pair colliding_shifts(const collisions& distances, const shift_run& a, const shift_run& b) {
  if (!distances.has_any(b.first() - a.last(), b.last() - a.first())) return std::nullopt;
  const int64_t a_range = a.last() - a.first();
  const int64_t b_range = b.last() - b.first();
  if (a_range == 0 && b_range == 0) return std::pair{a.shifts.front(), b.shifts.front()};
  const bool halves_a = a_range > b_range;
  const auto [lower, upper] = (halves_a ? a : b).halves();
  const number_pair found = colliding_shifts(distances, halves_a ? lower : a, halves_a ? b : lower);
  return found ? found : colliding_shifts(distances, halves_a ? upper : a, halves_a ? b : upper);
}

/// The same within one run.
inline number_pair colliding_shifts(const collisions& distances, const shift_run& run) {
  if (run.shifts.size() < 2) return std::nullopt;
  const auto [lower, upper] = run.halves();
  number_pair found = colliding_shifts(distances, lower);
  if (!found) found = colliding_shifts(distances, lower, upper);
  return found ? found : colliding_shifts(distances, upper);
}

inline bool overlap(const checked_matrix& a, const checked_matrix& b) {
  if (!a.place.shares_allocation_with(b.place)) return false;
  const collisions distances{pattern_of(a), pattern_of(b)};
  const auto listed_range = [](const checked_matrix& x) {
    return x.batch.list().empty() ? 0 : (x.batch.highest_shift() - x.batch.lowest_shift()) * x.format.bytes;
  };
  if (!distances.has_any(-listed_range(a), listed_range(b))) return false;
  std::vector<int64_t> a_storage, b_storage;
  return colliding_shifts(distances, sorted_shifts(a, a_storage), sorted_shifts(b, b_storage)).has_value();
}

/// Whether each element of one vector, or batch of vectors, is the same element of the other.
inline bool coincide(const checked_vector& x, const checked_vector& y) {
  if (!x.place.shares_allocation_with(y.place) || x.batch.count() != y.batch.count() ||
      (x.size() > 1 && x.shape.stride != y.shape.stride)) {
    return false;
  }
  const auto start = [](const checked_vector& v, int64_t item) {
    return v.place.origin.offset() + (v.shape.offset + v.batch.shift(item)) * v.format.bytes;
  };
  const bool are_stepped = x.batch.list().empty() && y.batch.list().empty();
  for (int64_t item = 0; item < std::min(x.batch.count(), are_stepped ? 2 : largest_integer); ++item) {
    if (start(x, item) != start(y, item)) return false;
  }
  return true;
}

/// Evenly spaced items all meet their successors as the first does.
inline number_pair overlapping_stepped_items(const checked_matrix& a) {
  const byte_pattern first = lowest_item_of(a);
  byte_pattern later = pattern_of(a);
  if (later.step >= first.span()) return std::nullopt;
  later.start += later.step;
  const auto meets_one_up_to = [&](int64_t item) {
    later.count = item;
    return collisions{first, later}.has_any(0, 0);
  };
  int64_t culprit = a.batch.count() - 1;
  if (!meets_one_up_to(culprit)) return std::nullopt;
  for (int64_t innocent = 0; culprit - innocent > 1;) {
    const int64_t middle = innocent + (culprit - innocent) / 2;
    (meets_one_up_to(middle) ? culprit : innocent) = middle;
  }
  return std::pair{0, culprit};
}

inline number_pair overlapping_listed_items(const checked_matrix& a) {
  const byte_pattern item = lowest_item_of(a);
  std::vector<int64_t> storage;
  const shift_run all = sorted_shifts(a, storage);
  const auto are_near = [&](int64_t one, int64_t next) {
    return (next - one) * a.format.bytes < item.span();
  };
  if (std::adjacent_find(all.shifts.begin(), all.shifts.end(), are_near) == all.shifts.end())
    return std::nullopt;
  const number_pair shifts = colliding_shifts({item, item}, all);
  if (!shifts) return std::nullopt;
  const std::span<const int64_t> list = a.batch.list();
  const auto one = std::find(list.begin(), list.end(), shifts->first);
  const auto other =
      std::find(shifts->first == shifts->second ? one + 1 : list.begin(), list.end(), shifts->second);
  return std::pair{std::min(one, other) - list.begin(), std::max(one, other) - list.begin()};
}

/// Two items of a batch that share memory.
inline number_pair overlapping_items(const checked_matrix& a) {
  if (a.empty() || a.batch.count() < 2) return std::nullopt;
  return a.batch.list().empty() ? overlapping_stepped_items(a) : overlapping_listed_items(a);
}

}  // namespace gblas::detail
