#pragma once

#include "gblas/kernels/common/streaming.hpp"
#include "gblas/kernels/reduce/operations.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(reduce_key, {
  element_format input_format{};
  reduction operation{};
  int width = 0;
  int is_aligned = 0;
  int group_size = 0;
  int loads = 0;
});

/// Chunks start at element `head`. With `partials` the launch joins that many tallies of an earlier one.
GBLAS_SHARED_STRUCT(reduce_job, {
  vector_argument x{};
  vector_argument y{};
  coefficient_argument addend{};
  i64 size = 0;
  i64 head = 0;
  i64 rounds = 0;
  i64 result_offset = 0;
  i32 result_bytes = 0;
  i32 partials = 0;
});

namespace kernels {

/// What each reduction keeps of the elements that it has seen, and how two such tallies join.
inline constexpr std::string_view tallies = GBLAS_FRAGMENT("reduce/reduce.hpp") R"(
#define IS_SEARCH (OPERATION >= LARGEST_MAGNITUDE)

#if IS_SEARCH
#if IS_DOUBLE
typedef ulong rank;
#define BITS_OF(value) as_ulong(value)
#else
typedef uint rank;
#define BITS_OF(value) as_uint(value)
#endif
typedef struct {
  rank best;
  long index;
} tally;

// Ranks are in the order of the values, with NaN above all and 0 for no element.
INLINE rank rank_of(const scalar x) {
  if (IS_COMPLEX && OPERATION < LARGEST) {
    // Finite parts can overflow their sum. Then half of it ranks them, with 1 added to its exponent.
    rank size = BITS_OF(sum_of_parts(x));
    if (size >= BITS_OF((real)INFINITY)) {
      if (isnan(sum_of_parts(x))) return ~(rank)0;
      size = BITS_OF(sum_of_parts(x / 2)) + (BITS_OF((real)2) - BITS_OF((real)1));
    }
    return OPERATION == LARGEST_MAGNITUDE ? size + 1 : ~size - 1;
  }
  const real measure = OPERATION < LARGEST ? sum_of_parts(x) : real_part(x);
  const real value = OPERATION == SMALLEST_MAGNITUDE || OPERATION == SMALLEST ? -measure : measure;
  const rank sign = ~(~(rank)0 >> 1);
  return isnan(value) ? ~(rank)0 : value < 0 ? ~BITS_OF(value) : BITS_OF(value) | sign;
}

#define COPY_TALLY(to, from) ((to).best = (from).best, (to).index = (from).index)

INLINE void clear(tally* t) {
  t->best = 0;
  t->index = -1;
}

// A tally meets its elements in rising order, so the first keeps a tie.
INLINE void absorb(tally* t, const scalar x, const scalar y, const long index) {
  const rank found = rank_of(x);
  t->index = found > t->best ? index : t->index;
  t->best = max(found, t->best);
}

INLINE void join(tally* t, const tally* other) {
  const bool takes_other = other->best > t->best || (other->best == t->best && other->index < t->index);
  t->index = takes_other ? other->index : t->index;
  t->best = max(t->best, other->best);
}

#elif OPERATION == NORM
// Huge and tiny values are scaled by powers of two into sums of their own. Then no square overflows or
// underflows, and nor does a sum of 2^40 of them.
#if IS_DOUBLE
#define HUGE_FROM 0x1p480
#define HUGE_SCALE 0x1p-544
#define TINY_BELOW 0x1p-480
#define TINY_SCALE 0x1p600
#else
#define HUGE_FROM 0x1p40f
#define HUGE_SCALE 0x1p-88f
#define TINY_BELOW 0x1p-50f
#define TINY_SCALE 0x1p90f
#endif
typedef struct {
  real huge;
  real middle;
  real tiny;
} tally;

#define COPY_TALLY(to, from) ((to).huge = (from).huge, (to).middle = (from).middle, (to).tiny = (from).tiny)

INLINE void clear(tally* t) { t->huge = t->middle = t->tiny = 0; }

INLINE void absorb_part(tally* t, const real x) {
  const bool is_huge = fabs(x) >= HUGE_FROM;
  const bool is_tiny = fabs(x) < TINY_BELOW;
  const real huge = is_huge ? x * HUGE_SCALE : 0;
  const real tiny = is_tiny ? x * TINY_SCALE : 0;
  const real middle = is_huge || is_tiny ? 0 : x;
  t->huge = huge * huge + t->huge;
  t->middle = middle * middle + t->middle;
  t->tiny = tiny * tiny + t->tiny;
}

INLINE void absorb(tally* t, const scalar x, const scalar y, const long index) {
  absorb_part(t, real_part(x));
  if (IS_COMPLEX) absorb_part(t, imaginary_part(x));
}

INLINE void join(tally* t, const tally* other) {
  t->huge += other->huge;
  t->middle += other->middle;
  t->tiny += other->tiny;
}

INLINE real norm_of(const tally* t) {
  if (t->huge > 0) return sqrt(t->middle * HUGE_SCALE * HUGE_SCALE + t->huge) * (1 / HUGE_SCALE);
  if (t->middle != 0) return sqrt(t->tiny * (1 / TINY_SCALE) * (1 / TINY_SCALE) + t->middle);
  return sqrt(t->tiny) * (1 / TINY_SCALE);
}

#else
#if OPERATION == WIDE_DOT
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double tally;
#elif OPERATION == ABSOLUTE_SUM
typedef real tally;
#else
typedef scalar tally;
#endif

#define COPY_TALLY(to, from) ((to) = (from))

INLINE void clear(tally* t) { *t = 0; }
INLINE void join(tally* t, const tally* other) { *t += *other; }

INLINE void absorb(tally* t, const scalar x, const scalar y, const long index) {
#if OPERATION == DOT
  *t = multiply_add(x, y, *t);
#elif OPERATION == WIDE_DOT
  *t = (double)x * (double)y + *t;
#elif OPERATION == SUM
  *t += x;
#else
  *t += sum_of_parts(x);
#endif
}
#endif

// OpenCL C 1.2 has no pointer that takes both local and global memory.
#define JOIN_STORED(t, stored) \
  {                            \
    tally loaded;              \
    COPY_TALLY(loaded, stored); \
    join(t, &loaded);          \
  }
)"sv;

inline constexpr std::string_view reduce = GBLAS_FRAGMENT("reduce/reduce.hpp") R"(
INLINE void store_result(const reduce_job* job, const tally* t, __global const real* addends, __global void* result) {
  const long place = job->result_offset;
#if IS_SEARCH
  if (job->result_bytes == 4) {
    ((__global uint*)result)[place] = t->index;
  } else {
    ((__global long*)result)[place] = t->index;
  }
#elif OPERATION == WIDE_DOT
  if (job->result_bytes == 4) {
    ((__global float*)result)[place] = *t + read_coefficient(&job->addend, addends, 0);
  } else {
    ((__global double*)result)[place] = *t;
  }
#else
#if OPERATION == NORM
  typedef real answer;
  const answer value = norm_of(t);
#else
  typedef tally answer;
  const answer value = *t;
#endif
#if IS_NARROW(INPUT_FORMAT)
  if (job->result_bytes == sizeof(input_element)) {
    ((__global input_element*)result)[place] = input_narrow(value);
    return;
  }
#endif
  ((__global answer*)result)[place] = value;
#endif
}

#define READS_Y (OPERATION <= WIDE_DOT)
#define TALLIES (IS_SEARCH ? 1 : WIDTH)
#define AT(vector, index) (vector + (WIDTH == 1 ? (index) * job->vector.where.ld : (index)))

INLINE void absorb_cells(tally* t, const reduce_job* job, __global const input_element* x,
                         __global const input_element* y, const long first, const long end) {
  for (long index = first + get_local_id(0); index < end; index += GROUP_SIZE) {
    absorb(t, read_element(x, &job->x, index), READS_Y ? read_element(y, &job->y, index) : ZERO, index);
  }
}

// A lone work-item's stretch is long. Sums of sums keep each chain of roundings short.
#define SETTLES (GROUP_SIZE == 1 && !IS_SEARCH)
#define LEVELS 4
INLINE void settle(tally* from, tally* into) {
  EACH(e, TALLIES) {
    join(&into[e], &from[e]);
    clear(&from[e]);
  }
}

// The work-item's share of its group's stretch: `rounds` times LOADS chunks.
INLINE void tally_stretch(tally* total, const reduce_job* job, __global const input_element* x,
                          __global const input_element* y) {
  tally kept[TALLIES];
  EACH(e, TALLIES) clear(&kept[e]);
  if (get_group_id(0) == 0) absorb_cells(&kept[0], job, x, y, 0, job->head);

  const long stretch = job->rounds * (GROUP_SIZE * LOADS * WIDTH);
  const long chunks_end = job->size - (ulong)(job->size - job->head) % WIDTH;
  const long start = job->head + get_group_id(0) * stretch;
  const long end = min(start + stretch, chunks_end);
#if SETTLES
  tally settled[LEVELS][TALLIES];
  EACH(level, LEVELS) EACH(e, TALLIES) clear(&settled[level][e]);
  uint rounds = 0;
#endif
  for (long first = start + get_local_id(0) * WIDTH; first < end; first += GROUP_SIZE * LOADS * WIDTH) {
#if SETTLES
    if (++rounds % 8 == 0) {
      settle(kept, settled[0]);
      EACH(level, LEVELS - 1) if (rounds % (128 << 4 * level) == 0) settle(settled[level], settled[level + 1]);
    }
#endif
    const int cells_left = min(end - first, (long)(GROUP_SIZE * LOADS * WIDTH));
    chunk from_x[LOADS], from_y[LOADS];
    EACH(load, LOADS) {
      const int place = load * GROUP_SIZE * WIDTH;
      load_chunk(from_x[load], AT(x, first + place), place < cells_left);
      load_chunk(from_y[load], AT(y, first + place), READS_Y && place < cells_left);
    }
    EACH(load, LOADS) {
      const int place = load * GROUP_SIZE * WIDTH;
      if (IS_SEARCH && place >= cells_left) break;  // Zeros change no sum.
      EACH(e, WIDTH) {
        absorb(&kept[e % TALLIES], value_of(from_x[load][e], job->x.is_conjugated),
               value_of(from_y[load][e], job->y.is_conjugated), first + place + e);
      }
    }
  }

#if SETTLES
  EACH(level, LEVELS) settle(settled[level], kept);
#endif
  if (get_group_id(0) == 0) absorb_cells(&kept[0], job, x, y, chunks_end, job->size);
  UNROLL for (int half_count = TALLIES / 2; half_count > 0; half_count /= 2) {
    EACH(e, TALLIES / 2) if (e < half_count) join(&kept[e], &kept[e + half_count]);
  }
  COPY_TALLY(*total, kept[0]);
}

// A launch of one group stores the result. A wider one leaves a tally for each group. The order is fixed.
KERNEL(GROUP_SIZE) reduce(const reduce_job job, __global const input_element* restrict x,
                          __global const input_element* restrict y, __global const real* addends,
                          __global tally* partials, __global void* result) {
  const int id = get_local_id(0);
  if (!IS_PRESENT(GROUP_SIZE)) return;
  tally mine;
  clear(&mine);
  if (job.partials > 0) {
#if SETTLES
    for (int distance = 1; distance < job.partials; distance *= 2) {
      for (int low = 0; low + distance < job.partials; low += 2 * distance) {
        COPY_TALLY(mine, partials[low]);
        JOIN_STORED(&mine, partials[low + distance]);
        COPY_TALLY(partials[low], mine);
      }
    }
    COPY_TALLY(mine, partials[0]);
#else
    _Pragma("unroll 4") for (int partial = id; partial < job.partials; partial += GROUP_SIZE) {
      JOIN_STORED(&mine, partials[partial]);
    }
#endif
  } else {
    tally_stretch(&mine, &job, x + job.x.where.offset, y + job.y.where.offset);
  }

#if GROUP_SIZE > 1
  // Fewer barriers than halving would take, for short vectors' sake.
  __local tally shared[GROUP_SIZE];
  COPY_TALLY(shared[id], mine);
  barrier(CLK_LOCAL_MEM_FENCE);
#define TEAMS MIN(GROUP_SIZE, 16)
  if (id < TEAMS) {
    EACH(other, GROUP_SIZE / TEAMS - 1) JOIN_STORED(&mine, shared[id + (other + 1) * TEAMS]);
    COPY_TALLY(shared[id], mine);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id > 0) return;
  EACH(other, TEAMS - 1) JOIN_STORED(&mine, shared[other + 1]);
#endif
  if (get_num_groups(0) == 1) {
    store_result(&job, &mine, addends, result);
  } else {
    COPY_TALLY(partials[get_group_id(0)], mine);
  }
}
)"sv;

inline constexpr fragment reduce_code[]{
    streaming_prelude, shared<reduction>, shared<reduce_job>, chunks, tallies, reduce};
inline constexpr kernel<reduce_key> reduce_kernel{"reduce", reduce_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
