#include "reference.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <sstream>

namespace test {
namespace {

using wide = std::complex<long double>;

struct precision {
  double epsilon;
  double subnormal_step;
};

precision precision_of(element_format format) {
  if (format == element_format::f16) return {0x1p-10, 0x1p-24};
  if (format == element_format::bf16) return {0x1p-7, 0x1p-133};
  return facts_of(format).needs_fp64 ? precision{0x1p-52, 0x1p-1074} : precision{0x1p-23, 0x1p-149};
}

template <class Real>
void add_product(expectation& sum, bool is_complex, wide alpha, const host_matrix& a, const host_matrix& b) {
  using reals = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
  const std::array<reals, 2> a_parts{a.real().cast<Real>(), a.imag().cast<Real>()};
  const std::array<reals, 2> b_parts{b.real().cast<Real>(), b.imag().cast<Real>()};
  const std::array<wide, 2> units{wide{1, 0}, wide{0, 1}};
  for (std::size_t pair = 0; pair < (is_complex ? 4U : 1U); ++pair) {
    const reals product = a_parts[pair % 2] * b_parts[pair / 2];
    sum.exact += alpha * units[pair % 2] * units[pair / 2] * product.template cast<long double>();
  }
}

}  // namespace

void expectation::add(const host_matrix& terms) {
  exact += terms.cast<wide>();
  magnitude += terms.cwiseAbs();
}

void expectation::multiply(const host_matrix& factors) {
  exact = exact.cwiseProduct(factors.cast<wide>());
  magnitude = magnitude.cwiseProduct(factors.cwiseAbs());
}

void expectation::activate(gblas::activation function) {
  if (function == gblas::activation::none) return;
  for (wide& value : exact.reshaped()) {
    const long double x = value.real();
    if (function == gblas::activation::relu) value = std::max(x, 0.0L);
    if (function == gblas::activation::gelu) value = x * std::erfc(-x / std::sqrt(2.0L)) / 2;
    if (function == gblas::activation::gelu_tanh)
      value = x *
              (1 + std::tanh(std::sqrt(2 / std::numbers::pi_v<long double>) * (x + 0.044715L * x * x * x))) /
              2;
    if (function == gblas::activation::silu) value = x / (1 + std::exp(-x));
  }
}

expectation expect_product(element_format format, number alpha, const host_matrix& a, const host_matrix& b,
                           number beta, const host_matrix& c) {
  expectation sum;
  sum.exact.setZero(c.rows(), c.cols());
  sum.magnitude.setZero(c.rows(), c.cols());
  if (alpha != 0.0 && a.cols() > 0) {
    (facts_of(format).needs_fp64 ? add_product<long double>
                                 : add_product<double>)(sum, facts_of(format).is_complex, alpha, a, b);
    sum.magnitude += std::abs(alpha) * (Eigen::MatrixXd{a.cwiseAbs()} * Eigen::MatrixXd{b.cwiseAbs()});
  }
  if (beta != 0.0) {
    sum.exact += wide{beta} * c.cast<wide>();
    sum.magnitude += std::abs(beta) * c.cwiseAbs();
  }
  return sum;
}

std::string first_mismatch(const expectation& expected, const host_matrix& found, element_format output,
                           bool is_exact) {
  const precision stored = precision_of(output);
  const bool is_narrow = facts_of(output).bytes == 2;
  const double sum_epsilon = precision_of(is_narrow ? element_format::f32 : output).epsilon;
  for (Eigen::Index col = 0; col < found.cols(); ++col) {
    for (Eigen::Index row = 0; row < found.rows(); ++row) {
      const wide exact = expected.exact(row, col);
      const long double last_place = stored.epsilon * std::abs(exact);
      const long double rounding = last_place +
                                   (8 * sum_epsilon + expected.factor_error) * expected.magnitude(row, col) +
                                   stored.subnormal_step;
      const long double allowed = !is_exact ? rounding : is_narrow ? last_place / 2 : 0;
      // Special inputs are real, so only the real part counts.
      const bool is_same = found(row, col).real() == exact.real() ||
                           (std::isnan(exact.real()) && std::isnan(found(row, col).real()));
      if (expected.has_special_inputs && !std::isfinite(exact.real())
              ? is_same
              : std::abs(wide{found(row, col)} - exact) <= allowed)
        continue;
      std::ostringstream words;
      words.precision(17);
      words << "(" << row << ", " << col << ") is " << found(row, col) << " but should be " << exact
            << " within " << allowed;
      return words.str();
    }
  }
  return {};
}

std::string first_large_residual(element_format format, const host_matrix& a, const host_matrix& x,
                                 number alpha, const host_matrix& b) {
  if (!x.allFinite()) return "the solution is not finite";
  expectation residual = expect_product(format, -1, a, x, alpha, b);
  const bool is_narrow = facts_of(format).bytes == 2;
  if (is_narrow) {
    residual.factor_error = precision_of(format).epsilon;
    residual.magnitude.array() += precision_of(format).subnormal_step / residual.factor_error;
  }
  return first_mismatch(residual, host_matrix::Zero(b.rows(), b.cols()),
                        is_narrow ? element_format::f32 : format, false);
}

}  // namespace test
