#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "gblas/views/concepts.hpp"
#include "gblas/views/structured_view.hpp"

namespace gblas {

/// Item i lies i * step elements after the first. With a step of 0, all items share one input.
struct batch_shape {
  detail::integer count = 0;
  detail::integer step = 0;
};

namespace detail {

/// Where the items of a batch lie, by a step or by a list. The default is a single item.
class batch_layout {
 public:
  // Not defaulted, or compilers would first clear each whole operand, which shows in a small call's time.
  batch_layout() {}

  explicit batch_layout(const batch_shape& shape) : count_(shape.count), step_(count_ > 1 ? +shape.step : 0) {
    if (count_ < 0) fail("batched: the count is ", count_, " but must not be negative");
    const int64_t last = saturating_multiply(std::max<int64_t>(count_ - 1, 0), step_);
    lowest_ = std::min<int64_t>(last, 0);
    highest_ = std::max<int64_t>(last, 0);
  }

  explicit batch_layout(std::vector<int64_t> shifts) : count_(std::ssize(shifts)) {
    if (shifts.empty()) return;
    lowest_ = highest_ = shifts[0];
    for (std::size_t item = 1; item < shifts.size(); ++item) {
      lowest_ = std::min(lowest_, shifts[item]);
      highest_ = std::max(highest_, shifts[item]);
    }
    // NOLINTNEXTLINE(modernize-make-shared): quicker to compile
    list_.reset(new std::vector<int64_t>(std::move(shifts)));
  }

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] int64_t step() const { return step_; }
  [[nodiscard]] std::span<const int64_t> list() const { return list_ ? *list_ : std::span<const int64_t>{}; }
  [[nodiscard]] int64_t lowest_shift() const { return lowest_; }
  [[nodiscard]] int64_t highest_shift() const { return highest_; }
  [[nodiscard]] int64_t shift(int64_t item) const {
    return list_ ? (*list_)[static_cast<std::size_t>(item)] : item * step_;
  }

 private:
  int64_t count_ = 1;
  int64_t step_ = 0;
  int64_t lowest_ = 0;
  int64_t highest_ = 0;
  std::shared_ptr<const std::vector<int64_t>> list_;
};

}  // namespace detail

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
concept batchable = dense<Operand> || in_triangular<Operand>;

template <class T>
using triangular_batch = batch_view<triangular_view<T>>;

template <class T>
using matrix_batch = batch_view<matrix_view<T>>;

template <class T>
using vector_batch = batch_view<vector_view<T>>;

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

/// `shape.count` items like `first`, evenly spaced.
template <detail::batchable Operand>
batch_view<detail::view_t<Operand>> batched(Operand&& first, const batch_shape& shape) {
  return {first.view(), detail::batch_layout{shape}};
}

/// Items like `base`, each one of `offsets` elements after it. The offsets are copied.
template <detail::batchable Operand, std::ranges::input_range Offsets>
  requires std::integral<std::ranges::range_value_t<Offsets>>
batch_view<detail::view_t<Operand>> batched(Operand&& base, Offsets&& offsets) {
  std::vector<std::int64_t> shifts;
  if constexpr (std::ranges::sized_range<Offsets>) shifts.reserve(std::ranges::size(offsets));
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): it misses the line above
  for (const auto offset : offsets) shifts.push_back(detail::integer{offset});
  return {base.view(), detail::batch_layout{std::move(shifts)}};
}

}  // namespace gblas
