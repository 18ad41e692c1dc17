#pragma once

#include <gblas/core/convolution.hpp>

#include "gemm/case.hpp"

namespace bench {

/// im2col, col2im or convgemm. The images, the filters, and the results or columns are arrays 0, 1 and 2.
struct conv_case {
  std::string routine;
  element_format type;
  gblas::convolution geometry;

  /// The product with as many terms, on matrices that are already in memory.
  [[nodiscard]] gemm_case as_gemm() const;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] double flops() const;
  [[nodiscard]] double bytes() const;
  [[nodiscard]] std::vector<array_spec> specs() const;
  /// Compares a sample of the first call's results with the host's.
  [[nodiscard]] bool is_right(backend& where, const arrays& data, bool is_ours = true) const;
  [[nodiscard]] call on_gblas(gblas::queue& q) const;
};

std::vector<conv_case> conv_cases(const options& wanted);

}  // namespace bench
