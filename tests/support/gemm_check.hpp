#pragma once

#include <cstddef>
#include <vector>

#include "test_matrix.hpp"
#include "types.hpp"

namespace test {

enum class given { on_host, on_device, per_item_on_host, per_item_on_device };

/// One call of gemm. Whatever a zero coefficient hides is NaN.
struct gemm_case {
  element_format input = element_format::f32;
  element_format output = input;
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  storage a{};
  storage b{};
  storage c{};
  /// Real types take the real part. Given per item, item i has i times alpha, and beta plus i % 2.
  number alpha{1.5, -0.25};
  number beta{-0.5, 2};
  given alpha_is = given::on_host;
  given beta_is = given::on_host;
  /// -1 is a call without batches.
  int64_t batch = -1;
  values fill = values::uniform;
  unsigned seed = 1;
  gblas::detail::bias_axis bias = gblas::detail::bias_axis::none;
  /// The bias of a 16-bit output is float, and that of a float output from 16-bit factors has their type.
  bool has_other_bias = false;
  gblas::activation activation = gblas::activation::none;
  gblas::math math = gblas::math::standard;
  /// test_formula comes last.
  bool has_formula = false;
};

/// Checks every element of C against the reference, and every cell around it. Returns the bytes of its
/// buffer.
std::vector<std::byte> check_gemm(gblas::queue& q, const gemm_case& product);

/// Random sizes up to `largest`, storage, coefficients and batches.
gemm_case random_gemm_case(element_format input, element_format output, int64_t largest,
                           std::mt19937& engine);

}  // namespace test

using f16_to_f32 = test::types<gblas::half, float>;
using bf16_to_f32 = test::types<gblas::bfloat16, float>;

#define GEMM_TYPES ELEMENT_TYPES, f16_to_f32, bf16_to_f32
