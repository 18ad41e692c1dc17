#pragma once

#include <cstdint>
#include <utility>

#include "gblas/backend/opencl/api.hpp"

namespace gblas::detail {

/// A place in device memory: a buffer, which it does not retain, and a byte offset.
class memory {
 public:
  constexpr memory() = default;
  constexpr memory(cl_mem buffer) : buffer_(buffer) {}
  memory(const cl::Buffer& buffer) : buffer_(buffer()) {}

  [[nodiscard]] memory plus(std::int64_t bytes) const {
    memory later = *this;
    later.offset_ += bytes;
    return later;
  }
  [[nodiscard]] memory start() const { return buffer_; }
  [[nodiscard]] std::int64_t offset() const { return offset_; }

  /// For the OpenCL back end, and for public accessors.
  [[nodiscard]] cl_mem opencl_buffer() const { return buffer_; }

  explicit operator bool() const { return buffer_ != nullptr; }
  bool operator==(const memory&) const = default;

 private:
  cl_mem buffer_ = nullptr;
  std::int64_t offset_ = 0;
};

/// Owns device memory. Commands that were enqueued on it keep it alive until they end.
class allocation {
 public:
  allocation() = default;
  explicit allocation(cl::Buffer buffer) : buffer_(std::move(buffer)) {}

  [[nodiscard]] memory get() const { return buffer_; }
  [[nodiscard]] const cl::Buffer& opencl_buffer() const { return buffer_; }

 private:
  cl::Buffer buffer_;
};

/// What the checks need to know of a user's buffer.
struct memory_facts {
  bool is_in_context = false;
  std::int64_t bytes = 0;
  bool is_readable = true;
  bool is_writable = true;
  /// Where it starts in the allocation that it may share with others through sub-buffers.
  memory origin{};
  /// Not 0 if the driver may use the host's memory where it lies.
  std::uintptr_t host_address = 0;
};

struct byte_range {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

}  // namespace gblas::detail
