#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// What NVIDIA's two main loops share: a warp's sums as the matrix instructions leave them, and their
/// epilogue.
inline constexpr std::string_view gemm_warp = GBLAS_FRAGMENT("gemm/warp.hpp") R"(
#define PTX __asm__ volatile

// Both factors have one format.
#if A_FORMAT == F16
#define FACTOR_NAME "f16"
#else
#define FACTOR_NAME "bf16"
#endif

#if OUTPUT_FORMAT == F16
#define OUTPUT_NAME "f16"
#else
#define OUTPUT_NAME "bf16"
#endif

INLINE uint shared_address(__local const void* cell) { return (uint)(ulong)cell; }
INLINE uint lane_id() { return (uint)get_local_id(0) % 32; }

// The instructions compute the transposed product, B's columns by A's rows, because a lane then holds neighbours
// in a column of C. A warp's ITEM_M x ITEM_N sums are blocks of 8 rows by 16 columns. Lane 4g + q holds rows 2q and
// 2q + 1 of each block's columns g and g + 8.
#define BLOCKS_DOWN (ITEM_M / 8)
#define BLOCKS_ACROSS (ITEM_N / 16)
#define SUM_COUNT (4 * BLOCKS_DOWN * BLOCKS_ACROSS)

INLINE int first_sum_of(const int down, const int across) { return 4 * (across * BLOCKS_DOWN + down); }
INLINE int row_of_sum(const int sum) { return sum / 4 % BLOCKS_DOWN * 8 + sum % 2; }
INLINE int col_of_sum(const int sum) { return sum / 4 / BLOCKS_DOWN * 16 + sum / 2 % 2 * 8; }
INLINE int2 lane_corner(const int2 warp_corner) { return warp_corner + (int2)(lane_id() % 4 * 2, lane_id() / 4); }

#define FOR_EACH_SUM UNROLL for (int sum = 0; sum < SUM_COUNT; ++sum)
#define FOR_EACH_SPAN UNROLL for (int sum = 0; sum < SUM_COUNT; sum += SPAN)
#define SPAN_AT(corner) corner.x + row_of_sum(sum), corner.y + col_of_sum(sum)

INLINE void add_bias(const epilogue* out, const int2 warp_corner, scalar* sums) {
#if BIAS == PER_ROW && !IS_DOUBLE
  // Eight lanes need each value. One loads it, so that few loads stand between two tiles' products.
  float loaded[(ITEM_M + 63) / 64 * 2];
  UNROLL for (int i = 0; i < (ITEM_M + 63) / 64 * 2; ++i) {
    loaded[i] = bias_at(out, warp_corner.x + i / 2 * 64 + 2 * lane_id() + i % 2, 0);
  }
  UNROLL for (int i = 0; i < 2 * BLOCKS_DOWN; ++i) {
    float value;
    PTX("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=f"(value) : "f"(loaded[i / 16 * 2 + i % 2]), "r"(i / 2 % 8 * 4 + lane_id() % 4));
    UNROLL for (int j = 0; j < 2 * BLOCKS_ACROSS; ++j) sums[first_sum_of(i / 2, j / 2) + j % 2 * 2 + i % 2] += value;
  }
#else
  const int2 corner = lane_corner(warp_corner);
  FOR_EACH_SPAN add_bias_span(out, SPAN_AT(corner), sums + sum);
#endif
}

// Everything before the activation.
INLINE void combine_sums(const epilogue* out, const int2 warp_corner, scalar* sums) {
  const int2 corner = lane_corner(warp_corner);
  if (!equals(out->alpha, 1)) FOR_EACH_SPAN scale_span(out, sums + sum);
  if (reads_c(out)) FOR_EACH_SPAN add_old_span(out, SPAN_AT(corner), sums + sum);
  add_bias(out, warp_corner, sums);
}

#define HAS_NARROW_RUNS (C_ALIGNED == 16 && (OUTPUT_FORMAT == F16 || OUTPUT_FORMAT == BF16))

#if HAS_NARROW_RUNS
INLINE uint finished_pair(const float* sums) {
  uint pair;
  __asm__("cvt.rn." OUTPUT_NAME "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(activate(sums[1])), "f"(activate(sums[0])));
  return pair;
}
#endif

#if HAS_NARROW_RUNS && BLOCKS_DOWN % 4 == 0
// Of two lanes `distance` apart, the lower gives its `high` for the upper's `low`.
INLINE void trade(uint* low, uint* high, const uint distance) {
  const bool is_upper = lane_id() & distance;
  uint got;
  PTX("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(got) : "r"(is_upper ? *low : *high), "r"(distance));
  *low = is_upper ? got : *low;
  *high = is_upper ? *high : got;
}

// Pairs would write half of each memory sector at a time, so four lanes first trade them for a block each.
INLINE void store_sums(const epilogue* out, const int2 warp_corner, scalar* sums) {
  UNROLL for (int j = 0; j < 2 * BLOCKS_ACROSS; ++j) {
    UNROLL for (int down = 0; down < BLOCKS_DOWN; down += 4) {
      uint pairs[4];
      UNROLL for (int i = 0; i < 4; ++i) pairs[i] = finished_pair(sums + first_sum_of(down + i, j / 2) + j % 2 * 2);
      UNROLL for (int i = 0; i < 2; ++i) trade(pairs + 2 * i, pairs + 2 * i + 1, 1);
      UNROLL for (int i = 0; i < 2; ++i) trade(pairs + i, pairs + i + 2, 2);
      const int row = warp_corner.x + 8 * (down + lane_id() % 4);
      const int col = warp_corner.y + 8 * j + lane_id() / 4;
      if (is_inside(out, row, col)) {
        *(__global uint4*)cell_at(out, row, col) = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
      }
    }
  }
}
#elif FORM == IMAGES && !C_ALIGNED && (OUTPUT_FORMAT == F16 || OUTPUT_FORMAT == BF16)
// Without branches, so that each row's image is found once and not for each of its cells.
INLINE void store_sums(const epilogue* out, const int2 warp_corner, scalar* sums) {
  const int2 corner = lane_corner(warp_corner);
  FOR_EACH_SUM {
    PTX("{ .reg .pred p; .reg .b16 h; setp.ne.u32 p, %2, 0; cvt.rn." OUTPUT_NAME ".f32 h, %1; @p st.global.b16 [%0], h; }" ::"l"(
        cell_at(out, SPAN_AT(corner))), "f"(activate(sums[sum])), "r"((uint)is_inside(out, SPAN_AT(corner))) : "memory");
  }
}
#else
INLINE void store_sums(const epilogue* out, const int2 warp_corner, scalar* sums) {
  const int2 corner = lane_corner(warp_corner);
  FOR_EACH_SPAN store_span(out, SPAN_AT(corner), sums + sum);
}
#endif

INLINE void store_partial_sums(const epilogue* out, const int2 warp_corner, const scalar* sums, __global scalar* tile) {
  const int2 corner = lane_corner(warp_corner);
  FOR_EACH_SPAN {
    if (!is_inside(out, SPAN_AT(corner))) continue;
    __global run* cell = partial_run(tile, TILE_M, SPAN_AT(corner));
#if SPAN == RUN
    *cell = join_run(sums + sum);
#else
    *(__global float2*)cell = (float2)(sums[sum], sums[sum + 1]);
#endif
  }
}
)"sv;

}  // namespace gblas::detail::kernels
