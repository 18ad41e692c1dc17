#pragma once

#include <iostream>
#include <string>

#include "gblas/backend/cuda/rewrite.hpp"

namespace test {

/// Reads the OpenCL compiler's PTX, and prints what a back end would give to its driver.
inline void rewrite_input(bool is_for_cuda, int capability) {
  std::string ptx;
  std::getline(std::cin, ptx, '\0');
  if (ptx.find("//@ ") != std::string::npos) ptx = gblas::detail::retarget(ptx);
  std::cout << (is_for_cuda ? gblas::detail::ptx_for_cuda(ptx, capability) : ptx);
}

}  // namespace test
