// Each plan variant, forced, so that a GPU's kernels also run on a CPU and under Oclgrind.

#include <algorithm>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_edges.hpp"

using namespace gblas;
using detail::element_format;
using detail::gemm_tile;
using test::check_edges;
using test::check_gemm;
using test::gemm_case;
using test::stored_as;

namespace {

/// One small product with a ragged whole tile and a split one: all of a kernel's code in few steps.
void check_briefly(queue& q, detail::gemm_wish wish, const gemm_tile& tile, element_format format,
                   int variant) {
  wish.split_tiles = 1;
  wish.splits = 2;
  detail::state_of(q).force(wish);
  check_gemm(q, stored_as(variant, {.input = format,
                                    .m = tile.m + 1,
                                    .n = 3,
                                    .k = 2 * tile.k + 1,
                                    .bias = static_cast<detail::bias_axis>(variant % 3)}));
}

std::vector<gemm_tile> tiles_for(const queue& q, element_format format) {
  std::vector<gemm_tile> tiles;
  for (const detail::tile_choice& choice : detail::tile_choices(format)) {
    if (detail::tiled::fits(choice.tile, facts_of(format), detail::state_of(q).facts))
      tiles.push_back(choice.tile);
  }
  return tiles;
}

gemm_tile small_cpu_tile(element_format format, int vector_width) {
  gemm_tile tile = detail::largest_cpu_tile(facts_of(format), {.float_vector_width = vector_width});
  tile.m = 2 * tile.item_m;
  tile.n = 2 * tile.item_n;
  tile.k = 16;
  return tile;
}

}  // namespace

TEMPLATE_TEST_CASE_SIG("every float tile", "[paths]", ((int Variant), Variant), 0, 1, 2, 3) {
  queue q = test::make_queue();
  for (const gemm_tile& tile : tiles_for(q, element_format::f32)) {
    check_edges(q, {.loop = &detail::tiled_loop, .tile = tile}, tile, {}, Variant);
  }
}

TEMPLATE_TEST_CASE("the other types' tiles", "[paths]", f64, c32, c64, f16, bf16, f16_to_f32, bf16_to_f32) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  std::vector<gemm_tile> tiles = tiles_for(q, TestType::input);
  if (facts_of(TestType::input).bytes == 2)
    tiles = {tiles[4], tiles.back()};  // The rest differ only as float's do.
  for (std::size_t turn = 0; turn < std::max<std::size_t>(tiles.size(), 4); ++turn) {
    const gemm_tile& tile = tiles[turn % tiles.size()];
    check_edges(q, {.loop = &detail::tiled_loop, .tile = tile}, tile, {TestType::input, TestType::output},
                static_cast<int>(turn % 4));
  }
}

TEMPLATE_TEST_CASE("packed factors", "[paths]", f32, c32, c64, f16) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  const gemm_tile tile = tiles_for(q, TestType::input).back();
  for (const int variant : {1, 2}) {
    check_edges(q, {.loop = &detail::tiled_loop, .tile = tile, .packs_a = true, .packs_b = true}, tile,
                {TestType::input}, variant);
  }
}

TEMPLATE_TEST_CASE("the CPU kernel at each vector width", "[paths]", f32, f64, c32, c64, bf16) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  int variant = 0;
  for (const int width : {4, 8, 16}) {
    const gemm_tile tile = small_cpu_tile(TestType::input, width);
    check_edges(q, {.loop = &detail::cpu_loop, .tile = tile}, tile, {TestType::input}, variant++);
  }
}

TEMPLATE_TEST_CASE("the CPU kernel in a tile of several strips", "[paths]", f32, c64) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  for (const int variant : {0, 1}) {
    gemm_tile tile = small_cpu_tile(TestType::input, 4 << variant);
    tile.m = 2 * detail::cpu::strip_of(tile, facts_of(TestType::input)) + tile.item_m;
    check_edges(q, {.loop = &detail::cpu_loop, .tile = tile}, tile, {TestType::input}, variant);
  }
}

TEST_CASE("a sum split many ways gives the same bits each time", "[paths]") {
  queue q = test::make_queue();
  detail::state_of(q).force(
      {.loop = &detail::tiled_loop, .tile = tiles_for(q, element_format::f32).back(), .splits = 300});
  const gemm_case product = stored_as(0, {.m = 20, .n = 5, .k = 40000});
  const std::vector<std::byte> first = check_gemm(q, product);
  for (int repeat = 0; repeat < 3; ++repeat) CHECK(check_gemm(q, product) == first);
}

TEST_CASE("packing, splitting and lists keep their order on an out-of-order queue", "[paths]") {
  NEEDS_OPENCL();
  const queue usual = test::make_queue();
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue unordered{usual.context(), usual.device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                   &status};
  if (status != CL_SUCCESS) SKIP("no out-of-order queues");
  queue q{unordered};
  const gemm_tile tile = tiles_for(q, element_format::f32).front();
  for (int repeat = 0; repeat < 3; ++repeat)
    check_edges(q, {.loop = &detail::tiled_loop, .tile = tile, .packs_a = true, .packs_b = true}, tile, {},
                1);
}

TEMPLATE_TEST_CASE("small cases of every portable gemm kernel", "[.oclgrind]", f32, f64, c32, c64, f16,
                   bf16) {
  queue q = test::make_queue();
  const std::vector<gemm_tile> tiles = tiles_for(q, TestType::input);
  const std::size_t turns = facts_of(TestType::input).bytes == 2 ? 4 : std::max<std::size_t>(tiles.size(), 4);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    const gemm_tile& tile = tiles[tiles.size() - 1 - turn % tiles.size()];
    check_briefly(q, {.loop = &detail::tiled_loop, .tile = tile}, tile, TestType::input,
                  static_cast<int>(turn % 4));
  }
  const gemm_tile cpu_tile = small_cpu_tile(TestType::input, 8);
  for (const int variant : {0, 1}) {
    check_briefly(q, {.loop = &detail::cpu_loop, .tile = cpu_tile}, cpu_tile, TestType::input, variant);
    check_briefly(q, {.loop = &detail::tiled_loop, .tile = tiles.back(), .packs_a = true, .packs_b = true},
                  tiles.back(), TestType::input, variant);
  }
}
