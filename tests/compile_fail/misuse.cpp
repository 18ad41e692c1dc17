// Each wrong call is refused for its own reason, which the compiler names. The right call before it differs
// only in that.

#include <gblas/gblas.hpp>

using gblas::matrix, gblas::uplo, gblas::vector;

void use(gblas::queue& q, const matrix<float>& a, matrix<float>& c, matrix<std::complex<float>>& z) {
  gemm(q, 1, a, a, 0, c);
  // Expect: (satisfaction of|does not satisfy) 'writable
  gemm(q, 1, a, a, 0, a);
  // Expect: (satisfaction of 'product_elements|'product_elements<.*' evaluated to false)
  gemm(q, 1, a, matrix<double>{q, 1, 1}, 0, c);
  // Expect: (convert|conversion).*complex<float>.* to '(gblas::)?coefficient_for
  gemm(q, std::complex<float>{0, 1}, a, a, 0, c);
  // Expect: satisfaction of 'in_matrix<B>'|vector_view<const float>' does not satisfy 'in_matrix'
  gemm(q, 1, a, a.col(0), 0, c);

  gemm(q, 1, a, a, 0, c, {.bias = per_row(vector<float>{q, 1})});
  // Expect: (convert|conversion).*(bias<double>|initializer list).* to '.*(bias<float>|gemm_options)
  gemm(q, 1, a, a, 0, c, {.bias = per_row(vector<double>{q, 1})});

  trsv(q, triangular(a, uplo::lower), c.col(0));
  // Expect: (satisfaction of|does not satisfy) 'in_triangular[<']
  trsv(q, a, c.col(0));

  her(q, 1, z.col(0), hermitian(z, uplo::upper));
  // Expect: (convert|conversion).*complex<float>.* to '(gblas::)?real_coefficient_for
  her(q, std::complex<float>{0, 1}, z.col(0), hermitian(z, uplo::upper));

  iamax(q, a.col(0), gblas::scalar<std::int64_t>{q});
  // Expect: (satisfaction of|does not satisfy) 'index_scalar[<']
  iamax(q, a.col(0), gblas::scalar<float>{q});
}
