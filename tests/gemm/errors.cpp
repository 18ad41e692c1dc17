#include <limits>

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;
using test::contents;
using test::filled;

TEST_CASE("a wrong call names its cause, and harms neither C nor the queue", "[errors]") {
  queue q = test::make_queue();
  const auto a = filled<float>(q, 2, 2, {1, 2, 3, 4});
  auto c = filled<float>(q, 2, 2, {5, 6, 7, 8});
  const auto in_a = [&](const matrix_shape& shape) { return matrix_view<const float>{a.storage(), shape}; };
  const auto one_a = a.block(0, 0, 1, 1);
  const auto one_c = c.block(0, 0, 1, 1);

  SECTION("shapes") {
    CHECK_INVALID(gemm(q, 1, matrix<float>(q, 3, 4), matrix<float>(q, 5, 2), 0, c),
                  "gemm: A is 3x4 but B is 5x2");
    CHECK_INVALID(gemm(q, 1, a, a.block(0, 0, 2, 1), 0, c), "gemm: A is 2x2 and B is 2x1 but C is 2x2");
  }
  SECTION("short buffers") {
    CHECK_INVALID(gemm(q, 1, in_a({2, 2, 2, 1}), a, 0, c), "gemm: A needs 5 elements but its buffer holds 4");
    CHECK_INVALID(gemm(q, 1, a, in_a({2, 2, 3}), 0, c), "gemm: B needs 5 elements but its buffer holds 4");
    CHECK_INVALID(gemm(q, 1, a, a, 0, matrix_view<float>(c.storage(), {2, 2, 3})),
                  "gemm: C needs 5 elements but its buffer holds 4");
    CHECK_INVALID(gemm(q, scalar_view<float>(a.storage(), 4), a, a, 0, c),
                  "gemm: alpha needs 5 elements but its buffer holds 4");
    CHECK_INVALID(gemm(q, 1, in_a({2, 2, std::numeric_limits<std::int64_t>::max()}), a, 0, c),
                  "gemm: A is so large that its offsets overflow 64 bits");
  }
  SECTION("unusable buffers") {
    NEEDS_OPENCL();
    const queue stranger{q.device()};
    CHECK_INVALID(gemm(q, 1, a, matrix<float>(stranger, 2, 2), 0, c),
                  "gemm: B's buffer belongs to another context than the queue");
    CHECK_INVALID(gemm(q, 1, matrix_view<float>(cl::Buffer{}, {2, 2}), a, 0, c), "gemm: A has a null buffer");
    const cl::Buffer read_only{q.context(), CL_MEM_READ_ONLY, 16};
    CHECK_INVALID(gemm(q, 1, a, a, 0, matrix_view<float>(read_only, {2, 2})),
                  "gemm: C is written, but its buffer is CL_MEM_READ_ONLY");
    const cl::Buffer write_only{q.context(), CL_MEM_WRITE_ONLY, 16};
    CHECK_INVALID(gemm(q, 1, a, a, 1, matrix_view<float>(write_only, {2, 2})),
                  "gemm: C is read, but its buffer is CL_MEM_WRITE_ONLY");
  }
  SECTION("overlap") {
    CHECK_INVALID(gemm(q, 1, c, a, 0, c), "gemm: the output C overlaps A");
    CHECK_INVALID(gemm(q, 1, one_a, c.block(1, 0, 1, 2), 0, transposed(c.block(0, 1, 2, 1))),
                  "gemm: the output C overlaps B");
    CHECK_INVALID(gemm(q, 1, a, a, scalar_view<float>(c.storage(), 3), c),
                  "gemm: the output C overlaps beta");
    if (test::is_on_cuda()) return;
    const cl_buffer_region all{0, 16};
    const cl::Buffer alias = cl::Buffer{c.buffer()}.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &all);
    CHECK_INVALID(gemm(q, 1, matrix_view<float>(alias, {2, 2}), a, 0, c), "gemm: the output C overlaps A");
  }
  SECTION("batches") {
    CHECK_INVALID(gemm(q, 1, a, a, 0, batched(c, {2, 0})),
                  "gemm: items 0 and 1 of the output C overlap: its batch step is 0");
    CHECK_INVALID(gemm(q, 1, one_a, one_a, 0, batched(one_c, std::vector{3, 1, 3})),
                  "gemm: items 0 and 2 of the output C overlap");
    std::vector<int> alternating(100);
    for (std::size_t item = 0; item < alternating.size(); item += 2) alternating[item] = 1;
    CHECK_INVALID(gemm(q, 1, one_a, one_a, 0, batched(one_c, alternating)),
                  "gemm: items 1 and 3 of the output C overlap");
    CHECK_INVALID(gemm(q, 1, batched(one_a, {3, 1}), one_a, 0, batched(one_c, {2, 1})),
                  "gemm: A has 3 items but C has 2");
    CHECK_INVALID(gemm(q, per_item(std::vector{1}), one_a, one_a, 0, batched(one_c, {2, 1})),
                  "gemm: alpha has 1 values but C has 2 items");
    CHECK_INVALID(gemm(q, 1, one_a, one_a, 0, batched(one_c, {5, 1})),
                  "gemm: C needs 5 elements but its buffer holds 4");
    CHECK_INVALID(gemm(q, 1, one_a, batched(one_a, std::vector{0, -1}), 0, batched(one_c, {2, 1})),
                  "gemm: B reaches element -1, before the start of its buffer");
  }
  SECTION("options") {
    CHECK_INVALID(gemm(q, 1, a, a, 0, c, {.bias = per_row(one_a.col(0))}),
                  "gemm: the bias has 1 elements but C has 2 rows");
    CHECK_INVALID(gemm(q, 1, a, a, 0, c, {.bias = per_column(c.row(0))}),
                  "gemm: the output C overlaps the bias");
    CHECK_INVALID(gemm(q, 1, a, a, 0, c, {.bias = per_row(vector_view<float>(a.storage(), {2, 4}))}),
                  "gemm: the bias needs 5 elements but its buffer holds 4");
    matrix<std::complex<float>> z{q, 1, 2};
    CHECK_INVALID(gemm(q, 1, z.block(0, 0, 1, 1), z.block(0, 0, 1, 1), 0, z.block(0, 1, 1, 1),
                       {.activation = activation::relu}),
                  "gemm: an activation needs real elements");
  }
  SECTION("no double precision") {
    detail::state_of(q).facts.has_fp64 = false;
    const matrix<double> wide{q, 1, 1};
    CHECK(test::thrown<unsupported>([&] {
            gemm(q, 1, wide, wide, 0, matrix_view<double>(c.storage(), {1, 1}));
          }) == "gemm: " + q.device_name() + " has no double precision (cl_khr_fp64)");
  }
  SECTION("too large an allocation") {
    for (const std::int64_t side : {std::int64_t{1} << 24, std::int64_t{1} << 62}) {
      CHECK(test::contains(test::thrown<invalid_argument>([&] { return matrix<float>(q, side, side); }),
                           "too large an allocation"));
    }
  }

  CHECK(contents(q, c) == std::vector<float>{5, 6, 7, 8});
  gemm(q, 1, a, a, 0, c);
  CHECK(contents(q, c) == std::vector<float>{7, 10, 15, 22});
}
