#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "blas/case.hpp"
#include "gemm/case.hpp"

namespace bench {

struct mixed_call {
  /// gemm, batch, level3, level2 or level1.
  std::string_view kind;
  std::variant<gemm_case, blas_case> job;
};

/// Seeded calls of every kind that cuBLAS can make too. Throws if the flags leave none.
std::vector<mixed_call> mixed_calls(const options& wanted);

}  // namespace bench
