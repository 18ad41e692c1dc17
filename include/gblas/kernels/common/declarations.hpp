#pragma once

#include <string>
#include <string_view>

#include "gblas/core/error.hpp"
#include "gblas/core/words.hpp"

// From the text that core/shared.hpp keeps to OpenCL C. The preprocessor has left it on one line, without
// comments. Kernels know an enumerator, and a key's field, by its name in capitals.

namespace gblas::detail::kernels {

inline std::string in_capitals(std::string_view name) {
  std::string capitals{name};
  for (char& letter : capitals)
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return capitals;
}

/// Removes and returns a struct's next field, without its initialiser. `fields` starts inside the braces.
inline std::string_view take_field(std::string_view& fields) {
  std::string_view field = take_until(fields, ";");
  return trimmed(take_until(field, "={}"));
}

inline std::string_view last_word_of(std::string_view words) { return words.substr(words.rfind(' ') + 1); }

inline std::string as_typedef(std::string_view declaration) {
  const std::string_view name = last_word_of(trimmed(take_until(declaration, "{")));
  std::string code = "\ntypedef struct {";
  for (std::string_view field; !(field = take_field(declaration)).empty();) code += text(" ", field, ";");
  return text(code, " } ", name, ";\n");
}

/// Macros, because kernels test them with #if.
inline std::string as_macros(std::string_view declaration, std::string_view prefix) {
  std::string code = "\n";
  for (int64_t value = 0; !trimmed(declaration).empty(); ++value) {
    std::string_view enumerator = take_until(declaration, ",");
    const std::string_view name = trimmed(take_until(enumerator, "="));
    if (!enumerator.empty()) value = whole_number(name, trimmed(enumerator));
    code += text("#define ", prefix, in_capitals(name), " ", value, "\n");
  }
  return code;
}

inline std::string as_opencl_c(std::string_view declaration) {
  return declaration.starts_with("struct ") ? as_typedef(declaration) : as_macros(declaration, "");
}

}  // namespace gblas::detail::kernels
