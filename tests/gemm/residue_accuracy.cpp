// What math::split promises of residues: each element is within the plain kernel's bound, and the whole has
// at most 1.5 times its error.

#include <cmath>
#include <iostream>
#include <limits>

#include "gblas/eigen.hpp"
#include "support/catch.hpp"
#include "support/residues.hpp"
#include "support/types.hpp"

using namespace gblas;

namespace {

/// Two long doubles, which hold twice double's bits and its products' whole range.
class precise_sum {
 public:
  void add_product(double x, double y) {
    // Halves of 27 bits have exact products.
    const auto upper_half = [](long double value) {
      const long double spread = value * (0x1p37L + 1);
      return spread - (spread - value);
    };
    const long double x_high = upper_half(x), y_high = upper_half(y);
    for (const long double of_x : {x_high, x - x_high}) {
      for (const long double of_y : {y_high, y - y_high}) add(of_x * of_y);
    }
  }

  [[nodiscard]] long double minus(long double found) const { return high_ - found + low_; }

 private:
  void add(long double term) {
    const long double sum = high_ + term, taken = sum - high_;
    low_ += (high_ - (sum - taken)) + (term - taken);
    high_ = sum;
  }

  long double high_ = 0;
  long double low_ = 0;
};

template <class T>
class accuracy_trial {
 public:
  using dense = Eigen::MatrixX<T>;
  using real = real_t<T>;

  accuracy_trial(Eigen::Index side, Eigen::Index k) : a(side, k), b(k, side) {
    // Floats are held to sums in float. The pieces that Hopper has behind their residues are tested in
    // math.cpp.
    detail::state_of(q_).give_up(detail::dmma_loop);
    if (std::same_as<T, float>) detail::state_of(q_).give_up(detail::wgmma_loop);
    fill([&] { return normal(); });
  }

  real normal() { return normal_(engine_); }
  real power_within(int exponent) {
    return std::ldexp(real{1}, std::uniform_int_distribution{-exponent, exponent}(engine_));
  }

  void fill(detail::callback<real()> draw) {
    for (dense* factor : {&a, &b}) {
      for (T& cell : factor->reshaped()) cell = detail::converted_to<T>({draw(), draw()});
    }
  }

  /// Returns the number of moduli that the guard took.
  int check(const char* inputs) {
    INFO(inputs << ", k " << a.cols());
    const dense plain = product(math::standard), split = product(math::split);
    const int moduli = test::moduli_taken(q_);
    const Eigen::Index k = a.cols(), stride = std::max<Eigen::Index>(a.rows() / (k > 8192 ? 12 : 24), 1);
    constexpr long double epsilon = std::numeric_limits<real>::epsilon();
    const long double roundings = 8 + std::min(k, 10000 + k / 4096);
    long double plain_squares = 0, split_squares = 0, worst = 0;
    for (Eigen::Index row = 0; row < a.rows(); row += stride) {
      for (Eigen::Index col = 0; col < b.cols(); col += stride) {
        const exact_element exact = element(row, col);
        const long double error = exact.distance(split(row, col));
        plain_squares += std::pow(exact.distance(plain(row, col)), 2);
        split_squares += error * error;
        const long double bound = epsilon * (exact.distance(0) + roundings * exact.magnitude) +
                                  (complex_element<T> ? 2 : 1) * std::numeric_limits<real>::denorm_min();
        if (!(error / bound <= worst)) worst = error / bound;
      }
    }
    std::cout << inputs << ", " << a.rows() << "x" << k << ": " << moduli << " moduli, " << worst
              << " of the bound, " << std::sqrt(split_squares / plain_squares) << " of the plain error\n";
    CHECK(worst <= 1);
    CHECK(split_squares <= 1.5 * 1.5 * plain_squares);
    return moduli;
  }

  dense a;
  dense b;

 private:
  struct exact_element {
    precise_sum parts[2];
    long double magnitude = 0;

    [[nodiscard]] long double distance(T found) const {
      return std::abs(parts[0].minus(std::real(found))) + std::abs(parts[1].minus(std::imag(found)));
    }
  };

  [[nodiscard]] exact_element element(Eigen::Index row, Eigen::Index col) const {
    const auto size = [](std::complex<double> z) {
      return std::abs(z.real()) + static_cast<long double>(std::abs(z.imag()));
    };
    exact_element exact;
    for (Eigen::Index step = 0; step < a.cols(); ++step) {
      const std::complex<double> x = a(row, step), y = b(step, col);
      exact.magnitude += size(x) * size(y);
      exact.parts[0].add_product(x.real(), y.real());
      if (!complex_element<T>) continue;
      exact.parts[0].add_product(-x.imag(), y.imag());
      exact.parts[1].add_product(x.real(), y.imag());
      exact.parts[1].add_product(x.imag(), y.real());
    }
    return exact;
  }

  dense product(math mode) {
    matrix<T> on_a{q_, a.rows(), a.cols()}, on_b{q_, b.rows(), b.cols()}, on_c{q_, a.rows(), b.cols()};
    upload(q_, a, on_a);
    upload(q_, b, on_b);
    gemm(q_, 1, on_a, on_b, 0, on_c, {.math = mode});
    dense c;
    download(q_, on_c, c);
    return c;
  }

  queue q_ = test::make_splitting_queue();
  std::mt19937_64 engine_{22};
  std::normal_distribution<real> normal_;
};

/// On a GPU, large enough that the plain kernel splits no sum, and so loses the most that the guard counts
/// on.
Eigen::Index trial_side(Eigen::Index k) {
  return detail::state_of(test::make_queue()).facts.is_cpu ? 24 : k > 1024 ? 192 : 1536;
}

}  // namespace

#define NEEDS_PRECISE_SUMS(format)                                                      \
  if (std::numeric_limits<long double>::digits != 64) SKIP("long double is not x87's"); \
  if (!test::supports(test::make_queue(), format)) SKIP("no double")

TEMPLATE_TEST_CASE("residues are as accurate as the plain kernel at any k", "[residues]", f32, f64, c32,
                   c64) {
  NEEDS_PRECISE_SUMS(TestType::input);
  const int usual = detail::usual_moduli(facts_of(TestType::input));
  for (const int k : {3, 100, 1000, 8192, 65536}) {
    if (k > 1000 && TestType::input == detail::element_format::c32) continue;
    accuracy_trial<typename TestType::type> trial{trial_side(k), k};
    const int moduli = trial.check("normal");
    CHECK((moduli >= usual - 1 && (k < 100 || moduli <= usual + 2)));
    trial.fill([&] { return std::abs(trial.normal()); });
    CHECK(trial.check("positive") > 0);
  }
}

TEMPLATE_TEST_CASE("the guard takes more residues, or the plain kernel, for hard factors", "[residues]", f32,
                   f64, c64) {
  NEEDS_PRECISE_SUMS(TestType::input);
  using T = typename TestType::type;
  using limits = std::numeric_limits<real_t<T>>;
  constexpr int k = 1024, wild = limits::max_exponent * 400 / 1024;
  accuracy_trial<T> trial{trial_side(k), k};
  const auto a = trial.a, b = trial.b;
  const auto start_over = [&] {
    trial.a = a;
    trial.b = b;
  };
  const int usual = trial.check("normal");

  for (const int exponent : {8, std::min(60, wild), wild}) {
    INFO("2^" << exponent);
    start_over();
    trial.fill([&] { return trial.normal() * trial.power_within(exponent); });
    const int moduli = trial.check("spread exponents");
    CHECK((exponent == 8 ? moduli > usual : moduli == 0));

    start_over();
    for (Eigen::Index line = 0; line < a.rows(); ++line) {
      trial.a.row(line) *= trial.power_within(exponent);
      trial.b.col(line) *= trial.power_within(exponent);
    }
    const int for_lines = trial.check("scaled lines");
    CHECK((for_lines >= usual && for_lines <= usual + 2));
  }

  for (const int exponent : {1, 2, 4, 8, wild}) {
    INFO("2^" << exponent);
    start_over();
    for (Eigen::Index step = 0; step < k; ++step) {
      const auto scale = trial.power_within(exponent);
      trial.a.col(step) *= scale;
      trial.b.row(step) /= scale;
    }
    const int moduli = trial.check("A D times B over D");
    CHECK((exponent != wild || moduli == 0));
  }

  for (const int distance : {1, 16, k / 2}) {
    INFO("terms " << distance << " apart");
    start_over();
    for (Eigen::Index step = 0; step < k; ++step) {
      if (step / distance % 2 == 0) continue;
      trial.a.col(step) = a.col(step - distance);
      trial.b.row(step) = b.row(step) * (64 * limits::epsilon()) - b.row(step - distance);
    }
    CHECK(trial.check("cancelling") >= usual);
  }

  start_over();
  trial.fill([&] { return std::max(trial.normal(), real_t<T>{0}); });
  CHECK(trial.check("half zeros") > 0);

  // Few terms round, and none is small.
  trial.fill(
      [&] { return trial.normal() > 1 ? std::copysign(3 + std::tanh(trial.normal()), trial.normal()) : 0; });
  CHECK(trial.check("mostly zeros") > 0);

  // The plain kernel is exact.
  start_over();
  trial.b.setIdentity();
  trial.check("times the identity");

  // Each sum is one term, which the guard's samples miss.
  start_over();
  trial.a.row(7).setZero();
  trial.a(7, 5) = 1;
  trial.b.row(5) *= real_t<T>{0x1p-30};
  trial.check("one small term");

  start_over();
  trial.a *= 1024 * limits::denorm_min();
  trial.b /= std::sqrt(limits::min());
  trial.check("subnormal factors");

  start_over();
  trial.a *= std::sqrt(limits::min()) / 1024;
  trial.b *= std::sqrt(limits::min());
  CHECK(trial.check("subnormal sums") == usual);

  start_over();
  trial.a *= limits::max() / 8;
  trial.b /= real_t<T>{256};
  CHECK(trial.check("nearly overflowing") == 0);
}

TEMPLATE_TEST_CASE("residues keep their promises for random kinds of factors", "[residues]", f64, c32) {
  NEEDS_PRECISE_SUMS(TestType::input);
  using T = typename TestType::type;
  std::mt19937 engine{24};
  const auto below = [&](unsigned bound) { return static_cast<int>(engine() % bound); };
  int by_residues = 0;
  constexpr int trials = 60;
  for (int turn = 0; turn < trials; ++turn) {
    accuracy_trial<T> trial{48, 8 + below(600)};
    const auto fill = [&] {
      const int exponent = below(2) * below(10), bits = below(3) == 0 ? 1 + below(24) : 60;
      const real_t<T> mean = static_cast<real_t<T>>(below(2) * below(8)),
                      threshold = static_cast<real_t<T>>(below(5) - 3);
      trial.fill([&] {
        const auto value = std::ldexp(std::rint(std::ldexp(mean + trial.normal(), bits)), -bits);
        return trial.normal() > threshold ? value * trial.power_within(exponent) : 0;
      });
    };
    fill();
    const Eigen::MatrixX<T> a = trial.a;
    fill();
    trial.a = a;
    INFO("trial " << turn);
    by_residues += trial.check("random") > 0 ? 1 : 0;
  }
  CHECK(2 * by_residues > trials);
}
