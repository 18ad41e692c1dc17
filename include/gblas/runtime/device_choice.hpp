#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gblas/core/environment.hpp"
#include "gblas/runtime/device_facts.hpp"

namespace gblas {

/// Every device of every platform, in the order that GBLAS_DEVICE counts them.
/// Throws unsupported if there is none.
inline std::vector<cl::Device> devices() {
  constexpr cl_int platform_not_found = -1001;
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status != platform_not_found) detail::check(status, "clGetPlatformIDs");
  if (count == 0) {
    detail::fail<unsupported>(
        "no OpenCL platform is installed: install the GPU's OpenCL driver, or PoCL to run on the CPU");
  }
  std::vector<cl_platform_id> platforms(count);
  detail::check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

  std::vector<cl::Device> found;
  for (cl_platform_id platform : platforms) {
    // A driver without its hardware must not hide the other platforms.
    const cl_int answer = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (answer != CL_SUCCESS && answer != CL_DEVICE_NOT_FOUND)
      detail::log_line("an OpenCL platform is left out: clGetDeviceIDs failed: ",
                       detail::status_name(answer));
    if (answer != CL_SUCCESS || count == 0) continue;
    std::vector<cl_device_id> ids(count);
    detail::check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "clGetDeviceIDs");
    for (cl_device_id id : ids) found.emplace_back(id, false);
  }
  if (found.empty()) detail::fail<unsupported>("no OpenCL device: the installed platforms report none");
  return found;
}

namespace detail {

/// Greater is better: a GPU, then one with memory of its own, then the larger.
inline std::tuple<bool, bool, cl_ulong> device_rank(cl_device_id device) {
  return {(query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
          query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE,
          cl_ulong{query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)} *
              query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CLOCK_FREQUENCY)};
}

inline std::string_view trimmed(std::string_view words) {
  constexpr std::string_view blanks = " \t\r\n";
  words.remove_prefix(std::min(words.find_first_not_of(blanks), words.size()));
  return words.substr(0, words.find_last_not_of(blanks) + 1);
}

/// The position in `names` that `wish` means: an index, or else a part of a name in either case.
inline std::size_t find_device(const std::vector<std::string>& names, std::string_view wish) {
  std::size_t position = 0;
  const char* const end = wish.data() + wish.size();
  const auto parsed = std::from_chars(wish.data(), end, position);
  const bool is_number = parsed.ec == std::errc{} && parsed.ptr == end;
  if (is_number && position < names.size()) return position;

  // "4090" is a part of a name, but "1" is a wrong index even if some name has that digit.
  const bool may_be_name = !is_number || wish.size() >= 3;
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  std::string choices;
  for (position = 0; position < names.size(); ++position) {
    const std::string& name = names[position];
    if (may_be_name &&
        std::search(name.begin(), name.end(), wish.begin(), wish.end(), same_letter) != name.end()) {
      return position;
    }
    choices += text(position == 0 ? "" : ", ", position, " (", name, ")");
  }
  fail("GBLAS_DEVICE is \"", wish, "\", which matches no device; the devices are ", choices);
}

}  // namespace detail

/// The device that GBLAS_DEVICE names, else the best GPU, else the best other device.
inline cl::Device default_device() {
  const std::vector<cl::Device> all = devices();
  const std::string_view wish = detail::trimmed(detail::environment("GBLAS_DEVICE"));
  if (wish.empty()) {
    return *std::max_element(all.begin(), all.end(), [](const cl::Device& a, const cl::Device& b) {
      return detail::device_rank(a()) < detail::device_rank(b());
    });
  }
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const cl::Device& device : all) names.push_back(detail::device_name(device()));
  return all[detail::find_device(names, wish)];
}

}  // namespace gblas
