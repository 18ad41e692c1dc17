#include "support/array_cases.hpp"
#include "support/device.hpp"
#include "support/types.hpp"

using namespace gblas;

TEMPLATE_TEST_CASE("grouped attention heads are a batch of two levels", "[gemm][batches]", f32, f16) {
  using T = typename TestType::type;
  queue q = test::make_queue();
  // Hopper reads listed items in place.
  if (test::offers(q, &detail::wgmma_loop, TestType::input))
    detail::state_of(q).force({.loop = &detail::wgmma_loop});
  constexpr std::int64_t tokens = 72, d = 40, groups = 2, sharing = 3;
  std::mt19937 engine{1};
  const test::storage by_rows{layout::row_major};
  const test::test_matrix queries{q,       TestType::input,       tokens, groups * sharing * d, 1,
                                  by_rows, test::values::uniform, engine};
  const test::test_matrix keys{q,       TestType::input,       tokens, groups * d, 1,
                               by_rows, test::values::uniform, engine};
  test::test_matrix scores{
      q, TestType::input, tokens, tokens, groups * sharing, {}, test::values::not_a_number, engine};
  const auto heads = batched(batched(queries.view<T>().block(0, 0, tokens, d), {.count = sharing, .step = d}),
                             {.count = groups, .step = sharing * d});
  const auto shared = batched(batched(keys.view<T>().block(0, d, tokens, d), {.count = sharing}),
                              std::array{std::int64_t{0}, -d});
  CHECK(heads.items().is_stepped());
  gemm(q, 1, heads, transposed(shared), 0, scores.batch<T>());
  CHECK(test::launches_of(q, [&] { gemm(q, 1, heads, transposed(shared), 0, scores.batch<T>()); }) == 1);
  test::check_items(
      q, TestType::input, scores, groups * sharing, [&](std::int64_t head, const test::host_matrix& old) {
        return test::expect_product(TestType::input, 1, queries.item().middleCols(head * d, d),
                                    keys.item().middleCols((1 - head / sharing) * d, d).transpose(), 0, old);
      });
}

TEST_CASE("a batch of two levels is checked like any other", "[batches]") {
  queue q = test::make_queue();
  vector<float> x{q, 12};
  const auto pairs = batched(x.segment(0, 2), {.count = 2, .step = 4});
  fill(q, 0, x);
  fill(q, per_item(std::array{1, 2, 3, 4}), batched(pairs, {.count = 2, .step = 6}));
  CHECK(download(q, x) == std::vector<float>{1, 1, 0, 0, 2, 2, 3, 3, 0, 0, 4, 4});
  CHECK_INVALID(fill(q, 0, batched(pairs, {.count = 2, .step = 5})),
                "fill: items 1 and 2 of the output x overlap");
  CHECK_INVALID(fill(q, 0, batched(pairs, {.count = 2, .step = 7})),
                "fill: x needs 13 elements but its buffer holds 12");
  CHECK_INVALID(batched(pairs, {.count = 1 << 30, .step = 1}),
                "batched: 1073741824 batches of 2 items are more than the limit of 67108864 items");
}

TEMPLATE_TEST_CASE("offsets on the device are read when a routine runs", "[batches][graph]", f32, f16) {
  using T = typename TestType::type;
  queue q = test::make_queue();
  const int count = GENERATE(1, 3), side = 80, item = side * side;
  const int multiple = GENERATE(1, 8);
  std::mt19937 engine{2};
  const auto drawn = [&](test::values fill) {
    return test::test_matrix{q, TestType::input, side, side * 4, 1, {}, fill, engine};
  };
  const test::test_matrix a = drawn(test::values::small_integers);
  matrix<T> by_device{q, side, side * 4}, by_host{q, side, side * 4};
  const int odd = multiple == 1 ? 3 : 8;
  const std::vector<std::int32_t> from{item + odd, 0, 2 * item}, to{2 * item + odd, item, 0};
  vector<std::int32_t> from_cells{q, 3};
  vector<std::int64_t> to_cells{q, 3};

  const auto calls = [&](matrix<T>& c, const auto& reading, const auto& writing) {
    const auto square = [&](auto&& whole) { return whole.block(0, 0, side, side); };
    const auto as = reading(square(a.view<T>()));
    const auto cs = writing(square(c));
    fill(q, 0, c);
    gemm(q, 1, as, square(a.view<T>()), 0, cs);
    syrk(q, 1, as, 1, writing(symmetric(square(c), uplo::lower)));
    geam(q, 1, transposed(as), -1, cs, cs);
    axpy(q, 2, as, cs);
    gemv(q, 1, as, reading(a.view<T>().col(1)), 1, writing(c.col(2)));
    trsm(q, 1, reading(triangular(square(a.view<T>()).block(0, 0, 3, 3), uplo::upper, diag::unit)),
         writing(c.block(0, 0, 3, 1)));
    sum(q, reading(a.view<T>().row(0).segment(0, side)), c.col(4 * side - 1).segment(0, count));
  };
  const graph recorded = capture(q, [&] {
    calls(
        by_device,
        [&](const auto& x) { return batched(x, from_cells.segment(0, count), {.multiple_of = multiple}); },
        [&](const auto& x) { return batched(x, reversed(to_cells).segment(0, count), {multiple}); });
  });
  upload(q, from, from_cells);
  upload(q, std::vector<std::int64_t>(to.begin(), to.end()), reversed(to_cells));
  launch(q, recorded);
  calls(
      by_host, [&](const auto& x) { return batched(x, from | std::views::take(count)); },
      [&](const auto& x) { return batched(x, to | std::views::take(count)); });
  CHECK(lange(q, norm::max, by_host) > 0);
  axpy(q, -1, by_host, by_device);
  CHECK(lange(q, norm::max, by_device) == 0);
}

TEST_CASE("lists that repeat are not mistaken for each other", "[batches]") {
  queue q = test::make_queue();
  vector<float> x{q, std::vector(24, 0)};
  const vector one{q, std::vector{1.0F}};
  vector<std::int64_t> offsets{q, 2};
  for (int turn = 0; turn < 60; ++turn) {
    const std::vector<std::int64_t> places{turn % (turn < 36 ? 12 : 4), 12 + turn % 12};
    upload(q, places, offsets);
    axpy(q, 1, one, turn % 3 == 0 ? batched(x.segment(0, 1), offsets) : batched(x.segment(0, 1), places));
  }
  CHECK(download(q, x) ==
        std::vector<float>{9, 9, 9, 9, 3, 3, 3, 3, 3, 3, 3, 3, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5});
}

TEST_CASE("all but the values of offsets on the device is checked", "[batches]") {
  queue q = test::make_queue();
  vector<float> x{q, 8};
  const vector<std::int32_t> offsets{q, 2};
  const auto first = x.segment(0, 2);
  CHECK_INVALID(fill(q, 0, batched(first, vector_view<std::int64_t>(offsets.storage(), {2}))),
                "fill: the vector of x's offsets needs 2 elements but its buffer holds 1");
  CHECK_INVALID(copy(q, batched(first, offsets.segment(0, 1)), batched(first, {2, 2})),
                "copy: x has 1 items but y has 2");
  CHECK_INVALID(copy(q, batched(first, vector_view<std::int32_t>(x.storage(), {2})), batched(first, {2, 2})),
                "copy: the output y overlaps the offsets of x");
  CHECK_INVALID(batched(first, offsets, {.multiple_of = 0}),
                "batched: multiple_of is 0 but must be positive");
  CHECK_INVALID(batched(batched(first, offsets), {2, 4}),
                "batched: a batch with offsets on the device has only one level");
}

TEMPLATE_TEST_CASE("batches of rank updates match the reference", "[level3][batches]", ELEMENT_TYPES) {
  queue q = test::make_queue();
  q.set_scratch_limit(1 << 20);
  test::check_each(q, TestType::input, test::check_batched_update, test::batched_update_routines,
                   test::turns_for(q, 2, 8), 260);
}
