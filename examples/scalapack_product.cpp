// Multiplies two distributed matrices with ScaLAPACK's pdgemm, and checks the result. Nothing here knows of
// gblas:
//   mpirun -np 2 -x LD_PRELOAD=libgblas_blas.so scalapack_product

#include <array>
#include <cstddef>
#include <iostream>
#include <vector>

extern "C" {
void Cblacs_pinfo(int* rank, int* ranks);
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int cols);
void Cblacs_exit(int keeps_mpi);
void pdgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha,
             const double* a, const int*, const int*, const int* a_layout, const double* b, const int*,
             const int*, const int* b_layout, const double* beta, double* c, const int*, const int*,
             const int* c_layout);
}

int main() {
  int rank = 0, ranks = 0, grid = 0;
  Cblacs_pinfo(&rank, &ranks);
  Cblacs_get(-1, 0, &grid);
  Cblacs_gridinit(&grid, "Row", 1, ranks);

  // Each rank holds one block of columns of each matrix.
  constexpr int width = 256;
  const int n = width * ranks;
  const std::array<int, 9> layout{1, grid, n, n, width, width, 0, 0, n};
  const auto my_block = [&](auto entry) {
    std::vector<double> block;
    for (int col = rank * width; col < (rank + 1) * width; ++col) {
      for (int row = 0; row < n; ++row) block.push_back(entry(row, col));
    }
    return block;
  };
  const auto of_a = [](int row, int col) { return (row + 3 * col) % 7 - 3; };
  const auto of_b = [](int row, int col) { return (2 * row + col) % 5 - 2; };
  const std::vector<double> a = my_block(of_a), b = my_block(of_b);
  std::vector<double> c(a.size());

  const int first = 1;
  const double one = 1, zero = 0;
  pdgemm_("N", "N", &n, &n, &n, &one, a.data(), &first, &first, layout.data(), b.data(), &first, &first,
          layout.data(), &zero, c.data(), &first, &first, layout.data());

  const bool is_right = c == my_block([&](int row, int col) {
                          int sum = 0;
                          for (int step = 0; step < n; ++step) sum += of_a(row, step) * of_b(step, col);
                          return sum;
                        });
  std::cout << "rank " << rank << " of " << ranks << ": " << (is_right ? "correct" : "wrong") << '\n';
  Cblacs_exit(0);
  return is_right ? 0 : 1;
}
