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
// 16-bit factors have one format, and fp8 may be widened to half.
#if A_FORMAT == F16 || IS_BYTE(A_FORMAT)
#define FACTOR_NAME "f16"
#else
#define FACTOR_NAME "bf16"
#endif

// A sum as the instructions have it.
#if A_FORMAT == I8
typedef uint product;
#define PRODUCT_REGISTER "+r"
INLINE scalar value_of_product(const uint sum) { return (int)sum; }
#else
typedef scalar product;
#define PRODUCT_REGISTER "+f"
INLINE scalar value_of_product(const scalar sum) { return sum; }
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

// Eight lanes need a value of each row. One loads it, as its share, so that few loads stand between two tiles' products.
#define ROW_SHARES ((ITEM_M + 63) / 64 * 2)
INLINE uint row_of_share(const int share) { return share / 2 * 64 + 2 * lane_id() + share % 2; }

// That of the lane's row `i`.
INLINE float shared_row(const float* shares, const int i) {
  float value;
  PTX("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=f"(value) : "f"(shares[i / 16 * 2 + i % 2]), "r"(i / 2 % 8 * 4 + lane_id() % 4));
  return value;
}

// Alpha, and the scales that do not change along k.
INLINE void scale_sums(const epilogue* out, const int2 warp_corner, scalar* sums) {
#if A_SCALING == BY_LINES || B_SCALING == BY_LINES
  float factors[2 * BLOCKS_ACROSS];
  EACH(j, 2 * BLOCKS_ACROSS) factors[j] = out->alpha * (B_SCALING == BY_LINES ? scale_of_column(out, lane_corner(warp_corner).y + 8 * j) : 1);
  if (A_SCALING == BY_LINES && out->of_a.of->where.ld != 0) {
    float shares[ROW_SHARES];
    EACH(i, ROW_SHARES) shares[i] = scale_of_row(out, warp_corner.x + row_of_share(i));
    EACH(i, 2 * BLOCKS_DOWN) {
      const float scale = shared_row(shares, i);
      EACH(j, 2 * BLOCKS_ACROSS) sums[pair_at(i / 2, j) + i % 2] *= scale;
    }
  } else if (A_SCALING == BY_LINES) {
    EACH(j, 2 * BLOCKS_ACROSS) factors[j] *= scale_of_row(out, 0);
  }
  EACH(j, 2 * BLOCKS_ACROSS) EACH(i, 2 * BLOCKS_DOWN) sums[pair_at(i / 2, j) + i % 2] *= factors[j];
#else
  if (!equals(out->alpha, 1)) FOR_EACH_SUM sums[sum] *= out->alpha;
#endif
}

// 8-bit products are over so soon that patches would show in their time. A plain 32-bit C takes pairs, of which four lanes
// fill a memory sector.
#define WRITES_PAIRS (IS_BYTE(A_FORMAT) && !IS_NARROW(OUTPUT_FORMAT) && !IS_FUSED && !WRITES_RESIDUES)
#if WRITES_PAIRS
INLINE bool takes_pairs(const epilogue* out) { return out->has_whole_runs && !reads_c(out); }

INLINE void store_pairs(const epilogue* out, const int2 warp_corner, scalar* sums) {
  scale_sums(out, warp_corner, sums);
  const int2 mine = lane_corner(warp_corner);
  EACH(j, 2 * BLOCKS_ACROSS) {
    __global output_element* const first = cell_at(out, mine.x, mine.y + 8 * j);
    const int rows = mine.y + 8 * j < out->cols ? out->rows - mine.x : 0;
    EACH(i, BLOCKS_DOWN) {
      const scalar* const pair = sums + pair_at(i, j);
      PTX("{ .reg .pred p; setp.gt.s32 p, %1, %2; @p st.global.v2.b32 [%0], {%3, %4}; }" ::"l"(first + 8 * i), "r"(rows), "r"(8 * i),
          "r"(as_uint(pair[0])), "r"(as_uint(pair[1])));
    }
  }
}
#endif

#if WRITES_RESIDUES
INLINE uint bytes_of(const uint low, const uint high, const uint choice) {
  uint chosen;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(chosen) : "r"(low), "r"(high), "r"(choice));
  return chosen;
}

INLINE uint exchanged(uint word, const int distance) {
  PTX("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(distance));
  return word;
}

// Four lanes trade their pairs of four blocks, so that each stores a block's eight rows. C is scratch, whose columns are
// filled up to those, and whose other triangle may be written too.
INLINE void store_residues(const epilogue* out, const int2 warp_corner, const scalar* sums) {
  const uint odd = lane_id() % 2;
  const bool is_upper = lane_id() & 2;
  const int2 mine = warp_corner + (int2)(lane_id() % 4 * 8, lane_id() / 4);
  EACH(j, 2 * BLOCKS_ACROSS) {
    __global output_element* const first = cell_at(out, mine.x, mine.y + 8 * j);
    const int rows = mine.y + 8 * j < out->cols ? out->rows - mine.x : 0;
    EACH(i, BLOCKS_DOWN / 4) {
      uint pairs[4];
      EACH(block, 4) {
        const scalar* const pair = sums + pair_at(4 * i + block, j);
        pairs[block] = bytes_of(residue_of_sum(out, pair[0]), residue_of_sum(out, pair[1]), 0x40);
      }
      const uint early = bytes_of(pairs[0], pairs[1], 0x5410);
      const uint late = bytes_of(pairs[2], pairs[3], 0x5410);
      const uint got = exchanged(is_upper ? early : late, 2);
      const uint low = is_upper ? got : early;
      const uint high = is_upper ? late : got;
      const uint kept = bytes_of(low, high, odd ? 0x7632 : 0x5410);
      const uint other = exchanged(bytes_of(low, high, odd ? 0x5410 : 0x7632), 1);
      PTX("{ .reg .pred p; setp.gt.s32 p, %1, %2; @p st.global.v2.b32 [%0], {%3, %4}; }" ::"l"(first + 32 * i), "r"(rows), "r"(32 * i),
          "r"(bytes_of(kept, other, odd ? 0x1054 : 0x5410)), "r"(bytes_of(kept, other, odd ? 0x3276 : 0x7632)));
    }
  }
}
#endif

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
