#pragma once

#include <span>
#include <vector>

#include "gblas/compat/python/array.hpp"

// gblas's views of the last axes of an array that is on a device, and has their form.

namespace gblas::detail::python {

inline int64_t first_element(const array& a, dtype needed) {
  if (a.type != needed)
    a.argument.refuse<type_error>("is ", name_of(a.type), " but must be ", name_of(needed));
  return a.offset / a.element_bytes();
}

inline vector_shape vector_shape_of(const array& a, dtype needed) {
  const axis along = a.cols();
  return {along.size, along.size > 1 ? along.stride / a.element_bytes() : 1, first_element(a, needed),
          a.is_conjugated};
}

inline matrix_shape matrix_shape_of(const array& a, dtype needed, form asked) {
  // A single row or column may have both layouts, and is fastest as one line.
  const bool prefers_rows = asked == form::matrix && a.cols().size > 1;
  const bool is_row_major = prefers_rows ? leading_dimension(a, layout::row_major).has_value()
                                         : !leading_dimension(a, layout::col_major).has_value();
  const layout order = is_row_major ? layout::row_major : layout::col_major;
  return {a.rows().size, a.cols().size,  leading_dimension(a, order).value(), first_element(a, needed),
          order,         a.is_conjugated};
}

/// Each item's distance from the first, in elements and in C's order.
inline std::vector<int64_t> item_offsets(std::span<const axis> batch, int64_t element_bytes) {
  std::vector<int64_t> offsets{0};
  for (const axis& along : batch) {
    std::vector<int64_t> finer;
    finer.reserve(offsets.size() * static_cast<std::size_t>(along.size));
    for (const int64_t start : offsets) {
      for (int64_t index = 0; index < along.size; ++index)
        finer.push_back(start + index * (along.stride / element_bytes));
    }
    offsets = std::move(finer);
  }
  return offsets;
}

template <class T>
scalar_view<T> scalar_of(const array& a) {
  return scalar_view<T>{a.storage, first_element(a, dtype_of<T>)};
}

template <class T>
vector_view<T> vector_of(const array& a) {
  return {a.storage, vector_shape_of(a, dtype_of<T>)};
}

template <class T>
matrix_view<T> matrix_of(const array& a, form asked = form::matrix) {
  return {a.storage, matrix_shape_of(a, dtype_of<T>, asked)};
}

template <class View>
batch_view<View> batch_of(const View& first, std::span<const axis> batch) {
  constexpr int64_t bytes = sizeof(typename View::value_type);
  if (const std::optional<axis> flat = flattened(batch))
    return batched(first, {.count = flat->size, .step = flat->stride / bytes});
  return batched(first, item_offsets(batch, bytes));
}

template <class T>
batch_view<vector_view<T>> vectors_of(const array& a) {
  return batch_of(vector_of<T>(a), a.batch(1));
}

template <class T>
batch_view<matrix_view<T>> matrices_of(const array& a) {
  return batch_of(matrix_of<T>(a), a.batch(2));
}

}  // namespace gblas::detail::python
