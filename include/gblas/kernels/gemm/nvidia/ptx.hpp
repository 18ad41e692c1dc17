#pragma once

#include "gblas/kernels/gemm/work.hpp"

namespace gblas::detail {

/// The flags of gemm_job that are fixed at compile time, and which of those are set. NVIDIA's loops take the
/// other layouts at run time.
GBLAS_SHARED_STRUCT(layout_key, {
  int fixed_flags = 0;
  int set_flags = 0;
});

/// The tile of a loop whose work is shared among warps.
GBLAS_SHARED_STRUCT(warps_key, {
  int tile_m = 0;
  int tile_n = 0;
  int tile_k = 0;
  int item_m = 0;
  int item_n = 0;
  int slices = 0;
  int stages = 0;
  /// The variant has a register limit.
  int is_limited = 0;
  int capability = 0;
});

namespace kernels {

/// What NVIDIA's main loops start with.
inline constexpr std::string_view gemm_ptx = GBLAS_FRAGMENT("gemm/nvidia/ptx.hpp") R"(
#define PTX __asm__ volatile

#if OUTPUT_FORMAT == F16
#define OUTPUT_NAME "f16"
#else
#define OUTPUT_NAME "bf16"
#endif

#define SCALAR_BYTES (16 / RUN)

INLINE uint shared_address(__local const void* cell) { return (uint)(ulong)cell; }
INLINE uint lane_id() { return (uint)get_local_id(0) % 32; }
INLINE uint warp_id() { return (uint)get_local_id(0) / 32; }
INLINE void sync_warp() { PTX("bar.warp.sync -1;" ::: "memory"); }

#ifdef FIXED_FLAGS
INLINE uint flags_of(const gemm_job* job) { return job->flags & ~FIXED_FLAGS | SET_FLAGS; }
#endif

#define READ_SQUARES(direction, squares, address)                                      \
  PTX("ldmatrix.sync.aligned.m8n8.x4" direction ".shared.b16 {%0, %1, %2, %3}, [%4];" \
      : "=r"(squares[0]), "=r"(squares[1]), "=r"(squares[2]), "=r"(squares[3]) : "r"(address) : "memory")

INLINE void store_chunk(const uint address, const uint* pairs) {
  PTX("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]) : "memory");
}

// Through a shuffle, so that the assembler neither finds it again in each turn of a loop, nor knows that it has seen it before.
INLINE uint hidden(uint value) {
  PTX("shfl.sync.bfly.b32 %0, %0, 0, 31, -1;" : "+r"(value));
  return value;
}

// Through a shuffle, so that the compiler knows that a warp's lanes agree on it, and does not work it out again.
INLINE uint agreed(uint value) {
  PTX("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
  return value;
}

// After the main loop. A fused kernel has no registers to keep the tile's place through it.
#define LOCATE_AGAIN(work) if (IS_FUSED || IS_LISTED) locate_unit(&work, &job, lists, hidden(get_group_id(0)))

// The lower two fp8 of a word, or the upper two, as a pair of halves. e4m3 needs compute capability 8.9.
INLINE uint widened_pair(const int format, const uint word, const int upper) {
  uint pair;
  if (format == E4M3) {
    __asm__("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((ushort)(word >> 16 * upper)));
  } else {
    __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(pair) : "r"(word), "r"(upper ? 0x3424 : 0x1404));
  }
  return pair;
}

// The lowest `count` bits, of which there are at most 32.
INLINE uint low_bits(const int count) {
  uint others;
  __asm__("shl.b32 %0, -1, %1;" : "=r"(others) : "r"(max(count, 0)));
  return ~others;
}

// For the loads of a factor of which `kept` sixteenths are to stay in the L2 cache, while the rest leaves it first.
INLINE ulong keeping_policy(const uint kept) {
  ulong policy;
  if (kept > 0) {
    __asm__("createpolicy.fractional.L2::evict_normal.L2::evict_first.b64 %0, %1;" : "=l"(policy) : "f"(kept / 16.0f));
  } else {
    __asm__("createpolicy.fractional.L2::evict_unchanged.b64 %0;" : "=l"(policy));
  }
  return policy;
}

// Only narrow tiles read a large factor once. A copy's last operand is the policy.
#define HAS_POLICY (CAPABILITY == 90 && TILE_M * TILE_N <= 4096)
#if HAS_POLICY
#define COPY_WITH_POLICY(cache, bytes, operand) "cp.async." cache ".shared.global.L2::cache_hint.L2::128B [%0], [%1], " bytes ", " operand
#else
#define COPY_WITH_POLICY(cache, bytes, operand) "cp.async." cache ".shared.global.L2::128B [%0], [%1], " bytes
#endif

// NVIDIA's assembler makes an illegal instruction of a copy with a policy, if it can keep a term of the local address in a
// uniform register. It sees no terms through a minimum.
INLINE uint whole_address(uint address) {
#if HAS_POLICY
  __asm__("min.u32 %0, %0, 0x7FFFFFF0;" : "+r"(address));
#endif
  return address;
}

// In PTX, or the compiler would keep a pointer for each step of a loop.
INLINE __global const char* stepped(__global const char* from, const long bytes) {
  PTX("add.s64 %0, %0, %1;" : "+l"(from) : "l"(bytes));
  return from;
}
)"sv;

}  // namespace kernels
}  // namespace gblas::detail
