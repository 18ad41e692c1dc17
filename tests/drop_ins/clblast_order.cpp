// A program's own kernels, reads and writes, mixed with BLAS calls on two queues that only events order.
// Buffers, queues and events are released as soon as the last call that needs them returns.
#include <algorithm>
#include <array>
#include <deque>
#include <random>

#include "clblast_session.hpp"

using test::col_major;
using test::floats;
using test::plain;

namespace {

// One column-major matrix holds every operand as a block. Its elements stay small integers, so all is exact.
constexpr std::size_t side = 24, blocks_across = 3, ld = side * blocks_across + 1;
constexpr std::size_t cell_count = ld * side * blocks_across, bytes = cell_count * sizeof(float);
constexpr std::size_t block_count = blocks_across * blocks_across;

constexpr const char* wrap_source = R"(
__kernel void wrap(__global float* cells) { cells[get_global_id(0)] = (int)cells[get_global_id(0)] % 5; })";

/// Takes random steps on the device, and the same on the host.
class mixed_program {
 public:
  mixed_program(unsigned seed, cl_command_queue_properties properties)
      : engine_(seed), properties_(properties) {
    for (cl::CommandQueue& queue : queues_) queue = new_queue();
    expected_ = random_cells();
    cells_ = cl::Buffer{context_, CL_MEM_COPY_HOST_PTR, bytes, expected_.data()};
    const cl::Program program{context_, wrap_source, true};
    wrap_ = cl::Kernel{program, "wrap"};
    REQUIRE(wrap_.setArg(0, cells_) == CL_SUCCESS);
  }

  void step() {
    std::array<std::size_t, block_count> blocks{};
    for (std::size_t index = 0; index < block_count; ++index)
      blocks[index] = index % blocks_across * side + index / blocks_across * side * ld;
    std::shuffle(blocks.begin(), blocks.end(), engine_);
    const auto [a, b, c] = std::array{blocks[0], blocks[1], blocks[2]};
    switch (engine_() % 8) {
      case 0:
        multiply(a, b, c);
        break;
      case 1:
        multiply(a, b, a);
        break;
      case 2:
        multiply_through_temporary(a, b, c);
        break;
      case 3:
        add_batch(a, c);
        break;
      case 4:
        dot(a, b, engine_() % 2 == 0 ? a : c);
        break;
      case 5:
        multiply_by_triangle(a, c);
        break;
      case 6:
        write();
        break;
      default:
        read();
        break;
    }
    wrap();
  }

  /// Waits for nothing but the last event.
  void check() {
    read();
    queues_ = {};
    cells_ = {};
    REQUIRE(last_.wait() == CL_SUCCESS);
    for (const auto& [found, wanted] : readings_) CHECK((found == wanted));
  }

 private:
  cl::CommandQueue new_queue() { return {context_, device_, properties_}; }

  floats random_cells() {
    floats values(cell_count);
    for (float& value : values) value = static_cast<float>(engine_() % 7) - 3;
    return values;
  }

  /// `enqueue` takes a queue and the place for its event, and returns a status.
  template <class Enqueue>
  void after_last(const Enqueue& enqueue) {
    cl::CommandQueue& queue = queues_[engine_() % 2];
    if (last_() != nullptr)
      REQUIRE(clEnqueueBarrierWithWaitList(queue(), 1, &last_(), nullptr) == CL_SUCCESS);
    cl::Event done;
    REQUIRE(static_cast<int>(enqueue(&queue(), &done())) == CL_SUCCESS);
    REQUIRE(queue.flush() == CL_SUCCESS);
    last_ = done;
    // More queues pass than the drop-in keeps.
    if (engine_() % 4 == 0) queue = new_queue();
    if (engine_() % 64 == 0) REQUIRE(CLBlastClearCache() == CLBlastSuccess);
  }

  /// C = beta * C + A * B on the host. `element` gives A's.
  template <class Element>
  void expect_product(const Element& element, std::size_t b, float beta, std::size_t c) {
    const floats old = expected_;
    for (std::size_t j = 0; j < side; ++j) {
      for (std::size_t i = 0; i < side; ++i) {
        float sum = beta * old[c + i + j * ld];
        for (std::size_t p = 0; p < side; ++p) sum += element(old, i, p) * old[b + p + j * ld];
        expected_[c + i + j * ld] = sum;
      }
    }
  }

  void expect_product(std::size_t a, std::size_t b, float beta, std::size_t c) {
    expect_product([a](const floats& old, std::size_t i, std::size_t p) { return old[a + i + p * ld]; }, b,
                   beta, c);
  }

  void multiply(std::size_t a, std::size_t b, std::size_t c) {
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return CLBlastSgemm(col_major, plain, plain, side, side, side, 1, cells_(), a, ld, cells_(), b, ld, 1,
                          cells_(), c, ld, queue, done);
    });
    expect_product(a, b, 1, c);
  }

  void multiply_through_temporary(std::size_t a, std::size_t b, std::size_t c) {
    const cl::Buffer product{context_, CL_MEM_READ_WRITE, side * side * sizeof(float)};
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return CLBlastSgemm(col_major, plain, plain, side, side, side, 1, cells_(), a, ld, cells_(), b, ld, 0,
                          product(), 0, side, queue, done);
    });
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return CLBlastSomatcopy(col_major, plain, side, side, 1, product(), 0, side, cells_(), c, ld, queue,
                              done);
    });
    expect_product(a, b, 0, c);
  }

  void multiply_by_triangle(std::size_t a, std::size_t b) {
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return CLBlastStrmm(col_major, CLBlastSideLeft, CLBlastTriangleLower, plain, CLBlastDiagonalNonUnit,
                          side, side, 1, cells_(), a, ld, cells_(), b, ld, queue, done);
    });
    expect_product(
        [a](const floats& old, std::size_t i, std::size_t p) { return p <= i ? old[a + i + p * ld] : 0; }, b,
        0, b);
  }

  /// The lists die when the call returns.
  void add_batch(std::size_t x, std::size_t y) {
    floats alphas;
    std::vector<std::size_t> from, to;
    for (std::size_t col = 0; col < side; ++col) {
      alphas.push_back(static_cast<float>(engine_() % 3));
      from.push_back(x + (side - 1 - col) * ld);
      to.push_back(y + col * ld);
      for (std::size_t row = 0; row < side; ++row)
        expected_[to[col] + row] += alphas[col] * expected_[from[col] + row];
    }
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return CLBlastSaxpyBatched(side, alphas.data(), cells_(), from.data(), 1, cells_(), to.data(), 1, side,
                                 queue, done);
    });
  }

  /// A row times a column.
  void dot(std::size_t x, std::size_t y, std::size_t result) {
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return CLBlastSdot(side, cells_(), result, cells_(), x, ld, cells_(), y, 1, queue, done);
    });
    float sum = 0;
    for (std::size_t index = 0; index < side; ++index)
      sum += expected_[x + index * ld] * expected_[y + index];
    expected_[result] = sum;
  }

  void wrap() {
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return clEnqueueNDRangeKernel(*queue, wrap_(), 1, nullptr, &cell_count, nullptr, 0, nullptr, done);
    });
    for (float& value : expected_) value = static_cast<float>(static_cast<int>(value) % 5);
  }

  /// A reading comes first, so that no earlier step's result is lost unseen.
  void write() {
    read();
    const floats& values = written_.emplace_back(expected_ = random_cells());
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return clEnqueueWriteBuffer(*queue, cells_(), CL_FALSE, 0, bytes, values.data(), 0, nullptr, done);
    });
  }

  void read() {
    floats& found = readings_.emplace_back(floats(cell_count), expected_).first;
    after_last([&](cl_command_queue* queue, cl_event* done) {
      return clEnqueueReadBuffer(*queue, cells_(), CL_FALSE, 0, bytes, found.data(), 0, nullptr, done);
    });
  }

  std::mt19937 engine_;
  cl_command_queue_properties properties_;
  cl::Context context_ = test::make_queue().context();
  cl::Device device_ = test::make_queue().device();
  std::array<cl::CommandQueue, 2> queues_;
  cl::Buffer cells_;
  cl::Kernel wrap_;
  cl::Event last_;
  floats expected_;
  std::deque<floats> written_;
  std::deque<std::pair<floats, floats>> readings_;
};

}  // namespace

TEST_CASE("calls keep their place among a program's own commands on two queues") {
  const cl_command_queue_properties unordered =
      test::make_queue().device().getInfo<CL_DEVICE_QUEUE_PROPERTIES>() &
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    INFO("seed " << seed);
    mixed_program program{seed, seed % 2 == 0 ? unordered : 0};
    for (int step = 0; step < 150; ++step) program.step();
    program.check();
  }
}
