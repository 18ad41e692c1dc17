#pragma once

#include <bit>
#include <cstdint>
#include <limits>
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

template <int FractionBits>
class std::numeric_limits<gblas::detail::float16_storage<FractionBits>> {
  using number = gblas::detail::float16_storage<FractionBits>;
  static constexpr int bias = (1 << (14 - FractionBits)) - 1;

  static constexpr number from_fields(int exponent, int fraction) noexcept {
    return number::from_bits(static_cast<std::uint16_t>(exponent << FractionBits | fraction));
  }

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  /// bfloat16 is not one of the standard's formats.
  static constexpr bool is_iec559 = FractionBits == 10;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr bool has_signaling_NaN = true;
  static constexpr auto has_denorm = std::numeric_limits<float>::has_denorm;
  static constexpr bool has_denorm_loss = false;
  static constexpr bool traps = false;
  static constexpr bool tinyness_before = false;
  static constexpr std::float_round_style round_style = std::round_to_nearest;

  static constexpr int radix = 2;
  static constexpr int digits = FractionBits + 1;
  static constexpr int min_exponent = 2 - bias;
  static constexpr int max_exponent = bias + 1;
  // log10(2) is 0.30103.
  static constexpr int digits10 = (digits - 1) * 30103 / 100000;
  static constexpr int max_digits10 = digits * 30103 / 100000 + 2;
  static constexpr int min_exponent10 = (min_exponent - 1) * 30103 / 100000;
  static constexpr int max_exponent10 = max_exponent * 30103 / 100000;

  static constexpr number min() noexcept { return from_fields(1, 0); }
  static constexpr number max() noexcept { return from_fields(2 * bias, (1 << FractionBits) - 1); }
  static constexpr number lowest() noexcept { return -float{max()}; }
  static constexpr number epsilon() noexcept { return from_fields(bias - FractionBits, 0); }
  static constexpr number round_error() noexcept { return 0.5; }
  static constexpr number denorm_min() noexcept { return from_fields(0, 1); }
  static constexpr number infinity() noexcept { return from_fields(2 * bias + 1, 0); }
  static constexpr number quiet_NaN() noexcept { return from_fields(2 * bias + 1, 1 << (FractionBits - 1)); }
  static constexpr number signaling_NaN() noexcept {
    return from_fields(2 * bias + 1, 1 << (FractionBits - 2));
  }
};
