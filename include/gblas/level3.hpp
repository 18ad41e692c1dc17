#pragma once

// Matrix-matrix routines, with the queue, owners and views that they need.

#include "gblas/core/hide_macros.inc"

#include "gblas/routines/gemm.hpp"
#include "gblas/routines/rank_updates.hpp"
#include "gblas/routines/symmetric_product.hpp"
#include "gblas/routines/triangular_matrix.hpp"
#include "gblas/runtime/owners.hpp"
#include "gblas/runtime/temporary_owners.hpp"
#include "gblas/views/adaptors.hpp"
#include "gblas/views/structures.hpp"

#include "gblas/core/restore_macros.inc"
