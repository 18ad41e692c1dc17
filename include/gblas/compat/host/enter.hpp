#pragma once

#include <array>

#include "gblas/compat/host/host_call.hpp"
#include "gblas/compat/host/xerbla.hpp"

namespace gblas::detail::compat {

/// Returns the position of a wrong argument, or 0. A program's xerbla may leave by longjmp, so not from here.
template <class Routine>
int attempt(Routine routine, host_call& in) noexcept {
  try {
    routine(in);
    return 0;
  } catch (const wrong_argument& wrong) {
    return wrong.position;
  }
}

/// The body of every entry point. `behind` is the same symbol in the host's library.
template <class Result, convention Style, class Routine, class... Parameters>
Result enter(host_routine& behind, Routine routine, Parameters... parameters) {
  if (host_routine::is_running() && behind.find() != nullptr) return behind.call<Result>(parameters...);
  const std::array raw{raw_argument{parameters}...};
  host_call in{Style, raw, behind};
  if (const int position = attempt(routine, in)) {
    if constexpr (Style == convention::c) {
      cblas_xerbla(position, behind.symbol(), "");
    } else {
      report_to_xerbla(behind.symbol(), position);
    }
  }
  if (in.is_forwarded()) return behind.call<Result>(parameters...);
  return in.returned<Result>();
}

}  // namespace gblas::detail::compat
