// Products by residues keep gemm's contract. Their accuracy is in residue_accuracy.cpp.

#include "support/residues.hpp"

#include <gblas/level3.hpp>

#include "support/catch.hpp"
#include "support/gemm_edges.hpp"
#include "support/level3_cases.hpp"

using namespace gblas;
using test::element_format;
using test::moduli_taken;

namespace {

test::gemm_case split_case(element_format format, std::int64_t m, std::int64_t n, std::int64_t k) {
  return {.input = format, .m = m, .n = n, .k = k, .math = math::split};
}

}  // namespace

TEMPLATE_TEST_CASE("random products by residues match the reference", "[residues]", f32, f64, c32, c64) {
  queue q = test::make_splitting_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double");
  std::mt19937 engine{20};
  int by_residues = 0;
  const int turns = test::turns_for(q, 40, 200);
  for (int turn = 0; turn < turns; ++turn) {
    test::gemm_case product =
        test::random_gemm_case(TestType::input, TestType::input, turn % 8 == 0 ? 300 : 70, engine);
    product.math = math::split;
    if (turn % 4 == 1) product.fill = test::values::small_integers;
    test::check_gemm(q, product);
    by_residues += moduli_taken(q) > 0 ? 1 : 0;
  }
  CHECK(3 * by_residues > turns);
}

TEMPLATE_TEST_CASE("residues run on each int8 main loop", "[residues]", f32, f64, c32, c64) {
  queue q = test::make_splitting_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double");
  for (const detail::main_loop* loop : {&detail::tiled_loop, &detail::mma_loop, &detail::wgmma_loop}) {
    if (!test::offers(q, loop, element_format::i8)) continue;
    std::vector<detail::gemm_tile> tiles{{}};
    for (const detail::tile_choice& choice : loop->tiles(element_format::i8, math::standard, {})) {
      const detail::gemm_plan plan{.loop = loop, .tile = choice.tile};
      if (loop->is_vendors && TestType::input == element_format::f64 &&
          suits(plan, detail::in_format(element_format::residue, {}), detail::state_of(q).facts))
        tiles.push_back(choice.tile);
    }
    for (const detail::gemm_tile& tile : tiles) {
      INFO(loop->name << " " << tile.m << "x" << tile.n);
      detail::state_of(q).force({.loop = loop, .takes_residues = true, .tile_of_planes = tile});
      test::check_gemm(q, test::stored_as(1, split_case(TestType::input, 261, 131, 300)));
      CHECK(moduli_taken(q) > 0);
    }
  }
}

TEMPLATE_TEST_CASE("residues take a bias, an activation and a formula", "[residues]", f32, f64) {
  queue q = test::make_splitting_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double");
  q.set_scratch_limit(1 << 20);
  test::gemm_case product = split_case(TestType::input, 150, 130, 300);
  product.bias = detail::bias_axis::per_row;
  product.activation = activation::relu;
  product.has_formula = true;
  product.batch = 2;
  test::check_gemm(q, product);
  CHECK(moduli_taken(q) > 0);
}

TEMPLATE_TEST_CASE("residues work in parts under the scratch limit, with the same bits", "[residues]", f32,
                   f64, c64) {
  queue q = test::make_splitting_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double");
  const test::gemm_case blocks = split_case(TestType::input, 203, 190, 250);
  const std::vector<std::byte> at_once = test::check_gemm(q, blocks);
  CHECK(test::check_gemm(q, blocks) == at_once);
  q.set_scratch_limit(1 << 20);
  test::gemm_case items = split_case(TestType::input, 20, 30, 40);
  items.batch = 23;
  items.c.spacing = test::spacing::list;
  items.alpha_is = test::given::per_item_on_host;
  for (const test::gemm_case& product : {blocks, items, split_case(TestType::input, 9, 11, 20000)}) {
    const std::vector<std::byte> in_parts = test::check_gemm(q, product);
    CHECK(moduli_taken(q) > 0);
    CHECK(test::check_gemm(q, product) == in_parts);
    CHECK(detail::state_of(q).scratch.bytes() <= 1 << 20);
  }
}

TEST_CASE("residues run in groups of 8", "[residues]") {
  queue q = test::make_splitting_queue();
  detail::state_of(q).group_limit(kernel_family::gemm, element_format::f32) = 8;
  test::check_gemm(q, split_case(element_format::f32, 70, 33, 150));
  CHECK(moduli_taken(q) > 0);
}

TEST_CASE("a sum too long for an int32 goes by residues in turns", "[residues]") {
  queue q = test::make_splitting_queue();
  test::gemm_case product = split_case(element_format::f32, 3, 2, 300000);
  product.fill = test::values::small_integers;
  test::check_gemm(q, product);
  CHECK(moduli_taken(q) > 0);
}

TEMPLATE_TEST_CASE("infinities and NaN go to the plain kernel", "[residues]", f32, f64, c32, c64) {
  queue q = test::make_splitting_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double");
  test::gemm_case product = split_case(TestType::input, 70, 33, 40);
  product.fill = test::values::not_all_finite;
  test::check_gemm(q, product);
  CHECK(moduli_taken(q) == 0);
}

TEMPLATE_TEST_CASE("a queue's math reaches the products inside level 3", "[residues]", f64, c32) {
  queue q = test::make_splitting_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double");
  q.set_scratch_limit(2 << 20);
  detail::state_of(q).streaming.solve_side = detail::state_of(q).streaming.multiply_side = 32;
  std::mt19937 engine{21};
  const test::random_call call{q, TestType::input, 150, engine, 150};
  for (const auto& [check, routines] :
       {std::pair{&test::check_symmetric_product, test::symmetric_product_routines},
        {&test::check_rank_update, test::rank_update_routines},
        {&test::check_triangular_matrix, 4}}) {
    int by_residues = 0;
    for (int routine = 0; routine < routines; ++routine) {
      check(call, routine);
      by_residues += moduli_taken(q) > 0 ? 1 : 0;
    }
    CHECK(2 * by_residues >= routines);
  }
}

TEST_CASE("a call's math wins over its queue's", "[residues]") {
  queue q = test::make_splitting_queue();
  CHECK(test::make_queue().math() == math::standard);
  CHECK(q.math() == math::split);
  const matrix<float> a = test::filled<float>(q, 2, 2, {1, 2, 3, 4});
  matrix<float> c{q, 2, 2}, d{q, 2, 2};
  const auto splits = [&](const gemm_options<float>& options) {
    gemm(q, 1, a, a, 0, c, options);
    CHECK(test::contents(q, c) == std::vector<float>{7, 10, 15, 22});
    const bool alone = moduli_taken(q) > 0;
    gemm(q, 1, a, std::vector{a.view(), a.view()}, 0, std::vector{c.view(), d.view()}, options);
    CHECK(test::contents(q, d) == std::vector<float>{7, 10, 15, 22});
    CHECK((moduli_taken(q) > 0) == alone);
    return alone;
  };
  CHECK(splits({}));
  CHECK(splits({.activation = activation::none}));
  CHECK_FALSE(splits({.math = math::standard}));
  q.set_math(math::standard);
  CHECK_FALSE(splits({}));
  CHECK(splits({.math = math::split}));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  CHECK_THROWS_WITH(q.set_math(static_cast<math>(3)), "set_math: there is no math number 3");
  CHECK(q.math() == math::standard);
}

TEST_CASE("the option math reads and writes as the enum does", "[residues]") {
  gemm_options<float> options;
  CHECK((options.math == math::standard));
  math& field = options.math;
  field = math::tf32;
  const math* const address = &options.math;
  CHECK(address == &field);
  CHECK(options.math.value_or(math::split) == math::tf32);
  options.math = math::standard;
  CHECK(options.math.value_or(math::split) == math::standard);
  CHECK(static_cast<int>(gemm_options<float>{.math = math::split}.math) == 1);
}

TEST_CASE("a graph's guard decides anew at each launch", "[residues]") {
  queue q = test::make_splitting_queue();
  matrix<float> a{q, 2, 2}, c{q, 2, 2};
  graph square = capture(q, [&] { gemm(q, 1, a, a, 0, c); });
  for (const float first : {1.0F, infinity, 5.0F}) {
    upload(q, std::vector<float>{first, 2, 3, 4}, a);
    launch(q, square);
    CHECK(test::contents(q, c) == std::vector<float>{first * first + 6, 2 * first + 8, 3 * first + 12, 22});
  }
}

TEMPLATE_TEST_CASE("small cases of residues", "[.oclgrind][.drivers]", f32, c64) {
  queue q = test::make_splitting_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double");
  test::use_shapes(q, test::shapes::gpu);
  test::check_gemm(q, test::stored_as(TestType::input == element_format::f32 ? 1 : 2,
                                      split_case(TestType::input, 9, 5, 19)));
  CHECK(moduli_taken(q) > 0);
}
