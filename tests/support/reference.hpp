#pragma once

#include <Eigen/Core>
#include <complex>
#include <string>

#include "gblas/core/element_dispatch.hpp"
#include "gblas/core/enums.hpp"

namespace test {

using gblas::detail::element_format;
using number = std::complex<double>;

/// Holds the values of every element type exactly.
using host_matrix = Eigen::MatrixXcd;

/// An exact result, and for each element the sum of its terms' magnitudes, which bounds the rounding.
struct expectation {
  Eigen::Matrix<std::complex<long double>, Eigen::Dynamic, Eigen::Dynamic> exact;
  Eigen::MatrixXd magnitude;
  /// The relative error of each term, where the caller asked for reduced precision.
  double factor_error = 0;
  /// Only then may an element be an infinity or a NaN, and it must be the same one.
  bool has_special_inputs = false;

  void add(const host_matrix& terms);
  void multiply(const host_matrix& factors);
  void activate(gblas::activation function);
};

/// alpha * A * B + beta * C in a type wider than `format`. A zero coefficient hides its operands, as in BLAS.
expectation expect_product(element_format format, number alpha, const host_matrix& a, const host_matrix& b,
                           number beta, const host_matrix& c);

/// Describes the first element of alpha * B - A * X that is larger than rounding X to `format` and the sums
/// would make it. Empty if there is none.
std::string first_large_residual(element_format format, const host_matrix& a, const host_matrix& x,
                                 number alpha, const host_matrix& b);

/// To compare with, so that a failed check prints the description.
inline const std::string no_mismatch;

/// Describes the first element with |error| > eps_out * |exact| + 8 * eps_sum * magnitude + one subnormal
/// step. Empty if there is none. With `is_exact` the only error allowed is the rounding to `output`.
std::string first_mismatch(const expectation& expected, const host_matrix& found, element_format output,
                           bool is_exact);

}  // namespace test
