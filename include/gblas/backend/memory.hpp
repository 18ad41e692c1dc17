#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

#include "gblas/backend/opencl/api.hpp"
#include "gblas/core/error.hpp"

namespace gblas {

/// CUDA memory on a CUDA queue, and SVM or Intel's USM on an OpenCL queue. It goes wherever a buffer does.
class device_pointer {
 public:
  explicit device_pointer(const void* address) : address_(const_cast<void*>(address)) {}

  /// From a CUdeviceptr.
  template <std::unsigned_integral Address>
    requires(sizeof(Address) == sizeof(void*))
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  explicit device_pointer(Address address) : address_(reinterpret_cast<void*>(address)) {}

  [[nodiscard]] void* get() const { return address_; }

 private:
  void* address_;
};

namespace detail {

/// A place in device memory: a buffer, which it does not retain, or a pointer; and a byte offset.
class memory {
 public:
  constexpr memory() = default;
  constexpr memory(cl_mem buffer) : handle_(buffer) {}
  memory(const cl::Buffer& buffer) : handle_(buffer()) {}
  memory(device_pointer start) : handle_(start.get()), place_(handle_ != nullptr ? pointer_bit : 0) {}

  [[nodiscard]] memory plus(std::int64_t bytes) const {
    memory later = *this;
    later.place_ += bytes * 4;
    return later;
  }
  [[nodiscard]] memory start() const { return plus(-offset()); }
  [[nodiscard]] std::int64_t offset() const { return place_ >> 2; }

  [[nodiscard]] bool is_pointer() const { return (place_ & pointer_bit) != 0; }

  /// Kernels are fastest on memory that starts on 128 bytes, as buffers do. So a pointer's memory is made to
  /// start there, if that is a whole number of elements earlier. Returns that number.
  std::int64_t start_on_line(int element_bytes) {
    if (place_ != pointer_bit || bytes_into_line() % element_bytes != 0) return 0;
    place_ |= on_line_bit;
    return bytes_into_line() / element_bytes;
  }
  /// How far the user's pointer lies after start().
  [[nodiscard]] int lead_bytes() const { return (place_ & on_line_bit) != 0 ? bytes_into_line() : 0; }

  // These are for the back ends, and for public accessors.

  [[nodiscard]] cl_mem opencl_buffer() const {
    if (is_pointer()) fail<unsupported>("buffer: this memory is a device pointer, and has no cl_mem");
    return static_cast<cl_mem>(handle_);
  }
  /// As the user gave it.
  [[nodiscard]] void* pointer() const { return handle_; }
  [[nodiscard]] std::uintptr_t address() const {
    return reinterpret_cast<std::uintptr_t>(handle_) + static_cast<std::uintptr_t>(offset() - lead_bytes());
  }

  explicit operator bool() const { return handle_ != nullptr; }
  bool operator==(const memory&) const = default;

 private:
  static constexpr std::int64_t pointer_bit = 1;
  static constexpr std::int64_t on_line_bit = 2;

  [[nodiscard]] int bytes_into_line() const {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(handle_) % 128);
  }

  void* handle_ = nullptr;
  /// The offset above those two bits. A third word would show in a small call's time.
  std::int64_t place_ = 0;
};

/// Shares the ownership of device memory, which is not freed before the commands on it have ended.
class allocation {
 public:
  allocation() = default;
  explicit allocation(cl::Buffer buffer) : buffer_(std::move(buffer)) {}
  explicit allocation(std::shared_ptr<void> pointer) : pointer_(std::move(pointer)) {}

  [[nodiscard]] memory get() const {
    return pointer_ ? memory{device_pointer{pointer_.get()}} : memory{buffer_};
  }

  [[nodiscard]] const cl::Buffer& opencl_buffer() const {
    if (pointer_)
      fail<unsupported>("buffer: an owner on a CUDA queue has no cl::Buffer; use data() or storage()");
    return buffer_;
  }
  [[nodiscard]] void* pointer() const {
    if (buffer_() != nullptr)
      fail<unsupported>("data: an owner on an OpenCL queue has no address; use buffer() or storage()");
    return pointer_.get();
  }

 private:
  cl::Buffer buffer_;
  std::shared_ptr<void> pointer_;
};

/// What the checks need to know of a user's memory.
struct memory_facts {
  /// Why the queue cannot use it, in words that follow the operand's name.
  const char* refusal = nullptr;
  /// From its start to the end of its buffer or allocation.
  std::int64_t bytes = 0;
  bool is_readable = true;
  bool is_writable = true;
  /// Where it starts in the allocation that it may share with others.
  memory origin{};
  /// Not 0 if the driver may use the host's memory where it lies.
  std::uintptr_t host_address = 0;
};

/// Of a pointer into the allocation of `bytes` at `base`.
inline memory_facts facts_of_pointer(memory place, std::uintptr_t base, std::uint64_t bytes) {
  const auto into = static_cast<std::int64_t>(place.address() - base);
  return {.bytes = static_cast<std::int64_t>(bytes) - into,
          .origin = memory{device_pointer{base}}.plus(into)};
}

struct byte_range {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

}  // namespace detail
}  // namespace gblas
