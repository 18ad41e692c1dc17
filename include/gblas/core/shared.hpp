#pragma once

#include <cstdint>

// What crosses from the host to a kernel is declared once, in C++. kernels/common/declarations.hpp turns the
// same text into OpenCL C.

namespace gblas::detail {

using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

template <class Type>
inline constexpr const char* declaration_of = nullptr;

}  // namespace gblas::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations

/// A struct without functions. A job's fields are the integers above, other shared structs, or arrays of
/// those. A key's are ints and enums.
#define GBLAS_SHARED_STRUCT(name, ...) \
  struct name __VA_ARGS__;             \
  template <>                          \
  inline constexpr const char* declaration_of<name> = "struct " #name " " #__VA_ARGS__

#define GBLAS_SHARED_ENUM(name, ...) \
  enum class name { __VA_ARGS__ };   \
  template <>                        \
  inline constexpr const char* declaration_of<name> = #__VA_ARGS__

/// The same outside gblas::detail.
#define GBLAS_PUBLIC_SHARED_ENUM(name, base, ...) \
  enum class name : base { __VA_ARGS__ };         \
  template <>                                     \
  inline constexpr const char* detail::declaration_of<name> = #__VA_ARGS__

// NOLINTEND(bugprone-macro-parentheses)
