#pragma once

#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(solve_key, {
  int block = 0;
  int step = 0;
  int is_chained = 0;
});

/// Positions from `first` to `end` are solved. What earlier ones contribute is in `slots` partial sums for
/// each.
GBLAS_SHARED_STRUCT(solve_job, {
  band_argument a{};
  vector_argument x{};
  i64 size = 0;
  i64 first = 0;
  i64 end = 0;
  i64 reach = 0;
  i32 slots = 0;
  i32 is_transposed = 0;
  i32 is_backward = 0;
  i32 is_unit = 0;
});

namespace kernels {

/// Substitution for one right-hand side, BLOCK unknowns at a time. Positions count in the order of solving,
/// so that every triangle is a lower one. One group walks all the job's blocks, or with IS_CHAINED each block
/// has a group, which waits for those before it.
inline constexpr std::string_view solve_vector = GBLAS_FRAGMENT("solve/solve_vector.hpp") R"(
#define SLICES (GROUP_SIZE / BLOCK)
#define TERMS (BLOCK / SLICES)

INLINE long index_at(const solve_job* job, const long position) {
  return job->is_backward ? job->size - 1 - position : position;
}

INLINE scalar entry_at(const solve_job* job, __global const input_element* a, const long row, const long column) {
  const long i = index_at(job, job->is_transposed ? column : row);
  const long j = index_at(job, job->is_transposed ? row : column);
  return input_widen(a[column_start(&job->a, j) + i]);
}

#if IS_CHAINED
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
#endif

// The next STEP unknowns, and what they take from the work-item's own row.
typedef struct {
  scalar triangle[STEP][STEP];
  scalar inverses[STEP];
  scalar own_row[STEP];
} step_entries;

// Dividing would be the slowest link of the chain. A product with the inverse, corrected by its remainder, is
// as accurate unless something is not finite. Returns whether all was.
INLINE bool solve_step(const step_entries* entries, __local const scalar* pending, const int reach, const bool is_unit,
                       const bool divides, scalar* solved) {
  real total = 0;
  EACH(k, STEP) {
    scalar value = pending[k];
    EACH(m, STEP) {
      if (m < k && (!divides || k - m <= reach)) value = multiply_add(-entries->triangle[k][m], solved[m], value);
    }
    const scalar numerator = value;
    const scalar pivot = entries->triangle[k][k];
    if (!divides) {
      const scalar estimate = multiply(value, entries->inverses[k]);
      value = multiply_add(multiply_add(-estimate, pivot, value), entries->inverses[k], estimate);
    } else if (!is_unit) {
      value = quotient(value, pivot);
    }
    solved[k] = input_widen(input_narrow(value));
    total += doubt_of(numerator, solved[k]);
  }
  return isfinite(total);
}

// Turns the right-hand sides that the first BLOCK work-items hold into their unknowns.
INLINE scalar substitute(const solve_job* job, __local const scalar* triangle, __local const scalar* inverses,
                         __local scalar* pending, scalar value) {
  const int id = get_local_id(0);
  const int reach = near(job->reach);
  _Pragma("unroll 1") for (int base = 0; base < BLOCK; base += STEP) {
    const bool is_open = id >= base && id < BLOCK;
    if (is_open) pending[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_open) {
      step_entries entries;
      EACH(k, STEP) {
        EACH(m, STEP) if (m <= k) entries.triangle[k][m] = triangle[(base + k) * (BLOCK + 1) + base + m];
        entries.inverses[k] = inverses[base + k];
        entries.own_row[k] = triangle[id * (BLOCK + 1) + base + k];
      }
      scalar solved[STEP];
      if (!solve_step(&entries, pending + base, reach, job->is_unit, false, solved)) {
        solve_step(&entries, pending + base, reach, job->is_unit, true, solved);
      }
      EACH(k, STEP) {
        const int distance = id - base - k;
        if (distance > 0 && distance <= reach) value = multiply_add(-entries.own_row[k], solved[k], value);
        if (distance == 0) value = solved[k];
      }
    }
  }
  return value;
}

KERNEL(GROUP_SIZE) solve_vector(const solve_job job, __global const input_element* restrict a, __global input_element* x,
                                __global const scalar* restrict partials, __global uint* chain) {
  __local scalar triangle[BLOCK * (BLOCK + 1)];
  __local scalar inverses[BLOCK];
  __local scalar pending[BLOCK];
  __local scalar sums[GROUP_SIZE];
  const uint id = get_local_id(0);
  // Neighbouring work-items read neighbouring cells.
  const int row = job.is_transposed ? id / SLICES : id % BLOCK;
  const int slice = job.is_transposed ? id % SLICES : id / BLOCK;
  a += job.a.where.offset;
  x += job.x.where.offset;

#if IS_CHAINED
  __local uint ticket;
  __local uint progress[2];
  if (id == 0) ticket = atomic_inc(chain);
  barrier(CLK_LOCAL_MEM_FENCE);
  const long first_start = (long)ticket * BLOCK;
  const long last_start = first_start;
  const bool is_last = first_start + BLOCK >= job.end;
  uint solved_blocks = 0;
  uint waits = 0;
#else
  const long first_start = job.first;
  const long last_start = job.end - 1;
#endif

  for (long start = first_start; start <= last_start; start += BLOCK) {
    const long position = start + row;
    const bool exists = position < job.end;
    EACH(term, TERMS) {
      const int column = term * SLICES + slice;
      const bool is_stored = exists && row - column >= job.is_unit && row - column <= job.reach;
      triangle[row * (BLOCK + 1) + column] =
          is_stored ? entry_at(&job, a, position, start + column) : row == column ? ONE : ZERO;
    }
    scalar value = ZERO;
    const bool owns_unknown = id < BLOCK && start + id < job.end;
    if (owns_unknown) {
      const long index = index_at(&job, start + id);
      value = read_element(x, &job.x, index);
      const long output = job.is_backward ? job.end - 1 - start - id : start + id - job.first;
      for (int slot = 0; slot < job.slots; ++slot) value -= partials[slot * (job.end - job.first) + output];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < BLOCK) {
      const scalar inverse = quotient(ONE, triangle[id * (BLOCK + 2)]);
      inverses[id] = isnormal(largest_part(inverse)) ? inverse : make_scalar(NAN, NAN);
    }

    // The block before is always visited, so that blocks are solved in order.
    const long blocks_back = min((start - job.first) / BLOCK, max((job.reach + BLOCK - 1) / BLOCK, 1L));
    scalar sum = ZERO;
    for (long earlier = start - blocks_back * BLOCK; earlier < start; earlier += BLOCK) {
      const int first_stored = exists ? near(position - job.reach - earlier) : BLOCK;
      scalar entries[TERMS];
      EACH(term, TERMS) {
        const int column = term * SLICES + slice;
        entries[term] = column >= first_stored ? entry_at(&job, a, position, earlier + column) : ZERO;
      }
#if IS_CHAINED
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
#endif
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

    value = substitute(&job, triangle, inverses, pending, value);
#if IS_CHAINED
    if (id < BLOCK) post(chain, is_last ? 0 : ticket + 1, is_last ? ZERO : value);
#endif
    if (owns_unknown) x[index_at(&job, start + id) * job.x.where.ld] = cell_of(value, job.x.is_conjugated);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }

#if IS_CHAINED
  if (id == 0) {
    await(chain + 1, ticket);
    if (is_last) chain[0] = 0;
    announce(chain + 1, is_last ? 0 : ticket + 1);
  }
#endif
}
)"sv;

inline constexpr fragment solve_vector_code[]{band_prelude, shared<solve_job>, unbounded, division,
                                              solve_vector};
inline constexpr kernel<band_key, solve_key> solve_vector_kernel{
    "solve_vector", solve_vector_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
