#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "gblas/core/environment.hpp"
#include "gblas/runtime/retarget.hpp"

namespace gblas::detail {

/// The programs built for one device of one context. Queues share it, and it dies with the last of them.
class program_cache {
 public:
  program_cache(cl_context context, cl_device_id device) : context_(context, true), device_(device) {}

  static std::shared_ptr<program_cache> shared_by(cl_context context, cl_device_id device) {
    struct registry {
      std::mutex mutex;
      std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<program_cache>> caches;
    };
    // Never destroyed, so that queues may be made while statics die. It holds no OpenCL object, and a second
    // copy in another shared library costs only a second compilation.
    static registry& all = *new registry;
    const std::lock_guard lock{all.mutex};
    std::erase_if(all.caches, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<program_cache>& known = all.caches[{context, device}];
    std::shared_ptr<program_cache> cache = known.lock();
    if (!cache) known = cache = std::make_shared<program_cache>(context, device);
    return cache;
  }

  /// Builds the program on its first use. Threads wait only for the program that they need.
  cl_program get(const kernel_key& key, bool logs) {
    entry& found = entry_for(key);
    const std::lock_guard lock{found.mutex};
    if (found.program() == nullptr) {
      const auto start = std::chrono::steady_clock::now();
      found.program =
          (key.source->needs_retargeting ? build_retargeted : build_from_source)(context_(), device_, key);
      const auto taken = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds{1};
      if (logs) log_line("compiled ", key.source->name, " in ", taken, " ms: ", build_options(key));
    }
    return found.program();
  }

  /// What `examine` returned when it first ran for `subject` on this device: a fault, or nothing.
  template <class Examine>
  std::string verdict(int subject, Examine&& examine) {
    const std::lock_guard lock{verdict_mutex_};
    const auto known = verdicts_.find(subject);
    return known != verdicts_.end() ? known->second : verdicts_.emplace(subject, examine()).first->second;
  }

 private:
  struct entry {
    std::mutex mutex;
    cl::Program program;
  };

  entry& entry_for(const kernel_key& key) {
    const std::lock_guard lock{mutex_};
    return entries_[key];
  }

  cl::Context context_;
  cl_device_id device_;
  std::mutex verdict_mutex_;
  std::map<int, std::string> verdicts_;
  std::mutex mutex_;
  std::unordered_map<kernel_key, entry, kernel_key_hash> entries_;
};

/// One queue's kernel objects. They are not shared, because setting their arguments is not thread-safe.
class kernel_table {
 public:
  kernel_table(cl_context context, cl_device_id device, bool logs)
      : programs_(program_cache::shared_by(context, device)), logs_(logs) {}

  cl_kernel get(const kernel_key& key) {
    cl::Kernel& kernel = kernels_[key];
    if (kernel() == nullptr) {
      kernel =
          create<cl::Kernel>("clCreateKernel", clCreateKernel, programs_->get(key, logs_), key.source->name);
    }
    return kernel();
  }

  [[nodiscard]] program_cache& programs() const { return *programs_; }

 private:
  std::shared_ptr<program_cache> programs_;
  bool logs_;
  std::unordered_map<kernel_key, cl::Kernel, kernel_key_hash> kernels_;
};

}  // namespace gblas::detail
