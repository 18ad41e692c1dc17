#pragma once

// gblas's own include chooses the OpenCL version, so it comes first.
#include "gblas/backend/opencl/api.hpp"

#ifdef _WIN32
#define GBLAS_CLBLAST_EXPORT __declspec(dllexport)
#include <clblast.h>
#include <clblast_c.h>
#else
#define GBLAS_CLBLAST_EXPORT [[gnu::visibility("default")]]
#pragma GCC visibility push(default)
#include <clblast.h>
#include <clblast_c.h>
#pragma GCC visibility pop
#endif
