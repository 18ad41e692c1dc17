#include <cmath>
#include <limits>

#include "gblas/drivers/matvec/plan.hpp"
#include "support/check_output.hpp"
#include "support/device.hpp"
#include "support/level3_cases.hpp"
#include "support/streaming_cases.hpp"
#include "support/types.hpp"

using namespace gblas;
using test::contents;
using test::element_format;
using test::filled;

namespace {

void check_level2(queue& q, element_format format, int turns, std::int64_t largest) {
  check_each(q, format, test::check_matvec, test::matvec_routines, turns, largest);
  check_each(q, format, test::check_triangular, test::triangular_routines, 2 * turns, largest);
  check_each(q, format, test::check_update, test::update_routines, turns, largest);
  // A large GPU takes most of those in whole rows.
  if (detail::state_of(q).facts.is_cpu) return;
  detail::state_of(q).streaming.whole_rows_kb = 0;
  check_each(q, format, test::check_matvec, test::matvec_routines, turns / 2, largest);
  check_each(q, format, test::check_triangular, 3, turns / 2, largest);
}

/// A GPU's shapes, without NVIDIA's chained solve.
queue unchained_gpu_queue() {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  detail::state_of(q).facts.allows_chaining = false;
  return q;
}

/// A GPU's shapes, with the last group of a sum adding up its parts. A CPU models NVIDIA's instruction.
queue meeting_queue() {
  queue q = test::make_queue();
  test::let_groups_meet(q);
  return q;
}

/// Each symmetric, Hermitian and triangular product.
void check_structured_products(queue& q, element_format format, std::int64_t order) {
  std::mt19937 engine{static_cast<unsigned>(order)};
  const test::random_call call{q, format, order + 1, engine, order};
  for (int routine = 2; routine < 8; ++routine) test::check_matvec(call, routine);
  for (int routine = 0; routine < 3; ++routine) test::check_triangular(call, routine);
}

void check_solves(queue& q, element_format format, std::int64_t order) {
  std::mt19937 engine{static_cast<unsigned>(order)};
  for (int routine = 3; routine < 6; ++routine)
    test::check_triangular({q, format, order, engine, order}, routine);
}

/// Small integers make every order of summation exact.
void check_exact_gemv(queue& q, element_format format, std::int64_t rows, std::int64_t cols, layout order) {
  std::mt19937 engine{5};
  const test::test_matrix a{q, format, rows, cols, 1, {order}, test::values::small_integers, engine};
  const test::test_vector x{q, format, cols, 1, {}, test::values::small_integers, engine};
  test::test_vector y{q, format, rows, 1, {}, test::values::small_integers, engine};
  detail::with_type(format, [&]<class T>(T) { gemv(q, 2, a.view<T>(), x.view<T>(), -1, y.view<T>()); });
  check_output(q, format, y, test::expect_product(format, 2, a.item(), x.item(), -1, y.item()), true);
}

}  // namespace

TEMPLATE_TEST_CASE("level 2 matches the reference", "[level2]", ELEMENT_TYPES) {
  queue q = test::make_queue();
  check_level2(q, TestType::input, test::turns_for(q, 3, 10), 600);
}

TEMPLATE_TEST_CASE("level 2 matches the reference in a GPU's shapes", "[level2]", c32, f16) {
  queue q = unchained_gpu_queue();
  check_level2(q, TestType::input, test::turns_for(q, 2, 10), 500);
}

TEMPLATE_TEST_CASE("small cases of level 2", "[.oclgrind]", f32, c64, f16) {
  for (const test::shapes wanted : {test::shapes::gpu, test::shapes::cpu}) {
    queue q = test::make_queue();
    test::use_shapes(q, wanted);
    detail::state_of(q).streaming.solve_panel = 64;
    detail::state_of(q).streaming.whole_rows_kb = 0;
    check_level2(q, TestType::input, 1, wanted == test::shapes::gpu ? 150 : 70);
  }
}

TEST_CASE("small cases of whole rows and of carried sums", "[.oclgrind][.drivers]") {
  queue q = unchained_gpu_queue();
  check_structured_products(q, element_format::f32, 37);
  check_solves(q, element_format::f32, 270);
}

TEST_CASE("a small structured product takes one launch, and a large one sums in parts", "[level2]") {
  queue q = unchained_gpu_queue();
  for (const int order : {1, 33, 64}) check_structured_products(q, element_format::c32, order);
  CHECK(detail::state_of(q).scratch.bytes() == 0);
  detail::state_of(q).streaming.whole_rows_kb = 0;
  check_structured_products(q, element_format::c32, 131);
  CHECK(detail::state_of(q).scratch.bytes() > 0);
}

TEMPLATE_TEST_CASE("a solve carries sums from launch to launch", "[level2]", c32, f16) {
  queue q = unchained_gpu_queue();
  for (const int order : {257, 320, 700}) check_solves(q, TestType::input, order);
  CHECK(detail::state_of(q).scratch.bytes() > 0);
}

TEST_CASE("a band's carried sums go round their ring, and are exact", "[level2]") {
  constexpr int n = 3000;
  queue q = unchained_gpu_queue();
  std::vector<float> expected(n);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<float>(i % 7) - 3;
  for (const int reach : {129, 192, 193}) {
    const std::vector<float> ones(static_cast<std::size_t>((reach + 1) * n), 1);
    const matrix<float> diagonals = filled(q, reach + 1, n, ones);
    for (const uplo triangle : {uplo::lower, uplo::upper}) {
      const auto band = banded_triangular(diagonals, reach, triangle);
      for (const auto& a : {band, transposed(band)}) {
        vector<float> x = filled(q, expected);
        tbmv(q, a, x);
        tbsv(q, a, x);
        CHECK((contents(q, x) == expected));
      }
    }
  }
}

TEMPLATE_TEST_CASE("long sums are exact on small integers", "[level2]", f32, f16) {
  for (const test::shapes wanted : {test::shapes::own, test::shapes::gpu}) {
    queue q = test::make_queue();
    test::use_shapes(q, wanted);
    for (const layout order : {layout::col_major, layout::row_major}) {
      check_exact_gemv(q, TestType::input, 8, 200000, order);
      check_exact_gemv(q, TestType::input, 20000, 8, order);
    }
  }
}

TEMPLATE_TEST_CASE("where groups can meet, products of middling size take one launch", "[level2]", c32) {
  constexpr element_format format = TestType::input;
  queue q = meeting_queue();
  detail::queue_state& state = detail::state_of(q);
  if (!orders_groups(state.facts)) SKIP("the device's groups cannot meet");
  state.facts.compute_units = 16;
  const auto check_all = [&](std::int64_t order) {
    const matrix<std::complex<float>> a{q, order, order};
    vector<std::complex<float>> x{q, order}, y{q, order};
    CHECK(test::launches_of(q, [&] { hemv(q, 1, hermitian(a, uplo::lower), x, 0, y); }) == 1);
    CHECK(test::launches_of(q, [&] { trmv(q, triangular(a, uplo::upper), x); }) == 1);
    check_structured_products(q, format, order);
  };
  for (const int order : {70, 333}) check_all(order);
  // trmm of one column brings an alpha, which trmv lacks.
  std::mt19937 engine{5};
  state.force({});
  for (int round = 0; round < 8; ++round) {
    test::check_triangular_matrix(
        {.q = q, .format = format, .largest = 333, .engine = engine, .only_size = 333, .columns = 1},
        round % 2);
  }
  check_each(q, format, test::check_matvec, 2, 8, 200);
  state.streaming.whole_rows_kb = 0;
  for (const int order : {64, 130, 333}) check_all(order);

  for (const layout order : {layout::col_major, layout::row_major}) {
    for (const int rows : {9, 200}) {
      const matrix<std::complex<float>> a{q, rows, 15000, order};
      vector<std::complex<float>> x{q, 15000}, y{q, rows};
      CHECK(test::launches_of(q, [&] { gemv(q, 1, a, x, 0, y); }) == 1);
      check_exact_gemv(q, format, rows, 15000, order);
    }
  }
  check_each(q, format, test::check_matvec, test::matvec_routines, 2, 600);
}

TEST_CASE("rows that fill no chunk, and an x that is out of phase, are summed exactly", "[level2]") {
  queue q = unchained_gpu_queue();
  detail::state_of(q).streaming.whole_rows_kb = 0;
  std::vector<half> cells(std::size_t{40} * 90);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = half{static_cast<float>(i % 7) - 3};
  const matrix<half> whole = filled(q, 40, 90, cells);
  const vector<half> ones = filled(q, std::vector<half>(91, half{1}));
  for (const int rows : {5, 35}) {
    std::vector<float> row_sums(static_cast<std::size_t>(rows)), column_sums(90);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i % 40 >= row_sums.size()) continue;
      row_sums[i % 40] += float{cells[i]};
      column_sums[i / 40] += float{cells[i]};
    }
    const matrix_view<const half> a{whole.storage(), {.rows = rows, .cols = 90, .ld = 40}};
    const auto product = [&](const auto& factor, int offset) {
      vector<half> y{q, factor.rows()};
      gemv(q, 1, factor, ones.segment(offset, factor.cols()), 0, y);
      const std::vector<half> found = contents(q, y);
      return std::vector<float>(found.begin(), found.end());
    };
    for (const int offset : {0, 1}) {
      CHECK(product(a, offset) == row_sums);
      CHECK(product(transposed(a), offset) == column_sums);
    }
  }
}

TEMPLATE_TEST_CASE("teams of lanes sum unaligned lines exactly", "[level2][oclgrind][drivers]", f32, f16) {
  queue q = unchained_gpu_queue();
  detail::state_of(q).streaming.whole_rows_kb = 0;
  for (const int length : {33, 127, 129, 257, 1023, 2311})
    check_exact_gemv(q, TestType::input, 7, length, layout::row_major);
}

TEST_CASE("a middling product's groups leave no thin last wave, unless a tuning shapes them", "[level2]") {
  const auto groups = [](bool sums_down, std::int64_t outputs, std::int64_t terms, int width,
                         const detail::streaming_parameters& tuned = {}) {
    const detail::matvec_plan plan = detail::plan_matvec(
        {element_format::f32, sums_down, outputs, terms, terms, 1, width, true, true}, tuned, 132);
    return plan.blocks * plan.splits;
  };
  for (const bool sums_down : {false, true}) {
    for (const int width : {1, 4}) {
      for (const std::int64_t outputs : {64, 3000, 4099, 11008}) {
        CHECK(groups(sums_down, outputs, 30000000 / outputs, width) >= 132);
        CHECK(groups(sums_down, outputs, 30000000 / outputs, width) <= 528);
      }
    }
    CHECK(groups(sums_down, 4096, 16384, 4, {.matvec_groups = 32}) > 528);
  }
  // A wave has 396 groups of float: one full wave is best for a small matrix, and many for a large one.
  CHECK(groups(true, 9200, 1229, 1) == 288);
  CHECK(groups(true, 14656, 5897, 1) > 792);
}

TEST_CASE("products keep to the scratch limit, also in place", "[level2]") {
  queue q = test::make_queue();
  q.set_scratch_limit(1 << 20);
  constexpr int n = 700001;
  matrix<float> diagonals{q, 2, n};
  fill(q, 1, diagonals.row(0));
  fill(q, 1, diagonals.row(1));
  std::vector<float> rising(n);
  for (std::size_t i = 0; i < rising.size(); ++i) rising[i] = static_cast<float>(i);
  for (const uplo triangle : {uplo::lower, uplo::upper}) {
    vector<float> x = filled(q, rising);
    vector<float> y{q, n};
    sbmv(q, 1, banded_symmetric(diagonals, 1, triangle), x, 0, y);
    tbmv(q, banded_triangular(diagonals, 1, triangle), x);
    std::vector<float> two_terms = rising;
    std::vector<float> three_terms = rising;
    for (std::size_t i = 1; i < rising.size(); ++i) {
      triangle == uplo::lower ? two_terms[i] += rising[i - 1] : two_terms[i - 1] += rising[i];
      three_terms[i] += rising[i - 1];
      three_terms[i - 1] += rising[i];
    }
    CHECK((contents(q, x) == two_terms));
    CHECK((contents(q, y) == three_terms));
    tbsv(q, banded_triangular(diagonals, 1, triangle), x);
    CHECK((contents(q, x) == rising));
  }
  CHECK(detail::state_of(q).scratch.bytes() <= 1 << 20);
}

TEST_CASE("an infinity in x reaches only the rows that the structure gives it", "[level2]") {
  constexpr std::size_t n = 200;
  for (const test::shapes wanted : {test::shapes::own, test::shapes::gpu}) {
    queue q = test::make_queue();
    test::use_shapes(q, wanted);
    const matrix<float> ones = filled(q, n, n, std::vector<float>(n * n, 1));
    std::vector<float> spike(n, 0);
    spike[101] = std::numeric_limits<float>::infinity();
    const auto check_reach = [&](const auto& apply, std::size_t first, std::size_t last) {
      vector<float> x = filled(q, spike);
      apply(x);
      const std::vector<float> found = contents(q, x);
      for (std::size_t i = 0; i < n; ++i)
        CHECK((i >= first && i <= last ? std::isinf(found[i]) : found[i] == 0));
    };
    const auto lower = triangular(ones, uplo::lower);
    check_reach([&](auto& x) { trmv(q, lower, x); }, 101, n);
    check_reach([&](auto& x) { trmv(q, transposed(lower), x); }, 0, 101);
    check_reach([&](auto& x) { tbsv(q, banded_triangular(ones, 0, uplo::lower), x); }, 101, 101);
    check_reach([&](auto& x) { tbsv(q, banded_triangular(ones, 1, uplo::lower), x); }, 101, n);
    check_reach([&](auto& x) { gbmv(q, 1, banded(ones, {.lower = 1, .upper = 2}), filled(q, spike), 0, x); },
                99, 102);
  }
}

TEST_CASE("solves divide by diagonals whose inverses would overflow or vanish", "[level2]") {
  queue q = test::make_queue();
  const matrix<float> diagonal = filled<float>(q, 1, 3, {3, 0x3p126F, 0});
  vector<float> x = filled<float>(q, {21, 0x3p125F, 1});
  tbsv(q, banded_triangular(diagonal, 0, uplo::upper), x);
  CHECK(contents(q, x) == std::vector<float>{7, 0.5, std::numeric_limits<float>::infinity()});
}

TEST_CASE("gemv accepts a buffer that ends with x's last element", "[level2]") {
  queue q = test::make_queue();
  const vector<float> cells = filled<float>(q, {0, 1, 0, 2, 0, 3});
  vector<float> y{q, 1};
  gemv(q, 1, filled<float>(q, 1, 3, {1, 10, 100}),
       vector_view<const float>{cells.storage(), {.size = 3, .stride = 2, .offset = 1}}, 0, y);
  CHECK(contents(q, y)[0] == 321);
}

TEST_CASE("gbmv with beta 0 does not read y", "[level2]") {
  queue q = test::make_queue();
  std::mt19937 engine{1};
  const test::test_matrix a{q,
                            element_format::f32,
                            33,
                            32,
                            1,
                            {},
                            test::values::uniform,
                            engine,
                            {.packing = test::packing::banded, .lower = 1, .upper = 2}};
  const test::test_vector x{q, element_format::f32, 32, 1, {}, test::values::uniform, engine};
  test::test_vector y{q, element_format::f32, 33, 1, {}, test::values::not_a_number, engine};
  gbmv(q, 2, banded(a.view<float>(), {.rows = 33, .lower = 1, .upper = 2}), x.view<float>(), 0,
       y.view<float>());
  check_output(q, element_format::f32, y,
               test::expect_product(element_format::f32, 2, a.item(), x.item(), 0, y.item()));
}

TEST_CASE("structured views transpose and conjugate", "[level2]") {
  using z = std::complex<float>;
  queue q = test::make_queue();
  const vector<z> cells = filled<z>(q, {1, z{2, 1}, 3});
  const auto second_column = [&](const auto& a) {
    vector<z> x = filled<z>(q, {0, 1});
    if constexpr (in_packed_triangular<decltype(a)>) {
      tpmv(q, a, x);
    } else {
      hpmv(q, 1, a, filled<z>(q, {0, 1}), 0, x);
    }
    return contents(q, x);
  };
  CHECK(second_column(adjoint(packed_triangular(cells, 2, uplo::lower))) == std::vector<z>{z{2, -1}, 3});
  CHECK(second_column(adjoint(packed_hermitian(cells, 2, uplo::upper))) == std::vector<z>{z{2, 1}, 3});
  CHECK(second_column(transposed(packed_hermitian(cells, 2, uplo::upper))) == std::vector<z>{z{2, -1}, 3});
}

TEST_CASE("levels 1 and 2 order their launches on an out-of-order queue", "[level2]") {
  queue q = test::make_unordered_queue();
  check_each(q, element_format::f32, test::check_reduction, 5, 2, 200000);
  check_each(q, element_format::f32, test::check_triangular, test::triangular_routines, 2, 600);
}
