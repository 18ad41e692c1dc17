#pragma once

#include "gblas/kernels/fragment.hpp"

namespace gblas::detail::kernels {

/// Copies a batch of matrices bit for bit to another placement, as they are or transposed.
inline constexpr std::string_view copy2d = GBLAS_FRAGMENT("copy2d.hpp") R"(
#if ELEMENT_BYTES == 2
typedef ushort word;
#elif ELEMENT_BYTES == 4
typedef uint word;
#elif ELEMENT_BYTES == 8
typedef uint2 word;
#else
typedef uint4 word;
#endif

// A group moves a square of SIDE x SIDE, with all of a work-item's loads in flight before its first store.
// Transposing goes through local memory, so that reads and writes are both contiguous.
#define LINES_AT_ONCE (GROUP_SIZE / SIDE)
#define LOADS (SIDE / LINES_AT_ONCE)

KERNEL(GROUP_SIZE) copy2d(const long length, const long lines, const placement from, const placement to,
                          __global const word* restrict source, __global word* restrict target,
                          __global const long* lists, const uint squares_along, const uint squares_across) {
  const uint group = get_group_id(0);
  const long first_cell = (long)(group % squares_along) * SIDE;
  const long first_line = (long)(group / squares_along % squares_across) * SIDE;
  const long item = group / squares_along / squares_across;
  const int cells_left = min(length - first_cell, (long)SIDE);
  const int lines_left = min(lines - first_line, (long)SIDE);
  const int x = (uint)get_local_id(0) % SIDE;
  const int y = (uint)get_local_id(0) / SIDE;

  source += item_offset(from, lists, item) + (first_line + y) * from.ld + first_cell + x;
  word held[LOADS];
  UNROLL for (int i = 0; i < LOADS; ++i) {
    const int line = i * LINES_AT_ONCE;
    held[i] = x < cells_left && y + line < lines_left ? source[line * from.ld] : (word)0;
  }

  target += item_offset(to, lists, item);
#if TRANSPOSES
  __local word square[SIDE][SIDE + (ELEMENT_BYTES == 2 ? 2 : 1)];
  UNROLL for (int i = 0; i < LOADS; ++i) square[y + i * LINES_AT_ONCE][x] = held[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  target += (first_cell + y) * to.ld + first_line + x;
  UNROLL for (int i = 0; i < LOADS; ++i) {
    const int cell = i * LINES_AT_ONCE;
    if (x < lines_left && y + cell < cells_left) target[cell * to.ld] = square[x][y + cell];
  }
#else
  target += (first_line + y) * to.ld + first_cell + x;
  UNROLL for (int i = 0; i < LOADS; ++i) {
    const int line = i * LINES_AT_ONCE;
    if (x < cells_left && y + line < lines_left) target[line * to.ld] = held[i];
  }
#endif
}
)";

}  // namespace gblas::detail::kernels
