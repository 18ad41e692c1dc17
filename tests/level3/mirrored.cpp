// Products that read a symmetric factor from its stored triangle.

#include <gblas/drivers/gemm/mirrored_product.hpp>
#include <gblas/gblas.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/level3_cases.hpp"
#include "support/paper_device.hpp"

using namespace gblas;
using detail::element_format;

namespace {

detail::gemm_plan plan_on_hopper(const detail::gemm_problem& problem) {
  detail::device_facts card = test::paper_nvidia_gpu(90);
  card.name = "NVIDIA H100";
  return plan_mirrored(problem, plan_gemm(problem, card), card);
}

}  // namespace

TEST_CASE("a mirrored plan splits every tile, within the scratch limit", "[level3][plan]") {
  std::mt19937 engine{11};
  int mirrored = 0;
  for (int round = 0; round < 400; ++round) {
    const auto order = static_cast<std::int64_t>(1 + engine() % 9000);
    const auto others = static_cast<std::int64_t>(2 + engine() % 200);
    const bool is_a = engine() % 2 == 0;
    const detail::gemm_problem problem =
        in_format(static_cast<element_format>(round % 4),
                  {.m = is_a ? order : others,
                   .n = is_a ? others : order,
                   .k = order,
                   .room = std::int64_t{1} << (20 + engine() % 10),
                   .mirrored = is_a ? detail::mirrored_factor::a : detail::mirrored_factor::b});
    const detail::gemm_plan plan = plan_on_hopper(problem);
    if (!plan.reads_mirror) continue;
    ++mirrored;
    CHECK(plan.loop->reads_mirrors(plan.tile, problem));
    CHECK(plan.split_tiles == tiles_per_item(problem, plan.tile));
    CHECK(plan.split_depth % plan.tile.k == 0);
    CHECK(plan.splits == detail::ceil_div(order, plan.split_depth) + 2);
    CHECK(partial_bytes(problem, plan) <= problem.room);
    CHECK(detail::diagonal_square_cells(order, mirrored_side(problem, plan.tile)) * problem.element().bytes <=
          problem.room);
  }
  CHECK(mirrored > 50);
}

TEST_CASE("only a narrow product reads a mirrored factor where it lies", "[level3][plan]") {
  const auto is_mirrored = [](element_format format, std::int64_t order, std::int64_t columns) {
    return plan_on_hopper(
               in_format(format,
                         {.m = order, .n = columns, .k = order, .mirrored = detail::mirrored_factor::a}))
        .reads_mirror;
  };
  CHECK(is_mirrored(element_format::f64, 5000, 40));
  CHECK_FALSE(is_mirrored(element_format::f64, 3000, 3000));
  CHECK_FALSE(is_mirrored(element_format::f64, 300, 40));
  CHECK_FALSE(is_mirrored(element_format::f16, 5000, 40));
}

TEMPLATE_TEST_CASE("a mirrored factor on each tile matches the reference", "[level3][tensor]", f32, c32, f64,
                   c64) {
  queue q = test::make_queue();
  detail::queue_state& state = detail::state_of(q);
  std::mt19937 engine{12};
  int tiles = 0;
  for (const detail::main_loop* loop : detail::main_loops) {
    if (loop->reads_mirrors == nullptr || !test::offers(q, loop, TestType::input)) continue;
    const detail::gemm_problem any = detail::in_format(TestType::input, {});
    for_each_main_tile(
        *loop, any, state.facts, {.loop = loop}, [&](const detail::gemm_plan& plan, const auto&) {
          if (!loop->reads_mirrors(plan.tile, any)) return;
          ++tiles;
          state.force({.loop = loop, .tile = plan.tile, .reads_mirror = true});
          for (int round = 0; round < 16; ++round) {
            const auto order = static_cast<std::int64_t>(round % 8 < 4 ? 384 : 130 + engine() % 300);
            test::check_symmetric_product({.q = q,
                                           .format = TestType::input,
                                           .largest = order,
                                           .engine = engine,
                                           .only_size = order,
                                           .columns = 2 + 5 * round},
                                          round % 4);
          }
          with_type(TestType::input, [&]<class T>(T) {
            matrix<T> a{q, 389, 389}, b{q, 389, 9}, c{q, 389, 9};
            // The whole squares, the last one, the parts and their sum. Expanding would take one copy.
            CHECK(test::launches_of(q, [&] { symm(q, 1, symmetric(a, uplo::lower), b, 0, c); }) == 4);
          });
        });
  }
  if (tiles == 0) SKIP("no NVIDIA GPU from 8.0 on");
}
