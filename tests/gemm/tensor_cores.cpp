// Each tile of NVIDIA's main loops, forced.

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_edges.hpp"

using namespace gblas;
using detail::element_format;
using detail::main_loop;

namespace {

void check_tiles(queue& q, const main_loop* loop, const test::gemm_case& types, int variant) {
  // With few units, each of wgmma's groups takes several tiles in turn.
  detail::state_of(q).facts.compute_units = 2;
  for (const detail::tile_choice& choice : loop->tiles(types.input, types.math, {})) {
    const detail::gemm_problem problem = detail::in_format(types.input, {.math = types.math});
    if (!suits(loop->plan_for(choice.tile, problem), problem, detail::state_of(q).facts)) continue;
    check_edges(q, {.loop = loop, .tile = choice.tile}, choice.tile, types, variant);
    detail::state_of(q).force({.loop = loop, .tile = choice.tile, .splits = 1});
    for (const int k : {40, 1100}) {
      test::gemm_case many = types;
      many.m = 2 * choice.tile.m + 72;
      many.n = choice.tile.n + 9;
      many.k = k;
      check_gemm(q, stored_as(variant, many));
    }
  }
}

}  // namespace

TEMPLATE_TEST_CASE_SIG("every wgmma tile", "[tensor]", ((int Variant), Variant), 0, 1, 2, 3) {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::wgmma_loop, element_format::f16)) SKIP("no Hopper GPU");
  check_tiles(q, &detail::wgmma_loop,
              {element_format::f16, Variant == 1 ? element_format::f32 : element_format::f16}, Variant);
}

TEMPLATE_TEST_CASE_SIG("pairs of wgmma groups share either factor", "[tensor]", ((int Variant), Variant), 0,
                       1, 2, 3) {
  queue q = test::make_queue();
  detail::queue_state& state = detail::state_of(q);
  if (!state.facts.has_clusters || !test::offers(q, &detail::wgmma_loop, element_format::f16))
    SKIP("no Hopper GPU under CUDA");
  state.facts.compute_units = 4;
  std::mt19937 engine{Variant};
  const auto tiles = [&](int count, int side) {
    return count * side - static_cast<int>(engine() % 8) * side / 8;
  };
  for (test::gemm_case product :
       {test::gemm_case{element_format::f16}, {.math = math::split}, {.math = math::tf32}}) {
    for (const detail::tile_choice& choice : detail::wgmma_loop.tiles(product.input, product.math, {})) {
      // Tiles down and across, and parts of k.
      for (const auto& [shared, down, across, splits] : {std::tuple{detail::sharing::a, 1, 2, 2},
                                                         {detail::sharing::a, 3, 4, 1},
                                                         {detail::sharing::a, 2, 3, 3},
                                                         {detail::sharing::a, 1, 5, 1},
                                                         {detail::sharing::b, 3, 2, 2},
                                                         {detail::sharing::b, 5, 1, 1},
                                                         {detail::sharing::b, 2, 1, 3},
                                                         {detail::sharing::b, 4, 3, 1}}) {
        state.force({.loop = &detail::wgmma_loop, .tile = choice.tile, .splits = splits, .shares = shared});
        product.m = tiles(down, choice.tile.m);
        product.n = tiles(across, choice.tile.n);
        product.k = 256 + static_cast<int>(engine() % 700);
        const detail::gemm_problem problem = detail::in_format(
            product.input, {.m = product.m, .n = product.n, .k = product.k, .math = product.math});
        REQUIRE(cached_plan(state, problem).shares == shared);
        check_gemm(q, stored_as(Variant, product));
      }
    }
  }
  CHECK(state.facts.barred_loops == 0);
}

TEST_CASE("every wgmma tile in bfloat16", "[tensor]") {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::wgmma_loop, element_format::bf16)) SKIP("no Hopper GPU");
  check_tiles(q, &detail::wgmma_loop, {element_format::bf16}, 0);
}

TEMPLATE_TEST_CASE_SIG("every wgmma tile for floats", "[tensor]", ((int Variant), Variant), 0, 1, 2, 3) {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::wgmma_loop, element_format::f32, math::split)) SKIP("no Hopper GPU");
  for (const math mode : {math::split, math::tf32})
    check_tiles(q, &detail::wgmma_loop, {.math = mode}, Variant);
}

TEMPLATE_TEST_CASE("every mma tile", "[tensor]", f16, bf16, bf16_to_f32, f64, c64) {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::mma_loop, TestType::input)) SKIP("no tensor cores for this type");
  for (const int variant : {0, 1, 2, 3})
    check_tiles(q, &detail::mma_loop, {TestType::input, TestType::output}, variant);
}

TEMPLATE_TEST_CASE("every fma tile", "[tensor]", f32, c32) {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::fma_loop, TestType::input)) SKIP("no NVIDIA GPU from 8.0 on");
  for (const int variant : {0, 1, 2, 3}) check_tiles(q, &detail::fma_loop, {TestType::input}, variant);
}

TEMPLATE_TEST_CASE("every dmma tile", "[tensor]", f32, c32) {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::dmma_loop, TestType::input)) SKIP("no H100 or H200");
  for (const int variant : {0, 1, 2, 3}) check_tiles(q, &detail::dmma_loop, {TestType::input}, variant);
}

TEMPLATE_TEST_CASE("a narrow product with a factor larger than the cache", "[tensor]", f32, c32, f64, c64,
                   f16) {
  queue q = test::make_queue();
  if (detail::state_of(q).facts.compute_capability != 90) SKIP("no Hopper GPU");
  for (const int variant : {0, 1, 2, 3}) {
    test::gemm_case product{TestType::input, TestType::output};
    product.m = 16400 / facts_of(TestType::input).bytes;
    product.n = 3;
    product.k = 2400 + variant / 2;
    if (variant % 2 == 1) std::swap(product.m, product.n);
    check_gemm(q, stored_as(variant, product));
  }
}

TEMPLATE_TEST_CASE("each of NVIDIA's planned tiles takes random layouts and options", "[tensor]",
                   GEMM_TYPES) {
  queue q = test::make_queue();
  std::mt19937 engine{16};
  int tiles = 0;
  for (const main_loop* loop :
       {&detail::fma_loop, &detail::dmma_loop, &detail::mma_loop, &detail::wgmma_loop}) {
    if (!test::offers(q, loop, TestType::input)) continue;
    const detail::gemm_problem any = detail::in_format(TestType::input, {});
    for_each_main_tile(
        *loop, any, detail::state_of(q).facts, {.loop = loop},
        [&](const detail::gemm_plan& plan, const auto&) {
          ++tiles;
          for (int round = 0; round < 24; ++round) {
            detail::state_of(q).force({.loop = loop, .tile = plan.tile, .splits = 1 + round % 3 / 2});
            test::gemm_case product = test::random_gemm_case(TestType::input, TestType::output, 300, engine);
            if (round % 4 == 0) {
              product.bias = static_cast<detail::bias_axis>(round / 4 % 3);
              product.has_other_bias = round % 8 == 0 && facts_of(TestType::output).is_narrow();
              if (!facts_of(TestType::input).is_complex)
                product.activation = static_cast<activation>(round / 4 % 4);
              if (product.activation > activation::relu) product.fill = test::values::uniform;
            }
            check_gemm(q, product);
          }
        });
  }
  if (tiles == 0) SKIP("no NVIDIA GPU from 8.0 on");
}

TEMPLATE_TEST_CASE("mma as compute capability 8.0 runs it", "[tensor]", f16, f64, c64) {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::mma_loop, TestType::input)) SKIP("no tensor cores for this type");
  detail::state_of(q).facts.compute_capability = 80;
  for (const int variant : {0, 2}) check_tiles(q, &detail::mma_loop, {TestType::input}, variant);
}

TEMPLATE_TEST_CASE("a hundred repeats on tensor cores give the same bits", "[tensor]", half, double, float) {
  queue q = test::make_queue();
  const element_format format = detail::format_of<TestType>();
  if (!test::offers(q, format == element_format::f32 ? &detail::wgmma_loop : &detail::mma_loop, format,
                    math::split))
    SKIP("no tensor cores for this type");
  std::mt19937 engine{6};
  const test::test_matrix a{q, format, 2600, 1000, 1, {}, test::values::uniform, engine};
  matrix<TestType> c{q, 2600, 2000};
  std::vector<std::uint16_t> first;
  std::vector<std::uint16_t> again(static_cast<std::size_t>(c.rows() * c.cols()) * sizeof(TestType) / 2);
  for (const main_loop* loop : {&detail::wgmma_loop, &detail::mma_loop}) {
    detail::state_of(q).force({.loop = loop});
    int different = 0;
    for (int repeat = 0; repeat < 100; ++repeat) {
      gemm(q, 1, a.view<TestType>(), transposed(a.view<TestType>().block(0, 0, 2000, 1000)), 0, c,
           {.math = math::split});
      download(q, vector_view<std::uint16_t>{c.storage(), {again.size()}}, again);
      if (repeat == 0) first = again;
      different += again == first ? 0 : 1;
    }
    CHECK(different == 0);
  }
}
