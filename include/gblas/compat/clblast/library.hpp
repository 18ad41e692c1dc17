#pragma once

// libgblas_clblast, or clblast.dll: CLBlast's C and C++ interfaces. This defines the library's symbols, so
// only one source file may include it.

// On Windows, these make CLBlast's headers export what they declare.
#define CLBLAST_DLL
#define COMPILING_DLL

#include "gblas/compat/clblast/c_interface.hpp"
#include "gblas/compat/clblast/cpp_interface.hpp"
#include "gblas/compat/clblast/services.hpp"
