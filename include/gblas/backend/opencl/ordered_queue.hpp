#pragma once

#include <chrono>
#include <span>
#include <string_view>
#include <utility>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/callback.hpp"

namespace gblas::detail {

/// Keeps gblas's commands in order, also on an out-of-order queue, and times them on request.
class ordered_queue {
 public:
  explicit ordered_queue(cl::CommandQueue queue)
      : queue_(std::move(queue)),
        properties_(
            query<cl_command_queue_properties>(clGetCommandQueueInfo, queue_(), CL_QUEUE_PROPERTIES)) {}

  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }

  /// Calls a clEnqueue* function with the queue, `arguments` and a wait list. It makes an event only where
  /// one is needed, as that adds a third to the cost of a launch.
  template <class Function, class... Arguments>
  void enqueue(std::string_view call, bool needs_event, Function function, Arguments... arguments) {
    if (!needs_event && !is_out_of_order() && !is_watching_)
      return check(function(queue_(), arguments..., 0, nullptr, nullptr), call);
    const bool waits = is_out_of_order() && last_() != nullptr;
    cl::Event done;
    check(function(queue_(), arguments..., waits ? 1 : 0, waits ? &last_() : nullptr, &done()), call);
    if (is_watching_ && first_() == nullptr) first_ = done;
    last_ = done;
  }

  /// That of the last command that needed one.
  [[nodiscard]] const cl::Event& last_event() const { return last_; }

  void wait_for(std::span<const cl_event> events) {
    if (events.empty()) return;  // An empty list would mean every earlier command.
    check(clEnqueueBarrierWithWaitList(queue_(), static_cast<cl_uint>(events.size()), events.data(), nullptr),
          "clEnqueueBarrierWithWaitList");
  }

  cl::Event mark() {
    cl::Event done;
    check(clEnqueueMarkerWithWaitList(queue_(), 0, nullptr, &done()), "clEnqueueMarkerWithWaitList");
    flush();  // Another queue may wait for the event only once it has been submitted.
    return done;
  }

  cl::Event last_event_of(callback<void()> work) {
    watch(work);
    if (first_() == nullptr) return mark();
    flush();
    return last_;
  }

  void flush() { check(clFlush(queue_()), "clFlush"); }
  void finish() { check(clFinish(queue_()), "clFinish"); }

  std::chrono::nanoseconds time(callback<void()> work) {
    if ((properties_ & CL_QUEUE_PROFILING_ENABLE) == 0) {
      fail<unsupported>("device_time: the queue does not profile; make it with {.profiling = true}");
    }
    if (is_watching_) fail("device_time: this queue is already being timed");
    watch(work);
    if (first_() == nullptr) return {};
    check(clWaitForEvents(1, &last_()), "clWaitForEvents");
    return std::chrono::nanoseconds{
        query<cl_ulong>(clGetEventProfilingInfo, last_(), CL_PROFILING_COMMAND_END) -
        query<cl_ulong>(clGetEventProfilingInfo, first_(), CL_PROFILING_COMMAND_START)};
  }

 private:
  /// Leaves the events of `work`'s first and last commands in first_ and last_. With none, first_ is null.
  void watch(callback<void()> work) {
    first_ = cl::Event{};
    is_watching_ = true;
    try {
      work();
    } catch (...) {
      is_watching_ = false;
      throw;
    }
    is_watching_ = false;
  }

  [[nodiscard]] bool is_out_of_order() const {
    return (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  }

  cl::CommandQueue queue_;
  cl_command_queue_properties properties_;
  bool is_watching_ = false;
  cl::Event first_;
  cl::Event last_;
};

}  // namespace gblas::detail
