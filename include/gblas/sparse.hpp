#pragma once

// Sparse matrices: views, owners, checking, plans, products and triangular solves.

#include "gblas/core/hide_macros.inc"

#include "gblas/routines/sparse/check.hpp"
#include "gblas/routines/sparse/diagonal.hpp"
#include "gblas/routines/sparse/download.hpp"
#include "gblas/routines/sparse/multiply.hpp"
#include "gblas/routines/sparse/plan.hpp"
#include "gblas/routines/sparse/solve.hpp"
#include "gblas/runtime/temporary_owners.hpp"
#include "gblas/views/adaptors.hpp"

#include "gblas/core/restore_macros.inc"
