#pragma once

#include <cstddef>

#include "gblas/backend/opencl/pointers.hpp"

namespace gblas::detail {

/// A kernel object whose arguments are set for good.
struct prepared_launch {
  cl::Kernel kernel;
  std::size_t global_size;
  std::size_t group_size;
};

/// Launches in a row, under cl_khr_command_buffer. The extension is provisional, so this keeps to the
/// functions that all its versions share, and any refusal only makes the buffer unusable.
class command_buffer {
 public:
  command_buffer(cl_command_queue queue, cl_device_id device) {
    if (!has_extension(device, "cl_khr_command_buffer")) return;
    handle(CL_API_CALL * create)(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*) = nullptr;
    find_extension(create, device, "clCreateCommandBufferKHR");
    find_extension(add_launch_, device, "clCommandNDRangeKernelKHR");
    find_extension(finalize_, device, "clFinalizeCommandBufferKHR");
    find_extension(enqueue_, device, "clEnqueueCommandBufferKHR");
    find_extension(release_, device, "clReleaseCommandBufferKHR");
    if (!create || !add_launch_ || !finalize_ || !enqueue_ || !release_) return;
    // Without simultaneous use, a buffer is refused while its last replay is under way.
    constexpr cl_ulong flags = 0x1293, simultaneous_use = 1;
    const cl_ulong properties[]{flags, simultaneous_use, 0};
    cl_int status = CL_SUCCESS;
    handle_ = create(1, &queue, properties, &status);
    if (status != CL_SUCCESS) handle_ = create(1, &queue, nullptr, &status);
    if (status != CL_SUCCESS) handle_ = nullptr;
  }
  command_buffer(const command_buffer&) = delete;
  command_buffer& operator=(const command_buffer&) = delete;
  ~command_buffer() { drop(); }

  /// After those before it.
  void add(const prepared_launch& launch) {
    const cl_uint before = last_point_;
    const cl_uint waits = std::exchange(is_empty_, false) ? 0 : 1;
    if (is_usable() && add_launch_(handle_, nullptr, nullptr, launch.kernel(), 1, nullptr,
                                   &launch.global_size, &launch.group_size, waits,
                                   waits > 0 ? &before : nullptr, &last_point_, nullptr) != CL_SUCCESS)
      drop();
  }

  void finalize() {
    if (is_usable() && finalize_(handle_) != CL_SUCCESS) drop();
  }

  [[nodiscard]] bool is_usable() const { return handle_ != nullptr; }

  /// Returns false if nothing was enqueued.
  bool try_enqueue(ordered_queue& queue) try {
    const auto on_own_queue = [&](cl_command_queue, cl_uint waits, const cl_event* events, cl_event* done) {
      return enqueue_(0, nullptr, handle_, waits, events, done);
    };
    if (is_usable()) queue.enqueue("clEnqueueCommandBufferKHR", false, on_own_queue);
    return is_usable();
  } catch (const opencl_error& failure) {
    if (failure.code() != CL_INVALID_OPERATION) throw;
    return false;
  }

 private:
  using handle = void*;

  void drop() {
    if (is_usable()) release_(std::exchange(handle_, nullptr));
  }

  handle handle_ = nullptr;
  bool is_empty_ = true;
  cl_uint last_point_ = 0;
  cl_int(CL_API_CALL* add_launch_)(handle, cl_command_queue, const cl_ulong*, cl_kernel, cl_uint,
                                   const std::size_t*, const std::size_t*, const std::size_t*, cl_uint,
                                   const cl_uint*, cl_uint*, void*) = nullptr;
  cl_int(CL_API_CALL* finalize_)(handle) = nullptr;
  cl_int(CL_API_CALL* enqueue_)(cl_uint, cl_command_queue*, handle, cl_uint, const cl_event*,
                                cl_event*) = nullptr;
  cl_int(CL_API_CALL* release_)(handle) = nullptr;
};

}  // namespace gblas::detail
