#pragma once

// Products and quotients of device scalars, such as `rr / pAp`, for any alpha or beta. Nothing is enqueued
// until a routine takes one.

#include <utility>

#include "gblas/views/coefficient.hpp"

namespace gblas {
namespace detail {

template <in_scalar S>
  requires(element<value_t<S>> && !narrow_element<value_t<S>>)
scalar_product<value_t<S>> as_product(const S& s) {
  return {{.count = 1, .cells = {operand(s.view())}}};
}

template <class T>
  requires(!narrow_element<T>)
scalar_product<T> as_product(const negated_scalar<T>& s) {
  scalar_product<T> product = as_product(s.original);
  product.factors.numerator = -1;
  return product;
}

template <class T>
scalar_product<T> as_product(const scalar_product<T>& product) {
  return product;
}

template <class S>
using product_t = decltype(detail::as_product(std::declval<const S&>()));

template <class Product, class Other>
inline constexpr bool takes_number = false;
template <class T, host_number_for<T> Number>
inline constexpr bool takes_number<scalar_product<T>, Number> = true;

/// Another device scalar of the same type, or a number.
template <class Other, class S>
concept factor_for = std::same_as<product_t<Other>, product_t<S>> || takes_number<product_t<S>, Other>;

template <class Factor>
scalar_factors factors_of(const Factor& given) {
  if constexpr (std::is_arithmetic_v<Factor> || element<Factor>) {
    scalar_factors number;
    number.numerator = widest(given);
    return number;
  } else {
    return as_product(given).factors;
  }
}

inline scalar_factors joined(scalar_factors left, const scalar_factors& right, bool divides) {
  if (left.count + right.count > scalar_factors::most)
    fail("a product has ", left.count + right.count, " device scalars, more than the limit of ",
         scalar_factors::most);
  left.numerator *= divides ? right.denominator : right.numerator;
  left.denominator *= divides ? right.numerator : right.denominator;
  for (int next = 0; next < right.count; ++next) {
    if (((right.divisors >> next & 1) != 0) != divides) left.divisors |= 1U << left.count;
    left.cells[left.count++] = right.cells[next];
  }
  return left;
}

}  // namespace detail

template <class S, detail::factor_for<S> Other>
detail::product_t<S> operator*(const S& left, const Other& right) {
  return {joined(detail::factors_of(left), detail::factors_of(right), false)};
}

template <class S, detail::factor_for<S> Other>
detail::product_t<S> operator/(const S& left, const Other& right) {
  return {joined(detail::factors_of(left), detail::factors_of(right), true)};
}

template <class Number, class S>
  requires detail::takes_number<detail::product_t<S>, Number>
detail::product_t<S> operator*(Number left, const S& right) {
  return right * left;
}

template <class Number, class S>
  requires detail::takes_number<detail::product_t<S>, Number>
detail::product_t<S> operator/(Number left, const S& right) {
  return {joined(detail::factors_of(left), detail::factors_of(right), true)};
}

template <class S>
detail::product_t<S> operator-(const S& s) {
  return s * -1;
}

}  // namespace gblas
