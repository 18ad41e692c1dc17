#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "gblas/core/element_dispatch.hpp"

namespace bench {

using gblas::detail::element_format;
using gblas::detail::facts_of;
using gblas::detail::with_type;
using std::int64_t;
using number = std::complex<double>;

/// Seeded values, uniform in [-1, 1]. An array repeats its pattern, so that gigabytes fill at the device's
/// speed and the host knows every element. The period is prime, so no two lines of a matrix agree.
struct pattern {
  static constexpr int64_t usual_period = 1048573;

  static const pattern& of(element_format format, std::size_t seed);
  /// Tiny values, but for the `ones`.
  static std::shared_ptr<const pattern> near_identity(element_format format, int64_t period,
                                                      const std::vector<int64_t>& ones);

  [[nodiscard]] number at(int64_t index) const {
    return values[static_cast<std::size_t>(index) % values.size()];
  }

  std::vector<std::byte> bytes;
  std::vector<number> values;
};

}  // namespace bench
