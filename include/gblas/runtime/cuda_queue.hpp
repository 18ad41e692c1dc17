#pragma once

#include <concepts>

#include "gblas/runtime/queue.hpp"

namespace gblas::cuda {

/// A cudaStream_t or CUstream, also as a void*, or none. A null one is CUDA's legacy default stream.
class optional_stream {
 public:
  optional_stream() = default;
  optional_stream(CUstream_st* stream) : stream_(stream), is_given_(true) {}
  template <std::same_as<void> Untyped>
  optional_stream(Untyped* stream) : optional_stream(static_cast<CUstream_st*>(stream)) {}

  [[nodiscard]] CUstream_st* const* get_if() const { return is_given_ ? &stream_ : nullptr; }

 private:
  CUstream_st* stream_ = nullptr;
  bool is_given_ = false;
};

struct queue_options {
  /// As cudaSetDevice() counts them.
  int device = 0;
  /// It must be of that device, and live while the queue is used. Without one, the queue makes its own, which
  /// keeps order with the legacy default stream.
  optional_stream stream{};
  /// Needed by device_time().
  bool profiling = false;
};

/// A queue in the device's primary context. Throws unsupported, with the cause, if there is no CUDA driver,
/// no NVIDIA OpenCL compiler, or the self-check fails.
inline queue make_queue(const queue_options& options = {}) {
  return detail::make_cuda_queue(options.device, options.stream.get_if(), options.profiling);
}

/// The stream that the queue runs on. Throws unsupported for an OpenCL queue.
inline CUstream_st* stream_of(const queue& q) { return detail::cuda_stream_of(q); }

}  // namespace gblas::cuda
