#pragma once

#include "gblas/routines/common/wrong_calls.hpp"

namespace gblas {
namespace detail {

struct the_pivots;
struct operand_tau;
struct but_must_hold_float_double_or_their_complex_types;
struct but_must_hold_int32_t_or_int64_t;

struct but_must_come_from_hermitian_or_if_real_symmetric {
  template <class X, class... All>
  static constexpr bool fits =
      but_must_come_from_hermitian::fits<X> ||
      (but_must_come_from_symmetric::fits<X> && !complex_element<typename seen<X>::value>);
};

struct a_lapack_element {
  template <class Name, class T, class, class>
  using verdict = mistake_if<!element<T> || narrow_element<T>, Name, holds<T>,
                             but_must_hold_float_double_or_their_complex_types>;
};

struct a_pivot {
  template <class Name, class T, class, class>
  using verdict = mistake_if<!one_of<T, std::int32_t, std::uint32_t, int64_t>, Name, holds<T>,
                             but_must_hold_int32_t_or_int64_t>;
};

using factored_matrix = writes<operand_A, but_must_be_a_plain_matrix, a_lapack_element>;
using given_pivots = reads<the_pivots, but_must_be_a_vector, a_pivot>;
using given_sides = writes<operand_B, but_must_be_a_vector_or_a_plain_matrix>;

using potrf_operands =
    operands<writes<operand_A, but_must_come_from_hermitian_or_if_real_symmetric, a_lapack_element>>;
using potrs_operands =
    operands<reads<operand_A, but_must_come_from_triangular, a_lapack_element>, given_sides>;
using getrf_operands = operands<factored_matrix, writes<the_pivots, but_must_be_a_vector, a_pivot>>;
using getrs_operands =
    operands<reads<operand_A, but_must_be_a_plain_matrix, a_lapack_element>, given_pivots, given_sides>;
using laswp_operands =
    operands<given_pivots, writes<operand_B, but_must_be_a_vector_or_a_plain_matrix, a_lapack_element>>;
using geqrf_operands = operands<factored_matrix, writes<operand_tau, but_must_be_a_vector>>;
using gels_operands = operands<factored_matrix, given_sides>;

}  // namespace detail

// The dots take a status.
template <class A>
void potrf(detail::potrf_operands::mistake_in<A>, A&&, ...);
template <class A, class P>
void getrf(detail::getrf_operands::mistake_in<A, P>, A&&, P&&, ...);
template <class A, class B>
void gels(detail::gels_operands::mistake_in<A, B>, A&&, B&&, ...);
template <class A, class Tau>
void geqrf(detail::geqrf_operands::mistake_in<A, Tau>, A&&, Tau&&);

GBLAS_EXPLAIN_IN_OUT(potrs, detail::potrs_operands);
GBLAS_EXPLAIN_IN_IN_OUT(getrs, detail::getrs_operands);
GBLAS_EXPLAIN_IN_OUT(laswp, detail::laswp_operands);

}  // namespace gblas
