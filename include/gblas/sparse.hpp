#pragma once

// Sparse matrices: views, owners, checking and products.

#include "gblas/core/hide_macros.inc"

#include "gblas/routines/sparse/check.hpp"
#include "gblas/routines/sparse/multiply.hpp"
#include "gblas/runtime/temporary_owners.hpp"
#include "gblas/views/adaptors.hpp"

#include "gblas/core/restore_macros.inc"
