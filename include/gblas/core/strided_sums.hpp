#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>

#include "gblas/core/integer.hpp"

namespace gblas::detail {

/// Whether (start + i * step) mod modulus < width for some i < count. `start` and `step` are less than the
/// modulus, which at least halves in each round, as in Euclid's algorithm.
constexpr bool has_small_residue(int64_t start, int64_t step, int64_t count, int64_t modulus, int64_t width) {
  while (count > 0) {
    if (2 * step > modulus) {
      // From last to first, the same residues have a small step.
      start = (start + (count - 1) * step) % modulus;
      step = modulus - step;
    }
    if (start < width) return true;
    if (step == 0) return false;
    // Only a residue just after a wrap can be smaller than the first, and those are evenly spaced mod step.
    count = (start + (count - 1) * step) / modulus;
    const int64_t drift = (step - modulus % step) % step;
    start = (start + drift) % step;
    modulus = step;
    step = drift;
  }
  return false;
}

/// The sums of one multiple of each of up to four strides, such as the places where a batch's lines start.
class strided_sums {
 public:
  /// Adds each of 0, stride, ..., (count - 1) * stride to every sum. The stride is not negative.
  constexpr void add(int64_t stride, int64_t count) {
    if (stride == 0 || count < 2) return;
    largest_ += (count - 1) * stride;
    for (std::size_t index = 0; index < size_; ++index) {
      if (axes_[index].stride != stride) continue;
      axes_[index].last += count - 1;
      return;
    }
    axes_[size_++] = {stride, count - 1};
  }

  /// Whether a sum lies from `low` to `high`. Two strides take logarithmic time. Of more, it tries each
  /// possible multiple of the stride that has fewest.
  [[nodiscard]] constexpr bool reach(int64_t low, int64_t high) const {
    if (high < 0 || low > largest_) return false;
    if (low <= 0 || high >= largest_) return true;
    std::size_t chosen = 0;
    multiples tried = possible(0, low, high);
    for (std::size_t index = 1; index < size_; ++index) {
      const multiples other = possible(index, low, high);
      if (other.count() >= tried.count()) continue;
      chosen = index;
      tried = other;
    }
    if (size_ == 1 || tried.count() <= 0) return tried.count() > 0;
    const int64_t stride = axes_[chosen].stride;
    if (size_ == 2) {
      const int64_t modulus = axes_[1 - chosen].stride;
      return has_small_residue((high - tried.last * stride) % modulus, stride % modulus, tried.count(),
                               modulus, high - low + 1);
    }
    // Operands that interleave, as even and odd rows do, are mostly told apart by this alone.
    int64_t common_factor = 0;
    for (std::size_t index = 0; index < size_; ++index)
      common_factor = std::gcd(common_factor, axes_[index].stride);
    if (high - high % common_factor < low) return false;
    strided_sums rest = *this;
    rest.largest_ -= axes_[chosen].last * stride;
    rest.axes_[chosen] = axes_[--rest.size_];
    for (int64_t multiple = tried.first; multiple <= tried.last; ++multiple) {
      if (rest.reach(low - multiple * stride, high - multiple * stride)) return true;
    }
    return false;
  }

 private:
  struct axis {
    int64_t stride;
    int64_t last;
  };

  struct multiples {
    int64_t first;
    int64_t last;

    [[nodiscard]] constexpr int64_t count() const { return last - first + 1; }
  };

  /// Those of one stride that do not pass `high`, and from which the other strides can get to `low`.
  [[nodiscard]] constexpr multiples possible(std::size_t index, int64_t low, int64_t high) const {
    const auto [stride, last] = axes_[index];
    const int64_t shortfall = std::max<int64_t>(low - (largest_ - last * stride), 0);
    return {ceil_div(shortfall, stride), std::min(high / stride, last)};
  }

  std::array<axis, 4> axes_{};
  std::size_t size_ = 0;
  int64_t largest_ = 0;
};

}  // namespace gblas::detail
