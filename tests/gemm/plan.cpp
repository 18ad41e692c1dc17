// The planner is pure, so it is tested on devices that are not here.

#include <random>

#include "gblas/drivers/gemm/plan.hpp"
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

device_facts cpu(int cores) { return {.is_cpu = true, .compute_units = cores, .float_vector_width = 16}; }

int64_t units_of(const gemm_problem& problem, const gemm_plan& plan) {
  return tiles_per_item(problem, plan.tile) * problem.batch + plan.split_tiles * (plan.splits - 1);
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
                           cpu(2),
                           cpu(64),
                           nvidia(90),
                           nvidia(86)};
  for (std::size_t round = 0; round < 6000; ++round) {
    const device_facts& device = devices[round % devices.size()];
    const auto kind = static_cast<element_kind>(engine() % 6);
    const gemm_problem problem{kind,
                               kind,
                               size(16),
                               size(16),
                               size(24),
                               round % 5 == 0 ? size(12) : 1,
                               {engine() % 2 == 0},
                               {engine() % 2 == 0, engine() % 2 == 0 ? 16 : facts_of(kind).bytes},
                               static_cast<gblas::math>(kind == element_kind::f32 ? engine() % 3 : 0)};
    const int64_t limit = engine() % 2 == 0 ? gibibyte : 1 << 20;
    const gemm_plan plan = plan_gemm(problem, device, limit);
    INFO(describe(problem, plan));
    int64_t scratch = scratch_bytes(problem, plan, device);
    if (device.is_cpu) {
      scratch += cpu_workspace_bytes(plan.tile, facts_of(kind));
    } else if (plan.path == gemm_path::tiled) {
      REQUIRE(fits(plan.tile, facts_of(kind), device));
    }
    REQUIRE(scratch <= limit);
    REQUIRE(plan.split_tiles <= tiles_per_item(problem, plan.tile) * problem.batch);
    if (plan.split_tiles > 0) REQUIRE(ceil_div(problem.k, plan.split_depth) == plan.splits);
    if (limit == gibibyte) REQUIRE(excess_depth(problem, plan) == 1);
  }
}

TEST_CASE("the plan follows the product's shape", "[plan]") {
  const gemm_plan square = plan_gemm({.m = 8192, .n = 8192, .k = 8192}, large_gpu(), gibibyte);
  CHECK(square.tile.m * square.tile.n >= 128 * 128);
  CHECK(plan_gemm({.m = 7680, .n = 4, .k = 2560}, large_gpu(), gibibyte).tile.n <= 8);
  CHECK(plan_gemm({.m = 4, .n = 7680, .k = 2560}, large_gpu(), gibibyte).tile.m <= 8);

  const gemm_problem long_sum{.m = 64, .n = 64, .k = 65536};
  CHECK(units_of(long_sum, plan_gemm(long_sum, large_gpu(), gibibyte)) >= 100);
  CHECK(units_of(long_sum, plan_gemm(long_sum, cpu(16), gibibyte)) == 16);
}

TEST_CASE("a tile that the routine uses anyway wins only if it is nearly the best", "[plan]") {
  const auto tile = [](int64_t side, const gemm_tile& familiar) {
    return plan_gemm({.m = side, .n = 4096, .k = side, .familiar = familiar}, large_gpu(), gibibyte).tile;
  };
  const gemm_tile larger = tile(512, {});
  REQUIRE_FALSE(tile(256, {}) == larger);
  CHECK(tile(256, larger) == larger);
  CHECK(tile(16, larger) == tile(16, {}));
}

TEST_CASE("each card gets the tensor cores that are faster on it, and only on request for float", "[plan]") {
  const auto path = [](int capability, element_kind kind, gblas::math mode = gblas::math::standard) {
    return plan_gemm({.input = kind, .output = kind, .m = 4096, .n = 4096, .k = 4096, .math = mode},
                     nvidia(capability), gibibyte)
        .path;
  };
  CHECK(path(90, element_kind::bf16) == gemm_path::wgmma);
  CHECK(path(89, element_kind::f16) == gemm_path::mma);
  CHECK(path(120, element_kind::f16) == gemm_path::mma);
  CHECK(path(75, element_kind::f16) == gemm_path::tiled);
  CHECK(path(80, element_kind::c64) == gemm_path::mma);
  CHECK(path(86, element_kind::f64) == gemm_path::tiled);
  CHECK(path(90, element_kind::f32) == gemm_path::tiled);
  CHECK(path(90, element_kind::f32, gblas::math::split) == gemm_path::wgmma);
  CHECK(plan_gemm({.m = 4096, .n = 8, .k = 4096, .math = gblas::math::split}, nvidia(90), gibibyte).path ==
        gemm_path::tiled);
}

TEST_CASE("pieces that pass the scratch limit halve the product", "[plan]") {
  const auto halves = [](int64_t m, int64_t n, int64_t k) {
    return plan_gemm({.m = m, .n = n, .k = k, .math = gblas::math::split}, nvidia(90), gibibyte).halves;
  };
  CHECK(halves(8192, 8192, 8192) == halving::none);
  CHECK(halves(32768, 8192, 8192) == halving::rows);
  CHECK(halves(8192, 32768, 8192) == halving::columns);
  CHECK(halves(8192, 8192, 1 << 20) == halving::none);
}

TEST_CASE("only Hopper's tiles may take all of the local memory that it reports", "[plan]") {
  for (const int capability : {80, 86, 89, 120}) {
    for (const element_kind kind : {element_kind::f16, element_kind::f64, element_kind::c64}) {
      for (int64_t side = 64; side <= 8192; side *= 2) {
        const gemm_plan plan = plan_gemm({.input = kind, .output = kind, .m = side, .n = side, .k = side},
                                         nvidia(capability), gibibyte);
        const gemm_tile& tile = plan.tile;
        CHECK((tile.m + tile.n) * tile.k * tile.stages * facts_of(kind).bytes < 48 << 10);
        if (side >= 4096 && kind == element_kind::f16) CHECK(tile.m * tile.n >= 128 * 128);
      }
    }
  }
}

TEST_CASE("a device that no tile fits is refused by name", "[plan]") {
  CHECK(test::thrown<gblas::unsupported>([] {
          plan_gemm({.m = 9, .n = 9, .k = 9}, gpu(vendor::other, 1, 8, 64), gibibyte);
        }) == "gemm: no tile fits a GPU, which has work-groups of 8 and 64 bytes of local memory");
}
