#pragma once

#include <algorithm>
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
  const int64_t* shifts;
  std::size_t count;
  /// The whole batch's.
  int64_t lowest;
  int element_bytes;

  // In bytes from the batch's lowest item.
  [[nodiscard]] int64_t first() const { return (shifts[0] - lowest) * element_bytes; }
  [[nodiscard]] int64_t last() const { return (shifts[count - 1] - lowest) * element_bytes; }

  [[nodiscard]] shift_run lower_half() const { return {shifts, count / 2, lowest, element_bytes}; }
  [[nodiscard]] shift_run upper_half() const {
    return {shifts + count / 2, count - count / 2, lowest, element_bytes};
  }
};

/// A batch without a list has one shift, as its pattern holds all of its items.
inline shift_run sorted_shifts(const checked_matrix& a, std::vector<int64_t>& storage) {
  static constexpr int64_t no_shift = 0;
  const int64_t* shifts = a.batch.list().data();
  const std::size_t count = a.batch.list().size();
  if (count == 0) return {&no_shift, 1, 0, a.format.bytes};
  if (!std::is_sorted(shifts, shifts + count)) {
    storage = std::vector<int64_t>(shifts, shifts + count);
    std::sort(storage.data(), storage.data() + count);
    shifts = storage.data();
  }
  return {shifts, count, shifts[0], a.format.bytes};
}

/// Two shifts or items that collide, if there are any.
struct number_pair {
  bool exists = false;
  int64_t first = 0;
  int64_t second = 0;

  explicit operator bool() const { return exists; }
  bool operator==(const number_pair&) const = default;
};

/// A shift from each run at which the items collide. It halves the runs only while their ranges might.
inline number_pair colliding_shifts(const collisions& distances, const shift_run& a, const shift_run& b) {
  if (!distances.has_any(b.first() - a.last(), b.last() - a.first())) return {};
  const int64_t a_range = a.last() - a.first();
  const int64_t b_range = b.last() - b.first();
  if (a_range == 0 && b_range == 0) return {true, a.shifts[0], b.shifts[0]};
  const bool halves_a = a_range > b_range;
  const shift_run lower = (halves_a ? a : b).lower_half();
  const shift_run upper = (halves_a ? a : b).upper_half();
  const number_pair found = colliding_shifts(distances, halves_a ? lower : a, halves_a ? b : lower);
  return found ? found : colliding_shifts(distances, halves_a ? upper : a, halves_a ? b : upper);
}

/// The same within one run.
inline number_pair colliding_shifts(const collisions& distances, const shift_run& run) {
  if (run.count < 2) return {};
  const shift_run lower = run.lower_half();
  const shift_run upper = run.upper_half();
  number_pair found = colliding_shifts(distances, lower);
  if (!found) found = colliding_shifts(distances, lower, upper);
  return found ? found : colliding_shifts(distances, upper);
}

inline bool overlap(const checked_matrix& a, const checked_matrix& b) {
  if (!a.place.shares_allocation_with(b.place)) return false;
  if (a.batch.on_device() != nullptr || b.batch.on_device() != nullptr) return false;
  const collisions distances{pattern_of(a), pattern_of(b)};
  const auto listed_range = [](const checked_matrix& x) {
    return x.batch.list().empty() ? 0 : (x.batch.highest_shift() - x.batch.lowest_shift()) * x.format.bytes;
  };
  if (!distances.has_any(-listed_range(a), listed_range(b))) return false;
  std::vector<int64_t> a_storage, b_storage;
  return colliding_shifts(distances, sorted_shifts(a, a_storage), sorted_shifts(b, b_storage)).exists;
}

/// Whether each element of one vector, or batch of vectors, is the same element of the other.
inline bool coincide(const checked_vector& x, const checked_vector& y) {
  if (!x.place.shares_allocation_with(y.place) || x.batch.count() != y.batch.count() ||
      x.format.bytes != y.format.bytes || (x.size() > 1 && x.shape.stride != y.shape.stride)) {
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

/// The same for matrices.
inline bool coincide(const checked_matrix& a, const checked_matrix& b) {
  const auto line = [](const checked_matrix& x, bool is_column) {
    const bool is_contiguous = is_column == (x.shape.layout == layout::col_major);
    const vector_shape cells{is_column ? x.shape.rows : x.shape.cols, is_contiguous ? 1 : +x.shape.ld,
                             x.shape.offset};
    return checked_vector{{x.data, x.format, cells, x.batch}, x.place};
  };
  return a.shape.rows == b.shape.rows && a.shape.cols == b.shape.cols &&
         coincide(line(a, true), line(b, true)) && coincide(line(a, false), line(b, false));
}

/// Evenly spaced items all meet their successors as the first does.
inline number_pair overlapping_stepped_items(const checked_matrix& a) {
  const byte_pattern first = lowest_item_of(a);
  byte_pattern later = pattern_of(a);
  if (later.step >= first.span()) return {};
  later.start += later.step;
  const auto meets_one_up_to = [&](int64_t item) {
    later.count = item;
    return collisions{first, later}.has_any(0, 0);
  };
  int64_t culprit = a.batch.count() - 1;
  if (!meets_one_up_to(culprit)) return {};
  for (int64_t innocent = 0; culprit - innocent > 1;) {
    const int64_t middle = innocent + (culprit - innocent) / 2;
    (meets_one_up_to(middle) ? culprit : innocent) = middle;
  }
  return {true, 0, culprit};
}

inline number_pair overlapping_listed_items(const checked_matrix& a) {
  const byte_pattern item = lowest_item_of(a);
  std::vector<int64_t> storage;
  const shift_run all = sorted_shifts(a, storage);
  bool are_any_near = false;
  for (std::size_t next = 1; next < all.count; ++next)
    are_any_near = are_any_near || (all.shifts[next] - all.shifts[next - 1]) * a.format.bytes < item.span();
  if (!are_any_near) return {};
  const number_pair shifts = colliding_shifts({item, item}, all);
  if (!shifts) return {};
  int64_t one = 0;
  while (a.batch.shift(one) != shifts.first) ++one;
  int64_t other = 0;
  while (other == one || a.batch.shift(other) != shifts.second) ++other;
  return {true, std::min(one, other), std::max(one, other)};
}

/// Two items of a batch that share memory.
inline number_pair overlapping_items(const checked_matrix& a) {
  if (a.empty() || a.batch.count() < 2 || a.batch.on_device() != nullptr) return {};
  return a.batch.list().empty() ? overlapping_stepped_items(a) : overlapping_listed_items(a);
}

}  // namespace gblas::detail
