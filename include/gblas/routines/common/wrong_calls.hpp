#pragma once

// Overloads that only wrong calls reach, so that the first error says what is wrong. Their first parameter is
// a conversion from the queue, and their numbers are conversions too, so any overload that fits is preferred.

#include "gblas/routines/common/mistakes.hpp"
#include "gblas/runtime/transfer.hpp"
#include "gblas/views/coefficient.hpp"

namespace gblas::detail {

template <class X>
concept array_operand = device_operand<X> && !in_scalar<X>;

struct any_number {
  template <class X>
    requires(!array_operand<X>)
  any_number(const X&);
};

struct complex_number {
  template <complex_element X>
  complex_number(const X&);
};

struct any_operand {
  template <array_operand X>
  any_operand(const X&);
};

template <bool IsComplex>
struct operand_that_is_complex {
  template <array_operand X>
    requires(complex_element<value_t<X>> == IsComplex)
  operand_that_is_complex(const X&);
};

struct the_first_argument_must_be_the_queue {
  template <class X>
    requires(device_operand<X> || host_numbers<X>)
  the_first_argument_must_be_the_queue(const X&) = delete;
};

struct alpha_is_missing_after_the_queue;
struct beta_is_missing_before_the_output;
struct alpha_is_complex_but_must_be_real;
struct the_host_range;
struct the_device_operand;
struct comes_second_but_the_source_must_come_first;

template <class X>
concept host_range = host_operand<X> && std::ranges::range<X> && !eigen_object<X>;

/// An upload's or a download's.
template <host_range Host, array_operand Device, bool WritesDevice>
using mistake_in_transfer = typename first_mistake<
    mistake_if<WritesDevice && !writable<Device>, the_device_operand, is_const_but_the_routine_writes_it>,
    mistake_if<!WritesDevice &&
                   std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Host&>>>,
               the_host_range, is_const_but_the_routine_writes_it>,
    mistake_if<!std::same_as<std::ranges::range_value_t<Host>, value_t<Device>>, the_host_range,
               holds<std::ranges::range_value_t<Host>>, but_must_hold<value_t<Device>>,
               to_go_with<the_device_operand>>>::type;

}  // namespace gblas::detail

namespace gblas {

template <class Host, class To>
void upload(detail::mistake_in_transfer<Host, To, true>, Host&&, To&&);
template <detail::array_operand To, detail::host_range Host>
void upload(detail::mistake<detail::the_host_range, detail::comes_second_but_the_source_must_come_first>,
            const To&, const Host&);

template <class From, class Host>
void download(detail::mistake_in_transfer<Host, From, false>, const From&, Host&&);
template <detail::host_range Host, detail::array_operand From>
void download(
    detail::mistake<detail::the_device_operand, detail::comes_second_but_the_source_must_come_first>,
    const Host&, const From&);

}  // namespace gblas

// Each macro is named for a routine's parameters after the queue, and takes its detail::operands. A template
// loses a tie with a plain function of the user's, hence the unused parameters.

#define GBLAS_EXPLAIN_NO_QUEUE(routine) \
  template <int = 0>                    \
  void routine(detail::the_first_argument_must_be_the_queue, detail::any_operand, ...)

#define GBLAS_EXPLAIN_REAL_ALPHA(routine, has_complex_operands)                                    \
  template <int = 0>                                                                               \
  void routine(detail::mistake<detail::alpha_is_complex_but_must_be_real>, detail::complex_number, \
               detail::operand_that_is_complex<has_complex_operands>, ...)

#define GBLAS_EXPLAIN_ALPHA(routine)                                                                 \
  template <int = 0>                                                                                 \
  void routine(detail::mistake<detail::alpha_is_missing_after_the_queue>, detail::any_operand, ...); \
  GBLAS_EXPLAIN_REAL_ALPHA(routine, false);                                                          \
  GBLAS_EXPLAIN_NO_QUEUE(routine)

#define GBLAS_EXPLAIN_IN(routine, roles)        \
  template <class X>                            \
  void routine(roles::mistake_in<X>, const X&); \
  template <int = 0>                            \
  void routine(detail::the_first_argument_must_be_the_queue)

#define GBLAS_EXPLAIN_IN_IN(routine, roles)                  \
  template <class X, class Y>                                \
  void routine(roles::mistake_in<X, Y>, const X&, const Y&); \
  GBLAS_EXPLAIN_NO_QUEUE(routine)

#define GBLAS_EXPLAIN_IN_OUT(routine, roles)            \
  template <class X, class Y>                           \
  void routine(roles::mistake_in<X, Y>, const X&, Y&&); \
  GBLAS_EXPLAIN_NO_QUEUE(routine)

#define GBLAS_EXPLAIN_IN_IN_OUT(routine, roles) \
  template <class X, class Y, class Z>          \
  void routine(roles::mistake_in<X, Y, Z>, const X&, const Y&, Z&&)

#define GBLAS_EXPLAIN_ALPHA_OUT(routine, roles)                \
  template <class X>                                           \
  void routine(roles::mistake_in<X>, detail::any_number, X&&); \
  GBLAS_EXPLAIN_ALPHA(routine)

#define GBLAS_EXPLAIN_ALPHA_IN_OUT(routine, roles)                          \
  template <class X, class Y>                                               \
  void routine(roles::mistake_in<X, Y>, detail::any_number, const X&, Y&&); \
  GBLAS_EXPLAIN_ALPHA(routine)

#define GBLAS_EXPLAIN_ALPHA_IN_IN_OUT(routine, roles)                                    \
  template <class X, class Y, class Z>                                                   \
  void routine(roles::mistake_in<X, Y, Z>, detail::any_number, const X&, const Y&, Z&&); \
  GBLAS_EXPLAIN_ALPHA(routine)

#define GBLAS_EXPLAIN_ALPHA_IN_BETA_OUT(routine, roles)                                         \
  template <class X, class Y>                                                                   \
  void routine(roles::mistake_in<X, Y>, detail::any_number, const X&, detail::any_number, Y&&); \
  template <int = 0>                                                                            \
  void routine(detail::mistake<detail::beta_is_missing_before_the_output>, detail::any_number,  \
               detail::any_operand, detail::any_operand);                                       \
  GBLAS_EXPLAIN_ALPHA(routine)

#define GBLAS_EXPLAIN_ALPHA_IN_BETA_IN_OUT(routine, roles)                                                   \
  template <class X, class Y, class Z>                                                                       \
  void routine(roles::mistake_in<X, Y, Z>, detail::any_number, const X&, detail::any_number, const Y&, Z&&); \
  GBLAS_EXPLAIN_ALPHA(routine)

#define GBLAS_EXPLAIN_ALPHA_IN_IN_BETA_OUT(routine, roles)                                                   \
  template <class X, class Y, class Z>                                                                       \
  void routine(roles::mistake_in<X, Y, Z>, detail::any_number, const X&, const Y&, detail::any_number, Z&&); \
  template <int = 0>                                                                                         \
  void routine(detail::mistake<detail::beta_is_missing_before_the_output>, detail::any_number,               \
               detail::any_operand, detail::any_operand, detail::any_operand);                               \
  GBLAS_EXPLAIN_ALPHA(routine)
