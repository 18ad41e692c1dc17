#pragma once

#include "gblas/core/shared.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(reduction, dot, wide_dot, sum, absolute_sum, norm, largest_magnitude, smallest_magnitude,
                  largest, smallest);

}  // namespace gblas::detail
