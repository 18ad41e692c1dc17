#pragma once

#include <optional>
#include <string_view>

#include "gblas/compat/python/typed_operands.hpp"

namespace gblas::detail::python {

using option_word = std::optional<std::string_view>;

struct product_options {
  product_options(std::string_view routine, option_word function, option_word mode) {
    if (function)
      activation = chosen<gblas::activation>(routine, "activation", *function,
                                             {"none", "relu", "gelu", "silu", "gelu_tanh"});
    if (mode) math = chosen<gblas::math>(routine, "math", *mode, {"standard", "split", "tf32"});
  }

  gblas::activation activation = gblas::activation::none;
  gblas::math math = gblas::math::standard;
  /// A vector.
  std::optional<array> bias;
  bool is_bias_per_row = false;
};

inline array take_dense(call& job, const char* name, nb::handle object, use purpose) {
  view read = as_view(object);
  if (read.how.kind != view_kind::general)
    fail<type_error>(job.routine(), ": ", name, " must be an array, not gblas.", name_of(read.how.kind),
                     "(...)");
  array a = job.take(name, read.base, purpose);
  absorb(a, read.how);
  return a;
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

template <class Factor, class Result>
void typed_product(queue& q, const operand& alpha, const array& a, const array& b, const operand& beta,
                   const array& c, const product_options& options) {
  gemm_options<Result> chosen_options{.activation = options.activation, .math = options.math};
  const auto set_bias = [&](const auto& values) {
    chosen_options.bias = options.is_bias_per_row ? per_row(values) : per_column(values);
  };
  if (options.bias && narrow_element<Result> && options.bias->type == dtype::float32) {
    set_bias(vector_of<compute_t<Result>>(*options.bias));
  } else if (options.bias) {
    set_bias(vector_of<Result>(*options.bias));
  }
  gblas::gemm(q, batch_coefficient_of<compute_t<Result>>(alpha), matrices_of<Factor>(a),
              matrices_of<Factor>(b), batch_coefficient_of<compute_t<Result>>(beta), matrices_of<Result>(c),
              chosen_options);
}

/// The arrays are on the device, and have the same batch axes.
inline void run_product(call& job, const operand& alpha, const array& a, const array& b, const operand& beta,
                        const array& c, const product_options& options) {
  job.run([&](queue& q) {
    with_element(a.argument, a.type, [&]<class T>() {
      if (c.type == dtype::float32) return typed_product<T, compute_t<T>>(q, alpha, a, b, beta, c, options);
      typed_product<T, T>(q, alpha, a, b, beta, c, options);
    });
  });
}

inline void python_gemm(nb::handle alpha, nb::handle a, nb::handle b, nb::handle beta, nb::handle c,
                        nb::handle bias, option_word function, option_word mode) {
  call job{"gemm"};
  product_options options{"gemm", function, mode};
  operands given;
  given.add(take_operand(job, many(a_coefficient("alpha")), alpha));
  given.add(take_operand(job, many(a_matrix("a")), a));
  given.add(take_operand(job, many(a_matrix("b")), b));
  given.add(take_operand(job, many(a_coefficient("beta")), beta));
  operand output = take_operand(job, many(changed(a_matrix("c"))), c);
  // This spares a host array's upload.
  if (given["beta"].number && given["beta"].number->value == 0.0) output.purpose = use::overwrite;
  given.add(std::move(output));
  take_bias(job, bias, options);
  given.place(job);
  if (options.bias) options.bias = job.on_device(*options.bias, form::vector, use::read);
  run_product(job, given["alpha"], given["a"].cells, given["b"].cells, given["beta"], given["c"].cells,
              options);
  job.finish();
}

inline void define_gemm(nb::module_& module) {
  module.def("gemm", python_gemm, nb::arg("alpha"), nb::arg("a"), nb::arg("b"), nb::arg("beta"), nb::arg("c"),
             nb::arg("bias") = nb::none(), nb::arg("activation") = nb::none(), nb::arg("math") = nb::none(),
             nb::sig("def gemm(alpha: _Coefficient, a: _Dense, b: _Dense, beta: _Coefficient, c: _Dense, "
                     "bias: _Dense | None = None, activation: _Activation | None = None, "
                     "math: _Math | None = None) -> None"),
             "c = activation(alpha * a @ b + beta * c + bias).\n\n"
             "Leading axes are a batch. The options are those of matmul.");
}

}  // namespace gblas::detail::python
