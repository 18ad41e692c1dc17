#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "gblas/core/environment.hpp"

// Fortran's error handler, which a program may replace.
namespace gblas::detail::compat {

// NOLINTBEGIN(misc-definitions-in-headers): one source file of a library includes this
#pragma GCC visibility push(default)
extern "C" {
void xerbla_(const char* routine, const int* position, std::size_t length) {
  // Callers in C often leave the length out, and end the name with a zero.
  std::size_t letters = 0;
  while (letters < std::min<std::size_t>(length, 32) &&
         std::isgraph(static_cast<unsigned char>(routine[letters])) != 0)
    ++letters;
  log_line("argument ", *position, " of ", std::string_view{routine, letters}, " has an illegal value");
}

/// Only the BLAS defines it.
void cblas_xerbla(int position, const char* routine, const char* format, ...);
}
#pragma GCC visibility pop
// NOLINTEND(misc-definitions-in-headers)

inline void report_to_xerbla(const char* symbol, int position) {
  // Fortran pads a name to six letters.
  std::array<char, 8> name{"      "};
  std::transform(symbol, std::strchr(symbol, '_'), name.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  xerbla_(name.data(), &position, std::strlen(name.data()));
}

}  // namespace gblas::detail::compat
