#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gblas/core/float8.hpp"
#include "gblas/core/half.hpp"
#include "gblas/core/shared.hpp"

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

/// One of the 8-bit types, which gemm, gemv, convert and transform take.
template <class T>
concept byte_element = detail::one_of<T, std::int8_t, float8_e4m3, float8_e5m2>;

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
template <class T>
T converted_to(std::complex<double> number) {
  if constexpr (complex_element<T>) {
    return static_cast<T>(number);
  } else {
    return static_cast<T>(number.real());
  }
}

template <class... Types>
struct type_list {};

/// In the order of format_table. The first six are the elements', and the next three the byte elements'. q4
/// and q8 are a quantised matrix's, s32 is that of exact sums, and `residue` of those modulo alpha. `raw` is
/// for plain data, such as indices.
GBLAS_SHARED_ENUM(element_format, f32, f64, c32, c64, f16, bf16, i8, e4m3, e5m2, q4, q8, s32, residue, raw);

using element_types = type_list<float, double, std::complex<float>, std::complex<double>, half, bfloat16>;
using byte_types = type_list<std::int8_t, float8_e4m3, float8_e5m2>;

struct format_facts {
  /// Tuning files hold these.
  std::string_view name;
  int bytes;
  /// The format that kernels compute in.
  element_format sums;
  int sum_bytes;
  bool is_complex = false;
  bool needs_fp64 = false;
  /// OpenCL C between a narrow format's `bits` and a float `value`: the bodies of two functions.
  std::string_view widen{};
  std::string_view narrow{};

  [[nodiscard]] constexpr bool is_narrow() const { return bytes < sum_bytes; }
  /// Elements in a run: the 16 bytes of sums that kernels move as one vector.
  [[nodiscard]] constexpr int run() const { return 16 / sum_bytes; }
};

inline constexpr format_facts format_table[]{
    {"f32", 4, element_format::f32, 4},
    {.name = "f64", .bytes = 8, .sums = element_format::f64, .sum_bytes = 8, .needs_fp64 = true},
    {.name = "c32", .bytes = 8, .sums = element_format::c32, .sum_bytes = 8, .is_complex = true},
    {.name = "c64",
     .bytes = 16,
     .sums = element_format::c64,
     .sum_bytes = 16,
     .is_complex = true,
     .needs_fp64 = true},
    {.name = "f16",
     .bytes = 2,
     .sums = element_format::f32,
     .sum_bytes = 4,
     .widen = "return vload_half(0, (const half*)&bits);",
     .narrow = R"(
       ushort bits;
       vstore_half_rte(value, 0, (half*)&bits);
       return bits;)"},
    {.name = "bf16",
     .bytes = 2,
     .sums = element_format::f32,
     .sum_bytes = 4,
     .widen = "return as_float((uint)bits << 16);",
     .narrow = R"(
       const uint bits = as_uint(value);
       const uint nearest_even = bits + 0x7FFF + (bits >> 16 & 1);
       return isnan(value) ? 0x7FC0 : nearest_even >> 16;)"},
    // Sums with a power of two convert, since GPUs' own conversions of integers are slow.
    {.name = "i8",
     .bytes = 1,
     .sums = element_format::f32,
     .sum_bytes = 4,
     .widen = "return as_float(bits ^ 0x4B000080u) - 0x800080;",
     .narrow =
         "return isnan(value) ? 0 : as_uint((value < -128 ? -128 : value > 127 ? 127 : value) + 0x1.8p23f);"},
    {.name = "e4m3",
     .bytes = 1,
     .sums = element_format::f32,
     .sum_bytes = 4,
     .widen = R"(
       const float number = 256 * widen_from(F16, (char)bits * 128 & 0xBFFF);
       return (bits & 0x7F) == 0x7F ? NAN : number;)",
     .narrow = "return rounded_to_8_bits(value, 3, 0x7F);"},
    {.name = "e5m2",
     .bytes = 1,
     .sums = element_format::f32,
     .sum_bytes = 4,
     .widen = "return widen_from(F16, bits << 8);",
     .narrow = "return rounded_to_8_bits(value, 2, 0x7C);"},
    {"q4", 1, element_format::f32, 4},
    {"q8", 1, element_format::f32, 4},
    {"s32", 4, element_format::s32, 4},
    {"residue", 1, element_format::s32, 4}};

/// Those that every routine takes.
inline constexpr std::size_t format_count = static_cast<std::size_t>(element_format::i8);
inline constexpr std::size_t all_format_count = std::size(format_table);
static_assert(all_format_count == static_cast<std::size_t>(element_format::raw));

constexpr bool is_byte(element_format format) {
  return format >= element_format::i8 && format <= element_format::e5m2;
}
constexpr bool is_fp8(element_format format) { return is_byte(format) && format != element_format::i8; }
constexpr bool is_quantized(element_format format) {
  return format == element_format::q4 || format == element_format::q8;
}

constexpr const format_facts& facts_of(element_format format) {
  return format_table[static_cast<std::size_t>(format)];
}

constexpr element_format sum_format_of(element_format format) { return facts_of(format).sums; }

template <class T, class... Types>
constexpr element_format position_in(type_list<Types...> /*types*/, element_format first) {
  int position = static_cast<int>(first);
  static_cast<void>(((one_of<T, Types> || (++position, false)) || ...));
  return static_cast<element_format>(position);
}

template <class T>
consteval element_format format_of() {
  if (byte_element<T>) return position_in<T>(byte_types{}, element_format::i8);
  return element<T> ? position_in<T>(element_types{}, element_format::f32) : element_format::raw;
}

/// What an operand's cells hold.
struct operand_format {
  constexpr operand_format() = default;
  constexpr operand_format(element_format known) : element(known), bytes(facts_of(known).bytes) {}

  template <class T>
  static constexpr operand_format of() {
    operand_format format = raw(sizeof(T));
    format.element = format_of<T>();
    return format;
  }

  static constexpr operand_format raw(int bytes) {
    operand_format format;
    format.bytes = bytes;
    return format;
  }

  constexpr operator element_format() const { return element; }

  element_format element = element_format::raw;
  int bytes = 0;
};

}  // namespace detail
}  // namespace gblas
