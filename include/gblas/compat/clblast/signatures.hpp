#pragma once

#include "gblas/compat/clblast/call.hpp"

// CLBlast's signatures. Its C and C++ interfaces share them: each has its own StatusCode, Layout and so on.
// Each macro defines the function `name`. T is the type of its scalars, and the last argument is the function
// that reads the arguments and calls gblas. `x_at` is the offset of x. A specialisation is not
// exported without the attribute, though its template is.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

#define GBLAS_CLBLAST_ROTG(name, ...)                                                                       \
  GBLAS_CLBLAST_EXPORT StatusCode name(cl_mem a, size_t a_at, cl_mem b, size_t b_at, cl_mem c, size_t c_at, \
                                       cl_mem s, size_t s_at, cl_command_queue* q, cl_event* done) {        \
    return enter<StatusCode>(__VA_ARGS__, a, a_at, b, b_at, c, c_at, s, s_at, q, done);                     \
  }

#define GBLAS_CLBLAST_ROTMG(name, ...)                                                                       \
  GBLAS_CLBLAST_EXPORT StatusCode name(cl_mem d1, size_t d1_at, cl_mem d2, size_t d2_at, cl_mem x1,          \
                                       size_t x1_at, cl_mem y1, size_t y1_at, cl_mem param, size_t param_at, \
                                       cl_command_queue* q, cl_event* done) {                                \
    return enter<StatusCode>(__VA_ARGS__, d1, d1_at, d2, d2_at, x1, x1_at, y1, y1_at, param, param_at, q,    \
                             done);                                                                          \
  }

#define GBLAS_CLBLAST_ROT(name, T, ...)                                                                     \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, cl_mem x, size_t x_at, size_t incx, cl_mem y, size_t y_at, \
                                       size_t incy, T c, T s, cl_command_queue* q, cl_event* done) {        \
    return enter<StatusCode>(__VA_ARGS__, n, x, x_at, incx, y, y_at, incy, c, s, q, done);                  \
  }

#define GBLAS_CLBLAST_ROTM(name, ...)                                                                       \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, cl_mem x, size_t x_at, size_t incx, cl_mem y, size_t y_at, \
                                       size_t incy, cl_mem param, size_t param_at, cl_command_queue* q,     \
                                       cl_event* done) {                                                    \
    return enter<StatusCode>(__VA_ARGS__, n, x, x_at, incx, y, y_at, incy, param, param_at, q, done);       \
  }

#define GBLAS_CLBLAST_COPY(name, ...)                                                                       \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, cl_mem x, size_t x_at, size_t incx, cl_mem y, size_t y_at, \
                                       size_t incy, cl_command_queue* q, cl_event* done) {                  \
    return enter<StatusCode>(__VA_ARGS__, n, x, x_at, incx, y, y_at, incy, q, done);                        \
  }

#define GBLAS_CLBLAST_SCAL(name, T, ...)                                                      \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, T alpha, cl_mem x, size_t x_at, size_t incx, \
                                       cl_command_queue* q, cl_event* done) {                 \
    return enter<StatusCode>(__VA_ARGS__, n, alpha, x, x_at, incx, q, done);                  \
  }

#define GBLAS_CLBLAST_AXPY(name, T, ...)                                                                \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, T alpha, cl_mem x, size_t x_at, size_t incx, cl_mem y, \
                                       size_t y_at, size_t incy, cl_command_queue* q, cl_event* done) { \
    return enter<StatusCode>(__VA_ARGS__, n, alpha, x, x_at, incx, y, y_at, incy, q, done);             \
  }

#define GBLAS_CLBLAST_DOT(name, ...)                                                                         \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, cl_mem result, size_t result_at, cl_mem x, size_t x_at,     \
                                       size_t incx, cl_mem y, size_t y_at, size_t incy, cl_command_queue* q, \
                                       cl_event* done) {                                                     \
    return enter<StatusCode>(__VA_ARGS__, n, result, result_at, x, x_at, incx, y, y_at, incy, q, done);      \
  }

#define GBLAS_CLBLAST_REDUCTION(name, ...)                                                               \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, cl_mem result, size_t result_at, cl_mem x, size_t x_at, \
                                       size_t incx, cl_command_queue* q, cl_event* done) {               \
    return enter<StatusCode>(__VA_ARGS__, n, result, result_at, x, x_at, incx, q, done);                 \
  }

#define GBLAS_CLBLAST_GEMV(name, T, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Transpose turn, size_t m, size_t n, T alpha, cl_mem a, \
                                       size_t a_at, size_t lda, cl_mem x, size_t x_at, size_t incx, T beta, \
                                       cl_mem y, size_t y_at, size_t incy, cl_command_queue* q,             \
                                       cl_event* done) {                                                    \
    return enter<StatusCode>(__VA_ARGS__, order, turn, m, n, alpha, a, a_at, lda, x, x_at, incx, beta, y,   \
                             y_at, incy, q, done);                                                          \
  }

#define GBLAS_CLBLAST_GBMV(name, T, ...)                                                                     \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Transpose turn, size_t m, size_t n, size_t kl,          \
                                       size_t ku, T alpha, cl_mem a, size_t a_at, size_t lda, cl_mem x,      \
                                       size_t x_at, size_t incx, T beta, cl_mem y, size_t y_at, size_t incy, \
                                       cl_command_queue* q, cl_event* done) {                                \
    return enter<StatusCode>(__VA_ARGS__, order, turn, m, n, kl, ku, alpha, a, a_at, lda, x, x_at, incx,     \
                             beta, y, y_at, incy, q, done);                                                  \
  }

#define GBLAS_CLBLAST_HEMV(name, T, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, size_t n, T alpha, cl_mem a,        \
                                       size_t a_at, size_t lda, cl_mem x, size_t x_at, size_t incx, T beta, \
                                       cl_mem y, size_t y_at, size_t incy, cl_command_queue* q,             \
                                       cl_event* done) {                                                    \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, n, alpha, a, a_at, lda, x, x_at, incx, beta, y,  \
                             y_at, incy, q, done);                                                          \
  }

#define GBLAS_CLBLAST_HBMV(name, T, ...)                                                                   \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, size_t n, size_t k, T alpha,       \
                                       cl_mem a, size_t a_at, size_t lda, cl_mem x, size_t x_at,           \
                                       size_t incx, T beta, cl_mem y, size_t y_at, size_t incy,            \
                                       cl_command_queue* q, cl_event* done) {                              \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, n, k, alpha, a, a_at, lda, x, x_at, incx, beta, \
                             y, y_at, incy, q, done);                                                      \
  }

#define GBLAS_CLBLAST_HPMV(name, T, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, size_t n, T alpha, cl_mem a,        \
                                       size_t a_at, cl_mem x, size_t x_at, size_t incx, T beta, cl_mem y,   \
                                       size_t y_at, size_t incy, cl_command_queue* q, cl_event* done) {     \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, n, alpha, a, a_at, x, x_at, incx, beta, y, y_at, \
                             incy, q, done);                                                                \
  }

#define GBLAS_CLBLAST_TRMV(name, ...)                                                                      \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, Transpose turn, Diagonal diagonal, \
                                       size_t n, cl_mem a, size_t a_at, size_t lda, cl_mem x, size_t x_at, \
                                       size_t incx, cl_command_queue* q, cl_event* done) {                 \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, turn, diagonal, n, a, a_at, lda, x, x_at, incx, \
                             q, done);                                                                     \
  }

#define GBLAS_CLBLAST_TBMV(name, ...)                                                                      \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, Transpose turn, Diagonal diagonal, \
                                       size_t n, size_t k, cl_mem a, size_t a_at, size_t lda, cl_mem x,    \
                                       size_t x_at, size_t incx, cl_command_queue* q, cl_event* done) {    \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, turn, diagonal, n, k, a, a_at, lda, x, x_at,    \
                             incx, q, done);                                                               \
  }

#define GBLAS_CLBLAST_TPMV(name, ...)                                                                       \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, Transpose turn, Diagonal diagonal,  \
                                       size_t n, cl_mem a, size_t a_at, cl_mem x, size_t x_at, size_t incx, \
                                       cl_command_queue* q, cl_event* done) {                               \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, turn, diagonal, n, a, a_at, x, x_at, incx, q,    \
                             done);                                                                         \
  }

#define GBLAS_CLBLAST_GER(name, T, ...)                                                                      \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, size_t m, size_t n, T alpha, cl_mem x, size_t x_at,     \
                                       size_t incx, cl_mem y, size_t y_at, size_t incy, cl_mem a,            \
                                       size_t a_at, size_t lda, cl_command_queue* q, cl_event* done) {       \
    return enter<StatusCode>(__VA_ARGS__, order, m, n, alpha, x, x_at, incx, y, y_at, incy, a, a_at, lda, q, \
                             done);                                                                          \
  }

#define GBLAS_CLBLAST_HER(name, T, ...)                                                                     \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, size_t n, T alpha, cl_mem x,        \
                                       size_t x_at, size_t incx, cl_mem a, size_t a_at, size_t lda,         \
                                       cl_command_queue* q, cl_event* done) {                               \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, n, alpha, x, x_at, incx, a, a_at, lda, q, done); \
  }

#define GBLAS_CLBLAST_HPR(name, T, ...)                                                                      \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, size_t n, T alpha, cl_mem x,         \
                                       size_t x_at, size_t incx, cl_mem a, size_t a_at, cl_command_queue* q, \
                                       cl_event* done) {                                                     \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, n, alpha, x, x_at, incx, a, a_at, q, done);       \
  }

#define GBLAS_CLBLAST_HER2(name, T, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(                                                                     \
      Layout order, Triangle triangle, size_t n, T alpha, cl_mem x, size_t x_at, size_t incx, cl_mem y,     \
      size_t y_at, size_t incy, cl_mem a, size_t a_at, size_t lda, cl_command_queue* q, cl_event* done) {   \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, n, alpha, x, x_at, incx, y, y_at, incy, a, a_at, \
                             lda, q, done);                                                                 \
  }

#define GBLAS_CLBLAST_HPR2(name, T, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, size_t n, T alpha, cl_mem x,        \
                                       size_t x_at, size_t incx, cl_mem y, size_t y_at, size_t incy,        \
                                       cl_mem a, size_t a_at, cl_command_queue* q, cl_event* done) {        \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, n, alpha, x, x_at, incx, y, y_at, incy, a, a_at, \
                             q, done);                                                                      \
  }

#define GBLAS_CLBLAST_GEMM(name, T, ...)                                                                     \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Transpose turn_a, Transpose turn_b, size_t m, size_t n, \
                                       size_t k, T alpha, cl_mem a, size_t a_at, size_t lda, cl_mem b,       \
                                       size_t b_at, size_t ldb, T beta, cl_mem c, size_t c_at, size_t ldc,   \
                                       cl_command_queue* q, cl_event* done) {                                \
    return enter<StatusCode>(__VA_ARGS__, order, turn_a, turn_b, m, n, k, alpha, a, a_at, lda, b, b_at, ldb, \
                             beta, c, c_at, ldc, q, done);                                                   \
  }

// gblas pools its own scratch.
#define GBLAS_CLBLAST_GEMM_WITH_BUFFER(name, T, ...)                                                         \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Transpose turn_a, Transpose turn_b, size_t m, size_t n, \
                                       size_t k, T alpha, cl_mem a, size_t a_at, size_t lda, cl_mem b,       \
                                       size_t b_at, size_t ldb, T beta, cl_mem c, size_t c_at, size_t ldc,   \
                                       cl_command_queue* q, cl_event* done, cl_mem /*temporary*/) {          \
    return enter<StatusCode>(__VA_ARGS__, order, turn_a, turn_b, m, n, k, alpha, a, a_at, lda, b, b_at, ldb, \
                             beta, c, c_at, ldc, q, done);                                                   \
  }

#define GBLAS_CLBLAST_SYMM(name, T, ...)                                                                  \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Side side, Triangle triangle, size_t m, size_t n,    \
                                       T alpha, cl_mem a, size_t a_at, size_t lda, cl_mem b, size_t b_at, \
                                       size_t ldb, T beta, cl_mem c, size_t c_at, size_t ldc,             \
                                       cl_command_queue* q, cl_event* done) {                             \
    return enter<StatusCode>(__VA_ARGS__, order, side, triangle, m, n, alpha, a, a_at, lda, b, b_at, ldb, \
                             beta, c, c_at, ldc, q, done);                                                \
  }

#define GBLAS_CLBLAST_SYRK(name, T, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, Transpose turn, size_t n, size_t k, \
                                       T alpha, cl_mem a, size_t a_at, size_t lda, T beta, cl_mem c,        \
                                       size_t c_at, size_t ldc, cl_command_queue* q, cl_event* done) {      \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, turn, n, k, alpha, a, a_at, lda, beta, c, c_at,  \
                             ldc, q, done);                                                                 \
  }

#define GBLAS_CLBLAST_SYR2K(name, T, Beta, ...)                                                             \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Triangle triangle, Transpose turn, size_t n, size_t k, \
                                       T alpha, cl_mem a, size_t a_at, size_t lda, cl_mem b, size_t b_at,   \
                                       size_t ldb, Beta beta, cl_mem c, size_t c_at, size_t ldc,            \
                                       cl_command_queue* q, cl_event* done) {                               \
    return enter<StatusCode>(__VA_ARGS__, order, triangle, turn, n, k, alpha, a, a_at, lda, b, b_at, ldb,   \
                             beta, c, c_at, ldc, q, done);                                                  \
  }

#define GBLAS_CLBLAST_TRMM(name, T, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Side side, Triangle triangle, Transpose turn,          \
                                       Diagonal diagonal, size_t m, size_t n, T alpha, cl_mem a,            \
                                       size_t a_at, size_t lda, cl_mem b, size_t b_at, size_t ldb,          \
                                       cl_command_queue* q, cl_event* done) {                               \
    return enter<StatusCode>(__VA_ARGS__, order, side, triangle, turn, diagonal, m, n, alpha, a, a_at, lda, \
                             b, b_at, ldb, q, done);                                                        \
  }

#define GBLAS_CLBLAST_HAD(name, T, ...)                                                                      \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, T alpha, cl_mem x, size_t x_at, size_t incx, cl_mem y,      \
                                       size_t y_at, size_t incy, T beta, cl_mem z, size_t z_at, size_t incz, \
                                       cl_command_queue* q, cl_event* done) {                                \
    return enter<StatusCode>(__VA_ARGS__, n, alpha, x, x_at, incx, y, y_at, incy, beta, z, z_at, incz, q,    \
                             done);                                                                          \
  }

#define GBLAS_CLBLAST_OMATCOPY(name, T, ...)                                                                \
  GBLAS_CLBLAST_EXPORT StatusCode name(Layout order, Transpose turn, size_t m, size_t n, T alpha, cl_mem a, \
                                       size_t a_at, size_t lda, cl_mem b, size_t b_at, size_t ldb,          \
                                       cl_command_queue* q, cl_event* done) {                               \
    return enter<StatusCode>(__VA_ARGS__, order, turn, m, n, alpha, a, a_at, lda, b, b_at, ldb, q, done);   \
  }

#define GBLAS_CLBLAST_IM2COL(name, ...)                                                                      \
  GBLAS_CLBLAST_EXPORT StatusCode name(                                                                      \
      KernelMode mode, size_t channels, size_t height, size_t width, size_t filter_h, size_t filter_w,       \
      size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w,    \
      cl_mem from, size_t from_at, cl_mem to, size_t to_at, cl_command_queue* q, cl_event* done) {           \
    return enter<StatusCode>(__VA_ARGS__, mode, channels, height, width, filter_h, filter_w, pad_h, pad_w,   \
                             stride_h, stride_w, dilation_h, dilation_w, from, from_at, to, to_at, q, done); \
  }

#define GBLAS_CLBLAST_CONVGEMM(name, ...)                                                                    \
  GBLAS_CLBLAST_EXPORT StatusCode name(                                                                      \
      KernelMode mode, size_t channels, size_t height, size_t width, size_t filter_h, size_t filter_w,       \
      size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w,    \
      size_t filter_count, size_t count, cl_mem images, size_t images_at, cl_mem filters, size_t filters_at, \
      cl_mem results, size_t results_at, cl_command_queue* q, cl_event* done) {                              \
    return enter<StatusCode>(__VA_ARGS__, mode, channels, height, width, filter_h, filter_w, pad_h, pad_w,   \
                             stride_h, stride_w, dilation_h, dilation_w, filter_count, count, images,        \
                             images_at, filters, filters_at, results, results_at, q, done);                  \
  }

#define GBLAS_CLBLAST_LISTED_AXPY(name, T, ...)                                                              \
  GBLAS_CLBLAST_EXPORT StatusCode name(size_t n, const T* alphas, cl_mem x, const size_t* x_at, size_t incx, \
                                       cl_mem y, const size_t* y_at, size_t incy, size_t count,              \
                                       cl_command_queue* q, cl_event* done) {                                \
    return enter<StatusCode>(__VA_ARGS__, n, alphas, x, x_at, incx, y, y_at, incy, count, q, done);          \
  }

#define GBLAS_CLBLAST_LISTED_GEMM(name, T, ...)                                                           \
  GBLAS_CLBLAST_EXPORT StatusCode name(                                                                   \
      Layout order, Transpose turn_a, Transpose turn_b, size_t m, size_t n, size_t k, const T* alphas,    \
      cl_mem a, const size_t* a_at, size_t lda, cl_mem b, const size_t* b_at, size_t ldb, const T* betas, \
      cl_mem c, const size_t* c_at, size_t ldc, size_t count, cl_command_queue* q, cl_event* done) {      \
    return enter<StatusCode>(__VA_ARGS__, order, turn_a, turn_b, m, n, k, alphas, a, a_at, lda, b, b_at,  \
                             ldb, betas, c, c_at, ldc, count, q, done);                                   \
  }

#define GBLAS_CLBLAST_STRIDED_GEMM(name, T, ...)                                                             \
  GBLAS_CLBLAST_EXPORT StatusCode name(                                                                      \
      Layout order, Transpose turn_a, Transpose turn_b, size_t m, size_t n, size_t k, T alpha, cl_mem a,     \
      size_t a_at, size_t lda, size_t a_step, cl_mem b, size_t b_at, size_t ldb, size_t b_step, T beta,      \
      cl_mem c, size_t c_at, size_t ldc, size_t c_step, size_t count, cl_command_queue* q, cl_event* done) { \
    return enter<StatusCode>(__VA_ARGS__, order, turn_a, turn_b, m, n, k, alpha, a, a_at, lda, a_step, b,    \
                             b_at, ldb, b_step, beta, c, c_at, ldc, c_step, count, q, done);                 \
  }

// NOLINTEND(bugprone-macro-parentheses)
