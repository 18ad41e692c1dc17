#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <string_view>

#include "gblas/core/linkage.hpp"
#include "gblas/views/bias.hpp"
#include "gblas/views/coefficient.hpp"

namespace gblas {
namespace detail {

struct formula_code;
const formula_code& formula_code_of(std::string_view expression);

/// An input of a formula, without its type.
struct formula_operand {
  enum class kind { number, complex_number, scalar, per_item, vector, per_row, per_column, matrix };

  kind is = kind::number;
  std::complex<double> number{};
  vector_operand vector{};
  matrix_operand matrix{};
};

struct formula_operands {
  const formula_code* code = nullptr;
  int count = 0;
  formula_operand inputs[4]{};
};

template <class T>
concept formula_cell = element<T> || one_of<T, std::int32_t, std::int64_t>;

template <class Number>
  requires std::is_arithmetic_v<Number> || element<Number>
formula_operand as_input(Number number) {
  using kind = formula_operand::kind;
  return {complex_element<Number> ? kind::complex_number : kind::number, widest(number)};
}

template <class Operand>
  requires(in_scalar<Operand> || in_vectors<Operand> || in_matrices<Operand>) &&
          formula_cell<value_t<Operand>>
formula_operand as_input(const Operand& given) {
  using kind = formula_operand::kind;
  if constexpr (in_matrices<Operand>) {
    return {.is = kind::matrix, .matrix = operand(given.view())};
  } else {
    return {.is = in_scalar<Operand> ? kind::scalar : kind::vector, .vector = operand(given.view())};
  }
}

template <class T>
formula_operand as_input(const bias<T>& given) {
  const bias_operand& values = given.erased();
  return {.is = values.along == bias_axis::per_row ? formula_operand::kind::per_row
                                                   : formula_operand::kind::per_column,
          .vector = {values.data, values.format, values.cells}};
}

template <formula_cell T>
formula_operand as_input(const device_per_item<T>& given) {
  return {.is = formula_operand::kind::per_item, .vector = operand(given.values)};
}

}  // namespace detail

/// A number, a device scalar, a vector, a matrix or a batch; or per_row(), per_column() or per_item() of a
/// vector.
template <class Input>
concept formula_input = requires(const Input& given) { detail::as_input(given); };

/// A formula with its inputs, of which it holds views; or by default none. Made by formula::of().
class bound_formula {
 public:
  bound_formula() = default;

  [[nodiscard]] const detail::formula_operands* erased() const { return erased_.get(); }

 private:
  friend class formula;

  // NOLINTNEXTLINE(modernize-make-shared): quicker to compile
  explicit bound_formula(const detail::formula_operands& given)
      : erased_(new detail::formula_operands{given}) {}

  std::shared_ptr<const detail::formula_operands> erased_;
};

/// One expression of OpenCL C, in `value`, `row`, `col`, `item`, and `in0` to `in3`. It is code, and runs on
/// the device as it stands. The first call that uses one which does not compile throws build_error.
class formula {
 public:
  explicit formula(std::string_view expression) : code_(&detail::formula_code_of(expression)) {}

  /// With these as `in0`, `in1` and so on.
  template <formula_input... Inputs>
    requires(sizeof...(Inputs) <= 4)
  [[nodiscard]] bound_formula of(const Inputs&... inputs) const {
    return bound_formula{{code_, sizeof...(Inputs), {detail::as_input(inputs)...}}};
  }

  operator bound_formula() const { return of(); }

 private:
  const detail::formula_code* code_;
};

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/kernels/common/formula_code.hpp"

namespace gblas::detail {

GBLAS_ENTRY const formula_code& formula_code_of(std::string_view expression) {
  if (expression.size() > longest_formula)
    fail("formula: it has ", expression.size(), " characters, more than the limit of ", longest_formula);
  return kept_code("formula", expression, complete_formula);
}

}  // namespace gblas::detail
#endif
