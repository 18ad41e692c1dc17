#pragma once

// Sparse matrices: views, owners, checking and products.
#include "gblas/routines/sparse_check.hpp"
#include "gblas/routines/sparse_multiply.hpp"
#include "gblas/views/adaptors.hpp"
