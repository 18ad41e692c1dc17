// The BLAS's error handlers, which a program may replace, and its small helpers.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "gblas/compat/entry_point.hpp"
#include "gblas/core/environment.hpp"

namespace {

template <class Real>
Real sum_of_magnitudes(const void* complex) {
  std::array<Real, 2> parts{};
  std::memcpy(parts.data(), complex, sizeof parts);
  return std::abs(parts[0]) + std::abs(parts[1]);
}

}  // namespace

extern "C" {

// Netlib's CBLAS has these, and its testers link to them. Here a position never depends on the layout.
GBLAS_EXPORT int RowMajorStrg = 0;
GBLAS_EXPORT int CBLAS_CallFromC = 0;

GBLAS_EXPORT void xerbla_(const char* routine, const int* position, std::size_t length) {
  // Callers in C often leave the length out, and end the name with a zero.
  std::size_t letters = 0;
  while (letters < std::min<std::size_t>(length, 32) &&
         std::isgraph(static_cast<unsigned char>(routine[letters])) != 0)
    ++letters;
  gblas::detail::log_line("argument ", *position, " of ", std::string_view{routine, letters},
                          " has an illegal value");
}

GBLAS_EXPORT void xerbla_array_(const char* routine, const int* length, const int* position) {
  xerbla_(routine, position, static_cast<std::size_t>(*length));
}

GBLAS_EXPORT void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  gblas::detail::log_line("argument ", position, " of ", routine, " has an illegal value");
  std::va_list details;
  va_start(details, format);
  static_cast<void>(std::vfprintf(stderr, format, details));
  va_end(details);
}

GBLAS_EXPORT int lsame_(const unsigned char* a, const unsigned char* b) {
  return std::toupper(*a) == std::toupper(*b) ? 1 : 0;
}

GBLAS_EXPORT float scabs1_(void* z) { return sum_of_magnitudes<float>(z); }
GBLAS_EXPORT double dcabs1_(void* z) { return sum_of_magnitudes<double>(z); }
GBLAS_EXPORT float cblas_scabs1(const void* z) { return sum_of_magnitudes<float>(z); }
GBLAS_EXPORT double cblas_dcabs1(const void* z) { return sum_of_magnitudes<double>(z); }
}
