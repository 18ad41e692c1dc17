#pragma once

#include "gblas/backend/cuda/api.hpp"

namespace gblas::detail {

/// A device's primary context, with the driver.
struct cuda_context {
  const cu::driver& driver;
  cu::handle handle;
};

/// Makes the context the thread's current one, for a scope. It never throws, as destructors use it too:
/// only a driver that is shutting down refuses a retained context.
class context_scope {
 public:
  explicit context_scope(const cuda_context& wanted) : driver_(wanted.driver) {
    cu::handle current = nullptr;
    driver_.current_context.unchecked(&current);
    has_pushed_ = current != wanted.handle && driver_.push_context.unchecked(wanted.handle) == 0;
  }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() {
    cu::handle popped = nullptr;
    if (has_pushed_) driver_.pop_context.unchecked(&popped);
  }

 private:
  const cu::driver& driver_;
  bool has_pushed_;
};

/// The same for work that allocates, loads or waits, and has nothing to do with any stream that is being
/// captured. By default CUDA would refuse it, and spoil that capture.
class side_work_scope {
 public:
  explicit side_work_scope(const cuda_context& wanted) : current_(wanted), driver_(wanted.driver) {
    driver_.exchange_capture_mode.unchecked(&mode_);
  }
  side_work_scope(const side_work_scope&) = delete;
  side_work_scope& operator=(const side_work_scope&) = delete;
  ~side_work_scope() { driver_.exchange_capture_mode.unchecked(&mode_); }

 private:
  context_scope current_;
  const cu::driver& driver_;
  int mode_ = cu::relaxed_capture;
};

/// Its context must be current when it is made.
class cuda_event {
 public:
  cuda_event(const cu::driver& driver, unsigned flags) : driver_(driver) {
    driver.create_event(&handle_, flags);
  }
  cuda_event(const cuda_event&) = delete;
  cuda_event& operator=(const cuda_event&) = delete;
  ~cuda_event() { driver_.destroy_event.unchecked(handle_); }

  [[nodiscard]] cu::handle get() const { return handle_; }

 private:
  const cu::driver& driver_;
  cu::handle handle_ = nullptr;
};

}  // namespace gblas::detail
