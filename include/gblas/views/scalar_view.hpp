#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "gblas/backend/memory.hpp"
#include "gblas/core/element.hpp"
#include "gblas/core/integer.hpp"

namespace gblas {
namespace detail {

struct view_access {
  template <class View>
  static memory data_of(const View& view) {
    return view.data_;
  }
};

/// What a view's buffer() gives, for any back end.
template <class View>
memory data_of(const View& view) {
  return view_access::data_of(view);
}

}  // namespace detail

/// One value in a buffer. The view does not retain the buffer.
template <detail::storable T>
class scalar_view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  explicit scalar_view(detail::memory buffer, detail::integer offset = 0) : data_(buffer), offset_(offset) {
    if (offset_ < 0) detail::fail("scalar_view: the offset is ", offset_, " but must not be negative");
  }

  template <std::same_as<value_type> Mutable>
    requires std::is_const_v<T>
  scalar_view(const scalar_view<Mutable>& other) : scalar_view(detail::data_of(other), other.offset()) {}

  [[nodiscard]] cl_mem buffer() const { return data_.opencl_buffer(); }
  [[nodiscard]] std::int64_t offset() const { return offset_; }
  [[nodiscard]] scalar_view view() const { return *this; }

 private:
  friend struct detail::view_access;

  detail::memory data_;
  std::int64_t offset_;
};

}  // namespace gblas
