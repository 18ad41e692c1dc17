#pragma once

#include <limits>

#include "gblas/core/element.hpp"

namespace test {

/// A pair of element types, for TEMPLATE_TEST_CASE.
template <class Input, class Output = Input>
struct types {
  using type = Input;
  static constexpr gblas::detail::element_format input = gblas::detail::format_of<Input>();
  static constexpr gblas::detail::element_format output = gblas::detail::format_of<Output>();
};

}  // namespace test

using f32 = test::types<float>;
using f64 = test::types<double>;
using c32 = test::types<std::complex<float>>;
using c64 = test::types<std::complex<double>>;
using f16 = test::types<gblas::half>;
using bf16 = test::types<gblas::bfloat16>;

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

#define ELEMENT_TYPES f32, f64, c32, c64, f16, bf16
