#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/sparse/analysis.hpp"

namespace gblas::detail {

inline dense_cells as_columns(const vector_operand& x) {
  return {x.shape.offset, x.shape.stride, 0, as_int(x.shape.conjugated)};
}

inline dense_cells as_columns(const matrix_operand& x) {
  const bool is_by_rows = x.shape.layout == layout::row_major;
  return {x.shape.offset, is_by_rows ? +x.shape.ld : 1, is_by_rows ? 1 : +x.shape.ld,
          as_int(x.shape.conjugated)};
}

/// The launches on a planned triangle.
class sparse_solver {
 public:
  sparse_solver(queue_state& q, const sparse_operand& a, diag diagonal)
      : q_(q),
        a_(a),
        tables_(a.analysis->triangle),
        places_(tables_.places),
        is_unit_(diagonal == diag::unit),
        group_size_(sparse_shapes(q, a).sparse_group_size) {
    if (!tables_.values.get()) return;
    a_.values = {tables_.values.get(), a.values.format, {tables_.entries}};
    places_.sources_at = -1;
  }

  /// A * x = alpha * b.
  void solve(const coefficient_operand& alpha, const checked_vector& b, const checked_vector& x) {
    if (!x.empty()) solve_panel(alpha, b, x, 1);
  }

  /// The same for a panel of columns at a time.
  void solve(const coefficient_operand& alpha, const checked_matrix& b, const checked_matrix& x) {
    if (x.empty()) return;
    const int64_t rows = x.shape.rows, columns = x.shape.cols;
    const int bytes = a_.values.format.bytes;
    const int64_t most_cells = std::min(q_.facts.max_buffer_bytes / 2 / bytes, int64_t{1} << 31);
    const int64_t panel =
        std::min({power_above(columns), int64_t{32}, power_below(most_cells / places_.nodes)});
    // Levels take rows out of order. So a large column-major panel is turned into scratch, where a row's
    // cells are adjacent.
    const auto is_turned = [&](const checked_matrix& m) {
      return m.shape.layout == layout::col_major && panel >= 8 &&
             rows * panel >= 2048 * int64_t{q_.facts.compute_units};
    };
    scratch_frame frame{q_.sparse_scratch};
    const memory turned = is_turned(b) || is_turned(x)
                              ? frame.reserve(rows * panel * bytes, q_.facts.max_buffer_bytes)
                              : memory{};
    for (int64_t first = 0; first < columns; first += panel) {
      const int64_t count = std::min(panel, columns - first);
      const checked_matrix by_rows{{turned, a_.values.format, {rows, count, panel, 0, layout::row_major}}};
      const checked_matrix given = columns_at(b, first, count), result = columns_at(x, first, count);
      const std::uint64_t writes = q_.writes;
      if (is_turned(b)) copy_matrix(q_, {given, by_rows});
      // That was no result.
      q_.writes = writes;
      solve_panel(alpha, is_turned(b) ? by_rows : given, is_turned(x) ? by_rows : result, count);
      if (is_turned(x)) copy_matrix(q_, {by_rows, result});
    }
  }

  /// Without a buffer for it, the report is left at the start of the scratch that is returned.
  memory find_fault(const vector_operand& report) {
    const int64_t groups = is_unit_ ? 0 : std::min<int64_t>(ceil_div(places_.nodes, group_size_), 2048);
    array_places places;
    places.add(std::max<int64_t>(groups, sizeof(sparse::report)), 4);
    const memory scratch = places.reserve(q_, q_.sparse_scratch);
    const auto launch = [&](int64_t count, int64_t faults, memory to, int64_t at) {
      launch_on_values(q_, kernels::sparse_pivots_kernel, a_, count, group_size_, places_,
                       tables_.words.get(), scratch, faults, to, at);
    };
    launch(groups, 0, {}, -1);
    launch(1, groups, report.data ? report.data : scratch, report.data ? 4 * report.shape.offset : 0);
    return scratch;
  }

 private:
  template <class Dense>
  void solve_panel(const coefficient_operand& alpha, const Dense& b, const Dense& x, int64_t columns) {
    const int64_t panel = power_above(columns);
    array_places scratch;
    // The chained kernel's ticket follows the results.
    scratch.add(places_.nodes * panel + 1, a_.values.format.bytes);
    const memory solved = scratch.reserve(q_, q_.sparse_scratch);
    sparse_solve_job job{.alpha = argument_lists{}.place(alpha, facts_of(a_.values.format)),
                         .b = as_columns(b),
                         .x = as_columns(x),
                         .columns = as_int(columns),
                         .column_bits = bits_below(panel),
                         .is_unit = as_int(is_unit_)};
    const auto launch = [&](const kernel<sparse_key>& source, int64_t groups) {
      launch_on_values(q_, source, a_, groups, group_size_, places_, tables_.words.get(), job, b.data, x.data,
                       alpha.data, solved);
      ++q_.writes;
    };
    if (chains_solves(q_.facts, group_size_)) {
      q_.stream.submit(fill_command{solved, scratch.bytes(), ~u32{0}});
      return launch(kernels::sparse_chained_kernel, chained_groups(panel));
    }
    for (; job.first_level < levels(); job.first_level = job.end_level) {
      job.end_level = end_of_launch(job.first_level, panel);
      launch(kernels::sparse_levels_kernel, ceil_div(width_of(job.first_level) * panel, group_size_));
    }
  }

  [[nodiscard]] int levels() const { return as_int(std::ssize(tables_.level_starts) - 1); }

  [[nodiscard]] int64_t width_of(int level) const {
    const auto at = static_cast<std::size_t>(level);
    return tables_.level_starts[at + 1] - tables_.level_starts[at];
  }

  /// Levels that fit one group share a launch. Not too many, as some drivers cut long loops short.
  [[nodiscard]] int end_of_launch(int first, int64_t panel) const {
    const auto fits = [&](int level) { return width_of(level) * panel <= group_size_; };
    int end = first + 1;
    while (fits(first) && end < std::min(levels(), first + 128) && fits(end)) ++end;
    return end;
  }

  /// Enough to have the next few levels loaded when their turn comes. More would only crowd the cache with
  /// their waiting.
  [[nodiscard]] int64_t chained_groups(int64_t panel) const {
    constexpr int64_t levels_ahead = 6;
    const int64_t all = ceil_div(places_.slices * panel, group_size_ / slice_lanes);
    const int64_t resident = int64_t{q_.facts.compute_units} * std::max(2048 / group_size_, 1);
    return std::min({all, resident, 2 + all * levels_ahead / levels()});
  }

  queue_state& q_;
  sparse_operand a_;
  const triangle_tables& tables_;
  solve_tables places_;
  bool is_unit_;
  int group_size_;
};

}  // namespace gblas::detail
