#pragma once

// gblas's own include chooses the OpenCL version, so it comes first.
#include "gblas/backend/opencl/api.hpp"

#pragma GCC visibility push(default)
#include <clblast.h>
#include <clblast_c.h>
#pragma GCC visibility pop
