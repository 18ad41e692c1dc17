#pragma once

#include "gblas/kernels/gemm/nvidia/float_loop.hpp"

namespace gblas::detail::kernels {

inline constexpr std::string_view gemm_fma_shape = GBLAS_FRAGMENT("gemm/nvidia/fma.hpp") R"(
// A warp's lanes lie 8 down by 4 across. A lane's rows and columns come in clumps of neighbours.
#define LANE_M (ITEM_M / 8)
#define LANE_N (ITEM_N / 4)
#define CLUMP_M MIN(RUN, LANE_M)
#define CLUMP_N MIN(RUN, LANE_N)
#define STEPS SLICE_K

#define PATCH_ROWS (8 * CLUMP_M)
#define PATCH_COLS MIN(ITEM_N, 128 * RUN / PATCH_ROWS)
#define CONJUGATES_PANELS IS_COMPLEX

// Pairs of lanes read the same clump of A, which local memory serves as broadcasts.
INLINE uint2 lane_corner() { return (uint2)(lane_id() / 2 % 8 * CLUMP_M, (lane_id() / 16 * 2 + lane_id() % 2) * CLUMP_N); }
INLINE uint3 first_read() { return (uint3)(lane_corner(), 0); }
)"sv;

/// The sums of the main loop for float and complex float on NVIDIA from compute capability 8.0 on.
inline constexpr std::string_view gemm_fma_sums = GBLAS_FRAGMENT("gemm/nvidia/fma.hpp") R"(
typedef scalar accumulator;
INLINE scalar total_of(const accumulator sum) { return sum; }

typedef struct {
  scalar a[LANE_M];
  scalar b[LANE_N];
} factors;

INLINE void read_factors(factors* into, __local const char* from_a, __local const char* from_b, const uint k) {
  UNROLL for (int i = 0; i < LANE_M; i += CLUMP_M) read_clump(into->a + i, from_a + cell_offset_a(8 * i, k), CLUMP_M);
  UNROLL for (int j = 0; j < LANE_N; j += CLUMP_N) read_clump(into->b + j, from_b + cell_offset_b(4 * j, k), CLUMP_N);
}

// Back and forth, so that each product shares a factor with the one before, which spares register bandwidth.
INLINE void accumulate(accumulator* sums, const factors* from, const uint flags) {
  EACH(j, LANE_N) EACH(step, LANE_M) {
    const int i = j % 2 == 1 ? step : LANE_M - 1 - step;
    sums[j * LANE_M + i] = multiply_add(from->b[j], from->a[i], sums[j * LANE_M + i]);
  }
}

INLINE void stage_patch(__local scalar* patch, const scalar* sums, const int down, const int across) {
  const uint2 mine = lane_corner();
  EACH(j, PATCH_COLS / 4) {
    const scalar* const clump = sums + (across * (PATCH_COLS / 4) + j) * LANE_M + down * CLUMP_M;
    write_clump(patch + patch_cell(mine.x, mine.y + j / CLUMP_N * 4 * CLUMP_N + j % CLUMP_N), clump, CLUMP_M);
  }
}
)"sv;

inline constexpr fragment gemm_fma_code[]{gemm_float_start, gemm_fma_shape, gemm_float_panels, gemm_fma_sums,
                                          gemm_float_end};
inline constexpr float_kernel gemm_fma_kernel{"gemm_float", gemm_fma_code};

}  // namespace gblas::detail::kernels
