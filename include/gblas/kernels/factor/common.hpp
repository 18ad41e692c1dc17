#pragma once

#include "gblas/kernels/common/streaming.hpp"

// What the factorisations' kernels share.

namespace gblas::detail {

/// The user's pivots or statuses. `where.ld` is the stride, and `bytes` is 4 or 8, or 0 if there are none.
GBLAS_SHARED_STRUCT(index_argument, {
  placement where{};
  i64 bytes = 0;
});

/// A panel whose first cell is (`first`, `first`) of each of `items` matrices. `groups` share each item.
GBLAS_SHARED_STRUCT(panel_job, {
  strided_argument a{};
  index_argument pivots{};
  vector_argument tau{};
  index_argument statuses{};
  i64 rows = 0;
  i64 columns = 0;
  i64 first = 0;
  i64 first_item = 0;
  i64 items = 0;
  i64 groups = 1;
  /// The rest is for panels that stay in memory.
  i64 rows_per_group = 0;
  i32 first_turn = 0;
  i32 last_turn = 0;
});

namespace kernels {

inline constexpr std::string_view factor_basics = GBLAS_FRAGMENT("factor/common.hpp") R"(
#define ROLLED _Pragma("unroll 1")
#define ALIGNED __attribute__((aligned(16)))
#define NO_FAILURE -1
// A kernel stores its cells by steps that it reads back from local memory. Else compilers would keep each cell's address
// in registers from its load on.
#define KEEP_STEPS if (get_local_id(0) == 0) kept_steps = steps

INLINE long index_cell(const index_argument* x, __global const long* lists, const long item, const long place) {
  return item_offset(&x->where, lists, item) + place * x->where.ld;
}

INLINE long read_index(const index_argument* x, __global const int* cells, const long cell) {
  return x->bytes == 4 ? cells[cell] : ((__global const long*)cells)[cell];
}

INLINE void write_index(const index_argument* x, __global int* cells, const long cell, const long value) {
  if (x->bytes == 4) cells[cell] = value;
  if (x->bytes == 8) ((__global long*)cells)[cell] = value;
}

// A pivot outside the matrix swaps nothing.
INLINE long pivot_at(const index_argument* x, const long rows, __global const int* pivots, __global const long* lists,
                     const long item, const long row) {
  const long pivot = read_index(x, pivots, index_cell(x, lists, item, row));
  return (pivot >= 0) & (pivot < rows) ? pivot : row;
}

// An item's status is the first column that failed. The launch that starts at column 0 also clears it.
INLINE void report(const index_argument* x, __global int* statuses, const long item, const long first, const int failure) {
  if (x->bytes == 0 || (first > 0 && failure == NO_FAILURE)) return;
  const long cell = x->where.offset + item * x->where.ld;
  if (first == 0 || read_index(x, statuses, cell) == NO_FAILURE) {
    write_index(x, statuses, cell, failure == NO_FAILURE ? NO_FAILURE : first + failure);
  }
}

INLINE real squared_length(const scalar z) { return real_part(multiply(z, conjugate_if(true, z))); }

// The bits of magnitudes are in their order, with NaN as the largest.
#if IS_DOUBLE
#define SMALLEST_NORMAL DBL_MIN
typedef ulong magnitude_bits;
INLINE ulong bits_of(const real magnitude) { return as_ulong(magnitude); }
INLINE uint upper_word(const ulong bits) { return bits >> 32; }
#else
#define SMALLEST_NORMAL FLT_MIN
typedef uint magnitude_bits;
INLINE uint bits_of(const real magnitude) { return as_uint(magnitude); }
INLINE uint upper_word(const uint bits) { return bits; }
#endif

// Of a z whose larger part is normal.
INLINE scalar reciprocal(const scalar z) {
#if IS_COMPLEX
  const bool is_flat = fabs(z.x) >= fabs(z.y);
  const real large = is_flat ? z.x : z.y;
  const real ratio = (is_flat ? z.y : z.x) / large;
  const real size = 1 / large / (1 + ratio * ratio);
  return is_flat ? make_scalar(size, -ratio * size) : make_scalar(ratio * size, -size);
#else
  return 1 / z;
#endif
}
)"sv;

/// Gaussian elimination's division by a pivot.
inline constexpr std::string_view elimination = GBLAS_FRAGMENT("factor/common.hpp") R"(
// A subnormal pivot has no reciprocal, so it and its column are first made larger. Below a pivot of 0, all is 0.
INLINE real boost_for(const scalar pivot) { return largest_part(pivot) < SMALLEST_NORMAL ? 0x1p60f : 1; }
INLINE scalar inverse_of_pivot(const scalar boosted) { return reciprocal(equals(boosted, 0) ? ONE : boosted); }
)"sv;

/// LAPACK's H = I - tau v v^H, which takes a column (alpha, x) to (beta, 0) under H^H.
inline constexpr std::string_view householder = GBLAS_FRAGMENT("factor/common.hpp") R"(
// A level is the upper word of a magnitude. Dividing by its power of two keeps squares in range.
#if IS_DOUBLE
INLINE int exponent_at(const uint level) { return clamp((int)(level >> 20 & 2047), 1, 2045); }
INLINE real power_at(const uint level) { return as_double((ulong)exponent_at(level) << 52); }
INLINE real inverse_power_at(const uint level) { return as_double((ulong)(2046 - exponent_at(level)) << 52); }
#else
INLINE int exponent_at(const uint level) { return clamp((int)(level >> 23 & 255), 1, 253); }
INLINE real power_at(const uint level) { return as_float(exponent_at(level) << 23); }
INLINE real inverse_power_at(const uint level) { return as_float(254 - exponent_at(level) << 23); }
#endif
INLINE uint level_of(const scalar z) { return upper_word(bits_of(largest_part(z))); }

// v is (1, x * scale * inverse).
typedef struct {
  scalar tau;
  scalar inverse;
  real beta;
  real scale;
  real rescale;
} reflector;

// `squares` is the sum of those of x, each over the power at `level`.
INLINE void find_reflector(reflector* h, const scalar alpha, const real squares, const uint level) {
  const uint joint_level = max(level, level_of(alpha));
  h->scale = inverse_power_at(joint_level);
  h->rescale = h->scale * power_at(level);
  const scalar top = alpha * h->scale;
  const real beta = -copysign(sqrt(squared_length(top) + squares * h->rescale * h->rescale), real_part(top));
  const bool is_identity = (squares == 0) & (imaginary_part(alpha) == 0);
  const scalar gap = make_scalar(beta, 0) - top;
  h->tau = is_identity ? ZERO : gap / beta;
  h->inverse = is_identity ? ZERO : -reciprocal(gap);
  h->beta = is_identity ? real_part(alpha) : beta * power_at(joint_level);
}

INLINE scalar element_of_v(const reflector* h, const scalar x) { return multiply(x * h->scale, h->inverse); }

// How much of v another column loses, from its top element and its product with x over the power at x's level.
INLINE scalar share_of_v(const reflector* h, const scalar top, const scalar product) {
  return multiply(conjugate_if(true, h->tau), multiply_add(conjugate_if(true, h->inverse), product * h->rescale, top));
}
)"sv;

inline constexpr fragment factor_prelude[]{streaming_prelude, shared<strided_argument>,
                                           shared<index_argument>, shared<panel_job>, factor_basics};

}  // namespace kernels
}  // namespace gblas::detail
