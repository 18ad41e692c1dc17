#pragma once

// Vector routines, with the queue, owners and views that they need.

#include "gblas/core/hide_macros.inc"

#include "gblas/routines/level1/batch_reductions.hpp"
#include "gblas/routines/level1/divide.hpp"
#include "gblas/routines/level1/elementwise.hpp"
#include "gblas/routines/level1/reductions.hpp"
#include "gblas/routines/level1/rotations.hpp"
#include "gblas/routines/level1/searches.hpp"
#include "gblas/routines/level1/wrong_calls.hpp"
#include "gblas/runtime/async_transfer.hpp"
#include "gblas/runtime/owners.hpp"
#include "gblas/runtime/printing.hpp"
#include "gblas/runtime/temporary_owners.hpp"
#include "gblas/views/adaptors.hpp"

#include "gblas/core/restore_macros.inc"
