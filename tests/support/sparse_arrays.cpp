#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "sparse_cases.hpp"

namespace test {
namespace {

using gblas::sparse::report;
using gblas::sparse::status;

std::size_t at(int64_t index) { return static_cast<std::size_t>(index); }

/// Where a value lies in the matrix as the user sees it.
std::pair<int64_t, int64_t> place_of(const sparse_arrays& a, int64_t line, int64_t other, int64_t cell) {
  const bool is_by_rows = a.block_layout == gblas::layout::row_major;
  const int64_t down = line * a.height + (is_by_rows ? cell / a.width : cell % a.height);
  const int64_t across = other * a.width + (is_by_rows ? cell % a.width : cell / a.height);
  return a.arrangement == sparse_format::csc ? std::pair{across, down} : std::pair{down, across};
}

bool is_in_wrong_triangle(const sparse_arrays& a, int64_t line, int64_t other) {
  for (int64_t cell = 0; cell < a.height * a.width; ++cell) {
    const auto [row, col] = place_of(a, line, other, cell);
    if (a.structure == structure::general || (a.triangle == gblas::uplo::lower ? row >= col : row <= col))
      return false;
  }
  return true;
}

report offset_fault(const sparse_arrays& a) {
  for (int64_t line = 0; line <= a.lines; ++line) {
    const int64_t offset = a.offsets[at(line)];
    const status found = line == 0 && offset != a.base                  ? status::wrong_first_offset
                         : line > 0 && offset < a.offsets[at(line - 1)] ? status::decreasing_offset
                         : line == a.lines && offset != std::ssize(a.indices) + a.base
                             ? status::wrong_last_offset
                             : status::ok;
    if (found != status::ok) return {found, line, line, -1};
  }
  return {};
}

status value_fault(const sparse_arrays& a, int64_t entry, int64_t line, int64_t other) {
  for (int64_t cell = 0; cell < a.height * a.width; ++cell) {
    const number value = a.values[at(entry * a.height * a.width + cell)];
    const auto [row, col] = place_of(a, line, other, cell);
    if (std::isnan(value.real()) || std::isnan(value.imag())) return status::not_a_number;
    if (std::isinf(value.real()) || std::isinf(value.imag())) return status::infinity;
    if (a.structure == structure::hermitian && row == col && value.imag() != 0)
      return status::diagonal_not_real;
  }
  return status::ok;
}

report entry_fault(const sparse_arrays& a) {
  const bool is_ell = a.arrangement == sparse_format::ell;
  const auto place = [&](int64_t entry) {
    return std::pair{a.line_of(entry),
                     static_cast<int64_t>(static_cast<std::uint64_t>(a.indices[at(entry)]) - at(a.base))};
  };
  std::set<std::pair<int64_t, int64_t>> seen;
  for (int64_t entry = 0; entry < std::ssize(a.indices); ++entry) {
    if (is_ell && a.indices[at(entry)] == -1) continue;
    const auto [line, other] = place(entry);
    const int64_t before = entry - (is_ell ? a.lines : 1);
    const bool follows = a.sorted && before >= 0;
    const status found = line < 0 || line >= a.lines || other < 0 || other >= a.others
                             ? status::index_out_of_range
                         : is_ell && before >= 0 && a.indices[at(before)] == -1 ? status::entry_after_padding
                         : follows && place(entry) < place(before)              ? status::wrong_order
                         : !seen.insert(place(entry)).second                    ? status::duplicate
                         : is_in_wrong_triangle(a, line, other)                 ? status::wrong_triangle
                                                                : value_fault(a, entry, line, other);
    if (found != status::ok) return {found, entry, line, other};
  }
  return {};
}

}  // namespace

int64_t sparse_arrays::line_of(int64_t entry) const {
  if (arrangement == sparse_format::coo)
    return static_cast<int64_t>(static_cast<std::uint64_t>(offsets[at(entry)]) - at(base));
  if (arrangement == sparse_format::ell) return entry % lines;
  return std::upper_bound(offsets.begin(), offsets.end(), entry + base) - offsets.begin() - 1;
}

sparse_arrays with_entries(sparse_arrays a, line_lists lists, std::mt19937& engine) {
  std::vector<std::pair<int64_t, int64_t>> places;
  std::size_t longest = 0;
  if (a.has_offsets()) a.offsets = {a.base};
  for (int64_t line = 0; line < a.lines; ++line) {
    std::vector<int64_t>& list = lists[at(line)];
    std::erase_if(list, [&](int64_t other) { return is_in_wrong_triangle(a, line, other); });
    if (!a.sorted) std::shuffle(list.begin(), list.end(), engine);
    for (const int64_t other : list) places.emplace_back(line, other);
    if (a.has_offsets()) a.offsets.push_back(a.base + std::ssize(places));
    longest = std::max(longest, list.size());
  }
  if (a.arrangement == sparse_format::coo && !a.sorted) std::shuffle(places.begin(), places.end(), engine);
  if (a.arrangement == sparse_format::ell) places.clear();
  for (std::size_t cell = 0; a.arrangement == sparse_format::ell && cell < longest * lists.size(); ++cell) {
    const std::vector<int64_t>& list = lists[cell % lists.size()];
    places.emplace_back(cell % lists.size(),
                        cell / lists.size() < list.size() ? list[cell / lists.size()] : -1);
  }
  for (const auto& [line, other] : places) {
    if (a.arrangement == sparse_format::coo) a.offsets.push_back(line + a.base);
    a.indices.push_back(other < 0 ? -1 : other + a.base);
    for (int64_t cell = 0; cell < a.height * a.width; ++cell) {
      // Exact in float, and sometimes an explicit zero.
      const auto draw = [&] { return static_cast<double>(engine() % 33) / 16 - 1; };
      const auto [row, col] = place_of(a, line, other, cell);
      const bool is_real =
          !facts_of(a.format).is_complex || (a.structure == structure::hermitian && row == col);
      a.values.push_back(other < 0 ? number{NAN} : number{draw(), is_real ? 0 : draw()});
    }
  }
  return a;
}

sparse_arrays random_sparse(sparse_format arrangement, element_format format, int64_t largest,
                            std::mt19937& engine) {
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(engine() % at(bound)); };
  const auto size = [&] { return below(12) == 0 ? below(2) : 1 + below(largest); };
  sparse_arrays a{arrangement, format, static_cast<int>(below(3)), size(), size()};
  if (arrangement == sparse_format::bsr) {
    a.height = 1 + below(3);
    a.width = 1 + below(3);
    a.block_layout = static_cast<gblas::layout>(below(2));
    a.lines /= a.height;
    a.others /= a.width;
  }
  a.base = below(2);
  a.structure = below(2) == 0 ? structure::general : static_cast<structure>(below(4));
  a.triangle = static_cast<gblas::uplo>(below(2));
  a.sorted = below(2) == 0;
  if (a.structure == structure::symmetric || a.structure == structure::hermitian) {
    a.others = a.lines / a.width * a.height;
    a.lines = a.lines / a.width * a.width;
  }
  line_lists lists(at(a.lines));
  const int64_t usual = 1 + below(8);
  for (std::vector<int64_t>& list : lists) {
    const int64_t pick = below(16);
    const int64_t wanted = pick == 0 ? a.others : pick == 1 ? a.others / 3 : pick < 5 ? 0 : usual;
    for (int64_t other = 0; other < a.others; ++other) {
      if (below(a.others) < wanted) list.push_back(other);
    }
  }
  return with_entries(a, lists, engine);
}

void corrupt(sparse_arrays& a, std::mt19937& engine) {
  for (auto changes = engine() % 4; changes > 0; --changes) {
    const auto target = engine() % 8;
    std::vector<int64_t>& words = target < 2 ? a.offsets : a.indices;
    if (words.empty()) continue;
    if (target >= 6) {
      const std::array<number, 5> strange{NAN, HUGE_VAL, -HUGE_VAL, number{1, NAN}, number{1, 1}};
      a.values[engine() % a.values.size()] = strange[engine() % (facts_of(a.format).is_complex ? 5 : 3)];
      continue;
    }
    const bool is_wide = a.widths == 2 || (a.widths == 1 && target < 2 && a.has_offsets());
    const int64_t most = is_wide ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int>::max();
    const std::size_t place = engine() % words.size();
    const std::array<int64_t, 9> strange{most,
                                         -most - 1,
                                         -1,
                                         0,
                                         a.others + a.base,
                                         words[place] ^ 1,
                                         words[engine() % words.size()],
                                         words[place - (place > 0 ? 1 : 0)],
                                         words[std::min(place + 3, words.size() - 1)]};
    words[place] = strange[engine() % strange.size()];
  }
}

report first_fault(const sparse_arrays& a) {
  report found = a.has_offsets() ? offset_fault(a) : report{};
  if (found.ok()) found = entry_fault(a);
  if (a.arrangement == sparse_format::csc) std::swap(found.row, found.col);
  return found;
}

}  // namespace test
