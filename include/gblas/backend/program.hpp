#pragma once

#include <cstdint>
#include <memory>

#include "gblas/kernels/common/kernel.hpp"

namespace gblas::detail {

/// A built kernel, as one queue launches it. Each back end derives its own.
struct loaded_kernel {
  virtual ~loaded_kernel() = default;

  /// With what the driver has added to the kernel's own.
  std::int64_t local_bytes = 0;
};

/// A variant as one queue knows it. It is loaded when it is first to run.
struct queue_kernel {
  kernel_variant variant;
  std::unique_ptr<loaded_kernel> loaded{};
};

}  // namespace gblas::detail
