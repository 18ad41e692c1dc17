#pragma once

// All of gblas but the transfers of dense Eigen objects in <gblas/eigen.hpp>, tune() in <gblas/tuner.hpp>,
// and verify() in <gblas/verify.hpp>.

#include "gblas/core/hide_macros.inc"

#include "gblas/extensions.hpp"
#include "gblas/lapack.hpp"
#include "gblas/level1.hpp"
#include "gblas/level2.hpp"
#include "gblas/level3.hpp"
#include "gblas/sparse.hpp"
#include "gblas/tuner/compile_ahead.hpp"
#include "gblas/tuner/overrides.hpp"

#include "gblas/core/restore_macros.inc"
