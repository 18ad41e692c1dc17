#pragma once

#include <string>

#include "gblas/backend/opencl/device_query.hpp"

namespace gblas::detail {

/// Why the device cannot run gblas's kernels, or nothing if it can.
inline std::string objection_to(cl_device_id device) {
  const auto words = [&](cl_device_info name) { return query_text(clGetDeviceInfo, device, name); };
  const auto lacks = [&](cl_device_info name) {
    return query<cl_bool>(clGetDeviceInfo, device, name) == CL_FALSE;
  };
  const std::string version = words(CL_DEVICE_VERSION);
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"))
    return text("it has ", version.substr(0, 10), ", and gblas needs 1.2");
  if (lacks(CL_DEVICE_AVAILABLE)) return "it is not available";
  const bool is_custom =
      (query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CUSTOM) != 0;
  if (is_custom || lacks(CL_DEVICE_COMPILER_AVAILABLE)) return "it has no OpenCL C compiler";
  const std::string language = words(CL_DEVICE_OPENCL_C_VERSION);
  if (language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1"))
    return text("it compiles ", language.substr(0, 12), ", and gblas needs 1.2");
  if (words(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" &&
      words(CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos)
    return "it has the embedded profile without 64-bit integers";
  return "";
}

inline void require_usable(cl_device_id device) {
  if (const std::string objection = objection_to(device); !objection.empty())
    fail<unsupported>(device_name(device), " cannot run gblas: ", objection);
}

inline cl::Context create_context(const cl::Device& device) {
  if (device() == nullptr) fail("queue: the device is null");
  require_usable(device());
  auto* const platform = query<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM);
  const cl_context_properties properties[]{CL_CONTEXT_PLATFORM,
                                           reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(properties, 1, &device(), nullptr, nullptr, &status);
  // A loader refuses a platform that it does not list, but still finds the driver through the device.
  if (status == CL_INVALID_PLATFORM)
    context = clCreateContext(nullptr, 1, &device(), nullptr, nullptr, &status);
  check(status, "clCreateContext");
  return cl::Context{context, false};
}

}  // namespace gblas::detail
