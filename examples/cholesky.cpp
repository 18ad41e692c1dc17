// Solves A * X = B for a positive definite A, by its Cholesky factor.

#include <cmath>
#include <gblas/gblas.hpp>
#include <iostream>
#include <vector>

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
  fill(q, 1, ones);
  symm(q, 1, symmetric(a, gblas::uplo::lower), ones, 0, x);

  const gblas::factor_status status = potrf(q, symmetric(a, gblas::uplo::lower));
  if (!status.ok()) {
    std::cerr << "A is not positive definite from column " << status.column << " on\n";
    return 1;
  }
  potrs(q, triangular(a, gblas::uplo::lower), x);

  axpy(q, -1, ones, x);
  const float error = lange(q, gblas::norm::frobenius, x) / lange(q, gblas::norm::frobenius, ones);
  std::cout << "relative error on " << q.device_name() << ": " << error << '\n';
  return error < 1e-3F ? 0 : 1;
}
