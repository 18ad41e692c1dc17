#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "gblas/backend/device_facts.hpp"
#include "gblas/backend/disk_cache.hpp"
#include "gblas/backend/opencl/retarget.hpp"
#include "gblas/core/environment.hpp"

namespace gblas::detail {

/// The programs built for one device of one context. Queues share it, and it dies with the last of them.
class program_cache {
 public:
  program_cache(cl_context context, cl_device_id device) : context_(context, true), device_(device) {}

  static std::shared_ptr<program_cache> shared_by(cl_context context, cl_device_id device) {
    struct registry {
      std::mutex mutex;
      std::vector<std::weak_ptr<program_cache>> caches;
    };
    // Never destroyed, so that queues may be made while statics die. It holds no OpenCL object, and a second
    // copy in another shared library costs only a second compilation.
    static registry& all = *new registry;
    const std::lock_guard lock{all.mutex};
    std::weak_ptr<program_cache>* vacant = nullptr;
    for (std::weak_ptr<program_cache>& known : all.caches) {
      std::shared_ptr<program_cache> cache = known.lock();
      if (!cache) vacant = &known;
      if (cache && cache->context_() == context && cache->device_ == device) return cache;
    }
    auto cache = std::make_shared<program_cache>(context, device);
    (vacant != nullptr ? *vacant : all.caches.emplace_back()) = cache;
    return cache;
  }

  /// Builds the program on its first use. Threads wait only for the program that they need.
  cl_program get(const kernel_key& key, bool logs) {
    entry& found = entry_for(key);
    const std::lock_guard lock{found.mutex};
    if (found.program() == nullptr) {
      const auto start = std::chrono::steady_clock::now();
      const char* how = nullptr;
      found.program = load_or_build(key, logs, how);
      const auto taken = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds{1};
      if (logs) log_line(how, key.source->name, " in ", taken, " ms: ", build_options(key));
    }
    return found.program();
  }

  /// What `examine` returned when it first ran for `subject` on this device: a fault, or nothing.
  template <class Examine>
  std::string verdict(int subject, Examine&& examine) {
    const std::lock_guard lock{verdict_mutex_};
    std::optional<std::string>& known = verdicts_.at(static_cast<std::size_t>(subject));
    if (!known) known = examine();
    return *known;
  }

 private:
  struct entry {
    std::mutex mutex;
    cl::Program program;
  };

  /// Everything that the binary depends on.
  [[nodiscard]] std::string disk_key(const kernel_key& key) const {
    std::uint64_t source = checksum(key.source->name);
    for (const std::string_view fragment : key.source->fragments) source = checksum(fragment, source);
    const auto about = [&](cl_device_info name) { return query_text(clGetDeviceInfo, device_, name) + "|"; };
    return text("gblas 1|", about(CL_DEVICE_NAME), about(CL_DEVICE_VERSION), about(CL_DRIVER_VERSION),
                key.source->name, "|", source, "|", build_options(key));
  }

  /// Sets `how` to what it did.
  cl::Program load_or_build(const kernel_key& key, bool logs, const char*& how) const {
    const std::string name = disk_.is_usable() ? disk_key(key) : "";
    try {
      how = "loaded ";
      if (const std::string binary = name.empty() ? "" : disk_.load(name); !binary.empty())
        return build_from_binary(context_(), device_, key, binary);
    } catch (const error& failure) {
      if (logs) log_line("the driver refuses a cached program: ", failure.what());
    }
    how = "compiled ";
    cl::Program program =
        (key.source->needs_retargeting ? build_retargeted : build_from_source)(context_(), device_, key);
    if (!name.empty()) disk_.store(name, binary_of(program), logs);
    return program;
  }

  entry& entry_for(const kernel_key& key) {
    const std::lock_guard lock{mutex_};
    return entries_[key];
  }

  cl::Context context_;
  cl_device_id device_;
  disk_cache disk_;
  std::mutex verdict_mutex_;
  std::array<std::optional<std::string>, 64> verdicts_;
  std::mutex mutex_;
  std::unordered_map<kernel_key, entry, kernel_key_hash> entries_;
};

/// One queue's kernel objects. They are not shared, because setting their arguments is not thread-safe.
class kernel_table {
 public:
  kernel_table(cl_context context, cl_device_id device, const device_facts& facts, bool logs)
      : programs_(program_cache::shared_by(context, device)), device_(device), facts_(facts), logs_(logs) {}

  /// Null during a rehearsal.
  cl_kernel get(const kernel_key& key) {
    if (wanted != nullptr) {
      if (!has(key) && std::find(wanted->begin(), wanted->end(), key) == wanted->end())
        wanted->push_back(key);
      return nullptr;
    }
    cl::Kernel& kernel = kernels_[key];
    if (kernel() == nullptr) kernel = make(key);
    return kernel();
  }

  [[nodiscard]] bool has(const kernel_key& key) const {
    const auto known = kernels_.find(key);
    return known != kernels_.end() && known->second() != nullptr;
  }

  [[nodiscard]] program_cache& programs() const { return *programs_; }

  /// Where a rehearsal gathers the kernels that are not built yet.
  std::vector<kernel_key>* wanted = nullptr;
  /// The tuner's chance to stop between the compilations of one call, by throwing.
  std::function<void()> before_build;

 private:
  /// Only the built kernel knows how much local memory the driver has added to its own.
  [[nodiscard]] cl::Kernel make(const kernel_key& key) const {
    if (before_build) before_build();
    auto kernel =
        create<cl::Kernel>("clCreateKernel", clCreateKernel, programs_->get(key, logs_), key.source->name);
    cl_ulong bytes = 0;
    check(
        clGetKernelWorkGroupInfo(kernel(), device_, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr),
        "clGetKernelWorkGroupInfo");
    if (static_cast<int64_t>(bytes) > facts_.local_bytes && !has_large_static_arrays(facts_)) {
      throw build_error(text("the kernel ", key.source->name, " takes ", bytes,
                             " bytes of local memory, but the device has ", facts_.local_bytes),
                        "");
    }
    return kernel;
  }

  std::shared_ptr<program_cache> programs_;
  cl_device_id device_;
  const device_facts& facts_;
  bool logs_;
  std::unordered_map<kernel_key, cl::Kernel, kernel_key_hash> kernels_;
};

}  // namespace gblas::detail
