#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/element.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/tuning/vendor_defaults.hpp"

namespace gblas::detail {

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
  /// Cleared by GBLAS_PORTABLE, and when the path fails.
  bool allows_mma = true;
  bool allows_wgmma = true;
  bool allows_chaining = true;
  bool allows_ptx = true;
};

/// The local memory that a plan may fill. Drivers add some of their own to a kernel's.
inline int64_t local_room(const device_facts& device) { return device.local_bytes - 256; }

/// Hopper is known to take static arrays of far more local memory than it reports.
inline bool has_large_static_arrays(const device_facts& device) { return device.compute_capability == 90; }

inline bool takes_ptx(const device_facts& device) {
  return device.allows_ptx && device.compute_capability > 0;
}

inline bool has_mma(const device_facts& device, const element_facts& type) {
  // Other cards' tensor cores are no faster in double than their ordinary units, if they have it at all.
  const bool has_fast_fp64 = device.compute_capability == 80 || device.compute_capability == 90;
  return device.allows_mma && device.compute_capability >= 80 &&
         (type.bytes == 2 || (type.needs_fp64 && has_fast_fp64));
}

inline bool has_wgmma(const device_facts& device) {
  return device.allows_wgmma && device.compute_capability == 90;
}

/// Those who have no PCI number are told by the device's name.
inline vendor vendor_of(cl_uint pci_id, std::string_view name) {
  if (name.starts_with("Mali") || name.starts_with("Immortalis")) return vendor::arm;
  if (name.find("Adreno") != std::string_view::npos) return vendor::qualcomm;
  if (name.starts_with("Apple")) return vendor::apple;
  switch (pci_id) {
    case 0x10DE:
      return vendor::nvidia;
    case 0x1002:
      return vendor::amd;
    case 0x8086:
      return vendor::intel;
    default:
      return vendor::other;
  }
}

inline std::string device_name(cl_device_id device) {
  return query_text(clGetDeviceInfo, device, CL_DEVICE_NAME);
}

inline device_facts query_device(cl_device_id device) {
  const auto number = [&](cl_device_info name) {
    return static_cast<int>(query<cl_uint>(clGetDeviceInfo, device, name));
  };
  const auto bytes = [&](cl_device_info name) {
    return static_cast<int64_t>(query<cl_ulong>(clGetDeviceInfo, device, name));
  };
  const std::string extensions = query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  const auto has = [&](const char* extension) { return extensions.find(extension) != std::string::npos; };
  const auto type = query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE);
  const std::size_t group_size =
      std::min(query<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
               query_list<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0));

  device_facts facts{
      .name = device_name(device),
      .driver = query_text(clGetDeviceInfo, device, CL_DRIVER_VERSION),
      .vendor = vendor_of(query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID), device_name(device)),
      .is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0,
      .has_fp64 = has("cl_khr_fp64"),
      .compute_units = number(CL_DEVICE_MAX_COMPUTE_UNITS),
      .max_group_size = static_cast<int>(group_size),
      .float_vector_width = number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
      .local_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
      .global_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_buffer_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
  if (has("cl_nv_device_attribute_query") && has("cl_nv_compiler_options")) {
    constexpr cl_device_info capability_major = 0x4000;
    constexpr cl_device_info capability_minor = 0x4001;
    facts.compute_capability = 10 * number(capability_major) + number(capability_minor);
  }
  return facts;
}

}  // namespace gblas::detail
