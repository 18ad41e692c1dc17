#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300

#include "exercise.hpp"

bool works_with_clhpp_exceptions() { return multiplies_and_throws_its_own_errors(); }
