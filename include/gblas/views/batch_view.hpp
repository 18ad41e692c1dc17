#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <utility>
#include <vector>

#include "gblas/views/batch_layout.hpp"
#include "gblas/views/concepts.hpp"
#include "gblas/views/structured_view.hpp"

namespace gblas {

/// Matrices or vectors of one shape in one buffer. Made by batched().
template <class View>
class batch_view {
 public:
  using element_type = typename View::element_type;
  using value_type = typename View::value_type;

  batch_view(const View& base, detail::batch_layout items) : base_(base), items_(std::move(items)) {}

  /// The view that the steps or offsets count from.
  [[nodiscard]] const View& base() const { return base_; }
  [[nodiscard]] std::int64_t count() const { return items_.count(); }
  [[nodiscard]] const detail::batch_layout& items() const { return items_; }
  [[nodiscard]] batch_view view() const { return *this; }

 private:
  View base_;
  detail::batch_layout items_;
};

namespace detail {

template <class Operand>
concept dense = in_matrix<Operand> || in_vector<Operand>;

template <class Operand>
concept batchable =
    dense<Operand> || in_triangular<Operand> || in_symmetric<Operand> || in_hermitian<Operand>;

template <class T>
using triangular_batch = batch_view<triangular_view<T>>;

template <class T>
using symmetric_batch = batch_view<symmetric_view<T>>;
template <class T>
using hermitian_batch = batch_view<hermitian_view<T>>;
template <class T>
using matrix_batch = batch_view<matrix_view<T>>;

template <class T>
using vector_batch = batch_view<vector_view<T>>;

template <class Offsets>
concept host_offsets =
    std::ranges::input_range<Offsets> && std::integral<std::ranges::range_value_t<Offsets>>;

template <host_offsets Offsets>
batch_layout listed_items(Offsets&& offsets) {
  std::vector<int64_t> shifts;
  if constexpr (std::ranges::sized_range<Offsets>) shifts.reserve(std::ranges::size(offsets));
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): it misses the line above
  for (const auto offset : offsets) shifts.push_back(integer{offset});
  return batch_layout{std::move(shifts)};
}

}  // namespace detail

template <class M>
concept in_matrix_batch = detail::viewed_as<M, detail::matrix_batch>;
template <class M>
concept out_matrix_batch = in_matrix_batch<M> && detail::writable<M>;

/// A batch, or one matrix that all items share.
template <class M>
concept in_matrices = in_matrix<M> || in_matrix_batch<M>;

template <class V>
concept in_vector_batch = detail::viewed_as<V, detail::vector_batch>;
template <class V>
concept out_vector_batch = in_vector_batch<V> && detail::writable<V>;

/// A batch, or one vector that all items share.
template <class V>
concept in_vectors = in_vector<V> || in_vector_batch<V>;

/// A triangle, or a batch of them.
template <class M>
concept in_triangulars = in_triangular<M> || detail::viewed_as<M, detail::triangular_batch>;
template <class M>
concept out_triangulars = in_triangulars<M> && detail::writable<M>;

/// A vector, a matrix, or a batch of either.
template <class X>
concept in_array = in_vectors<X> || in_matrices<X>;
template <class X>
concept out_array = in_array<X> && detail::writable<X>;

template <class X>
concept in_batch = requires(X& x) { x.view().items(); };

/// X is a batch only if the output Y is.
template <class X, class Y>
concept batched_like = in_batch<Y> || !in_batch<X>;

/// X has an element for each of the output Y's: both are vectors, or both are matrices.
template <class X, class Y>
concept shaped_like =
    ((in_vectors<X> && in_vectors<Y>) || (in_matrices<X> && in_matrices<Y>)) && batched_like<X, Y>;

/// `shape.count` items like `first`, evenly spaced.
template <detail::batchable Operand>
batch_view<detail::view_t<Operand>> batched(Operand&& first, const batch_shape& shape) {
  return {first.view(), detail::batch_layout{shape}};
}

/// Items like `base`, each one of `offsets` elements after it. The offsets are copied.
template <detail::batchable Operand, detail::host_offsets Offsets>
batch_view<detail::view_t<Operand>> batched(Operand&& base, Offsets&& offsets) {
  return {base.view(), detail::listed_items(offsets)};
}

/// What the caller knows of offsets that lie on the device.
struct offset_facts {
  /// Kernels load 16 bytes at a time only if this says that they can.
  detail::integer multiple_of = 1;
};

/// The same with offsets that a routine reads from the device when it runs. They are trusted: nothing checks
/// that the items lie in the buffer, or apart.
template <detail::batchable Operand, in_vector Offsets>
  requires detail::one_of<detail::value_t<Offsets>, std::int32_t, std::int64_t>
batch_view<detail::view_t<Operand>> batched(Operand&& base, const Offsets& offsets,
                                            const offset_facts& facts = {}) {
  const detail::device_offsets cells{detail::data_of(offsets.view()), sizeof(detail::value_t<Offsets>),
                                     offsets.view().shape(), facts.multiple_of};
  return {base.view(), detail::batch_layout{cells}};
}

// Two levels: the whole of `inner` at each place. Its items are numbered first.
template <class View>
batch_view<View> batched(const batch_view<View>& inner, const batch_shape& shape) {
  return {inner.base(), nested(inner.items(), detail::batch_layout{shape})};
}
template <class View, detail::host_offsets Offsets>
batch_view<View> batched(const batch_view<View>& inner, Offsets&& offsets) {
  return {inner.base(), nested(inner.items(), detail::listed_items(offsets))};
}

// A matrix as a batch of vectors.
template <in_matrix M>
auto columns(M&& a) {
  const matrix_shape cells = a.view().shape();
  const bool is_col_major = cells.layout == layout::col_major;
  const decltype(a.view().col(0)) first{
      detail::data_of(a.view()), {cells.rows, is_col_major ? 1 : +cells.ld, cells.offset, cells.conjugated}};
  return batched(first, {.count = cells.cols, .step = is_col_major ? +cells.ld : 1});
}
template <in_matrix M>
auto rows(M&& a) {
  return columns(detail::view_t<M>{detail::data_of(a.view()), detail::transpose(a.view().shape())});
}

}  // namespace gblas
