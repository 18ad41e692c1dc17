// Products of real size, for a GPU: `gblas_tests "[large]"`.

#include <cmath>
#include <cstdint>
#include <vector>

#include "gemm/deepbench_shapes.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_check.hpp"

using namespace gblas;
using std::int64_t;
using bit_words = std::vector<std::uint64_t>;

namespace {

std::uint64_t next_word(std::uint64_t& state) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

/// A * x modulo 2^64, for a matrix of small integers that `read` gives in the order of their storage.
template <class Read>
bit_words times(const matrix_shape& a, const bit_words& x, Read&& read) {
  bit_words y(static_cast<std::size_t>(a.rows), 0);
  const auto length = static_cast<std::size_t>(detail::line_length(a));
  for (std::size_t line = 0; line < static_cast<std::size_t>(detail::line_count(a)); ++line) {
    for (std::size_t cell = 0; cell < length; ++cell) {
      const auto value = static_cast<std::uint64_t>(read(line * length + cell));
      if (a.layout == layout::col_major) {
        y[cell] += value * x[line];
      } else {
        y[line] += value * x[cell];
      }
    }
  }
  return y;
}

/// Entries are 0 or +-1, so thinly spread that even bfloat16 holds their sums. Then C x = A (B x) exactly,
/// and for a random x any wrong element shows.
template <class T>
void check_exactly(queue& q, const bench::gemm_shape& shape) {
  INFO(shape.m << "x" << shape.n << "x" << shape.k << " " << shape.transposes);
  std::uint64_t state = 88172645463325252;
  const auto rarity = std::bit_ceil(static_cast<std::uint64_t>(2 + std::sqrt(shape.k) / 12));
  const auto factor = [&](int64_t rows, int64_t cols, char transposes, const bit_words& x) {
    matrix<T> made{q, rows, cols, transposes == 'T' ? layout::row_major : layout::col_major};
    std::vector<T> host(static_cast<std::size_t>(rows * cols));
    const std::array<T, 3> choices{T(-1), T(0), T(1)};
    bit_words y = times(made.view().shape(), x, [&](std::size_t index) {
      const std::uint64_t draw = next_word(state) & (rarity - 1);
      const int64_t value = (draw == 0 ? 1 : 0) - (draw == 1 ? 1 : 0);
      host[index] = choices[static_cast<std::size_t>(value + 1)];
      return value;
    });
    upload(q, host, made);
    return std::pair{std::move(made), std::move(y)};
  };
  bit_words x(static_cast<std::size_t>(shape.n));
  for (std::uint64_t& word : x) word = next_word(state) | 1;
  const auto [b, bx] = factor(shape.k, shape.n, shape.transposes[1], x);
  const auto [a, abx] = factor(shape.m, shape.k, shape.transposes[0], bx);
  matrix<T> c{q, shape.m, shape.n};
  gemm(q, 1, a, b, 0, c);

  const std::vector<T> found = test::contents(q, c);
  const bit_words cx = times(c.view().shape(), x, [&](std::size_t index) {
    const std::complex<double> value = detail::widest(found[index]);
    const bool is_small = std::abs(value.real()) < 1e6 && value.imag() == 0;
    const int64_t whole = is_small ? static_cast<int64_t>(value.real()) : 0;
    return is_small && static_cast<double>(whole) == value.real() ? whole : 1234567;
  });
  const bool is_right = cx == abx;
  CHECK(is_right);
  CHECK(detail::state_of(q).facts.barred_loops == 0);
}

template <class T>
void check_deepbench_share(std::size_t share) {
  queue q = test::make_queue();
  for (std::size_t index = share; index < bench::deepbench_shapes.size(); index += 4)
    check_exactly<T>(q, bench::deepbench_shapes[index]);
}

}  // namespace

TEMPLATE_TEST_CASE_SIG("the DeepBench shapes in float", "[.large]", ((int Share), Share), 0, 1, 2, 3) {
  check_deepbench_share<float>(Share);
}

TEMPLATE_TEST_CASE_SIG("the DeepBench shapes in half", "[.large]", ((int Share), Share), 0, 1, 2, 3) {
  check_deepbench_share<half>(Share);
}

TEMPLATE_TEST_CASE("large squares", "[.large]", float, double, std::complex<float>, std::complex<double>,
                   half, bfloat16) {
  queue q = test::make_queue();
  for (const char* transposes : {"NN", "NT", "TN", "TT"})
    check_exactly<TestType>(q, {4096, 4096, 4096, transposes});
  check_exactly<TestType>(q, {4095, 4097, 4093});
}

TEST_CASE("operands past 2^31 elements", "[.large]") {
  queue q = test::make_queue();
  constexpr int64_t side = 46400;
  if (detail::state_of(q).facts.max_buffer_bytes < 2 * side * side) SKIP("the device is too small");
  std::vector<half> counts(side);
  for (std::size_t index = 0; index < counts.size(); ++index) counts[index] = index % 7;
  const auto x = test::filled(q, side, 1, counts);
  const auto ones = test::filled(q, side, 1, std::vector<half>(side, 1));
  matrix<half> outer{q, side, side};
  gemm(q, 1, ones, transposed(x), 0, outer);
  matrix<float> sums{q, side, 1};
  gemm(q, 1, transposed(outer), ones, 0, sums);
  std::vector<float> expected(counts.begin(), counts.end());
  for (float& sum : expected) sum *= side;
  const bool is_right = test::contents(q, sums) == expected;
  CHECK(is_right);
}

TEST_CASE("the exact check of large products, on a small one", "[gemm]") {
  queue q = test::make_queue();
  check_exactly<float>(q, {700, 600, 900, "TN"});
}
