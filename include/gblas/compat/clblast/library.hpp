#pragma once

// libgblas_clblast: CLBlast's C and C++ interfaces. This defines the library's symbols, so only one source
// file may include it.

#include "gblas/compat/clblast/c_interface.hpp"
#include "gblas/compat/clblast/cpp_interface.hpp"
#include "gblas/compat/clblast/services.hpp"
