// Solves A * X = B for a positive definite A, by a blocked Cholesky factorisation on blocks of one matrix.

#include <cmath>
#include <gblas/gblas.hpp>
#include <iostream>
#include <vector>

namespace {

/// The BLAS has no square root, so the host factors each small diagonal block.
void factor_on_host(gblas::queue& q, gblas::matrix_view<float> block) {
  const auto n = static_cast<std::size_t>(block.rows());
  std::vector<float> cells(n * n);
  download(q, block, cells);
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t k = 0; k < j; ++k) {
      for (std::size_t i = j; i < n; ++i) cells[i + j * n] -= cells[i + k * n] * cells[j + k * n];
    }
    const float pivot = std::sqrt(cells[j + j * n]);
    for (std::size_t i = j; i < n; ++i) cells[i + j * n] /= pivot;
  }
  upload(q, cells, block);
}

/// Leaves L, with L * L^T = A, in A's lower triangle.
void factor(gblas::queue& q, gblas::matrix<float>& a) {
  using gblas::uplo;
  for (std::int64_t first = 0; first < a.rows(); first += 64) {
    const std::int64_t size = std::min<std::int64_t>(64, a.rows() - first);
    const std::int64_t next = first + size;
    const std::int64_t left = a.rows() - next;
    const auto diagonal = a.block(first, first, size, size);
    const auto below = a.block(next, first, left, size);
    factor_on_host(q, diagonal);
    trsm(q, 1, below, transposed(triangular(diagonal, uplo::lower)));
    syrk(q, -1, below, 1, symmetric(a.block(next, next, left, left), uplo::lower));
  }
}

}  // namespace

int main() {
  constexpr std::size_t n = 500;
  constexpr std::size_t sides = 3;
  std::vector<float> host(n * n);
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t i = j; i < n; ++i) host[i + j * n] = std::pow(0.5F, static_cast<float>(i - j) / 8);
  }
  gblas::queue q;
  gblas::matrix<float> a{q, n, n}, ones{q, n, sides}, x{q, n, sides};
  upload(q, host, a);
  upload(q, std::vector<float>(n * sides, 1), ones);
  symm(q, 1, symmetric(a, gblas::uplo::lower), ones, 0, x);

  factor(q, a);
  const auto l = triangular(a, gblas::uplo::lower);
  trsm(q, 1, l, x);
  trsm(q, 1, transposed(l), x);

  const gblas::vector_view<float> found{x.storage(), {.size = n * sides}},
      exact{ones.storage(), {.size = n * sides}};
  axpy(q, -1, exact, found);
  const float error = nrm2(q, found) / nrm2(q, exact);
  std::cout << "relative error on " << q.device_name() << ": " << error << '\n';
  return error < 1e-3F ? 0 : 1;
}
