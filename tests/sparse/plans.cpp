#include <Eigen/SparseCore>
#include <bit>
#include <numeric>
#include <random>

#include "gblas/drivers/common/meeting.hpp"
#include "gblas/drivers/sparse/analysis.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/sparse_cases.hpp"
#include "support/types.hpp"

using namespace gblas;

namespace {

using by_rows = Eigen::SparseMatrix<float, Eigen::RowMajor>;

constexpr sparse::properties lower_triangle{sparse::structure::triangular, uplo::lower};

by_rows with_triplets(int rows, int cols, const std::vector<Eigen::Triplet<float>>& triplets) {
  by_rows made(rows, cols);
  made.setFromTriplets(triplets.begin(), triplets.end());
  return made;
}

/// A lower triangle of small integers with a diagonal of 1, -1 or 2, so that solves are exact. Each row has
/// the one before it in a chain, or a few at random, and some have hundreds or all.
by_rows integer_triangle(int n, bool is_chain, std::mt19937& engine) {
  const auto draw = [&](int count) { return static_cast<int>(engine() % static_cast<unsigned>(count)); };
  std::vector<Eigen::Triplet<float>> triplets;
  for (int row = 0; row < n; ++row) {
    triplets.emplace_back(row, row, std::array{1.F, -1.F, 2.F}[engine() % 3]);
    const int length = row == 0         ? 0
                       : row == n - 2   ? row
                       : draw(500) == 0 ? draw(700)
                       : is_chain       ? 1
                                        : draw(12);
    for (int slot = 0; slot < length; ++slot)
      triplets.emplace_back(row,
                            length == row           ? slot
                            : is_chain && slot == 0 ? row - 1
                                                    : draw(row),
                            static_cast<float>(draw(5) - 2));
  }
  return with_triplets(n, n, triplets);
}

std::vector<float> small_integers(std::size_t count, std::mt19937& engine) {
  std::vector<float> cells(count);
  for (float& cell : cells) cell = static_cast<float>(engine() % 7) - 3;
  return cells;
}

/// Both are column-major.
std::vector<float> times(const Eigen::SparseMatrix<float>& a, const std::vector<float>& x) {
  const Eigen::MatrixXf y = a * Eigen::MatrixXf::Map(x.data(), a.cols(), std::ssize(x) / a.cols());
  return {y.data(), y.data() + y.size()};
}

}  // namespace

TEMPLATE_TEST_CASE("planned routines and sparse solves match Eigen", "[sparse]", f32, f64, c32, c64) {
  queue q = test::make_queue();
  test::check_each(q, TestType::input, test::check_planned, test::planned_routines, test::turns_for(q, 3, 10),
                   400);
  test::check_each(q, TestType::input, test::check_sparse_solve, test::sparse_solve_routines,
                   test::turns_for(q, 3, 10), 400);
}

TEST_CASE("planned routines match Eigen across many tiles and levels", "[sparse][drivers]") {
  queue q = test::make_unordered_queue();
  test::use_small_tiles(q);
  detail::state_of(q).facts.allows_chaining = false;
  test::check_each(q, test::element_format::f32, test::check_planned, 5, 20, 350);
  test::check_each(q, test::element_format::f32, test::check_sparse_solve, test::sparse_solve_routines, 2,
                   350);
}

TEST_CASE("planned products match Eigen when the groups of long rows meet", "[sparse]") {
  queue q = test::make_queue();
  test::let_groups_meet(q);
  test::use_small_tiles(q);
  detail::device_facts& facts = detail::state_of(q).facts;
  facts.allows_ptx &= !facts.is_cpu;
  if (!orders_groups(facts)) SKIP("groups cannot meet");
  test::check_each(q, test::element_format::f32, test::check_planned, 5, 30, 350);
}

TEMPLATE_TEST_CASE("planned products of scattered values take two passes, and match Eigen",
                   "[sparse][drivers]", f32, c64) {
  queue q = test::make_queue();
  // A small device makes small matrices large.
  test::use_small_tiles(q);
  detail::state_of(q).facts.compute_units = 1;
  test::check_each(q, TestType::input, test::check_planned, 5, 12, 300);

  if (TestType::input != test::element_format::f32) return;
  std::mt19937 engine{6};
  const sparse::csc_matrix<float> m{q, integer_triangle(2000, false, engine)};
  const sparse::plan a{q, m};
  CHECK(a.view().erased().analysis->term_words.get());
}

TEST_CASE("solves with large column-major panels match Eigen", "[sparse]") {
  queue q = test::make_queue();
  detail::state_of(q).facts.compute_units = 1;
  const auto check_matrix = [](const test::random_call& call, int arrangement) {
    check_sparse_solve(call, 5 + arrangement);
  };
  test::check_each(q, test::element_format::c32, check_matrix, 5, 5, 400);
}

TEMPLATE_TEST_CASE("small plans and sparse solves", "[.oclgrind]", f32, c32) {
  queue q = test::make_queue();
  test::use_small_tiles(q);
  test::check_each(q, TestType::input, test::check_planned, test::planned_routines, 1, 24);
  detail::state_of(q).facts.compute_units = 1;
  test::check_each(q, TestType::input, test::check_planned, 5, 2, 120);
  test::check_each(q, TestType::input, test::check_sparse_solve, test::sparse_solve_routines, 1, 24);
}

TEST_CASE("the diagonal of a view matches Eigen's", "[sparse]") {
  queue q = test::make_queue();
  const auto check_diagonal = [](const test::random_call& call, int arrangement) {
    test::sparse_arrays a = test::random_sparse(static_cast<test::sparse_format>(arrangement), call.format,
                                                call.largest, call.engine);
    a.widths = 0;
    check_sparse_task(call, a, test::sparse_task::diagonal);
  };
  test::check_each(q, test::element_format::f32, check_diagonal, 5, 12, 200);
}

TEST_CASE("large triangles of integers are multiplied and solved exactly, again and again", "[sparse]") {
  queue q = test::make_queue();
  std::mt19937 engine{5};
  for (const bool is_chain : {false, true}) {
    // The longest row's partial sums have partial sums.
    const int n = is_chain ? 9000 : 70000;
    const by_rows host = integer_triangle(n, is_chain, engine);
    const sparse::csr_matrix<float> lower{q, host, lower_triangle};
    for (const int turn : {0, 1, 2, 3}) {
      INFO("chain " << is_chain << ", turn " << turn);
      const bool transposes = turn % 2 == 1;
      const int columns = turn < 2 ? 1 : 5;
      const sparse::plan a{
          q, transposes ? transposed(lower) : lower.view(), {.caches_values = turn % 3 == 0}};
      const std::vector<float> solution =
          small_integers(static_cast<std::size_t>(n) * static_cast<std::size_t>(columns), engine);
      const std::vector<float> image = transposes ? times(host.transpose(), solution) : times(host, solution);
      matrix<float> x{q, n, columns, solution}, b{q, n, columns};
      for (int repeat = 0; repeat < 2; ++repeat) {
        columns == 1 ? multiply(q, 1, a, x.col(0), 0, b.col(0)) : multiply(q, 1, a, x, 0, b);
        REQUIRE((download(q, b) == image));
        columns == 1 ? solve(q, 1, a, b.col(0), b.col(0)) : solve(q, 1, a, b, b);
        REQUIRE((download(q, b) == solution));
      }
    }
  }
}

TEST_CASE("a solve ends with a NaN of any bits, which reaches only the rows that need it",
          "[sparse][drivers]") {
  queue q = test::make_queue();
  const sparse::csr_matrix<float> lower{
      q, with_triplets(4, 4, {{0, 0, 1}, {1, 1, 2}, {2, 0, 1}, {2, 2, 1}, {3, 1, 1}, {3, 3, 1}}),
      lower_triangle};
  for (const diag diagonal : {diag::non_unit, diag::unit}) {
    auto x = test::filled<float>(q, {std::bit_cast<float>(0xFFFFFFFF), 0, 1, 5});
    solve(q, 1, sparse::plan{q, lower}, x, x, {.diagonal = diagonal});
    const std::vector<float> found = download(q, x);
    CHECK((std::isnan(found[0]) && found[1] == 0 && std::isnan(found[2]) && found[3] == 5));
  }
}

TEST_CASE("a solve reports the first zero or missing diagonal entry by its row", "[sparse]") {
  using enum sparse::status;
  queue q = test::make_queue();
  constexpr int n = 1000;
  const auto upper_without = [&](int missing) {
    std::vector<Eigen::Triplet<float>> triplets;
    for (int row = 0; row < n; ++row) {
      if (row != missing) triplets.emplace_back(row, row, row == 700 || row == 900 ? 0 : 1);
      if (row + 3 < n) triplets.emplace_back(row, row + 3, 1);
    }
    return sparse::csc_matrix<float>{
        q, with_triplets(n, n, triplets), {sparse::structure::triangular, uplo::upper}};
  };
  vector<float> x{q, std::vector<float>(n, 1)};
  scalar<sparse::report> found{q};

  auto zeros = upper_without(-1);
  const sparse::plan singular{q, zeros};
  CHECK(check_diagonal(q, singular).message() == "the diagonal entry of row 700 is zero");
  solve(q, 1, singular, x, x, {.report = found});
  CHECK(download(q, found) == sparse::report{zero_diagonal, -1, 700, 700});
  upload(q, std::vector<float>(static_cast<std::size_t>(zeros.nnz()), 1), zeros.values());
  CHECK(check_diagonal(q, singular).ok());

  const auto gap = upper_without(650);
  const sparse::plan lacking{q, transposed(gap)};
  CHECK_INVALID(solve(q, 1, lacking, x, x), "sparse::solve: the diagonal entry of row 650 is missing from A");
  solve(q, 1, lacking, x, x, {.report = found});
  CHECK(download(q, found) == sparse::report{missing_diagonal, -1, 650, 650});
  solve(q, 1, lacking, x, x, {.diagonal = diag::unit, .report = found});
  CHECK(download(q, found).ok());
}

TEST_CASE("planned blocks of any size, with long and empty block rows, match Eigen", "[sparse]") {
  queue q = test::make_queue();
  std::mt19937 engine{3};
  const test::random_call call{q, test::element_format::f32, 0, engine};
  for (const auto& [height, width] : {std::pair{3, 3}, {1, 70}, {5, 2}, {16, 16}, {12, 12}, {20, 30}}) {
    test::line_lists lists{
        {1}, {}, std::vector<std::int64_t>(static_cast<std::size_t>(5000 / (height * width))), {0, 2}};
    std::iota(lists[2].begin(), lists[2].end(), 0);
    const test::sparse_arrays blocks{
        test::sparse_format::bsr, call.format, 0,     4,
        std::ssize(lists[2]),     height,      width, static_cast<layout>(height % 2)};
    for (int turn = 0; turn < 4; ++turn)
      check_sparse_task(call, with_entries(blocks, lists, engine), test::sparse_task::by_vector, true);
  }
}

TEST_CASE("a plan still works when the driver has come to refuse its groups", "[sparse]") {
  queue q = test::make_queue();
  std::mt19937 engine{4};
  const by_rows host = integer_triangle(900, false, engine);
  const sparse::csc_matrix<float> m{q, host};
  const sparse::plan a{q, m};
  detail::state_of(q).group_limit(kernel_family::sparse, test::element_format::f32) = 8;
  const std::vector<float> x = small_integers(900, engine);
  vector<float> y{q, 900};
  multiply(q, 1, a, test::filled(q, x), 0, y);
  CHECK((download(q, y) == times(host, x)));
}

TEST_CASE("a plan sums duplicates, also on the diagonal", "[sparse]") {
  queue q = test::make_queue();
  const auto rows = test::filled<int>(q, {1, 0, 1, 1, 1, 0}),
             columns = test::filled<int>(q, {1, 0, 0, 1, 0, 1});
  const auto values = test::filled<float>(q, {1, 2, 3, 3, -1, NAN});
  const sparse::plan a{
      q, sparse::coo_view<const float>{
             {.rows = 2, .cols = 2, .nnz = 6, .structure = sparse::structure::triangular, .sorted = false},
             rows,
             columns,
             values}};
  auto x = test::filled<float>(q, {6, 10});
  solve(q, 1, a, x, x);
  CHECK(download(q, x) == std::vector<float>{3, 1});
  sparse::diagonal(q, a, x);
  CHECK(download(q, x) == std::vector<float>{2, 4});
}

TEST_CASE("planned calls do not sort, wait or allocate, and a graph of them follows the values", "[sparse]") {
  queue q = test::make_queue();
  const by_rows host = with_triplets(3, 3, {{0, 0, 1}, {1, 0, 2}, {1, 1, 1}, {2, 1, 3}, {2, 2, 1}});
  sparse::csc_matrix<float> lower{q, host, lower_triangle};
  const auto b = test::filled<float>(q, {1, 2, 4});
  vector<float> x{q, 3}, y{q, 3};
  for (const bool caches_values : {false, true}) {
    sparse::plan a{q, lower, {.caches_values = caches_values}};
    CHECK(test::launches_of(q, [&] { multiply(q, 1, a, b, 0, y); }) == 1);
    const auto calls = [&] {
      if (caches_values) a.update(q, lower);
      multiply(q, 1, a, b, 0, y);
      solve(q, 1, a, b, x);
    };
    calls();
    const std::int64_t scratch = detail::state_of(q).sparse_scratch.bytes();
    test::gate gate{q};
    calls();
    gate.open();
    CHECK(detail::state_of(q).sparse_scratch.bytes() == scratch);
    const graph step = capture(q, calls);
    for (const float below : {1.F, -2.F}) {
      upload(q, std::vector<float>{1, below, 1, below, 1}, lower.values());
      launch(q, step);
      CHECK(download(q, y) == std::vector<float>{1, 2 + below, 4 + 2 * below});
      CHECK(download(q, x) == std::vector<float>{1, 2 - below, 4 - below * (2 - below)});
    }
  }
}

TEST_CASE("a plan can take its values from another matrix, and be transposed or moved", "[sparse]") {
  queue q = test::make_queue();
  const by_rows host = with_triplets(2, 3, {{0, 2, 2}, {1, 0, 1}, {1, 2, 3}});
  sparse::csc_matrix<float> m{q, host};
  sparse::plan<float> first{q, m};
  upload(q, by_rows{2 * host}, m);
  first.update(q, m);
  const sparse::plan<float> a = std::move(first);
  vector<float> y{q, 2}, z{q, 3};
  multiply(q, 1, a, test::filled<float>(q, {1, 10, 100}), 0, y);
  multiply(q, 1, transposed(a), y, 0, z);
  CHECK(download(q, z) == std::vector<float>{1204, 0, 5212});
  CHECK(check(q, a).ok());
}

TEST_CASE("download fills an Eigen sparse matrix of either order", "[sparse]") {
  queue q = test::make_queue();
  std::mt19937 engine{9};
  const by_rows host = integer_triangle(300, false, engine);
  const Eigen::MatrixXf whole = host;
  by_rows rows(7, 7);
  rows.insert(3, 3) = 1;
  download(q, sparse::csc_matrix<float>{q, host}, rows);
  CHECK((rows.isCompressed() && rows.nonZeros() == host.nonZeros() && Eigen::MatrixXf{rows} == whole));

  Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t> columns;
  const sparse::csr_matrix<float> wide{q, by_rows{host.topRows(100)}};
  download(q, transposed(wide), columns);
  CHECK((Eigen::MatrixXf{columns} == whole.topRows(100).transpose()));
  CHECK(columns.coeff(99, 99) == whole(99, 99));
  download(q, sparse::csr_matrix<float>{q, host, {sparse::structure::symmetric, uplo::lower}}, columns);
  CHECK((Eigen::MatrixXf{columns} == Eigen::MatrixXf{whole.selfadjointView<Eigen::Lower>()}));
  download(q, sparse::csr_matrix<float>{q, by_rows(2, 5)}, columns);
  CHECK((columns.rows() == 2 && columns.cols() == 5 && columns.nonZeros() == 0));

  Eigen::SparseMatrix<float, Eigen::ColMajor, std::int16_t> narrow;
  CHECK_INVALID(download(q, sparse::csr_matrix<float>{q, by_rows(1, 40000)}, narrow),
                "download: a 1x40000 matrix of 0 entries is too large for the Eigen matrix's 16-bit indices");
}

TEST_CASE("plans and sparse solves refuse wrong arguments", "[sparse]") {
  queue q = test::make_queue();
  const by_rows host = with_triplets(2, 2, {{0, 0, 1}, {1, 1, 1}});
  sparse::csr_matrix<float> lower{q, host, lower_triangle};
  const sparse::csr_matrix<float> general{q, host}, wide{q, by_rows(2, 3), lower_triangle};
  sparse::plan a{q, lower};
  vector<float> x{q, 2}, longer{q, 3};
  matrix<float> b{q, 3, 2};
  CHECK_INVALID(solve(q, 1, sparse::plan{q, general}, x, x),
                "sparse::solve: A's structure must be triangular");
  CHECK_INVALID(solve(q, 1, sparse::plan{q, wide}, x, x), "sparse::solve: A is 2x3 but must be square");
  CHECK_INVALID(solve(q, 1, a, longer, x), "sparse::solve: A is 2x2 but b has 3 elements");
  CHECK_INVALID(solve(q, 1, a, x, longer), "sparse::solve: b has 2 elements but x has 3");
  CHECK_INVALID(solve(q, 1, a, b, b), "sparse::solve: A is 2x2 but B is 3x2");
  CHECK_INVALID(solve(q, 1, a, longer.segment(0, 2), longer.segment(1, 2)),
                "sparse::solve: the output x overlaps b");
  CHECK_INVALID(solve(q, 1, a, x, lower.values()), "sparse::solve: the output x overlaps values");
  CHECK_INVALID(sparse::diagonal(q, wide, longer), "sparse::diagonal: A is 2x3 but d has 3 elements");
  CHECK_INVALID(a.update(q, wide), "sparse::plan::update: A is 2x3 with 0 values but the plan is 2x2 with 2");
  CHECK_INVALID(a.update(q, transposed(lower)),
                "sparse::plan::update: A differs from the plan's matrix in its format, transposition or a "
                "field of its shape");
  CHECK_INVALID(capture(q, [&] { sparse::plan{q, lower}; }),
                "sparse::plan: it waits for the device, which cannot be done while a graph is captured");
  const auto falling = test::filled<int>(q, {0, 2, 1});
  CHECK_INVALID((sparse::plan{q, sparse::csr_view<const float>{{2, 2, 2}, falling, lower.indices(), x}}),
                "sparse::plan: offset 2 is 1 but must be from 2 to 2");
  const auto starts = test::filled<int>(q, {0, 1, 1, 1}), outside = test::filled<int>(q, {3});
  CHECK_INVALID(
      (sparse::plan{q,
                    sparse::csr_view<const float>{
                        {3, 3, 1, 0, sparse::structure::triangular, uplo::upper}, starts, outside, x}}),
      "sparse::plan: row 0 has an index outside the matrix; sparse::check says which");
  const sparse::plan moved = std::move(a);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK_INVALID(solve(q, 1, a, x, x), "sparse::solve: the plan has been moved from");
}
