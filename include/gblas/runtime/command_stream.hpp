#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "gblas/backend/opencl/aligned_copies.hpp"
#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/integer.hpp"

namespace gblas::detail {

/// Keeps gblas's commands in order, also on an out-of-order queue, and times them on request.
class command_stream {
 public:
  explicit command_stream(cl::CommandQueue queue)
      : queue_(std::move(queue)),
        properties_(
            query<cl_command_queue_properties>(clGetCommandQueueInfo, queue_(), CL_QUEUE_PROPERTIES)) {}

  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  /// check_buffer() lists them.
  [[nodiscard]] aligned_copies& misaligned_buffers() const { return misaligned_; }

  /// Calls a clEnqueue* function with the queue, `arguments` and a wait list. Returns the command's event.
  template <class Function, class... Arguments>
  cl::Event enqueue_with_event(std::string_view call, Function function, Arguments... arguments) {
    const bool waits = is_out_of_order() && last_() != nullptr;
    cl::Event done;
    check(function(queue_(), arguments..., waits ? 1 : 0, waits ? &last_() : nullptr, &done()), call);
    if (is_watching_ && first_() == nullptr) first_ = done;
    last_ = done;
    return done;
  }

  /// Likewise, but with no event where none is needed: one adds a third to the cost of a launch.
  template <class Function, class... Arguments>
  void enqueue(std::string_view call, Function function, Arguments... arguments) {
    if (is_out_of_order() || is_watching_) {
      enqueue_with_event(call, function, arguments...);
    } else {
      check(function(queue_(), arguments..., 0, nullptr, nullptr), call);
    }
  }

  template <class... Arguments>
  void launch(cl_kernel kernel, int64_t groups, int group_size, const Arguments&... arguments) {
    if (kernel == nullptr) return;  // It is a rehearsal.
    cl_uint position = 0;
    (set_argument(kernel, position++, arguments), ...);
    const auto local = static_cast<std::size_t>(group_size);
    const std::size_t global = static_cast<std::size_t>(groups) * local;
    enqueue("clEnqueueNDRangeKernel", clEnqueueNDRangeKernel, kernel, 1U, nullptr, &global, &local);
    if (!misaligned_.empty()) misaligned_.write_back(range_copier{*this});
  }

  void wait_for(std::span<const cl_event> events) {
    if (events.empty()) return;  // An empty list would mean every earlier command.
    check(clEnqueueBarrierWithWaitList(queue_(), static_cast<cl_uint>(events.size()), events.data(), nullptr),
          "clEnqueueBarrierWithWaitList");
  }

  cl::Event record() {
    cl::Event done;
    check(clEnqueueMarkerWithWaitList(queue_(), 0, nullptr, &done()), "clEnqueueMarkerWithWaitList");
    flush();  // Another queue may wait for the event only once it has been submitted.
    return done;
  }

  /// The event of the last command that `work` enqueues, which completes after the others. Unlike a marker's,
  /// its profile is that of real work.
  template <class Work>
  cl::Event last_event_of(Work&& work) {
    watch(std::forward<Work>(work));
    if (first_() == nullptr) return record();
    flush();
    return last_;
  }

  void flush() { check(clFlush(queue_()), "clFlush"); }
  void finish() { check(clFinish(queue_()), "clFinish"); }

  template <class Work>
  std::chrono::nanoseconds time(Work&& work) {
    if ((properties_ & CL_QUEUE_PROFILING_ENABLE) == 0) {
      fail<unsupported>("device_time: the queue does not profile; make it with {.profiling = true}");
    }
    if (is_watching_) fail("device_time: this queue is already being timed");
    watch(std::forward<Work>(work));
    if (first_() == nullptr) return {};
    check(clWaitForEvents(1, &last_()), "clWaitForEvents");
    return std::chrono::nanoseconds{
        query<cl_ulong>(clGetEventProfilingInfo, last_(), CL_PROFILING_COMMAND_END) -
        query<cl_ulong>(clGetEventProfilingInfo, first_(), CL_PROFILING_COMMAND_START)};
  }

 private:
  struct range_copier {
    void operator()(cl_mem from, cl_mem to, aligned_copies::byte_range bytes) const {
      stream.enqueue("clEnqueueCopyBuffer", clEnqueueCopyBuffer, from, to, bytes.start, bytes.start,
                     bytes.end - bytes.start);
    }

    command_stream& stream;
  };

  template <class Argument>
  void set_argument(cl_kernel kernel, cl_uint position, const Argument& argument) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): buffers are pointers
    check(clSetKernelArg(kernel, position, sizeof(Argument), &argument), "clSetKernelArg");
  }

  void set_argument(cl_kernel kernel, cl_uint position, cl_mem buffer) {
    if (!misaligned_.empty()) buffer = misaligned_.argument_for(buffer, range_copier{*this});
    set_argument<cl_mem>(kernel, position, buffer);
  }

  /// Leaves the events of `work`'s first and last commands in first_ and last_. With none, first_ is null.
  template <class Work>
  void watch(Work&& work) {
    first_ = cl::Event{};
    is_watching_ = true;
    try {
      std::forward<Work>(work)();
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
  mutable aligned_copies misaligned_;
};

}  // namespace gblas::detail
