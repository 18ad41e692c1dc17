#pragma once

#include "gblas/kernels/map/operations.hpp"
#include "gblas/routines/common/interface.hpp"

// An output may be exactly one of the inputs. Each throws invalid_argument if the sizes disagree, an output's
// stride is 0, or an output overlaps another operand in any other way.

namespace gblas {
namespace detail {

inline constexpr coefficient_operand no_coefficient{};
inline constexpr coefficient_operand unit_coefficient{.value = 1};

// These refer to a call's arguments: copying them would take a tenth of a launch's time.

struct named_vector {
  named_vector() = default;
  named_vector(std::string_view called, const vector_operand& given) : name(called), cells(&given) {}

  std::string_view name;
  const vector_operand* cells = nullptr;
};

struct named_coefficient {
  std::string_view name{};
  const coefficient_operand& value = no_coefficient;
};

/// Operands without a name are absent.
struct map_operands {
  named_vector output;
  named_vector x{};
  named_vector y{};
  named_coefficient alpha{};
  named_coefficient beta{};
};

void checked_map(std::string_view routine, queue& q, map_operation operation, const map_operands& given);

template <class X, class Y>
void checked_axpby(std::string_view routine, queue& q, const coefficient_operand& alpha, const X& x,
                   const coefficient_operand& beta, const Y& y) {
  checked_map(routine, q, map_operation::axpby,
              {.output = {"y", operand(y)},
               .x = {"x", operand(x)},
               .alpha = {"alpha", alpha},
               .beta = {"beta", beta}});
}

}  // namespace detail

/// y = x, bit for bit.
template <in_vector X, out_vector Y>
  requires same_element<X, Y>
void copy(queue& q, const X& x, Y&& y) {
  detail::checked_map("copy", q, detail::map_operation::copy,
                      {{"y", detail::operand(y.view())}, {"x", detail::operand(x.view())}});
}

/// Exchanges x and y, bit for bit.
template <out_vector X, out_vector Y>
  requires same_element<X, Y>
void swap(queue& q, X&& x, Y&& y) {
  detail::checked_map("swap", q, detail::map_operation::swap,
                      {{"y", detail::operand(y.view())}, {"x", detail::operand(x.view())}});
}

/// Sets every element of x to alpha.
template <out_vector X>
void fill(queue& q, coefficient_for<X> alpha, X&& x) {
  detail::checked_map("fill", q, detail::map_operation::fill,
                      {.output = {"x", detail::operand(x.view())}, .alpha = {"alpha", alpha.erased()}});
}

/// x = alpha * x. As in the reference BLAS, 0 times a NaN is a NaN: to clear x, use fill().
template <out_vector X>
void scal(queue& q, coefficient_for<X> alpha, X&& x) {
  detail::checked_map("scal", q, detail::map_operation::scale,
                      {.output = {"x", detail::operand(x.view())}, .alpha = {"alpha", alpha.erased()}});
}

/// y = alpha * x + y. With alpha == 0, x is not read.
template <in_vector X, out_vector Y>
  requires same_element<X, Y>
void axpy(queue& q, coefficient_for<Y> alpha, const X& x, Y&& y) {
  detail::checked_axpby("axpy", q, alpha.erased(), x.view(), detail::unit_coefficient, y.view());
}

/// The same for each item of a batch. All items share an x that is one vector, and an alpha that is not
/// per_item().
template <in_vectors X, out_vector_batch Y>
  requires same_element<X, Y>
void axpy(queue& q, batch_coefficient_for<Y> alpha, const X& x, Y&& y) {
  detail::checked_axpby("axpy", q, alpha.erased(), x.view(), detail::unit_coefficient, y.view());
}

/// y = alpha * x + beta * y. With beta == 0, y is not read; with alpha == 0, x is not.
template <in_vector X, out_vector Y>
  requires same_element<X, Y>
void axpby(queue& q, coefficient_for<Y> alpha, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::checked_axpby("axpby", q, alpha.erased(), x.view(), beta.erased(), y.view());
}

/// z = alpha * x * y + beta * z, element by element. With beta == 0, z is not read; with alpha == 0, x and y
/// are not.
template <in_vector X, in_vector Y, out_vector Z>
  requires same_element<X, Y, Z>
void had(queue& q, coefficient_for<Z> alpha, const X& x, const Y& y, coefficient_for<Z> beta, Z&& z) {
  detail::checked_map("had", q, detail::map_operation::hadamard,
                      {{"z", detail::operand(z.view())},
                       {"x", detail::operand(x.view())},
                       {"y", detail::operand(y.view())},
                       {"alpha", alpha.erased()},
                       {"beta", beta.erased()}});
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/map/map.hpp"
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
  const auto checked = [&](const named_vector& other) {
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

}  // namespace gblas::detail
#endif
