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
