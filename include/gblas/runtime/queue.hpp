#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gblas/core/callback.hpp"
#include "gblas/core/enums.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/core/lifetime.hpp"
#include "gblas/runtime/device_choice.hpp"

struct CUstream_st;

namespace gblas {

class queue;

struct queue_options {
  /// Needed by device_time(). It may make launches slower.
  bool profiling = false;
};

namespace detail {

struct queue_state;

inline queue_state& state_of(const queue& q);
/// It takes `state` over.
inline queue queue_with(queue_state* state);

/// On a new stream if `stream` is null.
queue make_cuda_queue(int ordinal, CUstream_st* const* stream, bool profiles);
CUstream_st* cuda_stream_of(const queue& q);
/// Another queue that shares this one's memory and kernels.
queue sibling_of(const queue& q, const queue_options& options = {});
bool is_on_cuda(const queue& q);

cl::Event retained(cl_event handle);
inline cl::Event retained(const cl::Event& given) { return retained(given()); }

}  // namespace detail

/// Where routines run, in the order of their calls. One thread at a time may use a queue.
class queue {
 public:
  /// A new context and queue on default_device(), or a CUDA queue if GBLAS_DEVICE names a device as cuda:0.
  queue() : queue(queue_options{}) {}
  explicit queue(const queue_options& options);

  /// A new context and queue on `device`.
  explicit queue(const cl::Device& device, const queue_options& options = {});

  /// A new queue that shares the buffers and compiled kernels of `context`.
  queue(const cl::Context& context, const cl::Device& device, const queue_options& options = {});

  /// Adopts and retains a queue, which may be out of order.
  explicit queue(const cl::CommandQueue& adopted) : queue(adopted()) {}
  explicit queue(cl_command_queue adopted);

  queue(queue&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  queue& operator=(queue&& other) noexcept {
    queue taken{std::move(other)};
    std::swap(state_, taken.state_);
    return *this;
  }
  ~queue();

  // A CUDA queue throws unsupported for these three, and for events.
  [[nodiscard]] const cl::Context& context() const GBLAS_LIFETIMEBOUND;
  [[nodiscard]] const cl::Device& device() const GBLAS_LIFETIMEBOUND;
  [[nodiscard]] const cl::CommandQueue& command_queue() const GBLAS_LIFETIMEBOUND;
  [[nodiscard]] const std::string& device_name() const GBLAS_LIFETIMEBOUND;

  /// Later calls start only after `events`: a range of cl::Event or cl_event. The host does not wait.
  template <std::ranges::input_range Events = std::initializer_list<cl::Event>>
  void wait_for(const Events& events) {
    // A range may make each event as it is read, and drop it before the next.
    std::vector<cl::Event> kept;
    std::vector<cl_event> raw;
    for (auto next = std::begin(events); next != std::end(events); ++next)
      raw.push_back(kept.emplace_back(detail::retained(*next))());
    wait_for_all(raw);
  }
  void wait_for(const cl::Event& event) { wait_for(event()); }
  void wait_for(cl_event event) { wait_for_all({&event, 1}); }

  /// Later calls start only after those that `other` has been given so far. The host does not wait. Both
  /// queues are on CUDA, or in one OpenCL context.
  void wait_for(queue& other);

  /// Another queue that shares this one's memory and compiled kernels, and whose calls can overlap this
  /// one's.
  [[nodiscard]] queue sibling(const queue_options& options = {}) const {
    return detail::sibling_of(*this, options);
  }

  /// An event that completes when all earlier calls have.
  [[nodiscard]] cl::Event record();

  void flush();
  void finish();

  /// Runs `work`, waits, and returns the device's time from the start of the first command that gblas
  /// enqueued in it to the end of the last. Throws unsupported unless the queue profiles.
  template <std::invocable Work>
  std::chrono::nanoseconds device_time(Work&& work) {
    return time([&] { std::forward<Work>(work)(); });
  }

  /// The most bytes of device memory that this queue keeps for its routines' intermediate results.
  [[nodiscard]] std::int64_t scratch_limit() const;
  void set_scratch_limit(detail::integer bytes);

  /// Of the products whose call gives none, also of those inside other routines.
  [[nodiscard]] gblas::math math() const;
  void set_math(gblas::math mode);

 private:
  friend detail::queue_state& detail::state_of(const queue& q);
  friend queue detail::queue_with(detail::queue_state* state);

  explicit queue(detail::queue_state& state) : state_(&state) {}

  [[nodiscard]] detail::queue_state& state() const {
    if (state_ == nullptr) detail::fail("queue: it was moved from");
    return *state_;
  }

  void wait_for_all(std::span<const cl_event> events);
  std::chrono::nanoseconds time(detail::callback<void()> work);

  /// Owned.
  detail::queue_state* state_ = nullptr;
};

inline detail::queue_state& detail::state_of(const queue& q) { return q.state(); }
inline queue detail::queue_with(queue_state* state) { return queue{*state}; }

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/backend/cuda/self_check.hpp"
#include "gblas/backend/opencl/backend.hpp"
#include "gblas/runtime/queue_state.hpp"

namespace gblas {
namespace detail {

GBLAS_ENTRY cl::Event retained(cl_event handle) {
  check(clRetainEvent(handle), "wait_for: clRetainEvent");
  return cl::Event{handle, false};
}

GBLAS_ENTRY bool is_on_cuda(const queue& q) {
  return dynamic_cast<const cuda_backend*>(state_of(q).device.get()) != nullptr;
}

inline const opencl_backend& opencl_of(const queue& q, const char* member) {
  if (is_on_cuda(q)) fail<unsupported>(member, ": the queue is on CUDA, and has no OpenCL object");
  return static_cast<const opencl_backend&>(*state_of(q).device);
}

GBLAS_ENTRY queue make_cuda_queue(int ordinal, CUstream_st* const* stream, bool profiles) {
  cuda_device& device = checked_cuda_device(ordinal);
  std::unique_ptr<backend> made{stream != nullptr ? new cuda_backend{device, *stream, profiles}
                                                  : new cuda_backend{device, cu::blocking_stream, profiles}};
  return queue_with(new queue_state{std::move(made)});
}

GBLAS_ENTRY CUstream_st* cuda_stream_of(const queue& q) {
  if (!is_on_cuda(q)) fail<unsupported>("stream_of: the queue is on OpenCL, and has no CUDA stream");
  return static_cast<const cuda_backend&>(*state_of(q).device).stream().get();
}

GBLAS_ENTRY queue sibling_of(const queue& q, const queue_options& options) {
  return queue_with(new queue_state{state_of(q).device->sibling(options.profiling)});
}

}  // namespace detail

GBLAS_ENTRY queue::queue(const queue_options& options) {
  const int ordinal = detail::wished_cuda_device();
  *this = ordinal >= 0 ? detail::make_cuda_queue(ordinal, nullptr, options.profiling)
                       : queue{default_device(), options};
}

GBLAS_ENTRY queue::queue(const cl::Device& device, const queue_options& options)
    : queue(detail::create_context(device), device, options) {}

GBLAS_ENTRY queue::queue(const cl::Context& context, const cl::Device& device, const queue_options& options)
    : queue(detail::create_queue(context(), device(), options.profiling)) {}

GBLAS_ENTRY queue::queue(cl_command_queue adopted) {
  if (adopted == nullptr) detail::fail("queue: the command queue to adopt is null");
  detail::require_usable(detail::query<cl_device_id>(clGetCommandQueueInfo, adopted, CL_QUEUE_DEVICE));
  state_ = new detail::queue_state{detail::opencl_backend::on(cl::CommandQueue{adopted, true})};
}

GBLAS_ENTRY queue::~queue() { delete state_; }

GBLAS_ENTRY const cl::Context& queue::context() const {
  return detail::opencl_of(*this, "context").context();
}
GBLAS_ENTRY const cl::Device& queue::device() const { return detail::opencl_of(*this, "device").device(); }
GBLAS_ENTRY const cl::CommandQueue& queue::command_queue() const {
  return detail::opencl_of(*this, "command_queue").command_queue();
}
GBLAS_ENTRY const std::string& queue::device_name() const { return state().facts.name; }

GBLAS_ENTRY void queue::wait_for_all(std::span<const cl_event> events) {
  state().stream.require_no_capture("wait_for");
  state().device->wait_for(events);
}
GBLAS_ENTRY void queue::wait_for(queue& other) {
  for (const queue* one : {this, &other}) one->state().stream.require_no_capture("wait_for");
  const bool is_cuda = detail::is_on_cuda(*this);
  if (is_cuda != detail::is_on_cuda(other))
    detail::fail("wait_for: one queue is on CUDA and the other on OpenCL");
  if (!is_cuda && context()() != other.context()())
    detail::fail("wait_for: the queues are in different contexts");
  state().device->follow(*other.state().device);
}

GBLAS_ENTRY cl::Event queue::record() {
  state().stream.require_no_capture("record");
  return state().device->mark();
}
GBLAS_ENTRY void queue::flush() { state().device->flush(); }
GBLAS_ENTRY void queue::finish() {
  state().stream.require_no_capture("finish");
  state().device->finish();
}
GBLAS_ENTRY std::chrono::nanoseconds queue::time(detail::callback<void()> work) {
  state().stream.require_no_capture("device_time");
  return state().device->time(work);
}

GBLAS_ENTRY std::int64_t queue::scratch_limit() const { return state().scratch.limit(); }

GBLAS_ENTRY void queue::set_scratch_limit(detail::integer bytes) {
  constexpr std::int64_t least = 1 << 20;
  if (bytes < least)
    detail::fail("set_scratch_limit: ", +bytes, " bytes is less than the minimum of ", least);
  state().scratch.set_limit(std::min<std::int64_t>(bytes, state().facts.max_buffer_bytes));
  state().sparse_scratch.release();
}

GBLAS_ENTRY gblas::math queue::math() const { return state().math; }

GBLAS_ENTRY void queue::set_math(gblas::math mode) {
  if (!detail::is_known(mode)) detail::fail("set_math: there is no math number ", static_cast<int>(mode));
  state().math = mode;
}

}  // namespace gblas
#endif
