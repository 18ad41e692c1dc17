#pragma once

#include <gblas/views/sparse_view.hpp>
#include <memory>
#include <string>
#include <vector>

#include "common/options.hpp"
#include "common/queue_backend.hpp"
#include "sparse/patterns.hpp"

namespace bench {

/// sparse_check, sparse_mv or sparse_mm, with 32-bit integers. The offsets, indices, values, X and Y are
/// arrays 0 to 4.
struct sparse_case {
  static constexpr int64_t dense_columns = 32;

  std::string routine;
  element_format type;
  sparse_recipe recipe;
  /// Of X and Y.
  gblas::layout layout = gblas::layout::col_major;

  [[nodiscard]] const sparse_pattern& cells() const { return sparse_pattern::of(recipe); }
  [[nodiscard]] int64_t columns() const { return routine == "sparse_mm" ? dense_columns : 1; }

  [[nodiscard]] std::string name() const;
  [[nodiscard]] double flops() const;
  [[nodiscard]] double bytes() const;
  [[nodiscard]] std::vector<array_spec> specs() const;
  /// Compares a sample of the first call's results with the host's.
  [[nodiscard]] bool is_right(backend& where, const arrays& data, bool is_ours) const;
  [[nodiscard]] call on_gblas(gblas::queue& q) const;
};

std::vector<sparse_case> sparse_cases(const options& wanted);

}  // namespace bench
