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
  const auto fetch = [&]<class T>(gblas::vector_view<const T> array) {
    std::vector<T> values(static_cast<std::size_t>(array.size()));
    download(q, array, values);
    return values;
  };
  const auto [offsets, indices, values] =
      std::tuple{fetch(a.offsets()), fetch(a.indices()), fetch(a.values())};
  host_matrix whole = host_matrix::Zero(a.rows(), a.cols());
  for (std::size_t row = 0, entry = 0; entry < values.size(); ++entry) {
    while (static_cast<std::size_t>(offsets.at(row + 1)) <= entry) ++row;
    whole(static_cast<int64_t>(row), indices[entry]) = values[entry];
  }
  return whole;
}

template <class Dense>
void check_product(const random_call& call, const sparse_arrays& a, const host_matrix& whole,
                   const test_coefficient& alpha, const test_coefficient& beta, const auto& turn,
                   const Dense& x, Dense y) {
  with_view(call.q, a, [&]<class View>(const View& view) {
    using T = typename View::value_type;
    multiply(call.q, alpha.as<T>(), turn(view), x.template view<const T>(), beta.as<T>(),
             y.template view<T>());
  });
  check_output(call.q, a.format, y,
               expect_product(a.format, alpha.value(), whole, x.item(), beta.value(), y.item()));
}

}  // namespace

sparse::report checked_on_device(gblas::queue& q, const sparse_arrays& a) {
  sparse::report found;
  with_view(q, a, [&](const auto& view) { found = check(q, view); });
  return found;
}

void check_sparse_task(const random_call& call, const sparse_arrays& a, int task) {
  const bool transposes = call.engine() % 3 == 0;
  const bool conjugates = call.engine() % 2 == 0;
  INFO("transposes " << transposes << ", task " << task);
  const auto turn = [&](auto view) {
    if (transposes) view = transposed(view);
    return conjugates ? conjugated(view) : view;
  };
  host_matrix whole = reference_of(a);
  if (transposes) whole.transposeInPlace();
  if (conjugates) whole = whole.conjugate();
  const test_coefficient alpha{call.q, a.format, call.engine};
  const test_coefficient beta{call.q, a.format, call.engine};
  if (task == 0) {
    check_product(call, a, whole, alpha, beta, turn, call.vector(whole.cols(), random_call::behind(alpha)),
                  call.vector(whole.rows(), random_call::behind(beta)));
  } else if (task == 1) {
    const int64_t columns = std::array{3, 32, 32, 36, 37}[call.engine() % 5];
    check_product(call, a, whole, alpha, beta, turn,
                  call.matrix(whole.cols(), columns, random_call::behind(alpha)),
                  call.matrix(whole.rows(), columns, random_call::behind(beta)));
  } else {
    with_view(call.q, a, [&](const auto& view) {
      const auto converted = to_csr(call.q, turn(view));
      REQUIRE(check(call.q, converted).message() == "the matrix is valid");
      CHECK((downloaded(call.q, converted) == whole));
    });
  }
}

void check_sparse(const random_call& call, int routine) {
  sparse_arrays a =
      random_sparse(static_cast<sparse_format>(routine % 5), call.format, call.largest, call.engine);
  // Each width is another set of kernels.
  if (gblas::detail::state_of(call.q).facts.is_cpu || call.format != element_format::f32)
    a.widths = static_cast<int>(call.format) % 3;
  INFO("arrangement " << routine % 5 << ", " << a.lines << "x" << a.others << ", " << a.indices.size()
                      << " entries, structure " << static_cast<int>(a.structure) << ", sorted " << a.sorted);
  if (routine < 15) return check_sparse_task(call, a, routine / 5);
  corrupt(a, call.engine);
  const sparse::report found = checked_on_device(call.q, a);
  CHECK(found.message() == first_fault(a).message());
  CHECK(found == first_fault(a));
}

}  // namespace test
