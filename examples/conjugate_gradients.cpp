// Solves a sparse Poisson problem by conjugate gradients, preconditioned by symmetric Gauss-Seidel. Vectors
// and scalars stay on the device. A step is one graph, and the host waits only to look at the residual after
// every few launches. An argument sets the side of the grid.

#include <cmath>
#include <cstdlib>
#include <exception>
#include <gblas/gblas.hpp>
#include <iostream>
#include <limits>
#include <vector>

namespace {

namespace sparse = gblas::sparse;

/// The five-point Laplacian on a square grid.
sparse::csr_matrix<float> laplacian(gblas::queue& q, int side) {
  std::vector<int> offsets{0}, columns;
  std::vector<float> values;
  for (int row = 0; row < side * side; ++row) {
    const auto add = [&](bool exists, int column, float value) {
      if (!exists) return;
      columns.push_back(column);
      values.push_back(value);
    };
    add(row >= side, row - side, -1);
    add(row % side > 0, row - 1, -1);
    add(true, row, 4);
    add(row % side < side - 1, row + 1, -1);
    add(row / side < side - 1, row + side, -1);
    offsets.push_back(static_cast<int>(columns.size()));
  }
  sparse::csr_matrix<float> a{q, {.rows = side * side, .cols = side * side, .nnz = values.size()}};
  upload(q, offsets, a.offsets());
  upload(q, columns, a.indices());
  upload(q, values, a.values());
  return a;
}

/// A view that states a triangle ignores the entries outside it, so it can share A's arrays.
sparse::csr_view<const float> triangle_of(const sparse::csr_matrix<float>& a, gblas::uplo triangle) {
  sparse::shape shape = a.shape();
  shape.structure = sparse::structure::triangular;
  shape.triangle = triangle;
  return {shape, a.offsets(), a.indices(), a.values()};
}

/// Stands for A by L * D^-1 * U, where L and U are A's triangles and D its diagonal.
class gauss_seidel {
 public:
  gauss_seidel(gblas::queue& q, const sparse::csr_matrix<float>& a)
      : lower_(q, triangle_of(a, gblas::uplo::lower)),
        upper_(q, triangle_of(a, gblas::uplo::upper)),
        diagonal_(q, a.rows()) {
    sparse::diagonal(q, a, diagonal_);
  }

  void apply(gblas::queue& q, const gblas::vector<float>& residual, gblas::vector<float>& correction) const {
    sparse::solve(q, 1, lower_, residual, correction);
    had(q, 1, diagonal_, correction, 0, correction);
    sparse::solve(q, 1, upper_, correction, correction);
  }

 private:
  sparse::plan<float> lower_;
  sparse::plan<float> upper_;
  gblas::vector<float> diagonal_;
};

/// Returns the number of iterations.
int solve(gblas::queue& q, const sparse::csr_matrix<float>& a, const gblas::vector<float>& b,
          gblas::vector<float>& x) {
  const sparse::plan planned{q, a};
  const gauss_seidel preconditioner{q, a};
  gblas::vector<float> residual{q, b.size()}, correction{q, b.size()}, direction{q, b.size()},
      image{q, b.size()};
  fill(q, 0, x);
  fill(q, 0, direction);
  copy(q, b, residual);

  gblas::scalar<float> square{q}, last_square{q, 1}, ratio{q};
  // The residual may reach 0 between two looks. With this in each denominator, the steps are then 0 and not 0
  // / 0.
  const gblas::scalar<float> tiny{q, std::numeric_limits<float>::min()};
  const auto keep_from_zero = [&](gblas::scalar<float>& denominator) {
    axpy(q, 1, gblas::vector_view<const float>{tiny.storage(), {.size = 1}},
         gblas::vector_view<float>{denominator.storage(), {.size = 1}});
  };
  const gblas::graph step = capture(q, [&] {
    preconditioner.apply(q, residual, correction);
    dot(q, residual, correction, square);
    keep_from_zero(last_square);
    divide(q, square, last_square, ratio);
    axpby(q, 1, correction, ratio, direction);
    sparse::multiply(q, 1, planned, direction, 0, image);
    dot(q, direction, image, ratio);
    keep_from_zero(ratio);
    divide(q, square, ratio, ratio);
    axpy(q, ratio, direction, x);
    axpy(q, negated(ratio), image, residual);
    fill(q, square, last_square);
  });

  constexpr int steps_between_looks = 5;
  const float tolerance = 1e-5F * nrm2(q, b);
  int iterations = 0;
  for (; iterations < 1000 && nrm2(q, residual) > tolerance; iterations += steps_between_looks) {
    for (int made = 0; made < steps_between_looks; ++made) launch(q, step);
  }
  return iterations;
}

}  // namespace

int main(int argc, char** argv) try {
  const long side = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 128;
  if (side < 1 || side > 10000) {
    std::cerr << "the side of the grid must be from 1 to 10000\n";
    return 2;
  }
  gblas::queue q;
  const sparse::csr_matrix<float> a = laplacian(q, static_cast<int>(side));
  // multiply() trusts the indices, so they are checked once.
  if (const sparse::report found = sparse::check(q, a); !found.ok()) {
    std::cerr << found.message() << '\n';
    return 1;
  }

  std::vector<float> sources(static_cast<std::size_t>(a.rows()));
  for (std::size_t i = 0; i < sources.size(); ++i) sources[i] = std::cos(static_cast<float>(i * i % 1009));
  gblas::vector<float> b{q, a.rows()}, x{q, a.rows()};
  upload(q, sources, b);
  const int iterations = solve(q, a, b, x);

  const float size = nrm2(q, b);
  sparse::multiply(q, -1, a, x, 1, b);
  const float error = size > 0 ? nrm2(q, b) / size : nrm2(q, b);
  std::cout << q.device_name() << ": " << iterations << " iterations, relative residual " << error << '\n';
  return error < 1e-4F ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
