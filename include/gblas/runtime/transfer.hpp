#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstring>
#include <ranges>
#include <vector>

#include "gblas/core/containers.hpp"
#include "gblas/runtime/queue.hpp"
#include "gblas/views/operand.hpp"

namespace gblas {
namespace detail {

/// A view's cells in the order of their addresses, and how the host's order and values differ from theirs.
struct transfer {
  matrix_operand cells;
  int64_t count = 0;
  bool is_reversed = false;
  bool is_conjugated = false;
};

template <class T>
transfer transfer_of(const matrix_view<T>& a) {
  return {operand(a), saturating_multiply(a.rows(), a.cols()), false, a.shape().conjugated};
}

template <class T>
transfer transfer_of(const vector_view<T>& x) {
  return {footprint(data_of(x), operand_format::of<T>(), x.shape()), x.size(), x.stride() < 0,
          x.shape().conjugated};
}

void check_transfer(std::string_view routine, const queue_state& q, const transfer& job, std::size_t held);
void write_cells(queue_state& q, const void* host, const matrix_operand& cells, bool waits = true);
void read_cells(queue_state& q, const matrix_operand& cells, void* host, bool waits = true);

/// Turns the host's order and values into those in storage, or back.
template <class T>
void mirror(const transfer& job, T* values) {
  if (job.is_reversed) std::reverse(values, values + job.count);
  if constexpr (complex_element<T>) {
    if (job.is_conjugated)
      std::transform(values, values + job.count, values, [](T z) { return std::conj(z); });
  }
}

template <class T>
void upload_values(queue_state& q, const T* host, std::size_t count, const transfer& job) {
  check_transfer("upload", q, job, count);
  if (job.cells.shape.rows * job.cells.shape.cols != job.count)
    fail("upload: the device vector has a stride of 0");
  if (count == 0 || (!job.is_reversed && !job.is_conjugated)) return write_cells(q, host, job.cells);
  // As bytes, because T need not have a default value.
  struct alignas(T) cell {
    std::byte bytes[sizeof(T)];
  };
  const fixed_list<cell> mirrored(count);
  mirror(job, static_cast<T*>(std::memcpy(mirrored.begin(), host, count * sizeof(T))));
  write_cells(q, mirrored.begin(), job.cells);
}

template <class T>
void download_values(queue_state& q, const transfer& job, T* host, std::size_t count) {
  check_transfer("download", q, job, count);
  read_cells(q, job.cells, host);
  const bool repeats_one_cell = job.cells.shape.rows * job.cells.shape.cols != job.count;
  if (repeats_one_cell) std::fill(host + 1, host + count, *host);
  mirror(job, host);
}

/// Eigen's objects have a shape to check, so <gblas/eigen.hpp> takes them.
template <class Host>
concept eigen_object = requires { std::remove_cvref_t<Host>::RowsAtCompileTime; };

template <class Host, class Operand>
concept host_range_for =
    !eigen_object<Host> && std::ranges::contiguous_range<Host> && std::ranges::sized_range<Host> &&
    std::same_as<std::ranges::range_value_t<Host>, value_t<Operand>>;

template <class T>
vector_view<T> as_vector(const scalar_view<T>& s) {
  return {data_of(s), {.size = 1, .offset = s.offset()}};
}

}  // namespace detail

/// Copies a contiguous range to a vector or a matrix, and returns when the range is free to use again.
/// The range holds a matrix without gaps, in the matrix's layout.
template <detail::dense Operand, detail::host_range_for<Operand> Host>
  requires detail::writable<Operand>
void upload(queue& q, Host&& host, Operand&& to) {
  detail::upload_values<detail::value_t<Operand>>(detail::state_of(q), std::ranges::data(host),
                                                  std::ranges::size(host), detail::transfer_of(to.view()));
}

/// Waits for earlier calls, and copies a vector or a matrix to a contiguous range of the same size.
template <detail::dense Operand, detail::host_range_for<Operand> Host>
  requires std::ranges::output_range<Host, detail::value_t<Operand>>
void download(queue& q, const Operand& from, Host&& host) {
  detail::download_values<detail::value_t<Operand>>(detail::state_of(q), detail::transfer_of(from.view()),
                                                    std::ranges::data(host), std::ranges::size(host));
}

/// The same into a new std::vector. A matrix's elements are in its layout.
template <detail::dense Operand>
[[nodiscard]] std::vector<detail::value_t<Operand>> download(queue& q, const Operand& from) {
  const detail::transfer job = detail::transfer_of(from.view());
  // First, so that an absurd view is refused before the host makes room for it.
  detail::check_transfer("download", detail::state_of(q), job, static_cast<std::size_t>(job.count));
  std::vector<detail::value_t<Operand>> values(static_cast<std::size_t>(job.count));
  download(q, from, values);
  return values;
}

template <out_scalar S>
void upload(queue& q, const detail::value_t<S>& value, S&& to) {
  detail::upload_values(detail::state_of(q), &value, 1, detail::transfer_of(detail::as_vector(to.view())));
}

template <in_scalar S>
void download(queue& q, const S& from, detail::value_t<S>& value) {
  detail::download_values(detail::state_of(q), detail::transfer_of(detail::as_vector(from.view())), &value,
                          1);
}

template <in_scalar S>
[[nodiscard]] detail::value_t<S> download(queue& q, const S& from) {
  detail::value_t<S> value{};
  download(q, from, value);
  return value;
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/runtime/buffer_check.hpp"

namespace gblas::detail {

GBLAS_ENTRY void check_transfer(std::string_view routine, const queue_state& q, const transfer& job,
                                std::size_t held) {
  q.stream.require_no_capture(routine);
  check_buffer(routine, q, "the device operand", job.cells, access::host);
  if (static_cast<int64_t>(held) != job.count) {
    fail(routine, ": the host range has ", held, " elements but the device operand has ", job.count);
  }
}

inline memory start_of(const matrix_operand& cells) {
  return cells.data.plus(cells.shape.offset * cells.format.bytes);
}

inline byte_lines lines_of(const matrix_operand& cells) {
  const int64_t count = line_count(cells.shape);
  return {line_length(cells.shape) * cells.format.bytes, count,
          count > 1 ? cells.shape.ld * cells.format.bytes : 0};
}

GBLAS_ENTRY void write_cells(queue_state& q, const void* host, const matrix_operand& cells, bool waits) {
  if (!cells.empty()) q.stream.submit(write_command{host, start_of(cells), lines_of(cells), waits});
}

GBLAS_ENTRY void read_cells(queue_state& q, const matrix_operand& cells, void* host, bool waits) {
  if (!cells.empty()) q.stream.submit(read_command{start_of(cells), host, lines_of(cells), waits});
}

}  // namespace gblas::detail
#endif
