#include <list>
#include <numeric>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_check.hpp"

using namespace gblas;
using test::contents;
using test::filled;

TEST_CASE("a batch shares its inputs through a list of zero offsets", "[gemm]") {
  queue q = test::make_queue();
  constexpr int count = 261;
  const auto twos = filled(q, 40, 1, std::vector<float>(40, 2));
  std::vector<float> entries(count);
  std::iota(entries.begin(), entries.end(), 0.0F);
  const auto c = filled(q, count, 1, entries);
  const matrix_view<const float> row{twos.storage(), {.rows = 1, .cols = 40, .layout = layout::row_major}};
  const matrix_view<float> first{c.storage(), {.rows = 1, .cols = 1, .layout = layout::row_major}};
  std::list<unsigned> offsets(count);
  std::iota(offsets.begin(), offsets.end(), 0U);
  const auto shared = batched(row, std::vector<std::size_t>(count, 0));

  gemm(q, 1, shared, transposed(shared), 1, batched(first, offsets));
  for (float& entry : entries) entry += 160;
  CHECK(contents(q, c) == entries);
}

TEST_CASE("a batch shares a plain matrix, and its lists may die after the call", "[gemm]") {
  queue q = test::make_queue();
  const auto a = filled<float>(q, 1, 2, {1, 10});
  const auto b = filled<float>(q, 2, 3, {1, 2, 3, 4, 5, 6});
  auto c = filled<float>(q, 1, 3, {0, 0, 0});
  test::gate gate{q};
  for (int round = 1; round <= 3; ++round) {
    gemm(q, per_item(std::vector{round, 2 * round, 0}), a, batched(b.block(0, 0, 2, 1), std::vector{4, 0, 2}),
         1, batched(c.block(0, 0, 1, 1), {.count = 3, .step = 1}));
  }
  gate.open();
  CHECK(contents(q, c) == std::vector<float>{6 * 65, 12 * 21, 0});
}

TEST_CASE("the items of a batch may be interleaved blocks of one matrix", "[gemm]") {
  queue q = test::make_queue();
  const auto a = filled<float>(q, 2, 1, {1, 2});
  const auto b = filled<float>(q, 1, 2, {3, 4});
  matrix<float> c{q, 2, 2};
  const batch_shape rows{.count = 2, .step = 1};
  gemm(q, 1, batched(a.block(0, 0, 1, 1), rows), b, 0, batched(c.block(0, 0, 1, 2), rows));
  CHECK(contents(q, c) == std::vector<float>{3, 6, 4, 8});
}

TEST_CASE("a batch too long for one launch", "[gemm]") {
  queue q = test::make_queue();
  constexpr int count = detail::most_tiles_per_launch + 3;
  std::vector<float> entries(count);
  std::iota(entries.begin(), entries.end(), 0.0F);
  const auto a = filled(q, count, 1, entries);
  matrix<float> c{q, count, 1};
  const batch_shape each{.count = count, .step = 1};
  gemm(q, 1, batched(a.block(0, 0, 1, 1), each), a.block(2, 0, 1, 1), 0, batched(c.block(0, 0, 1, 1), each));
  for (float& entry : entries) entry *= 2;
  const bool is_doubled = contents(q, c) == entries;
  CHECK(is_doubled);
}
