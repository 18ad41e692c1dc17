#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "gblas/backend/opencl/device_query.hpp"
#include "gblas/kernels/common/kernel.hpp"

namespace gblas::detail {

inline std::string build_options(const kernel_variant& variant) {
  std::string options = text("-cl-std=CL1.2 -w", macros_of(variant));
  if (variant.register_limit > 0) options += text(" -cl-nv-maxrregcount=", variant.register_limit);
  return options;
}

/// With what keeps AMD's and Intel's compilers from spilling. See docs/other-gpus.md.
inline std::string build_options(const kernel_variant& variant, const device_facts& device) {
  std::string options = build_options(variant);
  if (device.vendor == vendor::amd) options += " -DIS_FOR_AMD";
  const bool has_wide_engines =
      device.architecture == architecture::xe_hpc || device.architecture == architecture::xe2;
  // Their compiler would choose 32 even where that spills.
  if (has_wide_engines) options += " -DREQUIRED_SUB_GROUP_SIZE=16";
  if (variant.source->wants_many_registers &&
      (has_wide_engines || device.architecture == architecture::xe_hpg))
    return options + " -cl-intel-256-GRF-per-thread";
  return has_wide_engines ? options + " -cl-intel-enable-auto-large-GRF-mode" : options;
}

/// The device is asked, because a queue's facts may be pretended.
inline std::string build_options(const kernel_variant& variant, cl_device_id device) {
  return build_options(variant, as_wished(query_device(device)));
}

inline void build(const cl::Program& program, cl_device_id device, const kernel_variant& variant,
                  std::string_view more_options = "") {
  std::string options = text(build_options(variant, device), more_options);
  if (variant.source->rounds_exactly &&
      (query<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  const cl_int status = clBuildProgram(program(), 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    const auto build_info = [&](cl_program built, cl_uint name, std::size_t bytes, void* value,
                                std::size_t* needed) {
      return clGetProgramBuildInfo(built, device, name, bytes, value, needed);
    };
    throw build_error(text("the kernel ", variant.source->name, " failed to build with ", options),
                      query_text(build_info, program(), CL_PROGRAM_BUILD_LOG));
  }
  check(status, "clBuildProgram");
}

inline cl::Program build_from_source(cl_context context, cl_device_id device, const kernel_variant& variant,
                                     std::string_view more_options = "") {
  const std::string code = code_of(variant);
  const char* letters = code.c_str();
  const std::size_t length = code.size();
  auto program = create<cl::Program>("clCreateProgramWithSource", clCreateProgramWithSource, context, 1U,
                                     &letters, &length);
  build(program, device, variant, more_options);
  return program;
}

/// Of a program that was built for one device. Drivers differ in whether they list the context's others, with
/// no binary, or leave them out.
inline std::string binary_of(const cl::Program& program) {
  const auto sizes = query_list<std::size_t>(clGetProgramInfo, program(), CL_PROGRAM_BINARY_SIZES);
  const std::size_t* built = std::max_element(sizes.begin(), sizes.end());
  if (built == sizes.end()) return {};
  std::string binary(*built, '\0');
  const fixed_list<char*> targets(sizes.size());
  targets[static_cast<std::size_t>(built - sizes.begin())] = binary.data();
  check(clGetProgramInfo(program(), CL_PROGRAM_BINARIES, targets.size() * sizeof(char*), targets.begin(),
                         nullptr),
        "clGetProgramInfo");
  return binary;
}

inline cl::Program build_from_binary(cl_context context, cl_device_id device, const kernel_variant& variant,
                                     const std::string& binary) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.c_str());
  auto program = create<cl::Program>("clCreateProgramWithBinary", clCreateProgramWithBinary, context, 1U,
                                     &device, &size, &bytes, nullptr);
  build(program, device, variant);
  return program;
}

}  // namespace gblas::detail
