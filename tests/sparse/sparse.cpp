#include <Eigen/SparseCore>
#include <random>

#include "gblas/drivers/common/meeting.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/sparse_cases.hpp"
#include "support/types.hpp"

using namespace gblas;
using sparse::status;
using test::contents;
using test::element_format;
using test::filled;
using test::sparse_arrays;
using test::sparse_format;
using test::use_small_tiles;

namespace {

void check_corruptions(queue& q, element_format format, int turns, std::int64_t largest) {
  test::check_each(
      q, format, [](const test::random_call& call, int routine) { check_sparse(call, 15 + routine); }, 5,
      turns, largest);
}

/// Plants the fault at an entry that has one before it in its line, and one after it unless it is the last.
void plant(sparse_arrays& a, status fault, std::size_t entry) {
  const std::size_t before =
      entry - (a.arrangement == sparse_format::ell ? static_cast<std::size_t>(a.lines) : 1);
  test::number& value = a.values[entry * static_cast<std::size_t>(a.height * a.width)];
  if (fault == status::index_out_of_range) a.indices[entry] = a.others + a.base;
  if (fault == status::entry_after_padding) a.indices[before] = -1;
  if (fault == status::duplicate) a.indices[entry] = a.indices[before];
  if (fault == status::wrong_order) {
    std::swap(a.indices[entry], a.indices[before]);
    std::swap_ranges(&value, &value + a.height * a.width,
                     &a.values[before * static_cast<std::size_t>(a.height * a.width)]);
  }
  if (fault == status::wrong_triangle) a.indices[entry] = a.others - 1 + a.base;
  if (fault == status::not_a_number) value.imag(NAN);
  if (fault == status::infinity) value = -HUGE_VAL;
  if (fault == status::diagonal_not_real) value.imag(1);
}

}  // namespace

TEMPLATE_TEST_CASE("sparse routines match Eigen", "[sparse]", f32, f64, c32, c64) {
  queue q = test::make_queue();
  test::check_each(q, TestType::input, test::check_sparse, test::sparse_routines, 4, 400);
}

TEST_CASE("sparse routines match Eigen across many tiles", "[sparse]") {
  queue q = test::make_unordered_queue();
  use_small_tiles(q);
  detail::state_of(q).facts.allows_chaining = false;
  test::check_each(q, element_format::f32, test::check_sparse, test::sparse_routines, 8, 350);
}

TEST_CASE("a small CSR matrix of any row lengths takes one launch, and is exact", "[sparse]") {
  queue q = test::make_queue();
  test::let_groups_meet(q);
  detail::device_facts& facts = detail::state_of(q).facts;
  if (!orders_groups(facts)) SKIP("groups cannot meet");
  facts.compute_units = 1024;
  std::mt19937 engine{17};
  for (int turn = 0; turn < 400; ++turn) {
    if (turn == 40) use_small_tiles(q);
    const auto draw = [&](int count) { return static_cast<int>(engine() % static_cast<unsigned>(count)); };
    const int rows = 1 + draw(turn < 40 ? 3000 : 200), usual = 1 + draw(12), longest = turn < 40 ? 5000 : 90;
    constexpr int cols = 5000;
    std::vector<int> offsets{0}, columns;
    std::vector<float> values, x(cols), expected;
    for (float& cell : x) cell = static_cast<float>(draw(7) - 3);
    for (int row = 0; row < rows; ++row) {
      // Some matrices are empty at one end, which misleads the search's first guess.
      const bool is_empty = turn % 4 == 1 ? row < rows / 2 : turn % 4 == 2 && row > rows / 3;
      const int length = is_empty ? 0 : draw(draw(longest / 10) == 0 ? longest : usual) + (row == rows / 2);
      expected.push_back(-1);
      for (int col = 0; col < length; ++col) {
        columns.push_back(col);
        values.push_back(static_cast<float>(draw(5) - 2));
        expected.back() += 2 * values.back() * x[static_cast<std::size_t>(col)];
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
    if (columns.empty()) continue;
    const auto starts = filled(q, offsets), indices = filled(q, columns);
    const auto entries = filled(q, values), factors = filled(q, x);
    auto y = filled(q, std::vector<float>(expected.size(), 1));
    const sparse::csr_view<const float> a{{rows, cols, offsets.back()}, starts, indices, entries};
    const auto product = [&] { multiply(q, 2, a, factors, -1, y); };
    INFO("turn " << turn);
    REQUIRE(test::launches_of(q, product) == 1);
    product();
    REQUIRE((contents(q, y) == expected));
  }
}

TEST_CASE("check finds the first fault of corrupted arrays", "[sparse]") {
  queue q = test::make_queue();
  check_corruptions(q, element_format::c32, 150, 120);
}

TEMPLATE_TEST_CASE("small sparse matrices, and corrupted ones", "[.oclgrind]", f32, c32) {
  queue q = test::make_queue();
  use_small_tiles(q);
  check_corruptions(q, TestType::input, 40, 24);
  test::check_each(q, TestType::input, test::check_sparse, 15, 1, 24);
}

TEST_CASE("each fault is found at the first, a middle and the last place of each arrangement", "[sparse]") {
  queue q = test::make_queue();
  std::mt19937 engine{1};
  constexpr std::int64_t n = 900;
  for (int variant = 0; variant < 10; ++variant) {
    const auto arrangement = static_cast<sparse_format>(variant % 5);
    const std::int64_t side = arrangement == sparse_format::bsr ? 2 : 1;
    // Each line from the third on has three entries and ends on the diagonal, but the last has none.
    test::line_lists lists(n);
    for (std::int64_t line = 2; line < n - 1; ++line)
      lists[static_cast<std::size_t>(line)] = {line - 2, line - 1, line};
    sparse_arrays valid = test::with_entries(
        {arrangement, element_format::c32, 2, n, n, side, side, layout::col_major, variant % 2,
         sparse::structure::hermitian, arrangement == sparse_format::csc ? uplo::upper : uplo::lower},
        lists, engine);
    valid.sorted = variant < 5;
    REQUIRE(checked_on_device(q, valid).ok());
    for (const std::int64_t line : {std::int64_t{2}, n / 2, n - 2}) {
      const std::int64_t entry = arrangement == sparse_format::ell ? 2 * n + line : 3 * (line - 2) + 2;
      for (auto fault = status::index_out_of_range; fault <= status::diagonal_not_real;
           fault = static_cast<status>(static_cast<int>(fault) + 1)) {
        if (fault == status::entry_after_padding && arrangement != sparse_format::ell) continue;
        INFO("variant " << variant << ", line " << line << ", fault " << static_cast<int>(fault));
        sparse_arrays a = valid;
        plant(a, fault, static_cast<std::size_t>(entry));
        const sparse::report found = checked_on_device(q, a);
        const bool is_allowed = fault == status::wrong_order && !a.sorted;
        CHECK(found.status == (is_allowed ? first_fault(a).status : fault));
        if (!is_allowed)
          CHECK((found.position == entry &&
                 (arrangement == sparse_format::csc ? found.col : found.row) == line));
      }
    }
    if (!valid.has_offsets()) continue;
    for (const auto& [line, fault] : {std::pair{std::int64_t{0}, status::wrong_first_offset},
                                      {n / 2, status::decreasing_offset},
                                      {n, status::wrong_last_offset}}) {
      sparse_arrays a = valid;
      a.values.front() = NAN;
      a.offsets[static_cast<std::size_t>(line)] += fault == status::decreasing_offset ? -4 : 1;
      const sparse::report found = checked_on_device(q, a);
      CHECK((found.status == fault && found.position == line));
    }
  }
}

TEST_CASE("a row of a million entries among empty ones is checked unsorted, and multiplied", "[sparse]") {
  queue q = test::make_queue();
  constexpr int n = 1000003;
  std::vector<int> offsets(n + 1, n), columns(n);
  std::fill_n(offsets.begin(), n / 2, 0);
  for (std::size_t entry = 0; entry < columns.size(); ++entry)
    columns[entry] = static_cast<int>(entry * 4096 % n);
  const auto starts = filled(q, offsets);
  auto indices = filled(q, columns);
  const auto ones = filled(q, std::vector<float>(n, 1));
  const sparse::csr_view<const float> a{
      {.rows = n, .cols = n, .nnz = n, .sorted = false}, starts, indices, ones};
  CHECK(check(q, a).ok());
  vector<float> y{q, n};
  multiply(q, 1, a, ones, 0, y);
  CHECK((iamax(q, y) == n / 2 - 1 && asum(q, y) == n));
  fill(q, 0, vector_view<float>{indices.storage(), {.size = n / 2, .offset = n / 2}});
  CHECK(check(q, a).message() == "entry 500001 at (500000, 0) repeats an earlier entry");
}

TEST_CASE("an empty matrix scales a conjugated y through its view", "[sparse]") {
  using number = std::complex<float>;
  queue q = test::make_queue();
  const auto x = filled<number>(q, {1});
  auto y = filled<number>(q, {{1, 2}});
  multiply(q, 1, sparse::coo_view<number>{{1, 1, 0}, cl_mem{}, cl_mem{}, cl_mem{}}, x, number{0, 1},
           conjugated(y));
  CHECK(contents(q, y).at(0) == number{2, -1});
}

TEST_CASE("to_csr sums duplicates in storage order", "[sparse]") {
  queue q = test::make_queue();
  const auto rows = filled<int>(q, {3, 1, 3, 3, 1, 3}), columns = filled<int>(q, {2, 4, 1, 2, 4, 2});
  const auto values = filled<float>(q, {1e9, 1, 5, -1e9, 2, 7});
  const sparse::csr_matrix<float> a =
      to_csr(q, sparse::coo_view<const float>{
                    {.rows = 3, .cols = 4, .nnz = 6, .base = 1, .sorted = false}, rows, columns, values});
  std::array<int, 4> offsets{};
  std::array<float, 3> sums{};
  download(q, a.offsets(), offsets);
  download(q, a.values(), sums);
  CHECK((offsets == std::array{0, 1, 1, 3} && sums == std::array<float, 3>{3, 5, 7}));
}

TEST_CASE("to_csr sorts a COO matrix that wrongly says it is sorted", "[sparse]") {
  queue q = test::make_queue();
  const auto rows = filled<int>(q, {1, 0, 1}), columns = filled<int>(q, {1, 1, 0});
  const auto values = filled<float>(q, {1, 2, 3});
  const sparse::coo_view<const float> a{{.rows = 2, .cols = 2, .nnz = 3}, rows, columns, values};
  CHECK(check(q, a).status == status::wrong_order);
  const sparse::csr_matrix<float> sorted = to_csr(q, a);
  CHECK(check(q, sorted).ok());
  vector<float> y{q, 2};
  multiply(q, 1, sorted, filled<float>(q, {1, 10}), 0, y);
  CHECK(contents(q, y) == std::vector<float>{20, 13});
}

TEST_CASE("owners upload from Eigen, in either order and uncompressed", "[sparse]") {
  queue q = test::make_queue();
  Eigen::SparseMatrix<float> host(2, 3);
  host.insert(1, 2) = 3;
  host.insert(0, 2) = 2;
  host.insert(1, 0) = 1;
  const sparse::csr_matrix<float> by_rows{q, host};
  sparse::csc_matrix<float> by_columns{q, {}};
  upload(q, Eigen::SparseMatrix<float, Eigen::RowMajor>{host}, by_columns);
  CHECK((check(q, by_rows).ok() && check(q, by_columns).ok()));
  vector<float> y{q, 2}, z{q, 3};
  sparse::multiply(q, 1, by_rows, filled<float>(q, {1, 10, 100}), 0, y);
  sparse::multiply(q, 1, gblas::transposed(by_columns), y, 0, z);
  CHECK(contents(q, z) == std::vector<float>{301, 0, 1303});
  CHECK(check(q, sparse::csr_matrix<float>{q, host, {sparse::structure::triangular, uplo::upper}}).status ==
        status::wrong_triangle);
}

TEST_CASE("check can use the caller's scratch, and leave its report on the device without waiting",
          "[sparse]") {
  queue q = test::make_queue();
  const auto offsets = filled<int>(q, {0, 2}), columns = filled<int>(q, {1, 1});
  const auto values = filled<float>(q, {1, 2});
  const sparse::csr_view<const float> a{
      {.rows = 1, .cols = 2, .nnz = 2, .sorted = false}, offsets.storage(), columns.storage(), values};
  const std::int64_t bytes = check_scratch_bytes(q, a);
  const vector<std::byte> scratch{q, bytes}, too_short{q, bytes - 1};
  scalar<sparse::report> found{q};
  test::gate gate{q};
  check(q, a, found, {.scratch = scratch.storage()});
  gate.open();
  CHECK(download(q, found) == sparse::report{status::duplicate, 1, 0, 1});
  CHECK(detail::state_of(q).sparse_scratch.bytes() == 0);
  CHECK_INVALID(
      check(q, a, {.scratch = too_short.storage()}),
      detail::text("sparse::check: the scratch needs ", bytes, " elements but its buffer holds ", bytes - 1));
}

TEST_CASE("sparse routines refuse wrong arguments", "[sparse]") {
  queue q = test::make_queue();
  const vector<int> words{q, 4};
  vector<float> x{q, 4};
  using csr = sparse::csr_view<float>;
  CHECK_INVALID((csr{{-1, 2, 0}, words, words, x}), "csr_view: the size -1x2 is negative");
  CHECK_INVALID((csr{{4, 2, 0}, words, words, x}), "csr_view: offsets has 4 elements but needs 5");
  CHECK_INVALID((csr{{1, 2, 0, 2}, words, words, x}), "csr_view: the base is 2 but must be 0 or 1");
  CHECK_INVALID((csr{{1, 1LL << 32, 0}, words, words, x}),
                "csr_view: the matrix has too many rows or columns for 32-bit integers");
  CHECK_INVALID((csr{{1, 2, 0, 0, sparse::structure::symmetric}, words, words, x}),
                "csr_view: a symmetric or Hermitian matrix must be square, but this one is 1x2");
  CHECK_INVALID((sparse::bsr_view<float>{{.block_height = 0}, words, words, x}),
                "bsr_view: a block is 0x1 but must have from 1 to 1073741824 elements");
  CHECK_INVALID(check(q, csr{{1, 9, 5}, words, words.storage(), x.storage()}),
                "sparse::check: indices needs 5 elements but its buffer holds 4");
  CHECK_INVALID(multiply(q, 1, csr{{3, 4, 0}, words, words, x}, x, 0, x),
                "sparse::multiply: A is 3x4 but y has 4 elements");
  CHECK_INVALID(multiply(q, 1, csr{{1, 1, 1}, words, words, x}, x.segment(1, 1), 0, x.segment(0, 1)),
                "sparse::multiply: the output y overlaps values");
  CHECK(check(q, csr{{}, cl_mem{}, cl_mem{}, cl_mem{}}).ok());
}
