#pragma once

#include <string>
#include <vector>

#include "common/backend.hpp"
#include "common/options.hpp"
#include "gblas/views/matrix_view.hpp"

namespace gblas {
class queue;
}  // namespace gblas

namespace bench {

/// One operand as it is stored, and as the product reads it: 'N', 'T' or 'C'.
struct stored_matrix {
  gblas::matrix_shape shape;
  char operation;

  [[nodiscard]] int64_t step() const { return gblas::detail::line_count(shape) * shape.ld; }
  [[nodiscard]] gblas::matrix_shape as_read() const;
};

/// C = A * B, on arrays 0, 1 and 2, or relu(A * B + bias) with a bias for each row in array 3.
struct gemm_case {
  element_format type;
  int64_t m;
  int64_t n;
  int64_t k;
  std::string transposes = "NN";
  int64_t batch = 1;
  gblas::layout layout = gblas::layout::col_major;
  int64_t offset = 0;
  int64_t least_ld = 0;
  gblas::math math = gblas::math::standard;
  bool has_epilogue = false;

  [[nodiscard]] stored_matrix a() const { return stored(m, k, transposes[0]); }
  [[nodiscard]] stored_matrix b() const { return stored(k, n, transposes[1]); }
  [[nodiscard]] stored_matrix c() const { return stored(m, n, 'N'); }

  [[nodiscard]] std::string name() const;
  [[nodiscard]] double flops() const;
  [[nodiscard]] double bytes() const;
  [[nodiscard]] std::vector<array_spec> specs() const;
  /// Compares a sample of C, its first and last elements included, with sums on the host. A peer may round
  /// partial sums to 16 bits, as cuBLAS does.
  [[nodiscard]] bool is_right(backend& where, const arrays& data, bool is_ours = true) const;
  [[nodiscard]] call on_gblas(gblas::queue& q) const;

 private:
  [[nodiscard]] stored_matrix stored(int64_t rows, int64_t cols, char operation) const;
};

std::vector<gemm_case> gemm_cases(const options& wanted);

}  // namespace bench
