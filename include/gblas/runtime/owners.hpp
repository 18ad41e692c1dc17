#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "gblas/core/lifetime.hpp"
#include "gblas/runtime/transfer.hpp"

namespace gblas {
namespace detail {

/// OpenCL has no empty buffers, so no elements give a null one.
allocation allocate(std::string_view owner, const queue& q, int64_t rows, int64_t cols, int element_bytes);

template <class Host, class T>
concept host_values_for = !eigen_object<Host> && std::ranges::input_range<Host> &&
                          std::convertible_to<std::ranges::range_reference_t<Host>, T>;

/// The range, or a copy of it that upload() takes.
template <class T, class Host>
decltype(auto) contiguous(Host& values) {
  if constexpr (host_range_for<Host&, vector_view<T>>) {
    return values;
  } else {
    std::vector<T> copied;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): a range need not know its size
    for (auto&& value : values) copied.push_back(static_cast<T>(value));
    return copied;
  }
}

/// A buffer with the view of all of it. An owner that was moved from has a null buffer, which routines
/// refuse.
template <template <class> class View, class T>
class owner {
  static_assert(!std::is_const_v<T>, "an owner's elements cannot be const: make the owner const instead");

 public:
  using value_type = T;

  owner(const owner&) = delete;
  owner& operator=(const owner&) = delete;
  owner(owner&&) noexcept = default;
  owner& operator=(owner&&) noexcept = default;
  ~owner() = default;

  /// Its memory on any queue, from which to make other views.
  [[nodiscard]] memory storage() const GBLAS_LIFETIMEBOUND { return data_.get(); }
  /// Its address on a CUDA queue. Throws unsupported on an OpenCL one.
  [[nodiscard]] void* data() const GBLAS_LIFETIMEBOUND { return data_.pointer(); }
  /// Throws unsupported on a CUDA queue.
  [[nodiscard]] const cl::Buffer& buffer() const GBLAS_LIFETIMEBOUND { return data_.opencl_buffer(); }
  [[nodiscard]] View<T> view() GBLAS_LIFETIMEBOUND { return View<T>{data_.get(), shape_}; }
  [[nodiscard]] View<const T> view() const GBLAS_LIFETIMEBOUND { return View<const T>{data_.get(), shape_}; }
  operator View<T>() GBLAS_LIFETIMEBOUND { return view(); }
  operator View<const T>() const GBLAS_LIFETIMEBOUND { return view(); }

 protected:
  using shape_type = std::conditional_t<in_matrix<View<T>>, matrix_shape,
                                        std::conditional_t<in_vector<View<T>>, vector_shape, integer>>;

  owner(allocation data, const shape_type& shape) : data_(std::move(data)), shape_(shape) {}

 private:
  allocation data_;
  shape_type shape_;
};

}  // namespace detail

/// One value in device memory.
template <detail::storable T>
class scalar : public detail::owner<scalar_view, T> {
 public:
  /// It has no memory until another is assigned to it.
  scalar() : scalar::owner({}, 0) {}
  explicit scalar(const queue& q) : scalar::owner(detail::allocate("scalar", q, 1, 1, sizeof(T)), 0) {}
  scalar(queue& q, const T& value) : scalar(q) { upload(q, value, *this); }
};

/// A vector in device memory. Its elements start out unspecified.
template <detail::storable T>
class vector : public detail::owner<vector_view, T> {
 public:
  /// Empty.
  vector() : vector::owner({}, {}) {}
  vector(const queue& q, detail::integer size)
      : vector::owner(detail::allocate("vector", q, size, 1, sizeof(T)), {.size = size}) {}

  /// With the values of a host range.
  template <detail::host_values_for<T> Host>
  vector(queue& q, Host&& values) : vector() {
    auto&& cells = detail::contiguous<T>(values);
    *this = vector{q, std::ranges::size(cells)};
    upload(q, cells, *this);
  }

  [[nodiscard]] scalar_view<T> operator[](detail::integer index) GBLAS_LIFETIMEBOUND {
    return this->view()[index];
  }
  [[nodiscard]] scalar_view<const T> operator[](detail::integer index) const GBLAS_LIFETIMEBOUND {
    return this->view()[index];
  }

  [[nodiscard]] std::int64_t size() const { return this->view().size(); }

  [[nodiscard]] vector_view<T> segment(detail::integer first, detail::integer count) GBLAS_LIFETIMEBOUND {
    return this->view().segment(first, count);
  }
  [[nodiscard]] vector_view<const T> segment(detail::integer first,
                                             detail::integer count) const GBLAS_LIFETIMEBOUND {
    return this->view().segment(first, count);
  }
};

template <std::ranges::input_range Host>
vector(queue&, Host&&) -> vector<std::ranges::range_value_t<Host>>;

/// A matrix in device memory, with no gap between its lines. Its elements start out unspecified.
template <detail::storable T>
class matrix : public detail::owner<matrix_view, T> {
 public:
  /// Empty.
  matrix() : matrix::owner({}, {}) {}
  matrix(const queue& q, detail::integer rows, detail::integer cols,
         gblas::layout order = gblas::layout::col_major)
      : matrix::owner(detail::allocate("matrix", q, rows, cols, sizeof(T)),
                      {.rows = rows, .cols = cols, .layout = order}) {}

  /// With the values of a host range, which are in that layout.
  template <detail::host_values_for<T> Host>
  matrix(queue& q, detail::integer rows, detail::integer cols, Host&& values,
         gblas::layout order = gblas::layout::col_major)
      : matrix(q, rows, cols, order) {
    upload(q, detail::contiguous<T>(values), *this);
  }

  [[nodiscard]] scalar_view<T> operator()(detail::integer row, detail::integer col) GBLAS_LIFETIMEBOUND {
    return this->view()(row, col);
  }
  [[nodiscard]] scalar_view<const T> operator()(detail::integer row,
                                                detail::integer col) const GBLAS_LIFETIMEBOUND {
    return this->view()(row, col);
  }

  [[nodiscard]] std::int64_t rows() const { return this->view().rows(); }
  [[nodiscard]] std::int64_t cols() const { return this->view().cols(); }
  [[nodiscard]] std::int64_t ld() const { return this->view().ld(); }
  [[nodiscard]] gblas::layout layout() const { return this->view().layout(); }

  [[nodiscard]] matrix_view<T> block(detail::integer row, detail::integer col, detail::integer height,
                                     detail::integer width) GBLAS_LIFETIMEBOUND {
    return this->view().block(row, col, height, width);
  }
  [[nodiscard]] matrix_view<const T> block(detail::integer row, detail::integer col, detail::integer height,
                                           detail::integer width) const GBLAS_LIFETIMEBOUND {
    return this->view().block(row, col, height, width);
  }
  [[nodiscard]] vector_view<T> row(detail::integer index) GBLAS_LIFETIMEBOUND {
    return this->view().row(index);
  }
  [[nodiscard]] vector_view<const T> row(detail::integer index) const GBLAS_LIFETIMEBOUND {
    return this->view().row(index);
  }
  [[nodiscard]] vector_view<T> col(detail::integer index) GBLAS_LIFETIMEBOUND {
    return this->view().col(index);
  }
  [[nodiscard]] vector_view<const T> col(detail::integer index) const GBLAS_LIFETIMEBOUND {
    return this->view().col(index);
  }
  [[nodiscard]] vector_view<T> diagonal() GBLAS_LIFETIMEBOUND { return this->view().diagonal(); }
  [[nodiscard]] vector_view<const T> diagonal() const GBLAS_LIFETIMEBOUND { return this->view().diagonal(); }
};

template <std::ranges::input_range Host>
matrix(queue&, detail::integer, detail::integer, Host&&, layout = layout::col_major)
    -> matrix<std::ranges::range_value_t<Host>>;

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/runtime/queue_state.hpp"

namespace gblas::detail {

GBLAS_ENTRY allocation allocate(std::string_view owner, const queue& q, int64_t rows, int64_t cols,
                                int element_bytes) {
  if (rows < 0 || cols < 0) fail(owner, ": the size ", rows, "x", cols, " is negative");
  queue_state& state = state_of(q);
  const int64_t bytes = saturating_multiply(saturating_multiply(rows, cols), element_bytes);
  if (bytes > state.facts.max_buffer_bytes) {
    fail(owner, ": ", rows, "x", cols, " elements of ", element_bytes,
         " bytes are too large an allocation: ", state.facts.name, " allows ", state.facts.max_buffer_bytes,
         " bytes in one buffer");
  }
  return bytes == 0 ? allocation{} : state.stream.allocate(bytes);
}

}  // namespace gblas::detail
#endif
