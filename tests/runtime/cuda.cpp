// What only a real CUDA driver can show. tests/cuda has the rest, on a mock.

#include <atomic>
#include <gblas/cuda.hpp>
#include <thread>

#include "gblas/backend/cuda/backend.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;
using test::contents;
using test::filled;

namespace {

namespace cu = detail::cu;

const detail::cuda_context& context_of_tests() {
  return detail::cuda_device::numbered(detail::wished_cuda_device()).context;
}

/// A stream of the caller's own, with a queue on it.
struct callers_stream {
  detail::cuda_stream stream{context_of_tests(), cu::blocking_stream};
  queue q = cuda::make_queue({.device = detail::wished_cuda_device(), .stream = stream.get()});
};

/// In the strictest mode, which torch.cuda.graph also takes.
class callers_graph {
 public:
  callers_graph(cu::stream stream, detail::callback<void()> calls) : stream_(stream) {
    const detail::context_scope scope{context_};
    cu::handle graph = nullptr;
    context_.driver.begin_capture(stream, 0);
    calls();
    context_.driver.end_capture(stream, &graph);
    context_.driver.instantiate(&instance_, graph, 0);
    context_.driver.destroy_graph(graph);
  }
  callers_graph(const callers_graph&) = delete;
  callers_graph& operator=(const callers_graph&) = delete;
  ~callers_graph() { context_.driver.destroy_instance.unchecked(instance_); }

  /// It waits.
  void launch() const {
    const detail::context_scope scope{context_};
    context_.driver.launch_graph(instance_, stream_);
    context_.driver.finish(stream_);
  }

 private:
  detail::cuda_context context_ = context_of_tests();
  cu::stream stream_;
  cu::handle instance_ = nullptr;
};

}  // namespace

#define NEEDS_CUDA() \
  if (!test::is_on_cuda()) SKIP("GBLAS_DEVICE names no CUDA device")

TEST_CASE("first calls work inside the caller's capture, whose graph outlives the queue", "[cuda]") {
  NEEDS_CUDA();
  constexpr int n = 2048;
  queue other = test::make_queue();
  auto a = filled(other, n, n, std::vector<float>(std::size_t{n} * n, 1));
  matrix<float> c{other, n, n};
  scalar<float> total{other};
  const vector_view<float> cells{c.storage(), {n * n}};
  const detail::cuda_stream stream{context_of_tests(), cu::blocking_stream};
  const auto calls = [&] {
    queue q = cuda::make_queue({.device = detail::wished_cuda_device(), .stream = stream.get()});
    gemm(q, 1, a, a, 0, c, {.math = math::split});
    launch(q, capture(q, [&] { scal(q, 0x1p-11, cells); }));
    axpy(q, per_item(std::vector{2, 3}), batched(a.col(0), std::vector{0, 0}),
         batched(c.col(0), std::vector{n, 0}));
    asum(q, cells, total);
    CHECK_THROWS_AS(asum(q, cells), invalid_argument);
  };
  const callers_graph step{stream.get(), calls};
  for (const float entry : {1.0F, 2.0F}) {
    fill(other, entry, vector_view<float>{a.storage(), {n * n}});
    other.finish();
    step.launch();
    CHECK(download(other, total) == entry * entry * n * n + entry * 5 * n);
  }
}

TEST_CASE("warm calls do not wait for the caller's stream", "[cuda]") {
  NEEDS_CUDA();
  callers_stream own;
  constexpr int items = 20000;
  auto x = filled(own.q, std::vector<float>(items, 1));
  const auto calls = [&] {
    scal(own.q, 2, x), axpy(own.q, per_item(std::vector<float>(items - 1, 1)), x.segment(0, 1),
                            batched(x.segment(1, 1), {items - 1, 1}));
  };
  calls();
  own.q.finish();
  std::atomic<bool> is_open = false;
  static std::atomic<bool> has_given_up = false;
  const auto block = [](void* flag) {
    for (int left = 2000; !*static_cast<std::atomic<bool>*>(flag) && !has_given_up;
         has_given_up = --left == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
  };
  const cu::function<cu::stream, void (*)(void*), void*> call_on_host = "cuLaunchHostFunc";
  const detail::context_scope scope{context_of_tests()};
  call_on_host(cuda::stream_of(own.q), block, &is_open);
  calls();
  is_open = true;
  CHECK(contents(own.q, x).back() == 12);
  CHECK_FALSE(has_given_up);
}

TEST_CASE("an owner's memory is not freed before the calls on it have ended", "[cuda]") {
  NEEDS_CUDA();
  queue q = test::make_queue();
  const cu::function<cu::stream> query_stream = "cuStreamQuery";
  const detail::context_scope scope{context_of_tests()};
  vector<float> large{q, 1 << 28};
  for (const int size : {100, 1 << 24}) {
    {
      vector<float> dying{q, size};
      for (int turn = 0; turn < 100; ++turn) fill(q, 1, large);
      fill(q, 1, dying);
    }
    CHECK(query_stream.unchecked(cuda::stream_of(q)) == 0);
  }
}

TEST_CASE("managed memory, a stream's pool and a graph's own allocations are operands", "[cuda]") {
  NEEDS_CUDA();
  callers_stream own;
  const detail::context_scope scope{context_of_tests()};
  const cu::function<cu::address*, std::size_t, unsigned> allocate_managed = "cuMemAllocManaged";
  const cu::function<cu::address*, std::size_t, cu::stream> allocate_in_order = "cuMemAllocAsync";
  const cu::function<cu::address, cu::stream> release_in_order = "cuMemFreeAsync";
  scalar<float> total{own.q};
  const auto add_up = [&](cu::address start, float entry) {
    const vector_view<float> x{device_pointer{start}, {100}};
    fill(own.q, entry, x);
    sum(own.q, x, total);
  };
  const auto add_up_in_pool = [&](float entry) {
    cu::address start = 0;
    allocate_in_order(&start, 400, own.stream.get());
    add_up(start, entry);
    release_in_order(start, own.stream.get());
  };
  cu::address managed = 0;
  constexpr unsigned attach_global = 1;
  allocate_managed(&managed, 400, attach_global);
  add_up(managed, 1);
  CHECK(download(own.q, total) == 100);
  cu::loaded_driver().release(managed);
  add_up_in_pool(2);
  CHECK(download(own.q, total) == 200);
  callers_graph{own.stream.get(), [&] { add_up_in_pool(3); }}.launch();
  CHECK(download(own.q, total) == 300);
}

TEST_CASE("a CUDA queue leaves the thread's context as it was", "[cuda]") {
  NEEDS_CUDA();
  cu::handle after = &after;
  float norm = 0;
  std::thread{[&] {
    {
      queue q;
      auto x = filled<float>(q, {3, 4});
      launch(q, capture(q, [&] { scal(q, 2, x); }));
      norm = nrm2(q, x);
    }
    cu::loaded_driver().current_context(&after);
  }}.join();
  CHECK(norm == 10);
  CHECK(after == nullptr);
}

TEST_CASE("a CUDA queue refuses host memory and OpenCL's objects", "[cuda]") {
  NEEDS_CUDA();
  queue q = test::make_queue();
  std::array<float, 2> host{};
  CHECK_INVALID(scal(q, 2, vector_view<float>(device_pointer{host.data()}, {2})),
                "scal: x is at a host pointer, or at one that CUDA does not know");
  queue on_opencl{default_device()};
  vector<float> theirs{on_opencl, 2};
  CHECK_INVALID(scal(q, 2, theirs), "scal: x is in an OpenCL buffer, but the queue is on CUDA");
  CHECK_THROWS_AS(q.context(), unsupported);
  CHECK_THROWS_AS(q.record(), unsupported);
}

TEST_CASE("overlapped launches see all that those before them wrote", "[cuda]") {
  NEEDS_CUDA();
  queue q = test::make_queue();
  for (const int n : {1000, 70000, 3000000}) {
    auto x = filled(q, std::vector<float>(static_cast<std::size_t>(n), 0));
    auto y = filled(q, std::vector<float>(static_cast<std::size_t>(n), 0));
    const auto ones = filled(q, std::vector<float>(static_cast<std::size_t>(n), 1));
    // Reversed, so that each group reads what others wrote.
    const auto calls = [&] {
      for (int turn = 0; turn < 500; ++turn) {
        copy(q, reversed(x), y);
        axpy(q, 1, ones, y);
        copy(q, y, x);
      }
    };
    calls();
    launch(q, capture(q, calls));
    CHECK((contents(q, x) == std::vector<float>(static_cast<std::size_t>(n), 1000)));
  }
}
