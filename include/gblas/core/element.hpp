#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gblas/core/half.hpp"

namespace gblas {
namespace detail {

template <class T, class... Choices>
concept one_of = (std::same_as<std::remove_const_t<T>, Choices> || ...);

}  // namespace detail

template <class T>
concept narrow_element = detail::one_of<T, half, bfloat16>;

template <class T>
concept real_element = detail::one_of<T, float, double> || narrow_element<T>;

template <class T>
concept complex_element = detail::one_of<T, std::complex<float>, std::complex<double>>;

/// One of the six types that routines compute with, const or not.
template <class T>
concept element = real_element<T> || complex_element<T>;

/// The type of sums and scalars for elements of type T: float for the 16-bit types, else T.
template <element T>
using compute_t = std::conditional_t<narrow_element<T>, float, std::remove_const_t<T>>;

/// The real type of norms and of real scalars for elements of type T.
template <element T>
using real_t = decltype(std::real(compute_t<T>{}));

namespace detail {

/// What a buffer may hold: elements, or plain data such as indices.
template <class T>
concept storable = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

/// Exact for every element type.
template <class Number>
std::complex<double> widest(Number number) {
  if constexpr (complex_element<Number>) {
    return number;
  } else {
    return static_cast<double>(number);
  }
}

/// A real T takes the real part.
template <element T>
T converted_to(std::complex<double> number) {
  if constexpr (complex_element<T>) {
    return static_cast<T>(number);
  } else {
    return static_cast<T>(number.real());
  }
}

/// kernels/common/elements.hpp uses the same numbers.
enum class element_kind : int { f32, f64, c32, c64, f16, bf16 };

template <element T>
constexpr element_kind kind_of() {
  if (one_of<T, float>) return element_kind::f32;
  if (one_of<T, double>) return element_kind::f64;
  if (one_of<T, std::complex<float>>) return element_kind::c32;
  if (one_of<T, std::complex<double>>) return element_kind::c64;
  return one_of<T, half> ? element_kind::f16 : element_kind::bf16;
}

struct element_facts {
  std::string_view name;
  int bytes;
  int compute_bytes;
  bool is_complex;
  bool needs_fp64;

  /// Elements in a run: the 16 bytes of sums that kernels move as one vector.
  [[nodiscard]] constexpr int run() const { return 16 / compute_bytes; }
};

inline constexpr std::array<element_facts, 6> element_table{{{"f32", 4, 4, false, false},
                                                             {"f64", 8, 8, false, true},
                                                             {"c32", 8, 8, true, false},
                                                             {"c64", 16, 16, true, true},
                                                             {"f16", 2, 4, false, false},
                                                             {"bf16", 2, 4, false, false}}};

constexpr const element_facts& facts_of(element_kind kind) {
  return element_table[static_cast<std::size_t>(kind)];
}

}  // namespace detail
}  // namespace gblas
