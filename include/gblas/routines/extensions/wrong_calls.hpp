#pragma once

#include "gblas/routines/common/wrong_calls.hpp"

namespace gblas {
namespace detail {

using two_matrices =
    operands<reads<operand_A, but_must_be_a_plain_matrix>, writes<operand_B, but_must_be_a_plain_matrix>>;
using two_of_any_types =
    operands<reads<operand_x, but_must_be_a_scalar_a_vector_or_a_plain_matrix, any_element>,
             writes<operand_y, but_must_be_of_the_same_kind_as_x, any_element>>;

}  // namespace detail

GBLAS_EXPLAIN_ALPHA_IN_OUT(omatcopy, detail::two_matrices);
GBLAS_EXPLAIN_IN_OUT(convert, detail::two_of_any_types);

}  // namespace gblas
