#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "gblas/core/lifetime.hpp"
#include "gblas/runtime/device_choice.hpp"
#include "gblas/runtime/queue_state.hpp"

namespace gblas {

class queue;

struct queue_options {
  /// Needed by device_time(). It may make launches slower.
  bool profiling = false;
};

namespace detail {

inline queue_state& state_of(const queue& q);

inline cl::Context create_context(const cl::Device& device) {
  if (device() == nullptr) fail("queue: the device is null");
  require_usable(device());
  auto* const platform = query<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(properties.data(), 1, &device(), nullptr, nullptr, &status);
  // A loader refuses a platform that it does not list, but still finds the driver through the device.
  if (status == CL_INVALID_PLATFORM)
    context = clCreateContext(nullptr, 1, &device(), nullptr, nullptr, &status);
  check(status, "clCreateContext");
  return cl::Context{context, false};
}

inline cl::Event retained(cl_event event) {
  check(clRetainEvent(event), "wait_for: clRetainEvent");
  return cl::Event{event, false};
}
inline cl::Event retained(const cl::Event& event) { return retained(event()); }

}  // namespace detail

/// Where routines run, in the order of their calls. One thread at a time may use a queue.
class queue {
 public:
  /// A new context and queue on default_device().
  queue() : queue(queue_options{}) {}
  explicit queue(const queue_options& options) : queue(default_device(), options) {}

  /// A new context and queue on `device`.
  explicit queue(const cl::Device& device, const queue_options& options = {})
      : queue(detail::create_context(device), device, options) {}

  /// A new queue that shares the buffers and compiled kernels of `context`.
  queue(const cl::Context& context, const cl::Device& device, const queue_options& options = {})
      : queue(detail::create<cl::CommandQueue>("clCreateCommandQueue", detail::create_command_queue,
                                               context(), device(),
                                               options.profiling ? CL_QUEUE_PROFILING_ENABLE : 0U)) {}

  /// Adopts and retains a queue, which may be out of order.
  explicit queue(const cl::CommandQueue& adopted) : queue(adopted()) {}
  explicit queue(cl_command_queue adopted) {
    if (adopted == nullptr) detail::fail("queue: the command queue to adopt is null");
    detail::require_usable(detail::query<cl_device_id>(clGetCommandQueueInfo, adopted, CL_QUEUE_DEVICE));
    state_ = std::make_unique<detail::queue_state>(cl::CommandQueue{adopted, true});
  }

  [[nodiscard]] const cl::Context& context() const GBLAS_LIFETIMEBOUND { return state().context; }
  [[nodiscard]] const cl::Device& device() const GBLAS_LIFETIMEBOUND { return state().device; }
  [[nodiscard]] const cl::CommandQueue& command_queue() const GBLAS_LIFETIMEBOUND {
    return state().stream.queue();
  }
  [[nodiscard]] const std::string& device_name() const GBLAS_LIFETIMEBOUND { return state().facts.name; }

  /// Later calls start only after `events`: a range of cl::Event or cl_event. The host does not wait.
  template <std::ranges::input_range Events = std::initializer_list<cl::Event>>
  void wait_for(const Events& events) {
    // A range may make each event as it is read, and drop it before the next.
    std::vector<cl::Event> kept;
    std::vector<cl_event> raw;
    for (auto next = std::begin(events); next != std::end(events); ++next)
      raw.push_back(kept.emplace_back(detail::retained(*next))());
    state().stream.wait_for(raw);
  }
  void wait_for(const cl::Event& event) { wait_for(event()); }
  void wait_for(cl_event event) { state().stream.wait_for({&event, 1}); }

  /// An event that completes when all earlier calls have.
  [[nodiscard]] cl::Event record() { return state().stream.record(); }

  void flush() { state().stream.flush(); }
  void finish() { state().stream.finish(); }

  /// Runs `work`, waits, and returns the device's time from the start of the first command that gblas
  /// enqueued in it to the end of the last. Throws unsupported unless the queue profiles.
  template <std::invocable Work>
  std::chrono::nanoseconds device_time(Work&& work) {
    return state().stream.time(std::forward<Work>(work));
  }

  /// The most bytes of device memory that this queue keeps for its routines' intermediate results.
  [[nodiscard]] std::int64_t scratch_limit() const { return state().scratch_limit; }

  void set_scratch_limit(detail::integer bytes) {
    constexpr std::int64_t least = 1 << 20;
    if (bytes < least)
      detail::fail("set_scratch_limit: ", +bytes, " bytes is less than the minimum of ", least);
    detail::queue_state& mine = state();
    mine.scratch_limit = std::min<std::int64_t>(bytes, mine.facts.max_buffer_bytes);
    for (detail::pooled_buffer* pool : {&mine.staging, &mine.sparse_scratch, &mine.sparse_copy})
      pool->release();
    if (mine.scratch.bytes() > mine.scratch_limit) mine.scratch.release();
    mine.gemm_plans.clear();
  }

 private:
  friend detail::queue_state& detail::state_of(const queue& q);

  [[nodiscard]] detail::queue_state& state() const {
    if (!state_) detail::fail("queue: it was moved from");
    return *state_;
  }

  std::unique_ptr<detail::queue_state> state_;
};

inline detail::queue_state& detail::state_of(const queue& q) { return q.state(); }

}  // namespace gblas
