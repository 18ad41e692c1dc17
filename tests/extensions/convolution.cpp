#include <gblas/extensions.hpp>
#include <gblas/level1.hpp>

#include "support/check_output.hpp"
#include "support/device.hpp"
#include "support/level3_cases.hpp"
#include "support/types.hpp"

using namespace gblas;
using test::element_format;

TEMPLATE_TEST_CASE("im2col, col2im and convgemm match the reference", "[convolution]", ELEMENT_TYPES) {
  queue q = test::make_queue();
  check_each(q, TestType::input, test::check_window, test::window_routines, test::turns_for(q, 5, 10), 80);
}

TEMPLATE_TEST_CASE("each gathering tile matches the reference", "[convolution]", f32, f16, c32) {
  queue q = test::make_queue();
  const bool has_mma =
      TestType::input == element_format::f16 && test::offers(q, &detail::mma_loop, TestType::input);
  const detail::gemm_plan plan{.loop = has_mma ? &detail::mma_loop : &detail::tiled_loop};
  const detail::gemm_problem problem =
      detail::in_format(TestType::input, {.form = detail::output_form::images});
  std::mt19937 engine{2};
  for (const detail::tile_choice& choice : plan.loop->tiles(TestType::input, math::standard, problem.form)) {
    if (!suits(plan.loop->plan_for(choice.tile, problem), problem, detail::state_of(q).facts)) continue;
    // The largest take a CPU's compiler very long.
    if (detail::state_of(q).facts.is_cpu &&
        choice.tile.m * choice.tile.n > (TestType::input == element_format::f32 ? 4096 : 1024))
      continue;
    INFO(choice.tile.m << "x" << choice.tile.n << "x" << choice.tile.k);
    detail::state_of(q).force({.loop = plan.loop, .tile = choice.tile, .split_tiles = 2, .splits = 2});
    test::check_convolution({q, TestType::input, 0, engine}, 2,
                            {.batch = 3,
                             .channels = 23,
                             .height = 9,
                             .width = 14,
                             .filters = 131,
                             .filter_height = 3,
                             .filter_width = 2,
                             .pad_height = 1,
                             .pad_width = 2,
                             .stride_width = 2});
  }
}

TEMPLATE_TEST_CASE("small convolutions", "[.oclgrind]", f32, f16) {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  check_each(q, TestType::input, test::check_window, test::window_routines, 3, 24);
}

TEST_CASE("col2im is the adjoint of im2col", "[convolution]") {
  queue q = test::make_queue();
  for (const filter_mode mode : {filter_mode::cross_correlation, filter_mode::convolution}) {
    const convolution g{.batch = 2,
                        .channels = 3,
                        .height = 11,
                        .width = 8,
                        .filter_height = 3,
                        .filter_width = 2,
                        .pad_height = 2,
                        .stride_height = 2,
                        .dilation_width = 3,
                        .mode = mode};
    std::mt19937 engine{4};
    const test::test_vector x{q,  element_format::f32,          g.images_size(), 1,
                              {}, test::values::small_integers, engine};
    const test::test_vector y{
        q, element_format::f32, g.columns_size(), 1, {}, test::values::small_integers, engine};
    vector<float> columns{q, g.columns_size()}, images{q, g.images_size()};
    im2col(q, g, x.view<float>(), columns);
    fill(q, 0, images);
    col2im(q, g, y.view<float>(), images);
    CHECK(dot(q, columns, y.view<float>()) == dot(q, x.view<float>(), images));
    CHECK(asum(q, images) > 0);
  }
}

TEST_CASE("im2col takes an image larger than any work-group", "[convolution]") {
  queue q = test::make_queue();
  const convolution g{.channels = 32,
                      .height = 112,
                      .width = 112,
                      .filter_height = 3,
                      .filter_width = 3,
                      .pad_height = 1,
                      .pad_width = 1};
  CHECK(g.columns_size() == std::int64_t{288} * 12544);
  std::mt19937 engine{1};
  test::check_convolution({q, element_format::f32, 0, engine}, 0, g);
}

TEST_CASE("convgemm keeps to the scratch limit whatever the batch", "[convolution]") {
  queue q = test::make_queue();
  q.set_scratch_limit(1 << 20);
  std::mt19937 engine{1};
  // No loader gathers so wide a filter, so the columns are staged: many images at once, and then part of one.
  for (const auto& [batch, height] : {std::pair{300, 2}, {2, 500}})
    test::check_convolution(
        {q, element_format::f32, 0, engine}, 2,
        {.batch = batch, .channels = 2, .height = height, .width = 60, .filters = 3, .filter_width = 40});
  CHECK(detail::state_of(q).scratch.bytes() <= 1 << 20);
}

TEMPLATE_TEST_CASE("convgemm keeps to the scratch limit when one pixel's column is larger", "[convolution]",
                   f32, f16, c32) {
  queue q = test::make_queue();
  q.set_scratch_limit(1 << 20);
  std::mt19937 engine{1};
  // The taps go in whole channels, in whole rows, and in parts of a row.
  for (const auto& [channels, height, width] : {std::array{7001, 1, 40}, {3, 400, 230}, {2, 7, 19000}}) {
    test::check_convolution(
        {q, TestType::input, 0, engine}, 2,
        {.batch = 2,
         .channels = channels,
         .height = height,
         .width = width + 1,
         .filters = 2,
         .filter_height = height,
         .filter_width = width,
         .pad_height = 1,
         .mode = channels == 3 ? filter_mode::convolution : filter_mode::cross_correlation});
    CHECK(detail::state_of(q).scratch.bytes() <= 1 << 20);
  }
}

TEST_CASE("convolutions refuse an impossible geometry", "[convolution]") {
  queue q = test::make_queue();
  vector<float> x{q, 16}, y{q, 16};
  CHECK_INVALID(im2col(q, {.height = 4, .width = 4, .filter_width = 7, .pad_width = 1}, x, y),
                "im2col: the filter's width spans 7 but the padded image's is 6");
  CHECK_INVALID(col2im(q, {.height = 4, .width = 4, .stride_height = 0}, x, y),
                "col2im: stride_height is 0 but must be from 1 to 536870911");
  CHECK_INVALID(convgemm(q, {.height = 4, .width = 4, .dilation_width = 0}, x, x, y),
                "convgemm: dilation_width is 0 but must be from 1 to 536870911");
  CHECK_INVALID(convgemm(q, {.height = 4, .width = 4}, x, x, y),
                "convgemm: filters has 16 elements but the geometry needs 1");
  CHECK_INVALID(im2col(q, {.height = 4, .width = 4}, x, x), "im2col: the output columns overlaps images");
  CHECK_INVALID(im2col(q, {.height = 4, .width = 4}, reversed(x), y),
                "im2col: images has a stride of -1 but needs 1");
}
