#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gblas/backend/opencl/checked.hpp"

namespace gblas::detail {

/// A kernel's text, and the macros that specialise it.
struct kernel_source {
  const char* name;
  std::span<const std::string_view> fragments;
  /// Names, separated by spaces.
  std::string_view macros;
  /// It has instructions that only retarget() can enable.
  bool needs_retargeting = false;
  /// Division and square roots of floats are correctly rounded where the device offers that.
  bool rounds_exactly = false;
};

/// One specialisation of a kernel. Only integers reach the compiler.
struct kernel_key {
  const kernel_source* source = nullptr;
  /// In the order of the source's macros.
  std::array<int, 20> values{};
  /// Registers a work-item may use, for compilers with NVIDIA's options. 0 leaves it to them.
  int register_limit = 0;

  bool operator==(const kernel_key&) const = default;
};

struct kernel_key_hash {
  std::size_t operator()(const kernel_key& key) const noexcept {
    std::size_t hash = std::hash<const void*>{}(key.source);
    // No term waits for another.
    for (std::size_t at = 0; at < key.values.size(); ++at)
      hash += static_cast<std::size_t>(key.values[at]) << (3 * at);
    return hash;
  }
};

inline std::string build_options(const kernel_key& key) {
  std::string options = "-cl-std=CL1.2 -w";
  std::string_view names = key.source->macros;
  for (std::size_t position = 0; !names.empty(); ++position) {
    const std::string_view name = names.substr(0, names.find(' '));
    options += text(" -D", name, "=", key.values.at(position));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  if (key.register_limit > 0) options += text(" -cl-nv-maxrregcount=", key.register_limit);
  return options;
}

inline void compile(const cl::Program& program, cl_device_id device, const kernel_key& key) {
  std::string options = build_options(key);
  if (key.source->rounds_exactly &&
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
    throw build_error(text("the kernel ", key.source->name, " failed to build with ", options),
                      query_text(build_info, program(), CL_PROGRAM_BUILD_LOG));
  }
  check(status, "clBuildProgram");
}

inline cl::Program build_from_source(cl_context context, cl_device_id device, const kernel_key& key) {
  std::vector<const char*> texts;
  std::vector<std::size_t> lengths;
  for (const std::string_view fragment : key.source->fragments) {
    texts.push_back(fragment.data());
    lengths.push_back(fragment.size());
  }
  auto program = create<cl::Program>("clCreateProgramWithSource", clCreateProgramWithSource, context,
                                     static_cast<cl_uint>(texts.size()), texts.data(), lengths.data());
  compile(program, device, key);
  return program;
}

/// Of a program that was built for one device. Drivers differ in whether they list the context's others, with
/// no binary, or leave them out.
inline std::string binary_of(const cl::Program& program) {
  const auto sizes = query_list<std::size_t>(clGetProgramInfo, program(), CL_PROGRAM_BINARY_SIZES);
  const auto built = std::max_element(sizes.begin(), sizes.end());
  if (built == sizes.end()) return {};
  std::string binary(*built, '\0');
  std::vector<char*> targets(sizes.size(), nullptr);
  targets[static_cast<std::size_t>(built - sizes.begin())] = binary.data();
  check(clGetProgramInfo(program(), CL_PROGRAM_BINARIES, targets.size() * sizeof(char*), targets.data(),
                         nullptr),
        "clGetProgramInfo");
  return binary;
}

inline cl::Program build_from_binary(cl_context context, cl_device_id device, const kernel_key& key,
                                     const std::string& binary) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.c_str());
  auto program = create<cl::Program>("clCreateProgramWithBinary", clCreateProgramWithBinary, context, 1U,
                                     &device, &size, &bytes, nullptr);
  compile(program, device, key);
  return program;
}

}  // namespace gblas::detail
