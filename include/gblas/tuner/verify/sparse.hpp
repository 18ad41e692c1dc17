#pragma once

// The checks of the sparse family.

#include "gblas/routines/sparse/check.hpp"
#include "gblas/routines/sparse/diagonal.hpp"
#include "gblas/routines/sparse/multiply.hpp"
#include "gblas/routines/sparse/solve.hpp"
#include "gblas/tuner/verify/trial.hpp"

namespace gblas::detail::verifying {

class index_array {
 public:
  index_array(queue& q, std::vector<std::int32_t> values)
      : q_(q), values_(std::move(values)), data_(state_of(q).device->allocate(bytes())) {
    state_of(q).stream.submit(write_command{values_.data(), data_.get(), {bytes()}});
  }

  [[nodiscard]] vector_operand vector() const {
    return {data_.get(), operand_format::of<std::int32_t>(), {std::ssize(values_)}};
  }

  void expect(std::string_view name, const std::vector<std::int32_t>& right) {
    state_of(q_).stream.submit(read_command{data_.get(), values_.data(), {bytes()}});
    const auto [found, wanted] = std::mismatch(values_.begin(), values_.end(), right.begin());
    if (found != values_.end())
      expect_value(q_, text(name, "[", found - values_.begin(), "]"), *found, *wanted);
  }

 private:
  [[nodiscard]] int64_t bytes() const { return 4 * std::ssize(values_); }

  queue& q_;
  std::vector<std::int32_t> values_;
  allocation data_;
};

/// A sparse matrix's entries, in the order of their storage. Its rows are of all lengths from 0 on, and cross
/// tiles.
struct sparse_pattern {
  static constexpr int rows = 96, cols = 200, widest = 70;

  explicit sparse_pattern(sparse_format stored) : format(stored) {
    const bool is_ell = format == sparse_format::ell;
    for (int cell = 0; cell < rows * widest; ++cell) {
      const int row = is_ell ? cell % rows : cell / widest, slot = is_ell ? cell / rows : cell % widest;
      const bool exists = slot < row * 37 % (widest + 1);
      if (exists || is_ell) {
        row_of.push_back(row);
        col_of.push_back(exists ? row % 7 * 9 + 2 * slot : -1);
      }
      if (!is_ell && slot == widest - 1) offsets.push_back(as_int(entries()));
    }
  }

  [[nodiscard]] int64_t entries() const { return std::ssize(col_of); }
  [[nodiscard]] int row(int64_t entry) const { return row_of[static_cast<std::size_t>(entry)]; }
  [[nodiscard]] int col(int64_t entry) const { return col_of[static_cast<std::size_t>(entry)]; }

  sparse_format format;
  std::vector<std::int32_t> offsets{0};
  std::vector<std::int32_t> row_of;
  std::vector<std::int32_t> col_of;
};

struct known_sparse {
  /// The entry at `spoiled`, if any, has that value.
  known_sparse(trial& t, const sparse_pattern& pattern, int64_t spoiled = -1, number value = 0)
      : lines(t.q, pattern.format == sparse_format::coo ? pattern.row_of : pattern.offsets),
        columns(t.q, pattern.col_of),
        values(t.make(strided(pattern.entries()),
                      [&](int64_t entry, int64_t) { return entry == spoiled ? value : t.draw(); })),
        operand{.format = pattern.format,
                .lines = sparse_pattern::rows,
                .others = sparse_pattern::cols,
                .entries = pattern.entries(),
                .offsets = pattern.format == sparse_format::ell
                               ? vector_operand{.format = operand_format::of<std::int32_t>()}
                               : lines.vector(),
                .indices = columns.vector(),
                .values = values.vector()} {}

  index_array lines;
  index_array columns;
  known_operand values;
  sparse_operand operand;
};

/// With one column, the dense operands are vectors.
inline void check_multiply(trial& t, sparse_format format, int64_t columns = 1, bool transposes = false,
                           bool plans = false) {
  const sparse_pattern pattern{format};
  known_sparse a{t, pattern};
  a.operand.is_transposed = transposes;
  const auto analysis = plans ? checked_sparse_analysis(t.q, a.operand, {}) : nullptr;
  a.operand.analysis = analysis.get();
  const auto dense = [&](int64_t rows) {
    return t.make(columns > 1 ? aligned(rows, columns, layout::row_major) : strided(rows));
  };
  const known_operand x = dense(a.operand.cols()), y = dense(a.operand.rows());
  if (columns > 1) {
    checked_sparse_matmat(t.q, given(t.alpha()), a.operand, x.matrix(), given(t.beta()), y.matrix());
  } else {
    checked_sparse_matvec(t.q, given(t.alpha()), a.operand, x.vector(), given(t.beta()), y.vector());
  }
  y.expect(columns > 1 ? "C" : "y", [&](int64_t i, int64_t j) {
    return t.beta() * y(i, j) + t.alpha() * sum_over(pattern.entries(), [&](int64_t entry) {
                                  int row = pattern.row(entry), col = pattern.col(entry);
                                  if (transposes) std::swap(row, col);
                                  return row == i && col >= 0 ? a.values(entry) * x(col, j) : 0;
                                });
  });
}

/// Runs a check as on a device whose groups cannot meet.
template <void (*Check)(trial&)>
void without_meetings(trial& t) {
  bool& allows_chaining = state_of(t.q).facts.allows_chaining;
  const bool allowed = std::exchange(allows_chaining, false);
  Check(t);
  allows_chaining = allowed;
}

inline void check_csr_multiply(trial& t) { check_multiply(t, sparse_format::csr); }

/// The middle of three rows is longer than two tiles of the usual size.
inline void check_long_planned_row(trial& t) {
  constexpr int length = 4133;
  std::vector<std::int32_t> places(static_cast<std::size_t>(length) + 2);
  std::iota(places.begin(), places.end(), 0);
  const index_array offsets{t.q, {0, 1, length + 1, length + 2}}, columns{t.q, places};
  const known_operand values = t.make(strided(length + 2)), x = t.make(strided(length + 2)),
                      y = t.make(strided(3));
  sparse_operand a{.lines = 3,
                   .others = length + 2,
                   .entries = length + 2,
                   .offsets = offsets.vector(),
                   .indices = columns.vector(),
                   .values = values.vector()};
  const auto analysis = checked_sparse_analysis(t.q, a, {});
  a.analysis = analysis.get();
  checked_sparse_matvec(t.q, given(t.alpha()), a, x.vector(), given(t.beta()), y.vector());
  y.expect("y", [&](int64_t row, int64_t) {
    const int64_t first = row == 2 ? length + 1 : row;
    return t.beta() * y(row) + t.alpha() * sum_over(row == 1 ? length : 1, [&](int64_t at) {
                                 return values(first + at) * x(first + at);
                               });
  });
}

/// CSC whose entries are scattered, and so go in two passes.
inline void check_scattered_plan(trial& t) {
  constexpr int rows = 4099, cols = 300, each = 256, entries = cols * each;
  t.plan_as_if_large();
  std::vector<std::int32_t> starts(cols + 1), places(entries);
  for (std::size_t col = 0; col < starts.size(); ++col) starts[col] = static_cast<int>(col) * each;
  for (std::size_t entry = 0; entry < places.size(); ++entry)
    places[entry] = static_cast<int>(entry * 137 % rows);
  const index_array offsets{t.q, starts}, indices{t.q, places};
  const known_operand values = t.make(strided(entries)), x = t.make(strided(cols)), y = t.make(strided(rows));
  sparse_operand a{.lines = cols,
                   .others = rows,
                   .entries = entries,
                   .is_sorted = false,
                   .is_transposed = true,
                   .offsets = offsets.vector(),
                   .indices = indices.vector(),
                   .values = values.vector()};
  const auto analysis = checked_sparse_analysis(t.q, a, {});
  a.analysis = analysis.get();
  checked_sparse_matvec(t.q, given(t.alpha()), a, x.vector(), given(t.beta()), y.vector());
  std::vector<number> sums(rows);
  for (int entry = 0; entry < entries; ++entry)
    sums[static_cast<std::size_t>(entry * 137 % rows)] += values(entry) * x(entry / each);
  y.expect("y", [&](int64_t row, int64_t) {
    return t.beta() * y(row) + t.alpha() * sums[static_cast<std::size_t>(row)];
  });
}

/// The right-hand side is made from the solution. A second matrix has a zero on its diagonal.
inline void check_sparse_triangle(trial& t) {
  constexpr int n = 300, zero_row = 171;
  const auto has = [](int64_t row, int64_t col) {
    return col <= row && (col == row || row % 97 == 0 || (row * 7 + col * 13) % 41 == 0);
  };
  std::vector<std::int32_t> starts{0}, places;
  for (int row = 0; row < n; ++row) {
    for (int col = 0; col <= row; ++col) {
      if (has(row, col)) places.push_back(col);
    }
    starts.push_back(as_int(std::ssize(places)));
  }
  const auto start_of_row = [&](int64_t row) { return starts[static_cast<std::size_t>(row)]; };
  const auto make_values = [&](int64_t zero_entry) {
    return t.make(strided(std::ssize(places)), [&](int64_t entry, int64_t) {
      const bool is_diagonal = std::binary_search(starts.begin(), starts.end(), entry + 1);
      return entry == zero_entry ? 0 : is_diagonal ? (entry % 2 == 0 ? 2 : -1) : t.draw();
    });
  };
  const index_array offsets{t.q, starts}, columns{t.q, places};
  const known_operand values = make_values(-1), solution = t.make(strided(n)), x = t.make(strided(n, 2));
  const known_operand b = t.make(strided(n), [&](int64_t row, int64_t) {
    return sum_over(start_of_row(row + 1) - start_of_row(row), [&](int64_t slot) {
      return values(start_of_row(row) + slot) *
             solution(places[static_cast<std::size_t>(start_of_row(row) + slot)]);
    });
  });
  sparse_operand a{.lines = n,
                   .others = n,
                   .entries = std::ssize(places),
                   .structure = structure::triangular,
                   .offsets = offsets.vector(),
                   .indices = columns.vector(),
                   .values = values.vector()};
  const auto analysis = checked_sparse_analysis(t.q, a, {});
  a.analysis = analysis.get();
  checked_sparse_solve(t.q, given(t.alpha()), a, b.vector(), x.vector(), {});
  x.expect("x", [&](int64_t row, int64_t) { return t.alpha() * solution(row); });

  const known_operand singular = make_values(start_of_row(zero_row + 1) - 1);
  a.values = singular.vector();
  expect_value(t.q, "the row with a zero", static_cast<double>(checked_sparse_pivots(t.q, a).row), zero_row);
  checked_sparse_diagonal(t.q, a, x.vector());
  x.expect("d", [&](int64_t row, int64_t) { return singular(start_of_row(row + 1) - 1); });
}

/// From COO in the reverse order.
inline void check_to_csr(trial& t) {
  const sparse_pattern sorted{sparse_format::csr};
  sparse_pattern reversed{sparse_format::coo};
  std::reverse(reversed.row_of.begin(), reversed.row_of.end());
  std::reverse(reversed.col_of.begin(), reversed.col_of.end());
  known_sparse from{t, reversed};
  from.operand.is_sorted = false;
  sparse_pattern blank = sorted;
  blank.offsets.assign(blank.offsets.size(), -1);
  blank.col_of.assign(blank.col_of.size(), -1);
  known_sparse to{t, blank};
  checked_to_csr(t.q, from.operand, [&](int64_t entries) {
    expect_value(t.q, "nnz", static_cast<double>(entries), static_cast<double>(sorted.entries()));
    return to.operand;
  });
  to.lines.expect("offsets", sorted.offsets);
  to.columns.expect("indices", sorted.col_of);
  to.values.expect("values",
                   [&](int64_t entry, int64_t) { return from.values(sorted.entries() - 1 - entry); });
}

inline void check_check(trial& t, sparse_format format) {
  sparse_pattern pattern{format};
  int64_t spoiled = pattern.entries() / 2;
  while (pattern.col(spoiled) < 0) ++spoiled;
  const auto expect_status = [&](number value, sparse::status right) {
    const known_sparse a{t, pattern, spoiled, value};
    const sparse::report found = checked_sparse_check(t.q, a.operand, nullptr, {});
    const sparse::report wanted =
        right == sparse::status::ok
            ? sparse::report{}
            : sparse::report{right, spoiled, pattern.row(spoiled), pattern.col(spoiled)};
    if (found == wanted || state_of(t.q).stream.is_recording()) return;
    const bool is_status =
        found.status >= sparse::status::ok && found.status <= sparse::status::diagonal_not_real;
    fail<error>("it says \"", is_status ? found.message() : "nothing valid", "\" but should say \"",
                wanted.message(), "\"");
  };
  expect_status(1, sparse::status::ok);
  expect_status(t.is_complex() ? number{1, -infinity} : -infinity, sparse::status::infinity);
  expect_status(not_a_number, sparse::status::not_a_number);
  pattern.col_of[static_cast<std::size_t>(spoiled)] = sparse_pattern::cols;
  expect_status(1, sparse::status::index_out_of_range);
}

inline void add_sparse_checks(check_list& checks, element_format format) {
  if (facts_of(format).is_narrow()) return;
  constexpr kernel_family family = kernel_family::sparse;
  using enum sparse_format;
  checks.insert(
      checks.end(),
      {{family, "multiply of CSR", check_csr_multiply},
       {family, "multiply of CSR, as if large", without_meetings<check_csr_multiply>},
       {family, "multiply of COO", [](trial& t) { check_multiply(t, coo); }},
       {family, "multiply of ELL", [](trial& t) { check_multiply(t, ell); }},
       {family, "multiply by a matrix", [](trial& t) { check_multiply(t, csr, 8); }},
       {family, "multiply, transposed", [](trial& t) { check_multiply(t, csr, 1, true); }},
       {family, "multiply by a plan, transposed", [](trial& t) { check_multiply(t, csr, 1, true, true); }},
       {family, "multiply by a plan and a matrix", [](trial& t) { check_multiply(t, ell, 8, false, true); }},
       {family, "multiply by a plan with a long row", check_long_planned_row},
       {family, "multiply by a plan with many long rows", without_meetings<check_long_planned_row>},
       {family, "multiply by a plan, scattered", check_scattered_plan},
       {family, "solve", check_sparse_triangle},
       {family, "solve by levels", without_meetings<check_sparse_triangle>},
       {family, "to_csr", check_to_csr},
       {family, "check of CSR", [](trial& t) { check_check(t, csr); }},
       {family, "check of COO", [](trial& t) { check_check(t, coo); }},
       {family, "check of ELL", [](trial& t) { check_check(t, ell); }}});
}

}  // namespace gblas::detail::verifying
