#pragma once

#include "gblas/routines/common/factors.hpp"
#include "gblas/routines/level3/gemm.hpp"

namespace gblas {
namespace detail {

void checked_mixed_gemm(queue& q, const coefficient_operand& alpha, const factor_operand& a,
                        const factor_operand& b, const coefficient_operand& beta, const matrix_operand& c,
                        const bias_operand& bias = {}, activation function = activation::none,
                        math_option mode = {}, const formula_operands* epilogue = nullptr);

}  // namespace detail

/// gemm of factors that differ in type, have 8 bits, or are dequantized() or quantised. The sums are float.
template <detail::in_factor A, detail::in_factor B, out_array C>
  requires in_matrices<C> && mixed_elements<A, B, C>
void gemm(queue& q, coefficients_for<C> alpha, const A& a, const B& b, coefficients_for<C> beta, C&& c,
          const gemm_options_for<C>& options = {}) {
  detail::checked_mixed_gemm(q, alpha.erased(q), detail::factor(a), detail::factor(b), beta.erased(q),
                             detail::operand(c.view()), options.bias.erased(), options.activation,
                             options.math, options.epilogue.erased());
}

/// gemm of int8 factors into int32, exact modulo 2^32.
template <in_matrices A, in_matrices B, out_array C>
  requires in_matrices<C> && integer_elements<A, B, C>
void gemm(queue& q, const integer_coefficient& alpha, const A& a, const B& b, const integer_coefficient& beta,
          C&& c) {
  detail::checked_mixed_gemm(q, alpha.erased(), detail::factor(a), detail::factor(b), beta.erased(),
                             detail::as_integers(detail::operand(c.view())));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/gemm/mixed_product.hpp"
#include "gblas/routines/common/factor_checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_mixed_gemm(queue& q, const coefficient_operand& alpha, const factor_operand& a,
                                    const factor_operand& b, const coefficient_operand& beta,
                                    const matrix_operand& c, const bias_operand& bias, activation function,
                                    math_option mode, const formula_operands* epilogue) {
  const call_checker check{"gemm", state_of(q), c.format};
  check.multiplies(a.cells, b.cells, c);
  const checked_matrix result = check_gemm_output(check, alpha, beta, c);
  gemm_call call{alpha,
                 check_factor(check, "A", a, "C", result),
                 check_factor(check, "B", b, "C", result),
                 beta,
                 result,
                 bias,
                 function,
                 mode};
  check_options(check, state_of(q), call, epilogue);
  call.set_scales({a.scales, b.scales});
  mixed_product(state_of(q), std::move(call));
}

}  // namespace gblas::detail
#endif
