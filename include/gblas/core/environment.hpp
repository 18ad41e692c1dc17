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

inline bool environment_flag(const char* name) {
  const std::string_view value = environment(name);
  return !value.empty() && value != "0";
}

/// One write a line, so that threads do not interleave.
template <class... Pieces>
void log_line(const Pieces&... pieces) {
  static_cast<void>(std::fputs(text("gblas: ", pieces..., "\n").c_str(), stderr));
}

}  // namespace gblas::detail
