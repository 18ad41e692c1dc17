#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

#include "gblas/core/error.hpp"

namespace gblas::detail {

using std::int64_t;

inline constexpr int64_t largest_integer = std::numeric_limits<int64_t>::max();

/// A size, stride or offset as the user gives it: any integer type converts, if the value fits 64 signed
/// bits.
class integer {
 public:
  template <std::integral I>
  constexpr integer(I value) : value_(static_cast<int64_t>(value)) {
    if (value > 0 && value_ < 0) fail("the size or offset ", value, " does not fit a signed 64-bit integer");
  }
  constexpr operator int64_t() const { return value_; }

 private:
  int64_t value_;
};

constexpr int64_t ceil_div(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t round_up(int64_t value, int64_t unit) { return ceil_div(value, unit) * unit; }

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
  const bool small = magnitude(a) < always_safe && magnitude(b) < always_safe;
  if (small || a == 0 || magnitude(b) <= largest_integer / magnitude(a)) return a * b;
  return (a < 0) == (b < 0) ? largest_integer : -largest_integer;
}

/// start + count * step
constexpr int64_t advance(int64_t start, int64_t count, int64_t step) {
  return saturating_add(start, saturating_multiply(count, step));
}

}  // namespace gblas::detail
