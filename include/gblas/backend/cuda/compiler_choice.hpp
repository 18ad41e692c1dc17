#pragma once

// CUDA's devices, and which OpenCL device is the same card.

#include <cstring>
#include <limits>
#include <string>

#include "gblas/backend/cuda/api.hpp"
#include "gblas/backend/opencl/device_choice.hpp"

namespace gblas::detail {

/// The device that GBLAS_DEVICE names as "cuda:1", or as "cuda" for the first. Else -1.
inline int wished_cuda_device() {
  const std::string_view wish = trimmed(environment("GBLAS_DEVICE"));
  std::string_view number = wish;
  if (!is_keyword(trimmed(take_until(number, ":")), "cuda")) return -1;
  if (wish.find(':') == std::string_view::npos) return 0;
  const int64_t ordinal = whole_number("the number after \"cuda:\" in GBLAS_DEVICE", trimmed(number));
  return static_cast<int>(std::min<int64_t>(ordinal, std::numeric_limits<int>::max()));
}

inline int count_cuda_devices() {
  const cu::driver& driver = cu::loaded_driver();
  int count = 0;
  if (const cu::status code = driver.init.unchecked(0); code != 0)
    fail<unsupported>("the CUDA driver offers no device: cuInit failed: ", cu::describe(code));
  driver.count_devices(&count);
  if (count == 0) fail<unsupported>("the CUDA driver offers no device");
  return count;
}

inline int cuda_device_handle(int ordinal) {
  const int count = count_cuda_devices();
  if (ordinal < 0 || ordinal >= count)
    fail("there is no CUDA device ", ordinal, ": they are 0 to ", count - 1);
  int device = 0;
  cu::loaded_driver().get_device(&device, ordinal);
  return device;
}

inline std::string cuda_device_name(int ordinal) {
  char name[256]{};
  cu::loaded_driver().device_name(name, sizeof name - 1, cuda_device_handle(ordinal));
  return name;
}

/// The OpenCL device with the CUDA device's UUID, or else one with its name, whose compiler is the same.
inline cl_device_id compiler_for(int ordinal) {
  const std::string name = cuda_device_name(ordinal);
  char uuid[16]{};
  cu::loaded_driver().device_uuid(uuid, cuda_device_handle(ordinal));
  const platform_list listed = listed_platforms();
  std::vector<cl::Device> candidates;
  for (const platform_list* platforms : {&listed, &unlisted_platforms(listed)}) {
    for (cl_platform_id platform : *platforms) {
      if (is_nvidia_platform(platform)) add_devices(platform, candidates);
    }
  }
  cl_device_id namesake = nullptr;
  for (const cl::Device& candidate : candidates) {
    constexpr cl_device_info device_uuid = 0x106A;
    char own[sizeof uuid]{};
    if (clGetDeviceInfo(candidate(), device_uuid, sizeof own, own, nullptr) == CL_SUCCESS &&
        std::memcmp(own, uuid, sizeof uuid) == 0)
      return candidate();
    if (namesake == nullptr && device_name(candidate()) == name) namesake = candidate();
  }
  if (namesake != nullptr) return namesake;
  fail<unsupported>("CUDA device ", ordinal, " (", name,
                    ") has no NVIDIA OpenCL compiler, which gblas needs for its kernels: ",
                    !candidates.empty()      ? "OpenCL lists other NVIDIA devices, but not this one"
                    : is_loader_restricted() ? "an OCL_ICD_ or OPENCL_ variable may leave it out"
                                             : "libnvidia-opencl is missing, as on WSL2 and Jetson");
}

}  // namespace gblas::detail
