#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>

#include "gblas/backend/command.hpp"
#include "gblas/backend/device_facts.hpp"
#include "gblas/backend/event.hpp"
#include "gblas/backend/program_table.hpp"
#include "gblas/core/callback.hpp"

namespace gblas::detail {

/// One queue of one device, through some API. Its commands run in order. All that lies above this folder
/// reaches a device through here.
class backend {
 public:
  virtual ~backend() = default;

  [[nodiscard]] virtual device_facts describe() const = 0;
  /// Another queue that shares this one's memory and programs.
  [[nodiscard]] virtual std::unique_ptr<backend> sibling(bool profiles) const = 0;

  [[nodiscard]] virtual allocation allocate(int64_t bytes) = 0;
  /// Host memory, which may outlive the queue. Freeing it waits for the queue's commands.
  [[nodiscard]] virtual std::shared_ptr<void> allocate_pinned(int64_t bytes) = 0;
  /// Takes over memory that the queue has outgrown, if freeing it now would wait for the device.
  virtual void retire(const allocation& /*outgrown*/, int64_t /*bytes*/) {}
  /// A call inspects all its operands before its first launch.
  [[nodiscard]] virtual memory_facts inspect(memory buffer) = 0;
  /// The buffer's elements are not aligned to their size, and this call's kernels need them to be.
  virtual void realign(memory buffer, byte_range cells, bool is_written) = 0;

  [[nodiscard]] virtual program_table& programs() const = 0;
  /// While it lives, compilations share what each would else set up and take down.
  virtual std::shared_ptr<void> hold_compiler() { return {}; }
  /// Any thread may call it. It makes load() quick.
  virtual void compile(const kernel_variant& variant, bool logs) { programs().get(variant, logs); }
  [[nodiscard]] virtual std::unique_ptr<loaded_kernel> load(const kernel_variant& variant, bool logs) = 0;
  /// What `examine` returned when it first ran for `subject` among the siblings.
  virtual std::string verdict(int subject, callback<std::string()> examine) {
    return programs().verdict(subject, examine);
  }

  virtual void run(const launch_command& command) = 0;
  virtual void run(const fill_command& command) = 0;
  virtual void run(const copy_command& command) = 0;
  virtual void run(const read_command& command) = 0;
  virtual void run(const write_command& command) = 0;
  virtual void run(send_command command) = 0;

  /// Tells apart the captures that the caller begins on the queue's CUDA stream. It is 0 outside them.
  virtual std::uint64_t callers_capture() { return 0; }
  /// The memory then lives as long as the caller's graph.
  virtual void keep_in_callers_capture(const allocation& /*used*/) {}

  virtual void wait_for(std::span<const event_handle> events) = 0;
  /// Later commands start only after those that another queue of this back end has been given.
  virtual void follow(backend& other) {
    const event done = other.mark();
    wait_for({&done(), 1});
  }
  /// An event that completes when all earlier commands have.
  virtual event mark() = 0;
  /// The event of the last command that `work` enqueues. Unlike a mark's, its profile is that of real work.
  virtual event last_event_of(callback<void()> work) = 0;
  /// From the start of the first command that `work` enqueues to the end of the last. It waits.
  virtual std::chrono::nanoseconds time(callback<void()> work) = 0;
  virtual void flush() = 0;
  virtual void finish() = 0;
};

}  // namespace gblas::detail
