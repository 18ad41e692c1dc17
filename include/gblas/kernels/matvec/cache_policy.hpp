#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Loads of a product's matrix. One that is larger than the L2 cache would push out each of its lines before
/// the next product came back to it. So on Hopper all but a share of it is marked to leave the cache first.
inline constexpr std::string_view cache_policy = GBLAS_FRAGMENT("matvec/cache_policy.hpp") R"(
// NVIDIA's assembler would put products between a loop's loads, and leave only a third of those in flight. It moves
// nothing past this signal to the profiler, which has no other effect.
INLINE void end_loads(void) {
#if MEETING == PTX_MEETING
  __asm__ volatile("pmevent 0;" : : : "memory");
#endif
}

#if HAS_CACHE_POLICY
INLINE ulong policy_of(const matvec_job* job) {
  ulong policy;
  // Steps of the golden ratio spread the groups that keep their part evenly.
  if (job->kept_share == WHOLE_SHARE) {
    __asm__("createpolicy.fractional.L2::evict_unchanged.b64 %0;" : "=l"(policy));
  } else if ((uint)get_group_id(0) * 633 % WHOLE_SHARE < job->kept_share) {
    __asm__("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
  } else {
    __asm__("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  }
  return policy;
}

#define LOAD_IF(condition, rest) "{ .reg .pred p; setp.ne.b32 p, " condition ", 0; @p ld.global.nc.L2::cache_hint." rest "; }"

INLINE chunk load_entries(__global const input_element* from, const bool is_wanted, const ulong policy) {
#if IS_DOUBLE
  double a = 0, b = 0;
  __asm__(LOAD_IF("%2", "v2.f64 {%0, %1}, [%3], %4") : "+d"(a), "+d"(b) : "r"((int)is_wanted), "l"(from), "l"(policy));
  return (double2)(a, b);
#else
  uint a = 0, b = 0, c = 0, d = 0;
  __asm__(LOAD_IF("%4", "v4.b32 {%0, %1, %2, %3}, [%5], %6") : "+r"(a), "+r"(b), "+r"(c), "+r"(d) : "r"((int)is_wanted), "l"(from), "l"(policy));
#if WIDTH == 8
  return (uint4)(a, b, c, d);
#else
  return as_float4((uint4)(a, b, c, d));
#endif
#endif
}

INLINE input_element load_entry(__global const input_element* from, const bool is_wanted, const ulong policy) {
#if WIDTH == 1
  return load_entries(from, is_wanted, policy);
#else
  union {
    ulong large;
    uint middling;
    ushort small;
    input_element entry;
  } loaded = {0};
#if WIDTH == 2
  __asm__(LOAD_IF("%1", "b64 %0, [%2], %3") : "+l"(loaded.large) : "r"((int)is_wanted), "l"(from), "l"(policy));
#elif WIDTH == 4
  __asm__(LOAD_IF("%1", "b32 %0, [%2], %3") : "+r"(loaded.middling) : "r"((int)is_wanted), "l"(from), "l"(policy));
#else
  __asm__(LOAD_IF("%1", "b16 %0, [%2], %3") : "+h"(loaded.small) : "r"((int)is_wanted), "l"(from), "l"(policy));
#endif
  return loaded.entry;
#endif
}
#else
INLINE ulong policy_of(const matvec_job* job) { return 0; }

INLINE chunk load_entries(__global const input_element* from, const bool is_wanted, const ulong policy) {
  return load_chunk(from, is_wanted);
}

INLINE input_element load_entry(__global const input_element* from, const bool is_wanted, const ulong policy) {
  return is_wanted ? *from : (input_element)0;
}
#endif
)"sv;

}  // namespace gblas::detail::kernels
