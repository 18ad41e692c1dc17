#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "gblas/core/words.hpp"

#ifdef _WIN32
#include <mutex>

#include "gblas/core/containers.hpp"
#include "gblas/core/windows_api.hpp"
#endif

namespace gblas::detail {

#ifdef _WIN32

/// A copy of `value` that lasts as long as the process. Equal values share one.
inline std::string_view kept_for_good(const std::string& value) {
  struct store {
    std::mutex mutex;
    linked_list<std::string> values;
  };
  static store& all = *new store;
  const std::lock_guard lock{all.mutex};
  for (const std::string& known : all.values) {
    if (known == value) return known;
  }
  return all.values.add() = value;
}

/// The variable's value in UTF-8, or nothing if it is unset. getenv would lose the letters that the code page
/// lacks, and in a DLL it misses what the program has set through another C runtime.
inline std::string_view environment(const char* name) {
  constexpr windows::dword room = 32768;  // No variable is longer.
  std::wstring value(room, L'\0');
  value.resize(windows::GetEnvironmentVariableW(windows::to_utf16(name).c_str(), value.data(), room));
  return kept_for_good(windows::to_utf8(value));
}

inline void set_environment(const char* name, const std::string& value) {
  _wputenv_s(windows::to_utf16(name).c_str(), windows::to_utf16(value).c_str());
}

#else

/// The variable's value, or nothing if it is unset.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

#endif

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
  // NOLINTNEXTLINE(performance-unnecessary-value-param): by value, literals of any length share an instance
  static_cast<void>(std::fputs(text("gblas: ", pieces..., "\n").c_str(), stderr));
}

}  // namespace gblas::detail
