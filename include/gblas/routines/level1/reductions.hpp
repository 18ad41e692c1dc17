#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include "gblas/kernels/reduce/operations.hpp"
#include "gblas/routines/common/interface.hpp"
#include "gblas/views/adaptors.hpp"

// Each reduction has two forms. One returns its value, and so waits. The other leaves it in a device scalar.

namespace gblas {

/// A device scalar for a result of type Result. A result from 16-bit elements may also be rounded to their
/// type.
template <class S, class Result, class X>
concept result_scalar = out_scalar<S> && (std::same_as<detail::value_t<S>, Result> ||
                                          (narrow_element<detail::value_t<X>> && same_element<S, X>));

namespace detail {

template <class X>
using sum_t = compute_t<value_t<X>>;

template <class X>
using norm_t = real_t<value_t<X>>;

/// Where a reduction leaves its value: in a buffer, or at `host`, which makes the call wait.
struct reduction_result {
  vector_operand cell{};
  void* host = nullptr;
};

void checked_reduce(std::string_view routine, queue& q, reduction operation, const vector_operand& x,
                    const vector_operand* y, const reduction_result& result,
                    const coefficient_operand& addend);

template <class T>
reduction_result into(const scalar_view<T>& s) {
  return {operand(s)};
}

/// The value that `reduce_into` leaves in the result that it is given.
template <class Value, class Reduce>
Value returned(Reduce&& reduce_into) {
  Value value{};
  reduce_into(reduction_result{{.format = operand_format::of<Value>()}, &value});
  return value;
}

/// A reduction that waits only for the place of its result.
template <class X>
auto reducing(std::string_view routine, queue& q, reduction operation, const X& x) {
  return [routine, &q, operation, cells = operand(x.view())](const reduction_result& result) {
    checked_reduce(routine, q, operation, cells, nullptr, result, {});
  };
}

template <class X, class Y>
auto reducing(std::string_view routine, queue& q, reduction operation, const X& x, const Y& y,
              const coefficient_operand& addend = {}) {
  return [routine, &q, operation, left = operand(x.view()), right = operand(y.view()),
          addend](const reduction_result& result) {
    checked_reduce(routine, q, operation, left, &right, result, addend);
  };
}

}  // namespace detail

/// The sum of x[i] * y[i], for real elements. For complex ones choose dotu() or dotc().
template <in_vector X, in_vector Y>
  requires same_element<X, Y> && real_element<detail::value_t<X>>
[[nodiscard]] detail::sum_t<X> dot(queue& q, const X& x, const Y& y) {
  return detail::returned<detail::sum_t<X>>(detail::reducing("dot", q, detail::reduction::dot, x, y));
}

template <in_vector X, in_vector Y, result_scalar<detail::sum_t<X>, X> S>
  requires same_element<X, Y> && real_element<detail::value_t<X>>
void dot(queue& q, const X& x, const Y& y, S&& result) {
  detail::reducing("dot", q, detail::reduction::dot, x, y)(detail::into(result.view()));
}

/// The sum of x[i] * y[i].
template <in_vector X, in_vector Y>
  requires same_element<X, Y>
[[nodiscard]] detail::sum_t<X> dotu(queue& q, const X& x, const Y& y) {
  return detail::returned<detail::sum_t<X>>(detail::reducing("dotu", q, detail::reduction::dot, x, y));
}

template <in_vector X, in_vector Y, result_scalar<detail::sum_t<X>, X> S>
  requires same_element<X, Y>
void dotu(queue& q, const X& x, const Y& y, S&& result) {
  detail::reducing("dotu", q, detail::reduction::dot, x, y)(detail::into(result.view()));
}

/// The sum of conj(x[i]) * y[i].
template <in_vector X, in_vector Y>
  requires same_element<X, Y>
[[nodiscard]] detail::sum_t<X> dotc(queue& q, const X& x, const Y& y) {
  return detail::returned<detail::sum_t<X>>(
      detail::reducing("dotc", q, detail::reduction::dot, conjugated(x), y));
}

template <in_vector X, in_vector Y, result_scalar<detail::sum_t<X>, X> S>
  requires same_element<X, Y>
void dotc(queue& q, const X& x, const Y& y, S&& result) {
  detail::reducing("dotc", q, detail::reduction::dot, conjugated(x), y)(detail::into(result.view()));
}

/// The dot product of floats, summed in double.
template <in_vector X, in_vector Y>
  requires same_element<X, Y> && std::same_as<detail::value_t<X>, float>
[[nodiscard]] double dsdot(queue& q, const X& x, const Y& y) {
  return detail::returned<double>(detail::reducing("dsdot", q, detail::reduction::wide_dot, x, y));
}

template <in_vector X, in_vector Y, result_scalar<double, X> S>
  requires same_element<X, Y> && std::same_as<detail::value_t<X>, float>
void dsdot(queue& q, const X& x, const Y& y, S&& result) {
  detail::reducing("dsdot", q, detail::reduction::wide_dot, x, y)(detail::into(result.view()));
}

/// sb plus the dot product of floats, summed in double and rounded once.
template <in_vector X, in_vector Y>
  requires same_element<X, Y> && std::same_as<detail::value_t<X>, float>
[[nodiscard]] float sdsdot(queue& q, coefficient<float> sb, const X& x, const Y& y) {
  return detail::returned<float>(
      detail::reducing("sdsdot", q, detail::reduction::wide_dot, x, y, sb.erased(q)));
}

template <in_vector X, in_vector Y, result_scalar<float, X> S>
  requires same_element<X, Y> && std::same_as<detail::value_t<X>, float>
void sdsdot(queue& q, coefficient<float> sb, const X& x, const Y& y, S&& result) {
  detail::reducing("sdsdot", q, detail::reduction::wide_dot, x, y, sb.erased(q))(detail::into(result.view()));
}

/// The Euclidean norm. It overflows or underflows only if the result does.
template <in_vector X>
[[nodiscard]] detail::norm_t<X> nrm2(queue& q, const X& x) {
  return detail::returned<detail::norm_t<X>>(detail::reducing("nrm2", q, detail::reduction::norm, x));
}

template <in_vector X, result_scalar<detail::norm_t<X>, X> S>
void nrm2(queue& q, const X& x, S&& result) {
  detail::reducing("nrm2", q, detail::reduction::norm, x)(detail::into(result.view()));
}

/// The sum of |re| + |im|.
template <in_vector X>
[[nodiscard]] detail::norm_t<X> asum(queue& q, const X& x) {
  return detail::returned<detail::norm_t<X>>(detail::reducing("asum", q, detail::reduction::absolute_sum, x));
}

template <in_vector X, result_scalar<detail::norm_t<X>, X> S>
void asum(queue& q, const X& x, S&& result) {
  detail::reducing("asum", q, detail::reduction::absolute_sum, x)(detail::into(result.view()));
}

/// The sum of the elements.
template <in_vector X>
[[nodiscard]] detail::sum_t<X> sum(queue& q, const X& x) {
  return detail::returned<detail::sum_t<X>>(detail::reducing("sum", q, detail::reduction::sum, x));
}

template <in_vector X, result_scalar<detail::sum_t<X>, X> S>
void sum(queue& q, const X& x, S&& result) {
  detail::reducing("sum", q, detail::reduction::sum, x)(detail::into(result.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/reduce/reduce.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

inline void check_index_width(const call_checker& check, reduction operation, const vector_operand& x,
                              const vector_operand& result) {
  // All bits set stands for no index.
  const bool is_narrow = operation >= reduction::largest_magnitude && result.format.bytes == 4;
  check.require(!is_narrow || x.size() <= std::numeric_limits<std::uint32_t>::max(), "x has ", x.size(),
                " elements, too many for a 32-bit index");
}

GBLAS_ENTRY void checked_reduce(std::string_view routine, queue& q, reduction operation,
                                const vector_operand& x, const vector_operand* y,
                                const reduction_result& result, const coefficient_operand& addend) {
  const call_checker check{routine, state_of(q),
                           operation == reduction::wide_dot ? element_format::f64 : x.format.element};
  if (result.host != nullptr) check.outside_capture();
  if (y != nullptr) check.same_size("x", x, "y", *y);
  check_index_width(check, operation, x, result.cell);
  const checked_vector cell =
      result.host != nullptr ? checked_vector{} : check.usable("result", result.cell, access::write);
  const checked_vector checked_x = check.input("x", x, "result", cell);
  const checked_vector checked_y = y != nullptr ? check.input("y", *y, "result", cell) : checked_vector{};
  check.coefficient("sb", addend);
  reduce(state_of(q),
         {operation, checked_x, y != nullptr ? &checked_y : nullptr, result.cell, result.host, addend});
}

}  // namespace gblas::detail
#endif
