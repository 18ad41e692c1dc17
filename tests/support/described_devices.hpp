#pragma once

// Real GPUs, as their vendors' drivers describe them. None was at hand. Only the extensions that gblas asks
// for are listed, and the sizes of memories are nominal.
//
// AMD: ROCm's "AMD GPU specifications", and LLVM's "User Guide for AMDGPU Backend" for the targets. The
// driver counts RDNA's compute units in pairs, and allows groups of 256. Intel: the products' specifications.
// The IP versions are those that `ocloc ids` prints. Arm and Qualcomm: their drivers' answers, as users have
// published them from clinfo.

#include <string_view>
#include <vector>

#include "gblas/backend/opencl/device_query.hpp"
#include "gblas/core/words.hpp"

namespace test {

struct described_device {
  std::string_view short_name;
  /// For clang's -mcpu or ocloc's -device. Empty where the vendor's compiler is only in its driver.
  std::string_view compiler_target;
  gblas::detail::device_answers answers;
};

inline gblas::detail::device_answers amd_gpu(const char* name, int units, int64_t gibibytes) {
  return {.name = name,
          .extensions = "cl_khr_fp64 cl_khr_fp16 cl_amd_device_attribute_query",
          .vendor_id = 0x1002,
          .compute_units = units,
          .max_group_size = 256,
          .local_bytes = 64 << 10,
          .global_bytes = gibibytes << 30,
          .max_buffer_bytes = (gibibytes << 30) / 100 * 85};
}

struct intel_model {
  const char* name;
  cl_uint ip_version;
  int vector_engines;
  int64_t gibibytes;
  int max_group_size = 1024;
  int local_kibibytes = 64;
  int least_sub_group_size = 8;
  bool has_fp64 = false;
  bool has_matrix_units = false;
};

constexpr cl_uint intel_ip(cl_uint major, cl_uint release, cl_uint revision) {
  return major << 22 | release << 14 | revision;
}

inline gblas::detail::device_answers intel_gpu(const intel_model& model) {
  return {
      .name = model.name,
      .extensions = gblas::detail::text(
          "cl_khr_fp16 cl_intel_subgroups cl_intel_required_subgroup_size cl_intel_device_attribute_query",
          model.has_fp64 ? " cl_khr_fp64" : "",
          model.has_matrix_units ? " cl_intel_subgroup_matrix_multiply_accumulate" : ""),
      .vendor_id = 0x8086,
      .compute_units = model.vector_engines,
      .max_group_size = model.max_group_size,
      .local_bytes = model.local_kibibytes << 10,
      .global_bytes = model.gibibytes << 30,
      .max_buffer_bytes = int64_t{4} << 30,
      .intel_ip_version = model.ip_version,
      .least_sub_group_size = model.least_sub_group_size};
}

inline gblas::detail::device_answers phone_gpu(const char* name, cl_uint vendor_id, int units,
                                               int vector_width) {
  return {.name = name,
          .extensions = "cl_khr_fp16",
          .vendor_id = vendor_id,
          .compute_units = units,
          .max_group_size = 1024,
          .float_vector_width = vector_width,
          .local_bytes = 32 << 10,
          .global_bytes = int64_t{4} << 30,
          .max_buffer_bytes = 1 << 30};
}

inline const std::vector<described_device>& described_devices() {
  static const std::vector<described_device> all{
      {"rdna2", "gfx1030", amd_gpu("gfx1030", 36, 16)},                  // Radeon RX 6800 XT
      {"rdna3", "gfx1100", amd_gpu("gfx1100", 48, 24)},                  // Radeon RX 7900 XTX
      {"rdna4", "gfx1201", amd_gpu("gfx1201", 32, 16)},                  // Radeon RX 9070 XT
      {"cdna2", "gfx90a", amd_gpu("gfx90a:sramecc+:xnack-", 104, 64)},   // Instinct MI210
      {"cdna3", "gfx942", amd_gpu("gfx942:sramecc+:xnack-", 304, 192)},  // Instinct MI300X
      {"xe_lp", "tgllp",
       intel_gpu({.name = "Intel(R) Iris(R) Xe Graphics",
                  .ip_version = intel_ip(12, 0, 0),
                  .vector_engines = 96,
                  .gibibytes = 12,
                  .max_group_size = 512})},
      // Meteor Lake.
      {"xe_lpg", "mtl-h",
       intel_gpu({.name = "Intel(R) Arc(TM) Graphics",
                  .ip_version = intel_ip(12, 71, 4),
                  .vector_engines = 128,
                  .gibibytes = 12,
                  .has_fp64 = true})},
      {"arc_a", "dg2",
       intel_gpu({.name = "Intel(R) Arc(TM) A770 Graphics",
                  .ip_version = intel_ip(12, 55, 8),
                  .vector_engines = 512,
                  .gibibytes = 16,
                  .has_matrix_units = true})},
      {"arc_b", "bmg",
       intel_gpu({.name = "Intel(R) Arc(TM) B580 Graphics",
                  .ip_version = intel_ip(20, 1, 0),
                  .vector_engines = 160,
                  .gibibytes = 12,
                  .local_kibibytes = 128,
                  .least_sub_group_size = 16,
                  .has_fp64 = true,
                  .has_matrix_units = true})},
      {"pvc", "pvc",
       intel_gpu({.name = "Intel(R) Data Center GPU Max 1100",
                  .ip_version = intel_ip(12, 60, 7),
                  .vector_engines = 448,
                  .gibibytes = 48,
                  .local_kibibytes = 128,
                  .least_sub_group_size = 16,
                  .has_fp64 = true,
                  .has_matrix_units = true})},
      {"mali", "", phone_gpu("Mali-G610 r0p0", 0xA8670000, 4, 4)},
      {"adreno", "", phone_gpu("QUALCOMM Adreno(TM) 750", 0x5143, 6, 1)},
  };
  return all;
}

inline const described_device& described(std::string_view short_name) {
  std::string known;
  for (const described_device& device : described_devices()) {
    if (gblas::detail::is_keyword(short_name, device.short_name)) return device;
    known += gblas::detail::text(" ", device.short_name);
  }
  gblas::detail::fail("no device is described as ", gblas::detail::in_quotes(short_name), "; there are",
                      known);
}

}  // namespace test
