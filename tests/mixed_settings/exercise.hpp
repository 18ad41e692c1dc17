#pragma once

#include <array>
#include <gblas/gblas.hpp>

bool works_with_clhpp_exceptions();

/// Static, so that each translation unit has its own copy, built with its own settings.
static bool multiplies_and_throws_its_own_errors() {
  gblas::queue q;
  gblas::matrix<float> a{q, 1, 1};
  gblas::matrix<float> c{q, 1, 1};
  std::array<float, 1> host{3};
  upload(q, host, a);
  gemm(q, 1, a, a, 0, c);
  download(q, c, host);
  try {
    const gblas::queue without_context{cl::Context{}, q.device()};
  } catch (const gblas::opencl_error& failure) {
    return host[0] == 9 && failure.code() == CL_INVALID_CONTEXT;
  }
  return false;
}
