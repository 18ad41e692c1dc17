#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "gblas/backend/cuda/context.hpp"
#include "gblas/backend/cuda/rewrite.hpp"
#include "gblas/backend/memory.hpp"
#include "gblas/backend/opencl/device_needs.hpp"
#include "gblas/backend/opencl/program_cache.hpp"

namespace gblas::detail {

/// A CUDA device's kernels. The OpenCL driver of the same card compiles them, and both back ends share their
/// PTX in the disk cache. Modules are never unloaded, since a caller's graph may hold their functions.
class cuda_modules final : public program_table {
 public:
  cuda_modules(const cuda_context& context, cl_device_id compiler, int capability)
      : context_(context), compiler_(compiler), capability_(capability) {}

  /// An OpenCL context takes half a gibibyte of the card, and tenths of a second to make. One is made at the
  /// first compilation, and lasts while any of these do.
  std::shared_ptr<void> hold_compiler() {
    const std::lock_guard lock{mutex_};
    std::shared_ptr<void> held = opencl_context_.lock();
    if (!held) opencl_context_ = held = std::shared_ptr<void>{new cl::Context};
    return held;
  }

 private:
  void* load_cached(const kernel_variant& variant, bool logs) override try {
    const disk_cache disk;
    const std::string ptx = disk.is_usable() ? disk.load(disk_key(variant, compiler_)) : "";
    return ptx.empty() ? nullptr : load(variant, ptx);
  } catch (const build_error& failure) {
    if (logs) log_line("the driver refuses a cached program: ", failure.what());
    return nullptr;
  }

  void* compile(const kernel_variant& variant, bool logs) override {
    const std::string ptx = compile_to_ptx(variant);
    void* const function = load(variant, ptx);
    if (const disk_cache disk; disk.is_usable()) disk.store(disk_key(variant, compiler_), ptx, logs);
    return function;
  }

  [[nodiscard]] std::string options_of(const kernel_variant& variant) const override {
    return build_options(variant, compiler_);
  }

  std::string compile_to_ptx(const kernel_variant& variant) {
    const side_work_scope scope{context_};
    const std::shared_ptr<void> held = hold_compiler();
    cl::Context& opencl = *static_cast<cl::Context*>(held.get());
    if (const std::lock_guard lock{mutex_}; opencl() == nullptr)
      opencl = create_context(cl::Device{compiler_, true});
    return ptx_of(opencl(), compiler_, variant);
  }

  /// Returns the kernel's function.
  [[nodiscard]] void* load(const kernel_variant& variant, const std::string& opencl_ptx) const {
    const side_work_scope scope{context_};
    const std::string ptx = ptx_for_cuda(opencl_ptx, capability_);
    char log[4096]{};
    cu::jit_option options[]{cu::jit_option::error_log, cu::jit_option::error_log_bytes,
                             cu::jit_option::most_registers};
    // Numbers go in place of pointers.
    const auto number = [](std::size_t value) { return device_pointer{value}.get(); };
    void* values[]{log, number(sizeof log - 1), number(static_cast<std::size_t>(variant.register_limit))};
    cu::handle module = nullptr;
    const cu::status code = context_.driver.load_module.unchecked(
        &module, ptx.c_str(), variant.register_limit > 0 ? 3 : 2, options, values);
    if (code == cu::invalid_ptx || (code != 0 && *log != '\0'))
      throw build_error(text("CUDA refuses the kernel ", variant.source->name, ": ", cu::describe(code)),
                        log);
    if (code != 0) cu::raise(code, context_.driver.load_module.name);
    cu::handle function = nullptr;
    context_.driver.find_function(&function, module, variant.source->name);
    return function;
  }

  cuda_context context_;
  cl_device_id compiler_;
  int capability_;
  std::mutex mutex_;
  std::weak_ptr<void> opencl_context_;
};

}  // namespace gblas::detail
