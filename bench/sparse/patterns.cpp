#include "sparse/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>

namespace bench {
namespace {

/// The standard engines would take most of a benchmark's time.
class quick_random {
 public:
  int64_t below(int64_t bound) {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return static_cast<int64_t>((state_ >> 32) * static_cast<std::uint64_t>(bound) >> 32);
  }

 private:
  std::uint64_t state_ = 1;
};

/// The seven-point Laplacian on a cube, or the five-point one on a square.
void add_stencil(sparse_pattern& made, std::vector<int>& columns, int64_t entries, bool is_plane) {
  const auto count = static_cast<double>(entries);
  const int edge = static_cast<int>(is_plane ? std::sqrt(count / 5) : std::cbrt(count / 7)) + 2;
  made.side = int64_t{edge} * edge * (is_plane ? 1 : edge);
  for (int row = 0; row < made.side; ++row) {
    for (const int step : {edge * edge, edge, 1}) {
      if (row / step % edge > 0) columns.push_back(row - step);
    }
    columns.push_back(row);
    for (const int step : {1, edge, edge * edge}) {
      if (row / step % edge < edge - 1 && step < made.side) columns.push_back(row + step);
    }
    made.starts.push_back(static_cast<int>(columns.size()));
  }
}

void keep_lower_triangle(sparse_pattern& made, std::vector<int>& columns) {
  std::vector<int> kept;
  for (std::size_t row = 0, entry = 0; row + 1 < made.starts.size(); ++row) {
    for (; entry < static_cast<std::size_t>(made.starts[row + 1]); ++entry) {
      if (static_cast<std::size_t>(columns[entry]) < row) kept.push_back(columns[entry]);
    }
    kept.push_back(static_cast<int>(row));
    made.starts[row + 1] = static_cast<int>(kept.size());
  }
  columns = std::move(kept);
}

/// A row of length L has a random column in each L-th of the matrix.
void add_random_rows(sparse_pattern& made, std::vector<int>& columns, int64_t entries,
                     const std::string& rows) {
  quick_random random;
  made.side = entries / (rows == "uniform" ? 24 : rows == "power_law" ? 11 : 8) + 64;
  for (int64_t row = 0; row < made.side; ++row) {
    int64_t length = rows == "uniform" ? 9 + random.below(32) : row == made.side / 3 ? made.side : 7;
    // The chance of more than x entries falls as x to the power of -1.5.
    if (rows == "power_law")
      length = static_cast<int64_t>(
          4 * std::pow(static_cast<double>(1 + random.below(1 << 30)) / (1 << 30), -1 / 1.5));
    length = std::min(length, made.side);
    const int64_t stretch = made.side / length;
    for (int64_t entry = 0; entry < length; ++entry)
      columns.push_back(static_cast<int>(entry * stretch + random.below(stretch)));
    made.starts.push_back(static_cast<int>(columns.size()));
  }
}

std::shared_ptr<const pattern> as_pattern(const std::vector<int>& words) {
  const auto bytes = std::as_bytes(std::span{words});
  return std::make_shared<const pattern>(pattern{{bytes.begin(), bytes.end()}, {}});
}

sparse_pattern generate(const sparse_recipe& recipe) {
  sparse_pattern made;
  made.block = recipe.format == "bsr" ? 3 : 1;
  made.starts = {0};
  const int64_t entries = recipe.entries / (made.block * made.block);
  std::vector<int> columns, rows;
  columns.reserve(static_cast<std::size_t>(entries + entries / 8));
  recipe.rows == "stencil" || recipe.rows == "plane"
      ? add_stencil(made, columns, entries, recipe.rows == "plane")
      : add_random_rows(made, columns, entries, recipe.rows);
  if (recipe.is_triangle()) keep_lower_triangle(made, columns);
  std::vector<int> slots;
  quick_random random;
  const auto side = static_cast<std::size_t>(made.side);
  for (std::size_t row = 0; row < side; ++row) {
    int* const first = columns.data() + made.starts[row];
    const auto length = static_cast<std::size_t>(made.starts[row + 1] - made.starts[row]);
    if (recipe.is_coo()) rows.insert(rows.end(), length, static_cast<int>(row));
    if (recipe.format == "unsorted") {
      for (std::size_t left = length; left > 1; --left)
        std::swap(first[left - 1], first[random.below(static_cast<int64_t>(left))]);
    }
    if (recipe.format == "ell") {
      slots.resize(std::max(slots.size(), length * side), -1);
      for (std::size_t slot = 0; slot < length; ++slot) slots[slot * side + row] = first[slot];
    }
  }
  made.offsets = as_pattern(recipe.is_coo() ? rows : recipe.format == "ell" ? std::vector{0} : made.starts);
  made.indices = as_pattern(recipe.format == "ell" ? slots : columns);
  made.entries = std::ssize(made.indices->bytes) / 4;
  return made;
}

}  // namespace

const sparse_pattern& sparse_pattern::of(const sparse_recipe& recipe) {
  static std::optional<std::pair<sparse_recipe, sparse_pattern>> latest;
  if (!latest || latest->first != recipe) latest.emplace(recipe, generate(recipe));
  return latest->second;
}

int64_t sparse_pattern::index_at(int64_t entry) const {
  int index = 0;
  std::memcpy(&index, indices->bytes.data() + 4 * entry, sizeof index);
  return index;
}

}  // namespace bench
