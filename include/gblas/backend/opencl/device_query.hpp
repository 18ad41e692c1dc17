#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "gblas/backend/device_facts.hpp"
#include "gblas/backend/opencl/checked.hpp"

namespace gblas::detail {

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
  std::size_t group_size = query<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto sides = query_list<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  if (sides.size() > 0) group_size = std::min(group_size, sides[0]);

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
