#pragma once

#include <string_view>

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// One stable pass over 64-bit keys with 32-bit labels, in three stages: each group counts the digits of its
/// span, one group turns all counts into places, and each group moves its span there.
inline constexpr std::string_view radix_pass = GBLAS_FRAGMENT("sparse/radix_sort.hpp") R"(
#define COUNT 0
#define SCAN 1
#define MOVE 2
#define DIGITS 16
#define ITEMS 8
#define TILE (GROUP_SIZE * ITEMS)

// The fields mirror drivers/sparse/radix_sort.hpp. Places count each array's own elements.
typedef struct {
  long size;
  long span;
  long groups;
  long keys_at[2];
  long labels_at[2];
  long counts_at;
  long shift;
  // If not 0, the digit is 0 for the first of equal keys below this, and the label is the key's old place.
  ulong first_below;
} radix_job;

INLINE int digit_at(const radix_job* job, __global const ulong* keys, const long place) {
  const ulong key = keys[place];
  if (job->first_below == 0) return key >> job->shift & (DIGITS - 1);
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
  __local uint totals[DIGITS];
  __global uint* const words = (__global uint*)scratch;
  __global uint* const counts = words + job.counts_at;
  __global const ulong* const keys = scratch + job.keys_at[0];
  const int id = get_local_id(0);
  const long group = get_group_id(0);
  const long end = min((group + 1) * job.span, job.size);
#define MY_DIGITS for (int digit = id; digit < DIGITS; digit += GROUP_SIZE)

#if STAGE == COUNT
  MY_DIGITS totals[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (long place = group * job.span + id; place < end; place += GROUP_SIZE) {
    atomic_inc(totals + digit_at(&job, keys, place));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  MY_DIGITS counts[digit * job.groups + group] = totals[digit];
#elif STAGE == SCAN
  const int share = (DIGITS * job.groups + GROUP_SIZE - 1) / GROUP_SIZE;
  const int last = min((id + 1) * share, (int)(DIGITS * job.groups));
  uint mine = 0;
  for (int cell = id * share; cell < last; ++cell) mine += counts[cell];
  uint place = sum_before(sums, mine);
  for (int cell = id * share; cell < last; ++cell) {
    const uint count = counts[cell];
    counts[cell] = place;
    place += count;
  }
#else
  // A work-item takes ITEMS neighbours. Summed in order, the ranks give each its place in the sorted tile.
  __local ushort ranks[DIGITS * GROUP_SIZE];
  __local ushort digit_starts[DIGITS + 1];
  MY_DIGITS totals[digit] = counts[digit * job.groups + group];
  for (long start = group * job.span; start < end; start += TILE) {
    const long first = start + id * ITEMS;
    int digits[ITEMS];
    EACH(digit, DIGITS) ranks[digit * GROUP_SIZE + id] = 0;
    EACH(i, ITEMS) digits[i] = first + i < end ? digit_at(&job, keys, first + i) : -1;
    EACH(i, ITEMS) if (digits[i] >= 0) ++ranks[digits[i] * GROUP_SIZE + id];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint mine = 0;
    EACH(cell, DIGITS) mine += ranks[id * DIGITS + cell];
    uint rank = sum_before(sums, mine);
    EACH(cell, DIGITS) {
      const int place = id * DIGITS + cell;
      const uint count = ranks[place];
      if (place % GROUP_SIZE == 0) digit_starts[place / GROUP_SIZE] = rank;
      ranks[place] = rank;
      rank += count;
    }
    if (id == GROUP_SIZE - 1) digit_starts[DIGITS] = rank;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i, ITEMS) {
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

}  // namespace gblas::detail::kernels
