#pragma once

#include <vector>

#include "gblas/backend/opencl/api.hpp"
#include "gblas/core/linkage.hpp"

namespace gblas {

/// Every device of every platform, in the order that GBLAS_DEVICE counts them.
/// Throws unsupported if there is none.
std::vector<cl::Device> devices();

/// The device that GBLAS_DEVICE names, else the best GPU, else the best other device. Those that cannot run
/// gblas are passed over. Throws unsupported, with the reasons, if none is left. For cuda:0, it is that card
/// under OpenCL.
cl::Device default_device();

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/backend/cuda/compiler_choice.hpp"
#include "gblas/backend/opencl/device_choice.hpp"

GBLAS_ENTRY std::vector<cl::Device> gblas::devices() { return detail::all_devices(); }
GBLAS_ENTRY cl::Device gblas::default_device() {
  const int ordinal = detail::wished_cuda_device();
  return ordinal >= 0 ? cl::Device{detail::compiler_for(ordinal), true} : detail::chosen_device();
}
#endif
