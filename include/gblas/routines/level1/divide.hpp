#pragma once

#include "gblas/routines/common/interface.hpp"

namespace gblas {
namespace detail {

void checked_divide(queue& q, const coefficient_operand& numerator, const coefficient_operand& denominator,
                    const vector_operand& quotient);

}  // namespace detail

/// quotient = numerator / denominator, on the device. The quotient may be one of the two.
template <out_scalar S>
void divide(queue& q, coefficient_for<S> numerator, coefficient_for<S> denominator, S&& quotient) {
  detail::checked_divide(q, numerator.erased(q), denominator.erased(q), detail::operand(quotient.view()));
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/map/scalars.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_divide(queue& q, const coefficient_operand& numerator,
                                const coefficient_operand& denominator, const vector_operand& quotient) {
  const call_checker check{"divide", state_of(q), quotient.format};
  check.coefficient("the numerator", numerator);
  check.coefficient("the denominator", denominator);
  divide_scalars(state_of(q), numerator, denominator, check.usable("the quotient", quotient, access::write));
}

}  // namespace gblas::detail
#endif
