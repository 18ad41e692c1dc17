#pragma once

// libgblas_blas: the Fortran BLAS and CBLAS, with 32-bit integers, on host pointers. This defines the
// library's symbols, so only one source file may include it.

#include "gblas/compat/blas/cblas.hpp"
#include "gblas/compat/blas/errors.hpp"
#include "gblas/compat/blas/forked_driver.hpp"
#include "gblas/compat/blas/fortran.hpp"
#include "gblas/compat/blas/subroutines.hpp"

namespace gblas::detail::compat {

[[gnu::constructor]] static void watch_forks() { fork_history::start(); }

extern "C" {
/// Tells this library from any other BLAS.
[[gnu::visibility("default")]] int gblas_is_drop_in = 1;  // NOLINT(misc-definitions-in-headers)
}

}  // namespace gblas::detail::compat
