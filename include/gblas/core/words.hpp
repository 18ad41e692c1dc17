#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "gblas/core/integer.hpp"

namespace gblas::detail {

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

/// Removes and returns what comes before the first of `separators`, and removes that too.
inline std::string_view take_until(std::string_view& words, std::string_view separators) {
  const std::string_view first = words.substr(0, words.find_first_of(separators));
  words.remove_prefix(std::min(first.size() + 1, words.size()));
  return first;
}

/// Some editors start a UTF-8 file with it.
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// A user's word, as a message can show it.
inline std::string in_quotes(std::string_view word) {
  std::string shown{word.substr(0, 40)};
  for (char& letter : shown) letter = letter < ' ' || letter > '~' ? '?' : letter;
  return text("\"", shown, "\"");
}

inline int64_t whole_number(std::string_view name, std::string_view digits) {
  int64_t value = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (parsed.ec != std::errc{} || parsed.ptr != digits.data() + digits.size() || value < 0)
    fail(name, " is ", in_quotes(digits), ", which is not a whole number");
  return value;
}

}  // namespace gblas::detail
