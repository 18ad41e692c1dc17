#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/element.hpp"
#include "gblas/core/integer.hpp"

namespace gblas {

/// One value in a buffer. The view does not retain the buffer.
template <detail::storable T>
class scalar_view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  explicit scalar_view(detail::buffer_handle buffer, detail::integer offset = 0)
      : buffer_(buffer.get()), offset_(offset) {
    if (offset_ < 0) detail::fail("scalar_view: the offset is ", offset_, " but must not be negative");
  }

  template <std::same_as<value_type> Mutable>
    requires std::is_const_v<T>
  scalar_view(const scalar_view<Mutable>& other) : scalar_view(other.buffer(), other.offset()) {}

  [[nodiscard]] cl_mem buffer() const { return buffer_; }
  [[nodiscard]] std::int64_t offset() const { return offset_; }
  [[nodiscard]] scalar_view view() const { return *this; }

 private:
  cl_mem buffer_;
  std::int64_t offset_;
};

}  // namespace gblas
