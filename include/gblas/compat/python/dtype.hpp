#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gblas/compat/python/errors.hpp"

namespace gblas::detail::python {

/// The six element types, then the integers of indices.
enum class dtype { float32, float64, complex64, complex128, float16, bfloat16, int32, int64 };

struct dtype_facts {
  std::string_view name;
  int bytes;
  /// DLPack's DLDataTypeCode.
  std::uint8_t dlpack_code;
};

inline constexpr dtype_facts dtype_table[]{{"float32", 4, 2},     {"float64", 8, 2}, {"complex64", 8, 5},
                                           {"complex128", 16, 5}, {"float16", 2, 2}, {"bfloat16", 2, 4},
                                           {"int32", 4, 0},       {"int64", 8, 0}};

constexpr const dtype_facts& dtype_facts_of(dtype type) { return dtype_table[static_cast<int>(type)]; }
constexpr std::string_view name_of(dtype type) { return dtype_facts_of(type).name; }
constexpr bool is_element(dtype type) { return type < dtype::int32; }
constexpr bool is_complex(dtype type) { return type == dtype::complex64 || type == dtype::complex128; }
constexpr bool is_narrow(dtype type) { return type == dtype::float16 || type == dtype::bfloat16; }

template <class T>
inline constexpr dtype dtype_of = std::is_same_v<T, float>                  ? dtype::float32
                                  : std::is_same_v<T, double>               ? dtype::float64
                                  : std::is_same_v<T, std::complex<float>>  ? dtype::complex64
                                  : std::is_same_v<T, std::complex<double>> ? dtype::complex128
                                  : std::is_same_v<T, half>                 ? dtype::float16
                                  : std::is_same_v<T, bfloat16>             ? dtype::bfloat16
                                  : std::is_same_v<T, std::int32_t>         ? dtype::int32
                                                                            : dtype::int64;

/// An argument, for messages.
struct argument_name {
  std::string_view routine;
  std::string_view name;

  template <class Error = invalid_argument, class... Pieces>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): by value, literals of any length share an instance
  [[noreturn]] void refuse(Pieces... complaint) const {
    raise_error<Error>({routine, ": ", name, " ", complaint...});
  }

  [[noreturn]] void refuse_dtype(std::string_view type) const {
    refuse<type_error>("is ", type,
                       " but must be float32, float64, complex64, complex128, float16 or bfloat16");
  }
};

/// Calls `work.operator()<T>()` for the element type T.
template <class Work>
auto with_element(const argument_name& argument, dtype type, const Work& work) {
  switch (type) {
    case dtype::float32:
      return work.template operator()<float>();
    case dtype::float64:
      return work.template operator()<double>();
    case dtype::complex64:
      return work.template operator()<std::complex<float>>();
    case dtype::complex128:
      return work.template operator()<std::complex<double>>();
    case dtype::float16:
      return work.template operator()<half>();
    case dtype::bfloat16:
      return work.template operator()<bfloat16>();
    default:
      argument.refuse_dtype(name_of(type));
  }
}

}  // namespace gblas::detail::python
