// Multiplies two matrices on the best device, checks the result, and prints the speed.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <exception>
#include <iostream>
#include <limits>
#include <random>
#include <vector>

#include <gblas/gblas.hpp>

namespace {

std::vector<float> random_values(std::size_t count, unsigned seed) {
  std::mt19937 engine{seed};
  std::uniform_real_distribution<float> uniform{-1, 1};
  std::vector<float> values(count);
  std::generate(values.begin(), values.end(), [&] { return uniform(engine); });
  return values;
}

// Recomputes one element of every row and column in double.
bool is_product(const std::vector<float>& a, const std::vector<float>& b, const std::vector<float>& c,
                std::size_t n) {
  for (std::size_t col = 0; col < n; ++col) {
    const std::size_t row = col * 37 % n;
    double exact = 0;
    double magnitude = 0;
    for (std::size_t k = 0; k < n; ++k) {
      const double term = double{a[row + k * n]} * b[k + col * n];
      exact += term;
      magnitude += std::abs(term);
    }
    const bool is_close =
        std::abs(c[row + col * n] - exact) <= 8 * std::numeric_limits<float>::epsilon() * magnitude;
    if (!is_close) return false;
  }
  return true;
}

}  // namespace

int main() try {
  gblas::queue q;
  const bool is_gpu = (gblas::default_device().getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  const std::size_t n = is_gpu ? 4096 : 1024;
  const std::vector<float> host_a = random_values(n * n, 1);
  const std::vector<float> host_b = random_values(n * n, 2);
  std::vector<float> host_c(n * n);

  gblas::matrix<float> a{q, n, n};
  gblas::matrix<float> b{q, n, n};
  gblas::matrix<float> c{q, n, n};
  upload(q, host_a, a);
  upload(q, host_b, b);
  gemm(q, 1, a, b, 0, c);  // The first call compiles its kernel.
  download(q, c, host_c);
  const bool is_right = is_product(host_a, host_b, host_c, n);

  constexpr int calls = 20;
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) gemm(q, 1, a, b, 0, c);
  q.finish();
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;

  std::cout << "device: " << q.device_name() << "\nfloat gemm " << n << 'x' << n << 'x' << n << ": "
            << std::lround(2 * std::pow(n, 3) * calls / taken.count()) << " GFLOP/s\n"
            << (is_right ? "result: correct\n" : "result: WRONG\n");
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
