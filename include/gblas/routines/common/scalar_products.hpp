#pragma once

#include "gblas/core/linkage.hpp"
#include "gblas/runtime/queue.hpp"
#include "gblas/views/scalar_product.hpp"

#if GBLAS_HAS_BODIES
#include "gblas/drivers/map/scalars.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY vector_operand evaluate(queue& q, const scalar_factors& factors) {
  const call_checker check{"a product of device scalars", state_of(q), factors.cells[0].format};
  for (int next = 0; next < factors.count; ++next)
    static_cast<void>(check.usable("one of them", factors.cells[next], access::read));
  return multiply_scalars(state_of(q), factors);
}

}  // namespace gblas::detail
#endif
