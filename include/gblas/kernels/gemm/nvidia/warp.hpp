#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Comes before gemm_patch.
inline constexpr std::string_view gemm_warp_patch = R"(
#define PATCH_ROWS MIN(ITEM_M, 32)
#define PATCH_COLS 16
#ifndef SHEETS_IN_FLIGHT
#define SHEETS_IN_FLIGHT 2
#endif
)"sv;

/// What the two loops on NVIDIA's tensor cores share: a warp's sums as the matrix instructions leave them,
/// and their epilogue.
inline constexpr std::string_view gemm_warp = GBLAS_FRAGMENT("gemm/nvidia/warp.hpp") R"(
// Both factors have one format.
#if A_FORMAT == F16
#define FACTOR_NAME "f16"
#else
#define FACTOR_NAME "bf16"
#endif

// The instructions compute the transposed product, B's columns by A's rows, because a lane then holds neighbours
// in a column of C. A warp's ITEM_M x ITEM_N sums are blocks of 8 rows by 16 columns. Lane 4g + q holds rows 2q and
// 2q + 1 of each block's columns g and g + 8.
#define BLOCKS_DOWN (ITEM_M / 8)
#define BLOCKS_ACROSS (ITEM_N / 16)
#define SUM_COUNT (4 * BLOCKS_DOWN * BLOCKS_ACROSS)

INLINE int first_sum_of(const int down, const int across) { return 4 * (across * BLOCKS_DOWN + down); }
// For each eight rows and columns.
INLINE int pair_at(const int down, const int across) { return first_sum_of(down, across / 2) + across % 2 * 2; }
INLINE int2 lane_corner(const int2 warp_corner) { return warp_corner + (int2)(lane_id() % 4 * 2, lane_id() / 4); }

#define FOR_EACH_SUM UNROLL for (int sum = 0; sum < SUM_COUNT; ++sum)

INLINE void stage_patch(__local scalar* patch, const scalar* sums, const int down, const int across) {
  const int2 mine = lane_corner(0);
  EACH(block, PATCH_ROWS / 8) EACH(side, 2) {
    const scalar* const pair = sums + pair_at(down * (PATCH_ROWS / 8) + block, 2 * across + side);
    __local scalar* const cell = patch + patch_cell(mine.x + 8 * block, mine.y + 8 * side);
#if IS_COMPLEX
    // By parts, which lie in other registers than one store would need.
    EACH(i, 4) PTX("st.volatile.shared.f64 [%0], %1;" ::"r"(shared_address(cell) + 8 * i), "d"(i % 2 == 0 ? pair[i / 2].x : pair[i / 2].y) : "memory");
#else
    *(__local JOIN(REAL_NAME, 2)*)cell = (JOIN(REAL_NAME, 2))(pair[0], pair[1]);
#endif
  }
}

)"sv;

}  // namespace gblas::detail::kernels
