#pragma once

// Factorisations and the solves that use them, with level 3.

#include "gblas/core/hide_macros.inc"

#include "gblas/level3.hpp"
#include "gblas/routines/lapack/cholesky.hpp"
#include "gblas/routines/lapack/lu.hpp"
#include "gblas/routines/lapack/qr.hpp"
#include "gblas/routines/lapack/wrong_calls.hpp"

#include "gblas/core/restore_macros.inc"
