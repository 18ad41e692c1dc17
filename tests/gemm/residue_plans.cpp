// Where math::split takes residues, on devices that are not here.

#include <numeric>
#include <random>

#include "gblas/drivers/gemm/plan_residues.hpp"
#include "support/catch.hpp"
#include "support/described_devices.hpp"
#include "support/paper_device.hpp"

using namespace gblas::detail;

namespace {

device_facts card_named(const char* name, int capability) {
  device_facts card = test::paper_nvidia_gpu(capability);
  card.name = name;
  return card;
}

residue_plan residues_for(element_format format, int64_t side, int64_t k, const device_facts& device) {
  const gemm_problem problem =
      in_format(format, {.m = side, .n = side, .k = k, .math = gblas::math::split, .room = 1 << 30});
  return plan_residues(problem, plan_gemm(problem, device), device);
}

}  // namespace

TEST_CASE("the moduli are coprime, and -1 is a square of the complex ones", "[residues][plan]") {
  for (const element_format format : {element_format::f64, element_format::c64}) {
    const std::span<const int> moduli = moduli_of(facts_of(format));
    CHECK(std::ssize(moduli) <= static_cast<int>(residue_constant::most_moduli));
    for (const int modulus : moduli) {
      INFO(modulus);
      CHECK(std::ranges::count_if(moduli, [&](int other) { return std::gcd(modulus, other) > 1; }) == 1);
      int root = 1;
      while (root < modulus && (root * root + 1) % modulus != 0) ++root;
      CHECK((format == element_format::f64 ? modulus <= 256 : modulus % 2 == 1 && root < modulus));
    }
  }
}

TEST_CASE("residues are planned only where a device's rates make them faster", "[residues][plan]") {
  using enum element_format;
  const auto takes = [](element_format format, int64_t side, int64_t k, const device_facts& device) {
    return residues_for(format, side, k, device).most_moduli > usual_moduli(facts_of(format));
  };
  const device_facts h100 = card_named("NVIDIA H100", 90), gaming = card_named("NVIDIA GeForce RTX 4090", 89);
  for (const element_format format : {f32, f64, c32, c64}) {
    CHECK(takes(format, 8192, 8192, h100));
    CHECK(takes(format, 16384, 65536, h100));
    CHECK_FALSE(takes(format, 512, 512, h100));
    CHECK_FALSE(takes(format, 8192, 64, h100));
    device_facts portable = gaming;
    portable.allows_vendor_loops = false;
    for (const device_facts& device :
         {portable, card_named("NVIDIA T4", 75), facts_from(test::described("rdna3").answers)})
      CHECK_FALSE(takes(format, 8192, 8192, device));
  }
  CHECK_FALSE(takes(f64, 1024, 1024, h100));
  CHECK(takes(f64, 1024, 1024, gaming));
  CHECK(takes(f64, 1024, 1024, card_named("NVIDIA H20", 90)));
  // Where the plain kernel is far slower, the guard may take every modulus.
  CHECK(residues_for(f64, 8192, 8192, gaming).most_moduli == 20);
  CHECK(takes(f32, 8192, 8192, card_named("NVIDIA A100", 80)));
  CHECK_FALSE(takes(f64, 8192, 8192, card_named("NVIDIA A100", 80)));
  CHECK_FALSE(takes(f32, 8192, 8192, gaming));
}

TEST_CASE("every plan of residues keeps to the scratch limit and to exact sums", "[residues][plan]") {
  std::mt19937 engine{23};
  const auto size = [&](unsigned bits) {
    return static_cast<int64_t>(1 + engine() % (2U << engine() % bits));
  };
  const device_facts card = card_named("NVIDIA H100", 90);
  int planned = 0;
  for (int turn = 0; turn < 2000; ++turn) {
    gemm_problem problem = in_format(static_cast<element_format>(turn % 4),
                                     {.m = size(16),
                                      .n = size(16),
                                      .k = size(20),
                                      .batch = turn % 5 == 0 ? size(10) : 1,
                                      .math = gblas::math::split,
                                      .room = int64_t{1} << (20 + engine() % 11),
                                      .finishing = turn % 7 == 0 ? finishing::fused : finishing::general});
    if (turn % 3 == 0) {
      problem.n = problem.m;
      problem.form = output_form::lower;
    }
    INFO(turn << ": " << problem.m << "x" << problem.n << "x" << problem.k << ", batch " << problem.batch);
    const residue_plan plan =
        plan_residues(problem, plan_gemm(problem, card), card, {.takes_residues = true});
    if (plan.most_moduli == 0) continue;
    ++planned;
    REQUIRE(residue_scratch{problem, plan}.end <= problem.room);
    REQUIRE(round_up(plan.depth, plane_alignment) <= warps::deepest_exact_sum);
    REQUIRE((plan.depth == problem.k || problem.finishing != finishing::fused));
    REQUIRE((plan.rows == problem.m || plan.rows % 8 == 0));
    REQUIRE((plan.cols == plan.rows || !is_triangle(problem.form)));
    REQUIRE((plan.items == 1 || (plan.rows == problem.m && plan.cols == problem.n)));
  }
  CHECK(planned > 1500);
}
