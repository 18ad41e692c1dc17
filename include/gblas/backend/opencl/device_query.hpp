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

/// AMD's own drivers, on Linux and Windows, name a device by its compiler's target. Mesa's names start
/// otherwise, and its compiler has none of AMD's built-ins.
inline architecture amd_architecture(std::string_view name) {
  const auto is = [&](const char* target) { return name.starts_with(target); };
  if (is("gfx103")) return architecture::rdna2;
  if (is("gfx110") || is("gfx115")) return architecture::rdna3;
  if (is("gfx120")) return architecture::rdna4;
  if (is("gfx90a")) return architecture::cdna2;
  return is("gfx94") ? architecture::cdna3 : architecture::other;
}

/// The GPUs in Meteor Lake and Arrow Lake have Xe-HPG's vector engines.
inline architecture intel_architecture(cl_uint ip_version) {
  const cl_uint major = ip_version >> 22;
  const cl_uint release = ip_version >> 14 & 0xFF;
  if (major != 12) return major == 20 ? architecture::xe2 : architecture::other;
  if (release <= 10) return architecture::xe_lp;
  return release == 60 || release == 61 ? architecture::xe_hpc : architecture::xe_hpg;
}

/// What a driver says of a device.
struct device_answers {
  std::string name{};
  std::string driver{};
  std::string extensions{};
  cl_uint vendor_id = 0;
  cl_device_type type = CL_DEVICE_TYPE_GPU;
  int compute_units = 1;
  int max_group_size = 1;
  int float_vector_width = 1;
  int64_t local_bytes = 0;
  int64_t global_bytes = 0;
  int64_t max_buffer_bytes = 0;
  // These are 0 without their vendor's extension.
  int compute_capability = 0;
  cl_uint intel_ip_version = 0;
  int least_sub_group_size = 0;

  [[nodiscard]] bool has(const char* extension) const {
    return extensions.find(extension) != std::string::npos;
  }
};

inline device_facts facts_from(const device_answers& device) {
  device_facts facts{.name = device.name,
                     .driver = device.driver,
                     .vendor = vendor_of(device.vendor_id, device.name),
                     .is_cpu = (device.type & CL_DEVICE_TYPE_CPU) != 0,
                     .has_fp64 = device.has("cl_khr_fp64"),
                     .compute_units = device.compute_units,
                     .max_group_size = device.max_group_size,
                     .float_vector_width = device.float_vector_width,
                     .local_bytes = device.local_bytes,
                     .global_bytes = device.global_bytes,
                     .max_buffer_bytes = device.max_buffer_bytes,
                     .compute_capability = device.compute_capability};
  facts.has_item_per_lane = device.name.starts_with("llvmpipe");
  if (facts.is_cpu) return facts;
  if (facts.vendor == vendor::amd) facts.architecture = amd_architecture(device.name);
  if (facts.vendor == vendor::intel) facts.architecture = intel_architecture(device.intel_ip_version);
  // The extension's functions take the device's smallest sub-groups.
  const int lanes = device.least_sub_group_size;
  if (device.has("cl_intel_subgroup_matrix_multiply_accumulate") && (lanes == 8 || lanes == 16))
    facts.intel_matrix_lanes = lanes;
  return facts;
}

inline std::string device_name(cl_device_id device) {
  return query_text(clGetDeviceInfo, device, CL_DEVICE_NAME);
}

inline device_facts query_device(cl_device_id device) {
  const auto word = [&](cl_device_info name) { return query<cl_uint>(clGetDeviceInfo, device, name); };
  const auto number = [&](cl_device_info name) { return static_cast<int>(word(name)); };
  const auto bytes = [&](cl_device_info name) {
    return static_cast<int64_t>(query<cl_ulong>(clGetDeviceInfo, device, name));
  };
  std::size_t group_size = query<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto sides = query_list<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  if (sides.size() > 0) group_size = std::min(group_size, sides[0]);

  device_answers answers{.name = device_name(device),
                         .driver = query_text(clGetDeviceInfo, device, CL_DRIVER_VERSION),
                         .extensions = query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS),
                         .vendor_id = word(CL_DEVICE_VENDOR_ID),
                         .type = query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE),
                         .compute_units = number(CL_DEVICE_MAX_COMPUTE_UNITS),
                         .max_group_size = static_cast<int>(group_size),
                         .float_vector_width = number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
                         .local_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
                         .global_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
                         .max_buffer_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
  if (answers.has("cl_nv_device_attribute_query") && answers.has("cl_nv_compiler_options")) {
    constexpr cl_device_info capability_major = 0x4000;
    constexpr cl_device_info capability_minor = 0x4001;
    answers.compute_capability = 10 * number(capability_major) + number(capability_minor);
  }
  const bool is_gpu = (answers.type & CL_DEVICE_TYPE_GPU) != 0;
  if (is_gpu && answers.has("cl_intel_device_attribute_query")) {
    constexpr cl_device_info ip_version = 0x4250;
    answers.intel_ip_version = word(ip_version);
  }
  if (is_gpu && answers.has("cl_intel_required_subgroup_size")) {
    constexpr cl_device_info sub_group_sizes = 0x4108;
    const auto sizes = query_list<std::size_t>(clGetDeviceInfo, device, sub_group_sizes);
    if (sizes.size() > 0)
      answers.least_sub_group_size = static_cast<int>(*std::min_element(sizes.begin(), sizes.end()));
  }
  return facts_from(answers);
}

}  // namespace gblas::detail
