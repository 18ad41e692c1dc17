#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "gblas/runtime/command_stream.hpp"

namespace gblas::detail {

inline cl::Buffer create_buffer(cl_context context, int64_t bytes) {
  return create<cl::Buffer>("clCreateBuffer", clCreateBuffer, context, cl_mem_flags{CL_MEM_READ_WRITE},
                            static_cast<std::size_t>(bytes), nullptr);
}

/// A buffer that successive calls reuse, which is safe because a queue's commands run in order.
class pooled_buffer {
 public:
  /// At least `bytes`, of unspecified content. It doubles as it grows, but not past `limit`.
  cl_mem reserve(cl_context context, int64_t bytes, int64_t limit) {
    if (bytes > bytes_) {
      const int64_t grown = std::max(bytes, std::min(2 * bytes_, limit));
      release();  // OpenCL keeps it alive for the commands already enqueued.
      buffer_ = create_buffer(context, grown);
      bytes_ = grown;
    }
    return buffer_();
  }

  void release() {
    buffer_ = cl::Buffer{};
    bytes_ = 0;
  }

  [[nodiscard]] int64_t bytes() const { return bytes_; }

 private:
  cl::Buffer buffer_;
  int64_t bytes_ = 0;
};

inline cl::Buffer zeroed_buffer(cl_context context, command_stream& stream, int64_t bytes) {
  const cl_uint zero = 0;
  cl::Buffer words = create_buffer(context, bytes);
  stream.enqueue("clEnqueueFillBuffer", clEnqueueFillBuffer, words(), &zero, sizeof zero, std::size_t{0},
                 static_cast<std::size_t>(bytes));
  return words;
}

/// Words that each kernel finds at zero, and leaves at zero.
class zeroed_words {
 public:
  /// `bytes` is the same in every call.
  cl_mem get(cl_context context, command_stream& stream, int64_t bytes) {
    if (buffer_() == nullptr) buffer_ = zeroed_buffer(context, stream, bytes);
    return buffer_();
  }

 private:
  cl::Buffer buffer_;
};

/// Two words whose low bytes kernels raise with atomic_max. Clearing them would cost several launches' time,
/// so each use has a larger stamp in the bytes above.
class stamped_maxima {
 public:
  void renew(cl_context context, command_stream& stream) {
    if (stamp_ == last_stamp) buffer_ = zeroed_buffer(context, stream, 2 * sizeof stamp_);
    stamp_ += 256;
  }

  [[nodiscard]] cl_mem buffer() const { return buffer_(); }
  [[nodiscard]] cl_uint stamp() const { return stamp_; }

 private:
  static constexpr cl_uint last_stamp = 0xFFFFFF00;

  cl::Buffer buffer_;
  cl_uint stamp_ = last_stamp;
};

/// Takes a call's host lists, such as batch offsets, to the device without waiting for it.
class list_uploader {
 public:
  list_uploader() = default;
  list_uploader(const list_uploader&) = delete;
  list_uploader& operator=(const list_uploader&) = delete;

  ~list_uploader() {
    for (const upload& pending : in_flight_) {
      if (pending.done() != nullptr) clWaitForEvents(1, &pending.done());
    }
  }

  /// The buffer holds `words` for the commands enqueued before the next send.
  cl_mem send(cl_context context, command_stream& stream, std::vector<int64_t> words) {
    while (!in_flight_.empty() && is_over(in_flight_.front())) in_flight_.pop_front();
    const std::size_t bytes = words.size() * sizeof(int64_t);
    cl_mem buffer = buffer_.reserve(context, static_cast<int64_t>(bytes), largest_integer);
    upload& next = in_flight_.emplace_back();
    next.words = std::move(words);
    next.done = stream.enqueue_with_event("clEnqueueWriteBuffer", clEnqueueWriteBuffer, buffer,
                                          cl_bool{CL_FALSE}, std::size_t{0}, bytes, next.words.data());
    return buffer;
  }

 private:
  struct upload {
    std::vector<int64_t> words;
    cl::Event done;
  };

  static bool is_over(const upload& sent) {
    return sent.done() == nullptr ||
           query<cl_int>(clGetEventInfo, sent.done(), CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
  }

  pooled_buffer buffer_;
  std::deque<upload> in_flight_;
};

}  // namespace gblas::detail
