#pragma once

// libgblas_lapack: LAPACK's factorisations and simple drivers, with 32-bit integers, on host pointers. This
// defines the library's symbols, so only one source file may include it.

#include <array>

#include "gblas/compat/host/forked_driver.hpp"
#include "gblas/compat/host/fortran_signatures.hpp"
#include "gblas/compat/host/original_library.hpp"
#include "gblas/compat/lapack/routines.hpp"

namespace gblas::detail::compat {

[[gnu::constructor]] static void watch_forks() { fork_history::start(); }

// NOLINTBEGIN(misc-definitions-in-headers): one source file includes this
const original_library& original() {
  static constexpr std::array files{"liblapack.so.3", "libopenblas.so.0",      "libflexiblas.so.3",
                                    "libmkl_rt.so.2", "lapack/liblapack.so.3", "liblapack.so",
                                    "libopenblas.so", "libmkl_rt.so"};
  static constexpr original_library lapack{"LAPACK", "GBLAS_HOST_LAPACK", "gblas_is_lapack_drop_in", files};
  return lapack;
}

#pragma GCC visibility push(default)
extern "C" {

/// Tells this library from any other LAPACK.
int gblas_is_lapack_drop_in = 1;

GBLAS_FORTRAN_5(spotrf_, void, with_info<host_potrf<float>>)
GBLAS_FORTRAN_5(dpotrf_, void, with_info<host_potrf<double>>)
GBLAS_FORTRAN_5(cpotrf_, void, with_info<host_potrf<c32>>)
GBLAS_FORTRAN_5(zpotrf_, void, with_info<host_potrf<c64>>)
GBLAS_FORTRAN_8(sposv_, void, with_info<host_posv<float>>)
GBLAS_FORTRAN_8(dposv_, void, with_info<host_posv<double>>)
GBLAS_FORTRAN_8(cposv_, void, with_info<host_posv<c32>>)
GBLAS_FORTRAN_8(zposv_, void, with_info<host_posv<c64>>)
GBLAS_FORTRAN_6(sgetrf_, void, with_info<host_getrf<float>>)
GBLAS_FORTRAN_6(dgetrf_, void, with_info<host_getrf<double>>)
GBLAS_FORTRAN_6(cgetrf_, void, with_info<host_getrf<c32>>)
GBLAS_FORTRAN_6(zgetrf_, void, with_info<host_getrf<c64>>)
GBLAS_FORTRAN_8(sgesv_, void, with_info<host_gesv<float>>)
GBLAS_FORTRAN_8(dgesv_, void, with_info<host_gesv<double>>)
GBLAS_FORTRAN_8(cgesv_, void, with_info<host_gesv<c32>>)
GBLAS_FORTRAN_8(zgesv_, void, with_info<host_gesv<c64>>)
GBLAS_FORTRAN_8(sgeqrf_, void, with_info<host_geqrf<float>>)
GBLAS_FORTRAN_8(dgeqrf_, void, with_info<host_geqrf<double>>)
GBLAS_FORTRAN_8(cgeqrf_, void, with_info<host_geqrf<c32>>)
GBLAS_FORTRAN_8(zgeqrf_, void, with_info<host_geqrf<c64>>)
}
#pragma GCC visibility pop
// NOLINTEND(misc-definitions-in-headers)

}  // namespace gblas::detail::compat
