#pragma once

#include <string>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/callback.hpp"
#include "gblas/core/words.hpp"

namespace gblas::detail {

/// Gives `take` the name and value of what a bug report should say, and no plan needs.
inline void list_details(const cl::Device& device, callback<void(std::string_view, std::string_view)> take) {
  auto* const platform = query<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM);
  const auto about = [&](cl_device_info name) { return query_text(clGetDeviceInfo, device(), name); };
  take("vendor", about(CL_DEVICE_VENDOR));
  take("platform", text(query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME), ", ",
                        query_text(clGetPlatformInfo, platform, CL_PLATFORM_VERSION)));
  take("version", about(CL_DEVICE_VERSION));
  take("language", about(CL_DEVICE_OPENCL_C_VERSION));
  take("clock", text(query<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_CLOCK_FREQUENCY), " MHz"));
  take("cache",
       text(query<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) >> 10, " KiB"));
  take("extensions", trimmed(about(CL_DEVICE_EXTENSIONS)));
}

}  // namespace gblas::detail
