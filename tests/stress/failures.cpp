#include <optional>

#include "shim.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/sandbox.hpp"

using namespace gblas;

namespace {

/// Makes each OpenCL call that gblas has.
bool works(queue& q) {
  vector<float> x{q, 4};
  const vector_view<float> even{x.storage(), {.size = 2, .stride = 2}};
  upload(q, std::array<float, 4>{1, 2, 3, 4}, x);
  upload(q, std::array<float, 2>{5, 6}, even);
  q.wait_for(q.record());
  // The lists differ, so that both are sent.
  axpy(q, per_item(std::array{3}), x, batched(x, {1, 0}));
  static_cast<void>(q.device_time([&] { axpy(q, per_item(std::array{-2}), x, batched(x, {1, 0})); }));
  q.finish();
  std::array<float, 2> found{};
  download(q, even, found);
  return found == std::array<float, 2>{-20, -24} &&
         check(q, sparse::coo_view<float>{{}, cl_mem{}, cl_mem{}, cl_mem{}}).ok();
}

void fail_each_call_of(const std::string& function) {
  // Programs are loaded only from a warm cache.
  if (function == "clCreateProgramWithBinary") {
    queue q{queue_options{.profiling = true}};
    REQUIRE(works(q));
  }
  int failures = 0;
  // Every one of the first calls, and then fewer of them.
  for (int spared = 0;; spared += 1 + spared / 6) {
    INFO("after " << spared);
    if (function == "clCreateProgramWithSource" || function == "clGetProgramInfo") clear_kernel_cache();
    const std::int64_t references = test::shim::references();
    std::optional<queue> q;
    bool is_right = false;
    test::shim::fail(function, spared);
    std::string message;
    const std::string log = test::logged_by([&] {
      message = test::thrown<error>([&] { is_right = works(q.emplace(queue_options{.profiling = true})); });
    });
    const bool has_failed = test::shim::has_failed();
    // A cached program that the driver refuses is built again, and a platform that fails is left out with a
    // warning.
    CHECK((is_right || test::contains(message + log, "failed: CL_OUT_OF_HOST_MEMORY")));
    if (q) CHECK(works(*q));
    q.reset();
    CHECK(test::shim::references() == references);
    if (!has_failed) break;
    ++failures;
  }
  CHECK(failures > 0);
}

}  // namespace

TEST_CASE("each OpenCL call, failed in turn, gives a clear exception and no leak, and the next call works",
          "[stress]") {
  NEEDS_OPENCL();
  const test::sandbox files;
  // Each failure needs a context of its own, which is slow on a GPU. Sections can run side by side.
  for (const std::string& function : test::shim::functions()) {
    DYNAMIC_SECTION(function) { fail_each_call_of(function); }
  }
}
