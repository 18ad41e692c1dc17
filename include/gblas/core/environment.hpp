#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "gblas/core/error.hpp"

namespace gblas::detail {

/// The variable's value, or nothing if it is unset.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Equal in any ASCII letter case. Not by tolower, whose answer depends on the locale.
inline bool is_keyword(std::string_view text, std::string_view keyword) {
  if (text.size() != keyword.size()) return false;
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (lower(text[i]) != lower(keyword[i])) return false;
  }
  return true;
}

inline std::string_view trimmed(std::string_view words) {
  constexpr std::string_view blanks = " \t\r\n";
  while (!words.empty() && blanks.find(words.front()) != std::string_view::npos) words.remove_prefix(1);
  return words.substr(0, words.find_last_not_of(blanks) + 1);
}

inline bool means_off(std::string_view value) {
  value = trimmed(value);
  return value == "0" || is_keyword(value, "off") || is_keyword(value, "false") || is_keyword(value, "no");
}

inline bool means_on(std::string_view value) {
  value = trimmed(value);
  return value == "1" || is_keyword(value, "on") || is_keyword(value, "true") || is_keyword(value, "yes");
}

inline bool environment_flag(const char* name) {
  const std::string_view value = trimmed(environment(name));
  return !value.empty() && !means_off(value);
}

/// One write a line, so that threads do not interleave.
template <class... Pieces>
void log_line(const Pieces&... pieces) {
  static_cast<void>(std::fputs(text("gblas: ", pieces..., "\n").c_str(), stderr));
}

}  // namespace gblas::detail
