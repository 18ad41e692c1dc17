#pragma once

// As much reading of OpenCL C as it takes to place a user's code.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "gblas/core/words.hpp"

namespace gblas::detail {

constexpr bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

/// Where `name` next stands as a whole word.
inline std::size_t find_name(std::string_view code, std::string_view name, std::size_t from = 0) {
  for (std::size_t at = from; (at = code.find(name, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_name_letter(code[at - 1])) && (end == code.size() || !is_name_letter(code[end])))
      return at;
  }
  return std::string_view::npos;
}

inline bool has_name(std::string_view code, std::string_view name) {
  return find_name(code, name) != std::string_view::npos;
}

/// Where a line ends that no backslash continues.
inline std::size_t end_of_line(std::string_view code, std::size_t from) {
  std::size_t end = code.find('\n', from);
  while (end != std::string_view::npos &&
         (code.substr(0, end).ends_with('\\') || code.substr(0, end).ends_with("\\\r")))
    end = code.find('\n', end + 1);
  return std::min(end, code.size());
}

/// Lines and columns stay as they are.
inline void blank_out(std::string& code, std::size_t first, std::size_t end) {
  for (std::size_t at = first; at < end; ++at) code[at] = code[at] == '\n' ? '\n' : ' ';
}

/// With blanks for its comments, and between its quotes. A comment without an end stays.
inline std::string without_comments(std::string_view source) {
  std::string code{source};
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::string_view rest = source.substr(at);
    if (rest.starts_with("//")) {
      const std::size_t end = end_of_line(source, at);
      blank_out(code, std::exchange(at, end), end);
    } else if (rest.starts_with("/*")) {
      const std::size_t end = source.find("*/", at + 2);
      if (end == std::string_view::npos) break;
      blank_out(code, std::exchange(at, end + 1), end + 2);
    } else if (rest[0] == '"' || rest[0] == '\'') {
      std::size_t end = at + 1;
      while (end < source.size() && source[end] != rest[0] && source[end] != '\n')
        end += source[end] == '\\' ? 2U : 1U;
      end = std::min(end, source.size());
      blank_out(code, std::exchange(at, end) + 1, end);
    }
  }
  return code;
}

/// `number` counts from 1.
inline std::string_view line_of(std::string_view source, int64_t number) {
  for (; number > 1 && !source.empty(); --number) take_until(source, "\n");
  return trimmed(take_until(source, "\n"));
}

}  // namespace gblas::detail
