// Sizes at which a count or an offset would overflow, for a GPU.
#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;
using std::int64_t;

namespace {

template <class T>
vector_view<T> cells_of(matrix<T>& a) {
  return {a.storage(), {a.rows() * a.cols()}};
}

}  // namespace

TEST_CASE("omatcopy transposes past 2^31 elements", "[.large]") {
  queue q = test::make_queue();
  constexpr int64_t rows = 46400, cols = 46410;
  if (detail::state_of(q).facts.max_buffer_bytes < 2 * rows * cols)
    SKIP("the device's buffers are too small");
  matrix<half> a{q, rows, cols}, b{q, cols, rows};
  fill(q, 0, cells_of(a));
  fill(q, 3, a.col(cols - 2).segment(rows - 1, 1));
  omatcopy(q, 2, transposed(a), b);
  CHECK((iamax(q, cells_of(b)) == rows * cols - 2 && asum(q, cells_of(b)) == 6));
}

TEMPLATE_TEST_CASE("gemm takes 10 million in each dimension", "[.large]", float, half) {
  queue q = test::make_queue();
  constexpr int64_t far = 10'000'000;
  for (const auto& [m, n, k] : {std::array<int64_t, 3>{far, 8, 8}, {8, far, 8}, {8, 8, far}}) {
    matrix<TestType> a{q, m, k}, b{q, k, n};
    matrix<float> c{q, m, n};
    fill(q, 1, cells_of(a));
    fill(q, 1, cells_of(b));
    fill(q, 2, a.col(k - 1).segment(m - 1, 1));
    fill(q, 2, b.col(n - 1).segment(k - 1, 1));
    fill(q, k, cells_of(c));
    gemm(q, 1, a, b, -1, c);
    CHECK((iamax(q, cells_of(c)) == m * n - 1 && asum(q, cells_of(c)) == static_cast<float>(m + n + 1)));
  }
}

TEST_CASE("a batch of a million", "[.large]") {
  queue q = test::make_queue();
  constexpr int count = 1'000'000;
  std::vector<float> numbers(count), expected(count);
  for (std::size_t item = 0; item < numbers.size(); ++item) {
    numbers[item] = static_cast<float>(item % 1009);
    expected[item] = 4 * numbers[item];
  }
  matrix<float> ones{q, 4, 4}, c{q, 16, count};
  fill(q, 1, cells_of(ones));
  const auto items = batched(matrix_view<float>{c.storage(), {4, 4}}, {count, 16});
  gemm(q, per_item(numbers), ones, ones, 0, items);
  trsm(q, 1, triangular(ones, uplo::upper), items);
  std::vector<float> found(count);
  download(q, c.row(15), found);
  CHECK((found == expected && iamax(q, c.row(14)) == 0));
}
