#pragma once

#include <type_traits>

#include "gblas/compat/host/enter.hpp"
#include "gblas/core/element.hpp"

// CBLAS's signatures, with its enumerations as int and its arrays as pointers to void. cblas.h differs
// between vendors, and the library builds without it.
namespace gblas::detail::compat {

using input = const void*;
using output = void*;

/// Complex scalars go by address.
template <class T>
using by = std::conditional_t<complex_element<T>, input, T>;

}  // namespace gblas::detail::compat

// Each macro defines the symbol `name`. T is the type of its scalars, and the last argument is the function
// that reads the arguments and calls gblas.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

#define GBLAS_CBLAS_COPY(name, ...)                                              \
  void name(int n, input x, int incx, output y, int incy) {                      \
    static constinit host_routine behind{#name};                                 \
    return enter<void, convention::c>(behind, __VA_ARGS__, n, x, incx, y, incy); \
  }

#define GBLAS_CBLAS_SCAL(name, T, ...)                                         \
  void name(int n, by<T> alpha, output x, int incx) {                          \
    static constinit host_routine behind{#name};                               \
    return enter<void, convention::c>(behind, __VA_ARGS__, n, alpha, x, incx); \
  }

#define GBLAS_CBLAS_AXPY(name, T, ...)                                                  \
  void name(int n, by<T> alpha, input x, int incx, output y, int incy) {                \
    static constinit host_routine behind{#name};                                        \
    return enter<void, convention::c>(behind, __VA_ARGS__, n, alpha, x, incx, y, incy); \
  }

#define GBLAS_CBLAS_AXPBY(name, T, ...)                                                       \
  void name(int n, by<T> alpha, input x, int incx, by<T> beta, output y, int incy) {          \
    static constinit host_routine behind{#name};                                              \
    return enter<void, convention::c>(behind, __VA_ARGS__, n, alpha, x, incx, beta, y, incy); \
  }

#define GBLAS_CBLAS_DOT(name, Result, ...)                                         \
  Result name(int n, input x, int incx, input y, int incy) {                       \
    static constinit host_routine behind{#name};                                   \
    return enter<Result, convention::c>(behind, __VA_ARGS__, n, x, incx, y, incy); \
  }

#define GBLAS_CBLAS_SDSDOT(name, ...)                                                     \
  float name(int n, float addend, input x, int incx, input y, int incy) {                 \
    static constinit host_routine behind{#name};                                          \
    return enter<float, convention::c>(behind, __VA_ARGS__, n, addend, x, incx, y, incy); \
  }

#define GBLAS_CBLAS_DOT_SUB(name, ...)                                                   \
  void name(int n, input x, int incx, input y, int incy, output result) {                \
    static constinit host_routine behind{#name};                                         \
    return enter<void, convention::c>(behind, __VA_ARGS__, n, x, incx, y, incy, result); \
  }

#define GBLAS_CBLAS_REDUCTION(name, Result, ...)                          \
  Result name(int n, input x, int incx) {                                 \
    static constinit host_routine behind{#name};                          \
    return enter<Result, convention::c>(behind, __VA_ARGS__, n, x, incx); \
  }

#define GBLAS_CBLAS_ROT(name, T, ...)                                                  \
  void name(int n, output x, int incx, output y, int incy, T c, T s) {                 \
    static constinit host_routine behind{#name};                                       \
    return enter<void, convention::c>(behind, __VA_ARGS__, n, x, incx, y, incy, c, s); \
  }

#define GBLAS_CBLAS_ROTG(name, ...)                                     \
  void name(output a, output b, output c, output s) {                   \
    static constinit host_routine behind{#name};                        \
    return enter<void, convention::c>(behind, __VA_ARGS__, a, b, c, s); \
  }

#define GBLAS_CBLAS_ROTM(name, ...)                                                     \
  void name(int n, output x, int incx, output y, int incy, input param) {               \
    static constinit host_routine behind{#name};                                        \
    return enter<void, convention::c>(behind, __VA_ARGS__, n, x, incx, y, incy, param); \
  }

#define GBLAS_CBLAS_ROTMG(name, T, ...)                                            \
  void name(output d1, output d2, output x1, T y1, output param) {                 \
    static constinit host_routine behind{#name};                                   \
    return enter<void, convention::c>(behind, __VA_ARGS__, d1, d2, x1, y1, param); \
  }

#define GBLAS_CBLAS_GEMV(name, T, ...)                                                                       \
  void name(int order, int turn, int m, int n, by<T> alpha, input a, int lda, input x, int incx, by<T> beta, \
            output y, int incy) {                                                                            \
    static constinit host_routine behind{#name};                                                             \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, turn, m, n, alpha, a, lda, x, incx, beta,  \
                                      y, incy);                                                              \
  }

#define GBLAS_CBLAS_GBMV(name, T, ...)                                                                  \
  void name(int order, int turn, int m, int n, int kl, int ku, by<T> alpha, input a, int lda, input x,  \
            int incx, by<T> beta, output y, int incy) {                                                 \
    static constinit host_routine behind{#name};                                                        \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, turn, m, n, kl, ku, alpha, a, lda, x, \
                                      incx, beta, y, incy);                                             \
  }

#define GBLAS_CBLAS_HEMV(name, T, ...)                                                                       \
  void name(int order, int triangle, int n, by<T> alpha, input a, int lda, input x, int incx, by<T> beta,    \
            output y, int incy) {                                                                            \
    static constinit host_routine behind{#name};                                                             \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, n, alpha, a, lda, x, incx, beta, \
                                      y, incy);                                                              \
  }

#define GBLAS_CBLAS_HBMV(name, T, ...)                                                                    \
  void name(int order, int triangle, int n, int k, by<T> alpha, input a, int lda, input x, int incx,      \
            by<T> beta, output y, int incy) {                                                             \
    static constinit host_routine behind{#name};                                                          \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, n, k, alpha, a, lda, x, incx, \
                                      beta, y, incy);                                                     \
  }

#define GBLAS_CBLAS_HPMV(name, T, ...)                                                                     \
  void name(int order, int triangle, int n, by<T> alpha, input a, input x, int incx, by<T> beta, output y, \
            int incy) {                                                                                    \
    static constinit host_routine behind{#name};                                                           \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, n, alpha, a, x, incx, beta, y, \
                                      incy);                                                               \
  }

#define GBLAS_CBLAS_TRMV(name, ...)                                                                         \
  void name(int order, int triangle, int turn, int diagonal, int n, input a, int lda, output x, int incx) { \
    static constinit host_routine behind{#name};                                                            \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, turn, diagonal, n, a, lda, x,   \
                                      incx);                                                                \
  }

#define GBLAS_CBLAS_TBMV(name, ...)                                                                          \
  void name(int order, int triangle, int turn, int diagonal, int n, int k, input a, int lda, output x,       \
            int incx) {                                                                                      \
    static constinit host_routine behind{#name};                                                             \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, turn, diagonal, n, k, a, lda, x, \
                                      incx);                                                                 \
  }

#define GBLAS_CBLAS_TPMV(name, ...)                                                                         \
  void name(int order, int triangle, int turn, int diagonal, int n, input a, output x, int incx) {          \
    static constinit host_routine behind{#name};                                                            \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, turn, diagonal, n, a, x, incx); \
  }

#define GBLAS_CBLAS_GER(name, T, ...)                                                                        \
  void name(int order, int m, int n, by<T> alpha, input x, int incx, input y, int incy, output a, int lda) { \
    static constinit host_routine behind{#name};                                                             \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, m, n, alpha, x, incx, y, incy, a, lda);    \
  }

#define GBLAS_CBLAS_HER(name, T, ...)                                                                   \
  void name(int order, int triangle, int n, T alpha, input x, int incx, output a, int lda) {            \
    static constinit host_routine behind{#name};                                                        \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, n, alpha, x, incx, a, lda); \
  }

#define GBLAS_CBLAS_HPR(name, T, ...)                                                              \
  void name(int order, int triangle, int n, T alpha, input x, int incx, output a) {                \
    static constinit host_routine behind{#name};                                                   \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, n, alpha, x, incx, a); \
  }

#define GBLAS_CBLAS_HER2(name, T, ...)                                                                     \
  void name(int order, int triangle, int n, by<T> alpha, input x, int incx, input y, int incy, output a,   \
            int lda) {                                                                                     \
    static constinit host_routine behind{#name};                                                           \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, n, alpha, x, incx, y, incy, a, \
                                      lda);                                                                \
  }

#define GBLAS_CBLAS_HPR2(name, T, ...)                                                                      \
  void name(int order, int triangle, int n, by<T> alpha, input x, int incx, input y, int incy, output a) {  \
    static constinit host_routine behind{#name};                                                            \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, n, alpha, x, incx, y, incy, a); \
  }

#define GBLAS_CBLAS_GEMM(name, T, ...)                                                                       \
  void name(int order, int turn_a, int turn_b, int m, int n, int k, by<T> alpha, input a, int lda, input b,  \
            int ldb, by<T> beta, output c, int ldc) {                                                        \
    static constinit host_routine behind{#name};                                                             \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, turn_a, turn_b, m, n, k, alpha, a, lda, b, \
                                      ldb, beta, c, ldc);                                                    \
  }

#define GBLAS_CBLAS_GEMMTR(name, T, ...)                                                                    \
  void name(int order, int triangle, int turn_a, int turn_b, int n, int k, by<T> alpha, input a, int lda,   \
            input b, int ldb, by<T> beta, output c, int ldc) {                                              \
    static constinit host_routine behind{#name};                                                            \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, turn_a, turn_b, n, k, alpha, a, \
                                      lda, b, ldb, beta, c, ldc);                                           \
  }

#define GBLAS_CBLAS_SYMM(name, T, ...)                                                                    \
  void name(int order, int side, int triangle, int m, int n, by<T> alpha, input a, int lda, input b,      \
            int ldb, by<T> beta, output c, int ldc) {                                                     \
    static constinit host_routine behind{#name};                                                          \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, side, triangle, m, n, alpha, a, lda, b, \
                                      ldb, beta, c, ldc);                                                 \
  }

#define GBLAS_CBLAS_SYRK(name, T, ...)                                                                       \
  void name(int order, int triangle, int turn, int n, int k, by<T> alpha, input a, int lda, by<T> beta,      \
            output c, int ldc) {                                                                             \
    static constinit host_routine behind{#name};                                                             \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, turn, n, k, alpha, a, lda, beta, \
                                      c, ldc);                                                               \
  }

#define GBLAS_CBLAS_SYR2K(name, T, Beta, ...)                                                             \
  void name(int order, int triangle, int turn, int n, int k, by<T> alpha, input a, int lda, input b,      \
            int ldb, by<Beta> beta, output c, int ldc) {                                                  \
    static constinit host_routine behind{#name};                                                          \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, triangle, turn, n, k, alpha, a, lda, b, \
                                      ldb, beta, c, ldc);                                                 \
  }

#define GBLAS_CBLAS_TRMM(name, T, ...)                                                                     \
  void name(int order, int side, int triangle, int turn, int diagonal, int m, int n, by<T> alpha, input a, \
            int lda, output b, int ldb) {                                                                  \
    static constinit host_routine behind{#name};                                                           \
    return enter<void, convention::c>(behind, __VA_ARGS__, order, side, triangle, turn, diagonal, m, n,    \
                                      alpha, a, lda, b, ldb);                                              \
  }

// NOLINTEND(bugprone-macro-parentheses)
