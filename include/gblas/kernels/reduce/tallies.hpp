#pragma once

#include "gblas/kernels/common/streaming.hpp"
#include "gblas/kernels/reduce/operations.hpp"

namespace gblas::detail {

/// A stored tally.
GBLAS_SHARED_ENUM(reduce_constant, tally_words = 3);

/// Aligned chunks start `skew` elements before the first. With `partials` the launch joins that many tallies
/// of an earlier one.
GBLAS_SHARED_STRUCT(reduce_job, {
  vector_argument x{};
  vector_argument y{};
  coefficient_argument addend{};
  i64 size = 0;
  i64 rounds = 0;
  i64 result_offset = 0;
  i32 result_bytes = 0;
  i32 operation = 0;
  i32 is_aligned = 0;
  i32 skew = 0;
  i64 partials = 0;
});

namespace kernels {

/// What each reduction keeps of the elements that it has seen, and how two such tallies join. With IS_WIDE,
/// floats are summed in double.
inline constexpr std::string_view tallies = GBLAS_FRAGMENT("reduce/tallies.hpp") R"(
#if IS_DOUBLE
typedef ulong rank;
#define BITS_OF(value) as_ulong(value)
#else
typedef uint rank;
#define BITS_OF(value) as_uint(value)
#endif

#if IS_WIDE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double total;
#define WORD_OF_TOTAL(value) as_ulong(value)
#define TOTAL_OF_WORD(word) as_double(word)
#else
typedef real total;
#define WORD_OF_TOTAL(value) BITS_OF(value)
#define TOTAL_OF_WORD(word) REAL_FROM_BITS(word)
#endif

// A search keeps its best element. The others keep sums: a number's parts, or squares of three ranges.
typedef struct {
  total sums[TALLY_WORDS];
  rank best;
  long index;
} tally;

INLINE bool searches(const int operation) { return operation >= LARGEST_MAGNITUDE; }
INLINE bool reads_y(const int operation) { return operation <= WIDE_DOT; }

INLINE void clear(tally* t) {
  EACH(part, TALLY_WORDS) t->sums[part] = 0;
  t->best = 0;
  t->index = -1;
}

// Ranks are in the order of the values, with NaN above all and 0 for no element.
INLINE rank rank_of(const int operation, const scalar x) {
  const rank sign = ~(~(rank)0 >> 1);
  const bool wants_least = operation == SMALLEST_MAGNITUDE || operation == SMALLEST;
  if (IS_COMPLEX) {
    // Finite parts can overflow their sum. Then half of it ranks them, with 1 added to its exponent.
    const real size = sum_of_parts(x);
    const rank bits = isinf(size) ? BITS_OF(sum_of_parts(x / 2)) + (BITS_OF((real)2) - BITS_OF((real)1)) : BITS_OF(size);
    return isnan(size) ? ~(rank)0 : wants_least ? ~bits - 1 : bits + 1;
  }
  const rank measure = BITS_OF(real_part(x)) & (operation < LARGEST ? ~sign : ~(rank)0);
  const rank bits = measure ^ (wants_least ? sign : 0);
  return isnan(real_part(x)) ? ~(rank)0 : bits > sign ? ~bits : bits | sign;
}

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
enum { MIDDLE_SQUARES, HUGE_SQUARES, TINY_SQUARES };

INLINE void absorb_square(tally* t, const real x) {
#if INPUT_FORMAT == F16
  // No half is huge or tiny.
  t->sums[MIDDLE_SQUARES] = x * x + t->sums[MIDDLE_SQUARES];
#else
  const bool is_huge = fabs(x) >= HUGE_FROM;
  const bool is_tiny = fabs(x) < TINY_BELOW;
  const real huge = is_huge ? x * HUGE_SCALE : 0;
  const real tiny = is_tiny ? x * TINY_SCALE : 0;
  const real middle = is_huge || is_tiny ? 0 : x;
  t->sums[HUGE_SQUARES] = huge * huge + t->sums[HUGE_SQUARES];
  t->sums[MIDDLE_SQUARES] = middle * middle + t->sums[MIDDLE_SQUARES];
  t->sums[TINY_SQUARES] = tiny * tiny + t->sums[TINY_SQUARES];
#endif
}

INLINE real norm_of(const tally* t) {
  const real huge = t->sums[HUGE_SQUARES];
  const real middle = t->sums[MIDDLE_SQUARES];
  const real tiny = t->sums[TINY_SQUARES];
  const real squares = huge > 0      ? middle * HUGE_SCALE * HUGE_SCALE + huge
                       : middle != 0 ? tiny * (1 / TINY_SCALE) * (1 / TINY_SCALE) + middle
                                     : tiny;
  return sqrt(squares) * (huge > 0 ? 1 / HUGE_SCALE : middle != 0 ? 1 : 1 / TINY_SCALE);
}

// A search must meet its elements in rising order, so that the first keeps a tie.
INLINE void absorb(const int operation, tally* t, const scalar x, const scalar y, const long index) {
  if (IS_WIDE) {
    t->sums[0] = (total)real_part(x) * (total)real_part(y) + t->sums[0];
  } else if (searches(operation)) {
    const rank found = rank_of(operation, x);
    t->index = found > t->best ? index : t->index;
    t->best = max(found, t->best);
  } else if (operation == NORM) {
    absorb_square(t, real_part(x));
    if (IS_COMPLEX) absorb_square(t, imaginary_part(x));
  } else if (operation == ABSOLUTE_SUM) {
    t->sums[0] += sum_of_parts(x);
  } else {
    const scalar before = make_scalar(t->sums[0], t->sums[1]);
    const scalar after = operation == DOT ? multiply_add(x, y, before) : before + x;
    t->sums[0] = real_part(after);
    t->sums[1] = imaginary_part(after);
  }
}

INLINE int sums_of(const int operation) { return operation == NORM ? TALLY_WORDS : PARTS; }

INLINE void join(const int operation, tally* t, const tally* other) {
  if (searches(operation)) {
    const bool takes_other = other->best > t->best || (other->best == t->best && other->index < t->index);
    t->index = takes_other ? other->index : t->index;
    t->best = max(t->best, other->best);
  } else {
    EACH(part, TALLY_WORDS) if (part < sums_of(operation)) t->sums[part] += other->sums[part];
  }
}

INLINE ulong word_of(const int operation, const tally* t, const int place) {
  return !searches(operation) ? WORD_OF_TOTAL(t->sums[place]) : place == 0 ? t->best : t->index;
}

INLINE void join_words(const int operation, tally* t, const ulong first, const ulong second, const ulong third) {
  const tally other = {{TOTAL_OF_WORD(first), TOTAL_OF_WORD(second), TOTAL_OF_WORD(third)}, first, second};
  join(operation, t, &other);
}

// A stored tally's words lie `pitch` apart. OpenCL C 1.2 has no pointer that takes both local and global memory.
#define STORE_TALLY(operation, t, words, pitch) EACH(word, TALLY_WORDS)(words)[word * (pitch)] = word_of(operation, t, word)
#define JOIN_STORED(operation, t, words, pitch) join_words(operation, t, (words)[0], (words)[pitch], (words)[2 * (pitch)])

INLINE void store_result(const int operation, const reduce_job* job, const tally* t, __global const real* addends,
                         __global void* result, const long place) {
  const real value = operation == NORM ? norm_of(t) : (real)t->sums[0];
  if (searches(operation) && job->result_bytes == 4) {
    ((__global uint*)result)[place] = t->index;
  } else if (searches(operation)) {
    ((__global long*)result)[place] = t->index;
  } else if (IS_WIDE && job->result_bytes == 4) {
    ((__global float*)result)[place] = t->sums[0] + real_part(read_coefficient(&job->addend, addends, 0));
  } else if (IS_WIDE) {
    ((__global total*)result)[place] = t->sums[0];
  } else if (job->result_bytes == sizeof(input_element)) {
    ((__global input_element*)result)[place] = input_narrow(make_scalar(value, t->sums[1]));
  } else {
    ((__global real*)result)[place] = value;
  }
}

#define REDUCE_PARAMETERS                                                                                       \
  const reduce_job job, __global const input_element* restrict x, __global const input_element* restrict y, \
      __global const real* addends, __global ulong* partials, __global void* result, __global uint* counter
)"sv;

inline constexpr fragment reduce_prelude[]{streaming_prelude,       vector_cells,       shared<reduction>,
                                           shared<reduce_constant>, shared<reduce_job>, tallies};

}  // namespace kernels
}  // namespace gblas::detail
