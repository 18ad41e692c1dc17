#pragma once

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/environment.hpp"
#include "gblas/core/libraries.hpp"

namespace gblas::detail {

using platform_list = fixed_list<cl_platform_id>;

/// Those of the drivers that are registered with the ICD loader, and that it could load.
inline platform_list listed_platforms() {
  constexpr cl_int platform_not_found = -1001;
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status != platform_not_found) check(status, "clGetPlatformIDs");
  platform_list platforms(count);
  if (count > 0) check(clGetPlatformIDs(count, platforms.begin(), nullptr), "clGetPlatformIDs");
  return platforms;
}

#ifdef __linux__

/// Asks a driver as the loader would, by cl_khr_icd. Calls on what it returns still go through the loader.
/// The library stays loaded.
inline platform_list platforms_in_library(const char* name) {
  void* const driver = load_library(name);
  if (driver == nullptr) return platform_list{0};
  constexpr const char* entry_name = "clIcdGetPlatformIDsKHR";
  const auto look_up =
      reinterpret_cast<void* (*)(const char*)>(address_in(driver, "clGetExtensionFunctionAddress"));
  void* entry = look_up != nullptr ? look_up(entry_name) : nullptr;
  if (entry == nullptr) entry = address_in(driver, entry_name);
  const auto list = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(entry);
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return platform_list{0};
  platform_list platforms(count);
  if (list(count, platforms.begin(), nullptr) != CL_SUCCESS) return platform_list{0};
  return platforms;
}

#else

inline platform_list platforms_in_library(const char*) { return platform_list{0}; }

#endif

/// Whether the user has told the loader which drivers to take.
inline bool is_loader_restricted() {
  return !environment("OCL_ICD_VENDORS").empty() || !environment("OCL_ICD_FILENAMES").empty() ||
         !environment("OPENCL_VENDOR_PATH").empty();
}

inline constexpr const char* nvidia_library = "libnvidia-opencl.so.1";

/// ocl-icd ignores OCL_ICD_FILENAMES, so the loader may lack a driver that the user listed there.
inline bool may_add_nvidia() {
  const std::string listed = text(":", environment("OCL_ICD_FILENAMES"), ":");
  return !is_loader_restricted() || listed.find(text(":", nvidia_library, ":")) != std::string::npos;
}

inline bool is_nvidia_platform(cl_platform_id platform) try {
  return query_text(clGetPlatformInfo, platform, CL_PLATFORM_VENDOR).starts_with("NVIDIA");
} catch (const opencl_error&) {
  return false;
}

/// NVIDIA's, if its driver is there but not among those `listed`, as in many containers.
inline const platform_list& unlisted_platforms(const platform_list& listed) {
  const auto look = [&] {
    if (!may_add_nvidia()) return platform_list{0};
    for (cl_platform_id platform : listed) {
      if (is_nvidia_platform(platform)) return platform_list{0};
    }
    return platforms_in_library(nvidia_library);
  };
  // Decided once, as the loader's own list is, so that indices never change. Never destroyed, so that queues
  // may be made while statics die.
  static const platform_list& unlisted = *new platform_list{look()};
  return unlisted;
}

}  // namespace gblas::detail
