#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;

namespace {

constexpr std::string_view two_kernels = R"(// void centre(int not_this_one) {
typedef float cell;
__kernel void other(__global int* x) { x[0] = 1; }

__kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void centre(__global const half* restrict from, /* a comma, and a ) */
            __global cell* const to, int cols, const cell scale)
{
  __local float values[4];
  const int at = get_group_id(0) * cols + get_local_id(0);
  values[get_local_id(0)] = vload_half(at, from);
  barrier(CLK_LOCAL_MEM_FENCE);
  to[get_global_id(0)] = scale * (values[get_local_id(0)] - (values[0] + values[1] + values[2] + values[3]) / 4);
})";

}  // namespace

TEST_CASE("a user's kernel takes views with offsets, and numbers of any type", "[kernel][drivers]") {
  queue q = test::make_queue();
  const matrix<half> x{q, 2, 5, std::vector{9, 1, 2, 3, 6, 9, 4, 4, 0, 0}, layout::row_major};
  vector y{q, std::vector<float>(9, -1)};
  const kernel centre{two_kernels, "centre"};
  launch(q, centre, {.groups = x.rows(), .group_size = 4}, x.block(0, 1, 2, 4), y.segment(1, 8), x.ld(), 0.5);
  CHECK(download(q, y) == std::vector<float>{-1, -1, -0.5, 0, 1.5, 1, 1, -1, -1});
  launch(q, centre, {1, 4}, x(1, 1), y, 0U, 2);
  launch(q, centre, {0, 4}, x, y, 0U, 100);
  CHECK(download(q, y.segment(0, 5)) == std::vector<float>{4, 4, -4, -4, 1.5});
}

TEST_CASE("a user's kernel is cached, ordered and captured like a routine", "[kernel][graph]") {
  queue q = test::make_unordered_queue();
  vector x{q, std::vector<std::complex<float>>{1, 2}};
  const auto step = [&] {
    const kernel shift{"kernel void shift(global float2* x, float2 by) { x[get_global_id(0)] += by; }",
                       "shift"};
    launch(q, shift, {2, 1}, x, std::complex<float>{1, -1});
    scal(q, 2, x);
  };
  compile_ahead(q, step);
  const int compiled = detail::state_of(q).device->programs().compilations();
  step();
  const graph steps = capture(q, step);
  launch(q, steps);
  launch(q, steps);
  CHECK(download(q, x) == std::vector<std::complex<float>>{{22, -14}, {30, -14}});
  CHECK(detail::state_of(q).device->programs().compilations() == compiled);
}

TEST_CASE("a kernel's source may be saved with a byte order mark and Windows line ends, and have a prototype",
          "[kernel]") {
  queue q = test::make_queue();
  scalar<std::uint64_t> x{q};
  const kernel set{
      "\xEF\xBB\xBFkernel void set(global ulong*, unsigned long);\r\n#define TWICE(x) \\\r\n  (2 * (x))\r\n"
      "kernel void set (\r\n  global ulong* x,\r\n  unsigned long set\r\n)\r\n{ *x = TWICE(set / 2); } // "
      "caf\xC3\xA9",
      "set"};
  launch(q, set, {1, 1}, x, ~std::uint64_t{1});
  CHECK(download(q, x) == ~std::uint64_t{1});
}

TEST_CASE("a kernel that does not compile shows its own line", "[kernel][drivers]") {
  queue q = test::make_queue();
  vector<float> x{q, 1};
  const auto first_line = [&](std::string_view source) {
    const std::string message =
        test::thrown<build_error>([&] { launch(q, kernel{source, "mine"}, {1, 1}, x); });
    return message.substr(0, message.find('\n'));
  };
  CHECK(first_line("kernel void mine(\n global float* x\n) {\n  x[0] = unknown;\n}") ==
        "the kernel mine does not compile at its line 4: x[0] = unknown;");
  CHECK(first_line("kernel void mien(global float* x) {}") == R"(the source defines no kernel named "mine")");
  CHECK(first_line("kernel void mine(local float* x) {}") ==
        R"(the parameter "local float* x" of mine must be a number, or point to __global memory)");
}

TEST_CASE("a kernel's arguments are checked against its parameters", "[kernel]") {
  queue q = test::make_queue();
  const kernel centre{two_kernels, "centre"};
  vector<half> x{q, 4};
  vector<float> y{q, 4};
  const launch_shape shape{1, 4};
  CHECK_INVALID(launch(q, centre, shape, x, y, 4), "centre: it has 4 parameters but got 3 arguments");
  CHECK_INVALID(
      launch(q, centre, shape, y, y, 4, 1),
      R"(centre: the argument for "__global const half* restrict from" has elements of another type)");
  CHECK_INVALID(launch(q, centre, shape, x, std::as_const(y), 4, 1),
                R"(centre: the argument for "__global cell* const to" is const)");
  CHECK_INVALID(launch(q, centre, shape, x, 0, 4, 1),
                R"(centre: the argument for "__global cell* const to" is a number, and not a view)");
  CHECK_INVALID(launch(q, centre, shape, x, y, y, 1),
                R"(centre: the argument for "int cols" is a view, and not a number)");
  CHECK_INVALID(launch(q, centre, shape, x, y, 1U << 31, 1),
                R"(centre: the argument for "int cols" is out of its range)");
  CHECK_INVALID(launch(q, centre, shape, x, y, 0.5F, 1),
                R"(centre: the argument for "int cols" is not an integer)");
  CHECK_INVALID(launch(q, centre, shape, x, vector_view<float>(y.storage(), {.size = 5}), 4, 1),
                "centre: to needs 5 elements but its buffer holds 4");
  CHECK_INVALID(launch(q, centre, {-1, 4}, x, y, 4, 1),
                "centre: there are -1 groups, but there can be from 0 to 2147483647");
  CHECK(test::contains(test::thrown<invalid_argument>([&] { launch(q, centre, {1, 1 << 20}, x, y, 4, 1); }),
                       "the group size is 1048576"));
}
