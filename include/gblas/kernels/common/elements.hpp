#pragma once

#include "gblas/core/element.hpp"
#include "gblas/kernels/common/kernel.hpp"

namespace gblas::detail {

/// Where the items of a matrix operand lie. `list` is the place of their shifts in the call's lists, or -1.
GBLAS_SHARED_STRUCT(placement, {
  i64 offset = 0;
  i64 ld = 0;
  i64 step = 0;
  i64 list = -1;
});

/// Divides numbers below 2^31 by a product and a shift.
GBLAS_SHARED_STRUCT(divisor, {
  u32 value = 0;
  u32 shift = 0;
  u32 magic = 0;
});

GBLAS_SHARED_ENUM(coefficient_flag, in_buffer = 1, real_only = 2, conjugated = 4, negated = 8);

/// An alpha or a beta. Offset and step count real numbers, not elements.
GBLAS_SHARED_STRUCT(coefficient_argument, {
  i64 real_bits = 0;
  i64 imaginary_bits = 0;
  i64 offset = 0;
  i64 step = 0;
  i64 flags = 0;
});

/// `flag` as a bit of an argument, if it is wanted.
template <class Flag>
constexpr u32 bit_if(bool is_wanted, Flag flag) {
  return is_wanted ? static_cast<u32>(flag) : 0;
}

namespace kernels {

inline constexpr std::string_view integers = R"(
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
)"sv;

inline constexpr std::string_view basics = GBLAS_FRAGMENT("common/elements.hpp") R"(
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define EACH(i, count) UNROLL for (int i = 0; i < (count); ++i)
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#ifdef REQUIRED_SUB_GROUP_SIZE
#define SUB_GROUP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(REQUIRED_SUB_GROUP_SIZE)))
#else
#define SUB_GROUP_ATTRIBUTE
#endif
#define KERNEL(group_size) __kernel SUB_GROUP_ATTRIBUTE __attribute__((reqd_work_group_size(group_size, 1, 1))) void

// True, but compilers do not know it. A kernel whose groups may have one work-item does all its work under this
// condition: else PoCL 7 adds barriers to its loops, and runs what comes before them twice.
#define IS_PRESENT(group_size) ((group_size) > 1 || get_local_id(0) == 0)

// For numbers below 2^31.
INLINE uint divided(const uint number, const divisor* by) { return mul_hi(2 * number, by->magic) >> by->shift; }

INLINE long item_offset(const placement* where, __global const long* lists, const long item) {
  return where->offset + (where->list < 0 ? item * where->step : lists[where->list + item]);
}
)"sv;

/// For the rows of core/element.hpp's table.
inline constexpr std::string_view byte_rounding = GBLAS_FRAGMENT("common/elements.hpp") R"(
// To nearest, ties to even. `overflow` is the code after the largest number's.
INLINE uchar rounded_to_8_bits(const float value, const int fraction_bits, const uint overflow) {
  const uint bias = (1 << 6 - fraction_bits) - 1;
  const uint size = as_uint(value) & 0x7FFFFFFF;
  const uint dropped = 23 - fraction_bits;
  const uint normal = (size + (1 << dropped - 1) - 1 + (size >> dropped & 1) >> dropped) - (127 - bias << fraction_bits);
  // The last bit of this sum is worth the least subnormal.
  const uint subnormal = as_uint(as_float(size) + as_float(128 - bias + dropped << 23)) & 0xFF;
  const uint code = size > 0x7F800000 ? overflow | 2 : size < 128 - bias << 23 ? subnormal : MIN(normal, overflow);
  return as_uint(value) >> 31 << 7 | code;
}
)"sv;

/// What that table says of the formats. For those of 16 bits: IS_NARROW(), widen_from() and narrow_to(). For
/// the byte elements': IS_BYTE(), widen_byte() and narrow_to_byte(). For both: SUM_FORMAT_OF().
inline std::string describe_formats(std::string_view /*nothing*/) {
  std::string code, sums;
  for (const int bytes : {2, 1}) {
    std::string is_one, widen, narrow;
    for (std::size_t number = 0; number < all_format_count; ++number) {
      const format_facts& format = format_table[number];
      if (format.bytes != bytes || format.widen.empty()) continue;
      is_one += text("(format) == ", number, " || ");
      sums += text("(format) == ", number, " ? ", static_cast<int>(format.sums), " : ");
      widen += text("  if (format == ", number, ") { ", format.widen, " }\n");
      narrow += text("  if (format == ", number, ") { ", format.narrow, " }\n");
    }
    code += text("\n#define ", bytes == 2 ? "IS_NARROW" : "IS_BYTE", "(format) (", is_one, "0)\n");
    code += text(bytes == 2 ? "INLINE float widen_from(const int format, const ushort bits) {\n"
                            : "INLINE float widen_byte(const int format, const uchar bits) {\n",
                 widen, "  return 0;\n}\n");
    code += text(bytes == 2 ? "INLINE ushort narrow_to" : "INLINE uchar narrow_to_byte",
                 "(const int format, const float value) {\n", narrow, "  return 0;\n}\n");
  }
  return code + text("#define SUM_FORMAT_OF(format) (", sums, "(format))\n");
}

/// Arithmetic in SUM_FORMAT.
inline constexpr std::string_view arithmetic = GBLAS_FRAGMENT("common/elements.hpp") R"(
#define IS_DOUBLE (SUM_FORMAT == F64 || SUM_FORMAT == C64)
#define IS_COMPLEX (SUM_FORMAT == C32 || SUM_FORMAT == C64)
#define PARTS (IS_COMPLEX ? 2 : 1)

// A run is 16 bytes of scalars: the unit of every vector access.
#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL_NAME double
#define REAL_CONSTANT(name) name
#define REAL_FROM_BITS(bits) as_double(bits)
#define RUN (2 / PARTS)
typedef double2 run;
#elif SUM_FORMAT == S32
// Without a sign, so that a sum may wrap.
#define REAL_NAME uint
#define REAL_FROM_BITS(bits) (uint)(bits)
#define RUN 4
typedef uint4 run;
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
#define STORED_FORMAT INPUT_FORMAT
#define STORED(name) input_##name
)"sv;

inline constexpr std::string_view for_output = R"(
#define STORED_FORMAT OUTPUT_FORMAT
#define STORED(name) output_##name
)"sv;

/// Between elements in memory and scalars. Follows for_input, for_output or the like.
inline constexpr std::string_view storage = GBLAS_FRAGMENT("common/elements.hpp") R"(
#if STORED_FORMAT >= F16 && STORED_FORMAT != S32
#if IS_NARROW(STORED_FORMAT)
typedef ushort STORED(element);
typedef ushort4 STORED(run);
INLINE float STORED(widen)(const ushort bits) { return widen_from(STORED_FORMAT, bits); }
INLINE ushort STORED(narrow)(const float value) { return narrow_to(STORED_FORMAT, value); }
#else
typedef uchar STORED(element);
typedef uchar4 STORED(run);
INLINE scalar STORED(widen)(const uchar bits) { return SUM_FORMAT == S32 ? (scalar)(char)bits : (scalar)widen_byte(STORED_FORMAT, bits); }
INLINE uchar STORED(narrow)(const scalar value) { return STORED_FORMAT == RESIDUE ? (uchar)value : narrow_to_byte(STORED_FORMAT, value); }
#endif

INLINE run STORED(widen_run)(const STORED(run) bits) {
  return (run)(STORED(widen)(bits.x), STORED(widen)(bits.y), STORED(widen)(bits.z), STORED(widen)(bits.w));
}
INLINE STORED(run) STORED(narrow_run)(const run v) {
  return (STORED(run))(STORED(narrow)(v.x), STORED(narrow)(v.y), STORED(narrow)(v.z), STORED(narrow)(v.w));
}
#else
typedef scalar STORED(element);
typedef run STORED(run);
INLINE scalar STORED(widen)(const scalar value) { return value; }
INLINE scalar STORED(narrow)(const scalar value) { return value; }
INLINE run STORED(widen_run)(const run values) { return values; }
INLINE run STORED(narrow_run)(const run values) { return values; }
#endif

#undef STORED_FORMAT
#undef STORED
)"sv;

/// alpha and beta.
inline constexpr std::string_view coefficients = GBLAS_FRAGMENT("common/elements.hpp") R"(
INLINE scalar read_coefficient(const coefficient_argument* c, __global const real* buffer, const long item) {
  if (!(c->flags & IN_BUFFER)) return make_scalar(REAL_FROM_BITS(c->real_bits), REAL_FROM_BITS(c->imaginary_bits));
  __global const real* cell = buffer + c->offset + item * c->step;
  const real imaginary = IS_COMPLEX && !(c->flags & REAL_ONLY) ? cell[1] : 0;
  const scalar value = conjugate_if(c->flags & CONJUGATED, make_scalar(cell[0], imaginary));
  return c->flags & NEGATED ? -value : value;
}
)"sv;

/// What every program starts with.
inline constexpr fragment prelude[]{integers, shared<element_format>, shared<placement>,     shared<divisor>,
                                    basics,   byte_rounding,          {"", describe_formats}};

/// Follows the prelude, and needs SUM_FORMAT.
inline constexpr fragment scalar_basics[]{arithmetic, shared<coefficient_flag>, shared<coefficient_argument>,
                                          coefficients};

}  // namespace kernels
}  // namespace gblas::detail
