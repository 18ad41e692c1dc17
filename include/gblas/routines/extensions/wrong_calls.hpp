#pragma once

#include "gblas/routines/common/wrong_calls.hpp"

namespace gblas {
namespace detail {

using two_matrices =
    operands<reads<operand_A, but_must_be_a_plain_matrix>, writes<operand_B, but_must_be_a_plain_matrix>>;
using two_of_any_types =
    operands<reads<operand_x, but_must_be_a_scalar_a_vector_or_a_plain_matrix, any_element>,
             writes<operand_y, but_must_be_of_the_same_kind_as_x, any_element>>;

struct operand_W;
struct but_must_hold_an_8_bit_type;
struct the_scales_must_be_one_float_or_floats_per_item_row_column_or_block;

struct but_must_hold_float_half_or_bfloat16 {
  template <class Name, class T, class, class>
  using verdict = mistake_if<!(one_of<T, float> || narrow_element<T>), Name, holds<T>,
                             but_must_hold_float_half_or_bfloat16>;
};
using matrix_to_quantize =
    operands<reads<operand_A, but_must_be_a_plain_matrix, but_must_hold_float_half_or_bfloat16>>;

}  // namespace detail

GBLAS_EXPLAIN_ALPHA_IN_OUT(omatcopy, detail::two_matrices);
GBLAS_EXPLAIN_IN_OUT(convert, detail::two_of_any_types);

template <class A>
quantized_matrix quantize(detail::matrix_to_quantize::mistake_in<A>, const A&, const quantization& = {});
template <class A>
void quantize(detail::matrix_to_quantize::mistake_in<A>, const A&, quantized_matrix&);
template <in_matrices A, std::same_as<const quantized_matrix> W>
void quantize(detail::mistake<detail::operand_W, detail::is_const_but_the_routine_writes_it>, const A&, W&);

// These have no queue whose place a mistake could take, so an unused parameter says it.
template <in_matrices M, class Scales,
          class = detail::mistake<detail::operand_A, detail::holds<detail::value_t<M>>,
                                  detail::but_must_hold_an_8_bit_type>>
  requires(!byte_element<detail::value_t<M>>)
dequantized_view dequantized(const M&, const Scales&) = delete;
template <in_matrices M, class Scales,
          class = detail::the_scales_must_be_one_float_or_floats_per_item_row_column_or_block>
  requires(byte_element<detail::value_t<M>> && !detail::float_scales<Scales>)
dequantized_view dequantized(const M&, const Scales&) = delete;

}  // namespace gblas
