#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Comes before both factors' gemm_mma_double_loader.
inline constexpr std::string_view gemm_mma_squares = GBLAS_FRAGMENT("gemm/nvidia/mma_double_loader.hpp") R"(
// A local panel is made of squares of 8 x 8 elements. Only within a square does it keep the factor's direction, so the loop's
// reads are the same for either, but for two addresses.
#define SQUARE_LINE_BYTES (8 * SCALAR_BYTES)
#define SQUARE_BYTES (8 * SQUARE_LINE_BYTES)

// A warp copies whole squares: every SQUARE_STEP-th of one row along the tile.
#define SQUARE_STEP (GROUP_SIZE / 32 / (TILE_K / 8))

#define STREAM_CHUNK COPY_WITH_POLICY("cg", "16", "%4")
#if IS_COMPLEX
#define COPY_ELEMENT COPY_CHUNK
#define STREAM_ELEMENT STREAM_CHUNK
#else
#define COPY_ELEMENT "cp.async.ca.shared.global.L2::128B [%0], [%1], 8"
#define STREAM_ELEMENT COPY_WITH_POLICY("ca", "8", "%4")
#endif

// `at` is a cell, and a line. Each line's chunks are permuted, so that those which a warp reads together lie in different banks.
INLINE uint in_square(const bool is_k_major, const uint2 at) {
  const uint twist = !IS_COMPLEX ? at.y & 2 : (is_k_major ? 4 * at.y : 2 * at.y) % 8;
  return at.y * SQUARE_LINE_BYTES + (at.x * SCALAR_BYTES ^ 16 * twist);
}

INLINE scalar read_cell(const uint address) {
  double x;
  double y = 0;
#if IS_COMPLEX
  PTX("ld.shared.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "r"(address) : "memory");
#else
  PTX("ld.shared.f64 %0, [%1];" : "=d"(x) : "r"(address) : "memory");
#endif
  return make_scalar(x, y);
}

// From a cell and a line to a place across the tile and along k, or back.
INLINE uint2 turned(const bool is_k_major, const uint2 at) { return is_k_major ? at.yx : at; }
)"sv;

/// Copies a factor of doubles to local memory in the background, for gemm_pipeline, and reads its strips.
/// Follows for_a or for_b.
inline constexpr std::string_view gemm_mma_double_loader =
    GBLAS_FRAGMENT("gemm/nvidia/mma_double_loader.hpp") R"(
enum {
  SIDE(PANEL_BYTES) = SIDE(WIDTH) * TILE_K * SCALAR_BYTES,
  SIDE(COPIES) = (SIDE(WIDTH) / 8 + SQUARE_STEP - 1) / SQUARE_STEP
};

// Of each square, a lane copies one chunk of 16 bytes, or else an element in each half of its lines.
typedef struct {
  __global const char* next;
  long half_bytes;
  long copy_bytes;
  long panel_bytes;
  ulong policy;
  uint target;
  bool is_in_chunks;
  bool is_k_major;
  bool has_squares;
  int k;
  // For each half, in how many squares it lies inside the matrix. The rest stays stale, and feeds only sums that are never stored.
  int copies[2];
} OF_SIDE(copier);

INLINE void OF_SIDE(open_copier)(OF_SIDE(copier)* copier, __global const OF_SIDE(element)* matrix, const long ld,
                                 const long first, const long extent, const long first_k, const uint flags) {
  const bool is_k_major = copier->is_k_major = flags & SIDE(IS_K_MAJOR);
  copier->is_in_chunks = !IS_COMPLEX && flags & SIDE(IS_ALIGNED);
  const uint lane = lane_id();
  const uint2 at = copier->is_in_chunks ? (uint2)(lane % 4 * 2, lane / 4) : (uint2)(lane % 8, lane / 8);
  const uint2 square = (uint2)(warp_id() / (TILE_K / 8), warp_id() % (TILE_K / 8));
  const uint2 mine = 8 * square + turned(is_k_major, at);
  const long across_step = is_k_major ? ld : 1;
  const long k_step = is_k_major ? 1 : ld;
  copier->next = (__global const char*)(matrix + (first + mine.x) * across_step + (first_k + mine.y) * k_step);
  copier->half_bytes = 4 * SCALAR_BYTES * ld;
  copier->copy_bytes = across_step * (8 * SQUARE_STEP * SCALAR_BYTES);
  copier->panel_bytes = k_step * (TILE_K * SCALAR_BYTES);
  copier->target = (square.y * (SIDE(WIDTH) / 8) + square.x) * SQUARE_BYTES + in_square(is_k_major, at);
  copier->has_squares = SQUARE_STEP <= SIDE(WIDTH) / 8 || square.x < SIDE(WIDTH) / 8;
  copier->k = mine.y;
  const uint width = min(extent - first, (long)SIDE(WIDTH));
  EACH(part, 2) copier->copies[part] = (width + 8 * SQUARE_STEP - 1 - mine.x - (is_k_major ? 4 * part : 0)) / (8 * SQUARE_STEP);
}

INLINE uint OF_SIDE(target_of)(const OF_SIDE(copier)* copier, const uint panel, const int copy, const int part) {
  return whole_address(panel + copier->target) + copy * (SQUARE_STEP * SQUARE_BYTES) + part * (SQUARE_BYTES / 2);
}

// Whatever lies outside the matrix becomes zero.
INLINE void OF_SIDE(start_any)(OF_SIDE(copier)* copier, const uint panel, const bool is_ragged, const int whole_panels,
                               const int depth) {
  __global const char* from = copier->next + (is_ragged ? whole_panels : 0) * copier->panel_bytes;
  if (!is_ragged) copier->next += copier->panel_bytes;
  if (!copier->has_squares) return;
  const int left = depth - copier->k;
  if (copier->is_in_chunks) {
    const int bytes = left <= 0 ? 0 : left == 1 && copier->is_k_major ? 8 : 16;
    EACH(i, SIDE(COPIES)) {
      PTX(COPY_CHUNK ", %2;" ::"r"(OF_SIDE(target_of)(copier, panel, i, 0)), "l"(from), "r"(i < copier->copies[0] ? bytes : 0) : "memory");
      if (i + 1 < SIDE(COPIES)) from = stepped(from, copier->copy_bytes);
    }
    return;
  }
  EACH(i, SIDE(COPIES)) {
    EACH(part, 2) {
      const int copies = left > (copier->is_k_major ? 0 : 4 * part) ? copier->copies[part] : 0;
      PTX("{ .reg .pred p; setp.le.s32 p, %2, %3; " COPY_ELEMENT ", p; }" ::"r"(OF_SIDE(target_of)(copier, panel, i, part)),
          "l"(from + part * copier->half_bytes), "r"(copies), "r"(i) : "memory");
    }
    if (i + 1 < SIDE(COPIES)) from = stepped(from, copier->copy_bytes);
  }
}

// A chunk across the edge takes in the gap before the next line. Without a branch, the copies go between the matrix
// instructions.
INLINE void OF_SIDE(start_whole)(OF_SIDE(copier)* copier, const uint panel, const bool wanted) {
  __global const char* from = copier->next;
  copier->next += copier->panel_bytes;
  EACH(i, SIDE(COPIES)) {
#if !IS_COMPLEX && (SET_FLAGS | ~FIXED_FLAGS) & SIDE(IS_ALIGNED)
    PTX("{ .reg .pred p; setp.gt.s32 p, %2, %3; @p " STREAM_CHUNK "; }" ::"r"(OF_SIDE(target_of)(copier, panel, i, 0)), "l"(from),
        "r"(wanted && copier->is_in_chunks ? copier->copies[0] : 0), "r"(i), "l"(copier->policy) : "memory");
#endif
#if IS_COMPLEX || !(SET_FLAGS & SIDE(IS_ALIGNED))
    EACH(part, 2) {
      PTX("{ .reg .pred p; setp.gt.s32 p, %2, %3; @p " STREAM_ELEMENT "; }" ::"r"(OF_SIDE(target_of)(copier, panel, i, part)),
          "l"(from + part * copier->half_bytes), "r"(wanted && !copier->is_in_chunks ? copier->copies[part] : 0), "r"(i), "l"(copier->policy) : "memory");
    }
#endif
    if (i + 1 < SIDE(COPIES)) from = stepped(from, copier->copy_bytes);
  }
}

// One cell of the `i`-th strip, for the four steps from `k` on.
INLINE scalar OF_SIDE(read_four_k)(const uint panel, const uint warp_first, const int i, const uint k, const uint flags) {
  const bool is_k_major = flags & SIDE(IS_K_MAJOR);
  const uint mine = warp_first / 8 * SQUARE_BYTES + in_square(is_k_major, turned(is_k_major, (uint2)(lane_id() / 4, lane_id() % 4 + k % 8)));
  return read_cell(panel + mine + (k / 8 * (SIDE(WIDTH) / 8) + i) * SQUARE_BYTES);
}

// The warp's strips for the instruction that starts at `k`.
INLINE void OF_SIDE(read_strips)(strip* into, const uint panel, const uint warp_first, const uint k, const uint flags) {
  EACH(i, SIDE(ITEM) / 8) {
#if IS_COMPLEX
    into[i] = OF_SIDE(read_four_k)(panel, warp_first, i, k, flags);
#else
    into[i].low_k = OF_SIDE(read_four_k)(panel, warp_first, i, k, flags);
    into[i].high_k = OF_SIDE(read_four_k)(panel, warp_first, i, k + 4, flags);
#endif
  }
}
)"sv;

}  // namespace gblas::detail::kernels
