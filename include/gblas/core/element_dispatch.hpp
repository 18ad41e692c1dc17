#pragma once

#include <complex>
#include <cstddef>
#include <cstring>

#include "gblas/core/element.hpp"

// From an element format that is known only at run time to its type.

namespace gblas::detail {

template <class Function, class First, class... Rest>
decltype(auto) with_type_among(type_list<First, Rest...> /*types*/, element_format format,
                               Function&& function) {
  if constexpr (sizeof...(Rest) > 0) {
    if (format != format_of<First>()) return with_type_among(type_list<Rest...>{}, format, function);
  }
  return function(First{});
}

/// Calls `function` with a value of the format's type.
template <class Function>
decltype(auto) with_type(element_format format, Function&& function) {
  return with_type_among(element_types{}, format, function);
}

/// The same for any format whose cells are numbers.
template <class Function>
decltype(auto) with_stored_type(element_format format, Function&& function) {
  if (format == element_format::s32) return function(std::int32_t{});
  if (format == element_format::residue) return function(std::uint8_t{});
  return is_byte(format) ? with_type_among(byte_types{}, format, function) : with_type(format, function);
}

/// An integer format must hold the number.
inline void encode(element_format format, std::complex<double> number, std::byte* cell) {
  with_stored_type(format, [&]<class T>(T value) {
    value = converted_to<T>(number);
    std::memcpy(cell, &value, sizeof value);
  });
}

inline std::complex<double> decode(element_format format, const std::byte* cell) {
  return with_stored_type(format, [&](auto value) {
    std::memcpy(static_cast<void*>(&value), cell, sizeof value);
    return widest(value);
  });
}

}  // namespace gblas::detail
