#include <array>
#include <gblas/gblas.hpp>

int main() {
  gblas::queue q;  // the best GPU, else the CPU
  gblas::matrix<float> a{q, 2, 2}, c{q, 2, 2};
  std::array<float, 4> host{1, 2, 3, 4};  // column by column
  upload(q, host, a);
  gemm(q, 1, a, transposed(a), 0, c);  // C = 1 * A * A^T + 0 * C
  download(q, c, host);
  return host == std::array<float, 4>{10, 14, 14, 20} ? 0 : 1;
}
