#include <malloc.h>

#include <latch>
#include <thread>

#include "mixed_calls.hpp"
#include "shim.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/sandbox.hpp"

using namespace gblas;
using test::contents;
using test::filled;

namespace {

bool mixes_rightly(queue& q) {
  test::mixed_calls calls{q};
  calls.enqueue_round();
  return calls.is_right();
}

std::int64_t heap_bytes() { return static_cast<std::int64_t>(mallinfo2().uordblks); }

/// After a first turn, `work` leaves no OpenCL object behind, and less than `bytes_each` of the heap.
void check_flat(int turns, std::int64_t bytes_each, const std::function<bool()>& work) {
  REQUIRE(work());
  const std::int64_t references = test::shim::references();
  const std::int64_t heap = heap_bytes();
  for (int turn = 0; turn < turns; ++turn) REQUIRE(work());
  CHECK(test::shim::references() == references);
  CHECK(heap_bytes() - heap < 65536 + turns * bytes_each);
}

void check_mixed_calls(int count) {
  queue q = test::make_queue();
  test::mixed_calls calls{q};
  constexpr int rounds = 50;
  const auto work = [&] {
    for (int round = 0; round < rounds; ++round) calls.enqueue_round();
    q.finish();
    // This lets go of the lists that the device has read.
    calls.enqueue_round();
    return calls.is_right();
  };
  REQUIRE(work());
  const std::int64_t creations = test::shim::creations();
  check_flat(count / rounds / test::mixed_calls::calls_per_round, 64, work);
  CHECK(test::shim::creations() == creations);
}

void check_many_queues(int count) {
  check_flat(count, 256, [] {
    queue q = test::make_queue();
    return mixes_rightly(q);
  });
}

}  // namespace

TEST_CASE("warm calls create nothing, and memory stays flat", "[stress]") { check_mixed_calls(10000); }
TEST_CASE("a million mixed calls", "[.long]") { check_mixed_calls(1000000); }
TEST_CASE("queues leave nothing behind", "[stress]") { check_many_queues(20); }
TEST_CASE("a thousand queues", "[.long]") { check_many_queues(1000); }

TEST_CASE("eight threads with a queue each on one context make their first call at once",
          "[stress][threads]") {
  const queue first;
  std::array<bool, 8> are_right{};
  std::latch start{8};
  std::vector<std::thread> threads;
  threads.reserve(are_right.size());
  for (bool& is_right : are_right) {
    threads.emplace_back([&] {
      queue q = test::is_on_cuda() ? queue{} : queue{first.context(), first.device()};
      start.arrive_and_wait();
      is_right = mixes_rightly(q);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(std::count(are_right.begin(), are_right.end(), true) == 8);
}

TEST_CASE("two devices work in one process", "[stress]") {
  const std::vector<cl::Device> all = devices();
  if (all.size() < 2) SKIP("there is one device");
  queue first{all.front()}, second{all.back()};
  test::mixed_calls here{first}, there{second};
  here.enqueue_round();
  there.enqueue_round();
  CHECK((here.is_right() && there.is_right()));
  vector<float> foreign{first, 1};
  CHECK_INVALID(scal(second, 2, foreign), "scal: x's buffer belongs to another context than the queue");
}

TEST_CASE("each device of one context stores its kernels and loads them again", "[stress]") {
  NEEDS_OPENCL();
  std::vector<cl::Device> all;
  cl::Platform{test::make_queue().device().getInfo<CL_DEVICE_PLATFORM>()}.getDevices(CL_DEVICE_TYPE_ALL,
                                                                                     &all);
  if (all.size() < 2) SKIP("the platform has one device");
  const test::sandbox private_cache;
  for (const char* expected : {"compiled map", "loaded map"}) {
    const cl::Context context{all};
    const std::string log = test::logged_by([&] {
      setenv("GBLAS_LOG", "1", 1);
      queue q{context, all.back()};
      unsetenv("GBLAS_LOG");
      auto x = test::filled<float>(q, {2});
      scal(q, 3, x);
      CHECK(test::contents(q, x).at(0) == 6);
    });
    CHECK(test::contains(log, expected));
  }
}

TEST_CASE("an out-of-order queue keeps the calls in order", "[stress]") {
  queue q = test::make_unordered_queue();
  test::mixed_calls calls{q};
  for (int round = 0; round < 50; ++round) calls.enqueue_round();
  CHECK(calls.is_right());
}

TEST_CASE("sub-buffers are operands, and their overlap is seen", "[stress]") {
  NEEDS_OPENCL();
  queue q = test::make_queue();
  const auto whole = filled(q, std::vector<float>(3072, 2));
  const auto part = [&](std::size_t first) {
    const cl_buffer_region region{first * sizeof(float), 2048 * sizeof(float)};
    return cl::Buffer{whole.buffer()}.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  const cl::Buffer low = part(0), high = part(1024);
  const matrix_view<float> a{low, {32, 32}}, c{high, {.rows = 32, .cols = 32, .offset = 1024}};
  gemm(q, 1, a, a, 1, c);
  CHECK(asum(q, vector_view<float>{high, {2048}}) == 1024 * (2 + 130));
  CHECK_INVALID(copy(q, vector_view<float>{low, {1025}}, vector_view<float>{high, {1025}}),
                "copy: the output y overlaps x");
}

TEST_CASE("buffers and the queue may be released while their work is still queued", "[stress]") {
  NEEDS_OPENCL();
  queue reader = test::make_queue();
  auto c = filled(reader, 64, 64, std::vector<float>(4096));
  cl::UserEvent gate{reader.context()};
  {
    queue q = test::make_queue();
    auto a = filled(q, 64, 64, std::vector<float>(4096, 1));
    q.wait_for(gate);
    symm(q, 1, symmetric(a, uplo::lower), a, 0, c);
    reader.wait_for(q.record());
    // Releasing a queue may wait for its commands, so the buffers go first.
    q.set_scratch_limit(1 << 20);
    a = {q, 0, 0};
    gate.setStatus(CL_COMPLETE);
  }
  CHECK(contents(reader, c) == std::vector<float>(4096, 64));
}

TEST_CASE("a queue may be held in a static at exit", "[stress]") {
  static queue q;
  static test::mixed_calls calls{q};
  calls.enqueue_round();
  CHECK(calls.is_right());
}
