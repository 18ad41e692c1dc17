#include "gblas/core/half.hpp"

#include <Eigen/Core>
#include <cmath>
#include <limits>

#include "support/catch.hpp"

using gblas::bfloat16;
using gblas::half;

static_assert(sizeof(half) == 2 && sizeof(bfloat16) == 2 && std::is_trivially_copyable_v<half>);
static_assert(std::numeric_limits<half>::max() == 65504 && std::numeric_limits<bfloat16>::digits == 8);
static_assert(half{1}.bits() == 0x3C00 && bfloat16{-2.0}.bits() == 0xC000 && half{0.5F} + half{2} == 2.5F);

TEMPLATE_TEST_CASE("every 16-bit pattern widens as Eigen's does, and narrows back", "[half]", half,
                   bfloat16) {
  using reference = std::conditional_t<std::is_same_v<TestType, half>, Eigen::half, Eigen::bfloat16>;
  int wrong = 0;
  for (unsigned pattern = 0; pattern < 0x10000; ++pattern) {
    const auto bits = static_cast<std::uint16_t>(pattern);
    const float found = TestType::from_bits(bits);
    const auto expected = static_cast<float>(Eigen::numext::bit_cast<reference>(bits));
    const bool is_right = std::isnan(expected) ? std::isnan(found) && std::isnan(float{TestType{found}})
                                               : found == expected && TestType{found}.bits() == bits;
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE("narrowing rounds once, to nearest, ties to even", "[half]", half, bfloat16) {
  const unsigned infinite_bits = TestType{std::numeric_limits<float>::infinity()}.bits();
  const auto value = [](unsigned bits) {
    return double{TestType::from_bits(static_cast<std::uint16_t>(bits))};
  };
  int wrong = 0;
  for (unsigned low = 0; low < infinite_bits; ++low) {
    const double step = low + 1 < infinite_bits ? value(low + 1) - value(low) : value(low) - value(low - 1);
    const double middle = value(low) + step / 2;
    const bool is_right = TestType{std::nextafter(middle, 0.0)}.bits() == low &&
                          TestType{middle}.bits() == low + low % 2 &&
                          TestType{std::nextafter(middle, 1e300)}.bits() == low + 1;
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(TestType{1e300}.bits() == infinite_bits);
  CHECK(TestType{-1e-300}.bits() == 0x8000);
}

TEMPLATE_TEST_CASE("numeric_limits describes the values that the format has", "[half]", half, bfloat16) {
  using limits = std::numeric_limits<const TestType>;
  const auto neighbour = [](TestType value, int step) {
    return double{TestType::from_bits(static_cast<std::uint16_t>(value.bits() + step))};
  };
  static_assert(limits::is_specialized && limits::is_signed && !limits::is_integer && limits::has_infinity);
  static_assert(limits::lowest() == -limits::max() && limits::round_error() == 0.5F);
  CHECK((std::isinf(float{limits::infinity()}) && limits::infinity() > 0));
  CHECK((std::isnan(float{limits::quiet_NaN()}) && std::isnan(float{limits::signaling_NaN()})));
  CHECK(limits::max() == neighbour(limits::infinity(), -1));
  CHECK(limits::denorm_min() == neighbour(0, 1));
  CHECK(limits::epsilon() == neighbour(1, 1) - 1);
  CHECK(limits::epsilon() == std::ldexp(1, 1 - limits::digits));
  CHECK(limits::min() == double{limits::denorm_min()} / limits::epsilon());
  CHECK(limits::min() == std::ldexp(0.5, limits::min_exponent));
  CHECK(limits::max_exponent == std::ilogb(float{limits::max()}) + 1);
  CHECK(limits::min_exponent10 == std::ceil(std::log10(float{limits::min()})));
  CHECK(limits::max_exponent10 == std::floor(std::log10(float{limits::max()})));
  CHECK(limits::digits10 == std::floor((limits::digits - 1) * std::log10(2)));
  CHECK(limits::max_digits10 == std::ceil(limits::digits * std::log10(2) + 1));
}
