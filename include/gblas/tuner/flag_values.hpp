#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gblas/runtime/tuning_file.hpp"

// The lists and sizes that the benchmarks and gblas-tune take in their flags.

namespace gblas::detail {

inline std::vector<std::string> split_at(std::string_view list, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : list) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

inline std::int64_t count_within(std::string_view flag, std::string_view digits, std::int64_t least,
                                 std::int64_t most) {
  const std::int64_t value = whole_number(flag, digits);
  if (value < least || value > most) fail(flag, " is ", value, " but must be from ", least, " to ", most);
  return value;
}

inline std::vector<std::int64_t> sides_of(std::string_view size, std::int64_t most) {
  std::vector<std::int64_t> sides;
  for (const std::string& side : split_at(size, 'x'))
    sides.push_back(count_within("a side of --size", side, 1, most));
  if (sides.size() > 3) fail("--size is ", in_quotes(size), " but must be N, MxN or MxNxK");
  return sides;
}

}  // namespace gblas::detail
