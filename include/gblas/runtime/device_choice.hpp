#pragma once

#include <vector>

#include "gblas/backend/opencl/api.hpp"
#include "gblas/core/linkage.hpp"

namespace gblas {

/// Every device of every platform, in the order that GBLAS_DEVICE counts them.
/// Throws unsupported if there is none.
std::vector<cl::Device> devices();

/// The device that GBLAS_DEVICE names, else the best GPU, else the best other device. Those that cannot run
/// gblas are passed over. Throws unsupported, with the reasons, if none is left.
cl::Device default_device();

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/backend/opencl/device_choice.hpp"

GBLAS_ENTRY std::vector<cl::Device> gblas::devices() { return detail::all_devices(); }
GBLAS_ENTRY cl::Device gblas::default_device() { return detail::chosen_device(); }
#endif
