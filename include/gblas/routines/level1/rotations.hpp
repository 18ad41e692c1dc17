#pragma once

#include <array>
#include <concepts>
#include <span>

#include "gblas/routines/common/interface.hpp"
#include "gblas/routines/level1/elementwise.hpp"

namespace gblas {
namespace detail {

struct scalar_use {
  named_operand<vector_operand> operand{};
  access use = access::read_write;
};

void check_parameter_count(std::string_view routine, queue& q, const vector_operand& param);

void checked_on_scalars(std::string_view routine, queue& q, scalar_operation operation,
                        const std::array<scalar_use, 5>& given);

/// The type of a rotation's cosine, beside scalars of type T.
template <class T>
using cosine_t = std::conditional_t<complex_element<T>, real_t<T>, T>;

}  // namespace detail

/// (x, y) = (c * x + s * y, c * y - conj(s) * x).
template <out_vector X, out_vector Y>
  requires same_element<X, Y>
void rot(queue& q, X&& x, Y&& y, real_coefficient_for<X> c, coefficient_for<X> s) {
  detail::checked_map("rot", q, detail::map_operation::rotate,
                      {.output = {"y", detail::operand(y.view())},
                       .x = {"x", detail::operand(x.view())},
                       .alpha = {"c", detail::as_real(c.erased(q))},
                       .beta = {"s", s.erased(q)}});
}

/// Applies the modified rotation that rotmg() left in the five elements of `param`.
template <out_vector X, out_vector Y, in_vector P>
  requires same_element<X, Y> && real_element<detail::value_t<X>> &&
           std::same_as<detail::value_t<P>, compute_t<detail::value_t<X>>>
void rotm(queue& q, X&& x, Y&& y, const P& param) {
  using T = detail::value_t<P>;
  detail::check_parameter_count("rotm", q, detail::operand(param.view()));
  const auto cells =
      detail::device_coefficient<T, T>(detail::data_of(param.view()), param.view().shape(), false);
  detail::checked_map("rotm", q, detail::map_operation::rotate_modified,
                      {.output = {"y", detail::operand(y.view())},
                       .x = {"x", detail::operand(x.view())},
                       .alpha = {"param", cells}});
}

/// Finds the c and s that rotate (a, b) to (r, 0), and sets a to r. A real b becomes the BLAS's z.
template <out_scalar A, out_scalar B, out_scalar C, out_scalar S>
  requires same_element<A, B, S> && std::same_as<detail::value_t<C>, detail::cosine_t<detail::value_t<A>>>
void rotg(queue& q, A&& a, B&& b, C&& c, S&& s) {
  using detail::access, detail::operand;
  constexpr access use_of_b = complex_element<detail::value_t<A>> ? access::read : access::read_write;
  detail::checked_on_scalars("rotg", q, detail::scalar_operation::givens,
                             {{{{"a", operand(a.view())}},
                               {{"b", operand(b.view())}, use_of_b},
                               {{"c", operand(c.view())}, access::write},
                               {{"s", operand(s.view())}, access::write}}});
}

/// Finds the modified rotation that zeroes the second of (sqrt(d1) * x1, sqrt(d2) * y1), and updates d1, d2
/// and x1.
template <out_scalar D1, out_scalar D2, out_scalar X1, in_scalar Y1, out_vector P>
  requires same_element<D1, D2, X1, Y1, P> && real_element<detail::value_t<P>>
void rotmg(queue& q, D1&& d1, D2&& d2, X1&& x1, const Y1& y1, P&& param) {
  using detail::access, detail::operand;
  detail::checked_on_scalars("rotmg", q, detail::scalar_operation::modified_givens,
                             {{{{"d1", operand(d1.view())}},
                               {{"d2", operand(d2.view())}},
                               {{"x1", operand(x1.view())}},
                               {{"y1", operand(y1.view())}, access::read},
                               {{"param", operand(param.view())}, access::write}}});
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/map/scalars.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void check_parameter_count(std::string_view routine, queue& q, const vector_operand& param) {
  const call_checker check{routine, state_of(q), param.format};
  check.require(param.size() == 5, "param has ", param.size(), " elements but needs 5");
}

GBLAS_ENTRY void checked_on_scalars(std::string_view routine, queue& q, scalar_operation operation,
                                    const std::array<scalar_use, 5>& given) {
  const call_checker check{routine, state_of(q), given[0].operand.cells->format};
  if (operation == scalar_operation::modified_givens)
    check_parameter_count(routine, q, *given[4].operand.cells);
  std::array<checked_vector, 5> checked{};
  std::array<vector_operand, 5> cells{};
  for (std::size_t index = 0; index < given.size() && !given[index].operand.name.empty(); ++index) {
    const auto& [name, operand] = given[index].operand;
    cells[index] = checked[index] = check.output(name, *operand, given[index].use);
    for (std::size_t earlier = 0; earlier < index; ++earlier)
      check.apart(given[earlier].operand.name, checked[earlier], name, checked[index]);
  }
  on_scalars(state_of(q), cells[0].format, operation, cells);
}

}  // namespace gblas::detail
#endif
