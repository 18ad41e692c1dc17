#pragma once

#include <complex>
#include <cstddef>
#include <cstring>

#include "gblas/core/element.hpp"

// From an element kind that is known only at run time to its type.

namespace gblas::detail {

/// Calls `function` with a value of the kind's type.
template <class Function>
decltype(auto) with_type(element_kind kind, Function&& function) {
  switch (kind) {
    case element_kind::f32:
      return function(float{});
    case element_kind::f64:
      return function(double{});
    case element_kind::c32:
      return function(std::complex<float>{});
    case element_kind::c64:
      return function(std::complex<double>{});
    case element_kind::f16:
      return function(half{});
    default:
      return function(bfloat16{});
  }
}

inline std::complex<double> decode(element_kind kind, const std::byte* cell) {
  return with_type(kind, [&](auto value) {
    std::memcpy(static_cast<void*>(&value), cell, sizeof value);
    return widest(value);
  });
}

}  // namespace gblas::detail
