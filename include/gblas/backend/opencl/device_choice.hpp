#pragma once

#include <algorithm>
#include <atomic>
#include <charconv>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gblas/backend/opencl/device_needs.hpp"
#include "gblas/backend/opencl/platforms.hpp"
#include "gblas/core/environment.hpp"

namespace gblas::detail {

/// A loader leaves out a driver that fails to load, and says nothing.
inline constexpr const char* driver_advice =
    ". Install the GPU's OpenCL driver, or PoCL to run on the CPU. To see why an installed driver fails to "
    "load, run "
#ifdef _WIN32
    "with OCL_ICD_ENABLE_TRACE=1";
#else
    "`ldd -r` on the library that its file in /etc/OpenCL/vendors names, or run this program with "
    "LD_DEBUG=libs";
#endif

inline std::vector<cl::Device> all_devices() {
  const std::vector<cl_platform_id> platforms = all_platforms();
  if (platforms.empty()) {
    fail<unsupported>("no OpenCL platform is installed, or its driver failed to load",
                      is_loader_restricted() ? ", or an OCL_ICD_ or OPENCL_ variable leaves it out" : "",
                      driver_advice);
  }

  std::vector<cl::Device> found;
  for (cl_platform_id platform : platforms) {
    cl_uint count = 0;
    // A driver without its hardware must not hide the other platforms.
    const cl_int answer = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (answer != CL_SUCCESS && answer != CL_DEVICE_NOT_FOUND)
      log_line("an OpenCL platform is left out: clGetDeviceIDs failed: ", status_name(answer));
    if (answer != CL_SUCCESS || count == 0) continue;
    std::vector<cl_device_id> ids(count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "clGetDeviceIDs");
    for (cl_device_id id : ids) {
      // A tool that stands in for the loader, as Oclgrind does, gives its own device for any platform.
      const auto is_same = [&](const cl::Device& known) { return known() == id; };
      if (std::none_of(found.begin(), found.end(), is_same)) found.emplace_back(id, false);
    }
  }
  if (found.empty())
    fail<unsupported>(
        "no OpenCL device: the installed platforms report none, and another's driver may have failed to load",
        driver_advice);
  return found;
}

/// Greater is better: a GPU, then one with memory of its own, then the larger.
inline std::tuple<bool, bool, cl_ulong> device_rank(cl_device_id device) {
  return {(query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
          query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE,
          cl_ulong{query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)} *
              query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CLOCK_FREQUENCY)};
}

/// The best of the `candidates` among `all` that can run gblas, or the first of them. Throws unsupported,
/// with the reasons, if there is none.
inline cl::Device usable_device(const std::vector<cl::Device>& all,
                                const std::vector<std::size_t>& candidates, bool takes_first) {
  std::optional<std::size_t> best;
  std::tuple<bool, bool, cl_ulong> best_rank;
  std::string refusals;
  bool has_refused_gpu = false;
  for (const std::size_t position : candidates) {
    cl_device_id device = all[position]();
    std::string refusal;
    try {
      const std::string objection = objection_to(device);
      const auto rank = device_rank(device);
      if (objection.empty()) {
        if (takes_first) return all[position];
        if (!best || rank > best_rank) std::tie(best, best_rank) = std::pair{position, rank};
        continue;
      }
      has_refused_gpu = has_refused_gpu || std::get<0>(rank);
      refusal = text(" (", device_name(device), "): ", objection);
    } catch (const opencl_error& failure) {
      // One broken driver must not hide the others.
      refusal = text(": ", failure.what());
    }
    refusals += text(refusals.empty() ? "" : "; ", "device ", position, refusal);
  }
  if (!best)
    fail<unsupported>(takes_first ? "GBLAS_DEVICE names no device that" : "no OpenCL device",
                      " can run gblas: ", refusals);
  static std::atomic<bool> has_warned = false;
  const bool loses_gpu = has_refused_gpu && !std::get<0>(best_rank);
  if (!refusals.empty() && ((loses_gpu && !has_warned.exchange(true)) || environment_flag("GBLAS_LOG")))
    log_line("passing over ", refusals);
  return all[*best];
}

/// The positions in `names` that `wish` means: an index, or else a part of a name in either case.
inline std::vector<std::size_t> find_devices(const std::vector<std::string>& names, std::string_view wish) {
  std::size_t position = 0;
  const char* const end = wish.data() + wish.size();
  const auto parsed = std::from_chars(wish.data(), end, position);
  const bool is_number = parsed.ec == std::errc{} && parsed.ptr == end;
  if (is_number && position < names.size()) return {position};

  // "4090" is a part of a name, but "1" is a wrong index even if some name has that digit.
  const bool may_be_name = !is_number || wish.size() >= 3;
  const auto same_letter = [](char a, char b) { return is_keyword({&a, 1}, {&b, 1}); };
  std::vector<std::size_t> found;
  std::string choices;
  for (position = 0; position < names.size(); ++position) {
    const std::string& name = names[position];
    if (may_be_name &&
        std::search(name.begin(), name.end(), wish.begin(), wish.end(), same_letter) != name.end())
      found.push_back(position);
    choices += text(position == 0 ? "" : ", ", position, " (", name, ")");
  }
  if (found.empty())
    fail("GBLAS_DEVICE is \"", wish, "\", which matches no device; the devices are ", choices);
  return found;
}

/// For lists, in which one broken driver must not hide the others.
inline std::string name_or_fault(cl_device_id device) try {
  return device_name(device);
} catch (const opencl_error& failure) {
  return failure.what();
}

inline cl::Device chosen_device() {
  const std::vector<cl::Device> all = all_devices();
  const std::string_view wish = trimmed(environment("GBLAS_DEVICE"));
  if (wish.empty()) {
    std::vector<std::size_t> positions(all.size());
    std::iota(positions.begin(), positions.end(), 0);
    return usable_device(all, positions, false);
  }
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const cl::Device& device : all) names.push_back(name_or_fault(device()));
  return usable_device(all, find_devices(names, wish), true);
}

}  // namespace gblas::detail
