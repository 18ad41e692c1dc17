#pragma once

#include "gblas/kernels/common/elements.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(pack_key, {
  int group_size = 0;
  int loads = 0;
});

/// One factor's copy. A quad is four neighbours in a line, and they are numbered through the batch.
GBLAS_SHARED_STRUCT(pack_job, {
  placement from{};
  placement to{};
  divisor line_quads{};
  divisor lines{};
  u32 length = 0;
  u32 quads = 0;
});

namespace kernels {

/// Copies both 16-bit factors to aligned lines in one launch. A's groups come first.
inline constexpr std::string_view gemm_pack = GBLAS_FRAGMENT("gemm/pack.hpp") R"(
INLINE void pack_quads(const pack_job* job, __global const ushort* source, __global ushort* target, __global const long* lists,
                       const uint group) {
  uint cells[LOADS][4];
  long places[LOADS];
  EACH(load, LOADS) {
    // Past the end, and past a line's, the last one is copied again.
    const uint quad = min((group * LOADS + load) * GROUP_SIZE + (uint)get_local_id(0), job->quads - 1);
    const uint in_batch = divided(quad, &job->line_quads);
    const uint item = divided(in_batch, &job->lines);
    const uint line = in_batch - item * job->lines.value;
    const uint first = 4 * (quad - in_batch * job->line_quads.value);
    __global const ushort* const from = source + item_offset(&job->from, lists, item) + line * job->from.ld + first;
    EACH(i, 4) cells[load][i] = from[min((uint)i, job->length - 1 - first)];
    places[load] = job->to.offset + item * job->to.step + line * job->to.ld + first;
  }
  EACH(load, LOADS) {
    if ((group * LOADS + load) * GROUP_SIZE + (uint)get_local_id(0) >= job->quads) break;
    *(__global ushort4*)(target + places[load]) = (ushort4)(cells[load][0], cells[load][1], cells[load][2], cells[load][3]);
  }
}

KERNEL(GROUP_SIZE) gemm_pack(const pack_job of_a, const pack_job of_b, __global const ushort* restrict a,
                             __global const ushort* restrict b, __global ushort* restrict target, __global const long* lists,
                             const uint groups_of_a) {
  const uint group = get_group_id(0);
  if (group < groups_of_a) {
    pack_quads(&of_a, a, target, lists, group);
  } else {
    pack_quads(&of_b, b, target, lists, group - groups_of_a);
  }
}
)"sv;

inline constexpr fragment gemm_pack_code[]{prelude, shared<pack_job>, gemm_pack};
inline constexpr kernel<pack_key> gemm_pack_kernel{"gemm_pack", gemm_pack_code};

}  // namespace kernels
}  // namespace gblas::detail
