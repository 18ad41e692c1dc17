#pragma once

// A device operand's values as text, for a look at them. These wait, as download() does.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "gblas/runtime/transfer.hpp"

namespace gblas {
namespace detail {

/// A longer side shows only half as many at each end.
inline constexpr int64_t most_shown = 12;

template <class T>
concept printable = element<T> || (std::integral<T> && !std::same_as<T, bool>);

template <class T>
std::string number_text(T value) {
  if constexpr (complex_element<T>) {
    return text(number_text(value.real()), std::signbit(value.imag()) ? "" : "+", number_text(value.imag()),
                "i");
  } else if constexpr (std::integral<T>) {
    return text(value);
  } else {
    char digits[32];
    return {digits,
            std::to_chars(digits, std::end(digits), static_cast<double>(value), std::chars_format::general, 6)
                .ptr};
  }
}

template <class T>
std::vector<std::string> shown_elements(queue& q, const vector_view<T>& x) {
  std::vector<std::string> shown;
  const auto add = [&](int64_t first, int64_t count) {
    for (const auto value : download(q, x.segment(first, count))) shown.push_back(number_text(value));
  };
  add(0, x.size() > most_shown ? most_shown / 2 : x.size());
  if (x.size() > most_shown) {
    shown.emplace_back("...");
    add(x.size() - most_shown / 2, most_shown / 2);
  }
  return shown;
}

/// The rows are equally long.
inline std::string as_table(const std::vector<std::vector<std::string>>& table) {
  std::string lines;
  for (const std::vector<std::string>& row : table) {
    lines += lines.empty() ? "[" : "\n ";
    for (std::size_t col = 0; col < row.size(); ++col) {
      std::size_t width = 0;
      for (const std::vector<std::string>& other : table) width = std::max(width, other[col].size());
      lines.append(width - row[col].size() + (col > 0 ? 1 : 0), ' ') += row[col];
    }
  }
  return lines.empty() ? "[]" : lines + "]";
}

}  // namespace detail

template <in_scalar S>
  requires detail::printable<detail::value_t<S>>
[[nodiscard]] std::string to_string(queue& q, const S& s) {
  return detail::number_text(download(q, s));
}

template <in_vector V>
  requires detail::printable<detail::value_t<V>>
[[nodiscard]] std::string to_string(queue& q, const V& x) {
  return detail::as_table({detail::shown_elements(q, x.view())});
}

/// A line for each row.
template <in_matrix M>
  requires detail::printable<detail::value_t<M>>
[[nodiscard]] std::string to_string(queue& q, const M& a) {
  const std::int64_t count = a.view().cols() > 0 ? a.view().rows() : 0;
  std::vector<std::vector<std::string>> table;
  for (std::int64_t row = 0; row < count; ++row) {
    if (count > detail::most_shown && row == detail::most_shown / 2) {
      table.emplace_back(table[0].size(), "...");
      row = count - detail::most_shown / 2;
    }
    table.push_back(detail::shown_elements(q, a.view().row(row)));
  }
  return detail::as_table(table);
}

}  // namespace gblas
