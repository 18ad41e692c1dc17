#pragma once

#include "gblas/routines/level1/elementwise.hpp"
#include "gblas/routines/level1/reductions.hpp"
#include "gblas/routines/level2/matvec.hpp"
#include "gblas/routines/level3/gemm.hpp"
#include "gblas/routines/level3/triangular_matrix.hpp"
#include "gblas/runtime/owners.hpp"
#include "gblas/views/structures.hpp"

namespace gblas {
namespace detail {

void build_kernels_of(queue& q, callback<void()> calls);

}  // namespace detail

/// Builds, on several threads, every kernel that `calls` would launch on `q`, and launches none. Transfers
/// inside `calls` do happen, and values that routines return there mean nothing.
template <std::invocable Calls>
void compile_ahead(queue& q, const Calls& calls) {
  detail::build_kernels_of(q, [&] { calls(); });
}

/// The same for the commonest routines, on aligned, column-major operands of middling size.
template <element T>
void compile_ahead(queue& q) {
  constexpr int side = 1024;
  matrix<T> a{q, side, side}, c{q, side, side};
  compile_ahead(q, [&] {
    axpy(q, 2, a.col(0), c.col(0));
    static_cast<void>(dotu(q, a.col(0), c.col(0)));
    for (const matrix_view<T> left : {a.view(), transposed(a)}) {
      gemv(q, 1, left, a.col(0), 0, c.col(0));
      for (const matrix_view<T> right : {a.view(), transposed(a)}) gemm(q, 1, left, right, 0, c);
    }
    trsm(q, 1, triangular(a, uplo::lower), c);
  });
}

/// Empties the cache of built programs on disk. Queues keep those that they have.
void clear_kernel_cache();

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/backend/disk_cache.hpp"
#include "gblas/runtime/rehearsal.hpp"

namespace gblas {

GBLAS_ENTRY void detail::build_kernels_of(queue& q, callback<void()> calls) { rehearse(state_of(q), calls); }

GBLAS_ENTRY void clear_kernel_cache() { detail::disk_cache{}.shrink_to(0); }

}  // namespace gblas
#endif
