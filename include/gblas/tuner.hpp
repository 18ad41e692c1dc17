#pragma once

// The search for faster parameters, and verify(). gblas.hpp leaves them out, because they are slow to
// compile.

#include "gblas/core/hide_macros.inc"

#include "gblas/gblas.hpp"
#include "gblas/tuner/tune.hpp"
#include "gblas/verify.hpp"

#include "gblas/core/restore_macros.inc"
