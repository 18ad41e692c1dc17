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
  virtual ~pinned_area() = default;

  [[nodiscard]] virtual std::byte* data() const = 0;
  /// These enqueue a copy of its first `bytes`.
  virtual void send(memory to, std::size_t bytes) = 0;
  virtual void fetch(memory from, std::size_t bytes) = 0;
  /// For the last copy.
  virtual void wait() = 0;
};

/// A buffer that stays mapped.
class opencl_pinned_area final : public pinned_area {
 public:
  opencl_pinned_area(const opencl_backend& device, std::size_t bytes)
      : queue_(device.command_queue()()),
        owner_(create<cl::Buffer>("clCreateBuffer", clCreateBuffer, device.context()(),
                                  cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, bytes, nullptr)) {
    cl_int status = CL_SUCCESS;
    data_ = clEnqueueMapBuffer(queue_, owner_(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                               nullptr, &status);
    check(status, "clEnqueueMapBuffer");
  }

  [[nodiscard]] std::byte* data() const override { return static_cast<std::byte*>(data_); }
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
                   data_, 0, nullptr, &moved_()),
          name);
    check(clFlush(queue_), "clFlush");
  }

  cl_command_queue queue_;
  cl::Buffer owner_;
  void* data_ = nullptr;
  cl::Event moved_;
};

/// Its context must be current when it is made.
class cuda_pinned_area final : public pinned_area {
 public:
  cuda_pinned_area(const cuda_backend& device, std::size_t bytes)
      : context_(device.device().context),
        stream_(device.stream().get()),
        moved_(context_.driver, cu::untimed_event) {
    context_.driver.allocate_pinned(&data_, bytes);
  }
  ~cuda_pinned_area() override {
    const side_work_scope scope{context_};
    context_.driver.release_pinned.unchecked(data_);
  }

  [[nodiscard]] std::byte* data() const override { return static_cast<std::byte*>(data_); }

  void send(memory to, std::size_t bytes) override {
    const context_scope scope{context_};
    context_.driver.write(to.address(), data_, bytes, stream_);
    context_.driver.record_event(moved_.get(), stream_);
  }

  void fetch(memory from, std::size_t bytes) override {
    const context_scope scope{context_};
    context_.driver.read(data_, from.address(), bytes, stream_);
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
  void* data_ = nullptr;
};

inline std::unique_ptr<pinned_area> make_pinned_area(const backend& device, std::size_t bytes) {
  const auto* const on_cuda = dynamic_cast<const cuda_backend*>(&device);
  if (on_cuda == nullptr)
    return std::make_unique<opencl_pinned_area>(dynamic_cast<const opencl_backend&>(device), bytes);
  const side_work_scope scope{on_cuda->device().context};
  return std::make_unique<cuda_pinned_area>(*on_cuda, bytes);
}

}  // namespace gblas::detail
