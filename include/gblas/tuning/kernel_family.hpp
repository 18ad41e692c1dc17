#pragma once

namespace gblas {

/// The kernels that share parameters. docs/tuning.md says which routines each carries.
enum class kernel_family { gemm, map, reduce, matvec, update, copy, solve, window, sparse };

}  // namespace gblas
