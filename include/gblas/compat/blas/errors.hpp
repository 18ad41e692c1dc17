#pragma once

#include <array>
#include <cctype>
#include <cmath>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "gblas/compat/host/xerbla.hpp"
#include "gblas/core/environment.hpp"

// The BLAS's other error handlers, which a program may replace, and its small helpers.
namespace gblas::detail::compat {

template <class Real>
Real sum_of_magnitudes(const void* complex) {
  std::array<Real, 2> parts{};
  std::memcpy(parts.data(), complex, sizeof parts);
  return std::abs(parts[0]) + std::abs(parts[1]);
}

// NOLINTBEGIN(misc-definitions-in-headers): one source file includes this
#pragma GCC visibility push(default)
extern "C" {

// Netlib's CBLAS has these, and its testers link to them. Here a position never depends on the layout.
int RowMajorStrg = 0;
int CBLAS_CallFromC = 0;

void xerbla_array_(const char* routine, const int* length, const int* position) {
  xerbla_(routine, position, static_cast<std::size_t>(*length));
}

void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  log_line("argument ", position, " of ", routine, " has an illegal value");
  std::va_list details;
  va_start(details, format);
  static_cast<void>(std::vfprintf(stderr, format, details));
  va_end(details);
}

int lsame_(const unsigned char* a, const unsigned char* b) {
  return std::toupper(*a) == std::toupper(*b) ? 1 : 0;
}

float scabs1_(void* z) { return sum_of_magnitudes<float>(z); }
double dcabs1_(void* z) { return sum_of_magnitudes<double>(z); }
float cblas_scabs1(const void* z) { return sum_of_magnitudes<float>(z); }
double cblas_dcabs1(const void* z) { return sum_of_magnitudes<double>(z); }
}
#pragma GCC visibility pop
// NOLINTEND(misc-definitions-in-headers)

}  // namespace gblas::detail::compat
