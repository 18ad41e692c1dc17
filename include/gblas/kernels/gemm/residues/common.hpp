#pragma once

// math::split by the Chinese remainder theorem: the second scheme of Ozaki, Uchino and Imamura (arXiv
// 2504.08009). Each line of A and of B is scaled by a power of two and rounded to integers. Their residues
// modulo some coprime numbers are int8 matrices, the planes, whose products determine the exact sums.

#include "gblas/kernels/gemm/work.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(residue_constant, most_moduli = 22,
                  /// A work-item of the splitter takes so many steps of a line, and so many share the line.
                  residue_steps = 8, residue_lanes = 8,
                  /// Likewise in the scan.
                  scan_lanes = 16,
                  /// The blocks of 2 x 2 sums that the guard samples.
                  probes = 128,
                  /// Of a `guard`, and of the part that must start as zeros.
                  guard_bytes = 8192, cleared_guard_bytes = 72);

GBLAS_SHARED_STRUCT(residue_key, {
  element_format sum_format{};
  int group_size = 0;
  /// It may use PTX's products of bytes.
  int has_byte_products = 0;
});

/// A's rows or B's columns.
GBLAS_SHARED_STRUCT(factor_lines, {
  placement where{};
  /// Of each item.
  i64 count = 0;
  i64 line_step = 0;
  i64 k_step = 0;
  /// Where their norms start in scratch, in ints.
  i64 norms = 0;
  u32 side = 0;
  u32 is_conjugated = 0;
});

namespace kernels {

/// Follows scalar_basics.
inline constexpr std::string_view residue_basics = GBLAS_FRAGMENT("gemm/residues/common.hpp") R"(
// Exponents are biased, as they are stored. Logarithms count sixteenths of a bit.
#define EXPONENT_BIAS (IS_DOUBLE ? 1023 : 127)
#define FRACTION_BITS (IS_DOUBLE ? 52 : 23)

// The splitter takes an integer as words of bytes with signs. The low words hold what random numbers need, and one more
// counts multiples of 2^HIGH_SHIFT.
#define LOW_WORDS (IS_DOUBLE ? 2 : 1)
#define HIGH_SHIFT (IS_DOUBLE ? 48 : 16)
#define MOST_BITS (HIGH_SHIFT + 30)

// A sum is rebuilt in limbs of 16 bits. The few hold what random numbers need.
#define FEW_LIMBS (IS_DOUBLE ? 7 : 4)
#define MANY_LIMBS (IS_DOUBLE ? 10 : 7)

// Of each factor, the guard keeps the worst that any line has of these.
enum {
  // The bits under its norm that hold all its elements exactly.
  EXACT_BITS,
  // The same for those that keep each element's own error within the bound.
  OWN_BITS,
  // How far the mean exponent of its normal elements lies under its norm, and under its largest exponent.
  UNDER_NORM,
  UNDER_PEAK,
  // Its zeros and subnormals.
  HOLES,
  // Its norm, and how far that is under NO_EXPONENT.
  NORM,
  SMALLNESS,
  TRAITS
};

// The gate's memory. gemm_work knows its first three words.
typedef struct {
  uint exponents_of_pieces[2];
  // The number of moduli. With none, the other kernels run.
  uint count;
  uint has_many_limbs;
  uint worst[2][TRAITS];
  // What each factor's norms are scaled to, at most.
  int bits[2];
  // Of a probe's sums: their terms' squares; the mean over k of the squares that adding a term rounds; and the share of
  // terms that are not 0, as the others round nothing.
  float4 probed[PROBES];
  // The residues of the bytes' places in two low words and the high one, and the modulus. Then those times its root of -1, and
  // its reciprocal.
  uint4 reducers[MOST_MODULI][2];
  // For each two planes, in the halves of words: a residue's share of the quotient, and of each limb. The last row holds the
  // limbs of the moduli's product.
  uint4 weights[MOST_MODULI + 1][PARTS][3];
} guard;

typedef char guard_fits[sizeof(guard) <= GUARD_BYTES ? 1 : -1];

INLINE __global const real* line_start(const factor_lines* lines, __global const real* cells, __global const long* lists,
                                       const long item, const long line) {
  return cells + (item_offset(&lines->where, lists, item) + line * lines->line_step) * PARTS;
}

// By parts, as a complex double may lie on 8 bytes.
INLINE scalar element_at(const factor_lines* lines, __global const real* line, const long step) {
  __global const real* const cell = line + step * lines->k_step * PARTS;
  return conjugate_if(lines->is_conjugated, make_scalar(cell[0], cell[PARTS - 1]));
}

INLINE real part_of(const scalar value, const int part) {
#if IS_COMPLEX
  return part == 0 ? value.x : value.y;
#else
  return value;
#endif
}

// The power of two that brings a line's norm to just under `bits`.
INLINE int scaling_power(const int bits, const int norm) { return (bits - norm >> 4) + EXPONENT_BIAS; }

// In two factors, as the power itself may be out of range.
typedef JOIN(REAL_NAME, 2) scale_factors;
INLINE real power_of_two(const int power) { return REAL_FROM_BITS((long)(power + EXPONENT_BIAS) << FRACTION_BITS); }
INLINE scale_factors scale_for(const int power) { return (scale_factors)(power_of_two(power >> 1), power_of_two(power - (power >> 1))); }
)"sv;

inline constexpr fragment residue_declarations[]{shared<residue_constant>, shared<factor_lines>,
                                                 residue_basics};

}  // namespace kernels
}  // namespace gblas::detail
