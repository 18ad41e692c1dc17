// Sizes that fill a GPU.

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/streaming_cases.hpp"
#include "support/types.hpp"

using namespace gblas;

TEMPLATE_TEST_CASE("large products match the reference", "[.large][level2]", f32, f64, c32, f16) {
  queue q = test::make_queue();
  check_each(q, TestType::input, test::check_matvec, 5, 1, 3500);
  check_each(q, TestType::input, test::check_triangular, test::triangular_routines, 1, 2500);
}

TEST_CASE("a long solve gives the same bits every time", "[.large][level2]") {
  queue q = test::make_queue();
  constexpr int n = 40000;
  matrix<float> a{q, n, n};
  fill(q, 1, vector_view<float>{a.storage(), {std::int64_t{n} * n}});
  std::vector<float> pattern(n);
  for (std::size_t i = 0; i < pattern.size(); ++i) pattern[i] = static_cast<float>(i * i % 7) - 2;
  vector<float> x = test::filled(q, pattern);
  for (int turn = 0; turn < 100; ++turn) {
    const auto triangle =
        triangular(turn % 2 == 0 ? a.view() : transposed(a), static_cast<uplo>(turn / 2 % 2));
    trmv(q, triangle, x);
    trsv(q, triangle, x);
  }
  CHECK((test::contents(q, x) == pattern));
}

TEST_CASE("levels 1 and 2 reach past 2^32 elements", "[.large][level1]") {
  queue q = test::make_queue();
  constexpr std::int64_t side = 65544;
  constexpr std::int64_t n = side * side;
  if (detail::state_of(q).facts.max_buffer_bytes < 2 * n) SKIP("the device's buffers are too small");
  vector<half> x{q, n};
  fill(q, 0, x);
  fill(q, 3, x.segment(n - 2, 1));
  axpy(q, 1, x, x);
  CHECK(iamax(q, x) == n - 2);
  CHECK(iamax(q, reversed(x)) == 1);
  CHECK(dot(q, x, x) == 36);

  const matrix_view<half> a{x.storage(), {side, side}};
  vector<half> ones{q, side}, y{q, side};
  fill(q, 1, ones);
  gemv(q, 1, a, ones, 0, y);
  CHECK(iamax(q, y) == side - 2);
  gemv(q, 1, transposed(a), ones, 0, y);
  CHECK(iamax(q, y) == side - 1);
  symv(q, 1, symmetric(a, uplo::upper), ones, 0, y);
  CHECK(sum(q, y) == 12);
  ger(q, -1, y, y, a);
  CHECK(sum(q, x) == 6 - 144);
}
