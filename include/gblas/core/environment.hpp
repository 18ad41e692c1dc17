#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "gblas/core/words.hpp"

namespace gblas::detail {

/// The variable's value, or nothing if it is unset.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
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
void log_line(Pieces... pieces) {
  static_cast<void>(std::fputs(text("gblas: ", pieces..., "\n").c_str(), stderr));
}

}  // namespace gblas::detail
