#include "support/catch.hpp"
#include "support/factor_cases.hpp"
#include "support/types.hpp"

namespace {

using test::factor_case;

/// Several turns give each case several layouts.
void factor_each_way(gblas::queue& q, test::element_format format, const factor_case& wanted, int turns = 1) {
  for (int turn = 0; turn < turns; ++turn) {
    std::mt19937 engine{static_cast<unsigned>(wanted.rows * 131 + wanted.cols * 7 + turn)};
    const test::random_call call{q, format, 20, engine};
    if (wanted.rows == wanted.cols) check_cholesky(call, wanted);
    check_lu(call, wanted);
    check_qr(call, wanted);
  }
}

gblas::queue queue_in_gpu_shapes() {
  gblas::queue q = test::make_queue();
  if (gblas::detail::state_of(q).facts.is_cpu) use_shapes(q, test::shapes::gpu);
  return q;
}

}  // namespace

TEMPLATE_TEST_CASE("random factorisations and solves have small residuals", "[lapack]", f32, f64, c32, c64) {
  gblas::queue q = test::make_queue();
  for (const int largest : {20, 150, test::turns_for(q, 70, 330)})
    test::check_each(q, TestType::input, test::check_factorisation, test::factor_routines,
                     test::turns_for(q, 4, 12), largest);
}

TEMPLATE_TEST_CASE("each shape that keeps a matrix in registers factors it", "[lapack]", f32, f64, c32, c64) {
  gblas::queue q = queue_in_gpu_shapes();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  // A CPU's compiler takes seconds for each, so there the types share them out.
  const int share = test::turns_for(q, 4, 1);
  int number = static_cast<int>(TestType::input);
  for (const int64_t order : {8, 16, 32, 64, 128}) {
    if (++number % share != 0) continue;
    factor_each_way(q, TestType::input, {order, order, 300 / order, order - 1}, 2);
    factor_each_way(q, TestType::input, {order - 1, order - 1, 3, 0});
    factor_each_way(q, TestType::input, {order - 3, order, 2});
    factor_each_way(q, TestType::input, {order, order / 2 + 1, 2, 1});
  }
}

TEMPLATE_TEST_CASE("tall panels are factored by one group or by many", "[lapack]", f32, c64) {
  gblas::queue q = queue_in_gpu_shapes();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  for (const factor_case& wanted : {factor_case{256, 16, 2}, {257, 9, 9, 8}, {1700, 16, 2, 5}, {1025, 1}})
    factor_each_way(q, TestType::input, wanted, 2);
}

TEMPLATE_TEST_CASE("a GPU factors large and very tall matrices", "[lapack]", f32, f64, c32, c64) {
  gblas::queue q = test::make_queue();
  if (test::turns_for(q, 0, 1) == 0 || !test::supports(q, TestType::input))
    SKIP("it needs a GPU with this type");
  for (const factor_case& wanted : {factor_case{515, 515, 1, 300},
                                    {600, 130, 3, 64},
                                    {130, 700},
                                    {4097, 65},
                                    {16384, 33},
                                    {16385, 33, 1, 32},
                                    {32768, 17},
                                    {40000, 18, 1, 17}})
    factor_each_way(q, TestType::input, wanted);
}

TEMPLATE_TEST_CASE("factorisations neither overflow nor underflow near the ends of the range", "[lapack]",
                   f32, f64, c32, c64) {
  gblas::queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  const double large = facts_of(TestType::input).needs_fp64 ? 0x1p960 : 0x1p100;
  for (const double scale : {large, 1 / large}) {
    factor_each_way(q, TestType::input, {70, 70, 2, -1, scale});
    factor_each_way(q, TestType::input, {test::turns_for(q, 17000, 2000), 3, 1, -1, scale});
  }
}

TEST_CASE("a crowd of middling items is solved by teams", "[lapack]") {
  gblas::queue q = test::make_queue();
  gblas::detail::state_of(q).facts.compute_units = 1;
  std::mt19937 engine{1};
  const test::random_call call{.q = q, .format = f32::input, .largest = 20, .engine = engine, .columns = 3};
  for (const auto check : {test::check_cholesky, test::check_lu, test::check_least_squares})
    check(call, {64, 64, 9});
}

TEST_CASE("long runs of swaps take several rounds", "[lapack]") {
  gblas::queue q = test::make_queue();
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 engine{seed};
    test::check_swaps({q, test::element_format::f32, 20, engine},
                      {seed % 2 == 0 ? 9000 : 700, 37, 1 + seed / 4});
  }
}

TEST_CASE("factorisations keep to a small scratch limit", "[lapack]") {
  gblas::queue q = test::make_queue();
  if (!test::supports(q, test::element_format::c64)) SKIP("the device has no double precision");
  q.set_scratch_limit(1 << 20);
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::mt19937 engine{seed};
    const test::random_call call{
        .q = q, .format = test::element_format::c64, .largest = 20, .engine = engine, .columns = 70};
    check_qr(call, {150, 140, 1 + seed % 2 * 3});
    check_swaps(call, {5000, 3, 9});
  }
  std::mt19937 engine{1};
  test::check_least_squares(
      {.q = q, .format = test::element_format::c64, .largest = 20, .engine = engine, .columns = 1},
      {12, 13, 3000, 3});
  CHECK(gblas::detail::state_of(q).scratch.bytes() <= 1 << 20);
}

TEMPLATE_TEST_CASE("small factorisations", "[.oclgrind][lapack]", f32) {
  gblas::queue q = test::make_queue();
  for (const test::shapes kind : {test::shapes::cpu, test::shapes::gpu}) {
    use_shapes(q, kind);
    factor_each_way(q, TestType::input, {7, 7, 2, 3});
    factor_each_way(q, TestType::input, {0, 0, 3});
    factor_each_way(q, TestType::input, {kind == test::shapes::cpu ? 70 : 1030, 2});
  }
  std::mt19937 engine{1};
  test::check_cholesky({q, TestType::input, 3, engine}, {130, 130});
  test::check_swaps({q, TestType::input, 3, engine}, {300, 2, 2});
  test::check_least_squares({q, TestType::input, 3, engine}, {5, 7, 2});
}
