// Solves a sparse Poisson problem by conjugate gradients. Vectors and scalars stay on the device. Ten steps
// are one graph, and the host waits only to look at the residual between its launches. An argument sets the
// side of the grid.

#include <cmath>
#include <cstdlib>
#include <exception>
#include <gblas/gblas.hpp>
#include <iostream>
#include <limits>
#include <utility>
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

/// Returns the number of iterations.
int solve(gblas::queue& q, const sparse::csr_matrix<float>& a, const gblas::vector<float>& b,
          gblas::vector<float>& x) {
  gblas::vector<float> residual{q, b.size()}, direction{q, b.size()}, image{q, b.size()};
  fill(q, 0, x);
  copy(q, b, residual);
  copy(q, b, direction);

  gblas::scalar<float> square{q}, next_square{q}, step{q};
  // The residual may reach 0 between two looks. With this in each denominator, the steps are then 0 and not 0
  // / 0.
  const gblas::scalar<float> tiny{q, std::numeric_limits<float>::min()};
  const auto keep_from_zero = [&](gblas::scalar<float>& denominator) {
    axpy(q, 1, gblas::vector_view<const float>{tiny.storage(), {.size = 1}},
         gblas::vector_view<float>{denominator.storage(), {.size = 1}});
  };
  dot(q, residual, residual, square);
  const float tolerance = 1e-5F * nrm2(q, b);
  const auto iterate = [&] {
    sparse::multiply(q, 1, a, direction, 0, image);
    dot(q, direction, image, step);
    keep_from_zero(step);
    divide(q, square, step, step);
    axpy(q, step, direction, x);
    axpy(q, negated(step), image, residual);
    dot(q, residual, residual, next_square);
    keep_from_zero(square);
    divide(q, next_square, square, step);
    axpby(q, 1, residual, step, direction);
    std::swap(square, next_square);
  };
  // It is even, so that the two squares end where they began.
  constexpr int steps_at_once = 10;
  const gblas::graph steps = capture(q, [&] {
    for (int made = 0; made < steps_at_once; ++made) iterate();
  });
  int iterations = 0;
  for (; iterations < 1000 && std::sqrt(download(q, square)) > tolerance; iterations += steps_at_once)
    launch(q, steps);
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
