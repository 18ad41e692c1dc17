#pragma once

#include <concepts>

#include "gblas/routines/common/interface.hpp"

namespace gblas {

/// What else gemm does, for an output of element type T. Give the fields by name, in this order.
template <element T>
struct gemm_options {
  /// per_row() or per_column() of a vector, added to the result.
  gblas::bias<T> bias{};
  /// Applied after the bias. Not for complex elements.
  gblas::activation activation = gblas::activation::none;
  /// By default the queue's.
  math_option math{};
  /// A formula, or formula::of(), applied last.
  bound_formula epilogue{};
};

template <class C>
using gemm_options_for = gemm_options<detail::value_t<C>>;

namespace detail {

void checked_gemm(queue& q, const coefficient_operand& alpha, const matrix_operand& a,
                  const matrix_operand& b, const coefficient_operand& beta, const matrix_operand& c,
                  const bias_operand& bias, activation function, math_option mode,
                  const formula_operands* epilogue = nullptr);

}  // namespace detail

/// C = alpha * A * B + beta * C. With beta == 0, C is not read; with alpha == 0, A and B are not.
/// Throws invalid_argument if the shapes disagree or C overlaps an input.
template <in_matrix A, in_matrix B, out_matrix C>
  requires product_elements<A, B, C>
void gemm(queue& q, coefficient_for<C> alpha, const A& a, const B& b, coefficient_for<C> beta, C&& c,
          const gemm_options_for<C>& options = {}) {
  detail::checked_gemm(q, alpha.erased(q), detail::operand(a.view()), detail::operand(b.view()),
                       beta.erased(q), detail::operand(c.view()), options.bias.erased(), options.activation,
                       options.math, options.epilogue.erased());
}

/// The same for each item of a batch. All items share a factor that is one matrix, and a coefficient that is
/// not per_item(). Also throws invalid_argument if the counts disagree or two items of C overlap.
template <in_matrices A, in_matrices B, out_matrix_batch C>
  requires product_elements<A, B, C>
void gemm(queue& q, batch_coefficient_for<C> alpha, const A& a, const B& b, batch_coefficient_for<C> beta,
          C&& c, const gemm_options_for<C>& options = {}) {
  detail::checked_gemm(q, alpha.erased(q), detail::operand(a.view()), detail::operand(b.view()),
                       beta.erased(q), detail::operand(c.view()), options.bias.erased(), options.activation,
                       options.math, options.epilogue.erased());
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/drivers/gemm/one_column.hpp"
#include "gblas/routines/common/formula_checks.hpp"

namespace gblas::detail {

inline checked_matrix check_gemm_output(const call_checker& check, const coefficient_operand& alpha,
                                        const coefficient_operand& beta, const matrix_operand& c) {
  checked_matrix result = check.output("C", c, access_for(beta));
  check.coefficient("alpha", alpha, "C", result);
  check.coefficient("beta", beta, "C", result);
  return result;
}

inline void check_options(const call_checker& check, const gemm_call& call) {
  check_activation(check, call.activation, call.c.format);
  check.require(is_known(call.math), "there is no math number ", static_cast<int>(call.math));
  const bias_operand& bias = call.bias;
  if (bias.along == bias_axis::none) return;
  const bool is_per_row = bias.along == bias_axis::per_row;
  const int64_t needed = is_per_row ? call.c.shape.rows : call.c.shape.cols;
  check.require(bias.cells.size == needed, "the bias has ", +bias.cells.size, " elements but C has ", needed,
                is_per_row ? " rows" : " columns");
  static_cast<void>(check.input("the bias", footprint(bias.data, bias.format, bias.cells), "C", call.c));
}

/// The same, and gives the call its formula if there is one.
inline void check_options(const call_checker& check, queue_state& q, gemm_call& call,
                          const formula_operands* epilogue) {
  check_options(check, call);
  if (epilogue == nullptr) return;
  call.set_formula(check_formula(check, *epilogue, sum_format_of(call.c.format), "C", call.c));
  require_compiles(q, *call.formula);
}

GBLAS_ENTRY void checked_gemm(queue& q, const coefficient_operand& alpha, const matrix_operand& a,
                              const matrix_operand& b, const coefficient_operand& beta,
                              const matrix_operand& c, const bias_operand& bias, activation function,
                              math_option mode, const formula_operands* epilogue) {
  const call_checker check{"gemm", state_of(q), a.format};
  check.multiplies(a, b, c);
  check.same_count("A", a.batch, "C", c.batch);
  check.same_count("B", b.batch, "C", c.batch);
  const checked_matrix result = check_gemm_output(check, alpha, beta, c);
  gemm_call call{
      alpha, check.input("A", a, "C", result), check.input("B", b, "C", result), beta, result, bias, function,
      mode};
  check_options(check, state_of(q), call, epilogue);
  if (!try_as_gemv(state_of(q), call)) gemm(state_of(q), std::move(call));
}

}  // namespace gblas::detail
#endif
