#pragma once

// All of gblas but the Eigen transfers, which are in <gblas/eigen.hpp>.

#include "gblas/level3.hpp"
