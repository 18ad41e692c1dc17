// The planner is pure, so it is tested on devices that are not here.

#include <random>

#include "gblas/drivers/gemm/plan.hpp"
#include "gblas/runtime/plan_cache.hpp"
#include "gblas/runtime/tuning_rules.hpp"
#include "support/catch.hpp"

using namespace gblas::detail;

namespace {

constexpr int64_t gibibyte = 1 << 30;

device_facts gpu(vendor maker, int units, int group_size, int64_t local_bytes) {
  return {.name = "a GPU",
          .vendor = maker,
          .compute_units = units,
          .max_group_size = group_size,
          .local_bytes = local_bytes};
}

device_facts large_gpu() { return gpu(vendor::nvidia, 132, 1024, 48 << 10); }

device_facts nvidia(int capability) {
  device_facts device = large_gpu();
  device.compute_capability = capability;
  return device;
}

device_facts cpu_with(int cores) {
  return {.is_cpu = true, .compute_units = cores, .float_vector_width = 16};
}

device_facts hopper_under_cuda() {
  device_facts card = nvidia(90);
  card.has_clusters = card.overlaps_launches = true;
  return card;
}

gemm_plan plan_within(gemm_problem problem, const device_facts& device, int64_t room = gibibyte) {
  problem.room = room;
  return plan_gemm(problem, device);
}

int64_t units_of(const gemm_problem& problem, const gemm_plan& plan) {
  return tiles_per_item(problem, plan) * problem.batch + plan.split_tiles * (plan.splits - 1);
}

}  // namespace

TEST_CASE("every plan covers k and keeps within the device and the scratch limit", "[plan]") {
  std::mt19937 engine{3};
  const auto size = [&](unsigned bits) {
    return static_cast<int64_t>(1 + engine() % (2U << engine() % bits));
  };
  const std::array devices{large_gpu(),
                           gpu(vendor::amd, 60, 256, 64 << 10),
                           gpu(vendor::intel, 96, 256, 64 << 10),
                           gpu(vendor::other, 4, 64, 16 << 10),
                           cpu_with(2),
                           cpu_with(64),
                           nvidia(90),
                           nvidia(86),
                           hopper_under_cuda()};
  for (std::size_t round = 0; round < 6750; ++round) {
    const device_facts& device = devices[round % devices.size()];
    const auto format = static_cast<element_format>(engine() % 6);
    const gemm_problem problem = in_format(
        format, {.m = size(16),
                 .n = size(16),
                 .k = size(24),
                 .batch = round % 5 == 0 ? size(12) : 1,
                 .a = {engine() % 2 == 0},
                 .b = {engine() % 2 == 0, engine() % 2 == 0 ? 16 : facts_of(format).bytes},
                 .math = static_cast<gblas::math>(format == element_format::f32 ? engine() % 3 : 0)});
    const int64_t limit = engine() % 2 == 0 ? gibibyte : 1 << 20;
    const gemm_plan plan = plan_within(problem, device, limit);
    INFO(describe(problem, plan));
    if (plan.loop == &tiled_loop) REQUIRE(tiled::fits(plan.tile, facts_of(format), device));
    REQUIRE(scratch_bytes(problem, plan, device) <= limit);
    REQUIRE(plan.split_tiles <= tiles_per_item(problem, plan) * problem.batch);
    if (plan.split_tiles > 0) REQUIRE(ceil_div(problem.k, plan.split_depth) == plan.splits);
    if (plan.shares != sharing::none) REQUIRE((device.has_clusters && units_of(problem, plan) % 2 == 0));
    if (limit == gibibyte) REQUIRE(excess_depth(problem, plan) == 1);
  }
}

TEST_CASE("groups pair up over a factor whose lines straddle the cache's, under CUDA alone", "[plan]") {
  gemm_problem problem =
      in_format(element_format::f16, {.m = 2712, .n = 1424, .k = 5880, .a = {true}, .b = {true}});
  CHECK(plan_within(problem, hopper_under_cuda()).shares == sharing::none);
  problem.a.cache_alignment = 16;
  CHECK(plan_within(problem, hopper_under_cuda()).shares == sharing::a);
  CHECK(plan_within(problem, nvidia(90)).shares == sharing::none);
}

TEST_CASE("the plan follows the product's shape", "[plan]") {
  const gemm_plan square = plan_within({.m = 8192, .n = 8192, .k = 8192}, large_gpu());
  CHECK(square.tile.m * square.tile.n >= 128 * 128);
  CHECK(plan_within({.m = 7680, .n = 4, .k = 2560}, large_gpu()).tile.n <= 8);
  CHECK(plan_within({.m = 4, .n = 7680, .k = 2560}, large_gpu()).tile.m <= 8);

  const gemm_problem long_sum{.m = 64, .n = 64, .k = 65536};
  CHECK(units_of(long_sum, plan_within(long_sum, large_gpu())) >= 100);
  CHECK(units_of(long_sum, plan_within(long_sum, cpu_with(16))) == 16);
}

TEST_CASE("a tile that the routine uses anyway wins only if it is nearly the best", "[plan]") {
  const auto tile = [](int64_t side, const gemm_tile& familiar) {
    return plan_within({.m = side, .n = 4096, .k = side, .familiar = familiar}, large_gpu()).tile;
  };
  int spared = 0;
  for (int64_t side = 32; side <= 2048; side *= 2) {
    const gemm_tile larger = tile(2 * side, {});
    spared += tile(side, {}) != larger && tile(side, larger) == larger ? 1 : 0;
  }
  CHECK(spared > 0);
  CHECK(tile(16, tile(4096, {})) == tile(16, {}));
}

TEST_CASE("each card gets the tensor cores that are faster on it, and only on request for float", "[plan]") {
  const auto loop = [](int capability, element_format format, gblas::math mode = gblas::math::standard) {
    return plan_within(in_format(format, {.m = 4096, .n = 4096, .k = 4096, .math = mode}), nvidia(capability))
        .loop;
  };
  CHECK(loop(90, element_format::bf16) == &wgmma_loop);
  CHECK(loop(89, element_format::f16) == &mma_loop);
  CHECK(loop(120, element_format::f16) == &mma_loop);
  CHECK(loop(75, element_format::f16) == &tiled_loop);
  CHECK(loop(80, element_format::c64) == &mma_loop);
  CHECK(loop(86, element_format::f64) == &tiled_loop);
  CHECK(loop(90, element_format::f32) == &tiled_loop);
  CHECK(loop(86, element_format::c32) == &fma_loop);
  CHECK(loop(75, element_format::c32) == &tiled_loop);
  CHECK(loop(90, element_format::f32, gblas::math::split) == &wgmma_loop);
  CHECK(plan_within({.m = 4096, .n = 8, .k = 4096, .math = gblas::math::split}, nvidia(90)).loop ==
        &fma_loop);
}

TEST_CASE("floats are summed in double only on cards whose double is as fast", "[plan]") {
  const auto loop = [](const char* name, element_format format) {
    device_facts card = nvidia(90);
    card.name = name;
    return plan_within(in_format(format, {.m = 2001, .n = 3001, .k = 1001, .a = {.alignment = 8}}), card)
        .loop;
  };
  for (const element_format format : {element_format::f32, element_format::c32}) {
    for (const char* name : {"NVIDIA H100 80GB HBM3", "NVIDIA H200 NVL", "NVIDIA GH200 480GB"})
      CHECK(loop(name, format) == &dmma_loop);
    for (const char* name : {"NVIDIA H800", "NVIDIA H20", "NVIDIA H20-3e"})
      CHECK(loop(name, format) == &fma_loop);
  }
}

TEST_CASE("half squares that the largest tile divides get it", "[plan]") {
  for (const int64_t side : {2048, 4096}) {
    const gemm_problem square = in_format(element_format::f16, {.m = side, .n = side, .k = side});
    CHECK(plan_within(square, nvidia(90)).tile.m == 256);
  }
}

TEST_CASE("products that take turns are each planned once", "[plan]") {
  plan_cache cache;
  int planned = 0;
  for (int turn = 0; turn < 3; ++turn) {
    for (int64_t side = 1; side <= 30; ++side) {
      // The hash does not tell these two apart.
      for (const int alignment : {4, 16}) {
        const auto planner = [&] { return gemm_plan{.loop = &tiled_loop, .splits = ++planned}; };
        const gemm_plan& plan =
            cache.get({.m = side * side, .n = 64, .k = 7 * side, .a = {.alignment = alignment}}, planner);
        CHECK(plan.splits == 2 * side - (alignment == 4 ? 1 : 0));
      }
    }
  }
  CHECK(planned == 60);
}

TEST_CASE("a factor is packed only where the product repays the copy", "[plan]") {
  const auto odd = [](element_format format, int64_t m, int64_t n, int64_t k) {
    const int bytes = facts_of(format).bytes;
    const factor_layout factor{.alignment = bytes, .cache_alignment = bytes};
    return plan_within(in_format(format, {.m = m, .n = n, .k = k, .a = factor, .b = factor}), nvidia(90));
  };
  for (const gemm_plan& plan :
       {odd(element_format::f16, 3905, 637, 31), odd(element_format::f16, 8191, 9, 4095),
        odd(element_format::f64, 5059, 155, 1863), odd(element_format::f32, 4095, 4095, 4095)})
    CHECK_FALSE((plan.packs_a || plan.packs_b));
  const gemm_plan large = odd(element_format::f16, 4095, 4095, 4095);
  CHECK((large.loop == &wgmma_loop && large.packs_a && large.packs_b));
}

TEST_CASE("the matrix units' tiles that tuning files of version 1 may name are still taken", "[plan]") {
  using enum element_format;
  const auto check = [](const main_loop& loop, element_format format,
                        std::initializer_list<gemm_tile> tiles) {
    for (const gemm_tile& tile : tiles) {
      tuning_entry entry = default_entry(gblas::kernel_family::gemm, format, nvidia(90));
      entry.values.take(loop, tile);
      CHECK_NOTHROW(check_entry(entry, nvidia(90)));
      const gemm_problem problem = in_format(format, {.m = 999, .n = 999, .k = 999});
      CHECK(plan_gemm(problem, nvidia(90), wish_of(entry.values)).tile == tile);
    }
  };
  check(wgmma_loop, f16,
        {{256, 128, 64, 256, 16, 1, 0, 4},
         {192, 192, 64, 192, 16, 1, 0, 4},
         {192, 128, 64, 192, 16, 1, 0, 5},
         {128, 192, 64, 128, 16, 1, 0, 5},
         {128, 128, 64, 128, 16, 1, 0, 6},
         {64, 128, 64, 64, 16, 1, 0, 8},
         {128, 64, 64, 128, 16, 1, 0, 8},
         {64, 64, 64, 64, 16, 1, 0, 12}});
  check(mma_loop, bf16,
        {{128, 128, 32, 64, 64, 1, 0, 3},
         {128, 128, 32, 64, 64, 1, 0, 2},
         {128, 64, 64, 64, 32, 1, 168, 2},
         {128, 64, 32, 64, 32, 1, 168, 2},
         {64, 64, 64, 32, 32, 1, 0, 3},
         {64, 64, 64, 32, 32, 1, 0, 2},
         {64, 16, 128, 16, 16, 1, 0, 2}});
  check(mma_loop, f64,
        {{128, 64, 16, 64, 32, 1, 0, 2},
         {64, 64, 16, 32, 32, 1, 168, 3},
         {64, 64, 16, 32, 32, 1, 168, 2},
         {32, 32, 16, 16, 16, 1, 0, 3}});
  check(mma_loop, c64,
        {{64, 64, 8, 32, 32, 1, 0, 3},
         {64, 64, 8, 32, 32, 1, 0, 2},
         {64, 32, 8, 32, 16, 1, 168, 4},
         {64, 32, 8, 32, 16, 1, 168, 3},
         {32, 32, 8, 16, 16, 1, 0, 3}});
}

TEST_CASE("pieces that pass the scratch limit halve the product", "[plan]") {
  const auto halves = [](int64_t m, int64_t n, int64_t k) {
    return plan_within({.m = m, .n = n, .k = k, .math = gblas::math::split}, nvidia(90)).halves;
  };
  CHECK(halves(8192, 8192, 8192) == halving::none);
  CHECK(halves(32768, 8192, 8192) == halving::rows);
  CHECK(halves(8192, 32768, 8192) == halving::columns);
  CHECK(halves(8192, 8192, 1 << 20) == halving::none);
}

TEST_CASE("only Hopper's tiles may take all of the local memory that it reports", "[plan]") {
  for (const int capability : {80, 86, 89, 120}) {
    for (const element_format format : {element_format::f16, element_format::f64, element_format::c64}) {
      for (int64_t side = 64; side <= 8192; side *= 2) {
        const gemm_plan plan =
            plan_within(in_format(format, {.m = side, .n = side, .k = side}), nvidia(capability));
        const gemm_tile& tile = plan.tile;
        CHECK((tile.m + tile.n) * tile.k * tile.stages * facts_of(format).bytes < 48 << 10);
        if (side >= 4096 && format == element_format::f16) CHECK(tile.m * tile.n >= 128 * 128);
      }
    }
  }
}

TEST_CASE("a device that no tile fits is refused by name", "[plan]") {
  CHECK(test::thrown<gblas::unsupported>([] {
          plan_within({.m = 9, .n = 9, .k = 9}, gpu(vendor::other, 1, 8, 64));
        }) == "gemm: no tile fits a GPU, which has work-groups of 8 and 64 bytes of local memory");
}
