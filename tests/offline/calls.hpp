#pragma once

// The calls whose kernels are compiled. They go to a paper device, so no size costs anything.

#include <gblas/gblas.hpp>

#include "gblas/runtime/queue_state.hpp"

namespace test {

struct product_size {
  int m;
  int n;
  int k;
};

/// Bits 0 and 1 of a layout transpose A and B, and bits 2 and 3 put them off their alignment.
inline constexpr int transposes_a = 1, transposes_b = 2, shifts_a = 4, shifts_b = 8;
inline constexpr int shifts_both = shifts_a | shifts_b;

template <class T>
class calls_on {
 public:
  explicit calls_on(gblas::queue& q) : q_(q), cells_{{{q, 1}, {q, 1}, {q, 1}}} {}

  template <class Output = T>
  void gemm(product_size size, int layout) {
    gblas::gemm(q_, 1, a(size.m, size.k, layout), b(size.k, size.n, layout), 0,
                c<Output>(size.m, size.n, layout));
  }

  /// With the epilogue that takes the most registers.
  void gemm_with_options(product_size size, int layout) {
    const auto activation = gblas::complex_element<T> ? gblas::activation::none : gblas::activation::gelu;
    gblas::gemm(q_, 1, a(size.m, size.k, layout), b(size.k, size.n, layout), 0, c(size.m, size.n, layout),
                {.bias = per_row(x(size.m)), .activation = activation});
  }

  void gemm_with_formula(product_size size, int layout) {
    const gblas::formula gated{gblas::complex_element<T> ? "multiply(value, in0)" : "value * silu(in0)"};
    gblas::gemm(q_, 1, a(size.m, size.k, layout), b(size.k, size.n, layout), 0, c(size.m, size.n, layout),
                {.epilogue = gated.of(b(size.m, size.n, 0))});
  }

  /// Of one A with ever fewer columns.
  void gemm_list(product_size size, int layout) {
    constexpr int count = 32;
    const auto all_b = b(size.k, count * size.n, layout), all_c = c(size.m, count * size.n, layout);
    std::vector<gblas::matrix_view<T>> factors, results;
    for (int64_t next = 0; next < count; ++next) {
      factors.push_back(all_b.block(0, next * size.n, size.k, size.n - next));
      results.push_back(all_c.block(0, next * size.n, size.m, size.n - next));
    }
    gblas::gemm(q_, 1, a(size.m, size.k, layout), factors, 0, results);
  }

  void syrk(product_size size, int layout) {
    gblas::syrk(q_, 1, a(size.m, size.k, layout), 0,
                symmetric(c(size.m, size.m, layout), gblas::uplo::lower));
  }

  void convgemm(int channels) {
    const gblas::convolution layer{.batch = 16,
                                   .channels = channels,
                                   .height = 56,
                                   .width = 56,
                                   .filters = channels,
                                   .filter_height = 3,
                                   .filter_width = 3};
    gblas::convgemm(q_, layer, vector(0, layer.images_size()), x(layer.filters_size()),
                    y(layer.results_size()));
  }

  void gemv(int m, int n, int layout) { gblas::gemv(q_, 1, a(m, n, layout), x(n), 0, y(m)); }

  void symv(int side, int layout) {
    gblas::symv(q_, 1, symmetric(a(side, side, layout), gblas::uplo::lower), x(side), 0, y(side));
  }

  void other_matvecs(int side, int layout) {
    gblas::trmv(q_, triangular(a(side, side, layout), gblas::uplo::lower), y(side));
    const auto band = banded(a(129, side, 0), {.rows = side, .lower = 64, .upper = 64});
    gblas::gbmv(q_, 1, (layout & transposes_a) != 0 ? transposed(band) : band, x(side), 0, y(side));
    gblas::spmv(q_, 1, packed_symmetric(vector(0, int64_t{side} * (side + 1) / 2), side, gblas::uplo::lower),
                x(side), 0, y(side));
  }

  void other_families(int side) {
    const auto triangle = triangular(a(side, side, 0), gblas::uplo::lower);
    gblas::axpy(q_, 2, x(side * side), y(side * side));
    static_cast<void>(gblas::dotu(q_, x(side * side), y(side * side)));
    static_cast<void>(gblas::nrm2(q_, x(side * side)));
    gblas::geru(q_, 1, x(side), x(side), c(side, side, 0));
    gblas::omatcopy(q_, 1, a(side, side, transposes_a), c(side, side, 0));
    gblas::geam(q_, 1, a(side, side, transposes_a), 2, b(side, side, 0), c(side, side, 0));
    gblas::dotu(q_, rows(a(side, side, 0)), x(side), y(side));
    gblas::gemv(q_, 1, a(side, side, 0), x(side), 0, y(side), {.bias = x(side)});
    gblas::trsv(q_, triangle, y(side));
    gblas::trsm(q_, 1, triangle, c(side, side, 0));
    gblas::trmm(q_, 1, triangle, c(side, side, 0));
    gblas::trmm(q_, 1, triangular(a(32, 32, 0), gblas::uplo::lower), c(32, side, 0));
    const gblas::convolution layer{.height = side, .width = side, .filter_height = 3, .filter_width = 3};
    gblas::im2col(q_, layer, x(layer.images_size()), y(layer.columns_size()));
    gblas::col2im(q_, layer, x(layer.columns_size()), y(layer.images_size()));
    if constexpr (sizeof(T) > 2) {
      const gblas::sparse::csr_view<const T> sparse{
          {side, side, 64 * side}, cells_[0].storage(), cells_[0].storage(), cells_[0].storage()};
      multiply(q_, 1, sparse, x(side), 0, y(side));
      multiply(q_, 1, sparse, b(side, 64, 0), 0, c(side, 64, 0));
      for (const int order : {8, 32, 64, 128, 1100}) solvers(order);
    }
  }

  void solvers(int order) {
    const gblas::vector_view<int> pivots{cells_[1].storage(), {.size = order}};
    gblas::potrf(q_, hermitian(a(order, order, 0), gblas::uplo::lower));
    gblas::getrf(q_, a(order, order, 0), pivots);
    gblas::gels(q_, a(order, order, 0), y(order));
  }

 private:
  template <class Element>
  [[nodiscard]] gblas::matrix_view<Element> matrix(std::size_t buffer, int rows, int cols, bool is_transposed,
                                                   bool is_shifted) const {
    return {cells_[buffer].storage(),
            {.rows = rows,
             .cols = cols,
             .offset = is_shifted ? 1 : 0,
             .layout = is_transposed ? gblas::layout::row_major : gblas::layout::col_major}};
  }

  [[nodiscard]] gblas::matrix_view<T> a(int rows, int cols, int layout) const {
    return matrix<T>(0, rows, cols, (layout & transposes_a) != 0, (layout & shifts_a) != 0);
  }
  [[nodiscard]] gblas::matrix_view<T> b(int rows, int cols, int layout) const {
    return matrix<T>(1, rows, cols, (layout & transposes_b) != 0, (layout & shifts_b) != 0);
  }
  template <class Output = T>
  [[nodiscard]] gblas::matrix_view<Output> c(int rows, int cols, int layout) const {
    return matrix<Output>(2, rows, cols, false, (layout & shifts_a) != 0);
  }

  [[nodiscard]] gblas::vector_view<T> vector(std::size_t buffer, int64_t size) const {
    return {cells_[buffer].storage(), {.size = size}};
  }
  [[nodiscard]] gblas::vector_view<T> x(int64_t size) const { return vector(1, size); }
  [[nodiscard]] gblas::vector_view<T> y(int64_t size) const { return vector(2, size); }

  gblas::queue& q_;
  std::array<gblas::vector<std::byte>, 3> cells_;
};

}  // namespace test
