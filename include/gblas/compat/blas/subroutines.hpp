#pragma once

#include <cstring>

#include "gblas/compat/blas/errors.hpp"
#include "gblas/compat/blas/fortran.hpp"

// The BLAS's functions as subroutines, through which Netlib's CBLAS calls them. The last argument takes the
// result.
namespace gblas::detail::compat {

template <class Value>
void store(void* result, const Value& value) {
  std::memcpy(result, &value, sizeof value);
}

#define GBLAS_SUBROUTINE_1(name, function) \
  void name(void* a, void* result) { store(result, function(a)); }
#define GBLAS_SUBROUTINE_3(name, function) \
  void name(void* a, void* b, void* c, void* result) { store(result, function(a, b, c)); }
#define GBLAS_SUBROUTINE_5(name, function)                               \
  void name(void* a, void* b, void* c, void* d, void* e, void* result) { \
    store(result, function(a, b, c, d, e));                              \
  }
#define GBLAS_SUBROUTINE_6(name, function)                                        \
  void name(void* a, void* b, void* c, void* d, void* e, void* f, void* result) { \
    store(result, function(a, b, c, d, e, f));                                    \
  }

// NOLINTBEGIN(misc-definitions-in-headers): one source file includes this
#pragma GCC visibility push(default)
extern "C" {
GBLAS_SUBROUTINE_5(sdotsub_, sdot_)
GBLAS_SUBROUTINE_5(ddotsub_, ddot_)
GBLAS_SUBROUTINE_5(dsdotsub_, dsdot_)
GBLAS_SUBROUTINE_6(sdsdotsub_, sdsdot_)
GBLAS_SUBROUTINE_5(cdotusub_, cdotu_)
GBLAS_SUBROUTINE_5(cdotcsub_, cdotc_)
GBLAS_SUBROUTINE_5(zdotusub_, zdotu_)
GBLAS_SUBROUTINE_5(zdotcsub_, zdotc_)
GBLAS_SUBROUTINE_3(snrm2sub_, snrm2_)
GBLAS_SUBROUTINE_3(dnrm2sub_, dnrm2_)
GBLAS_SUBROUTINE_3(scnrm2sub_, scnrm2_)
GBLAS_SUBROUTINE_3(dznrm2sub_, dznrm2_)
GBLAS_SUBROUTINE_3(sasumsub_, sasum_)
GBLAS_SUBROUTINE_3(dasumsub_, dasum_)
GBLAS_SUBROUTINE_3(scasumsub_, scasum_)
GBLAS_SUBROUTINE_3(dzasumsub_, dzasum_)
GBLAS_SUBROUTINE_3(isamaxsub_, isamax_)
GBLAS_SUBROUTINE_3(idamaxsub_, idamax_)
GBLAS_SUBROUTINE_3(icamaxsub_, icamax_)
GBLAS_SUBROUTINE_3(izamaxsub_, izamax_)
GBLAS_SUBROUTINE_1(scabs1sub_, scabs1_)
GBLAS_SUBROUTINE_1(dcabs1sub_, dcabs1_)
}
#pragma GCC visibility pop
// NOLINTEND(misc-definitions-in-headers)

}  // namespace gblas::detail::compat
