// GPUs that are not here: how they are recognised, and their plans, run on the device that is.

#include "support/catch.hpp"
#include "support/gemm_edges.hpp"
#include "support/sandbox.hpp"
#include "support/streaming_cases.hpp"

using namespace gblas;
using detail::element_format;

namespace {

detail::device_facts facts_about(std::string_view short_name) {
  return facts_from(test::described(short_name).answers);
}

detail::architecture architecture_named(const char* name) {
  return facts_from(test::amd_gpu(name, 8, 8)).architecture;
}

std::string options_of(const detail::kernel_source& source, const detail::device_facts& device) {
  const detail::kernel_variant variant{&source};
  return build_options(variant, device).substr(build_options(variant).size());
}

}  // namespace

TEST_CASE("each described GPU is recognised", "[other_gpus]") {
  using enum detail::architecture;
  using maker = detail::vendor;
  const auto check = [](const char* name, maker vendor, detail::architecture architecture, int matrix_lanes) {
    INFO(name);
    const detail::device_facts facts = facts_about(name);
    CHECK(facts.vendor == vendor);
    CHECK(facts.architecture == architecture);
    CHECK(facts.intel_matrix_lanes == matrix_lanes);
  };
  check("rdna2", maker::amd, rdna2, 0);
  check("rdna3", maker::amd, rdna3, 0);
  check("rdna4", maker::amd, rdna4, 0);
  check("cdna2", maker::amd, cdna2, 0);
  check("cdna3", maker::amd, cdna3, 0);
  check("xe_lp", maker::intel, xe_lp, 0);
  check("xe_lpg", maker::intel, xe_hpg, 0);
  check("arc_a", maker::intel, xe_hpg, 8);
  check("arc_b", maker::intel, xe2, 16);
  check("pvc", maker::intel, xe_hpc, 16);
  check("mali", maker::arm, other, 0);
  check("adreno", maker::qualcomm, other, 0);
  CHECK(test::contains(test::thrown<invalid_argument>([] { test::described("vega"); }),
                       "no device is described as \"vega\"; there are rdna2 "));
}

TEST_CASE("only a vendor's own GPU driver gives an architecture", "[other_gpus]") {
  using enum detail::architecture;
  // AMD's driver for Windows leaves out the target's features.
  CHECK(architecture_named("gfx1035") == rdna2);
  CHECK(architecture_named("gfx1151") == rdna3);
  CHECK(architecture_named("gfx1200") == rdna4);
  for (const char* name :
       {"gfx906:sramecc+:xnack-", "gfx90c:xnack-", "gfx950:sramecc+:xnack-", "gfx1010:xnack-", "gfx1250",
        "Ellesmere", "AMD Radeon RX 7900 XTX (radeonsi, navi31, LLVM 19.1.7)",
        "AMD Radeon Graphics (radeonsi, gfx1201, ACO)"}) {
    INFO(name);
    CHECK(architecture_named(name) == other);
  }

  const detail::device_answers mesa{.name = "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)", .vendor_id = 0x8086};
  CHECK(facts_from(mesa).vendor == detail::vendor::intel);
  CHECK(facts_from(mesa).architecture == other);

  detail::device_answers intel = test::described("pvc").answers;
  intel.type = CL_DEVICE_TYPE_CPU;
  CHECK(facts_from(intel).architecture == other);
  CHECK(facts_from(intel).intel_matrix_lanes == 0);

  intel.type = CL_DEVICE_TYPE_GPU;
  intel.intel_ip_version = test::intel_ip(30, 0, 4);
  CHECK(facts_from(intel).architecture == other);
  CHECK(facts_from(intel).intel_matrix_lanes == 16);
}

TEST_CASE("a compiler gets only its own options, and none under GBLAS_GENERIC", "[other_gpus]") {
  const detail::kernel_source& gemm_source = detail::kernels::gemm_tiled_kernel;
  const detail::kernel_source& other_source = detail::kernels::gemm_reduce_kernel;
  CHECK(options_of(gemm_source, facts_about("rdna3")) == " -DIS_FOR_AMD");
  CHECK(options_of(gemm_source, facts_about("arc_a")) == " -cl-intel-256-GRF-per-thread");
  CHECK(options_of(other_source, facts_about("arc_a")).empty());
  CHECK(options_of(other_source, facts_about("pvc")) ==
        " -DREQUIRED_SUB_GROUP_SIZE=16 -cl-intel-enable-auto-large-GRF-mode");
  for (const char* name : {"xe_lp", "mali", "adreno"})
    CHECK(options_of(gemm_source, facts_about(name)).empty());

  for (const test::described_device& device : test::described_devices()) {
    const test::variable is_generic{"GBLAS_GENERIC", "1"};
    const detail::device_facts generic = as_wished(facts_from(device.answers));
    CHECK(generic.architecture == detail::architecture::other);
    CHECK(generic.intel_matrix_lanes == 0);
    CHECK(options_of(gemm_source, generic).empty());
  }
}

TEST_CASE("an architecture's portable plans keep to the tiles that its compiler has met", "[other_gpus]") {
  std::mt19937 engine{5};
  const auto size = [&] { return static_cast<int64_t>(1 + engine() % (2U << engine() % 15)); };
  for (const test::described_device& described : test::described_devices()) {
    if (described.compiler_target.empty()) continue;
    detail::device_facts device = facts_from(described.answers);
    device.allows_vendor_loops = false;
    for (int turn = 0; turn < 240; ++turn) {
      const auto format = static_cast<element_format>(turn % 6);
      const auto form = static_cast<detail::output_form>(turn / 6 % 4);
      const int64_t m = size();
      const detail::gemm_problem problem =
          detail::in_format(format, {.m = m,
                                     .n = is_triangle(form) ? m : size(),
                                     .k = size(),
                                     .b = {.alignment = turn % 5 < 2 ? 16 : facts_of(format).bytes},
                                     .form = form,
                                     .room = 1 << 28});
      const detail::gemm_plan plan = plan_gemm(problem, device);
      INFO(described.short_name << ": " << describe(problem, plan));
      REQUIRE(std::ranges::count(architecture_tiles(format, device), plan.tile, &detail::tile_choice::tile) ==
              1);
    }
  }
}

TEMPLATE_TEST_CASE("AMD's and Intel's tiles", "[other_gpus][paths]", f32, f64, c64) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  int variant = 0;
  const detail::device_facts rdna3 = facts_about("rdna3");
  for (const detail::tile_choice& choice : architecture_tiles(TestType::input, rdna3)) {
    // portable_loops.cpp runs those that NVIDIA's GPUs have too.
    if (std::ranges::count(tile_choices(TestType::input), choice.tile, &detail::tile_choice::tile) > 0)
      continue;
    const detail::gemm_tile& tile = choice.tile;
    detail::state_of(q).force({.loop = &detail::tiled_loop, .tile = tile, .splits = 1});
    test::check_gemm(
        q, test::stored_as(
               variant++ % 4,
               {.input = TestType::input, .m = tile.m + 1, .n = 2 * tile.n - 1, .k = 3 * tile.k + 1}));
  }
}

// The devices share most of their kernels, so that these cost few compilations.
TEST_CASE("each described GPU's plans give right results", "[other_gpus]") {
  for (const test::described_device& device : test::described_devices()) {
    INFO(device.short_name);
    queue q = test::make_queue();
    test::pretend(q, device);
    detail::state_of(q).allows_fallback = false;
    detail::state_of(q).facts.allows_vendor_loops = false;
    test::check_gemm(q, test::stored_as(0, {.m = 700, .n = 600, .k = 40}));
    test::check_gemm(q, test::stored_as(1, {.input = element_format::c32, .m = 50, .n = 3, .k = 3000}));
    std::mt19937 engine{1};
    const test::random_call call{q, element_format::f32, 300, engine, 300};
    for (const int gemv_and_symv : {0, 2}) test::check_matvec(call, gemv_and_symv);
    constexpr int trsv_routine = 3;
    test::check_triangular(call, trsv_routine);
  }
}
