// Solves a banded, positive definite system by conjugate gradients. Vectors and scalars stay on the device,
// and the host waits only to look at the residual now and then.

#include <cmath>
#include <exception>
#include <gblas/gblas.hpp>
#include <iostream>
#include <utility>
#include <vector>

int main() try {
  constexpr int n = 100000;
  gblas::queue q;

  // Row 0 of the storage is the diagonal, and row 1 the one below it.
  gblas::matrix<float> diagonals{q, 2, n};
  fill(q, 2.05, diagonals.row(0));
  fill(q, -1, diagonals.row(1));
  const auto a = banded_symmetric(diagonals, 1, gblas::uplo::lower);

  std::vector<float> right_side(n);
  for (std::size_t i = 0; i < right_side.size(); ++i)
    right_side[i] = std::sin(static_cast<float>(i * i % 1009));
  gblas::vector<float> b{q, n}, x{q, n}, residual{q, n}, direction{q, n}, image{q, n};
  upload(q, right_side, b);
  fill(q, 0, x);
  copy(q, b, residual);
  copy(q, b, direction);

  gblas::scalar<float> square{q}, next_square{q}, step{q};
  dot(q, residual, residual, square);
  const float tolerance = 1e-5F * nrm2(q, b);
  int iterations = 0;
  while (iterations < 1000 && (iterations % 10 != 0 || std::sqrt(download(q, square)) > tolerance)) {
    sbmv(q, 1, a, direction, 0, image);
    dot(q, direction, image, step);
    divide(q, square, step, step);
    axpy(q, step, direction, x);
    axpy(q, negated(step), image, residual);
    dot(q, residual, residual, next_square);
    divide(q, next_square, square, step);
    axpby(q, 1, residual, step, direction);
    std::swap(square, next_square);
    ++iterations;
  }

  copy(q, b, residual);
  sbmv(q, -1, a, x, 1, residual);
  const float error = nrm2(q, residual) / nrm2(q, b);
  std::cout << q.device_name() << ": " << iterations << " iterations, relative residual " << error << '\n';
  return error < 1e-4F ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
