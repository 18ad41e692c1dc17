#pragma once

// Known-answer checks of the device at hand. gblas.hpp leaves them out, because they are slow to compile.

#include "gblas/core/hide_macros.inc"

#include "gblas/gblas.hpp"
#include "gblas/tuner/verify/verify.hpp"

#include "gblas/core/restore_macros.inc"
