#include <gblas/gblas.hpp>

void use(gblas::queue& q, const gblas::matrix<float>& a, gblas::matrix<float>& c) {
  gemm(q, 1, a, a, 0, c);
#if defined(CONST_OUTPUT)
  gemm(q, 1, c, c, 0, a);
#elif defined(MIXED_ELEMENTS)
  gemm(q, 1, a, gblas::matrix<double>{q, 1, 1}, 0, c);
#elif defined(COMPLEX_ALPHA_FOR_REALS)
  gemm(q, std::complex<float>{0, 1}, a, a, 0, c);
#elif defined(VECTOR_AS_MATRIX)
  gemm(q, 1, a, a.col(0), 0, c);
#elif defined(BIAS_OF_ANOTHER_TYPE)
  gemm(q, 1, a, a, 0, c, {.bias = per_row(gblas::vector<double>{q, 1})});
#elif defined(GENERAL_AS_TRIANGULAR)
  trsv(q, a, c.col(0));
#elif defined(COMPLEX_ALPHA_FOR_HER)
  gblas::matrix<std::complex<float>> z{q, 2, 2};
  her(q, std::complex<float>{0, 1}, z.col(0), hermitian(z, gblas::uplo::upper));
#elif defined(INDEX_IN_A_FLOAT)
  iamax(q, a.col(0), gblas::scalar<float>{q});
#endif
}
