#pragma once

// Host memory that a driver moves at the bus's speed, without making the host wait.

#include <cstddef>
#include <memory>

#include "gblas/backend/cuda/backend.hpp"
#include "gblas/backend/opencl/backend.hpp"

namespace gblas::detail {

/// It must not outlive its queue.
class pinned_area {
 public:
  pinned_area(backend& device, std::size_t bytes)
      : cells_(device.allocate_pinned(static_cast<int64_t>(bytes))) {}
  virtual ~pinned_area() = default;

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(cells_.get()); }
  /// These enqueue a copy of its first `bytes`.
  virtual void send(memory to, std::size_t bytes) = 0;
  virtual void fetch(memory from, std::size_t bytes) = 0;
  /// For the last copy.
  virtual void wait() = 0;

 private:
  std::shared_ptr<void> cells_;
};

class opencl_pinned_area final : public pinned_area {
 public:
  opencl_pinned_area(opencl_backend& device, std::size_t bytes)
      : pinned_area(device, bytes), queue_(device.command_queue()()) {}

  void send(memory to, std::size_t bytes) override {
    move("clEnqueueWriteBuffer", clEnqueueWriteBuffer, to, bytes);
  }
  void fetch(memory from, std::size_t bytes) override {
    move("clEnqueueReadBuffer", clEnqueueReadBuffer, from, bytes);
  }

  void wait() override {
    const cl::Event pending = std::exchange(moved_, cl::Event{});
    if (pending() != nullptr) check(clWaitForEvents(1, &pending()), "clWaitForEvents");
  }

 private:
  template <class Transfer>
  void move(std::string_view name, Transfer transfer, memory place, std::size_t bytes) {
    moved_ = cl::Event{};
    check(transfer(queue_, place.opencl_buffer(), CL_FALSE, static_cast<std::size_t>(place.offset()), bytes,
                   data(), 0, nullptr, &moved_()),
          name);
    check(clFlush(queue_), "clFlush");
  }

  cl_command_queue queue_;
  cl::Event moved_;
};

/// Its context must be current when it is made.
class cuda_pinned_area final : public pinned_area {
 public:
  cuda_pinned_area(cuda_backend& device, std::size_t bytes)
      : pinned_area(device, bytes),
        context_(device.device().context),
        stream_(device.stream().get()),
        moved_(context_.driver, cu::untimed_event) {}

  void send(memory to, std::size_t bytes) override {
    const context_scope scope{context_};
    context_.driver.write(to.address(), data(), bytes, stream_);
    context_.driver.record_event(moved_.get(), stream_);
  }

  void fetch(memory from, std::size_t bytes) override {
    const context_scope scope{context_};
    context_.driver.read(data(), from.address(), bytes, stream_);
    context_.driver.record_event(moved_.get(), stream_);
  }

  void wait() override {
    const side_work_scope scope{context_};
    context_.driver.await_event(moved_.get());
  }

 private:
  cuda_context context_;
  cu::stream stream_;
  cuda_event moved_;
};

inline std::unique_ptr<pinned_area> make_pinned_area(backend& device, std::size_t bytes) {
  auto* const on_cuda = dynamic_cast<cuda_backend*>(&device);
  if (on_cuda == nullptr)
    return std::make_unique<opencl_pinned_area>(dynamic_cast<opencl_backend&>(device), bytes);
  const side_work_scope scope{on_cuda->device().context};
  return std::make_unique<cuda_pinned_area>(*on_cuda, bytes);
}

}  // namespace gblas::detail
