#pragma once

// Matrix copies and convolutions, with the queue, owners and views that they need.

#include "gblas/core/hide_macros.inc"

#include "gblas/routines/extensions/convolution.hpp"
#include "gblas/routines/extensions/omatcopy.hpp"
#include "gblas/runtime/owners.hpp"
#include "gblas/runtime/temporary_owners.hpp"
#include "gblas/views/adaptors.hpp"

#include "gblas/core/restore_macros.inc"
