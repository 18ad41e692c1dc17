#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "gblas/drivers/arguments.hpp"

// Whether operands share memory. An answer of yes is always right; where it would be slow to find, it is no.

namespace gblas::detail {

/// `lines` stretches of `length` bytes, `pitch` apart, that do not touch each other's bytes.
struct byte_block {
  int64_t start;
  int64_t length;
  int64_t pitch;
  int64_t lines;

  [[nodiscard]] int64_t span() const { return (lines - 1) * pitch + length; }

  [[nodiscard]] bool touches(int64_t first, int64_t count) const {
    const int64_t from = first - start;
    const int64_t line = from < length ? 0 : (from - length) / pitch + 1;
    return line < lines && line * pitch < from + count;
  }
};

inline byte_block block_of(const checked_matrix& a, int64_t item) {
  const int64_t lines = line_count(a.shape);
  const int64_t length = line_length(a.shape) * a.element_bytes;
  const int64_t pitch = lines == 1 ? length : a.shape.ld * a.element_bytes;
  const int64_t start = a.place.origin + (a.shape.offset + a.batch.shift(item)) * a.element_bytes;
  if (pitch == length) return {start, lines * length, lines * length, 1};
  return {start, length, pitch, lines};
}

inline bool overlap(byte_block a, byte_block b, int64_t most_lines = 4096) {
  if (b.start < a.start) std::swap(a, b);
  if (b.start >= a.start + a.span()) return false;
  // With one pitch, each later line of b meets a as its first does, but with fewer of a's lines left.
  if (a.pitch == b.pitch) return a.touches(b.start, b.length);
  if (a.lines < b.lines) std::swap(a, b);
  for (int64_t line = 0; line < std::min(b.lines, most_lines); ++line) {
    if (a.touches(b.start + line * b.pitch, b.length)) return true;
  }
  return false;
}

/// The bytes from the start of the lowest item to the end of the highest.
inline byte_block hull_of(const checked_matrix& a) {
  const byte_block first = block_of(a, 0);
  const int64_t start = first.start + (a.batch.lowest_shift() - a.batch.shift(0)) * a.element_bytes;
  const int64_t length = first.span() + (a.batch.highest_shift() - a.batch.lowest_shift()) * a.element_bytes;
  return {start, length, length, 1};
}

/// Compares every pair of items while they are few, and else each item with its own counterpart.
inline bool overlap(const checked_matrix& a, const checked_matrix& b) {
  if (a.place.allocation == nullptr || a.place.allocation != b.place.allocation) return false;
  if (!overlap(hull_of(a), hull_of(b))) return false;
  const int64_t a_count = a.batch.count();
  const int64_t b_count = b.batch.count();
  const bool every_pair = saturating_multiply(a_count, b_count) <= 4096;
  const int64_t pairs =
      every_pair ? a_count * b_count : std::min<int64_t>(std::max(a_count, b_count), 1 << 16);
  for (int64_t pair = 0; pair < pairs; ++pair) {
    const int64_t b_item = (every_pair ? pair / a_count : pair) % b_count;
    if (overlap(block_of(a, pair % a_count), block_of(b, b_item), 1 + 4096 / pairs)) return true;
  }
  return false;
}

/// Whether each element of one vector, or batch of vectors, is the same element of the other.
inline bool coincide(const checked_vector& x, const checked_vector& y) {
  if (x.place.allocation == nullptr || x.place.allocation != y.place.allocation ||
      x.batch.count() != y.batch.count() || (x.size() > 1 && x.shape.stride != y.shape.stride)) {
    return false;
  }
  const auto start = [](const checked_vector& v, int64_t item) {
    return v.place.origin + (v.shape.offset + v.batch.shift(item)) * v.element_bytes;
  };
  const bool are_stepped = x.batch.list().empty() && y.batch.list().empty();
  for (int64_t item = 0; item < std::min(x.batch.count(), are_stepped ? 2 : largest_integer); ++item) {
    if (start(x, item) != start(y, item)) return false;
  }
  return true;
}

/// Two items of a batch that share memory.
inline std::optional<std::pair<int64_t, int64_t>> overlapping_items(const checked_matrix& a) {
  const int64_t count = a.batch.count();
  if (a.empty() || count < 2) return std::nullopt;
  if (a.batch.list().empty()) {
    // Evenly spaced items all meet their neighbours as the first does.
    const byte_block first = block_of(a, 0);
    const int64_t step = magnitude(a.batch.step()) * a.element_bytes;
    for (int64_t item = 1; item < std::min<int64_t>(count, 1 << 16) && item * step < first.span(); ++item) {
      if (overlap(first, block_of(a, item))) return std::pair{0, item};
    }
    return std::nullopt;
  }
  std::vector<int64_t> order(a.batch.list().size());
  int64_t* const by_shift = order.data();
  std::iota(by_shift, by_shift + count, 0);
  // Ties go by number, so that an error names the same items with any standard library.
  const auto is_lower = [&](int64_t one, int64_t other) {
    return a.batch.shift(one) != a.batch.shift(other) ? a.batch.shift(one) < a.batch.shift(other)
                                                      : one < other;
  };
  if (!std::is_sorted(by_shift, by_shift + count, is_lower)) std::sort(by_shift, by_shift + count, is_lower);
  const int64_t reach = std::max<int64_t>(16, 65536 / count);
  for (int64_t low = 0; low < count; ++low) {
    const byte_block block = block_of(a, by_shift[low]);
    for (int64_t high = low + 1; high < std::min(count, low + reach); ++high) {
      const byte_block other = block_of(a, by_shift[high]);
      if (other.start >= block.start + block.span()) break;
      if (overlap(block, other)) return std::minmax(by_shift[low], by_shift[high]);
    }
  }
  return std::nullopt;
}

}  // namespace gblas::detail
