#pragma once

// CLBlast, if it is installed, through its C interface. Only gblas-tune's report uses it.

#include <cstddef>
#include <cstdint>
#include <string>

#include "gblas/backend/memory.hpp"
#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/core/libraries.hpp"

namespace gblas::detail {

#if defined(_WIN32)
inline constexpr const char* clblast_names[]{"clblast.dll", "libclblast.dll"};
#elif defined(__APPLE__)
inline constexpr const char* clblast_names[]{"libclblast.1.dylib", "/opt/homebrew/lib/libclblast.1.dylib",
                                             "/usr/local/lib/libclblast.1.dylib"};
#else
inline constexpr const char* clblast_names[]{"libclblast.so.1"};
#endif

/// The library stays loaded.
class installed_clblast {
 public:
  // Its enumerators.
  static constexpr int col_major = 102, not_transposed = 111, transposed = 112, lower = 122;

  /// `commands` is null for a CUDA queue.
  explicit installed_clblast(const cl::CommandQueue* commands)
      : commands_(commands != nullptr ? *commands : cl::CommandQueue{}) {
    if (commands == nullptr) {
      absence_ = "the queue is on CUDA";
      return;
    }
    for (const char* name : clblast_names) library_ = library_ != nullptr ? library_ : load_library(name);
    if (library_ == nullptr) {
      absence_ = "it is not installed";
    } else if (!refuses_empty_tuning()) {
      absence_ = "the library of that name is gblas's drop-in";
    }
  }
  installed_clblast(const installed_clblast&) = delete;
  installed_clblast& operator=(const installed_clblast&) = delete;

  /// Its programs would else be released when statics die, and the driver may be gone by then.
  ~installed_clblast() {
    if (const auto clear = absence_.empty() ? function<>("CLBlastClearCache") : nullptr) clear();
  }

  /// Why it cannot be called, or nothing.
  [[nodiscard]] const std::string& absence() const { return absence_; }

  /// Sizes, offsets and strides must be given as std::size_t, and buffers as memory.
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) {
    const auto routine = function<decltype(passed(arguments))..., cl_command_queue*, cl_event*>(name);
    if (routine == nullptr) fail<error>("it has no ", name);
    if (const int status = routine(passed(arguments)..., &commands_(), nullptr); status != 0)
      fail<error>("status ", status);
  }

 private:
  template <class Value>
  static Value passed(Value value) {
    return value;
  }
  static cl_mem passed(memory buffer) { return buffer.opencl_buffer(); }

  template <class... Parameters>
  [[nodiscard]] auto function(const char* name) const -> int (*)(Parameters...) {
    return reinterpret_cast<int (*)(Parameters...)>(address_in(library_, name));
  }

  /// CLBlast wants all of a kernel's parameters, and changes nothing without them. The drop-in ignores them.
  /// Unlike a name or a symbol, this also finds a drop-in that was preloaded in front of the real library.
  [[nodiscard]] bool refuses_empty_tuning() const {
    constexpr int single_precision = 32;
    const auto tune = function<cl_device_id, const char*, int, std::size_t, const char**, const std::size_t*>(
        "CLBlastOverrideParameters");
    auto* const device = query<cl_device_id>(clGetCommandQueueInfo, commands_(), CL_QUEUE_DEVICE);
    return tune == nullptr || tune(device, "Xaxpy", single_precision, 0, nullptr, nullptr) != 0;
  }

  cl::CommandQueue commands_;
  void* library_ = nullptr;
  std::string absence_;
};

}  // namespace gblas::detail
