#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "gblas/compat/common/level3.hpp"
#include "gblas/compat/host/host_call.hpp"
#include "gblas/gblas.hpp"

// Each routine reads LAPACK's arguments in their order, and returns INFO. It writes the caller's memory only
// after the device has done all its work, so until then the host can still take the call.
namespace gblas::detail::compat {

template <class Value>
void store(void* cell, const Value& value) {
  std::memcpy(cell, &value, sizeof value);
}

/// INFO is the last argument. It is set before xerbla runs, which may not return.
template <int (*Routine)(host_call&)>
void with_info(host_call& in) {
  try {
    store(in.last_argument(), Routine(in));
  } catch (const wrong_argument& wrong) {
    store(in.last_argument(), -wrong.position);
    throw;
  }
}

inline int info_of(factor_status status) { return static_cast<int>(status.column + 1); }

/// What the device saves, in the multiplications that a host's gemm would do meanwhile. At the sizes in
/// question a host factors at a quarter of its gemm's rate. The device takes a microsecond for each column.
inline double worth_of_factoring(double products, int64_t columns) {
  return 4 * products - 0x1p19 * static_cast<double>(columns);
}

template <class T>
double cost_of_lu(int64_t m, int64_t n) {
  const int64_t k = std::min(m, n);
  return cost_of<T>(std::max(m, n), k, k) / 2 - cost_of<T>(k, k, k) / 6;
}

/// Solving for `b` runs at gemm's rate. Without it, this is potrf.
template <class T>
int solve_definite(host_call& in, uplo triangle, const operand& a, const operand* b) {
  const int64_t n = a.cells.rows;
  const int64_t sides = b != nullptr ? +b->cells.cols : 0;
  factor_status status;
  const auto work = [&](staged_device& device, bool& has_written) {
    const operand factor = device.send(0, a);
    status = gblas::potrf(device.queue(), hermitian(factor.matrix<T>(), triangle));
    if (sides > 0 && status.ok()) {
      const operand x = device.send(1, *b);
      gblas::potrs(device.queue(), triangular(factor.matrix<T>(), triangle), x.matrix<T>());
      device.fetch(x, *b, has_written);
    }
    device.fetch(factor, a, has_written);
  };
  in.on_device(worth_of_factoring(cost_of<T>(n, n, n) / 6, n) + cost_of<T>(n, n, sides), work);
  return info_of(status);
}

template <class T>
const operand& definite_matrix(host_call& in, uplo triangle, int64_t n) {
  return in.half_matrix<T>('A', {storage::full, layout::col_major, triangle, n, n}, use::updated);
}

template <class T>
int host_potrf(host_call& in) {
  const uplo triangle = in.triangle();
  return solve_definite<T>(in, triangle, definite_matrix<T>(in, triangle, in.size()), nullptr);
}

template <class T>
int host_posv(host_call& in) {
  const uplo triangle = in.triangle();
  const int64_t n = in.size();
  const int64_t sides = in.size();
  const operand& a = definite_matrix<T>(in, triangle, n);
  const operand& b = in.matrix<T>('B', layout::col_major, {}, n, sides, use::updated);
  return solve_definite<T>(in, triangle, a, &b);
}

inline void count_from_one(const operand& pivots) {
  auto* cell = static_cast<std::byte*>(pivots.memory);
  for (int64_t index = 0; index < pivots.cells.cols; ++index, cell += sizeof(std::int32_t)) {
    std::int32_t row = 0;
    std::memcpy(&row, cell, sizeof row);
    store(cell, row + 1);
  }
}

/// Without `b`, this is getrf.
template <class T>
int solve_general(host_call& in, const operand& a, const operand& pivots, const operand* b) {
  const int64_t n = a.cells.cols;
  const int64_t sides = b != nullptr ? +b->cells.cols : 0;
  factor_status status;
  const auto work = [&](staged_device& device, bool& has_written) {
    const operand factors = device.send(0, a);
    const operand swaps = device.send(2, pivots);
    status = gblas::getrf(device.queue(), factors.matrix<T>(), swaps.vector<std::int32_t>());
    if (sides > 0 && status.ok()) {
      const operand x = device.send(1, *b);
      gblas::getrs(device.queue(), factors.matrix<T>(), swaps.vector<std::int32_t>(), x.matrix<T>());
      device.fetch(x, *b, has_written);
    }
    device.fetch(factors, a, has_written);
    device.fetch(swaps, pivots, has_written);
    count_from_one(pivots);
  };
  in.on_device(
      worth_of_factoring(cost_of_lu<T>(a.cells.rows, n), pivots.cells.cols) + cost_of<T>(n, n, sides), work);
  return info_of(status);
}

template <class T>
int host_getrf(host_call& in) {
  const int64_t m = in.size();
  const int64_t n = in.size();
  const operand& a = in.matrix<T>('A', layout::col_major, {}, m, n, use::updated);
  return solve_general<T>(in, a, in.scalars<std::int32_t>(std::min(m, n), use::written), nullptr);
}

template <class T>
int host_gesv(host_call& in) {
  const int64_t n = in.size();
  const int64_t sides = in.size();
  const operand& a = in.matrix<T>('A', layout::col_major, {}, n, n, use::updated);
  const operand& pivots = in.scalars<std::int32_t>(n, use::written);
  const operand& b = in.matrix<T>('B', layout::col_major, {}, n, sides, use::updated);
  return solve_general<T>(in, a, pivots, &b);
}

/// Rounded up, since a float may lack the digits.
template <class T>
T as_workspace_size(int64_t size) {
  const auto rounded = static_cast<real_t<T>>(size);
  const bool is_short = static_cast<int64_t>(rounded) < size;
  return is_short ? std::nextafter(rounded, std::numeric_limits<real_t<T>>::max()) : rounded;
}

template <class T>
int host_geqrf(host_call& in) {
  const int64_t m = in.size();
  const int64_t n = in.size();
  const int64_t k = std::min(m, n);
  const operand& a = in.matrix<T>('A', layout::col_major, {}, m, n, use::updated);
  const operand& tau = in.scalars<T>(k, use::written);
  void* const workspace = in.scalars<T>(1, use::ignored).memory;
  const int64_t least = k > 0 ? n : 1;
  const int64_t given = in.integer();
  const bool is_query = given == -1;
  if (!is_query) in.required(given, least);
  store(workspace, as_workspace_size<T>(least));
  if (is_query) {
    // The device needs none, but the host may get the call.
    in.try_to_forward();
    return 0;
  }
  in.on_device(worth_of_factoring(2 * cost_of_lu<T>(m, n), k), [&](staged_device& device, bool& has_written) {
    const operand factors = device.send(0, a);
    const operand scales = device.send(1, tau);
    gblas::geqrf(device.queue(), factors.matrix<T>(), scales.vector<T>());
    device.fetch(factors, a, has_written);
    device.fetch(scales, tau, has_written);
  });
  return 0;
}

}  // namespace gblas::detail::compat
