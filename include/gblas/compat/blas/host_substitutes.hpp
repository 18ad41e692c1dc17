#pragma once

#include <concepts>
#include <cstring>
#include <utility>

#include "gblas/compat/common/level3.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/compat/host/host_call.hpp"
#include "gblas/core/element.hpp"
#include "gblas/gblas.hpp"

// The BLAS's newest routines, which the host's may lack. Then they are computed on the host without it.
namespace gblas::detail::compat {

template <class T>
T* host_cell(const operand& a, int64_t row, int64_t col) {
  return static_cast<T*>(a.memory) + offset_of(a.cells, row, col);
}

/// axpby's arguments.
template <class T>
struct combination {
  explicit combination(call& in)
      : n(in.count()),
        alpha(in.scalar<T>()),
        x(in.vector<T>('X', n, factor_use(alpha))),
        beta(in.scalar<T>()),
        y(in.vector<T>('Y', n, result_use(beta))) {}

  int64_t n;
  T alpha;
  const operand& x;
  T beta;
  const operand& y;
};

template <class T>
void axpby_on_host(const combination<T>& sum) {
  const int64_t n = sum.y.cells.cols;
  // With a negative increment the BLAS's pointer is that of the last element.
  const auto element = [n](const operand& x, int64_t index) -> void* {
    return host_cell<T>(x, 0, x.cells.ld < 0 ? index + 1 - n : index);
  };
  const auto scaled = [&](T factor, const operand& x, int64_t index) {
    T value;
    std::memcpy(static_cast<void*>(&value), element(x, index), sizeof value);
    return factor == T{1} ? value : factor * value;
  };
  for (int64_t index = 0; index < n; ++index) {
    T total = sum.y.is_read() ? scaled(sum.beta, sum.y, index) : T{0};
    if (sum.x.is_read()) total = scaled(sum.alpha, sum.x, index) + total;
    std::memcpy(element(sum.y, index), &total, sizeof total);
  }
}

template <class T>
void host_axpby(host_call& in) {
  const combination<T> sum{in};
  const auto on_host = [&] { axpby_on_host(sum); };
  in.if_host_lacks_it(nullptr, on_host);
  in.changes_nothing_if(keeps_output(sum.alpha, sum.beta));
  in.run(bound_by_memory, [&](queue& q) {
    gblas::axpby(q, sum.alpha, sum.x.template vector<T>(), sum.beta, sum.y.template vector<T>());
  });
}

/// gemmtr's arguments: one triangle of a square product.
template <class T>
struct half_product {
  // The blank refuses OpenBLAS's fourth operation, which the host's Fortran gemm may lack.
  explicit half_product(call& in)
      : order(in.order()),
        triangle(in.triangle()),
        turn_a(in.operation("NTC ")),
        turn_b(in.operation("NTC ")),
        n(in.size()),
        k(in.size()),
        alpha(in.scalar<T>()),
        a(in.matrix<T>('A', order, turn_a, n, k, factor_use(alpha))),
        b(in.matrix<T>('B', order, turn_b, k, n, factor_use(alpha))),
        beta(in.scalar<T>()),
        c(in.half_matrix<T>('C', {storage::full, order, triangle, n, n}, result_use(beta))) {}

  layout order;
  uplo triangle;
  transposition turn_a;
  transposition turn_b;
  int64_t n;
  int64_t k;
  T alpha;
  const operand& a;
  const operand& b;
  T beta;
  const operand& c;
};

template <class T>
host_routine& fortran_gemm() {
  constexpr bool is_single = std::same_as<real_t<T>, float>;
  static constinit host_routine routine{complex_element<T> ? (is_single ? "cgemm_" : "zgemm_")
                                                           : (is_single ? "sgemm_" : "dgemm_")};
  return routine;
}

/// The `rows` x `cols` cells of C from (`row`, `col`) on.
template <class T>
void gemm_on_host(const half_product<T>& p, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  struct factor {
    char operation;
    int size;
    const T* cells;
    int ld;
  };
  const auto factor_of = [](const operand& a, transposition turn, int64_t i, int64_t j, int64_t size) {
    return factor{turn.conjugates   ? 'C'
                  : turn.transposes ? 'T'
                                    : 'N',
                  static_cast<int>(size), turn.transposes ? host_cell<T>(a, j, i) : host_cell<T>(a, i, j),
                  static_cast<int>(a.cells.ld)};
  };
  factor left = factor_of(p.a, p.turn_a, row, 0, rows);
  factor right = factor_of(p.b, p.turn_b, 0, col, cols);
  // Fortran sees a row-major matrix as its transpose.
  if (p.order == layout::row_major) std::swap(left, right);
  // Not every BLAS leaves the factors unread when alpha is 0.
  const int depth = p.a.is_read() ? static_cast<int>(p.k) : 0;
  const auto ld = static_cast<int>(p.c.cells.ld);
  fortran_gemm<T>().template call<void>(&left.operation, &right.operation, &left.size, &right.size, &depth,
                                        &p.alpha, left.cells, &left.ld, right.cells, &right.ld, &p.beta,
                                        host_cell<T>(p.c, row, col), &ld);
}

/// The triangle of side `size` that starts at C's diagonal element `first`: two smaller ones and a rectangle.
template <class T>
void gemmtr_on_host(const half_product<T>& p, int64_t first, int64_t size) {
  if (size == 1) return gemm_on_host(p, first, first, 1, 1);
  const int64_t head = size / 2;
  const int64_t tail = size - head;
  gemmtr_on_host(p, first, head);
  p.triangle == uplo::lower ? gemm_on_host(p, first + head, first, tail, head)
                            : gemm_on_host(p, first, first + head, head, tail);
  gemmtr_on_host(p, first + head, tail);
}

template <class T>
void host_gemmtr(host_call& in) {
  const half_product<T> p{in};
  const auto on_host = [&] { gemmtr_on_host(p, 0, p.n); };
  in.if_host_lacks_it(&fortran_gemm<T>(), on_host);
  in.changes_nothing_if(keeps_output<T>(p.k == 0 ? 0 : p.alpha, p.beta));
  in.run(cost_of<T>(p.n, p.n, p.k) / 2, [&](queue& q) {
    gblas::gemmt(q, p.alpha, p.turn_a(p.a.template matrix<T>()), p.turn_b(p.b.template matrix<T>()), p.beta,
                 triangular(p.c.template matrix<T>(), p.triangle));
  });
}

}  // namespace gblas::detail::compat
