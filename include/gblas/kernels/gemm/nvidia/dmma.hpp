#pragma once

#include "gblas/kernels/gemm/nvidia/double_products.hpp"
#include "gblas/kernels/gemm/nvidia/float_loop.hpp"

namespace gblas::detail::kernels {

inline constexpr std::string_view gemm_dmma_shape = GBLAS_FRAGMENT("gemm/nvidia/dmma.hpp") R"(
// An instruction takes strips of 8 rows of A and of 8 columns of B, and does not mind which. So lane 4g + q reads the g-th
// clump of neighbours in a band of 8 clumps, and each of those belongs to another strip.
#define STRIPS_M (ITEM_M / 8)
#define STRIPS_N (ITEM_N / 8)
#define CLUMP_M MIN(RUN, STRIPS_M)
#define CLUMP_N MIN(RUN, STRIPS_N)
#define STEPS (SLICE_K * PARTS / 8)

#define PATCH_ROWS (8 * CLUMP_M)
#define PATCH_COLS (8 * CLUMP_N)
#define CONJUGATES_PANELS 0

// Of each 8 lines of a panel, a lane takes lines 2q and 2q + 1, which keeps a warp's reads in different banks.
INLINE uint3 first_read() { return (uint3)(lane_id() / 4 * CLUMP_M, lane_id() / 4 * CLUMP_N, lane_id() % 4 * 2); }
)"sv;

/// The sums of the main loop that widens floats for Hopper's double-precision tensor cores. Those are as fast
/// as its float units at their peak, and come nearer to it, since they leave the schedulers and the registers
/// almost idle.
inline constexpr std::string_view gemm_dmma_sums = GBLAS_FRAGMENT("gemm/nvidia/dmma.hpp") R"(
// One instruction's operands: two lines of reals, or one of complex numbers.
#define STEP_LINES (2 / PARTS)

typedef struct {
  scalar a[STEP_LINES][STRIPS_M];
  scalar b[STEP_LINES][STRIPS_N];
} factors;

INLINE void read_factors(factors* into, __local const char* from_a, __local const char* from_b, const uint step) {
  EACH(line, STEP_LINES) {
    const uint k = step / PARTS * 8 + step % PARTS + line;
    UNROLL for (int i = 0; i < STRIPS_M; i += CLUMP_M) read_clump(into->a[line] + i, from_a + cell_offset_a(8 * i, k), CLUMP_M);
    UNROLL for (int j = 0; j < STRIPS_N; j += CLUMP_N) read_clump(into->b[line] + j, from_b + cell_offset_b(8 * j, k), CLUMP_N);
  }
}

// A lane has rows 2q and 2q + 1 of a strip of A, by column g of a strip of B.
INLINE int pair_at(const int down, const int across) { return 2 * (across * STRIPS_M + down); }

#if IS_COMPLEX
typedef double2 accumulator;
INLINE accumulator widened(const scalar x) { return (double2)((double)x.x, (double)x.y); }
INLINE scalar total_of(const accumulator sum) { return (scalar)((float)sum.x, (float)sum.y); }

INLINE void accumulate(accumulator* sums, const factors* from, const uint flags) {
  EACH(j, STRIPS_N) {
    const double4 b = as_real_matrix(widened(from->b[0][j]), flags);
    EACH(i, STRIPS_M) multiply_pair(sums + pair_at(i, j), widened(from->a[0][i]), b);
  }
}
#else
typedef double accumulator;
INLINE scalar total_of(const accumulator sum) { return (float)sum; }

INLINE void accumulate(accumulator* sums, const factors* from, const uint flags) {
  UNROLL for (int j = 0; j < STRIPS_N; j += 2) {
    const double4 b = (double4)((double)from->b[0][j], (double)from->b[0][j + 1], (double)from->b[1][j], (double)from->b[1][j + 1]);
    EACH(i, STRIPS_M) {
      double* const left = sums + pair_at(i, j);
      double* const right = sums + pair_at(i, j + 1);
      const double4 total = multiply_reals((double4)(left[0], left[1], right[0], right[1]), (double2)((double)from->a[0][i], (double)from->a[1][i]), b);
      left[0] = total.x;
      left[1] = total.y;
      right[0] = total.z;
      right[1] = total.w;
    }
  }
}
#endif

// A patch is a band of A by one of B.
INLINE void stage_patch(__local scalar* patch, const scalar* sums, const int down, const int across) {
  EACH(j, CLUMP_N) EACH(side, 2) {
    scalar clump[CLUMP_M];
    EACH(i, CLUMP_M) clump[i] = sums[pair_at(down * CLUMP_M + i, across * CLUMP_N + j) + side];
    write_clump(patch + patch_cell((lane_id() % 4 * 2 + side) * CLUMP_M, lane_id() / 4 * CLUMP_N + j), clump, CLUMP_M);
  }
}
)"sv;

inline constexpr fragment gemm_dmma_code[]{gemm_float_start,     gemm_dmma_shape, gemm_float_panels,
                                           gemm_double_products, gemm_dmma_sums,  gemm_float_end};
inline constexpr float_kernel gemm_dmma_kernel{"gemm_float", gemm_dmma_code};

}  // namespace gblas::detail::kernels
