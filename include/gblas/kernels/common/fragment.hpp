#pragma once

#include <string>
#include <string_view>

#include "gblas/core/shared.hpp"
#include "gblas/kernels/common/declarations.hpp"

// A program is a list of fragments, because MSVC limits one literal to 16,380 bytes. OpenCL C has no
// templates, so a fragment that is needed twice is listed twice, each time after a few lines that define its
// names.

namespace gblas::detail::kernels {

// Without the suffix, compilers would count each fragment's letters in every file that includes it.
using std::string_view_literals::operator""sv;

/// Some code, or a list of fragments.
struct fragment {
  using maker = std::string (*)(std::string_view);

  constexpr fragment(std::string_view code) : text(code) {}
  constexpr fragment(std::string_view from, maker how) : text(from), make(how) {}
  template <std::size_t Count>
  constexpr fragment(const fragment (&list)[Count]) : parts(list), part_count(Count) {}

  /// `formula` takes the place of `users_formula`.
  void append_to(std::string& code, std::string_view formula = {}) const {
    if (make != nullptr) {
      code += make(text);
    } else {
      code += text == "formula" ? formula : text;
    }
    for (std::size_t part = 0; part < part_count; ++part) parts[part].append_to(code, formula);
  }

  std::string_view text;
  /// Unless null, the code is what this makes of the text.
  maker make = nullptr;
  const fragment* parts = nullptr;
  std::size_t part_count = 0;
};

inline constexpr fragment users_formula{"formula"sv};

/// A struct or an enum that core/shared.hpp has declared.
template <class Type>
inline constexpr fragment shared{declaration_of<Type>, as_opencl_c};

}  // namespace gblas::detail::kernels

#define GBLAS_QUOTE(token) #token
#define GBLAS_QUOTE_VALUE(macro) GBLAS_QUOTE(macro)

/// Starts a fragment, so that build logs point at the header. The text must follow on the same line.
#define GBLAS_FRAGMENT(file) "\n#line " GBLAS_QUOTE_VALUE(__LINE__) " \"gblas/kernels/" file "\"\n"
