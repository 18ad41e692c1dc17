#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/data.hpp"

namespace bench {

struct sparse_recipe {
  /// stencil, uniform, power_law, huge_row or plane.
  std::string rows;
  /// csr, unsorted, csc, coo, coo_t, ell, bsr, lower or lower_t. CSC and those with _t have the transposed
  /// matrix, and BSR a block for each entry. The last two are CSR's lower triangle, with the whole diagonal.
  std::string format;
  /// At least this many values.
  int64_t entries;

  [[nodiscard]] bool is_coo() const { return format.starts_with("coo"); }
  [[nodiscard]] bool is_triangle() const { return format.starts_with("lower"); }
  [[nodiscard]] bool is_transposed() const { return format == "csc" || format.ends_with("_t"); }

  bool operator==(const sparse_recipe&) const = default;
};

/// A generated square matrix without its values.
struct sparse_pattern {
  /// Only the latest is kept, because each is large.
  static const sparse_pattern& of(const sparse_recipe& recipe);

  /// In blocks.
  int64_t side = 0;
  int64_t block = 1;
  /// As CSR, whatever the format.
  std::vector<int> starts;
  /// The format's own first two arrays, and the length of the second.
  std::shared_ptr<const pattern> offsets;
  std::shared_ptr<const pattern> indices;
  int64_t entries = 0;

  [[nodiscard]] int64_t offset_count() const { return std::ssize(offsets->bytes) / 4; }
  [[nodiscard]] int64_t index_at(int64_t entry) const;
};

}  // namespace bench
