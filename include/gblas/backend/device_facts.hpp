#pragma once

#include <string>

#include "gblas/core/environment.hpp"
#include "gblas/core/integer.hpp"

namespace gblas::detail {

enum class vendor { other, nvidia, amd, intel, arm, qualcomm, apple };

/// The AMD and Intel GPUs whose compilers gblas has met, under their vendors' own drivers.
enum class architecture { other, rdna2, rdna3, rdna4, cdna2, cdna3, xe_lp, xe_hpg, xe_hpc, xe2 };

/// All that a plan may know about a device.
struct device_facts {
  std::string name{};
  std::string driver{};
  detail::vendor vendor = vendor::other;
  bool is_cpu = false;
  bool has_fp64 = false;
  int compute_units = 1;
  int max_group_size = 1;
  int float_vector_width = 1;
  int64_t local_bytes = 0;
  int64_t global_bytes = 0;
  int64_t max_buffer_bytes = 0;
  /// Major * 10 + minor where the driver takes NVIDIA's options, else 0.
  int compute_capability = 0;
  detail::architecture architecture = architecture::other;
  /// The work-items that share an instruction of Intel's matrix extension, or 0 without it.
  int intel_matrix_lanes = 0;
  /// These facts are not of the device that runs the kernels, which so must model a vendor's instructions.
  bool is_pretended = false;
  /// A bit for each main loop that has failed, by its number.
  unsigned barred_loops = 0;
  /// GBLAS_PORTABLE clears these.
  bool allows_vendor_loops = true;
  bool allows_chaining = true;
  bool allows_ptx = true;
  /// A CPU whose driver gives each vector lane a work-item, and does not vectorise one work-item's loops.
  bool has_item_per_lane = false;
  /// Groups can be launched in clusters, which share loads. Only CUDA can do that.
  bool has_clusters = false;
  /// A launch can be prepared while the one before it ends. That too needs CUDA.
  bool overlaps_launches = false;
  /// A kernel can reach any allocation from any pointer. Only CUDA promises that.
  bool has_flat_addresses = false;
};

/// Whether kernels should give each work-item a core to itself.
inline bool wants_serial_shapes(const device_facts& device) {
  return device.is_cpu && !device.has_item_per_lane;
}

inline device_facts as_wished(device_facts device) {
  if (environment_flag("GBLAS_PORTABLE"))
    device.allows_ptx = device.allows_chaining = device.allows_vendor_loops = device.overlaps_launches =
        false;
  if (environment_flag("GBLAS_GENERIC")) {
    device.vendor = vendor::other;
    device.architecture = architecture::other;
    device.compute_capability = device.intel_matrix_lanes = 0;
  }
  return device;
}

/// The local memory that a plan may fill. Drivers add some of their own to a kernel's.
inline int64_t local_room(const device_facts& device) { return device.local_bytes - 256; }

/// Hopper is known to take static arrays of far more local memory than it reports.
inline bool has_large_static_arrays(const device_facts& device) { return device.compute_capability == 90; }

/// local_room(), or what such arrays may fill.
inline int64_t static_array_room(const device_facts& device) {
  return has_large_static_arrays(device) ? 224 << 10 : local_room(device);
}

inline bool takes_ptx(const device_facts& device) {
  return device.allows_ptx && device.compute_capability > 0;
}

}  // namespace gblas::detail
