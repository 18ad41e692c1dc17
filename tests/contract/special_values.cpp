// Infinities, zeros, and results that are in range although the obvious way to them is not.
#include <array>
#include <cmath>
#include <limits>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/types.hpp"

using namespace gblas;

namespace {

/// Calls `check` with a queue in a CPU's shapes, and with one in a GPU's.
template <class Check>
void in_cpu_and_gpu_shapes(Check check) {
  for (const test::shapes wanted : {test::shapes::cpu, test::shapes::gpu}) {
    INFO("in the shapes of a " << (wanted == test::shapes::cpu ? "CPU" : "GPU"));
    queue q = test::make_queue();
    test::use_shapes(q, wanted);
    check(q);
  }
}

template <class Real>
bool keeps_subnormals(const queue& q) {
  return sizeof(Real) == 8 ||
         ((test::is_on_cuda() ? default_device() : q.device()).getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() &
          CL_FP_DENORM) != 0;
}

/// A power of two whose square overflows, and whose inverse's square underflows.
template <class Real>
Real far_from_one() {
  return std::ldexp(Real{1}, std::numeric_limits<Real>::max_exponent * 3 / 4);
}

/// Each part on its own, so that a large one does not hide a small one.
template <class T>
bool has_parts_near(T found, T expected) {
  const auto is_near = [](real_t<T> part, real_t<T> wanted) {
    return std::abs(part - wanted) <= 4 * std::numeric_limits<real_t<T>>::epsilon() * std::abs(wanted);
  };
  return is_near(std::real(found), std::real(expected)) && is_near(std::imag(found), std::imag(expected));
}

template <class T>
struct hard_division {
  T numerator;
  T denominator;
  T quotient;
};

template <class T>
std::vector<hard_division<T>> hard_divisions(const queue& q) {
  using limits = std::numeric_limits<real_t<T>>;
  const auto [inf, most, least, far] =
      std::array{limits::infinity(), limits::max(), limits::denorm_min(), far_from_one<real_t<T>>()};
  const real_t<T> root = std::sqrt(far);
  std::vector<hard_division<T>> cases{{1, {inf, 1}, 0},
                                      {{2, -3}, {1, -inf}, 0},
                                      {{2, -3}, {0, inf}, 0},
                                      {{2, -3}, {-inf, 0}, 0},
                                      {{most, most}, {-inf, inf}, 0},
                                      {{most, most}, {most, most}, 1},
                                      {{most, most}, {1, -1}, {0, most}},
                                      {{-7 * far, 17 * far}, {3 * far, 2 * far}, {1, 5}},
                                      {{-7 / far, 17 / far}, {3 / far, 2 / far}, {1, 5}},
                                      {{far, 1 / far}, {0, 2}, {1 / far / 2, -far / 2}},
                                      {{far, 0}, {root, 1 / far}, {root, -1 / far}}};
  if (keeps_subnormals<real_t<T>>(q)) {
    cases.push_back({{-7 * least, 17 * least}, {3 * least, 2 * least}, {1, 5}});
    cases.push_back({least, {3 / root, 3 / root}, {least * root / 6, -least * root / 6}});
    cases.push_back({{3 * least, 0}, {1 / far, 1 / far}, {3 * (least * far) / 2, -3 * (least * far) / 2}});
  }
  return cases;
}

/// Solves in every way with a lower triangle that is the identity but for one pivot.
template <class T>
void check_solves_with_pivot(queue& q, const hard_division<T>& wanted, int n, int place) {
  const auto at = [](int index) { return static_cast<std::size_t>(index); };
  std::vector<T> full(at(n * n)), band(at(2 * n)), packed_cells(at(n * (n + 1) / 2)), sides(at(2 * n), T{1});
  for (int j = 0; j < n; ++j) {
    full[at(j * n + j)] = band[at(2 * j)] = packed_cells[at(j * n - j * (j - 1) / 2)] =
        j == place ? wanted.denominator : T{1};
  }
  sides[at(place)] = sides[at(n + place)] = wanted.numerator;
  const auto check = [&](const char* routine, int columns, const auto& solve) {
    matrix<T> b = test::filled(q, n, 2, sides);
    solve(b);
    const std::vector<T> found = test::contents(q, b);
    INFO(routine << " of order " << n << " gives " << found[at(place)] << " at " << place);
    int wrong = 0;
    for (int cell = 0; cell < columns * n; ++cell)
      wrong += has_parts_near(found[at(cell)], cell % n == place ? wanted.quotient : T{1}) ? 0 : 1;
    CHECK(wrong == 0);
  };
  const matrix<T> cells = test::filled(q, n, n, full), diagonals = test::filled(q, 2, n, band);
  const vector<T> columns = test::filled(q, packed_cells);
  const auto a = triangular(cells, uplo::lower);
  check("trsv", 1, [&](matrix<T>& b) { trsv(q, a, b.col(0)); });
  check("tbsv", 1, [&](matrix<T>& b) { tbsv(q, banded_triangular(diagonals, 1, uplo::lower), b.col(0)); });
  check("tpsv", 1, [&](matrix<T>& b) { tpsv(q, packed_triangular(columns, n, uplo::lower), b.col(0)); });
  check("trsm", 2, [&](matrix<T>& b) { trsm(q, 1, a, b); });
  check("trsm on the right", 2, [&](matrix<T>& b) { trsm(q, 1, transposed(b), transposed(a)); });
  check("batched trsm", 2, [&](matrix<T>& b) {
    trsm(q, 1, a, batched(matrix_view<T>{b.storage(), {n, 1}}, {.count = 2, .step = n}));
  });
}

/// d1, d2 and x1, then the parameters, which start out as 9.
template <class T>
std::vector<T> rotmg_results(queue& q, T d1, T d2, T x1, T y1) {
  vector<T> cells = test::filled<T>(q, {y1, d1, d2, x1, 9, 9, 9, 9, 9});
  const auto cell = [&](int index) { return scalar_view<T>{cells.storage(), index}; };
  rotmg(q, cell(1), cell(2), cell(3), cell(0), cells.segment(4, 5));
  const std::vector<T> found = test::contents(q, cells);
  return {found.begin() + 1, found.end()};
}

}  // namespace

TEMPLATE_TEST_CASE("complex searches rank sums of parts at every scale", "[special]", c32, c64) {
  using T = typename TestType::type;
  using limits = std::numeric_limits<real_t<T>>;
  if (!test::supports(test::make_queue(), TestType::input)) SKIP("the device has no double precision");
  in_cpu_and_gpu_shapes([](queue& q) {
    const real_t<T> most = limits::max(), least = limits::denorm_min(), inf = limits::infinity();
    std::vector<T> rising{
        0,        1, most, {most / 2, -most / 3 * 2}, {most, std::nextafter(most / 2, inf)}, {-most, most},
        {0, -inf}};
    if (keeps_subnormals<real_t<T>>(q))
      rising.insert(rising.begin() + 1, {{least, 0}, {least, -least}, {0, 3 * least}});
    // The longer vector takes several groups.
    for (const std::size_t size : std::array<std::size_t, 2>{3, 70001}) {
      const auto with_two = [&](T usual, T rare) {
        std::vector<T> values(size, usual);
        values[size / 2] = rare;
        values.back() = {rare.imag(), rare.real()};
        return test::filled(q, values);
      };
      const auto first = static_cast<std::int64_t>(size / 2);
      for (std::size_t next = 1; next < rising.size(); ++next) {
        INFO(rising[next - 1] << " and " << rising[next] << " among " << size);
        CHECK(iamax(q, with_two(rising[next - 1], rising[next])) == first);
        CHECK(iamin(q, with_two(rising[next], rising[next - 1])) == first);
      }
      CHECK(iamax(q, with_two(inf, {inf, inf})) == 0);
      CHECK(iamin(q, with_two({inf, inf}, inf)) == 0);
      CHECK(iamax(q, with_two(inf, {most, limits::quiet_NaN()})) == first);
      CHECK(iamin(q, with_two(0, {inf, -limits::quiet_NaN()})) == first);
    }
    CHECK(iamax(q, test::filled<T>(q, {{2e38F, 2e38F}, {3e38F, 3e38F}})) == 1);
  });
}

TEMPLATE_TEST_CASE("nrm2 is exact where squares leave the range", "[special]", f32, c64) {
  using T = typename TestType::type;
  using limits = std::numeric_limits<real_t<T>>;
  if (!test::supports(test::make_queue(), TestType::input)) SKIP("the device has no double precision");
  in_cpu_and_gpu_shapes([](queue& q) {
    const int lowest = limits::min_exponent - (keeps_subnormals<real_t<T>>(q) ? limits::digits : 1);
    for (int power = lowest; power <= limits::max_exponent - 3; ++power) {
      const real_t<T> unit = std::ldexp(real_t<T>{1}, power);
      CHECK(has_parts_near(nrm2(q, test::filled<T>(q, {3 * unit, 0, -4 * unit})), 5 * unit));
    }
  });
}

TEMPLATE_TEST_CASE("divide takes infinite, huge and tiny complex numbers", "[special]", c32, c64) {
  using T = typename TestType::type;
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  const auto divided = [&](T numerator, T denominator) {
    scalar<T> result{q};
    divide(q, numerator, denominator, result);
    return download(q, result);
  };
  for (const hard_division<T>& wanted : hard_divisions<T>(q)) {
    const T found = divided(wanted.numerator, wanted.denominator);
    INFO(wanted.numerator << " / " << wanted.denominator << " gives " << found);
    CHECK(has_parts_near(found, wanted.quotient));
  }
  const auto inf = std::numeric_limits<real_t<T>>::infinity();
  const auto nan = std::numeric_limits<real_t<T>>::quiet_NaN();
  CHECK(std::isnan(divided(inf, {inf, 1}).real()));
  CHECK(std::isnan(divided({1, nan}, {inf, 1}).real()));
  CHECK(std::isnan(divided(1, {nan, inf}).real()));
  CHECK(divided(inf, {1, 1}) == T{inf, -inf});
}

TEMPLATE_TEST_CASE("solves take infinite, huge and tiny complex pivots", "[special]", c32, c64) {
  using T = typename TestType::type;
  if (!test::supports(test::make_queue(), TestType::input)) SKIP("the device has no double precision");
  in_cpu_and_gpu_shapes([](queue& q) {
    for (const hard_division<T>& wanted : hard_divisions<T>(q)) {
      INFO(wanted.numerator << " / " << wanted.denominator);
      check_solves_with_pivot(q, wanted, 1, 0);
      check_solves_with_pivot(q, wanted, 150, 70);
    }
    matrix<T> a = test::filled<T>(q, 2, 2, {{std::numeric_limits<real_t<T>>::infinity(), 1}, 3, 9, 2});
    trtri(q, triangular(a, uplo::lower));
    CHECK(test::contents(q, a) == std::vector<T>{0, 0, 9, 0.5});
  });
}

TEMPLATE_TEST_CASE("complex rotg keeps small parts beside large ones", "[special]", c32, c64) {
  using T = typename TestType::type;
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  const auto check = [&](T a, T b, T expected_r, real_t<T> expected_c, T expected_s) {
    scalar<T> r{q, a}, second{q, b}, s{q};
    scalar<real_t<T>> c{q};
    rotg(q, r, second, c, s);
    INFO(a << " and " << b << " give " << download(q, r) << ", " << download(q, c) << ", " << download(q, s));
    CHECK(has_parts_near(download(q, r), expected_r));
    CHECK(has_parts_near(download(q, c), expected_c));
    CHECK(has_parts_near(download(q, s), expected_s));
  };
  const real_t<T> far = far_from_one<real_t<T>>(), fifth = real_t<T>{1} / 5;
  check({3 * far, 3 / far}, 4 * far, {5 * far, 5 / far}, 3 * fifth, 4 * fifth);
  check({0, 3 / far}, 4 / far, {0, 5 / far}, 3 * fifth, {0, 4 * fifth});
  check({0, 1 / far}, far, {0, far}, 0, {0, 1});
}

TEMPLATE_TEST_CASE("rotmg's products may leave the range", "[special]", f32, f64) {
  using T = typename TestType::type;
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  const T far = far_from_one<T>();
  for (const T unit : {far, 1 / far}) {
    CHECK(rotmg_results<T>(q, 5, 5, 2 * unit, unit) ==
          std::vector<T>{4, 4, 5 * unit / 2, 0, 9, -0.5, 0.5, 9});
    CHECK(rotmg_results<T>(q, 5, 5, unit, 2 * unit) == std::vector<T>{4, 4, 5 * unit / 2, 1, 0.5, 9, 9, 0.5});
  }
  // Here even a weight times its element does.
  const T huge = std::ldexp(T{1}, std::numeric_limits<T>::max_exponent - 3);
  CHECK(rotmg_results<T>(q, 80, 80, 2 * huge, huge) ==
        std::vector<T>{64, 64, huge / 2 * 5, 0, 9, -0.5, 0.5, 9});
  const T tiny = 16 * std::numeric_limits<T>::min();
  if (keeps_subnormals<T>(q)) {
    CHECK(rotmg_results<T>(q, 0x5p-22F, 0x5p-22F, tiny / 512, tiny / 1024) ==
          std::vector<T>{0x1p-20F, 0x1p-20F, 5 * tiny / 2048, 0, 9, -0.5, 0.5, 9});
  }
}

TEMPLATE_TEST_CASE("a zero leaves its column of an update alone", "[special]", f32, c64) {
  using T = typename TestType::type;
  if (!test::supports(test::make_queue(), TestType::input)) SKIP("the device has no double precision");
  in_cpu_and_gpu_shapes([](queue& q) {
    const vector<T> x = test::filled<T>(q, {0, std::numeric_limits<real_t<T>>::infinity()});
    const vector<T> y = test::filled<T>(q, {0, 1});
    const auto check = [&](const auto& update) {
      matrix<T> a = test::filled<T>(q, 2, 2, {-0.0F, 2, 3, 4});
      update(a);
      const std::vector<T> found = test::contents(q, a);
      CHECK((found[0] == T{0} && std::signbit(std::real(found[0]))));
      CHECK(found[1] == T{2});
      CHECK_FALSE(std::isfinite(std::real(found[3])));
    };
    check([&](matrix<T>& a) { geru(q, 1, x, y, a); });
    check([&](matrix<T>& a) { her(q, 1, x, hermitian(a, uplo::lower)); });
    check([&](matrix<T>& a) { syr2(q, 1, x, y, symmetric(a, uplo::lower)); });

    // Its cell on a Hermitian diagonal still becomes real.
    matrix<T> a = test::filled<T>(q, 2, 2, {detail::converted_to<T>({1, 5}), 2, 3, 4});
    her(q, 1, y, hermitian(a, uplo::lower));
    CHECK(test::contents(q, a) == std::vector<T>{1, 2, 3, 5});
  });
}
