#pragma once

#include "gblas/drivers/map/scalars.hpp"
#include "gblas/routines/common/checks.hpp"
#include "gblas/runtime/queue.hpp"

namespace gblas {

/// quotient = numerator / denominator, on the device. The quotient may be one of the two.
template <out_scalar S>
void divide(queue& q, coefficient_for<S> numerator, coefficient_for<S> denominator, S&& quotient) {
  constexpr detail::element_kind kind = detail::kind_of<detail::value_t<S>>();
  const detail::call_checker check{"divide", detail::state_of(q), kind};
  check.coefficient("the numerator", numerator.erased());
  check.coefficient("the denominator", denominator.erased());
  detail::divide_scalars(
      detail::state_of(q), kind, numerator.erased(), denominator.erased(),
      check.usable("the quotient", detail::operand(quotient.view()), detail::access::write));
}

}  // namespace gblas
