#pragma once

#include <memory>
#include <string>

#include "blas/case.hpp"
#include "common/queue_backend.hpp"
#include "convolution/case.hpp"
#include "gemm/case.hpp"
#include "sparse/case.hpp"

namespace bench {

/// gblas or a peer.
class library {
 public:
  library() = default;
  library(const library&) = delete;
  library& operator=(const library&) = delete;
  virtual ~library() = default;

  /// With the device that it runs on.
  virtual std::string version() = 0;
  virtual backend& memory() = 0;

  virtual call prepare(const gemm_case& product) = 0;
  virtual call prepare(const blas_case& job) = 0;
  virtual call prepare(const conv_case& /*job*/) { return {}; }
  virtual call prepare(const sparse_case& /*job*/) { return {}; }
};

std::unique_ptr<library> make_gblas(queue_backend& device, const gblas::detail::streaming_parameters& shapes,
                                    gblas::math math, bool has_variants);
std::unique_ptr<library> make_clblast(queue_backend& device);
std::unique_ptr<library> make_openblas();
/// Null if there is no CUDA device. If gblas runs on CUDA, it shares that stream.
std::unique_ptr<library> make_cublas(queue_backend& device);

}  // namespace bench
