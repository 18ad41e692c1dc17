#pragma once

// The search for faster parameters. gblas.hpp leaves it out, because it is slow to compile.

#include "gblas/core/hide_macros.inc"

#include "gblas/gblas.hpp"
#include "gblas/tuner/tune.hpp"

#include "gblas/core/restore_macros.inc"
