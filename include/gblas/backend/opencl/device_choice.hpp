#pragma once

#include <atomic>
#include <charconv>
#include <span>
#include <string>
#include <string_view>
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

/// Adds those of a platform's devices that are not there yet. A driver without its hardware must not hide the
/// other platforms.
inline void add_devices(cl_platform_id platform, std::vector<cl::Device>& found) {
  cl_uint count = 0;
  const cl_int answer = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (answer != CL_SUCCESS && answer != CL_DEVICE_NOT_FOUND)
    log_line("an OpenCL platform is left out: clGetDeviceIDs failed: ", status_name(answer));
  if (answer != CL_SUCCESS || count == 0) return;
  const fixed_list<cl_device_id> ids(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.begin(), nullptr), "clGetDeviceIDs");
  for (cl_device_id id : ids) {
    // A tool that stands in for the loader, as Oclgrind does, gives its own device for any platform.
    bool is_new = true;
    for (const cl::Device& known : found) is_new = is_new && known() != id;
    if (is_new) found.emplace_back(id, false);
  }
}

inline std::vector<cl::Device> all_devices() {
  const platform_list listed = listed_platforms();
  const platform_list& unlisted = unlisted_platforms(listed);
  if (listed.size() + unlisted.size() == 0) {
    fail<unsupported>("no OpenCL platform is installed, or its driver failed to load",
                      is_loader_restricted() ? ", or an OCL_ICD_ or OPENCL_ variable leaves it out" : "",
                      driver_advice);
  }
  std::vector<cl::Device> found;
  for (cl_platform_id platform : listed) add_devices(platform, found);
  for (cl_platform_id platform : unlisted) add_devices(platform, found);
  if (found.empty())
    fail<unsupported>(
        "no OpenCL device: the installed platforms report none, and another's driver may have failed to load",
        driver_advice);
  return found;
}

struct device_rank {
  bool is_gpu = false;
  bool has_own_memory = false;
  cl_ulong size = 0;

  /// A GPU, then one with memory of its own, then the larger.
  [[nodiscard]] bool beats(const device_rank& other) const {
    if (is_gpu != other.is_gpu) return is_gpu;
    return has_own_memory != other.has_own_memory ? has_own_memory : size > other.size;
  }
};

inline device_rank rank_of(cl_device_id device) {
  return {(query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
          query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE,
          cl_ulong{query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)} *
              query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CLOCK_FREQUENCY)};
}

/// The best of `all` that are `wanted` and can run gblas, or the first of them. Throws unsupported, with the
/// reasons, if there is none.
inline cl::Device usable_device(const std::vector<cl::Device>& all, const fixed_list<bool>& wanted,
                                bool takes_first) {
  const cl::Device* best = nullptr;
  device_rank best_rank;
  std::string refusals;
  bool has_refused_gpu = false;
  for (std::size_t position = 0; position < all.size(); ++position) {
    if (!wanted[position]) continue;
    cl_device_id device = all[position]();
    std::string refusal;
    try {
      const std::string objection = objection_to(device);
      const device_rank rank = rank_of(device);
      if (objection.empty()) {
        if (takes_first) return all[position];
        if (best != nullptr && !rank.beats(best_rank)) continue;
        best = &all[position];
        best_rank = rank;
        continue;
      }
      has_refused_gpu = has_refused_gpu || rank.is_gpu;
      refusal = text(" (", device_name(device), "): ", objection);
    } catch (const opencl_error& failure) {
      // One broken driver must not hide the others.
      refusal = text(": ", failure.what());
    }
    refusals += text(refusals.empty() ? "" : "; ", "device ", position, refusal);
  }
  if (best == nullptr)
    fail<unsupported>(takes_first ? "GBLAS_DEVICE names no device that" : "no OpenCL device",
                      " can run gblas: ", refusals);
  static std::atomic<bool> has_warned = false;
  const bool loses_gpu = has_refused_gpu && !best_rank.is_gpu;
  if (!refusals.empty() && ((loses_gpu && !has_warned.exchange(true)) || environment_flag("GBLAS_LOG")))
    log_line("passing over ", refusals);
  return *best;
}

/// Which of `names` are meant by `wish`: an index, or else a part of a name in either case.
inline fixed_list<bool> find_devices(std::span<const std::string> names, std::string_view wish) {
  fixed_list<bool> found(names.size());
  int64_t index = 0;
  const char* const end = wish.data() + wish.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the end
  const auto parsed = std::from_chars(wish.data(), end, index);
  const bool is_number = parsed.ec == std::errc{} && parsed.ptr == end && wish.front() != '-';
  if (is_number && static_cast<std::size_t>(index) < names.size()) {
    found[static_cast<std::size_t>(index)] = true;
    return found;
  }

  // "4090" is a part of a name, but "1" is a wrong index even if some name has that digit.
  const bool may_be_name = !is_number || wish.size() >= 3;
  bool has_any = false;
  std::string choices;
  for (std::size_t position = 0; position < names.size(); ++position) {
    const std::string_view name = names[position];
    for (std::size_t start = 0; may_be_name && start < name.size(); ++start) {
      if (is_keyword(name.substr(start, wish.size()), wish)) has_any = found[position] = true;
    }
    choices += text(position == 0 ? "" : ", ", position, " (", name, ")");
  }
  if (!has_any) fail("GBLAS_DEVICE is \"", wish, "\", which matches no device; the devices are ", choices);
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
    const fixed_list<bool> wanted(all.size());
    for (bool& one : wanted) one = true;
    return usable_device(all, wanted, false);
  }
  const fixed_list<std::string> names(all.size());
  for (std::size_t position = 0; position < all.size(); ++position)
    names[position] = name_or_fault(all[position]());
  return usable_device(all, find_devices({names.begin(), names.size()}, wish), true);
}

}  // namespace gblas::detail
