#pragma once

// Matrix-matrix routines, with the queue, owners and views that they need.

#include "gblas/routines/gemm.hpp"
#include "gblas/runtime/owners.hpp"
#include "gblas/views/adaptors.hpp"
