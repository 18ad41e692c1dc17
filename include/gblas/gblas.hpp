#pragma once

// All of gblas but the Eigen transfers, which are in <gblas/eigen.hpp>.

#include "gblas/extensions.hpp"
#include "gblas/level1.hpp"
#include "gblas/level2.hpp"
#include "gblas/level3.hpp"
