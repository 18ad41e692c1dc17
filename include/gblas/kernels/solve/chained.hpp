#pragma once

#include "gblas/kernels/common/scalar_words.hpp"
#include "gblas/kernels/solve/warp_substitution.hpp"

namespace gblas::detail::kernels {

/// A whole solve in one launch, for NVIDIA's GPUs: each block has a group, which waits for those before it.
inline constexpr std::string_view solve_chained = GBLAS_FRAGMENT("solve/chained.hpp") R"(
// Groups take blocks in the order in which they start, so each waits only for groups that are running.
// chain[0] counts the blocks that are taken, and chain[1] those that are solved. The mailboxes follow them.
INLINE uint await(__global uint* solved, const uint wanted) {
  uint seen;
  do {
    __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(solved) : "memory");
  } while (seen < wanted);
  return seen;
}

INLINE void announce(__global uint* solved, const uint count) {
  __asm__ volatile("st.release.gpu.global.u32 [%0], %1;" : : "l"(solved), "r"(count) : "memory");
}

// The next MAILBOXES blocks cannot wait for a release and two loads, so a block's unknowns also go by a mailbox. Each
// word of them is stored with a stamp that names their block, and so needs no order.
#define MAILBOXES 2

INLINE __global ulong* mailbox_of(__global uint* chain, const uint block, const int row) {
  return (__global ulong*)chain + 1 + block % MAILBOXES * (WORDS * BLOCK) + row;
}

INLINE void post_word(__global ulong* mailbox, const int place, const uint stamp, const uint word) {
  if (place >= WORDS) return;
  __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(mailbox + place * BLOCK), "l"(upsample(stamp, word)) : "memory");
}

INLINE void post(__global ulong* mailbox, const uint stamp, const scalar value) {
  const uint4 words = WORDS_OF(value);
  post_word(mailbox, 0, stamp, words.x);
  post_word(mailbox, 1, stamp, words.y);
  post_word(mailbox, 2, stamp, words.z);
  post_word(mailbox, 3, stamp, words.w);
}

INLINE ulong posted_word(__global ulong* mailbox, const int place, const uint stamp) {
  ulong word = upsample(stamp, 0U);
  if (place < WORDS) __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(mailbox + place * BLOCK) : "memory");
  return word;
}

// It has no loop over the words, which the compiler would leave as one, and so wait for each in turn.
INLINE scalar collect(__global ulong* mailbox, const uint stamp) {
  for (;;) {
    const ulong x = posted_word(mailbox, 0, stamp);
    const ulong y = posted_word(mailbox, 1, stamp);
    const ulong z = posted_word(mailbox, 2, stamp);
    const ulong w = posted_word(mailbox, 3, stamp);
    const uint4 words = (uint4)((uint)x, (uint)y, (uint)z, (uint)w);
    if ((x >> 32 == stamp) & (y >> 32 == stamp) & (z >> 32 == stamp) & (w >> 32 == stamp)) return SCALAR_OF(words);
  }
}

KERNEL(GROUP_SIZE) solve_chained(const solve_job job, __global const input_element* restrict a, __global input_element* x,
                                 __global uint* chain) {
  __local scalar triangle[TRIANGLE_CELLS];
  __local scalar inverses[BLOCK];
  __local scalar unknowns[2][BLOCK];
  __local scalar sums[GROUP_SIZE];
  __local uint ticket;
  __local uint progress[2];
  const uint id = get_local_id(0);
  // Neighbouring work-items read neighbouring cells.
  const int row = job.is_transposed ? id / SLICES : id % BLOCK;
  const int slice = job.is_transposed ? id % SLICES : id / BLOCK;
  a += job.a.where.offset;
  x += job.x.where.offset;

  const bool is_alone = job.end <= BLOCK;
  if (id == 0) ticket = is_alone ? 0 : atomic_inc(chain);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint block = ticket;
  const long start = (long)block * BLOCK;
  const int count = min(job.end - start, (long)BLOCK);
  const bool is_last = start + BLOCK >= job.end;
  const bool exists = row < count;
  input_element entries[TERMS];
  load_entries(entries, &job, a, start + row, start + slice, near(row - slice - job.reach), exists ? row - slice - job.is_unit : -1);
  scalar sum = slice == 0 && exists ? -read_element(x, &job.x, index_at(&job, start + row)) : -ZERO;
  EACH(term, TERMS) {
    const int column = term * SLICES + slice;
    const scalar entry = row == column && (job.is_unit || !exists) ? ONE : input_widen(entries[term]);
    if (row >= column) triangle[packed_place(row, column)] = entry;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < BLOCK) inverses[id] = inverse_of(triangle[packed_place(id, id)]);

  // The block before is always visited, so that blocks are solved in order.
  const uint blocks_back = min((long)block, max((job.reach + BLOCK - 1) / BLOCK, 1L));
  const uint first_posted = max(block, (uint)MAILBOXES) - MAILBOXES;
  uint solved_blocks = 0;
  uint waits = 0;
  _Pragma("unroll 1") for (uint earlier = block - blocks_back; earlier < block; ++earlier) {
    const long first = (long)earlier * BLOCK;
    const int first_stored = exists ? near(start + row - job.reach - first - slice) : BLOCK;
    load_entries(entries, &job, a, start + row, first + slice, first_stored, BLOCK);
    // A group turns to the mailboxes only when their blocks are under way.
    const uint wanted = min(earlier + 1, first_posted);
    if (solved_blocks < wanted) {
      if (id == 0) progress[waits % 2] = await(chain + 1, wanted);
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      solved_blocks = progress[waits++ % 2];
    }
    if (id < BLOCK) {
      unknowns[earlier % 2][id] = earlier >= first_posted ? collect(mailbox_of(chain, earlier, id), earlier + 1)
                                                          : read_element(x, &job.x, index_at(&job, first + id));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Two chains are quicker than one.
    scalar sums_of_turns[2] = {sum, -ZERO};
    EACH(term, TERMS) {
      const scalar unknown = term * SLICES >= first_stored ? unknowns[earlier % 2][term * SLICES + slice] : ZERO;
      sums_of_turns[term % 2] = multiply_add(input_widen(entries[term]), unknown, sums_of_turns[term % 2]);
    }
    sum = sums_of_turns[0] + sums_of_turns[1];
  }
  sums[slice * BLOCK + row] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (id < LANES) {
    scalar sides[OWN_ROWS], values[OWN_ROWS];
    EACH(own, OWN_ROWS) {
      scalar total = -ZERO;
      EACH(other, SLICES) total += sums[other * BLOCK + own * LANES + id];
      values[own] = sides[own] = -total;
    }
    if (!multiply_in_warp(triangle, inverses, count, values)) {
      divide_in_warp(&job, triangle, count, sides);
      EACH(own, OWN_ROWS) values[own] = sides[own];
    }
    EACH(own, OWN_ROWS) {
      const int mine = own * LANES + id;
      if (!is_last) post(mailbox_of(chain, block, mine), block + 1, values[own]);
    }
    EACH(own, OWN_ROWS) {
      const int mine = own * LANES + id;
      if (mine < count) x[index_at(&job, start + mine) * job.x.where.ld] = cell_of(values[own], job.x.is_conjugated);
    }
  }
  // The next launch must find no stamps.
  if (is_last && !is_alone && id < BLOCK) EACH(box, MAILBOXES) post(mailbox_of(chain, box, id), 0, ZERO);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (id == 0 && !is_alone) {
    await(chain + 1, block);
    if (is_last) chain[0] = 0;
    announce(chain + 1, is_last ? 0 : block + 1);
  }
}
)"sv;

inline constexpr fragment solve_chained_code[]{solve_prelude, scalar_words, warp_substitution, solve_chained};
inline constexpr kernel<band_key, solve_key> solve_chained_kernel{
    "solve_chained", solve_chained_code, {.rounds_exactly = true}};

}  // namespace gblas::detail::kernels
