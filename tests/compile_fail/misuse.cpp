// The first error of each wrong call says which operand is wrong, and why.

#include <gblas/gblas.hpp>
#include <vector>

using gblas::matrix, gblas::uplo, gblas::vector;
using complex = std::complex<float>;

void products(gblas::queue& q, const matrix<float>& a, matrix<float>& c, const std::vector<float>& host) {
  gemm(q, 1, a, a, 0, c);
  // Expect: error: .*operand_C, .*is_const_but_the_routine_writes_it
  gemm(q, 1, a, a, 0, a);
  // Expect: error: .*operand_C, .*is_const_but_the_routine_writes_it
  gemm(q, 1, a, a, 0, a, {.activation = gblas::activation::relu});
  // Expect: error: .*operand_B, .*holds<double>, .*but_must_hold<float>, .*to_go_with<.*operand_A>
  gemm(q, 1, a, matrix<double>{q, 1, 1}, 0, c);
  // Expect: error: .*operand_C, .*holds<double>, .*but_must_hold<float>
  gblas::gemm(q, 1, a, a, 0, matrix<double>{q, 1, 1});
  // Expect: error: .*operand_B, .*is_a_vector, .*but_must_be_a_plain_matrix
  gemm(q, 1, a, a.col(0), 0, c);
  // Expect: error: .*operand_x, .*is_a_plain_matrix, .*but_must_be_a_vector
  gemv(q, 1, a, a, 0, c.col(0));
  // Expect: error: .*operand_x, .*is_on_the_host
  gemv(q, 1, a, host, 0, c.col(0));
  // Expect: error: .*operand_A, .*is_on_the_host
  gemm(q, 1, host.data(), a, 0, c);
  // Expect: error: .*operand_A, .*is_a_buffer
  gemm(q, 1, cl::Buffer{}, a, 0, c);
  // Expect: error: .*operand_A, .*is_a_batch_but_the_output_is_not
  gemm(q, 1, batched(a, {2, 0}), a, 0, c);
  // Expect: error: .*alpha_is_complex_but_must_be_real
  gemm(q, complex{0, 1}, a, a, 0, c);
  // Expect: error: .*alpha_is_missing
  gemm(q, a, a, c);
  // Expect: error: .*beta_is_missing
  gemm(q, 1, a, a, c);
  // Expect: error: .*the_first_argument_must_be_the_queue
  gemm(1, a, a, 0, c);

  gemm(q, 1, a, a, 0, c, {.bias = per_row(vector<float>{q, 1})});
  // Expect: error: .*the_bias_does_not_hold|initializer list.* to '.*gemm_options
  gemm(q, 1, a, a, 0, c, {.bias = per_row(vector<double>{q, 1})});
}

void narrow_types(gblas::queue& q, const matrix<std::int8_t>& a, matrix<std::int32_t>& sums,
                  matrix<float>& c) {
  gemm(q, 1, a, a, 0, sums);
  // Expect: error: .*operand_C, .*holds<int>, .*but_for_mixed_factors_must_hold_float
  gemm(q, 1, a, matrix<gblas::float8_e4m3>{q, 1, 1}, 0, sums);
  // Expect: error: .*operand_B, .*holds<double>, .*but_beside_a_narrow_factor
  gemm(q, 1, quantize(q, c), matrix<double>{q, 1, 1}, 0, c);
  gemm(q, 1, dequantized(a, per_row(vector<float>{q, 1})), a, 0, c);
  // Expect: (use of deleted|candidate) function.*the_scales_must_be_one_float
  gemm(q, 1, dequantized(a, per_row(vector<gblas::half>{q, 1})), a, 0, c);
  // Expect: (use of deleted|candidate) function.*operand_A, .*holds<float>, .*but_must_hold_an_8_bit_type
  gemm(q, 1, dequantized(c, 2), a, 0, c);

  gblas::quantized_matrix w = quantize(q, c, {.bits = 8});
  // Expect: error: .*operand_A, .*holds<double>, .*but_must_hold_float_half_or_bfloat16
  w = quantize(q, matrix<double>{q, 1, 1}, {.bits = 8});
  // Expect: error: .*operand_A, .*is_a_vector, .*but_must_be_a_plain_matrix
  quantize(q, c.col(0), w);
  // Expect: error: .*operand_W, .*is_const_but_the_routine_writes_it
  quantize(q, c, std::as_const(w));
}

void structures(gblas::queue& q, const matrix<float>& a, matrix<float>& c, matrix<complex>& z) {
  trsv(q, triangular(a, uplo::lower), c.col(0));
  // Expect: error: .*operand_A, .*is_a_plain_matrix, .*but_must_come_from_triangular
  trsv(q, a, c.col(0));
  trsm(q, 1, c, triangular(a, uplo::lower));
  // Expect: error: .*operand_A, .*but_must_come_from_triangular
  trsm(q, 1, a, c);
  symm(q, 1, a, symmetric(a, uplo::lower), 0, c);
  // Expect: error: .*operand_A, .*but_must_come_from_symmetric
  symm(q, 1, a, a, 0, c);
  // Expect: error: .*operand_C, .*but_must_come_from_symmetric
  syrk(q, 1, a, 0, c);

  her(q, 1, z.col(0), hermitian(z, uplo::upper));
  // Expect: error: .*alpha_is_complex_but_must_be_real
  her(q, complex{0, 1}, z.col(0), hermitian(z, uplo::upper));
}

void solvers(gblas::queue& q, matrix<float>& a, matrix<complex>& z, vector<int>& pivots) {
  // Expect: error: .*operand_A, .*is_a_plain_matrix, .*but_must_come_from_hermitian_or_if_real_symmetric
  potrf(q, a);
  // Expect: error: .*operand_A, .*but_must_come_from_hermitian_or_if_real_symmetric
  potrf(q, symmetric(z, uplo::lower), pivots[0]);
  // Expect: error: .*operand_A, .*holds<.*but_must_hold_float_double_or_their_complex_types
  getrf(q, matrix<gblas::half>{q, 1, 1}, pivots);
  // Expect: error: .*the_pivots, .*holds<float>, .*but_must_hold_int32_t_or_int64_t
  getrf(q, a, a.col(0));
  // Expect: error: .*operand_B, .*holds<std::complex<float> ?>, .*but_must_hold<float>
  getrs(q, a, pivots, z);
  // Expect: error: .*operand_A, .*is_const_but_the_routine_writes_it
  geqrf(q, std::as_const(a), a.col(0));
}

void vectors(gblas::queue& q, vector<float>& x, vector<complex>& z, matrix<float>& a) {
  // Expect: error: .*operand_x, .*need_dotu_or_dotc
  dot(q, z, z);
  // Expect: error: .*operand_y, .*is_a_plain_matrix, .*same_kind_as_x
  axpy(q, 2, x, a);
  // Expect: error: .*operand_x, .*holds<int>, .*floating_point
  scal(q, 2, vector<int>{q, 1});
  // Expect: error: .*the_result, .*holds<float>, .*but_must_hold<long
  iamax(q, x, gblas::scalar<float>{q});
  // Expect: error: .*the_result, .*holds<std::complex<float> ?>, .*but_must_hold<float>
  nrm2(q, z, gblas::scalar<complex>{q});
  // Expect: error: .*the_first_argument_must_be_the_queue
  nrm2(x);
}

void transfers(gblas::queue& q, vector<float>& x, std::vector<float>& host, const std::vector<double>& wide) {
  // Expect: error: .*the_host_range, .*holds<double>, .*but_must_hold<float>
  upload(q, wide, x);
  // Expect: error: .*the_host_range, .*the_source_must_come_first
  upload(q, x, host);
  // Expect: error: .*the_device_operand, .*the_source_must_come_first
  download(q, host, x);
  // Expect: error: .*the_host_range, .*is_const
  download(q, x, std::as_const(host));
}

// The explanations leave a wrong call invalid, and give way to the user's own overloads.

template <class C>
concept takes_product = requires(gblas::queue& q, matrix<float>& a, C& c) { gemm(q, 1, a, a, 0, c); };
static_assert(takes_product<matrix<float>> && !takes_product<const matrix<float>>);

int axpy(gblas::queue&, float, const std::vector<float>&, std::vector<float>&);
int gemm(gblas::queue&, gblas::matrix_view<const float>, gblas::matrix_view<const float>,
         gblas::matrix_view<float>);
int nrm2(gblas::vector_view<const float>);

int own_overloads(gblas::queue& q, std::vector<float>& host, matrix<float>& a, vector<float>& x) {
  return axpy(q, 2, host, host) + gemm(q, a, a, a) + nrm2(x);
}
