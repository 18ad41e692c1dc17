#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/types.hpp"

using namespace gblas;

namespace {

template <class T>
std::array<T, 4> givens(queue& q, T a, T b) {
  scalar<T> r{q, a}, z{q, b}, s{q};
  scalar<detail::cosine_t<T>> c{q};
  rotg(q, r, z, c, s);
  return {download(q, r), download(q, z), download(q, c), download(q, s)};
}

/// d1, d2 and x1, then the parameters, which start out as 9.
std::vector<float> modified_givens(queue& q, float d1, float d2, float x1, float y1) {
  vector<float> cells = test::filled<float>(q, {y1, d1, d2, x1, 9, 9, 9, 9, 9});
  const auto cell = [&](int index) { return scalar_view<float>{cells.storage(), index}; };
  rotmg(q, cell(1), cell(2), cell(3), cell(0), cells.segment(4, 5));
  const std::vector<float> found = test::contents(q, cells);
  return {found.begin() + 1, found.end()};
}

}  // namespace

TEST_CASE("rotg gives the reference's signs and z", "[level1]") {
  queue q = test::make_queue();
  using result = std::array<float, 4>;
  CHECK(givens<float>(q, 0, 0) == result{0, 0, 1, 0});
  CHECK(givens<float>(q, -2, 0) == result{-2, 0, 1, 0});
  CHECK(givens<float>(q, 0, -2) == result{-2, 1, 0, 1});
  CHECK(givens<float>(q, -4, 3) == result{-5, -0.6F, 0.8F, -0.6F});
  CHECK(givens<float>(q, -3, 4) == result{5, 1 / -0.6F, -0.6F, 0.8F});
  CHECK(float{givens<half>(q, half{3}, half{4})[0]} == 5);
  using z = std::complex<float>;
  CHECK(givens<z>(q, {1, 2}, 0) == std::array<z, 4>{z{1, 2}, 0, 1, 0});
  CHECK(givens<z>(q, 0, {0, 2}) == std::array<z, 4>{2, z{0, 2}, 0, z{0, -1}});
}

TEMPLATE_TEST_CASE("rotg zeroes b at every scale", "[level1]", f32, f64, c32, c64) {
  using T = typename TestType::type;
  using limits = std::numeric_limits<real_t<T>>;
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  std::mt19937 engine{7};
  std::uniform_real_distribution<double> uniform{-1, 1};
  for (int turn = 0; turn < 100; ++turn) {
    const double scale = std::ldexp(
        1.0, std::uniform_int_distribution{limits::min_exponent + 30, limits::max_exponent - 3}(engine));
    const auto draw = [&] {
      return detail::converted_to<T>({scale * uniform(engine), scale * uniform(engine)});
    };
    const T a = draw();
    const T b = draw();
    const auto [r, z, c, s] = givens(q, a, b);
    const auto wide = [](T value) { return std::complex<long double>{detail::widest(value)}; };
    const long double allowed = 8 * limits::epsilon();
    CHECK(std::abs(wide(c) * wide(a) + wide(s) * wide(b) - wide(r)) <= allowed * std::abs(wide(r)));
    CHECK(std::abs(wide(c) * wide(b) - std::conj(wide(s)) * wide(a)) <= allowed * std::abs(wide(r)));
    CHECK(std::abs(std::norm(wide(c)) + std::norm(wide(s)) - 1) <= allowed);
  }
}

TEST_CASE("rotmg sets each flag, and only the entries that it needs", "[level1]") {
  queue q = test::make_queue();
  using result = std::vector<float>;
  CHECK(modified_givens(q, 1, 2, 3, 0) == result{1, 2, 3, -2, 9, 9, 9, 9});
  CHECK(modified_givens(q, -1, 2, 3, 0) == result{0, 0, 0, -1, 0, 0, 0, 0});
  CHECK(modified_givens(q, 1, -2, 1, 1) == result{0, 0, 0, -1, 0, 0, 0, 0});
  CHECK(modified_givens(q, 5, 5, 2, 1) == result{4, 4, 2.5, 0, 9, -0.5, 0.5, 9});
  CHECK(modified_givens(q, 5, 5, 1, 2) == result{4, 4, 2.5, 1, 0.5, 9, 9, 0.5});
  CHECK(modified_givens(q, 0x5p30F, 0x5p30F, 2, 1) == result{256, 256, 10240, -1, 4096, -2048, 2048, 4096});
  CHECK(std::isinf(modified_givens(q, std::numeric_limits<float>::infinity(), 1, 1, 1)[0]));
}

TEST_CASE("rotm with rotmg's parameters zeroes y and keeps the weighted norm", "[level1]") {
  queue q = test::make_queue();
  std::mt19937 engine{3};
  const auto draw = [&](int range) {
    return std::ldexp(std::uniform_real_distribution<float>{1, 2}(engine),
                      std::uniform_int_distribution{-range, range}(engine));
  };
  for (int turn = 0; turn < 100; ++turn) {
    const std::array<float, 4> given{draw(50), draw(50), draw(4), -draw(4)};
    const std::vector<float> found = modified_givens(q, given[0], given[1], given[2], given[3]);
    vector<float> pair = test::filled<float>(q, {given[2], given[3]});
    rotm(q, pair.segment(0, 1), pair.segment(1, 1), test::filled(q, found).segment(3, 5));
    const std::vector<float> rotated = test::contents(q, pair);
    const double norm = std::hypot(std::sqrt(given[0]) * given[2], std::sqrt(given[1]) * given[3]);
    CHECK(std::abs(rotated[0] - found[2]) <= 1e-6 * std::abs(found[2]));
    CHECK(std::abs(std::sqrt(found[0]) * std::abs(rotated[0]) - norm) <= 1e-6 * norm);
    CHECK(std::sqrt(found[1]) * std::abs(rotated[1]) <= 1e-6 * norm);
  }
}

TEST_CASE("divide and negated keep scalars on the device", "[level1]") {
  queue q = test::make_queue();
  scalar<float> a{q, 6}, b{q, 3};
  divide(q, a, negated(b), a);
  CHECK(download(q, a) == -2);
  divide(q, 1, negated(negated(a)), b);
  CHECK(download(q, b) == -0.5);
  matrix<float> c{q, 1, 1};
  const matrix<float> three = test::filled<float>(q, 1, 1, {3});
  gemm(q, negated(a), three, three, 0, c);
  CHECK(test::contents(q, c)[0] == 18);

  using z = std::complex<float>;
  scalar<z> ratio{q, z{-0x7p120F, 0x11p120F}};
  divide(q, ratio, z{0x3p120F, 0x2p120F}, ratio);
  CHECK(download(q, ratio) == z{1, 5});
  divide(q, ratio, b, ratio);
  CHECK(download(q, ratio) == z{-2, -10});
}
