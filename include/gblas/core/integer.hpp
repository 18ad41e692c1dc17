#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

#include "gblas/core/error.hpp"

namespace gblas::detail {

using std::int64_t;

inline constexpr int64_t largest_integer = std::numeric_limits<int64_t>::max();

/// No buffer has more, and that many still leave room in 64 bits for their bytes and for rounding up.
inline constexpr int64_t most_elements = int64_t{1} << 57;

/// A size, stride or offset as the user gives it: any integer type converts, if the value fits 64 signed
/// bits.
class integer {
 public:
  template <std::integral Integer>
  constexpr integer(Integer value) : value_(static_cast<int64_t>(value)) {
    if constexpr (sizeof(Integer) > sizeof(int64_t)) {
      if (static_cast<Integer>(value_) != value)
        fail("a size or offset does not fit a signed 64-bit integer");
    }
    if (value > 0 && value_ < 0) fail("the size or offset ", value, " does not fit a signed 64-bit integer");
  }
  constexpr operator int64_t() const { return value_; }

 private:
  int64_t value_;
};

constexpr int64_t ceil_div(int64_t value, int64_t unit) {
  return value > 0 ? (value - 1) / unit + 1 : (value + unit - 1) / unit;
}
constexpr int64_t round_up(int64_t value, int64_t unit) { return ceil_div(value, unit) * unit; }

constexpr bool is_power_of_two(int value) { return value > 0 && (value & (value - 1)) == 0; }

// For the fields of keys and jobs.
constexpr int as_int(int64_t value) { return static_cast<int>(value); }
constexpr int as_int(bool value) { return value ? 1 : 0; }

// Both give at least 1.
constexpr int64_t power_below(int64_t value) {
  return value <= 1 ? 1 : static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
}
constexpr int64_t power_above(int64_t value) { return value <= 1 ? 1 : 2 * power_below(value - 1); }

// Saturating arithmetic keeps an absurd size absurd, so that the bounds check refuses it.

constexpr int64_t magnitude(int64_t value) {
  if (value < -largest_integer) return largest_integer;
  return value < 0 ? -value : value;
}

constexpr int64_t saturating_add(int64_t a, int64_t b) {
  if (b > 0 && a > largest_integer - b) return largest_integer;
  if (b < 0 && a < -largest_integer - b) return -largest_integer;
  return a + b;
}

constexpr int64_t saturating_multiply(int64_t a, int64_t b) {
  constexpr int64_t always_safe = int64_t{1} << 31;
  const bool are_small = magnitude(a) < always_safe && magnitude(b) < always_safe;
  if (are_small || a == 0 || b == 0) return a * b;
  // The lowest integer has no negative.
  if (a >= -largest_integer && b >= -largest_integer && magnitude(b) <= largest_integer / magnitude(a))
    return a * b;
  return (a < 0) == (b < 0) ? largest_integer : -largest_integer;
}

constexpr bool is_saturated(int64_t value) { return magnitude(value) == largest_integer; }

/// start + count * step. No start brings a saturated product back into range.
constexpr int64_t advance(int64_t start, int64_t count, int64_t step) {
  const int64_t distance = saturating_multiply(count, step);
  return is_saturated(distance) ? distance : saturating_add(start, distance);
}

}  // namespace gblas::detail
