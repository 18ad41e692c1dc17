// A vendor loop that fails gives way to the next one down.

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/every_routine.hpp"
#include "support/faults.hpp"
#include "support/sandbox.hpp"

using namespace gblas;
using test::fault;

namespace {

/// Adds a product to C, so that a retry which wrote twice would show. Returns the log.
std::string accumulate_halves(queue& q) {
  const auto a = test::filled(q, 64, 64, std::vector<half>(4096, 2));
  auto c = test::filled(q, 64, 64, std::vector<half>(4096, 1));
  detail::state_of(q).logs = true;
  detail::state_of(q).force({.loop = &detail::wgmma_loop, .splits = 1});

  std::string lines = test::logged_by([&] { gemm(q, 1, a, a, 1, c); });
  CHECK(test::contents(q, c) == std::vector<half>(4096, 257));
  return lines;
}

}  // namespace

TEST_CASE("a driver that cannot build the vendor loops ends at the portable kernel", "[fallback]") {
  NEEDS_OPENCL();
  queue q;  // Verdicts last as long as their context.
  detail::device_facts& facts = detail::state_of(q).facts;
  if (!facts.is_cpu) SKIP("this lets a CPU stand in for a Hopper GPU");
  facts.compute_capability = 90;
  facts.is_cpu = false;
  facts.max_group_size = 64;  // Leaves only tiles without NVIDIA's register option.
  const test::injected_fault injected{fault::failed_build, "mma"};
  const std::string log = accumulate_halves(q);
  CHECK(test::contains(log, "giving up the wgmma loop: the kernel gemm_wgmma failed to build"));
  CHECK(test::contains(log, "giving up the mma loop: the kernel gemm_mma failed to build"));
  CHECK(test::injected_fault::launched() == std::vector<std::string>{"gemm_tiled"});
}

TEST_CASE("each injected fault moves gemm down the chain, and the log says why", "[fallback]") {
  NEEDS_OPENCL();
  if (!test::offers(test::make_queue(), &detail::wgmma_loop, detail::element_format::f16))
    SKIP("no Hopper GPU");
  struct scenario {
    fault kind;
    const char* part;
    int spared;
    const char* reason;
    const char* survivor;
  };
  for (const scenario& run :
       {scenario{fault::failed_build, "wgmma", 0, "wgmma loop: the kernel gemm_wgmma failed to build",
                 "gemm_mma"},
        scenario{fault::failed_build, "mma", 0, "the mma loop: the kernel gemm_mma failed to build",
                 "gemm_tiled"},
        scenario{fault::failed_launch, "mma", 0, "the mma loop: clEnqueueNDRangeKernel failed", "gemm_tiled"},
        scenario{fault::wrong_answer, "wgmma", 0, "wgmma loop: its self-check is wrong", "gemm_mma"},
        scenario{fault::wrong_answer, "mma", 0, "the mma loop: its self-check is wrong", "gemm_tiled"}}) {
    INFO(run.reason);
    queue q;
    const test::injected_fault injected{run.kind, run.part, run.spared};
    CHECK(test::contains(accumulate_halves(q), run.reason));
    CHECK(test::injected_fault::launched().back() == run.survivor);
    CHECK_FALSE(test::contains(accumulate_halves(q), "giving up"));
  }
}

TEST_CASE("a passing failure costs only its own call the tensor cores", "[fallback]") {
  NEEDS_OPENCL();
  if (!test::offers(test::make_queue(), &detail::wgmma_loop, detail::element_format::f16))
    SKIP("no Hopper GPU");
  // In the self-check, and after it.
  for (const auto& [kind, spared] :
       {std::pair{fault::no_memory, 0}, {fault::no_memory, 1}, {fault::failed_launch, 1}}) {
    queue q;
    {
      const test::injected_fault injected{kind, "wgmma", spared};
      CHECK(test::contains(accumulate_halves(q),
                           "this call skips the wgmma loop: clEnqueueNDRangeKernel failed"));
      CHECK(test::injected_fault::launched().back() == "gemm_mma");
    }
    const test::injected_fault watch{fault::none, ""};
    accumulate_halves(q);
    CHECK(test::injected_fault::launched().back() == "gemm_wgmma");
  }
}

TEST_CASE("a self-check that finds no memory leaves the loop open", "[fallback]") {
  NEEDS_OPENCL();
  queue q;
  detail::device_facts& facts = detail::state_of(q).facts;
  if (!facts.is_cpu) SKIP("this lets a CPU stand in for an NVIDIA GPU");
  facts.compute_capability = 80;
  facts.is_cpu = false;
  facts.max_group_size = 64;
  {
    const test::injected_fault injected{fault::build_without_memory, "mma"};
    CHECK(test::contains(accumulate_halves(q), "this call skips the mma loop: clBuildProgram failed"));
    CHECK(is_open(detail::mma_loop, facts));
  }
  const test::injected_fault injected{fault::failed_build, "mma"};
  CHECK(test::contains(accumulate_halves(q), "giving up the mma loop: the kernel gemm_mma failed to build"));
}

TEST_CASE("a kernel that takes more local memory than there is never starts", "[fallback]") {
  NEEDS_OPENCL();
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  detail::state_of(q).facts.compute_capability = 0;
  auto x = test::filled<float>(q, {1});
  const test::injected_fault injected{fault::too_much_local_memory, ""};
  CHECK(test::contains(test::thrown<build_error>([&] { scal(q, 2, x); }),
                       "the kernel map takes 1073741824 bytes of local memory, but the device has"));
  CHECK(test::injected_fault::launched().empty());
}

TEST_CASE("every routine falls back to work-groups that the driver takes", "[fallback]") {
  NEEDS_OPENCL();
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  const test::injected_fault injected{fault::large_group_refused, ""};
  test::check_every_routine(q, detail::element_format::f32, 70);
  // The driver takes 16. The limit stops at 32 if the tiles that the planner then picks happen to be smaller.
  const int limit = detail::state_of(q).group_limit(kernel_family::gemm, detail::element_format::f32);
  CHECK((limit == 16 || limit == 32));
}

TEST_CASE("a kernel that fails at every size throws, and the queue keeps its groups", "[fallback]") {
  NEEDS_OPENCL();
  queue q;
  test::use_shapes(q, test::shapes::gpu);
  auto x = test::filled<float>(q, {1});
  const test::injected_fault injected{fault::failed_build, "map"};
  CHECK(test::contains(test::thrown<build_error>([&] { scal(q, 2, x); }), "the kernel map failed to build"));
  CHECK(detail::state_of(q).group_limit(kernel_family::map, detail::element_format::f32) ==
        detail::state_of(q).facts.max_group_size);
}

TEST_CASE("GBLAS_PORTABLE turns the vendor loops off", "[fallback]") {
  NEEDS_OPENCL();
  setenv("GBLAS_PORTABLE", "1", 1);
  queue q = test::make_queue();
  unsetenv("GBLAS_PORTABLE");
  if (detail::state_of(q).facts.is_cpu) {
    detail::state_of(q).facts.compute_capability = 90;
    detail::state_of(q).facts.max_group_size = 64;
  }
  const test::injected_fault watch{fault::none, ""};
  CHECK_FALSE(test::contains(accumulate_halves(q), "mma"));
  CHECK(test::injected_fault::launched() == std::vector<std::string>{"gemm_tiled"});
}

TEST_CASE("retargeting changes the target and frees the marked lines, or refuses", "[fallback]") {
  CHECK(detail::retarget(".version 8.6\n.target sm_90, texmode\n.reqntid 32\n//@ wgmma.fence;\n// plain") ==
        ".version 8.6\n.target sm_90a, texmode\n.minnctapersm 1\n.reqntid 32\nwgmma.fence;\n// plain");
  for (const char* strange :
       {"\177ELF", ".target sm_100\n.reqntid 32\n//@ x", ".target sm_90\n.reqntid 32\nno comments"}) {
    CHECK(test::contains(test::thrown<build_error>([&] { detail::retarget(strange); }),
                         "not the PTX for sm_90"));
  }
  const auto refusal = [](const std::string& version) {
    return test::thrown<build_error>(
        [&] { detail::retarget(version + "\n.target sm_90\n.reqntid 32\n//@ x"); });
  };
  CHECK(refusal(".version 8.5") == "the driver's PTX is version 8.5, and wgmma needs 8.6\n");
  CHECK(refusal(".version 7.8") == "the driver's PTX is version 7.8, and wgmma needs 8.6\n");
  CHECK(refusal(".version 10.0") == "nothing was thrown");
}

TEST_CASE("a product by residues outlasts a failed build and refused groups", "[fallback][residues]") {
  NEEDS_OPENCL();
  const auto log_under = [](fault kind, const char* part) {
    queue q;
    const auto a = test::filled(q, 64, 64, std::vector<float>(4096, 2));
    auto c = test::filled(q, 64, 64, std::vector<float>(4096, 1));
    detail::state_of(q).logs = true;
    detail::state_of(q).force({.takes_residues = true});
    const test::injected_fault injected{kind, part};
    std::string lines = test::logged_by([&] { gemm(q, 1, a, a, 1, c, {.math = math::split}); });
    CHECK(test::contents(q, c) == std::vector<float>(4096, 257));
    return lines;
  };
  CHECK(test::contains(log_under(fault::failed_build, "choose_moduli"), "this call skips residues"));
  CHECK(test::contains(log_under(fault::large_group_refused, "rebuild_sums"), "falls back to groups"));
}
