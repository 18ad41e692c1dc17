// The planner is pure, so it is tested on devices that are not here.

#include <random>

#include "gblas/drivers/gemm_plan.hpp"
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
                           cpu(64)};
  for (std::size_t round = 0; round < 6000; ++round) {
    const device_facts& device = devices[round % devices.size()];
    const auto kind = static_cast<element_kind>(engine() % 6);
    const gemm_problem problem{kind,
                               kind,
                               size(16),
                               size(16),
                               size(20),
                               round % 5 == 0 ? size(12) : 1,
                               {engine() % 2 == 0},
                               {engine() % 2 == 0}};
    const int64_t limit = engine() % 2 == 0 ? gibibyte : 1 << 20;
    const gemm_plan plan = plan_gemm(problem, device, limit);
    INFO(describe(problem, plan));
    int64_t scratch = scratch_bytes(problem, plan);
    if (device.is_cpu) {
      scratch += cpu_workspace_bytes(plan.tile, facts_of(kind));
    } else {
      REQUIRE(fits(plan.tile, facts_of(kind), device));
    }
    REQUIRE(scratch <= limit);
    REQUIRE(plan.split_tiles <= tiles_per_item(problem, plan.tile) * problem.batch);
    if (plan.split_tiles > 0) REQUIRE(ceil_div(problem.k, plan.split_depth) == plan.splits);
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

TEST_CASE("a device that no tile fits is refused by name", "[plan]") {
  CHECK(test::thrown<gblas::unsupported>([] {
          plan_gemm({.m = 9, .n = 9, .k = 9}, gpu(vendor::other, 1, 8, 64), gibibyte);
        }) == "gemm: no tile fits a GPU, which has work-groups of 8 and 64 bytes of local memory");
}
