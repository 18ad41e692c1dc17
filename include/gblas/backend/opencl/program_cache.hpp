#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "gblas/backend/disk_cache.hpp"
#include "gblas/backend/opencl/retarget.hpp"
#include "gblas/backend/program_table.hpp"

namespace gblas::detail {

/// Everything that a program's binary depends on.
inline std::string disk_key(const kernel_variant& variant, cl_device_id device) {
  const auto about = [&](cl_device_info name) { return query_text(clGetDeviceInfo, device, name) + "|"; };
  return text("gblas 1|", about(CL_DEVICE_NAME), about(CL_DEVICE_VERSION), about(CL_DRIVER_VERSION),
              variant.source->name, "|", checksum(code_of(variant)), "|", build_options(variant, device));
}

/// The programs built for one device of one context. It dies with the last of their queues.
class program_cache final : public program_table {
 public:
  program_cache(cl_context context, cl_device_id device) : context_(context, true), device_(device) {}
  ~program_cache() override {
    for (const entry& known : entries()) {
      if (known.program != nullptr) clReleaseProgram(static_cast<cl_program>(known.program));
    }
  }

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
    // NOLINTNEXTLINE(modernize-make-shared)
    std::shared_ptr<program_cache> cache{new program_cache{context, device}};
    (vacant != nullptr ? *vacant : all.caches.add()) = cache;
    return cache;
  }

 private:
  static void* released(cl::Program program) { return std::exchange(program(), nullptr); }

  void* load_cached(const kernel_variant& variant, bool logs) override {
    const std::string name = disk_.is_usable() ? disk_key(variant, device_) : "";
    try {
      const std::string binary = name.empty() ? "" : disk_.load(name);
      return binary.empty() ? nullptr : released(build_from_binary(context_(), device_, variant, binary));
    } catch (const error& failure) {
      if (logs) log_line("the driver refuses a cached program: ", failure.what());
      return nullptr;
    }
  }

  void* compile(const kernel_variant& variant, bool logs) override {
    cl::Program program =
        variant.source->needs_retargeting
            ? build_from_binary(context_(), device_, variant, ptx_of(context_(), device_, variant))
            : build_from_source(context_(), device_, variant);
    if (disk_.is_usable()) disk_.store(disk_key(variant, device_), binary_of(program), logs);
    return released(std::move(program));
  }

  [[nodiscard]] std::string options_of(const kernel_variant& variant) const override {
    return build_options(variant, device_);
  }

  cl::Context context_;
  cl_device_id device_;
  disk_cache disk_;
};

}  // namespace gblas::detail
