#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "gblas/runtime/owners.hpp"
#include "gblas/views/sparse_view.hpp"

namespace gblas {
namespace detail {

/// An Eigen::SparseMatrix, told by its members so that this header needs no Eigen.
template <class Host, class T>
concept eigen_sparse_for = std::same_as<typename Host::Scalar, T> && requires(const Host& host) {
  host.outerIndexPtr();
  typename Host::InnerIterator;
};

template <class Host, class Visit>
void for_each_entry(const Host& host, Visit visit) {
  for (int64_t outer = 0; outer < host.outerSize(); ++outer) {
    for (typename Host::InnerIterator entry{host, outer}; entry; ++entry)
      visit(entry.row(), entry.col(), entry.value());
  }
}

}  // namespace detail

namespace sparse {

/// What an Eigen matrix does not say of itself.
struct properties {
  sparse::structure structure = structure::general;
  uplo triangle = uplo::lower;
};

/// A CSR or CSC matrix that owns its arrays. Use the aliases below.
template <detail::sparse_element T, detail::sparse_format Format, class Offset, class Index>
class basic_matrix {
 public:
  using value_type = T;

  /// The arrays start out unspecified.
  basic_matrix(const queue& q, const sparse::shape& size)
      : shape_(checked(size)), offsets_(q, lines() + 1), indices_(q, size.nnz), values_(q, size.nnz) {}

  /// Uploads an Eigen::SparseMatrix of either storage order, compressed or not.
  template <detail::eigen_sparse_for<T> Host>
  basic_matrix(queue& q, const Host& host, const properties& stated = {})
      : basic_matrix(q, {host.rows(), host.cols(), host.nonZeros(), 0, stated.structure, stated.triangle}) {
    const auto line_of = [](std::int64_t row, std::int64_t col) {
      return static_cast<std::size_t>(is_by_rows ? row : col);
    };
    std::vector<Offset> next(static_cast<std::size_t>(lines() + 1));
    detail::for_each_entry(host, [&](auto row, auto col, const T&) { ++next[line_of(row, col) + 1]; });
    std::partial_sum(next.begin(), next.end(), next.begin());
    gblas::upload(q, next, offsets_);
    std::vector<Index> places(static_cast<std::size_t>(nnz()));
    std::vector<T> numbers(places.size());
    detail::for_each_entry(host, [&](auto row, auto col, const T& value) {
      const auto position = static_cast<std::size_t>(next[line_of(row, col)]++);
      places[position] = static_cast<Index>(is_by_rows ? col : row);
      numbers[position] = value;
    });
    Offset start = 0;
    for (const Offset end : next) {
      shape_.sorted = shape_.sorted && std::is_sorted(places.begin() + start, places.begin() + end);
      start = end;
    }
    gblas::upload(q, places, indices_);
    gblas::upload(q, numbers, values_);
  }

  [[nodiscard]] const sparse::shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t rows() const { return shape_.rows; }
  [[nodiscard]] std::int64_t cols() const { return shape_.cols; }
  [[nodiscard]] std::int64_t nnz() const { return shape_.nnz; }

  [[nodiscard]] vector_view<Offset> offsets() GBLAS_LIFETIMEBOUND { return offsets_; }
  [[nodiscard]] vector_view<const Offset> offsets() const GBLAS_LIFETIMEBOUND { return offsets_; }
  [[nodiscard]] vector_view<Index> indices() GBLAS_LIFETIMEBOUND { return indices_; }
  [[nodiscard]] vector_view<const Index> indices() const GBLAS_LIFETIMEBOUND { return indices_; }
  [[nodiscard]] vector_view<T> values() GBLAS_LIFETIMEBOUND { return values_; }
  [[nodiscard]] vector_view<const T> values() const GBLAS_LIFETIMEBOUND { return values_; }

  [[nodiscard]] basic_view<const T, Format, Offset, Index> view() const GBLAS_LIFETIMEBOUND {
    return {shape_, offsets_, indices_, values_};
  }
  operator basic_view<const T, Format, Offset, Index>() const GBLAS_LIFETIMEBOUND { return view(); }

 private:
  static constexpr bool is_by_rows = Format == detail::sparse_format::csr;

  /// A view refuses a wrong shape before anything is allocated.
  static const sparse::shape& checked(const sparse::shape& size) {
    static_cast<void>(basic_view<const T, Format, Offset, Index>{size, nullptr, nullptr, nullptr});
    return size;
  }

  [[nodiscard]] std::int64_t lines() const { return is_by_rows ? rows() : cols(); }

  sparse::shape shape_;
  vector<Offset> offsets_;
  vector<Index> indices_;
  vector<T> values_;
};

template <class T, class Offset = std::int32_t, class Index = Offset>
using csr_matrix = basic_matrix<T, detail::sparse_format::csr, Offset, Index>;
template <class T, class Offset = std::int32_t, class Index = Offset>
using csc_matrix = basic_matrix<T, detail::sparse_format::csc, Offset, Index>;

// For an owner that is about to die, as in temporary_owners.hpp.

template <class T, detail::sparse_format Format, class Offset, class Index>
auto transposed(basic_matrix<T, Format, Offset, Index>&& a GBLAS_LIFETIMEBOUND) {
  return transposed(a);
}

template <class T, detail::sparse_format Format, class Offset, class Index>
auto conjugated(basic_matrix<T, Format, Offset, Index>&& a GBLAS_LIFETIMEBOUND) {
  return conjugated(a);
}

template <class T, detail::sparse_format Format, class Offset, class Index>
auto adjoint(basic_matrix<T, Format, Offset, Index>&& a GBLAS_LIFETIMEBOUND) {
  return adjoint(a);
}

}  // namespace sparse

using sparse::adjoint;
using sparse::conjugated;
using sparse::transposed;

/// Gives `to` the size and entries of an Eigen::SparseMatrix. Its structure and triangle stay.
template <class T, detail::sparse_format Format, class Offset, class Index, detail::eigen_sparse_for<T> Host>
void upload(queue& q, const Host& host, sparse::basic_matrix<T, Format, Offset, Index>& to) {
  to = {q, host, {to.shape().structure, to.shape().triangle}};
}

}  // namespace gblas
