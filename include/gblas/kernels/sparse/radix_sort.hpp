#pragma once

#include "gblas/kernels/common/elements.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(radix_stage, count, scan, move);

GBLAS_SHARED_ENUM(radix_constant, radix_digits = 16);

GBLAS_SHARED_STRUCT(radix_key, {
  radix_stage stage{};
  int group_size = 0;
});

/// Each pass reads the first arrays and writes the second. Places count each array's own elements.
GBLAS_SHARED_STRUCT(radix_job, {
  i64 size = 0;
  i64 span = 0;
  i64 groups = 0;
  i64 keys_at[2]{};
  i64 labels_at[2]{};
  i64 counts_at = 0;
  i64 shift = 0;
  /// If not 0, the digit is 0 for the first of equal keys below this, and the label is the key's old
  /// place.
  u64 first_below = 0;
});

namespace kernels {

/// One stable pass over 64-bit keys with 32-bit labels, in three stages: each group counts the digits of its
/// span, one group turns all counts into places, and each group moves its span there.
inline constexpr std::string_view radix_pass = GBLAS_FRAGMENT("sparse/radix_sort.hpp") R"(
#define LOADS 8
#define TILE (GROUP_SIZE * LOADS)

INLINE int digit_at(const radix_job* job, __global const ulong* keys, const long place) {
  const ulong key = keys[place];
  if (job->first_below == 0) return key >> job->shift & (RADIX_DIGITS - 1);
  return key >= job->first_below || (place > 0 && keys[place - 1] == key);
}

// The sum of `mine` over the work-items before this one.
INLINE uint sum_before(__local uint* sums, const uint mine) {
  const int id = get_local_id(0);
  uint total = mine;
  for (int distance = 1; distance < GROUP_SIZE; distance *= 2) {
    sums[id] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    total += id >= distance ? sums[id - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return total - mine;
}

KERNEL(GROUP_SIZE) radix_pass(const radix_job job, __global ulong* scratch) {
  __local uint sums[GROUP_SIZE];
  __local uint totals[RADIX_DIGITS];
  __global uint* const words = (__global uint*)scratch;
  __global uint* const counts = words + job.counts_at;
  __global const ulong* const keys = scratch + job.keys_at[0];
  const int id = get_local_id(0);
  const long group = get_group_id(0);
  const long end = min((group + 1) * job.span, job.size);
#define MY_DIGITS for (int digit = id; digit < RADIX_DIGITS; digit += GROUP_SIZE)

#if STAGE == COUNT
  MY_DIGITS totals[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (long place = group * job.span + id; place < end; place += GROUP_SIZE) {
    atomic_inc(totals + digit_at(&job, keys, place));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  MY_DIGITS counts[digit * job.groups + group] = totals[digit];
#elif STAGE == SCAN
  const int share = (RADIX_DIGITS * job.groups + GROUP_SIZE - 1) / GROUP_SIZE;
  const int last = min((id + 1) * share, (int)(RADIX_DIGITS * job.groups));
  uint mine = 0;
  for (int cell = id * share; cell < last; ++cell) mine += counts[cell];
  uint place = sum_before(sums, mine);
  for (int cell = id * share; cell < last; ++cell) {
    const uint count = counts[cell];
    counts[cell] = place;
    place += count;
  }
#else
  // A work-item takes LOADS neighbours. Summed in order, the ranks give each its place in the sorted tile.
  __local ushort ranks[RADIX_DIGITS * GROUP_SIZE];
  __local ushort digit_starts[RADIX_DIGITS + 1];
  MY_DIGITS totals[digit] = counts[digit * job.groups + group];
  for (long start = group * job.span; start < end; start += TILE) {
    const long first = start + id * LOADS;
    int digits[LOADS];
    EACH(digit, RADIX_DIGITS) ranks[digit * GROUP_SIZE + id] = 0;
    EACH(i, LOADS) digits[i] = first + i < end ? digit_at(&job, keys, first + i) : -1;
    EACH(i, LOADS) if (digits[i] >= 0) ++ranks[digits[i] * GROUP_SIZE + id];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint mine = 0;
    EACH(cell, RADIX_DIGITS) mine += ranks[id * RADIX_DIGITS + cell];
    uint rank = sum_before(sums, mine);
    EACH(cell, RADIX_DIGITS) {
      const int place = id * RADIX_DIGITS + cell;
      const uint count = ranks[place];
      if (place % GROUP_SIZE == 0) digit_starts[place / GROUP_SIZE] = rank;
      ranks[place] = rank;
      rank += count;
    }
    if (id == GROUP_SIZE - 1) digit_starts[RADIX_DIGITS] = rank;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i, LOADS) {
      if (digits[i] < 0) continue;
      const uint target = totals[digits[i]] + ranks[digits[i] * GROUP_SIZE + id]++ - digit_starts[digits[i]];
      scratch[job.keys_at[1] + target] = keys[first + i];
      words[job.labels_at[1] + target] = job.first_below != 0 ? first + i : words[job.labels_at[0] + first + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    MY_DIGITS totals[digit] += digit_starts[digit + 1] - digit_starts[digit];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
}
)"sv;

inline constexpr fragment radix_pass_code[]{prelude, shared<radix_stage>, shared<radix_constant>,
                                            shared<radix_job>, radix_pass};
inline constexpr kernel<radix_key> radix_pass_kernel{"radix_pass", radix_pass_code};

}  // namespace kernels
}  // namespace gblas::detail
