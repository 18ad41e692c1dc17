#pragma once

// The only include of CLHPP. gblas uses its classes as handles and makes every fallible call through the C
// interface, because CLHPP's error handling depends on a macro that may differ between translation units.

#if !defined(CL_HPP_TARGET_OPENCL_VERSION) && !defined(CL_HPP_MINIMUM_OPENCL_VERSION)
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif

// Apple has marked all of OpenCL as deprecated.
#if defined(__APPLE__) && !defined(CL_SILENCE_DEPRECATION)
#define CL_SILENCE_DEPRECATION
#endif

#include <CL/opencl.hpp>

// clCreateCommandQueue is the only way to make a queue in OpenCL 1.2. Later targets deprecate it.
#if defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4996)
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

namespace gblas::detail {

inline cl_command_queue create_command_queue(cl_context context, cl_device_id device,
                                             cl_command_queue_properties properties, cl_int* status) {
  return clCreateCommandQueue(context, device, properties, status);
}

}  // namespace gblas::detail

#if defined(_MSC_VER)
#pragma warning(pop)
#else
#pragma GCC diagnostic pop
#endif
