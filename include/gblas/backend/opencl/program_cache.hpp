#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "gblas/backend/disk_cache.hpp"
#include "gblas/backend/opencl/retarget.hpp"
#include "gblas/core/callback.hpp"
#include "gblas/core/environment.hpp"

namespace gblas::detail {

/// The programs built for one device of one context. Queues share it, and it dies with the last of them.
class program_cache {
 public:
  program_cache(cl_context context, cl_device_id device) : context_(context, true), device_(device) {}

  static std::shared_ptr<program_cache> shared_by(cl_context context, cl_device_id device) {
    struct registry {
      std::mutex mutex;
      linked_list<std::weak_ptr<program_cache>> caches;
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
    std::shared_ptr<program_cache> cache{new program_cache{context, device}};
    (vacant != nullptr ? *vacant : all.caches.add()) = cache;
    return cache;
  }

  /// Builds the program on its first use. Threads wait only for the program that they need.
  cl_program get(const kernel_variant& variant, bool logs) {
    entry& found = entry_for(variant);
    const std::lock_guard lock{found.mutex};
    if (found.program() == nullptr) {
      const auto start = std::chrono::steady_clock::now();
      const char* how = nullptr;
      found.program = load_or_build(variant, logs, how);
      const auto taken = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds{1};
      if (logs) log_line(how, variant.source->name, " in ", taken, " ms: ", build_options(variant, device_));
    }
    return found.program();
  }

  /// How many programs had to be compiled, because no cache of gblas's held them.
  [[nodiscard]] int compilations() const { return compilations_; }

  std::string verdict(int subject, callback<std::string()> examine) {
    const std::lock_guard lock{verdict_mutex_};
    for (const known_verdict& known : verdicts_) {
      if (known.subject == subject) return known.fault;
    }
    known_verdict found{subject, examine()};
    verdicts_.add() = found;
    return found.fault;
  }

 private:
  struct known_verdict {
    int subject;
    std::string fault;
  };

  struct entry {
    kernel_variant variant;
    std::mutex mutex;
    cl::Program program;
  };

  /// Everything that the binary depends on.
  [[nodiscard]] std::string disk_key(const kernel_variant& variant) const {
    const auto about = [&](cl_device_info name) { return query_text(clGetDeviceInfo, device_, name) + "|"; };
    return text("gblas 1|", about(CL_DEVICE_NAME), about(CL_DEVICE_VERSION), about(CL_DRIVER_VERSION),
                variant.source->name, "|", checksum(code_of(*variant.source)), "|",
                build_options(variant, device_));
  }

  /// Sets `how` to what it did.
  cl::Program load_or_build(const kernel_variant& variant, bool logs, const char*& how) {
    const std::string name = disk_.is_usable() ? disk_key(variant) : "";
    try {
      how = "loaded ";
      if (const std::string binary = name.empty() ? "" : disk_.load(name); !binary.empty())
        return build_from_binary(context_(), device_, variant, binary);
    } catch (const error& failure) {
      if (logs) log_line("the driver refuses a cached program: ", failure.what());
    }
    how = "compiled ";
    ++compilations_;
    cl::Program program = variant.source->needs_retargeting ? build_retargeted(context_(), device_, variant)
                                                            : build_from_source(context_(), device_, variant);
    if (!name.empty()) disk_.store(name, binary_of(program), logs);
    return program;
  }

  entry& entry_for(const kernel_variant& variant) {
    const std::lock_guard lock{mutex_};
    for (entry& known : entries_) {
      if (known.variant == variant) return known;
    }
    entry& added = entries_.add();
    added.variant = variant;
    return added;
  }

  cl::Context context_;
  cl_device_id device_;
  disk_cache disk_;
  std::atomic<int> compilations_ = 0;
  std::mutex verdict_mutex_;
  linked_list<known_verdict> verdicts_;
  std::mutex mutex_;
  linked_list<entry> entries_;
};

}  // namespace gblas::detail
