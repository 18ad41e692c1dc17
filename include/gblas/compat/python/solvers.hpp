#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <vector>

#include "gblas/compat/python/factor_steps.hpp"
#include "gblas/compat/python/linalg_error.hpp"

namespace gblas::detail::python {

/// The b of a @ x = b. As in NumPy, only one with a single axis is a vector.
class right_sides {
 public:
  right_sides(call& job, const array& a, nb::handle object)
      : cells_(take_for_lapack(job, "b", object)), is_vector_(cells_.rank() == 1) {
    if (cells_.type != a.type)
      cells_.argument.refuse<type_error>("is ", name_of(cells_.type), " but a is ", name_of(a.type));
    if (cells_.rank() == 0) cells_.argument.refuse("has no axes");
    const auto refuse = [&](std::string_view what) {
      fail(job.routine(), ": a has the shape ", shape_text(a.axes), " and b ", shape_text(cells_.axes),
           ", whose ", what, " disagree");
    };
    if (a.rows().size != (is_vector_ ? cells_.cols() : cells_.rows()).size) refuse("numbers of rows");
    auto batch = broadcast_sizes(a.batch(2), cells_.batch(is_vector_ ? 1 : 2));
    if (!batch) refuse("batch axes");
    batch_ = std::move(*batch);
    if (is_vector_) cells_.axes.emplace_back();
  }

  [[nodiscard]] const array& matrices() const { return cells_; }
  [[nodiscard]] int64_t count() const { return cells_.cols().size; }
  /// The result's.
  [[nodiscard]] std::span<const axis> batch() const { return batch_; }

  /// A result with the axes `each` for every right-hand side. Here, those always have an axis, the last.
  array make_result(call& job, const array& a, dtype type, std::initializer_list<int64_t> each) const {
    std::vector<axis> sizes = sizes_of(batch_, each);
    if (!is_vector_) sizes.push_back({count()});
    array made = result_on_device(job, a, type, sizes);
    if (is_vector_) made.axes.emplace_back();
    return made;
  }

 private:
  array cells_;
  bool is_vector_;
  std::vector<axis> batch_;
};

inline void solve_definite(call& job, const array& a, uplo triangle, const array& x) {
  array factor = working_copy(job, a);
  raise_first_failure(a, a.batch(2), factor_definite(job, factor, triangle), not_definite);
  if (x.count() == 0) return;
  broadcast(factor, 2, x.batch(2));
  run_typed(job, a.type, [&]<class T>(queue& q) {
    potrs(q, batch_of(triangular(matrix_of<T>(factor), triangle), factor.batch(2)), matrices_of<T>(x));
  });
}

inline void solve_general(call& job, const array& a, const array& x) {
  array factors = working_copy(job, a);
  array pivots = job.make_temporary(a, dtype::int64, a.batch(1));
  std::vector<factor_status> statuses;
  run_typed(job, a.type, [&]<class T>(queue& q) {
    statuses = getrf(q, matrices_of<T>(factors), vectors_of<int64_t>(pivots));
  });
  raise_first_failure(a, a.batch(2), statuses, "is singular, with no pivot in column");
  if (x.count() == 0) return;
  broadcast(factors, 2, x.batch(2));
  broadcast(pivots, 1, x.batch(2));
  run_typed(job, a.type, [&]<class T>(queue& q) {
    getrs(q, matrices_of<T>(factors), vectors_of<int64_t>(pivots), matrices_of<T>(x));
  });
}

enum class assumption { general, definite };

inline nb::object python_solve(nb::handle left, nb::handle right, std::string_view word, bool is_lower) {
  call job{"solve"};
  const auto assumed = chosen<assumption>("solve", "assume_a", word, {"gen", "pos"});
  const array a = take_squares(job, left);
  const right_sides b{job, a, right};
  const array x = b.make_result(job, a, a.type, {a.rows().size});
  load(job, b.matrices(), x);
  if (a.count() > 0) {
    assumed == assumption::general ? solve_general(job, a, x)
                                   : solve_definite(job, a, is_lower ? uplo::lower : uplo::upper, x);
  }
  job.finish();
  return job.hand_over_result(a.object);
}

constexpr dtype real_type_of(dtype type) {
  return type == dtype::complex64 ? dtype::float32 : type == dtype::complex128 ? dtype::float64 : type;
}

/// The norm of each column of each item, side by side in `norms`.
template <class T>
vector_view<real_t<T>> measure_columns(queue& q, array a, const array& norms) {
  swap_last_axes(a);
  const vector_view<real_t<T>> results{norms.storage,
                                       {.size = norms.count(), .offset = first_element(norms, norms.type)}};
  nrm2(q, vectors_of<T>(a), results);
  return results;
}

/// gels, on column-major copies. Rounding seldom leaves an exact 0 on R's diagonal, so a column also counts
/// as dependent if no more than rounding errors remain of it there. The lines of a wide matrix are its rows.
inline std::vector<factor_status> solve_least_squares(call& job, const array& a, const array& factors,
                                                      const array& sides) {
  array tall = factors;
  if (tall.rows().size < tall.cols().size) swap_last_axes(tall);
  array diagonal = corner_of(tall, 1, tall.cols().size);
  diagonal.axes.back().stride += tall.rows().stride;
  const int64_t lines = tall.cols().size;
  const array norms = job.make_temporary(a, real_type_of(a.type), sizes_of(tall.batch(2), {lines}));
  std::vector<factor_status> statuses;
  run_typed(job, a.type, [&]<class T>(queue& q) {
    const auto whole = download(q, measure_columns<T>(q, tall, norms));
    statuses = gels(q, matrices_of<T>(factors), matrices_of<T>(sides));
    const auto left = download(q, measure_columns<T>(q, diagonal, norms));
    const double noise =
        4 * std::sqrt(static_cast<double>(tall.rows().size)) * std::numeric_limits<real_t<T>>::epsilon();
    for (std::size_t line = left.size(); line-- > 0;) {
      const auto [item, column] = std::div(static_cast<int64_t>(line), lines);
      if (std::isfinite(whole[line]) && left[line] <= noise * whole[line])
        statuses[static_cast<std::size_t>(item)].column = column;
    }
  });
  return statuses;
}

inline nb::object python_lstsq(nb::handle left, nb::handle right) {
  call job{"lstsq"};
  const array a = take_matrices(job, left);
  const right_sides b{job, a, right};
  const int64_t m = a.rows().size, n = a.cols().size;
  const array x = b.make_result(job, a, a.type, {n});
  const array residuals = b.make_result(job, a, real_type_of(a.type), {});
  if (residuals.count() > 0) {
    const array factors =
        temporary_matrices(job, a, b.batch(), m, n, m < n ? layout::row_major : layout::col_major);
    const array sides = temporary_matrices(job, a, b.batch(), std::max(m, n), b.count());
    load(job, a, factors);
    load(job, b.matrices(), corner_of(sides, m, b.count()));
    if (a.count() > 0) {
      raise_first_failure(
          a, b.batch(), solve_least_squares(job, a, factors, sides),
          m < n ? "does not have full rank, from row" : "does not have full rank, from column");
    }
    // Below the solutions lies what Q^H makes of the residuals.
    array missed = corner_of(sides, std::max<int64_t>(m - n, 0), b.count());
    if (m > n) missed.offset += n * sides.rows().stride;
    run_typed(job, a.type, [&]<class T>(queue& q) {
      if (m == 0 && n > 0) fill(q, 0, matrices_of<T>(sides));
      const auto norms = measure_columns<T>(q, missed, residuals);
      had(q, 1, norms, norms, 0, norms);
    });
    copy_corner(job, sides, x);
  }
  job.finish();
  return nb::make_tuple(job.hand_over_result(a.object, 0), job.hand_over_result(a.object, 1));
}

inline void define_solvers(nb::module_& module) {
  module.def("solve", python_solve, nb::arg("a"), nb::arg("b"), nb::kw_only(), nb::arg("assume_a") = "gen",
             nb::arg("lower") = false,
             nb::sig("def solve(a: _DenseOf[_ArrayT], b: _Dense, *, assume_a: Literal['gen', 'pos'] = 'gen', "
                     "lower: bool = False) -> _ArrayT"),
             R"(The x of a @ x = b. Leading axes broadcast, and b is a vector only if it has one axis.

It waits, and raises LinAlgError if a pivot is exactly 0.

assume_a: "gen" solves by LU. "pos" solves by Cholesky's factors, and raises LinAlgError if a is not positive
    definite. It reads only a's upper triangle, or with `lower` the lower.)");
  module.def(
      "lstsq", python_lstsq, nb::arg("a"), nb::arg("b"),
      nb::sig("def lstsq(a: _DenseOf[_ArrayT], b: _Dense) -> tuple[_ArrayT, _ArrayT]"),
      R"((x, residuals): the x that brings a @ x nearest to b, or for a wide a the shortest that solves it.

Leading axes broadcast, and b is a vector only if it has one axis. `residuals` has the real sum of squares of
b - a @ x for each right-hand side, which is 0 unless a is tall.

It uses QR without pivoting, so a must have full rank. It waits, and raises LinAlgError if a column, or a wide
matrix's row, depends on those before it to within rounding errors.)");
}

}  // namespace gblas::detail::python
