#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gblas/views/scalar_view.hpp"

namespace gblas {

/// Element i is at offset + i * stride, also when the stride is negative.
struct vector_shape {
  detail::integer size = 0;
  detail::integer stride = 1;
  detail::integer offset = 0;
  bool conjugated = false;
};

namespace detail {

/// Where a part of a view starts. A saturated offset must not be kept, as a negative stride could undo it.
inline int64_t start_of_part(std::string_view maker, int64_t offset) {
  if (is_saturated(offset)) fail(maker, ": the view is so large that its offsets overflow 64 bits");
  return offset;
}

}  // namespace detail

/// Evenly spaced elements of a buffer. The view does not retain the buffer.
template <detail::storable T>
class vector_view {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  vector_view(detail::memory buffer, const vector_shape& shape) : data_(buffer), shape_(shape) {
    if (size() < 0) detail::fail("vector_view: the size is ", size(), " but must not be negative");
    if (offset() < 0) detail::fail("vector_view: the offset is ", offset(), " but must not be negative");
    shape_.conjugated = shape.conjugated && complex_element<T>;
  }

  template <std::same_as<value_type> Mutable>
    requires std::is_const_v<T>
  vector_view(const vector_view<Mutable>& other) : vector_view(detail::data_of(other), other.shape()) {}

  [[nodiscard]] cl_mem buffer() const { return data_.opencl_buffer(); }
  [[nodiscard]] const vector_shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t size() const { return shape_.size; }
  [[nodiscard]] std::int64_t stride() const { return shape_.stride; }
  [[nodiscard]] std::int64_t offset() const { return shape_.offset; }
  [[nodiscard]] vector_view view() const { return *this; }

  /// Element `index`, on the device.
  [[nodiscard]] scalar_view<T> operator[](detail::integer index) const {
    if (index < 0 || index >= size()) detail::fail("no element ", +index, " in a vector of ", size());
    if (shape_.conjugated) detail::fail("an element of a conjugated view is not a device scalar");
    return scalar_view<T>{data_,
                          detail::start_of_part("operator[]", detail::advance(offset(), index, stride()))};
  }

  /// `count` elements from element `first` on.
  [[nodiscard]] vector_view segment(detail::integer first, detail::integer count) const {
    if (first < 0 || count < 0 || count > size() - first) {
      detail::fail("segment: ", +count, " elements from ", +first, " do not lie in a vector of ", size());
    }
    vector_shape part = shape_;
    part.size = count;
    if (count > 0) part.offset = detail::start_of_part("segment", detail::advance(offset(), first, stride()));
    return {data_, part};
  }

 private:
  friend struct detail::view_access;

  detail::memory data_;
  vector_shape shape_;
};

}  // namespace gblas
