#include <random>

#include "gblas/backend/opencl/recording.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;
using test::contents;
using test::filled;

namespace {

/// Calls that use all kinds of a queue's own memory, on operands that are drawn afresh for each run.
class busy_step {
 public:
  busy_step(queue& q, int n) : q_(q), n_(n), a_(q, n, n), c_(q, n, n), x_(q, n * n), s_(q) {}

  void draw(unsigned seed, float scale = 1) {
    std::mt19937 engine{seed};
    std::vector<float> values(static_cast<std::size_t>(x_.size()));
    for (float& value : values)
      value = std::uniform_real_distribution<float>{-1, 1}(engine) / static_cast<float>(n_);
    upload(q_, values, x_);
    values[0] *= scale;
    upload(q_, values, a_);
  }

  void enqueue() {
    const auto unit = triangular(a_, uplo::lower, diag::unit);
    gemm(q_, 1, a_, a_, 0, c_, {.math = math::split});
    dot(q_, x_, x_, s_);
    trsm(q_, s_, unit, c_);
    trsv(q_, unit, c_.col(1));
    gemv(q_, s_, transposed(a_), x_.segment(0, n_), 1, c_.col(2));
    for (const int first : {0, 2})
      axpy(q_, per_item(std::vector{first + 1, 5}), batched(x_.segment(0, 4), std::vector{7 + first, 0}),
           batched(c_.col(3).segment(0, 4), std::vector{0, 5 + first}));
  }

  std::vector<std::uint32_t> result_bits() {
    std::vector<std::uint32_t> bits(static_cast<std::size_t>(x_.size()));
    download(q_, vector_view<std::uint32_t>{c_.storage(), {x_.size()}}, bits);
    return bits;
  }

 private:
  queue& q_;
  int n_;
  matrix<float> a_, c_;
  vector<float> x_;
  scalar<float> s_;
};

}  // namespace

TEST_CASE("a graph runs nothing until it is launched, and reads device scalars then", "[graph][drivers]") {
  queue q = test::make_queue();
  const auto x = filled<float>(q, {1, 2, 3});
  auto y = filled<float>(q, {10, 20, 30});
  scalar<float> alpha{q, 100};
  const graph step = capture(q, [&] {
    axpy(q, alpha, x, y);
    axpy(q, -1, y.segment(0, 1), y.segment(2, 1));
  });
  CHECK(contents(q, y) == std::vector<float>{10, 20, 30});
  upload(q, 2, alpha);
  launch(q, step);
  CHECK(contents(q, y) == std::vector<float>{12, 24, 24});
  upload(q, 1, alpha);
  for (int turn = 0; turn < 50; ++turn) launch(q, step);
  CHECK(contents(q, y) == std::vector<float>{62, 124, 24 + 150 - 50 * 12 - 25 * 51});

  if (test::is_on_cuda()) return;
  detail::queue_state& state = detail::state_of(q);
  detail::opencl_recording commands{dynamic_cast<detail::opencl_backend&>(*state.device)};
  state.stream.capture_into(commands, [&] { axpy(q, alpha, x, y); });
  commands.seal();
  CHECK(commands.has_command_buffer() == detail::has_extension(q.device()(), "cl_khr_command_buffer"));
}

TEST_CASE("a graph gives the bits of its calls, whatever runs between its launches", "[graph]") {
  queue q = test::make_unordered_queue();
  // Large enough for math::split where a device has it.
  const int n = detail::state_of(q).facts.is_cpu ? 150 : 2100;
  busy_step recorded{q, n}, plain{q, n}, other{q, n / 2};
  const graph step = capture(q, [&] { recorded.enqueue(); });
  const graph nested = capture(q, [&] { launch(q, capture(q, [&] { recorded.enqueue(); })); });
  for (unsigned seed = 0; seed < 4; ++seed) {
    // Too large to split, which the next launch must have forgotten.
    const float scale = seed == 1 ? 1e30F : 1;
    recorded.draw(seed, scale);
    plain.draw(seed, scale);
    other.draw(seed + 9);
    launch(q, seed == 3 ? nested : step);
    other.enqueue();
    q.set_scratch_limit(q.scratch_limit());
    plain.enqueue();
    CHECK((recorded.result_bits() == plain.result_bits()));
  }
}

TEST_CASE("a call that would wait throws during capture, and leaves the queue usable", "[graph]") {
  queue q = test::make_queue({.profiling = true});
  auto x = filled<float>(q, {3, 4});
  std::vector<float> host(2);
  const auto refused = [&](const std::string& name, const auto& call) {
    CHECK_INVALID(capture(q, [&] { scal(q, 2, x), call(); }),
                  name + ": it waits for the device, which cannot be done while a graph is captured");
  };
  refused("nrm2", [&] { static_cast<void>(nrm2(q, x)); });
  refused("upload", [&] { upload(q, host, x); });
  refused("download", [&] { download(q, x, host); });
  refused("finish", [&] { q.finish(); });
  refused("device_time", [&] { q.device_time([] {}); });
  refused("sparse::check",
          [&] { static_cast<void>(check(q, sparse::coo_view<float>{{}, cl_mem{}, cl_mem{}, cl_mem{}})); });
  CHECK(nrm2(q, x) == 5);

  launch(q, capture(q, [&] {
           CHECK_THROWS_AS(q.finish(), invalid_argument);
           scal(q, 2, x);
         }));
  CHECK(nrm2(q, x) == 10);
}

TEST_CASE("a graph keeps owners made in it, and is refused by other queues", "[graph]") {
  queue q = test::make_queue();
  auto x = filled<float>(q, {1, 2});
  graph outlives_its_queue;
  CHECK_INVALID(launch(q, outlives_its_queue),
                "launch: the graph was not made by capture(), or was moved from");
  {
    queue other = test::make_queue();
    outlives_its_queue = capture(other, [&] { scal(other, 2, x); });
  }
  CHECK_INVALID(launch(q, outlives_its_queue), "launch: the graph was captured on another queue");

  const graph doubling = capture(q, [&] {
    vector<float> temporary{q, 2};
    copy(q, x, temporary);
    axpy(q, 1, temporary, x);
  });
  const auto bystander = filled<float>(q, {8, 9});
  launch(q, doubling);
  launch(q, capture(q, [] {}));
  compile_ahead(q, [&] { launch(q, doubling); });
  CHECK(contents(q, x) == std::vector<float>{2, 4});
  CHECK(contents(q, bystander) == std::vector<float>{8, 9});
}

TEST_CASE("a graph reads and writes the user's misaligned memory at each launch", "[graph]") {
  NEEDS_OPENCL();
  queue q = test::make_queue();
  using complex = std::complex<float>;
  alignas(16) std::array<float, 5> host{};
  const cl::Buffer cells{q.context(), CL_MEM_USE_HOST_PTR, 2 * sizeof(complex), &host[1]};
  const vector_view<complex> x{cells, {2}};
  const graph step = capture(q, [&] { scal(q, complex{0, 1}, x); });
  upload(q, std::array<complex, 2>{1, 2}, x);
  for (int turn = 0; turn < 2; ++turn) launch(q, step);
  std::array<complex, 2> found{};
  download(q, x, found);
  CHECK(found == std::array<complex, 2>{-1, -2});
}
