#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/data.hpp"

namespace bench {

struct sparse_recipe {
  /// stencil, uniform, power_law or huge_row.
  std::string rows;
  /// csr, unsorted, csc, coo, ell or bsr. CSC has the transposed matrix, and BSR a block for each entry.
  std::string format;
  /// At least this many values.
  int64_t entries;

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
