#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

inline constexpr std::string_view basics = GBLAS_FRAGMENT("common/elements.hpp") R"(
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define EACH(i, count) UNROLL for (int i = 0; i < (count); ++i)
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KERNEL(group_size) __kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void

// True, but compilers do not know it. A kernel whose groups may have one work-item does all its work under this
// condition: else PoCL 7 adds barriers to its loops, and runs what comes before them twice.
#define IS_PRESENT(group_size) ((group_size) > 1 || get_local_id(0) == 0)

// Where the items of a matrix operand lie. `list` is the place of their shifts in the call's lists, or -1.
typedef struct {
  long offset;
  long ld;
  long step;
  long list;
} placement;

typedef struct {
  uint value;
  uint shift;
  uint magic;
} divisor;

// For numbers below 2^31.
INLINE uint divided(const uint number, const divisor* by) { return mul_hi(2 * number, by->magic) >> by->shift; }

INLINE long item_offset(const placement* where, __global const long* lists, const long item) {
  return where->offset + (where->list < 0 ? item * where->step : lists[where->list + item]);
}
)"sv;

/// Arithmetic in the compute type of INPUT_TYPE.
inline constexpr std::string_view arithmetic = GBLAS_FRAGMENT("common/elements.hpp") R"(
#define F32 0
#define F64 1
#define C32 2
#define C64 3
#define F16 4
#define BF16 5

#define IS_DOUBLE (INPUT_TYPE == F64 || INPUT_TYPE == C64)
#define IS_COMPLEX (INPUT_TYPE == C32 || INPUT_TYPE == C64)
#define PARTS (IS_COMPLEX ? 2 : 1)

// A run is 16 bytes of scalars: the unit of every vector access.
#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL_NAME double
#define REAL_CONSTANT(name) name
#define REAL_FROM_BITS(bits) as_double(bits)
#define RUN (2 / PARTS)
typedef double2 run;
#else
#define REAL_NAME float
#define REAL_CONSTANT(name) name##_F
#define REAL_FROM_BITS(bits) as_float((uint)(bits))
#define RUN (4 / PARTS)
typedef float4 run;
#endif
typedef REAL_NAME real;

#if IS_COMPLEX
typedef JOIN(REAL_NAME, 2) scalar;
INLINE scalar make_scalar(const real x, const real y) { return (scalar)(x, y); }
INLINE bool equals(const scalar z, const real x) { return z.x == x && z.y == 0; }
INLINE scalar conjugate_if(const bool wanted, const scalar z) { return (scalar)(z.x, wanted ? -z.y : z.y); }
INLINE scalar multiply(const scalar a, const scalar b) {
  return (scalar)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
// Each statement contracts to one instruction where the device has a fused one; fma() is emulated elsewhere.
INLINE scalar multiply_add(const scalar a, const scalar b, const scalar sum) {
  const real x = a.x * b.x + sum.x;
  const real y = a.x * b.y + sum.y;
  return (scalar)(-a.y * b.y + x, a.y * b.x + y);
}
#else
typedef real scalar;
INLINE scalar make_scalar(const real x, const real y) { return x; }
INLINE bool equals(const scalar z, const real x) { return z == x; }
INLINE scalar conjugate_if(const bool wanted, const scalar z) { return z; }
INLINE scalar multiply(const scalar a, const scalar b) { return a * b; }
INLINE scalar multiply_add(const scalar a, const scalar b, const scalar sum) { return a * b + sum; }
#endif

INLINE void split_run(const run whole, scalar* values) {
#if RUN == 4
  values[0] = whole.x;
  values[1] = whole.y;
  values[2] = whole.z;
  values[3] = whole.w;
#elif RUN == 2
  values[0] = whole.lo;
  values[1] = whole.hi;
#else
  values[0] = whole;
#endif
}

INLINE run join_run(const scalar* values) {
#if RUN == 4
  return (run)(values[0], values[1], values[2], values[3]);
#elif RUN == 2
  return (run)(values[0], values[1]);
#else
  return values[0];
#endif
}
)"sv;

inline constexpr std::string_view for_input = R"(
#define STORED_TYPE INPUT_TYPE
#define STORED(name) input_##name
)"sv;

inline constexpr std::string_view for_output = R"(
#define STORED_TYPE OUTPUT_TYPE
#define STORED(name) output_##name
)"sv;

inline constexpr std::string_view for_bias = R"(
#define STORED_TYPE BIAS_TYPE
#define STORED(name) bias_##name
)"sv;

/// Between elements in memory and scalars. Follows for_input, for_output or for_bias.
inline constexpr std::string_view storage = GBLAS_FRAGMENT("common/elements.hpp") R"(
#if STORED_TYPE == F16 || STORED_TYPE == BF16
typedef ushort STORED(element);
typedef ushort4 STORED(run);

#if STORED_TYPE == F16
INLINE float STORED(widen)(const ushort bits) { return vload_half(0, (const half*)&bits); }
INLINE ushort STORED(narrow)(const float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
#else
INLINE float STORED(widen)(const ushort bits) { return as_float((uint)bits << 16); }
INLINE ushort STORED(narrow)(const float value) {
  const uint bits = as_uint(value);
  const uint nearest_even = bits + 0x7FFF + (bits >> 16 & 1);
  return isnan(value) ? 0x7FC0 : nearest_even >> 16;
}
#endif

INLINE run STORED(widen_run)(const ushort4 bits) {
  return (run)(STORED(widen)(bits.x), STORED(widen)(bits.y), STORED(widen)(bits.z), STORED(widen)(bits.w));
}
INLINE ushort4 STORED(narrow_run)(const run v) {
  return (ushort4)(STORED(narrow)(v.x), STORED(narrow)(v.y), STORED(narrow)(v.z), STORED(narrow)(v.w));
}
#else
typedef scalar STORED(element);
typedef run STORED(run);
INLINE scalar STORED(widen)(const scalar value) { return value; }
INLINE scalar STORED(narrow)(const scalar value) { return value; }
INLINE run STORED(widen_run)(const run values) { return values; }
INLINE run STORED(narrow_run)(const run values) { return values; }
#endif

#undef STORED_TYPE
#undef STORED
)"sv;

/// alpha and beta. The fields mirror coefficient_argument in drivers/common/arguments.hpp.
inline constexpr std::string_view coefficients = GBLAS_FRAGMENT("common/elements.hpp") R"(
#define IN_BUFFER 1
#define REAL_ONLY 2
#define CONJUGATED 4
#define NEGATED 8

typedef struct {
  long real_bits;
  long imaginary_bits;
  long offset;
  long step;
  long flags;
} coefficient;

INLINE scalar read_coefficient(const coefficient* c, __global const real* buffer, const long item) {
  if (!(c->flags & IN_BUFFER)) return make_scalar(REAL_FROM_BITS(c->real_bits), REAL_FROM_BITS(c->imaginary_bits));
  __global const real* cell = buffer + c->offset + item * c->step;
  const real imaginary = IS_COMPLEX && !(c->flags & REAL_ONLY) ? cell[1] : 0;
  const scalar value = conjugate_if(c->flags & CONJUGATED, make_scalar(cell[0], imaginary));
  return c->flags & NEGATED ? -value : value;
}
)"sv;

}  // namespace gblas::detail::kernels
