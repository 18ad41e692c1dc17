#pragma once

// What the factorisations take and return.

#include <cstdint>
#include <vector>

#include "gblas/routines/common/interface.hpp"

namespace gblas {

/// How a factorisation ended.
struct factor_status {
  /// The first that failed, counted from 0, or -1.
  std::int64_t column = -1;

  [[nodiscard]] bool ok() const { return column < 0; }
  bool operator==(const factor_status&) const = default;
};

namespace detail {

template <class X>
concept holds_indices = one_of<value_t<X>, std::int32_t, std::uint32_t, std::int64_t>;

}  // namespace detail

/// All the operands hold the same one of float, double and their complex types.
template <class First, class... Rest>
concept lapack_elements = same_element<First, Rest...> && !narrow_element<detail::value_t<First>>;

/// For A's status: a device scalar, or for a batch a vector. An integer gets the status's column.
template <class S, class A>
concept status_for = (in_batch<A> ? out_vector<S> : out_scalar<S>) &&
                     (std::same_as<detail::value_t<S>, factor_status> || detail::holds_indices<S>);

/// A matrix or a vector, or a batch of either, that is a batch if any of `Factors` is.
template <class B, class... Factors>
concept right_sides_for = out_array<B> && (batched_like<Factors, B> && ...);

/// One factor_status, or for a batch a std::vector of them.
template <class A>
using host_status_for = std::conditional_t<in_batch<A>, std::vector<factor_status>, factor_status>;

namespace detail {

/// With `host`, the statuses go there and the call waits.
struct status_operand {
  vector_operand cells{};
  std::vector<factor_status>* host = nullptr;
};

template <class A, class Factor>
host_status_for<A> returned_status(const Factor& factor) {
  std::vector<factor_status> found;
  factor(status_operand{.host = &found});
  if constexpr (in_batch<A>) {
    return found;
  } else {
    return found.front();
  }
}

/// A vector is one column.
inline matrix_operand as_right_sides(std::string_view routine, const vector_operand& x) {
  if (x.size() > 1 && x.shape.stride < 1)
    fail(routine, ": B is a vector with a stride of ", +x.shape.stride, " but needs a positive one");
  const bool is_strided = x.size() > 1 && x.shape.stride > 1;
  const matrix_shape column{x.size(),
                            1,
                            is_strided ? +x.shape.stride : std::max<int64_t>(x.size(), 1),
                            x.shape.offset,
                            is_strided ? layout::row_major : layout::col_major,
                            x.shape.conjugated};
  return {x.data, x.format, column, x.batch};
}

inline const matrix_operand& as_right_sides(std::string_view /*routine*/, const matrix_operand& b) {
  return b;
}

}  // namespace detail
}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

/// A call's statuses, checked.
class status_cells {
 public:
  template <class Checked>
  status_cells(const call_checker& check, queue_state& q, const status_operand& given, const Checked& a)
      : q_(q), host_(given.host), count_(a.batch.count()) {
    if (host_ != nullptr) {
      check.outside_capture();
      return;
    }
    check.require(given.cells.size() == count_, "A has ", count_, " items but there are ", given.cells.size(),
                  " statuses");
    cells_ = check.output("status", given.cells, access::read_write);
    check.apart("A", a, "status", cells_);
  }

  /// Those on the device. They overlap nothing if they go to the host.
  [[nodiscard]] const checked_vector& cells() const { return cells_; }

  /// After the last check.
  void fill(callback<void(const checked_vector&)> factor) {
    if (host_ == nullptr) return factor(cells_);
    if (count_ == 0) return;
    const int64_t bytes = saturating_multiply(count_, sizeof(factor_status));
    const memory place = q_.statuses.reserve(q_.stream, bytes, largest_integer);
    host_->resize(static_cast<std::size_t>(count_));
    factor({{place, operand_format::raw(sizeof(factor_status)), {.size = count_}}});
    if (!q_.stream.is_recording()) q_.stream.submit(read_command{place, host_->data(), {bytes}});
  }

 private:
  queue_state& q_;
  std::vector<factor_status>* host_;
  int64_t count_;
  checked_vector cells_{};
};

/// Pivots and tau have an element for each of A's diagonal, and an item for each of A's.
inline void check_beside_diagonal(const call_checker& check, const matrix_operand& a, std::string_view name,
                                  const vector_operand& x) {
  check.fits(as_structured(a), name, x, std::min<int64_t>(a.shape.rows, a.shape.cols));
  check.require(x.batch.count() == a.batch.count(), "A has ", a.batch.count(), " items but ", name, " has ",
                x.batch.count());
}

}  // namespace gblas::detail
#endif
