#pragma once

#include <cstddef>
#include <tuple>

// An entry point only gathers its parameters. So a table gives their number, and the types come from a
// signature.
namespace gblas::detail::compat {

template <class Signature>
struct signature_parts;

template <class Result, class... Parameters>
struct signature_parts<Result(Parameters...)> {
  using result = Result;
  using parameters = std::tuple<Parameters...>;
};

template <std::size_t Position, class Signature>
using parameter_t = std::tuple_element_t<Position, typename signature_parts<Signature>::parameters>;

template <class Signature>
using result_t = typename signature_parts<Signature>::result;

}  // namespace gblas::detail::compat

#define GBLAS_EXPORT __attribute__((visibility("default")))

#define GBLAS_PARAMETER(position, ...) \
  ::gblas::detail::compat::parameter_t<position, __VA_ARGS__> argument##position
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration
#define GBLAS_POINTER(position, ...) void* argument##position
#define GBLAS_ARGUMENT(position, ...) argument##position

/// GBLAS_LIST_3(F, x) is F(0, x), F(1, x), F(2, x).
#define GBLAS_LIST_1(F, ...) F(0, __VA_ARGS__)
#define GBLAS_LIST_2(F, ...) GBLAS_LIST_1(F, __VA_ARGS__), F(1, __VA_ARGS__)
#define GBLAS_LIST_3(F, ...) GBLAS_LIST_2(F, __VA_ARGS__), F(2, __VA_ARGS__)
#define GBLAS_LIST_4(F, ...) GBLAS_LIST_3(F, __VA_ARGS__), F(3, __VA_ARGS__)
#define GBLAS_LIST_5(F, ...) GBLAS_LIST_4(F, __VA_ARGS__), F(4, __VA_ARGS__)
#define GBLAS_LIST_6(F, ...) GBLAS_LIST_5(F, __VA_ARGS__), F(5, __VA_ARGS__)
#define GBLAS_LIST_7(F, ...) GBLAS_LIST_6(F, __VA_ARGS__), F(6, __VA_ARGS__)
#define GBLAS_LIST_8(F, ...) GBLAS_LIST_7(F, __VA_ARGS__), F(7, __VA_ARGS__)
#define GBLAS_LIST_9(F, ...) GBLAS_LIST_8(F, __VA_ARGS__), F(8, __VA_ARGS__)
#define GBLAS_LIST_10(F, ...) GBLAS_LIST_9(F, __VA_ARGS__), F(9, __VA_ARGS__)
#define GBLAS_LIST_11(F, ...) GBLAS_LIST_10(F, __VA_ARGS__), F(10, __VA_ARGS__)
#define GBLAS_LIST_12(F, ...) GBLAS_LIST_11(F, __VA_ARGS__), F(11, __VA_ARGS__)
#define GBLAS_LIST_13(F, ...) GBLAS_LIST_12(F, __VA_ARGS__), F(12, __VA_ARGS__)
#define GBLAS_LIST_14(F, ...) GBLAS_LIST_13(F, __VA_ARGS__), F(13, __VA_ARGS__)
#define GBLAS_LIST_15(F, ...) GBLAS_LIST_14(F, __VA_ARGS__), F(14, __VA_ARGS__)
#define GBLAS_LIST_16(F, ...) GBLAS_LIST_15(F, __VA_ARGS__), F(15, __VA_ARGS__)
#define GBLAS_LIST_17(F, ...) GBLAS_LIST_16(F, __VA_ARGS__), F(16, __VA_ARGS__)
#define GBLAS_LIST_18(F, ...) GBLAS_LIST_17(F, __VA_ARGS__), F(17, __VA_ARGS__)
#define GBLAS_LIST_19(F, ...) GBLAS_LIST_18(F, __VA_ARGS__), F(18, __VA_ARGS__)
#define GBLAS_LIST_20(F, ...) GBLAS_LIST_19(F, __VA_ARGS__), F(19, __VA_ARGS__)
#define GBLAS_LIST_21(F, ...) GBLAS_LIST_20(F, __VA_ARGS__), F(20, __VA_ARGS__)
#define GBLAS_LIST_22(F, ...) GBLAS_LIST_21(F, __VA_ARGS__), F(21, __VA_ARGS__)
#define GBLAS_LIST_23(F, ...) GBLAS_LIST_22(F, __VA_ARGS__), F(22, __VA_ARGS__)
