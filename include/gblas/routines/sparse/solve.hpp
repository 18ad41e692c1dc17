#pragma once

#include <optional>

#include "gblas/core/sparse_report.hpp"
#include "gblas/routines/sparse/plan.hpp"

// A is the plan of a square matrix whose structure is triangular.
namespace gblas {
namespace sparse {

struct solve_options {
  /// With diag::unit the diagonal is taken as 1, whether it is stored or not.
  diag diagonal = diag::non_unit;
  /// Gets what check_diagonal() would return, with no wait. A missing entry then throws nothing.
  std::optional<scalar_view<sparse::report>> report{};
};

}  // namespace sparse

namespace detail {

void checked_sparse_solve(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                          const vector_operand& b, const vector_operand& x,
                          const sparse::solve_options& options);

void checked_sparse_solve(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                          const matrix_operand& b, const matrix_operand& x,
                          const sparse::solve_options& options);

sparse::report checked_sparse_pivots(queue& q, const sparse_operand& a);

}  // namespace detail

namespace sparse {

/// Solves A * x = alpha * b, where x may be b. Throws invalid_argument if the shapes disagree, x overlaps an
/// input, or a diagonal entry is missing. One that is zero gives infinities or NaN.
template <class T, class Offset, class Index, in_vector B, out_vector X>
  requires same_element<plan<T, Offset, Index>, B, X>
void solve(queue& q, coefficient_for<X> alpha, const plan<T, Offset, Index>& a, const B& b, X&& x,
           const solve_options& options = {}) {
  detail::checked_sparse_solve(q, alpha.erased(q), a.view().erased(), detail::operand(b.view()),
                               detail::operand(x.view()), options);
}

/// The same for each column of B and X.
template <class T, class Offset, class Index, in_matrix B, out_matrix X>
  requires same_element<plan<T, Offset, Index>, B, X>
void solve(queue& q, coefficient_for<X> alpha, const plan<T, Offset, Index>& a, const B& b, X&& x,
           const solve_options& options = {}) {
  detail::checked_sparse_solve(q, alpha.erased(q), a.view().erased(), detail::operand(b.view()),
                               detail::operand(x.view()), options);
}

/// The first row whose diagonal entry is missing or zero, if there is one. It waits.
template <class T, class Offset, class Index>
[[nodiscard]] report check_diagonal(queue& q, const plan<T, Offset, Index>& a) {
  return detail::checked_sparse_pivots(q, a.view().erased());
}

}  // namespace sparse
}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/sparse/solve.hpp"

namespace gblas::detail {

inline void check_solvable(const call_checker& check, const sparse_operand& a) {
  check.require(a.analysis != nullptr, "the plan has been moved from");
  check.require(a.structure == structure::triangular, "A's structure must be triangular");
  check.require(a.rows() == a.cols(), "A is ", a.rows(), "x", a.cols(), " but must be square");
  if (a.analysis->triangle.level_starts.empty()) {
    fail<unsupported>("sparse: a solve takes at most ", most_in_solve, " rows and entries, but A has ",
                      a.rows(), " and ", a.values.size());
  }
  static_cast<void>(
      check.usable("the plan", vector_operand{a.analysis->triangle.words.get(), operand_format::raw(4), {1}},
                   access::read));
}

template <class Dense>
void checked_substitution(queue& q, const coefficient_operand& alpha, const sparse_operand& a, const Dense& b,
                          const Dense& x, const sparse::solve_options& options) {
  constexpr bool is_vector = std::same_as<Dense, vector_operand>;
  constexpr std::string_view input = is_vector ? "b" : "B", output = is_vector ? "x" : "X";
  queue_state& state = state_of(q);
  const call_checker check{"sparse::solve", state, a.values.format};
  check_solvable(check, a);
  check.require(options.diagonal == diag::unit || options.diagonal == diag::non_unit,
                "there is no diag number ", static_cast<int>(options.diagonal));
  if constexpr (is_vector) {
    check.fits(as_structured(matrix_operand{.shape = {a.rows(), a.cols()}}), "b", b, a.rows());
  } else {
    check.require(b.shape.rows == a.rows(), "A is ", a.rows(), "x", a.cols(), " but B is ", +b.shape.rows,
                  "x", +b.shape.cols);
  }
  const checked_t<Dense> result = check.output(output, x, access::write);
  const checked_t<Dense> given = check.elementwise_input(input, b, output, result);
  check.coefficient("alpha", alpha, output, result);
  check_arrays(check, a, output, result);
  checked_vector report;
  if (options.report) {
    report = check.output("the report", operand(*options.report), access::write);
    check_arrays(check, a, "report", report);
    check.coefficient("alpha", alpha, "report", report);
    check.apart(input, given, "report", report);
    check.apart(output, result, "report", report);
  } else if (options.diagonal == diag::non_unit) {
    const int64_t row = a.analysis->triangle.first_missing;
    check.require(row < 0, "the diagonal entry of row ", row, " is missing from A");
  }
  with_portable_fallback(state, kernel_family::sparse, a.values.format, [&] {
    sparse_solver solver{state, a, options.diagonal};
    if (options.report) solver.find_fault(report);
    solver.solve(alpha, given, result);
  });
}

GBLAS_ENTRY void checked_sparse_solve(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                                      const vector_operand& b, const vector_operand& x,
                                      const sparse::solve_options& options) {
  checked_substitution(q, alpha, a, b, x, options);
}

GBLAS_ENTRY void checked_sparse_solve(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                                      const matrix_operand& b, const matrix_operand& x,
                                      const sparse::solve_options& options) {
  checked_substitution(q, alpha, a, b, x, options);
}

GBLAS_ENTRY sparse::report checked_sparse_pivots(queue& q, const sparse_operand& a) {
  queue_state& state = state_of(q);
  const call_checker check{"sparse::check_diagonal", state, a.values.format};
  check.outside_capture();
  check_solvable(check, a);
  check_arrays(check, a, "", checked_vector{});
  memory place;
  with_fallback(state, kernel_family::sparse, a.values.format,
                [&] { place = sparse_solver{state, a, diag::non_unit}.find_fault({}); });
  sparse::report found;
  state.stream.submit(read_command{place, &found, {sizeof found}});
  return found;
}

}  // namespace gblas::detail
#endif
