#include <numeric>

#include "support/array_cases.hpp"
#include "support/device.hpp"
#include "support/types.hpp"

using namespace gblas;

TEMPLATE_TEST_CASE("element-wise routines on matrices and batches match the reference", "[level1][arrays]",
                   ELEMENT_TYPES) {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  test::check_each(q, TestType::input, test::check_matrix_map, test::matrix_map_routines,
                   test::turns_for(q, 8, 30), 150);
}

TEMPLATE_TEST_CASE("reductions of batches and norms of matrices match the reference", "[level1][arrays]",
                   ELEMENT_TYPES) {
  queue q = test::make_queue();
  const int turns = test::turns_for(q, 8, 30);
  test::check_each(q, TestType::input, test::check_batch_reduction, test::batch_reduction_routines, turns,
                   3000);
  test::check_each(q, TestType::input, test::check_lange, test::matrix_norms, turns, 300);
}

TEMPLATE_TEST_CASE("reductions of batches whose groups meet", "[level1][arrays]", f16) {
  queue q = test::make_queue();
  test::let_groups_meet(q);
  test::check_each(q, TestType::input, test::check_batch_reduction, test::batch_reduction_routines, 5, 60000);
}

TEMPLATE_TEST_CASE("small cases on matrices and batches", "[.oclgrind][.drivers]", f16, c32) {
  queue q = test::make_queue();
  test::check_each(q, TestType::input, test::check_matrix_map, test::matrix_map_routines, 1, 24);
  test::check_each(q, TestType::input, test::check_transform, 1, 4, 24);
  test::check_each(q, TestType::input, test::check_lange, test::matrix_norms, 1, 24);
  test::check_each(q, TestType::input, test::check_fused_gemv, test::fused_gemv_routines, 1, 24);
  test::check_each(q, TestType::input, test::check_gemm_list, 1, 1, 12);
}

TEST_CASE("a copy between layouts keeps every bit, and so does a quick return", "[level1][arrays]") {
  queue q = test::make_queue();
  std::vector<std::uint16_t> bits(65536);
  std::iota(bits.begin(), bits.end(), 0);
  const vector from{q, bits};
  const vector<std::uint16_t> turned{q, bits.size()}, back{q, bits.size()};
  const auto as_halves = [](const auto& cells, layout order) {
    return matrix_view<half>{cells.storage(), {.rows = 256, .cols = 256, .layout = order}};
  };
  copy(q, as_halves(from, layout::col_major), as_halves(turned, layout::row_major));
  CHECK(download(q, turned[1]) == 256);
  convert(q, as_halves(turned, layout::row_major), as_halves(back, layout::col_major));
  axpy(q, 0, as_halves(turned, layout::row_major), as_halves(back, layout::col_major));
  scal(q, 1, as_halves(back, layout::col_major).block(0, 0, 255, 256));
  CHECK((download(q, back) == bits));
}

TEST_CASE("batches of vectors take the element-wise routines", "[level1][arrays]") {
  queue q = test::make_queue();
  matrix a{q, 2, 3, std::vector<float>{1, 2, 3, 4, 5, 6}};
  scal(q, per_item(std::vector{1, -1, 10}), columns(a));
  CHECK(download(q, a) == std::vector<float>{1, 2, -3, -4, 50, 60});
  const vector weights{q, std::vector<float>{1, 0, 2}};
  had(q, 1, rows(a), weights, 0, rows(a));
  CHECK(download(q, a) == std::vector<float>{1, 2, 0, 0, 100, 120});
  copy(q, weights, rows(a));
  fill(q, 7, a(1, 1));
  CHECK(download(q, a) == std::vector<float>{1, 1, 0, 7, 2, 2});
}

TEST_CASE("searches and norms of batches keep their special values", "[level1][arrays]") {
  queue q = test::make_queue();
  const matrix a{q, 3, 3,
                 std::vector<float>{3e30F, -4e30F, 0, 1, not_a_number, infinity, 0x3p-100F, 0, -0x4p-100F}};
  vector<std::uint32_t> indices{q, 3};
  iamin(q, columns(a), indices);
  CHECK(download(q, indices) == std::vector<std::uint32_t>{2, 1, 1});
  imax(q, rows(a), indices);
  CHECK(download(q, indices) == std::vector<std::uint32_t>{0, 1, 1});
  imin(q, columns(a), indices);
  CHECK(download(q, indices) == std::vector<std::uint32_t>{1, 1, 2});
  vector<float> norms{q, 3};
  nrm2(q, columns(a), norms);
  CHECK(std::abs(download(q, norms[0]) / 5e30F - 1) < 1e-6);
  CHECK(std::isnan(download(q, norms[1])));
  CHECK(download(q, norms[2]) == 0x5p-100F);
  for (const norm kind : {norm::one, norm::infinity, norm::frobenius, norm::max}) {
    CHECK(std::isnan(lange(q, kind, a)));
    CHECK(lange(q, kind, a.block(2, 0, 1, 3)) == infinity);
  }
}

TEST_CASE("norms and long batches keep to a small scratch limit", "[level1][arrays]") {
  queue q = test::make_queue();
  q.set_scratch_limit(1 << 20);
  constexpr int lines = 360000;
  matrix<float> cells{q, 3, lines};
  fill(q, 1, cells);
  const auto a = cells.block(0, 0, 2, lines);
  CHECK(lange(q, norm::infinity, a) == lines);
  CHECK(std::abs(lange(q, norm::frobenius, a) / std::sqrt(2.0F * lines) - 1) < 1e-6);
  for (const int col : {0, lines / 2, lines - 1}) {
    fill(q, -5, a(1, col));
    CHECK(lange(q, norm::one, a) == 6);
    CHECK(lange(q, norm::max, a) == 5);
    fill(q, 1, a(1, col));
  }
  CHECK(detail::state_of(q).scratch.bytes() <= 1 << 20);
}

TEMPLATE_TEST_CASE("long lines have their extremes found wherever they lie", "[level1][arrays]", half,
                   float) {
  queue q = test::make_queue();
  constexpr int size = 20000, count = 64;
  constexpr float huge = std::same_as<TestType, half> ? 0x1p15F : 0x1p100F;
  const std::array scales{1.0F, std::same_as<TestType, half> ? 0x1p-20F : 0x1p-100F};
  const std::array peaks{-2.0F, huge, -std::numeric_limits<float>::infinity(),
                         std::numeric_limits<float>::quiet_NaN()};
  std::mt19937 engine{18};
  std::vector<float> cells;
  std::vector<int64_t> firsts;
  std::vector<double> squares;
  for (std::size_t line = 0; line < count; ++line) {
    const float scale = scales.at(line % 2),
                peak = line / 2 % 4 == 0 ? peaks[0] * scale : peaks.at(line / 2 % 4);
    cells.insert(cells.end(), size, scale);
    // The second one ties, often within one work-item's loads.
    const auto first = static_cast<int64_t>(engine() % (size - 4096));
    for (const int64_t place : {first, first + (1 << engine() % 12)}) *(cells.end() - size + place) = peak;
    firsts.push_back(first);
    squares.push_back((size - 2) * std::pow(double{scale}, 2) + 2 * std::pow(double{peak}, 2));
  }
  const matrix<float> given{q, size, count, cells};
  vector<int64_t> places{q, count};
  vector<float> sizes{q, count};
  for (const layout order : {layout::col_major, layout::row_major}) {
    matrix<TestType> a{q, size, count, order};
    convert(q, given, a);
    iamax(q, columns(a), places);
    CHECK(download(q, places) == firsts);
    nrm2(q, columns(a), sizes);
    const std::vector<float> found = download(q, sizes);
    for (std::size_t line = 0; line < count; ++line) {
      const double wanted = std::sqrt(squares[line]);
      INFO("line " << line << " has " << found[line] << " for " << wanted);
      CHECK((std::isnan(wanted) ? std::isnan(found[line])
                                : found[line] == wanted || std::abs(found[line] / wanted - 1) < 0x1p-18));
    }
  }
}

TEST_CASE("a reduction of many short vectors is one launch", "[level1][arrays]") {
  queue q = test::make_queue();
  const matrix<float> a{q, 64, 5000};
  vector<float> results{q, 5000};
  CHECK(test::launches_of(q, [&] { nrm2(q, columns(a), results); }) == 1);
  CHECK(test::launches_of(
            q, [&] { sum(q, rows(matrix_view<const float>{a.storage(), {5000, 64}}), results); }) == 1);
}

TEST_CASE("wrong calls on matrices and batches name their cause", "[level1][arrays]") {
  queue q = test::make_queue();
  matrix<float> a{q, 3, 4}, b{q, 4, 3}, square{q, 3, 3};
  vector<float> x{q, 3};
  CHECK_INVALID(copy(q, a, b), "copy: A is 3x4 but B is 4x3");
  CHECK_INVALID(geam(q, 1, a, 1, b, a), "geam: B is 4x3 but C is 3x4");
  CHECK_INVALID(geam(q, 1, square, 1, transposed(square), square), "geam: the output C overlaps B");
  CHECK_INVALID(scal(q, a(0, 0), a), "scal: the output A overlaps alpha");
  CHECK_INVALID(gemm(q, 1, a, diagonal_matrix(x), 0, a), "gemm: A is 3x4 but B is 3x3");
  CHECK_INVALID(gemm(q, 1, diagonal_matrix(a.col(0)), a, 0, a), "gemm: the output C overlaps A");
  CHECK_INVALID(nrm2(q, columns(a), x), "nrm2: x has 4 items but the result has 3 elements");
  CHECK_INVALID(dot(q, rows(a), x, x), "dot: x has 4 elements but y has 3");
  CHECK_INVALID(sum(q, rows(a), a.col(1)), "sum: the output result overlaps x");
  CHECK_INVALID(lange(q, static_cast<norm>(4), a), "lange: there is no norm number 4");
  CHECK_INVALID(capture(q, [&] { static_cast<void>(lange(q, norm::one, a)); }),
                "lange: it waits for the device, which cannot be done while a graph is captured");
}
