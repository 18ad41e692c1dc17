#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/data.hpp"

namespace bench::lapack {

enum class routine { potrf, getrf, geqrf };

/// Column-major items without gaps.
struct problem {
  lapack::routine routine;
  element_format format;
  int64_t rows;
  int64_t cols;
  int64_t count;
};

/// One library's way. A factorisation destroys its input, so `restore` runs before each, and is timed apart.
struct contender {
  std::string name;
  std::function<void()> restore;
  std::function<void()> factor;
  std::function<void()> wait{};
};

/// Built only with a CUDA toolkit. Each has its own copy of the matrices, which `cells` gives once.
std::vector<contender> nvidias_ways(const problem& wanted, const void* cells);

}  // namespace bench::lapack
