#pragma once

#include "gblas/core/shared.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(map_operation, copy, fill, scale, axpby, hadamard, swap, rotate, rotate_modified);

GBLAS_SHARED_ENUM(scalar_operation, divide, givens, modified_givens, product);

}  // namespace gblas::detail
