#pragma once

#include "gblas/kernels/solve/substitution.hpp"

namespace gblas::detail::kernels {

/// A whole solve in one launch, for NVIDIA's GPUs: each block has a group, which waits for those before it.
inline constexpr std::string_view solve_chained = GBLAS_FRAGMENT("solve/chained.hpp") R"(
// Groups take blocks in the order in which they start, so each waits only for groups that are running.
// chain[0] counts the blocks that are taken, and chain[1] those that are solved. The mailbox follows them.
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

// The next block cannot wait for a release and two loads, so its unknowns also go by a mailbox. Each 32 bits of them
// share a word with the ticket of the group that they are for, and so need no order.
#define LETTER_PARTS (sizeof(scalar) / 4)

typedef union {
  scalar value;
  uint parts[LETTER_PARTS];
} letter;

INLINE __global ulong* mailbox_word(__global uint* chain, const int part) {
  return (__global ulong*)chain + 1 + part * BLOCK + get_local_id(0);
}

INLINE void post(__global uint* chain, const uint ticket, const scalar value) {
  const letter sent = {value};
  EACH(part, LETTER_PARTS) {
    __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(mailbox_word(chain, part)), "l"(upsample(ticket, sent.parts[part])) : "memory");
  }
}

INLINE scalar collect(__global uint* chain, const uint ticket) {
  letter found;
  for (bool is_whole = false; !is_whole;) {
    is_whole = true;
    EACH(part, LETTER_PARTS) {
      ulong word;
      __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(mailbox_word(chain, part)) : "memory");
      found.parts[part] = word;
      is_whole &= word >> 32 == ticket;
    }
  }
  return found.value;
}

KERNEL(GROUP_SIZE) solve_chained(const solve_job job, __global const input_element* restrict a, __global input_element* x,
                                 __global uint* chain) {
  __local scalar triangle[BLOCK * (BLOCK + 1)];
  __local scalar inverses[BLOCK];
  __local scalar pending[BLOCK];
  __local scalar sums[GROUP_SIZE];
  __local uint ticket;
  __local uint progress[2];
  const uint id = get_local_id(0);
  // Neighbouring work-items read neighbouring cells.
  const int row = job.is_transposed ? id / SLICES : id % BLOCK;
  const int slice = job.is_transposed ? id % SLICES : id / BLOCK;
  a += job.a.where.offset;
  x += job.x.where.offset;

  if (id == 0) ticket = atomic_inc(chain);
  barrier(CLK_LOCAL_MEM_FENCE);
  const long start = (long)ticket * BLOCK;
  const bool is_last = start + BLOCK >= job.end;
  const long position = start + row;
  const bool exists = position < job.end;
  EACH(term, TERMS) {
    const int column = term * SLICES + slice;
    const bool is_stored = exists && row - column >= job.is_unit && row - column <= job.reach;
    triangle[row * (BLOCK + 1) + column] =
        is_stored ? input_widen(a[place_of(&job, position, start + column)]) : row == column ? ONE : ZERO;
  }
  const bool owns_unknown = id < BLOCK && start + id < job.end;
  scalar value = owns_unknown ? read_element(x, &job.x, index_at(&job, start + id)) : ZERO;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < BLOCK) inverses[id] = inverse_of(triangle[id * (BLOCK + 2)]);

  // The block before is always visited, so that blocks are solved in order.
  const long blocks_back = min(start / BLOCK, max((job.reach + BLOCK - 1) / BLOCK, 1L));
  uint solved_blocks = 0;
  uint waits = 0;
  scalar sum = ZERO;
  for (long earlier = start - blocks_back * BLOCK; earlier < start; earlier += BLOCK) {
    const int first_stored = exists ? near(position - job.reach - earlier) : BLOCK;
    scalar entries[TERMS];
    EACH(term, TERMS) {
      const int column = term * SLICES + slice;
      entries[term] = column >= first_stored ? input_widen(a[place_of(&job, position, earlier + column)]) : ZERO;
    }
    // A group turns to the mailbox only when the block before it is under way.
    const bool is_posted = earlier + BLOCK == start;
    const uint wanted = earlier / BLOCK + !is_posted;
    if (solved_blocks < wanted) {
      if (id == 0) progress[waits % 2] = await(chain + 1, wanted);
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      solved_blocks = progress[waits++ % 2];
    }
    if (is_posted) {
      if (id < BLOCK) pending[id] = collect(chain, ticket);
      barrier(CLK_LOCAL_MEM_FENCE);
      EACH(term, TERMS) {
        const int column = term * SLICES + slice;
        sum = multiply_add(entries[term], column >= first_stored ? pending[column] : ZERO, sum);
      }
      break;
    }
    scalar unknowns[TERMS];
    EACH(term, TERMS) {
      const int column = term * SLICES + slice;
      unknowns[term] = column >= first_stored ? read_element(x, &job.x, index_at(&job, earlier + column)) : ZERO;
    }
    EACH(term, TERMS) sum = multiply_add(entries[term], unknowns[term], sum);
  }
  sums[slice * BLOCK + row] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < BLOCK) EACH(other, SLICES) value -= sums[other * BLOCK + id];

  value = substitute(&job, triangle, inverses, pending, BLOCK, value);
  if (id < BLOCK) post(chain, is_last ? 0 : ticket + 1, is_last ? ZERO : value);
  if (owns_unknown) x[index_at(&job, start + id) * job.x.where.ld] = cell_of(value, job.x.is_conjugated);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (id == 0) {
    await(chain + 1, ticket);
    if (is_last) chain[0] = 0;
    announce(chain + 1, is_last ? 0 : ticket + 1);
  }
}
)"sv;

inline constexpr fragment solve_chained_code[]{substitution_prelude, solve_chained};
inline constexpr kernel<band_key, solve_key> solve_chained_kernel{
    "solve_chained", solve_chained_code, {.rounds_exactly = true}};

}  // namespace gblas::detail::kernels
