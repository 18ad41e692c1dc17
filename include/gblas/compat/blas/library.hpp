#pragma once

// libgblas_blas: the Fortran BLAS and CBLAS, with 32-bit integers, on host pointers. This defines the
// library's symbols, so only one source file may include it.

#include <array>

#include "gblas/compat/blas/cblas.hpp"
#include "gblas/compat/blas/errors.hpp"
#include "gblas/compat/blas/fortran.hpp"
#include "gblas/compat/blas/subroutines.hpp"
#include "gblas/compat/host/forked_driver.hpp"
#include "gblas/compat/host/original_library.hpp"

namespace gblas::detail::compat {

const original_library& original() {  // NOLINT(misc-definitions-in-headers)
  static constexpr std::array files{"libblas.so.3",      "libopenblas.so.0", "libflexiblas.so.3",
                                    "libblis.so.4",      "libmkl_rt.so.2",   "libcblas.so.3",
                                    "blas/libblas.so.3", "libblas.so",       "libopenblas.so",
                                    "libblis.so",        "libmkl_rt.so",     "libsatlas.so.3"};
  static constexpr original_library blas{"BLAS", "GBLAS_HOST_BLAS", "gblas_is_drop_in", files};
  return blas;
}

[[gnu::constructor]] static void watch_forks() { fork_history::start(); }

extern "C" {
/// Tells this library from any other BLAS.
[[gnu::visibility("default")]] int gblas_is_drop_in = 1;  // NOLINT(misc-definitions-in-headers)
}

}  // namespace gblas::detail::compat
