#include "gblas/core/half.hpp"

#include <Eigen/Core>
#include <cmath>
#include <limits>

#include "support/catch.hpp"

using gblas::bfloat16;
using gblas::half;

static_assert(sizeof(half) == 2 && sizeof(bfloat16) == 2 && std::is_trivially_copyable_v<half>);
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
  CHECK(TestType{1e300}.bits() == infinity);
  CHECK(TestType{-1e-300}.bits() == 0x8000);
}
