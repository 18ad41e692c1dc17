#pragma once

// A matrix's norm. That of an empty matrix is 0, and that of one with a NaN is NaN.

#include "gblas/routines/common/interface.hpp"

namespace gblas {
namespace detail {

/// With `host`, the result has no buffer, and the call waits.
void checked_lange(queue& q, gblas::norm kind, const matrix_operand& a, const vector_operand& results,
                   void* host);

}  // namespace detail

template <in_matrix A>
[[nodiscard]] real_t<detail::value_t<A>> lange(queue& q, norm kind, const A& a) {
  real_t<detail::value_t<A>> value = 0;
  detail::checked_lange(q, kind, detail::operand(a.view()), {.format = detail::format_of<decltype(value)>()},
                        &value);
  return value;
}

/// Into a device scalar, or for a batch into a vector.
template <in_matrices A, class Results>
  requires(in_batch<A> ? out_vector<Results> : out_scalar<Results>) &&
          std::same_as<detail::value_t<Results>, real_t<detail::value_t<A>>>
void lange(queue& q, norm kind, const A& a, Results&& results) {
  detail::checked_lange(q, kind, detail::operand(a.view()), detail::operand(results.view()), nullptr);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/reduce/matrix_norm.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_lange(queue& q, gblas::norm kind, const matrix_operand& a,
                               const vector_operand& results, void* host) {
  const call_checker check{"lange", state_of(q), a.format};
  check.require(kind >= norm::one && kind <= norm::max, "there is no norm number ", static_cast<int>(kind));
  if (host != nullptr) {
    check.outside_capture();
  } else {
    check.require(results.size() == a.batch.count(), "A has ", a.batch.count(), " items but the result has ",
                  results.size(), " elements");
  }
  const checked_vector cells =
      host != nullptr ? checked_vector{results} : check.output("result", results, access::write);
  matrix_norm(state_of(q), kind, check.input("A", a, "result", cells), cells, host);
}

}  // namespace gblas::detail
#endif
