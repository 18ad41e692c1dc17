#pragma once

#include "gblas/routines/common/wrong_calls.hpp"

namespace gblas {
namespace detail {

struct but_complex_vectors_need_dotu_or_dotc;

template <class Elements = like_the_first>
using vector_x = reads<operand_x, but_must_be_a_vector, Elements>;
using vector_y = reads<operand_y, but_must_be_a_vector>;
using real_x = vector_x<a_real_element<but_complex_vectors_need_dotu_or_dotc>>;
using array_x = reads<operand_x, but_must_be_a_vector_or_a_plain_matrix>;
template <class Elements>
using result_role = writes<the_result, but_must_be_a_scalar_or_for_a_batch_a_vector, Elements>;
using sum_role = result_role<like_the_first_or<compute_t>>;

using one_vector = operands<vector_x<>>;
using two_vectors = operands<vector_x<>, vector_y>;
using two_real_vectors = operands<real_x, vector_y>;
using two_vectors_and_sum = operands<vector_x<>, vector_y, sum_role>;
using two_real_vectors_and_sum = operands<real_x, vector_y, sum_role>;
using vector_and_sum = operands<vector_x<>, sum_role>;
using vector_and_norm = operands<vector_x<>, result_role<like_the_first_or<real_t>>>;
using vector_and_index = operands<vector_x<>, result_role<an_index>>;
using one_array = operands<writes<operand_x, but_must_be_a_vector_or_a_plain_matrix>>;
using array_or_scalar = operands<writes<operand_x, but_must_be_a_scalar_a_vector_or_a_plain_matrix>>;
using two_arrays = operands<array_x, writes<operand_y, but_must_be_of_the_same_kind_as_x>>;
using three_arrays = operands<array_x, reads<operand_y, but_must_be_of_the_same_kind_as_x>,
                              writes<operand_z, but_must_be_of_the_same_kind_as_x>>;
using three_matrices =
    operands<reads<operand_A, but_must_be_a_plain_matrix>, reads<operand_B, but_must_be_a_plain_matrix>,
             writes<operand_C, but_must_be_a_plain_matrix>>;

}  // namespace detail

GBLAS_EXPLAIN_IN_OUT(copy, detail::two_arrays);
GBLAS_EXPLAIN_ALPHA_OUT(fill, detail::array_or_scalar);
GBLAS_EXPLAIN_ALPHA_OUT(scal, detail::one_array);
GBLAS_EXPLAIN_ALPHA_IN_OUT(axpy, detail::two_arrays);
GBLAS_EXPLAIN_ALPHA_IN_BETA_OUT(axpby, detail::two_arrays);
GBLAS_EXPLAIN_ALPHA_IN_IN_BETA_OUT(had, detail::three_arrays);
GBLAS_EXPLAIN_ALPHA_IN_BETA_IN_OUT(geam, detail::three_matrices);
GBLAS_EXPLAIN_IN_IN(dot, detail::two_real_vectors);
GBLAS_EXPLAIN_IN_IN(dotu, detail::two_vectors);
GBLAS_EXPLAIN_IN_IN(dotc, detail::two_vectors);
GBLAS_EXPLAIN_IN_IN_OUT(dot, detail::two_real_vectors_and_sum);
GBLAS_EXPLAIN_IN_IN_OUT(dotu, detail::two_vectors_and_sum);
GBLAS_EXPLAIN_IN_IN_OUT(dotc, detail::two_vectors_and_sum);
GBLAS_EXPLAIN_IN(nrm2, detail::one_vector);
GBLAS_EXPLAIN_IN(asum, detail::one_vector);
GBLAS_EXPLAIN_IN(sum, detail::one_vector);
GBLAS_EXPLAIN_IN(iamax, detail::one_vector);
GBLAS_EXPLAIN_IN(iamin, detail::one_vector);
GBLAS_EXPLAIN_IN_OUT(nrm2, detail::vector_and_norm);
GBLAS_EXPLAIN_IN_OUT(asum, detail::vector_and_norm);
GBLAS_EXPLAIN_IN_OUT(sum, detail::vector_and_sum);
GBLAS_EXPLAIN_IN_OUT(iamax, detail::vector_and_index);
GBLAS_EXPLAIN_IN_OUT(iamin, detail::vector_and_index);

}  // namespace gblas
