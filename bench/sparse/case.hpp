#pragma once

#include <gblas/views/sparse_view.hpp>
#include <memory>
#include <string>
#include <vector>

#include "common/options.hpp"
#include "common/queue_backend.hpp"
#include "sparse/patterns.hpp"

namespace bench {

/// Plans are large, so only that of the arrays in use is kept.
struct latest_plan {
  std::weak_ptr<void> made_for;
  std::shared_ptr<void> plan;
};

/// A check, a product or a solve, with 32-bit integers. The offsets, indices, values, the dense input and the
/// output are arrays 0 to 4. A plan is made in the first call, which is not timed; but sparse_plan makes one
/// in each call.
struct sparse_case {
  static constexpr int64_t dense_columns = 32;

  std::string routine;
  element_format type;
  sparse_recipe recipe;
  /// Of X and Y.
  gblas::layout layout = gblas::layout::col_major;
  bool caches_values = false;

  [[nodiscard]] const sparse_pattern& cells() const { return sparse_pattern::of(recipe); }
  [[nodiscard]] int64_t columns() const { return routine.ends_with('m') ? dense_columns : 1; }
  [[nodiscard]] bool solves() const { return recipe.is_triangle(); }
  [[nodiscard]] bool has_plan() const { return solves() || routine.starts_with("sparse_plan"); }

  [[nodiscard]] std::string name() const;
  [[nodiscard]] double flops() const;
  [[nodiscard]] double bytes() const;
  [[nodiscard]] std::vector<array_spec> specs() const;
  /// Compares a sample of the first call's results with the host's.
  [[nodiscard]] bool is_right(backend& where, const arrays& data, bool is_ours) const;
  [[nodiscard]] call on_gblas(gblas::queue& q, latest_plan& kept) const;
};

std::vector<sparse_case> sparse_cases(const options& wanted);

}  // namespace bench
