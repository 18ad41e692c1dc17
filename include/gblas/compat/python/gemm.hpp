#pragma once

#include <optional>
#include <string_view>

#include "gblas/compat/python/product_types.hpp"
#include "gblas/compat/python/untyped_operands.hpp"

namespace gblas::detail::python {

using option_word = std::optional<std::string_view>;

struct product_options {
  product_options(std::string_view routine, option_word function, option_word mode) {
    if (function)
      activation = chosen<gblas::activation>(routine, "activation", *function,
                                             {"none", "relu", "gelu", "silu", "gelu_tanh"});
    if (mode) math = chosen<gblas::math>(routine, "math", *mode, {"standard", "split", "tf32"});
  }

  [[nodiscard]] bool is_empty() const { return !bias && activation == gblas::activation::none; }

  /// Once the bias is on the device.
  [[nodiscard]] bias_operand untyped_bias() const {
    if (!bias) return {};
    const vector_operand values = untyped_vectors(*bias);
    return {is_bias_per_row ? bias_axis::per_row : bias_axis::per_column, values.data, values.format,
            values.shape};
  }

  gblas::activation activation = gblas::activation::none;
  math_option math;
  /// A vector.
  std::optional<array> bias;
  bool is_bias_per_row = false;
};

inline array take_dense(call& job, const char* name, nb::handle object, use purpose) {
  parameter wanted = a_matrix(name);
  wanted.purpose = purpose;
  return take_of_any_rank(job, wanted, object).cells;
}

/// As in broadcasting, a vector goes along the last axis and a column along the one before it.
inline void take_bias(call& job, nb::handle object, product_options& options) {
  if (object.is_none()) return;
  array& bias = options.bias.emplace(take_dense(job, "bias", object, use::read));
  options.is_bias_per_row = bias.rank() == 2 && bias.cols().size == 1;
  if (options.is_bias_per_row) bias.axes.pop_back();
  if (bias.rank() != 1)
    bias.argument.refuse("has the shape ", shape_text(bias.axes), " but must be (n,) or (m, 1)");
}

inline void check_types(const operand& a, const operand& b, const array& c, const product_options& options) {
  check_product_types(a, b, c);
  if (c.type == dtype::int32 && !options.is_empty())
    c.argument.refuse<type_error>("is int32, which takes no bias or activation: give an output of float32");
  if (options.bias) check_bias_type(*options.bias, a.cells, b.cells, c);
}

/// The operands are on the device, and have the same batch axes.
inline void run_product(call& job, const operand& alpha, const operand& a, const operand& b,
                        const operand& beta, const array& c, const product_options& options) {
  job.run([&](queue& q) {
    const coefficient_operand times = untyped_coefficient(q, alpha, c),
                              plus = untyped_coefficient(q, beta, c);
    if (are_mixed(a.cells, b.cells)) {
      return checked_mixed_gemm(q, times, untyped_factor(a), untyped_factor(b), plus, untyped_matrices(c),
                                options.untyped_bias(), options.activation, options.math);
    }
    checked_gemm(q, times, untyped_matrices(a.cells), untyped_matrices(b.cells), plus, untyped_matrices(c),
                 options.untyped_bias(), options.activation, options.math);
  });
}

inline void python_gemm(nb::handle alpha, nb::handle a, nb::handle b, nb::handle beta, nb::handle c,
                        nb::handle bias, option_word function, option_word mode) {
  call job{"gemm"};
  product_options options{"gemm", function, mode};
  operands given;
  given.add(take_operand(job, many(a_coefficient("alpha")), alpha));
  given.add(take_operand(job, many(a_factor("a")), a));
  given.add(take_operand(job, many(a_factor("b")), b));
  given.add(take_operand(job, many(a_coefficient("beta")), beta));
  operand output = take_operand(job, many(changed(a_matrix("c"))), c);
  // This spares a host array's upload.
  if (given["beta"].number && given["beta"].number->value == 0.0) output.purpose = use::overwrite;
  given.add(std::move(output));
  take_bias(job, bias, options);
  check_types(given["a"], given["b"], given["c"].cells, options);
  given.place(job);
  if (options.bias) options.bias = job.on_device(*options.bias, form::vector, use::read);
  run_product(job, given["alpha"], given["a"], given["b"], given["beta"], given["c"].cells, options);
  job.finish();
}

inline void define_gemm(nb::module_& module) {
  module.def("gemm", python_gemm, nb::arg("alpha"), nb::arg("a"), nb::arg("b"), nb::arg("beta"), nb::arg("c"),
             nb::arg("bias") = nb::none(), nb::arg("activation") = nb::none(), nb::arg("math") = nb::none(),
             nb::sig("def gemm(alpha: _Coefficient, a: _Factor, b: _Factor, beta: _Coefficient, c: _Dense, "
                     "bias: _Dense | None = None, activation: _Activation | None = None, "
                     "math: _Math | None = None) -> None"),
             "c = activation(alpha * a @ b + beta * c + bias).\n\n"
             "Leading axes are a batch. The types and options are those of matmul.");
}

}  // namespace gblas::detail::python
