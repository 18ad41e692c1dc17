#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace gblas {
namespace detail {

/// A 16-bit IEEE-style number for storage. It converts to float, and from any number to nearest, ties to
/// even.
template <int FractionBits>
class float16_storage {
 public:
  constexpr float16_storage() = default;

  template <class Number>
  requires std::is_arithmetic_v<Number>
  constexpr float16_storage(Number value) : bits_(encode(static_cast<double>(value))) {}

  constexpr operator float() const {
    const std::uint32_t sign = (bits_ & 0x8000U) << 16;
    const std::uint32_t rest = bits_ & 0x7FFFU;
    const std::uint32_t aligned = rest << (23 - FractionBits);
    if (rest >= infinity) return std::bit_cast<float>(sign | aligned | 0x7F800000U);
    if (bias != 127 && rest < (1U << FractionBits)) {
      constexpr auto step = std::bit_cast<float>(static_cast<std::uint32_t>(128 - bias - FractionBits) << 23);
      return static_cast<float>(rest) * (sign != 0 ? -step : step);
    }
    return std::bit_cast<float>(sign | (aligned + (static_cast<std::uint32_t>(127 - bias) << 23)));
  }

  static constexpr float16_storage from_bits(std::uint16_t bits) {
    float16_storage number;
    number.bits_ = bits;
    return number;
  }
  [[nodiscard]] constexpr std::uint16_t bits() const { return bits_; }

 private:
  static constexpr int bias = (1 << (14 - FractionBits)) - 1;
  static constexpr std::uint32_t infinity = 0x7FFFU >> FractionBits << FractionBits;

  static constexpr std::uint16_t encode(double value) {
    const auto wide = std::bit_cast<std::uint64_t>(value);
    return static_cast<std::uint16_t>((wide >> 63 << 15) | encode_magnitude(wide << 1 >> 1));
  }

  static constexpr std::uint64_t encode_magnitude(std::uint64_t wide) {
    constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
    if (wide > 0x7FF * hidden_bit) return infinity | (1U << (FractionBits - 1));
    const int exponent = static_cast<int>(wide >> 52) - 1023 + bias;
    if (exponent > 2 * bias) return infinity;
    if (exponent < -FractionBits) return 0;
    const int dropped = 52 - FractionBits + (exponent < 1 ? 1 - exponent : 0);
    const std::uint64_t digits = hidden_bit | (wide & (hidden_bit - 1));
    const std::uint64_t under_half = (std::uint64_t{1} << (dropped - 1)) - 1;
    const std::uint64_t rounded = (digits + under_half + ((digits >> dropped) & 1)) >> dropped;
    // The hidden bit, and any carry out of the rounding, add to the exponent field.
    return rounded + (static_cast<std::uint64_t>(exponent < 1 ? 0 : exponent - 1) << FractionBits);
  }

  std::uint16_t bits_ = 0;
};

}  // namespace detail

/// IEEE binary16. For storage only: arithmetic on it is float's.
using half = detail::float16_storage<10>;

/// float's range with 8 significant bits. For storage only: arithmetic on it is float's.
using bfloat16 = detail::float16_storage<7>;

}  // namespace gblas
