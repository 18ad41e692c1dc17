#include <gblas/routines/common/list_overlap.hpp>

#include "support/array_cases.hpp"
#include "support/device.hpp"
#include "support/types.hpp"

using namespace gblas;

TEMPLATE_TEST_CASE("lists of products match the reference", "[gemm][lists]", ELEMENT_TYPES) {
  queue q = test::make_queue();
  test::check_each(q, TestType::input, test::check_gemm_list, 2, test::turns_for(q, 1, 8),
                   test::turns_for(q, 40, 200));
  CHECK(detail::state_of(q).facts.barred_loops == 0);
}

TEMPLATE_TEST_CASE("lists of products on every main loop", "[gemm][lists]", f32, f16) {
  queue q = test::make_queue();
  if (detail::state_of(q).facts.is_cpu) test::pretend(q, test::described("cdna3"));
  for (const detail::main_loop* loop : detail::main_loops) {
    if (loop->is_for_cpus || !test::offers(q, loop, TestType::input)) continue;
    INFO(loop->name);
    const auto choices = loop->tiles(TestType::input, math::standard, {});
    detail::state_of(q).force(
        {.loop = loop, .tile = (loop == &detail::wgmma_loop ? choices.front() : choices.back()).tile});
    test::check_each(q, TestType::input, test::check_gemm_list, 1, test::turns_for(q, 2, 6),
                     test::turns_for(q, 70, 300));
  }
  CHECK(detail::state_of(q).facts.barred_loops == 0);
}

TEST_CASE("a mixture of experts is one launch, and gives what its products give alone", "[gemm][lists]") {
  queue q = test::make_queue();
  const int experts = test::turns_for(q, 5, 300), depth = 72, width = test::turns_for(q, 24, 1000);
  std::mt19937 engine{3};
  const auto small_integers = [&](int rows, int cols) {
    std::vector<half> values(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols));
    for (half& value : values) value = static_cast<int>(engine() % 5) - 2;
    return matrix{q, rows, cols, values, layout::row_major};
  };
  const auto tokens = small_integers(200 * experts, depth), weights = small_integers(experts * depth, width);
  matrix<half> together{q, tokens.rows(), width, layout::row_major},
      alone{q, tokens.rows(), width, layout::row_major};
  fill(q, 0, together);
  fill(q, 0, alone);
  std::vector<matrix_view<const half>> xs, ws;
  std::vector<matrix_view<half>> ys;
  for (int expert = 0, first = 0; expert < experts; ++expert) {
    const auto count = static_cast<int>(engine() % 200);
    xs.push_back(tokens.block(first, 0, count, depth));
    ws.push_back(weights.block(expert * depth, 0, depth, width));
    ys.push_back(together.block(first, 0, count, width));
    if (expert > 0) gemm(q, 1, xs.back(), ws.back(), 0, alone.block(first, 0, count, width));
    first += count;
  }
  CHECK(test::launches_of(q, [&] { gemm(q, 1, xs, ws, 0, ys); }) == 1);
  launch(q, capture(q, [&] { gemm(q, 1, xs, ws, 0, ys); }));
  CHECK(lange(q, norm::max, ys[0]) > 0);
  gemm(q, 1, std::span{xs}.first(1), ws[0], 0, std::array{alone.block(0, 0, xs[0].rows(), width)});
  axpy(q, -1, alone, together);
  CHECK(lange(q, norm::max, together) == 0);
}

TEST_CASE("a list may hold owners", "[gemm][lists]") {
  queue q = test::make_queue();
  std::vector<matrix<float>> a, c;
  for (const int rows : {1, 3}) {
    a.emplace_back(q, rows, 2, std::views::iota(0, 2 * rows));
    c.emplace_back(q, rows, 2);
  }
  gemm(q, 1, a, matrix<float>{q, 2, 2, std::vector{0, 1, -1, 0}}, 0, c, {.activation = activation::relu});
  CHECK(download(q, c[0]) == std::vector<float>{1, 0});
  CHECK(download(q, c[1]) == std::vector<float>{3, 4, 5, 0, 0, 0});
}

TEST_CASE("a wrong list names its product", "[gemm][lists]") {
  queue q = test::make_queue();
  matrix<float> a{q, 4, 4}, c{q, 8, 4};
  const std::array factors{a.view(), a.view()};
  const auto into = [&](matrix_view<float> second) {
    gemm(q, 1, factors, a, 0, std::array{c.block(0, 0, 4, 4), second});
  };
  CHECK_INVALID(into(c.block(4, 0, 3, 4)),
                "gemm: A is 4x4 and B is 4x4 but C is 3x4, in product 1 of the list");
  CHECK_INVALID(into(c.block(3, 0, 4, 4)), "gemm: the outputs C[0] and C[1] overlap");
  CHECK_INVALID(into(a), "gemm: the output C[1] overlaps A[0]");
  CHECK_INVALID(gemm(q, 1, factors, a, 0, std::array{a.view()}), "gemm: A has 2 items but C has 1");
}

TEST_CASE("the overlaps among many blocks are those of their pairs", "[gemm][lists]") {
  queue q = test::make_queue();
  const std::array<vector<float>, 2> buffers{{{q, 1}, {q, 1}}};
  std::mt19937 engine{5};
  int overlapping = 0;
  for (int turn = 0; turn < 3000; ++turn) {
    std::vector<detail::checked_matrix> blocks(engine() % 8);
    detail::matrix_tree tree;
    bool has_any = false;
    for (std::size_t last = 0; last < blocks.size(); ++last) {
      const detail::memory place = buffers.at(engine() % 5 / 4).storage();
      blocks[last] = {{place,
                       detail::element_format::f32,
                       {engine() % 6, engine() % 4, 20 + engine() % 8 / 7, engine() % 120}},
                      {place}};
      tree.add(static_cast<std::int64_t>(last), blocks[last]);
      for (std::size_t other = 0; other < last; ++other)
        has_any = has_any ||
                  (!blocks[other].empty() && !blocks[last].empty() && overlap(blocks[other], blocks[last]));
    }
    tree.seal();
    REQUIRE(tree.overlap_within().exists == has_any);
    overlapping += has_any ? 1 : 0;
  }
  CHECK((overlapping > 300 && overlapping < 2700));
}
