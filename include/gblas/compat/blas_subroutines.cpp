// The BLAS's functions as subroutines, through which Netlib's CBLAS calls them. The last argument takes the
// result.
#include <cstring>

#include "gblas/compat/cblas_signatures.hpp"
#include "gblas/compat/entry_point.hpp"

using gblas::detail::compat::signatures::complex_pair;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

#define GBLAS_SUBROUTINE(Result, name, count)                                                   \
  extern "C" GBLAS_EXPORT Result name##_(GBLAS_LIST_##count(GBLAS_POINTER, 0));                 \
  extern "C" GBLAS_EXPORT void name##sub_(GBLAS_LIST_##count(GBLAS_POINTER, 0), void* result) { \
    const Result value = name##_(GBLAS_LIST_##count(GBLAS_ARGUMENT, 0));                        \
    std::memcpy(result, &value, sizeof value);                                                  \
  }

GBLAS_SUBROUTINE(float, sdot, 5)
GBLAS_SUBROUTINE(double, ddot, 5)
GBLAS_SUBROUTINE(double, dsdot, 5)
GBLAS_SUBROUTINE(float, sdsdot, 6)
GBLAS_SUBROUTINE(complex_pair<float>, cdotu, 5)
GBLAS_SUBROUTINE(complex_pair<float>, cdotc, 5)
GBLAS_SUBROUTINE(complex_pair<double>, zdotu, 5)
GBLAS_SUBROUTINE(complex_pair<double>, zdotc, 5)
GBLAS_SUBROUTINE(float, snrm2, 3)
GBLAS_SUBROUTINE(double, dnrm2, 3)
GBLAS_SUBROUTINE(float, scnrm2, 3)
GBLAS_SUBROUTINE(double, dznrm2, 3)
GBLAS_SUBROUTINE(float, sasum, 3)
GBLAS_SUBROUTINE(double, dasum, 3)
GBLAS_SUBROUTINE(float, scasum, 3)
GBLAS_SUBROUTINE(double, dzasum, 3)
GBLAS_SUBROUTINE(int, isamax, 3)
GBLAS_SUBROUTINE(int, idamax, 3)
GBLAS_SUBROUTINE(int, icamax, 3)
GBLAS_SUBROUTINE(int, izamax, 3)
GBLAS_SUBROUTINE(float, scabs1, 1)
GBLAS_SUBROUTINE(double, dcabs1, 1)

// NOLINTEND(bugprone-macro-parentheses)
