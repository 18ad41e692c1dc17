#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "gblas/compat/python/gemm.hpp"

namespace gblas::detail::python {

/// The sizes of a @ b by NumPy's rules. A vector is a row on the left, and a column on the right.
class product_shape {
 public:
  product_shape(const array& a, const array& b) : has_rows_(a.rank() > 1), has_cols_(b.rank() > 1) {
    for (const array* factor : {&a, &b}) {
      if (factor->rank() == 0) factor->argument.refuse("has no axes");
    }
    const auto refuse = [&](std::string_view what) {
      fail("matmul: a has the shape ", shape_text(a.axes), " and b ", shape_text(b.axes), ", whose ", what,
           " disagree");
    };
    if (a.cols().size != (has_cols_ ? b.rows() : b.cols()).size) refuse("inner sizes");
    auto batch = broadcast_sizes(a.batch(has_rows_ ? 2 : 1), b.batch(has_cols_ ? 2 : 1));
    if (!batch) refuse("batch axes");
    sizes_ = std::move(*batch);
    if (has_rows_) sizes_.push_back(a.rows());
    if (has_cols_) sizes_.push_back(b.cols());
  }

  [[nodiscard]] std::span<const axis> sizes() const { return sizes_; }

  /// Gives vectors and their result the axes that they lack.
  void make_matrices(array& a, array& b, array& c) const {
    if (!has_cols_) {
      b.axes.emplace_back();
      c.axes.emplace_back();
    }
    if (!has_rows_) {
      a.axes.insert(a.axes.begin(), axis{});
      c.axes.insert(c.axes.end() - 1, axis{});
    }
  }

  /// Checks the bias against the result, and turns it to suit make_matrices().
  void fit_bias(product_options& options) const {
    const array& bias = *options.bias;
    const bool is_column = options.is_bias_per_row;
    const bool has_axis = is_column ? has_rows_ && has_cols_ : has_rows_ || has_cols_;
    if (!has_axis || bias.cols().size != sizes_[sizes_.size() - (is_column ? 2 : 1)].size) {
      bias.argument.refuse("has the shape (", bias.cols().size, is_column ? ", 1)" : ",)",
                           " but the result has ", shape_text(sizes_));
    }
    options.is_bias_per_row = is_column || !has_cols_;
  }

 private:
  bool has_rows_;
  bool has_cols_;
  std::vector<axis> sizes_;
};

inline bool is_shared_by_items(const array& a) {
  const std::optional<axis> items = flattened(a.batch(2));
  return items && items->stride == 0;
}

/// If all items share b, and their rows are evenly spaced, they are one tall product. That fills tiles
/// better.
inline void try_to_stack(operand& a, operand& b, array& c) {
  if (a.weights != nullptr || a.scales || (b.scales && !is_shared_by_items(*b.scales))) return;
  if (b.weights != nullptr ? b.weights->cells.count() != 1 : !is_shared_by_items(b.cells)) return;
  const std::optional<axis> rows_of_a = flattened(a.cells.batch(1));
  const std::optional<axis> rows_of_c = flattened(c.batch(1));
  if (!rows_of_a || !rows_of_c) return;
  array tall_a = a.cells;
  array tall_c = c;
  tall_a.axes = {*rows_of_a, a.cells.cols()};
  tall_c.axes = {*rows_of_c, c.cols()};
  if (!has_form(tall_a, form::matrix) || !has_form(tall_c, form::matrix)) return;
  a.cells = std::move(tall_a);
  c = std::move(tall_c);
  const auto drop_batch = [](array& x) { x.axes.erase(x.axes.begin(), x.axes.end() - 2); };
  drop_batch(b.cells);
  if (b.scales) drop_batch(*b.scales);
}

inline bool may_overlap(const array& c, const operand& factor) {
  if (factor.weights != nullptr) return false;
  return may_overlap(c, factor.cells) || (factor.scales && may_overlap(c, *factor.scales));
}

inline void multiply_into(call& job, operand& a, operand& b, array c, bool is_users,
                          product_options& options) {
  if (c.count() == 0) return;
  // The host's arrays are copied anyway.
  const bool is_aliased =
      is_users && c.where.kind != memory_kind::host &&
      (may_overlap(c, a) || may_overlap(c, b) || (options.bias && may_overlap(c, *options.bias)));
  put_on_device(job, a);
  put_on_device(job, b);
  c = is_aliased ? job.through_copy(c, form::matrix, use::overwrite)
                 : job.on_device(std::move(c), form::matrix, use::overwrite);
  if (options.bias) options.bias = job.on_device(std::move(*options.bias), form::vector, use::read);
  if (c.rank() > 2) {
    broadcast(a, c.batch(2));
    broadcast(b, c.batch(2));
    if (!options.bias || !options.is_bias_per_row) try_to_stack(a, b, c);
  }
  run_product(job, {.number = host_number{1}}, a, b, {.number = host_number{0}}, c, options);
}

inline nb::object python_matmul(nb::handle left, nb::handle right, nb::handle out, nb::handle bias,
                                option_word function, option_word mode) {
  call job{"matmul"};
  product_options options{"matmul", function, mode};
  const bool has_out = !out.is_none();
  operand a = take_of_any_rank(job, a_factor("a"), left);
  operand b = take_of_any_rank(job, a_factor("b"), right);
  array c = has_out ? take_dense(job, "out", out, use::overwrite)
                    : array{.argument = {"matmul", "the result"}, .type = result_type(a, b)};
  take_bias(job, bias, options);
  check_types(a, b, c, options);
  const product_shape shape{a.cells, b.cells};
  if (options.bias) shape.fit_bias(options);
  if (has_out && !have_same_sizes(c.axes, shape.sizes()))
    c.argument.refuse("has the shape ", shape_text(c.axes), " but the result has ",
                      shape_text(shape.sizes()));
  const array& model =
      a.weights != nullptr || (a.cells.type != c.type && b.cells.type == c.type) ? b.cells : a.cells;
  if (!has_out && !model.object) fail<type_error>("matmul: a and b are both quantised, so it needs out");
  if (!has_out) c = job.make_result(model, c.type, shape.sizes());

  shape.make_matrices(a.cells, b.cells, c);
  multiply_into(job, a, b, std::move(c), has_out, options);
  job.finish();
  return has_out ? nb::borrow(out) : job.hand_over_result(model.object);
}

inline void define_matmul(nb::module_& module) {
  const char* const doc = R"(activation(a @ b + bias), by NumPy's rules for vectors, batches and strides.

The result is of the operands' library and element type, and on their device and stream.

Factors of float32, float16, bfloat16, int8, float8_e4m3fn and float8_e5m2 mix with each other, with
dequantized() ones and with a QuantizedMatrix. A 16-bit factor and a narrower one give the 16-bit type, and
other mixtures float32. But two int8 factors give int32, exact modulo 2^32.

out: receives the result, and may overlap the operands. It may be float32 for 16-bit factors, and
    float32, float16 or bfloat16 for mixed or 8-bit ones.
bias: a vector along the result's last axis, or a column of shape (m, 1).
activation: "relu", "gelu", "gelu_tanh" or "silu". Real types only.
math: "split" multiplies floats and complex numbers on tensor cores at their own accuracy, and "tf32" float32
    with 11 significant bits. Other types ignore it, as do devices without those cores.)";
  // They differ only for type checkers.
  for (const char* factors : {"a: _FactorOf[_ArrayT], b: _Factor, out: _Array | None = None",
                              "a: _Quantized, b: _FactorOf[_ArrayT], out: _Array | None = None",
                              "a: _Quantized, b: _Quantized, out: _ArrayT"}) {
    module.def("matmul", python_matmul, nb::arg("a"), nb::arg("b"), nb::arg("out") = nb::none(),
               nb::arg("bias") = nb::none(), nb::arg("activation") = nb::none(), nb::arg("math") = nb::none(),
               nb::sig(text("def matmul(", factors, ", bias: _Dense | None = None, ",
                            "activation: _Activation | None = None, math: _Math | None = None) -> _ArrayT")
                           .c_str()),
               doc);
  }
}

}  // namespace gblas::detail::python
