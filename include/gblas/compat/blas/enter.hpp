#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>

#include "gblas/compat/blas/errors.hpp"
#include "gblas/compat/blas/host_call.hpp"

namespace gblas::detail::compat {

inline void report(convention style, const char* symbol, int position) {
  if (style == convention::c) return cblas_xerbla(position, symbol, "");
  // Fortran pads a name to six letters.
  std::array<char, 8> name{"      "};
  std::transform(symbol, std::strchr(symbol, '_'), name.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  xerbla_(name.data(), &position, std::strlen(name.data()));
}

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

/// The body of every entry point. `behind` is the same symbol in the host's BLAS.
template <class Result, class Routine, class... Parameters>
Result enter(convention style, host_routine& behind, Routine routine, Parameters... parameters) {
  if (host_routine::is_running() && behind.find() != nullptr) return behind.call<Result>(parameters...);
  const std::array raw{raw_argument{parameters}...};
  host_call in{style, raw, behind};
  if (const int position = attempt(routine, in)) report(style, behind.symbol(), position);
  if (in.is_forwarded()) return behind.call<Result>(parameters...);
  return in.returned<Result>();
}

}  // namespace gblas::detail::compat
