#pragma once

#include "gblas/kernels/copy/copy2d.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(turn_bytes_key, { int group_size = 0; });

namespace kernels {

/// Transposes an 8-bit factor whose lines start on 8 bytes, to lines that are filled up to 16. A group has at
/// least 8 work-items.
inline constexpr std::string_view turn_bytes = GBLAS_FRAGMENT("gemm/turn_bytes.hpp") R"(
// A work-item turns 8 cells of 16 lines in registers. A group has 64 cells, so 32 neighbours read and write 64 bytes at a time.
KERNEL(GROUP_SIZE) turn_bytes(const copy2d_job job, __global const uchar* restrict source, __global uchar* restrict target,
                              __global const long* lists) {
  const uint group = get_group_id(0);
  const uint id = get_local_id(0);
  const long cell = (long)(group % job.squares_along) * 64 + id % 8 * 8;
  const long line = (long)(group / job.squares_along % job.squares_across) * (2 * GROUP_SIZE) + id / 8 * 16;
  const long item = group / job.squares_along / job.squares_across;
  if ((cell >= job.length) | (line >= job.lines)) return;
  source += item_offset(&job.from, lists, item) + line * job.from.ld + cell;
  target += item_offset(&job.to, lists, item) + cell * job.to.ld + line;
  const int cells = min(job.length - cell, 8L);
  const int lines = min(job.lines - line, 16L);
  if ((cells < 8) | (lines < 16)) {
    // Past the last line it is the last one again.
    _Pragma("unroll 1") for (int place = 0; place < cells; ++place) {
      uchar column[16];
      EACH(i, 16) column[i] = source[min(i, lines - 1) * job.from.ld + place];
      EACH(i, 16) target[place * job.to.ld + i] = column[i];
    }
    return;
  }
  uint2 held[16];
  EACH(i, 16) held[i] = *(__global const uint2*)(source + i * job.from.ld);
  EACH(place, 8) {
    uint words[4] = {0, 0, 0, 0};
    EACH(i, 16) words[i / 4] |= ((place < 4 ? held[i].x : held[i].y) >> place % 4 * 8 & 255) << i % 4 * 8;
    *(__global uint4*)(target + place * job.to.ld) = (uint4)(words[0], words[1], words[2], words[3]);
  }
}
)"sv;

inline constexpr fragment turn_bytes_code[]{prelude, shared<coefficient_argument>, shared<copy2d_job>,
                                            turn_bytes};
inline constexpr kernel<turn_bytes_key> turn_bytes_kernel{"turn_bytes", turn_bytes_code};

}  // namespace kernels
}  // namespace gblas::detail
