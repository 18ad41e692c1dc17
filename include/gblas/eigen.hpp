#pragma once

// upload() and download() for Eigen's dense objects. gblas::gblas does not link Eigen: the program does.

#include "gblas/core/hide_macros.inc"

#include <Eigen/Core>
#include <string_view>

#include "gblas/runtime/transfer.hpp"

namespace gblas {
namespace detail {

/// Eigen's 16-bit types have the same bits as gblas's.
template <class Scalar, class T>
concept eigen_scalar_for =
    std::same_as<Scalar, T> || (std::same_as<Scalar, Eigen::half> && std::same_as<T, half>) ||
    (std::same_as<Scalar, Eigen::bfloat16> && std::same_as<T, bfloat16>);

template <class Host, class Operand>
concept eigen_object_for =
    eigen_object<Host> && eigen_scalar_for<typename std::remove_cvref_t<Host>::Scalar, value_t<Operand>>;

/// The operand's shape as `Host` would hold it. A vector takes the direction of a row only if it must.
template <class View, class Host>
matrix_shape host_shape(const View& view, const Host& host) {
  if constexpr (in_matrix<View>) {
    return view.shape();
  } else {
    if (Host::RowsAtCompileTime == 1 || (host.rows() == 1 && host.cols() > 1))
      return {.rows = 1, .cols = view.size()};
    return {.rows = view.size(), .cols = 1};
  }
}

template <class Host>
void check_eigen_shape(std::string_view routine, const Host& host, const matrix_shape& shape) {
  if (host.rows() != shape.rows || host.cols() != shape.cols) {
    fail(routine, ": the Eigen object is ", host.rows(), "x", host.cols(), " but the device operand is ",
         +shape.rows, "x", +shape.cols);
  }
}

template <class Host>
using eigen_columns = Eigen::Matrix<typename Host::Scalar, Eigen::Dynamic, Eigen::Dynamic>;

template <class Host>
concept eigen_owner = std::derived_from<Host, Eigen::PlainObjectBase<Host>>;

/// Whether the object's own memory is already in the order of the transfer.
template <class Host>
bool is_stored_as(const matrix_shape& shape) {
  return eigen_owner<Host> && bool{Host::IsRowMajor} == (shape.layout == layout::row_major);
}

template <class Host>
std::size_t size_of(const Host& host) {
  return static_cast<std::size_t>(host.size());
}

}  // namespace detail

/// Copies any dense Eigen expression of the operand's shape, whatever the two layouts.
template <detail::dense Operand, detail::eigen_object_for<Operand> Host>
  requires detail::writable<Operand>
void upload(queue& q, const Host& host, Operand&& to) {
  const matrix_shape shape = detail::host_shape(to.view(), host);
  detail::check_eigen_shape("upload", host, shape);
  const auto send = [&](const auto& dense) {
    detail::upload_values(detail::state_of(q), dense.data(), detail::size_of(dense),
                          detail::transfer_of(to.view()));
  };
  if constexpr (detail::eigen_owner<Host>) {
    if (detail::is_stored_as<Host>(shape)) return send(host);
  }
  using columns = detail::eigen_columns<Host>;
  send(shape.layout == layout::col_major ? columns(host.matrix()) : columns(host.matrix().transpose()));
}

/// Copies to an Eigen matrix, array, map or block of the operand's shape. An empty matrix or array is
/// resized.
template <detail::dense Operand, detail::eigen_object_for<Operand> Host>
void download(queue& q, const Operand& from, Host&& host) {
  using object = std::remove_cvref_t<Host>;
  const matrix_shape shape = detail::host_shape(from.view(), host);
  const auto fetch = [&](auto& dense) {
    detail::download_values(detail::state_of(q), detail::transfer_of(from.view()), dense.data(),
                            detail::size_of(dense));
  };
  if constexpr (detail::eigen_owner<object>) {
    const auto takes = [](int fixed, std::int64_t size) { return fixed == Eigen::Dynamic || fixed == size; };
    if (host.size() == 0 && takes(object::RowsAtCompileTime, shape.rows) &&
        takes(object::ColsAtCompileTime, shape.cols)) {
      host.resize(+shape.rows, +shape.cols);
    }
  }
  detail::check_eigen_shape("download", host, shape);
  if constexpr (detail::eigen_owner<object>) {
    if (detail::is_stored_as<object>(shape)) return fetch(host);
  }
  detail::eigen_columns<object> lines(detail::line_length(shape), detail::line_count(shape));
  fetch(lines);
  if (shape.layout == layout::row_major) lines.transposeInPlace();
  host.matrix() = lines;
}

}  // namespace gblas

#include "gblas/core/restore_macros.inc"
