// Each tile of the main loops that take narrow formats, forced.

#include "check.hpp"
#include "support/catch.hpp"

namespace test::narrow {
namespace {

using detail::gemm_tile;
using detail::main_loop;

factor_case in_blocks(element_format format, int rows, int cols) {
  return {.format = format, .scaling = scaling::per_block, .block_rows = rows, .block_cols = cols};
}

/// The loop's tiles that suit a product whose blocks of scales, if it has any, are 128 steps long.
std::vector<gemm_tile> tiles_for(const queue& q, const main_loop& loop, const product_case& product) {
  const auto layout_of = [](const factor_case& factor) {
    detail::factor_layout cells{.is_k_major = true, .format = factor.format};
    if (factor.scaling == scaling::per_block)
      cells.scaling = factor.block_rows == factor.block_cols ? detail::scaling::by_squares
                                                             : detail::scaling::by_128_steps;
    return cells;
  };
  const detail::gemm_problem problem{512,           8, 512, 1, layout_of(product.a), layout_of(product.b),
                                     product.output};
  std::vector<gemm_tile> tiles;
  for (const detail::tile_choice& choice : loop.tiles(problem.input(), gblas::math::standard, {})) {
    if (suits(loop.plan_for(choice.tile, problem), problem, detail::state_of(q).facts))
      tiles.push_back(choice.tile);
  }
  REQUIRE(!tiles.empty());
  return tiles;
}

bool has_loop(const queue& q, const main_loop& loop) {
  const detail::device_facts& facts = detail::state_of(q).facts;
  return facts.allows_vendor_loops && loop.is_on(facts);
}

void check_pairs(queue& q, const gemm_tile& tile, product_case product, int variant) {
  product.fill = fill::exact;
  // Tiles down and across, and parts of k.
  for (const auto& [shared, down, across, splits] : {std::tuple{detail::sharing::a, 1, 2, 2},
                                                     {detail::sharing::a, 2, 3, 1},
                                                     {detail::sharing::b, 2, 1, 3},
                                                     {detail::sharing::b, 3, 2, 1}}) {
    INFO("pairs share " << (shared == detail::sharing::a ? "A" : "B") << ", in " << splits << " parts of k");
    detail::state_of(q).force({.loop = product.must_use, .tile = tile, .splits = splits, .shares = shared});
    check_product(q, laid_out(variant, product.sized(down * tile.m - 8, across * tile.n - 5, 900)));
  }
}

void check_wide_tiles(queue& q, const main_loop& loop, product_case product, int variant) {
  detail::queue_state& state = detail::state_of(q);
  // With few units, each of wgmma's groups takes several tiles in turn.
  state.facts.compute_units = 4;
  product.must_use = &loop;
  for (const gemm_tile& tile : tiles_for(q, loop, product)) {
    INFO("tile " << tile.m << "x" << tile.n << "x" << tile.k);
    const auto check_size = [&](const product_case& like, int m, int n, int k) {
      check_both_fills(q, laid_out(variant, like.sized(m, n, k)));
    };
    state.force({.loop = &loop, .tile = tile, .splits = 1});
    for (const int change : {0, -1, 1})
      check_size(product, tile.m + change, tile.n + change, 2 * tile.k + change);
    check_size(product, tile.m, tile.n, 40);
    check_size(product, 2 * tile.m + 72, tile.n + 9, 1700);

    state.force({.loop = &loop, .tile = tile, .split_tiles = 3, .splits = 3});
    check_size(product, tile.m + 3, 2 * tile.n - 1, 7 * tile.k - 3);
    product_case batch = product;
    batch.batch = 3;
    batch.alpha_is = given::per_item_on_device;
    check_size(batch, 70, 80, 1008);
    if (loop.has_pairs && state.facts.has_clusters) check_pairs(q, tile, product, variant);
  }
}

/// These loops fit a tile's inputs to the product.
void check_thin_tiles(queue& q, const main_loop& loop, std::span<const gemm_tile> tiles, product_case product,
                      int variant) {
  product.must_use = &loop;
  const int least_step = &loop != &detail::thin_mma_loop                        ? 1
                         : product.a.is_quantized() || product.b.is_quantized() ? 8
                                                                                : 16;
  for (const gemm_tile& tile : tiles) {
    INFO("tile of " << tile.m << " lines and " << tile.n << " inputs, " << tile.item_m << " an item, in "
                    << tile.slices << " slices");
    const auto check_size = [&](const product_case& like, int lines, int inputs, int k) {
      check_both_fills(q, laid_out(variant, like.b.is_quantized() ? like.sized(inputs, lines, k)
                                                                  : like.sized(lines, inputs, k)));
    };
    detail::state_of(q).force({.loop = &loop, .tile = tile, .splits = 1});
    for (const int change : {0, -1, 1})
      check_size(product, tile.m + change, std::max(tile.n + change, 1), 2 * tile.k + change * least_step);
    check_size(product, 3, 3, least_step);
    check_size(product, 4 * tile.m + 19, tile.n, 2176);
    detail::state_of(q).force({.loop = &loop, .tile = tile, .split_tiles = 3, .splits = 3});
    product_case batch = product;
    batch.batch = 2;
    batch.alpha_is = given::per_item_on_host;
    check_size(batch, 2 * tile.m - 1, tile.n, 15 * tile.k - 16);
  }
}

}  // namespace

TEMPLATE_TEST_CASE_SIG("every 8-bit wgmma tile", "[narrow]", ((int Share), Share), 0, 1, 2, 3, 4, 5, 6, 7,
                       8) {
  queue q = make_queue();
  if (!has_loop(q, detail::wgmma_loop)) SKIP("no Hopper GPU");
  const product_case products[]{
      {{i8}, {i8}, s32},
      {{i8, scaling::per_row}, {i8, scaling::per_column}, f16},
      {.a = {e4m3, scaling::on_device}, .b = {e4m3, scaling::on_host}, .output = bf16, .beta = 0},
      {.a = {e5m2, scaling::per_row},
       .b = {e4m3, scaling::per_column},
       .bias = bias_axis::per_row,
       .activation = gblas::activation::relu,
       .has_formula = true},
      {in_blocks(e4m3, 128, 128), in_blocks(e4m3, 128, 1), bf16},
      {in_blocks(e4m3, 1, 128), in_blocks(e5m2, 128, 128), f32},
      {.a = {i8}, .b = {i8}, .output = s32, .alpha = 0.5, .beta = 0},
      {.a = {e5m2}, .b = {e5m2}, .output = f16, .c = {gblas::layout::row_major}},
      {{i8, scaling::per_row}, in_blocks(i8, 128, 1), f32}};
  constexpr int variants[]{0, 4, 0, 1, 0, 6, 3, 0, 0};
  check_wide_tiles(q, detail::wgmma_loop, products[Share], variants[Share]);
}

TEMPLATE_TEST_CASE_SIG("every int8 mma tile", "[narrow]", ((int Share), Share), 0, 1, 2) {
  queue q = make_queue();
  if (!has_loop(q, detail::mma_loop)) SKIP("no NVIDIA GPU from 8.0 on");
  if (Share == 0) check_wide_tiles(q, detail::mma_loop, {{i8}, {i8}, s32}, 0);
  if (Share == 1)
    check_wide_tiles(q, detail::mma_loop, {{i8, scaling::per_row}, {i8, scaling::per_column}, f16}, 7);
  if (Share != 2) return;
  // As compute capability 8.0 runs them, and the factors that it first expands.
  detail::state_of(q).facts.compute_capability = 80;
  detail::state_of(q).facts.has_clusters = false;
  check_wide_tiles(q, detail::mma_loop, {{i8}, {i8}, s32}, 5);
  detail::state_of(q).force({.loop = &detail::mma_loop});
  for (product_case product :
       {product_case{weights_as_a(q4, 32), {f16}, f16}, {{e4m3, scaling::per_row}, {e5m2}, bf16}}) {
    product.must_use = &detail::mma_loop;
    check_both_fills(q, laid_out(0, product.sized(300, 210, 700)));
  }
}

TEMPLATE_TEST_CASE_SIG("every fp8 mma tile", "[narrow]", ((int Share), Share), 0, 1) {
  queue q = make_queue();
  if (!offers(detail::mma_loop, detail::in_format(e4m3, {.k = 1}), detail::state_of(q).facts))
    SKIP("no NVIDIA GPU from 8.9 on");
  if (Share == 0)
    check_wide_tiles(q, detail::mma_loop, {{e4m3, scaling::on_device}, {e5m2, scaling::per_column}, bf16}, 0);
  if (Share == 1) check_wide_tiles(q, detail::mma_loop, {{e5m2}, {e4m3}, f32}, 5);
}

TEMPLATE_TEST_CASE_SIG("every tile of thin_mma", "[narrow]", ((int Share), Share), 0, 1, 2, 3, 4) {
  queue q = make_queue();
  if (!has_loop(q, detail::thin_mma_loop)) SKIP("no NVIDIA GPU from 8.0 on");
  const product_case products[]{
      {weights_as_a(q4, 128), {f16}, f16},
      {{bf16}, weights_as_b(q4, 32), f32},
      {weights_as_a(q8, 64), {f32}, f32},
      {.a = {i8, scaling::per_row}, .b = {bf16}, .output = bf16, .bias = bias_axis::per_row},
      {in_blocks(e5m2, 128, 128), {f16}, f32}};
  check_thin_tiles(q, detail::thin_mma_loop, tiles_for(q, detail::thin_mma_loop, products[Share]),
                   products[Share], Share == 3 ? 2 : 0);
}

TEMPLATE_TEST_CASE_SIG("thin_mma folds few inputs", "[narrow]", ((int Share), Share), 0, 1, 2, 3, 4, 5, 6) {
  queue q = make_queue();
  if (!has_loop(q, detail::thin_mma_loop)) SKIP("no NVIDIA GPU from 8.0 on");
  const factor_case weights[]{weights_as_a(q4, 32),   weights_as_a(q4, 64),  weights_as_a(q4, 256),
                              weights_as_a(q8, 32),   weights_as_a(q8, 128), {i8, scaling::per_row},
                              in_blocks(e5m2, 1, 128)};
  const gemm_tile usual = detail::thin_mma::usual_tiles[Share % 2 == 0 ? 0 : 3].tile;
  // Four folds, and two with and without pieces.
  for (const auto& [format, inputs] : {std::pair{Share % 2 == 0 ? f16 : bf16, 2}, {f16, 4}, {f32, 1}}) {
    gemm_tile tile = usual;
    tile.n = tile.item_n = inputs;
    check_thin_tiles(q, detail::thin_mma_loop, {&tile, 1}, {weights[Share], {format}, f32}, 0);
  }
}

TEMPLATE_TEST_CASE_SIG("every tile of thin_wgmma", "[narrow]", ((int Share), Share), 0, 1, 2, 3, 4, 5, 6, 7) {
  queue q = make_queue();
  const main_loop& loop = detail::thin_wgmma_loop;
  if (!has_loop(q, loop)) SKIP("no Hopper GPU");
  // Each group then takes several tiles in turn.
  detail::state_of(q).facts.compute_units = 2;
  const element_format weights = Share < 4 ? q4 : q8;
  const int group = 32 << Share % 4;
  const element_format inputs = Share % 3 == 1 ? bf16 : f16;
  const bool is_turned = Share % 2 != Share / 4;
  product_case product = is_turned ? product_case{{inputs}, weights_as_b(weights, group)}
                                   : product_case{weights_as_a(weights, group), {inputs}};
  product.output = Share % 4 == 1 || Share == 6 ? f32 : inputs;
  product.beta = Share % 4 == 2 ? 0 : 2;
  if (Share % 4 == 3) product.bias = is_turned ? bias_axis::per_column : bias_axis::per_row;
  product.has_formula = Share == 7;
  // A step of 0 or a list of inputs is no tensor.
  (is_turned ? product.a : product.b).how.spacing = static_cast<spacing>(Share / 2);

  std::vector<gemm_tile> tiles;
  for (gemm_tile tile : tiles_for(q, loop, product)) {
    for (tile.n = 16; tile.n <= 128; tile.n *= 2) {
      if (loop.suits(tile, {}, {}, {}, true)) tiles.push_back(tile);
    }
  }
  check_thin_tiles(q, loop, tiles, product, Share == 0 ? 7 : Share == 3 ? 4 : Share == 5 ? 3 : 0);
}

TEMPLATE_TEST_CASE_SIG("every tile of thin", "[narrow]", ((int Share), Share), 0, 1, 2) {
  queue q = queue_in_gpu_shapes();
  const product_case products[]{
      {{f32}, weights_as_b(q4, 64), f32}, {{i8}, {i8}, s32}, {in_blocks(e4m3, 128, 128), {bf16}, bf16}};
  const std::vector<gemm_tile> tiles = tiles_for(q, detail::thin_loop, products[Share]);
  const std::span<const gemm_tile> taken{tiles};
  check_thin_tiles(q, detail::thin_loop, is_thorough(q) ? taken : taken.subspan(2 * Share + 1, 1),
                   products[Share], Share == 2 ? 2 : 0);
  // Weights that lie across k keep the planner's tile.
  if (Share == 1) check_thin_tiles(q, detail::thin_loop, taken.first(1), {{f16}, {f32}, f16}, 5);
}

TEST_CASE("8-bit factors are packed in groups of any size", "[narrow]") {
  for (const int group_size : {4, 8}) {
    queue q = queue_in_gpu_shapes();
    detail::queue_state& state = detail::state_of(q);
    state.group_limit(gblas::kernel_family::gemm, i8) = group_size;
    state.force({.loop = &detail::tiled_loop,
                 .tile = {8, 8, 8, 4, 4},
                 .splits = 1,
                 .packs_a = true,
                 .packs_b = true});
    check_product(q, laid_out(0, product_case{{i8}, {i8}, s32}.sized(37, 21, 100)));
  }
}

}  // namespace test::narrow
