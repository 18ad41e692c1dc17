#include <Eigen/SparseCore>

#include "check_output.hpp"
#include "device.hpp"
#include "sparse_cases.hpp"

namespace test {
namespace {

namespace sparse = gblas::sparse;

/// After one cell that is not the array's.
template <class T, class From>
gblas::vector<T> uploaded(gblas::queue& q, const std::vector<From>& values) {
  std::vector<T> cells(1);
  for (const From& value : values) {
    if constexpr (std::is_integral_v<T>) {
      cells.push_back(static_cast<T>(value));
    } else {
      cells.push_back(gblas::detail::converted_to<T>(value));
    }
  }
  return filled(q, cells);
}

template <class T, class Offset, class Index, class Visit>
void with_typed_view(gblas::queue& q, const sparse_arrays& a, const Visit& visit) {
  const auto rest = [](const auto& array) { return array.segment(1, array.size() - 1); };
  const auto offsets = uploaded<Offset>(q, a.offsets);
  const auto rows = uploaded<Index>(q, a.offsets);
  const auto indices = uploaded<Index>(q, a.indices);
  const auto values = uploaded<T>(q, a.values);
  const int64_t entries = std::ssize(a.indices);
  const bool is_csc = a.arrangement == sparse_format::csc;
  const sparse::shape size{is_csc ? a.others : a.lines,
                           is_csc ? a.lines : a.others,
                           entries,
                           a.base,
                           a.structure,
                           a.triangle,
                           a.sorted};
  const auto erased = [&](const auto& view) {
    visit(sparse::csr_view<const T, Offset, Index>{view.erased()});
  };
  if (a.arrangement == sparse_format::csr)
    erased(sparse::csr_view<const T, Offset, Index>{size, rest(offsets), rest(indices), rest(values)});
  if (is_csc)
    erased(sparse::csc_view<const T, Offset, Index>{size, rest(offsets), rest(indices), rest(values)});
  if (a.arrangement == sparse_format::coo)
    erased(sparse::coo_view<const T, Index>{size, rest(rows), rest(indices), rest(values)});
  if (a.arrangement == sparse_format::ell) {
    erased(sparse::ell_view<const T, Index>{{a.lines, a.others, entries / std::max<int64_t>(a.lines, 1),
                                             a.base, a.structure, a.triangle, a.sorted},
                                            rest(indices),
                                            rest(values)});
  }
  if (a.arrangement == sparse_format::bsr) {
    erased(
        sparse::bsr_view<const T, Offset, Index>{{a.lines, a.others, entries, a.height, a.width,
                                                  a.block_layout, a.base, a.structure, a.triangle, a.sorted},
                                                 rest(offsets),
                                                 rest(indices),
                                                 rest(values)});
  }
}

/// Every arrangement arrives in one view type, so that each test is compiled once.
template <class Visit>
void with_view(gblas::queue& q, const sparse_arrays& a, const Visit& visit) {
  gblas::detail::with_type(a.format, [&]<class T>(T) {
    if constexpr (!gblas::narrow_element<T>) {
      if (a.widths == 0) with_typed_view<T, int, int>(q, a, visit);
      if (a.widths == 1) with_typed_view<T, int64_t, int>(q, a, visit);
      if (a.widths == 2) with_typed_view<T, int64_t, int64_t>(q, a, visit);
    }
  });
}

/// Eigen sums the duplicates, and mirrors or cuts the triangle.
host_matrix reference_of(const sparse_arrays& a) {
  std::vector<Eigen::Triplet<number, int64_t>> triplets;
  for (std::size_t place = 0; place < a.values.size(); ++place) {
    const auto [entry, cell] = std::div(static_cast<int64_t>(place), a.height * a.width);
    const int64_t index = a.indices[static_cast<std::size_t>(entry)];
    const bool is_by_rows = a.block_layout == gblas::layout::row_major;
    if (index >= 0) {
      triplets.emplace_back(a.line_of(entry) * a.height + (is_by_rows ? cell / a.width : cell % a.height),
                            (index - a.base) * a.width + (is_by_rows ? cell % a.width : cell / a.height),
                            a.values[place]);
    }
  }
  Eigen::SparseMatrix<number> stored(a.lines * a.height, a.others * a.width);
  if (!triplets.empty()) stored.setFromTriplets(triplets.begin(), triplets.end());
  host_matrix whole = stored;
  if (a.arrangement == sparse_format::csc) whole.transposeInPlace();
  if (a.structure == structure::general) return whole;
  for (int64_t col = 0; col < whole.cols(); ++col) {
    for (int64_t row = 0; row < whole.rows(); ++row) {
      if (a.triangle == gblas::uplo::lower ? row >= col : row <= col) continue;
      whole(row, col) = a.structure == structure::triangular  ? 0
                        : a.structure == structure::symmetric ? whole(col, row)
                                                              : std::conj(whole(col, row));
    }
  }
  return whole;
}

template <class Matrix>
host_matrix downloaded(gblas::queue& q, const Matrix& a) {
  const auto [offsets, indices, values] =
      std::tuple{download(q, a.offsets()), download(q, a.indices()), download(q, a.values())};
  host_matrix whole = host_matrix::Zero(a.rows(), a.cols());
  for (std::size_t row = 0, entry = 0; entry < values.size(); ++entry) {
    while (static_cast<std::size_t>(offsets.at(row + 1)) <= entry) ++row;
    whole(static_cast<int64_t>(row), indices[entry]) = values[entry];
  }
  return whole;
}

/// At random transposed and conjugated.
struct random_turn {
  explicit random_turn(std::mt19937& engine) : transposes(engine() % 3 == 0), conjugates(engine() % 2 == 0) {}

  template <class View>
  View operator()(View view) const {
    if (transposes) view = transposed(view);
    return conjugates ? conjugated(view) : view;
  }

  [[nodiscard]] host_matrix of(host_matrix whole) const {
    if (transposes) whole.transposeInPlace();
    return conjugates ? whole.conjugate() : whole;
  }

  bool transposes;
  bool conjugates;
};

/// It is made while the values are NaN, so a result from stale ones shows.
template <class View>
auto plan_before_values(const random_call& call, const View& view) {
  using T = typename View::value_type;
  const gblas::vector_view<T> cells{view.erased().values.data, view.erased().values.shape};
  const std::vector<T> values = download(call.q, cells);
  upload(call.q, std::vector<T>(values.size(), T(NAN)), cells);
  const bool caches_values = call.engine() % 2 == 0;
  sparse::plan made{call.q, view, {.caches_values = caches_values}};
  upload(call.q, values, cells);
  if (caches_values) made.update(call.q, view);
  return made;
}

/// Each width is another set of kernels.
void limit_widths(const random_call& call, sparse_arrays& a) {
  if (gblas::detail::state_of(call.q).facts.is_cpu || call.format != element_format::f32)
    a.widths = static_cast<int>(call.format) % 3;
}

std::string described(const sparse_arrays& a) {
  return gblas::detail::text("arrangement ", static_cast<int>(a.arrangement), ", ", a.lines, "x", a.others,
                             ", ", a.indices.size(), " entries, structure ", static_cast<int>(a.structure),
                             ", sorted ", static_cast<int>(a.sorted));
}

/// A square triangle with a large diagonal and small other entries. A unit one stores NaN there, or nothing.
sparse_arrays random_triangle(const random_call& call, sparse_format arrangement, bool is_unit) {
  const auto below = [&](int64_t bound) {
    return static_cast<int64_t>(call.engine() % static_cast<std::size_t>(bound));
  };
  const int64_t side = arrangement == sparse_format::bsr ? 1 + below(3) : 1, lines = call.size() / side;
  sparse_arrays a{arrangement,
                  call.format,
                  static_cast<int>(below(3)),
                  lines,
                  lines,
                  side,
                  side,
                  static_cast<gblas::layout>(below(2)),
                  below(2),
                  structure::triangular,
                  static_cast<gblas::uplo>(below(2)),
                  below(2) == 0};
  limit_widths(call, a);
  line_lists lists(static_cast<std::size_t>(lines));
  const int64_t usual = 1 + below(12);
  for (int64_t line = 0; line < lines; ++line) {
    const int64_t wanted = below(12) == 0 ? lines >> below(4) : usual;
    for (int64_t other = 0; other < lines; ++other) {
      if (other == line ? !is_unit || below(2) == 0 : below(lines) < wanted)
        lists[static_cast<std::size_t>(line)].push_back(other);
    }
  }
  a = with_entries(a, lists, call.engine);
  for (std::size_t place = 0; place < a.values.size(); ++place) {
    const auto [entry, cell] = std::div(static_cast<int64_t>(place), side * side);
    const bool is_diagonal =
        a.line_of(entry) + a.base == a.indices[static_cast<std::size_t>(entry)] && cell / side == cell % side;
    a.values[place] = !is_diagonal ? a.values[place] / 16.0 : is_unit ? number{NAN} : a.values[place] + 3.0;
  }
  return a;
}

}  // namespace

sparse::report checked_on_device(gblas::queue& q, const sparse_arrays& a) {
  sparse::report found;
  with_view(q, a, [&](const auto& view) { found = check(q, view); });
  return found;
}

void check_sparse_task(const random_call& call, const sparse_arrays& a, sparse_task task, bool plans) {
  const random_turn turn{call.engine};
  INFO(described(a) << ", transposes " << turn.transposes << ", task " << static_cast<int>(task));
  const host_matrix whole = turn.of(reference_of(a));
  const auto with_operand = [&](const auto& use) {
    with_view(call.q, a, [&]<class View>(const View& view) {
      if (!plans) return use(turn(view), typename View::value_type{});
      const auto made = plan_before_values(call, turn(view));
      use(made.view(), typename View::value_type{});
    });
  };
  const test_coefficient alpha{call.q, a.format, call.engine};
  const test_coefficient beta{call.q, a.format, call.engine};
  const auto check_product = [&](const auto& x, auto y) {
    with_operand([&]<class T>(const auto& view, T) {
      multiply(call.q, alpha.as<T>(), view, x.template view<const T>(), beta.as<T>(), y.template view<T>());
    });
    check_output(call.q, a.format, y,
                 expect_product(a.format, alpha.value(), whole, x.item(), beta.value(), y.item()));
  };
  if (task == sparse_task::by_vector) {
    check_product(call.vector(whole.cols(), random_call::behind(alpha)),
                  call.vector(whole.rows(), random_call::behind(beta)));
  } else if (task == sparse_task::by_matrix) {
    const int64_t columns = std::array{3, 32, 32, 36, 37}[call.engine() % 5];
    check_product(call.matrix(whole.cols(), columns, random_call::behind(alpha)),
                  call.matrix(whole.rows(), columns, random_call::behind(beta)));
  } else if (task == sparse_task::diagonal) {
    test_vector d = call.vector(whole.diagonalSize(), values::not_a_number);
    with_operand([&]<class T>(const auto& view, T) { sparse::diagonal(call.q, view, d.view<T>()); });
    CHECK(d.fetch(call.q));
    CHECK((d.item() == host_matrix{whole.diagonal()}));
  } else {
    with_operand([&](const auto& view, auto) {
      const auto converted = to_csr(call.q, view);
      REQUIRE(check(call.q, converted).message() == "the matrix is valid");
      CHECK((downloaded(call.q, converted) == whole));
    });
  }
}

void check_planned(const random_call& call, int routine) {
  sparse_arrays a =
      random_sparse(static_cast<sparse_format>(routine % 5), call.format, call.largest, call.engine);
  limit_widths(call, a);
  check_sparse_task(call, a, static_cast<sparse_task>(routine / 5), true);
}

void check_sparse_solve(const random_call& call, int routine) {
  const bool is_unit = call.engine() % 3 == 0, is_in_place = call.engine() % 2 == 0;
  const sparse_arrays a = random_triangle(call, static_cast<sparse_format>(routine % 5), is_unit);
  const random_turn turn{call.engine};
  INFO(described(a) << ", transposes " << turn.transposes << ", unit " << is_unit);
  host_matrix whole = turn.of(reference_of(a));
  if (is_unit) whole.diagonal().setOnes();
  const test_coefficient alpha{call.q, a.format, call.engine};
  const auto check_solve = [&](auto b, auto apart) {
    auto& x = is_in_place ? b : apart;
    const host_matrix before = b.item();
    with_view(call.q, a, [&]<class View>(const View& view) {
      using T = typename View::value_type;
      solve(call.q, alpha.as<T>(), plan_before_values(call, turn(view)), b.template view<const T>(),
            x.template view<T>(), {.diagonal = is_unit ? gblas::diag::unit : gblas::diag::non_unit});
    });
    CHECK(x.fetch(call.q));
    if (alpha.value() == 0.0) {
      CHECK(x.item().isZero(0));
    } else {
      CHECK(first_large_residual(a.format, whole, x.item(), alpha.value(), before) == no_mismatch);
    }
  };
  const int64_t n = whole.rows(), columns = std::array{1, 3, 8, 32, 37}[call.engine() % 5];
  if (routine < 5)
    return check_solve(call.vector(n, random_call::behind(alpha)), call.vector(n, values::not_a_number));
  check_solve(call.matrix(n, columns, random_call::behind(alpha)),
              call.matrix(n, columns, values::not_a_number));
}

void check_sparse(const random_call& call, int routine) {
  sparse_arrays a =
      random_sparse(static_cast<sparse_format>(routine % 5), call.format, call.largest, call.engine);
  limit_widths(call, a);
  if (routine < 15) return check_sparse_task(call, a, static_cast<sparse_task>(routine / 5));
  INFO(described(a));
  corrupt(a, call.engine);
  const sparse::report found = checked_on_device(call.q, a);
  CHECK(found.message() == first_fault(a).message());
  CHECK(found == first_fault(a));
}

}  // namespace test
