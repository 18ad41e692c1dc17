#pragma once

#include "gblas/kernels/common/elements.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(split_pieces_key, {
  int is_k_major = 0;
  int is_aligned = 0;
  int group_size = 0;
});

namespace kernels {

/// Writes each float of a factor as three bfloat16 pieces that add up to it, and notes the largest exponent.
inline constexpr std::string_view split_pieces = GBLAS_FRAGMENT("gemm/split_pieces.hpp") R"(
// The target keeps the source's contiguous direction. Each 64 steps of k become three panels: the low, middle and
// high pieces. k is filled up with zeros. A group takes 128 cells of 64 lines, and a work-item 4 cells of 8 lines.
#define LINES_AT_ONCE (GROUP_SIZE / 32)
#define LOADS (64 / LINES_AT_ONCE)

// Rounds to nearest, so that the rest is at most 2^-8 of the value and exact.
INLINE uint4 leading_piece(const float4 value) { return (as_uint4(value) + 0x8000) & 0xFFFF0000; }
INLINE uint2 as_four_pieces(const uint4 bits) { return bits.even >> 16 | bits.odd; }
INLINE long spread(const long k) { return k / 64 * 192 + k % 64; }

KERNEL(GROUP_SIZE) split_pieces(const long length, const long lines, const placement from, const placement to,
                                __global const float* restrict source, __global ushort* restrict target,
                                __global const long* lists, const uint blocks_along, const uint blocks_across,
                                __global uint* gate, const uint side, const uint stamp, const uint is_second_choice) {
  __local uint group_largest;
  const uint id = get_local_id(0);
  const uint group = get_group_id(0);
  const long cell = (long)(group % blocks_along) * 128 + id % 32 * 4;
  const long first_line = (long)(group / blocks_along % blocks_across) * 64 + id / 32;
  const long item = group / blocks_along / blocks_across;
  // Only NVIDIA's compiler sees this kernel.
  if (is_second_choice && gate[2] > 0) return;
  if (id == 0) group_largest = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  source += item_offset(&from, lists, item) + cell;
  float4 held[LOADS];
  UNROLL for (int i = 0; i < LOADS; ++i) {
    const long line = first_line + i * LINES_AT_ONCE;
    const long valid = line < lines ? length - cell : 0;
    __global const float* cells = source + line * from.ld;
    if (IS_ALIGNED && valid >= 4) {
      held[i] = *(__global const float4*)cells;
    } else {
      held[i] = (float4)(valid > 0 ? cells[0] : 0, valid > 1 ? cells[1] : 0, valid > 2 ? cells[2] : 0,
                         valid > 3 ? cells[3] : 0);
    }
  }

  target += item_offset(&to, lists, item);
  const long panel_step = IS_K_MAJOR ? 64 : 64 * to.ld;
  uint4 largest = 0;
  UNROLL for (int i = 0; i < LOADS; ++i) {
    const long line = first_line + i * LINES_AT_ONCE;
    if (IS_K_MAJOR ? line >= lines || cell / 64 * 64 >= length : cell >= length) continue;
    __global ushort* low = target + (IS_K_MAJOR ? line * to.ld + spread(cell) : spread(line) * to.ld + cell);
    float4 rest = held[i];
    UNROLL for (int panel = 2; panel >= 0; --panel) {
      const uint4 piece = leading_piece(rest);
      *(__global uint2*)(low + panel * panel_step) = as_four_pieces(piece);
      rest -= as_float4(piece);
    }
    largest = max(largest, as_uint4(held[i]) & 0x7FFFFFFF);
  }
  atomic_max(&group_largest, max(max(largest.x, largest.y), max(largest.z, largest.w)));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) atomic_max(gate + side, stamp | group_largest >> 23);
}
)"sv;

inline constexpr fragment split_pieces_code[]{prelude, split_pieces};
inline constexpr kernel<split_pieces_key> split_pieces_kernel{"split_pieces", split_pieces_code};

}  // namespace kernels
}  // namespace gblas::detail
