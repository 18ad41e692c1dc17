#pragma once

#include "gblas/kernels/map/operations.hpp"
#include "gblas/routines/common/interface.hpp"

// These take vectors, matrices and batches. All items of a batch share an input that is not one, and a
// coefficient that is not per_item(). An output may be exactly one of the inputs. Each throws
// invalid_argument if the sizes disagree, an output's stride is 0, or an output overlaps another operand in
// any other way.

namespace gblas {
namespace detail {

inline constexpr coefficient_operand no_coefficient{};
inline constexpr coefficient_operand unit_coefficient{.value = 1};

// These refer to a call's arguments: copying them would take a tenth of a launch's time.

template <class Operand>
struct named_operand {
  named_operand() = default;
  named_operand(std::string_view called, const Operand& given) : name(called), cells(&given) {}

  std::string_view name;
  const Operand* cells = nullptr;
};

struct named_coefficient {
  std::string_view name{};
  const coefficient_operand& value = no_coefficient;
};

/// Operands without a name are absent.
template <class Operand>
struct elementwise_operands {
  named_operand<Operand> output;
  named_operand<Operand> x{};
  named_operand<Operand> y{};
  named_coefficient alpha{};
  named_coefficient beta{};
  /// What beta multiplies in a matrix's blend, if not the output.
  named_operand<Operand> addend{};
};

using map_operands = elementwise_operands<vector_operand>;

void checked_map(std::string_view routine, queue& q, map_operation operation, const map_operands& given);
void checked_map(std::string_view routine, queue& q, map_operation operation,
                 const elementwise_operands<matrix_operand>& given);

template <class Output>
using operands_for = elementwise_operands<decltype(operand(std::declval<Output&>().view()))>;

/// Messages call an operand by one name if it is a vector, and by another if it is a matrix.
template <class Operand>
constexpr std::string_view called(std::string_view as_vector, std::string_view as_matrix) {
  return in_matrices<Operand> ? as_matrix : as_vector;
}

template <class X, class Y>
void checked_axpby(std::string_view routine, queue& q, const coefficient_operand& alpha, const X& x,
                   const coefficient_operand& beta, const Y& y) {
  checked_map(routine, q, map_operation::axpby,
              operands_for<Y>{.output = {called<Y>("y", "B"), operand(y)},
                              .x = {called<Y>("x", "A"), operand(x)},
                              .alpha = {"alpha", alpha},
                              .beta = {"beta", beta}});
}

template <class X>
void checked_in_place(std::string_view routine, queue& q, map_operation operation,
                      const coefficient_operand& alpha, const X& x) {
  checked_map(routine, q, operation,
              operands_for<X>{.output = {called<X>("x", "A"), operand(x)}, .alpha = {"alpha", alpha}});
}

}  // namespace detail

/// y = x, bit for bit.
template <in_array X, out_array Y>
  requires shaped_like<X, Y> && same_element<X, Y>
void copy(queue& q, const X& x, Y&& y) {
  detail::checked_map("copy", q, detail::map_operation::copy,
                      detail::operands_for<Y>{{detail::called<Y>("y", "B"), detail::operand(y.view())},
                                              {detail::called<Y>("x", "A"), detail::operand(x.view())}});
}

/// Exchanges x and y, bit for bit.
template <out_vector X, out_vector Y>
  requires same_element<X, Y>
void swap(queue& q, X&& x, Y&& y) {
  detail::checked_map(
      "swap", q, detail::map_operation::swap,
      detail::map_operands{{"y", detail::operand(y.view())}, {"x", detail::operand(x.view())}});
}

/// Sets every element of x to alpha. x may also be a device scalar.
template <class X>
  requires out_array<X> || out_scalar<X>
void fill(queue& q, coefficients_for<X> alpha, X&& x) {
  detail::checked_in_place("fill", q, detail::map_operation::fill, alpha.erased(q), x.view());
}

/// x = alpha * x. As in the reference BLAS, 0 times a NaN is a NaN: to clear x, use fill().
template <out_array X>
void scal(queue& q, coefficients_for<X> alpha, X&& x) {
  detail::checked_in_place("scal", q, detail::map_operation::scale, alpha.erased(q), x.view());
}

/// y = alpha * x + y. With alpha == 0, x is not read.
template <in_array X, out_array Y>
  requires shaped_like<X, Y> && same_element<X, Y>
void axpy(queue& q, coefficients_for<Y> alpha, const X& x, Y&& y) {
  detail::checked_axpby("axpy", q, alpha.erased(q), x.view(), detail::unit_coefficient, y.view());
}

/// y = alpha * x + beta * y. With beta == 0, y is not read; with alpha == 0, x is not.
template <in_array X, out_array Y>
  requires shaped_like<X, Y> && same_element<X, Y>
void axpby(queue& q, coefficients_for<Y> alpha, const X& x, coefficients_for<Y> beta, Y&& y) {
  detail::checked_axpby("axpby", q, alpha.erased(q), x.view(), beta.erased(q), y.view());
}

/// z = alpha * x * y + beta * z, element by element. With beta == 0, z is not read; with alpha == 0, x and y
/// are not.
template <in_array X, in_array Y, out_array Z>
  requires shaped_like<X, Z> && shaped_like<Y, Z> && same_element<X, Y, Z>
void had(queue& q, coefficients_for<Z> alpha, const X& x, const Y& y, coefficients_for<Z> beta, Z&& z) {
  detail::checked_map("had", q, detail::map_operation::hadamard,
                      detail::operands_for<Z>{{detail::called<Z>("z", "C"), detail::operand(z.view())},
                                              {detail::called<Z>("x", "A"), detail::operand(x.view())},
                                              {detail::called<Z>("y", "B"), detail::operand(y.view())},
                                              {"alpha", alpha.erased(q)},
                                              {"beta", beta.erased(q)}});
}

/// C = alpha * A + beta * B. With alpha == 0, A is not read; with beta == 0, B is not.
template <in_matrices A, in_matrices B, out_array C>
  requires shaped_like<A, C> && shaped_like<B, C> && same_element<A, B, C>
void geam(queue& q, coefficients_for<C> alpha, const A& a, coefficients_for<C> beta, const B& b, C&& c) {
  detail::checked_map("geam", q, detail::map_operation::axpby,
                      detail::operands_for<C>{.output = {"C", detail::operand(c.view())},
                                              .x = {"A", detail::operand(a.view())},
                                              .alpha = {"alpha", alpha.erased(q)},
                                              .beta = {"beta", beta.erased(q)},
                                              .addend = {"B", detail::operand(b.view())}});
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/map/matrices.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_map(std::string_view routine, queue& q, map_operation operation,
                             const map_operands& given) {
  const call_checker check{routine, state_of(q), given.output.cells->format};
  const bool exchanges = operation >= map_operation::swap;
  const bool blends = operation == map_operation::axpby || operation == map_operation::hadamard;
  const access use = operation <= map_operation::fill ? access::write
                     : blends                         ? access_for(given.beta.value)
                                                      : access::read_write;
  const std::string_view output_name = given.output.name;
  const checked_vector output = check.output(output_name, *given.output.cells, use);
  const auto checked = [&](const named_operand<vector_operand>& other) {
    check.same_size(other.name, *other.cells, output_name, output);
    check.same_count(other.name, other.cells->batch, output_name, output.batch);
    checked_vector found = exchanges ? check.output(other.name, *other.cells, use)
                                     : check.usable(other.name, *other.cells, access::read);
    check.same_or_apart(other.name, found, output_name, output);
    return found;
  };
  const auto run = [&](const checked_vector* x, const checked_vector* y) {
    for (const named_coefficient* factor : {&given.alpha, &given.beta}) {
      check.coefficient(factor->name, factor->value, output_name, output);
      if (exchanges) check.coefficient(factor->name, factor->value, given.x.name, *x);
    }
    map(state_of(q), {operation, output, x, y, given.alpha.value, given.beta.value});
  };
  if (given.x.cells == nullptr) return run(nullptr, nullptr);
  const checked_vector x = checked(given.x);
  if (given.y.cells == nullptr) return run(&x, nullptr);
  const checked_vector y = checked(given.y);
  run(&x, &y);
}

GBLAS_ENTRY void checked_map(std::string_view routine, queue& q, map_operation operation,
                             const elementwise_operands<matrix_operand>& given) {
  const call_checker check{routine, state_of(q), given.output.cells->format};
  const bool has_addend = given.addend.cells != nullptr;
  const access use = operation <= map_operation::fill || has_addend ? access::write
                     : operation == map_operation::scale            ? access::read_write
                                                                    : access_for(given.beta.value);
  const std::string_view output_name = given.output.name;
  const checked_matrix output = check.output(output_name, *given.output.cells, use);
  const auto checked = [&](const named_operand<matrix_operand>& other) {
    return other.cells != nullptr
               ? std::optional{check.elementwise_input(other.name, *other.cells, output_name, output)}
               : std::nullopt;
  };
  const matrix_map_call call{
      operation,         output,          checked(given.x), checked(given.y), checked(given.addend),
      given.alpha.value, given.beta.value};
  for (const named_coefficient* factor : {&given.alpha, &given.beta})
    check.coefficient(factor->name, factor->value, output_name, output);
  map_matrices(state_of(q), call,
               !has_addend || (coincide(*call.addend, output) &&
                               call.addend->shape.conjugated == output.shape.conjugated));
}

}  // namespace gblas::detail
#endif
