// gemm's contract, on whatever plan the device gets.

#include <cmath>
#include <limits>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_check.hpp"

using namespace gblas;
using test::check_gemm;
using test::contents;
using test::filled;
using test::given;

TEMPLATE_TEST_CASE("random products match the reference", "[gemm]", GEMM_TYPES) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  std::mt19937 engine{2};
  for (int round = 0; round < 60; ++round) {
    test::gemm_case product = test::random_gemm_case(TestType::input, TestType::output, 70, engine);
    // Every layout is another kernel to compile, so the mixed types share one.
    if (TestType::input != TestType::output) product.a.layout = product.b.layout = product.c.layout;
    check_gemm(q, product);
  }
}

TEMPLATE_TEST_CASE("a zero coefficient hides its operands", "[gemm]", f32, c32, f16) {
  queue q = test::make_queue();
  for (const given how : {given::on_host, given::on_device}) {
    test::gemm_case product{
        .input = TestType::input, .m = 33, .n = 31, .k = 17, .alpha_is = how, .beta_is = how};
    for (const auto& [alpha, beta] : {std::pair{2.0, 0.0}, {0.0, 3.0}, {0.0, 0.0}}) {
      product.alpha = alpha;
      product.beta = beta;
      check_gemm(q, product);
    }
  }
}

TEST_CASE("an empty inner size scales C, whatever alpha is", "[gemm]") {
  queue q = test::make_queue();
  const matrix<float> a{q, 2, 0};
  const matrix<float> b{q, 0, 1};
  auto c = filled<float>(q, 2, 1, {1, -2});
  gemm(q, 1, a, b, 3, c);
  CHECK(contents(q, c) == std::vector<float>{3, -6});
  gemm(q, scalar<float>{q, infinity}, a, b, 2, c);
  CHECK(contents(q, c) == std::vector<float>{6, -12});
}

TEST_CASE("a quick return leaves C's bits alone", "[gemm]") {
  queue q = test::make_queue();
  const std::vector<std::uint32_t> odd_bits{0x7F800001, 0x80000000, 0xFFC12345, 1};
  const auto bits = filled(q, 2, 2, odd_bits);
  const matrix_view<float> c{bits.storage(), {.rows = 2, .cols = 2}};
  const auto a = filled<float>(q, 2, 2, {1, 2, 3, infinity});
  const scalar<float> zero{q, 0};
  const scalar<float> one{q, 1};
  gemm(q, 0, a, a, 1, c);
  gemm(q, zero, a, a, one, c);
  gemm(q, 5, a.block(0, 0, 2, 0), a.block(0, 0, 0, 2), one, c);
  CHECK(contents(q, bits) == odd_bits);
}

TEST_CASE("an infinity or a NaN reaches its own row only", "[gemm]") {
  queue q = test::make_queue();
  const auto a = filled<float>(q, 3, 3, {1, 1, 1, 2, infinity, 2, 3, 3, std::nanf("")});
  const auto b = filled<float>(q, 3, 1, {1, -1, 1});
  matrix<float> c{q, 3, 1};
  gemm(q, 1, a, b, 0, c);
  const std::vector<float> found = contents(q, c);
  CHECK(found[0] == 2);
  CHECK(found[1] == -infinity);
  CHECK(std::isnan(found[2]));
}

TEST_CASE("beta = 1 keeps a complex infinity", "[gemm]") {
  using complex = std::complex<float>;
  queue q = test::make_queue();
  const auto a = filled<complex>(q, 1, 1, {{0, 2}});
  auto c = filled<complex>(q, 1, 1, {{infinity, 1}});
  gemm(q, 1, a, adjoint(a), 1, c);
  CHECK(contents(q, c)[0] == complex{infinity, 1});
}

TEST_CASE("a real device scalar scales a complex product", "[gemm]") {
  using complex = std::complex<float>;
  queue q = test::make_queue();
  const auto a = filled<complex>(q, 1, 1, {{1, 2}});
  const auto reals = filled<float>(q, 3, 1, {9, 3, 9});
  matrix<complex> c{q, 1, 1};
  gemm(q, scalar_view<const float>{reals.storage(), 1}, a, a, 0, c);
  CHECK(contents(q, c)[0] == complex{-9, 12});
}

TEST_CASE("a thin half product", "[gemm]") {
  queue q = test::make_queue();
  const auto a = filled<half>(q, 3, 5, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
  const auto b = filled<half>(q, 5, 1, {5, 4, 3, 2, 1});
  matrix<half> c{q, 3, 1};
  gemm(q, 1, a, b, 0, c);
  CHECK(contents(q, c) == std::vector<half>{75, 90, 105});
}

TEMPLATE_TEST_CASE("a 16-bit output rounds to nearest even, once", "[gemm]", half, bfloat16) {
  queue q = test::make_queue();
  const float step = std::is_same_v<TestType, half> ? 0x1p-10F : 0x1p-7F;
  const auto a = filled<TestType>(q, 4, 2, {1, 1 + step, 1, 60000, step / 2, step / 2, step * 0.75F, 60000});
  const auto ones = filled<TestType>(q, 2, 1, {1, 1});
  matrix<TestType> c{q, 4, 1};
  gemm(q, 1, a, ones, 0, c);
  CHECK(contents(q, c) == std::vector<TestType>{1, 1 + 2 * step, 1 + step, 2 * TestType{60000}});
}

TEST_CASE("disjoint blocks of one matrix multiply", "[gemm]") {
  queue q = test::make_queue();
  auto all = filled<float>(q, 3, 2, {1, 2, 0, 3, 4, 0});
  gemm(q, 1, all.block(0, 0, 1, 2), all.block(0, 0, 2, 2), 0, all.block(2, 0, 1, 2));
  CHECK(contents(q, all) == std::vector<float>{1, 2, 7, 3, 4, 15});
}

TEST_CASE("the user's own unaligned memory serves as a buffer", "[gemm]") {
  NEEDS_OPENCL();
  queue q = test::make_queue();
  alignas(16) std::array<float, 17> ones{};
  ones.fill(1);
  alignas(16) std::array<float, 17> sums{};
  const cl::Buffer a{q.context(), CL_MEM_USE_HOST_PTR, 16 * sizeof(float), &ones[1]};
  const cl::Buffer c{q.context(), CL_MEM_USE_HOST_PTR, 16 * sizeof(float), &sums[1]};
  gemm(q, 1, matrix_view<float>{a, {4, 4}}, matrix_view<float>{a, {4, 4}}, 0, matrix_view<float>{c, {4, 4}});
  std::vector<float> found(16);
  download(q, matrix_view<float>{c, {4, 4}}, found);
  CHECK(found == std::vector<float>(16, 4));
}

TEST_CASE("both sides of each square size where the plan changes", "[gemm]") {
  queue q = test::make_queue();
  const detail::queue_state& state = detail::state_of(q);
  const auto character = [&](std::int64_t side) {
    const detail::gemm_plan plan =
        plan_gemm({.m = side, .n = side, .k = side, .b = {true}, .room = q.scratch_limit()}, state.facts);
    // A CPU's tile follows the size, so there the number of tiles marks a change.
    const std::int64_t cut = plan.loop->is_for_cpus ? tiles_per_item({.m = side, .n = side}, plan.tile)
                                                    : plan.tile.m * 1000 + plan.tile.n;
    return std::tuple{plan.loop, cut, plan.tile.k, plan.splits > 1, plan.packs_b};
  };
  int changes = 0;
  for (std::int64_t side = 2; side <= 600; ++side) {
    if (character(side) == character(side - 1)) continue;
    ++changes;
    for (const std::int64_t size : {side - 1, side}) check_gemm(q, {.m = size, .n = size, .k = size});
  }
  CHECK(changes > 0);
}

TEST_CASE("scratch stays under its limit, and a warm call keeps its buffer", "[gemm]") {
  queue q = test::make_queue();
  detail::queue_state& state = detail::state_of(q);
  const test::gemm_case long_sum{.m = 300, .n = 400, .k = 1500};
  check_gemm(q, long_sum);
  q.set_scratch_limit(1 << 20);
  CHECK(state.scratch.bytes() <= 1 << 20);
  check_gemm(q, long_sum);
  CHECK(state.scratch.bytes() <= 1 << 20);
  const detail::memory kept = state.scratch.reserve(1);
  // So that no new buffer can have its handle.
  const cl::Buffer retained{kept.is_pointer() ? nullptr : kept.opencl_buffer(), true};
  check_gemm(q, long_sum);
  CHECK(state.scratch.reserve(1) == kept);
}
