#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "gblas/views/matrix_view.hpp"

namespace gblas {
namespace detail {

/// Owners and views alike have view(). A const owner gives a view of const elements.
template <class Operand>
using view_t = decltype(std::declval<Operand&>().view());

template <class Operand, template <class> class View>
concept viewed_as = std::same_as<view_t<Operand>, View<typename view_t<Operand>::element_type>>;

template <class Operand>
concept writable = !std::is_const_v<typename view_t<Operand>::element_type>;

template <class Operand>
using value_t = typename view_t<Operand>::value_type;

}  // namespace detail

template <class S>
concept in_scalar = detail::viewed_as<S, scalar_view>;
template <class S>
concept out_scalar = in_scalar<S> && detail::writable<S>;

template <class V>
concept in_vector = detail::viewed_as<V, vector_view>;
template <class V>
concept out_vector = in_vector<V> && detail::writable<V>;

template <class M>
concept in_matrix = detail::viewed_as<M, matrix_view>;
template <class M>
concept out_matrix = in_matrix<M> && detail::writable<M>;

/// All the operands hold the same one of the six element types.
template <class First, class... Rest>
concept same_element =
    element<detail::value_t<First>> && (std::same_as<detail::value_t<First>, detail::value_t<Rest>> && ...);

/// C has the factors' element type, or is float for 16-bit factors.
template <class A, class B, class C>
concept product_elements =
    same_element<A, B> &&
    (same_element<A, C> || (narrow_element<detail::value_t<A>> && std::same_as<detail::value_t<C>, float>));

}  // namespace gblas
