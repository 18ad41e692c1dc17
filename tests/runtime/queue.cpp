#include <thread>

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;
using test::contents;
using test::filled;

static_assert(std::movable<queue> && !std::copyable<queue>);

TEST_CASE("GBLAS_DEVICE means an index, or a part of a name in either case", "[queue]") {
  const std::vector<std::string> names{"cpu-skylake-2", "NVIDIA GeForce RTX 4090"};
  const auto meant_by = [&](std::string_view wish) {
    const auto found = detail::find_devices(names, wish);
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position < names.size(); ++position) {
      if (found[position]) positions.push_back(position);
    }
    return positions;
  };
  const std::vector<std::size_t> second{1};
  CHECK(meant_by("1") == second);
  CHECK(meant_by("nvidia") == second);
  CHECK(meant_by("4090") == second);
  CHECK(meant_by(detail::trimmed(" CPU\r\n")) == std::vector<std::size_t>{0});
  CHECK(meant_by("C") == std::vector<std::size_t>{0, 1});
  CHECK_INVALID(meant_by("2"),
                "GBLAS_DEVICE is \"2\", which matches no device; the devices are 0 (cpu-skylake-2), 1 "
                "(NVIDIA GeForce RTX 4090)");
}

TEST_CASE("a queue adopts a command queue, and outlives the user's handle", "[queue]") {
  NEEDS_OPENCL();
  const queue first = test::make_queue();
  queue q{cl::CommandQueue{first.context(), first.device()}()};
  CHECK(q.context()() == first.context()());
  CHECK(download(q, scalar<float>{q, 4}) == 4);
  CHECK_INVALID(queue{cl::CommandQueue{}}, "queue: the command queue to adopt is null");
}

TEST_CASE("a queue that was moved from says so", "[queue]") {
  queue q = test::make_queue();
  const queue taken = std::move(q);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK_INVALID(q.finish(), "queue: it was moved from");
}

TEST_CASE("wait_for and record order two queues without the host", "[queue]") {
  NEEDS_OPENCL();
  queue first = test::make_queue();
  queue second = test::make_queue();
  const auto a = filled<float>(first, 1, 1, {3});
  auto square = filled<float>(first, 1, 1, {0});
  auto cube = filled<float>(first, 1, 1, {0});
  cl::UserEvent gate{first.context()};

  first.wait_for(std::vector<cl::Event>{});
  first.wait_for(std::array{gate()});
  gemm(first, 1, a, a, 0, square);
  const cl::Event squared = first.record();
  second.wait_for({squared, gate});
  gemm(second, 1, square, a, 0, cube);
  const cl::Event cubed = second.record();
  CHECK(cubed.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE);

  gate.setStatus(CL_COMPLETE);
  CHECK(contents(second, cube)[0] == 27);
}

TEST_CASE("wait_for keeps the events of a range that makes them as it is read", "[queue]") {
  NEEDS_OPENCL();
  struct recordings {
    struct iterator {
      using value_type = cl::Event;
      using difference_type = std::ptrdiff_t;

      cl::Event operator*() const {
        // Once the one before is complete, only a handle keeps it alive.
        std::this_thread::sleep_for(std::chrono::milliseconds{5});
        return source->record();
      }
      iterator& operator++() {
        ++source;
        return *this;
      }
      iterator operator++(int) { return {source++}; }
      bool operator==(const iterator&) const = default;

      queue* source = nullptr;
    };
    [[nodiscard]] iterator begin() const { return {queues.data()}; }
    [[nodiscard]] iterator end() const { return {queues.data() + queues.size()}; }

    std::span<queue> queues;
  };
  std::array sources{test::make_queue(), test::make_queue(), test::make_queue()};
  queue q = test::make_queue();
  cl::UserEvent gate{q.context()};
  sources[1].wait_for(gate);
  q.wait_for(recordings{sources});
  const cl::Event after = q.record();
  std::this_thread::sleep_for(std::chrono::milliseconds{20});
  CHECK(after.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE);
  gate.setStatus(CL_COMPLETE);
  CHECK(after.wait() == CL_SUCCESS);
}

TEST_CASE("device_time spans all of the work, and needs a profiling queue", "[queue]") {
  queue q = test::make_queue({.profiling = true});
  const auto a = filled(q, 256, 256, std::vector<float>(65536, 1));
  matrix<float> c{q, 256, 256};
  const auto start = std::chrono::steady_clock::now();
  const std::chrono::nanoseconds taken = q.device_time([&] {
    gemm(q, 1, a, a, 0, c);
    q.finish();
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    gemm(q, 1, a, a, 1, c);
  });
  CHECK(taken >= std::chrono::milliseconds{15});
  CHECK(taken <= 2 * (std::chrono::steady_clock::now() - start));
  CHECK(q.device_time([] {}).count() == 0);
  CHECK(test::contains(test::thrown<unsupported>([] { test::make_queue().device_time([] {}); }),
                       "does not profile"));
}

TEST_CASE("queues on one context share programs, which die with the last of them", "[queue]") {
  NEEDS_OPENCL();
  std::weak_ptr<detail::program_cache> programs;
  {
    const queue first;
    programs = detail::program_cache::shared_by(first.context()(), first.device()());
    const queue second{first.context(), first.device()};
    CHECK(programs.use_count() == 2);
  }
  CHECK(programs.expired());
}

TEST_CASE("threads with a queue each make their first call at once", "[queue]") {
  std::array<float, 4> squares{};
  std::vector<std::thread> threads;
  threads.reserve(squares.size());
  for (std::size_t index = 0; index < squares.size(); ++index) {
    threads.emplace_back([&squares, index, q = test::make_queue()]() mutable {
      const auto a = filled<float>(q, 1, 1, {static_cast<float>(index)});
      matrix<float> c{q, 1, 1};
      gemm(q, 1, a, a, 0, c);
      squares[index] = contents(q, c)[0];
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(squares == std::array<float, 4>{0, 1, 4, 9});
}

TEST_CASE("a build error carries the compiler's log", "[queue]") {
  static constexpr detail::kernels::fragment code{
      std::string_view{"__kernel void broken(__global int* x) { *x = no_such_name; }"}};
  static constexpr detail::kernel_source source{{}, "broken", code, {}};
  const queue q = test::make_queue();
  std::string log;
  try {
    detail::state_of(q).stream.prepare({&source});
  } catch (const build_error& failure) {
    log = failure.log();
  }
  CHECK(test::contains(log, "no_such_name"));
}
