#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>

#include "gblas/compat/host/driver_start.hpp"
#include "gblas/compat/host/forked_driver.hpp"
#include "gblas/compat/host/original_library.hpp"
#include "gblas/compat/host/staged_device.hpp"
#include "gblas/core/environment.hpp"
#include "gblas/core/error.hpp"

namespace gblas::detail::compat {

/// Decides where each call on host pointers runs, and lends the device to one call at a time.
class offload {
 public:
  /// Never destroyed: programs call the BLAS while their statics die, and the driver may be gone by then.
  static offload& instance() {
    static offload& only = *new offload;
    return only;
  }

  /// `products` counts multiplications of floats. A host does some 50 of them while a byte crosses the bus.
  [[nodiscard]] bool repays(double products, double bytes) const {
    return is_forced_ || (products >= 0x1p28 && products >= 50 * bytes);
  }

  void count_forwarded() {
    if (logs_) ++forwarded_;
  }

  /// Returns false if the device failed and `host_can` says that the host can take the call. `work` takes the
  /// device, and a flag to set before it changes the caller's memory.
  template <class Work, class HostCan>
  bool run(const char* symbol, const Work& work, const HostCan& host_can) noexcept {
    bool has_written = false;
    std::unique_lock lock{mutex_, std::defer_lock};
    try {
      claim_opencl();
      lock.lock();
      if (!device_) {
        const driver_start alone;
        device_ = std::make_unique<staged_device>();
      }
      work(*device_, has_written);
      ++on_device_;
      return true;
    } catch (const std::exception& failure) {
      const bool can_forward = !has_written && host_can();
      if (!can_forward || logs_ || !has_warned_.exchange(true)) {
        log_line(symbol, " failed on the device: ", failure.what(),
                 can_forward   ? text("; the host's ", original().name, " takes such calls")
                 : has_written ? "; part of its result is written"
                               : text("; there is no other ", original().name, " to take it"));
      }
      if (!can_forward) std::abort();
      return false;
    }
  }

 private:
  offload() {
    const std::string_view wish = trimmed(environment("GBLAS_OFFLOAD"));
    is_forced_ = is_keyword(wish, "always");
    if (!is_forced_ && !wish.empty() && !is_keyword(wish, "auto"))
      log_line("GBLAS_OFFLOAD is \"", wish, "\", not always or auto; using auto");
    if (logs_) static_cast<void>(std::atexit(report));
  }

  /// Throws in the child of a process that had used OpenCL, through this library or by itself.
  void claim_opencl() {
    constexpr pid_t an_ancestor = -1;
    if (owner_ == 0) owner_ = fork_history::inherits_driver() ? an_ancestor : getpid();
    if (owner_ != getpid()) fail<unsupported>("OpenCL cannot be used after fork()");
  }

  static void report() {
    log_line(original().name, " calls: ", instance().on_device_.load(), " on the device, ",
             instance().forwarded_.load(), " forwarded to the host");
  }

  bool logs_ = environment_flag("GBLAS_LOG");
  bool is_forced_ = false;
  std::atomic<bool> has_warned_ = false;
  std::atomic<int64_t> on_device_ = 0;
  std::atomic<int64_t> forwarded_ = 0;
  std::atomic<pid_t> owner_ = 0;
  std::mutex mutex_;
  std::unique_ptr<staged_device> device_;
};

}  // namespace gblas::detail::compat
