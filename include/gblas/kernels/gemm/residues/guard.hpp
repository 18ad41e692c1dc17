#pragma once

// Three launches decide how many moduli a product needs: a scan of all lines, a probe of some sums, and the
// verdict. docs/split.md has the reasoning.

#include "gblas/kernels/gemm/residues/common.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(guard_job, {
  factor_lines a{};
  factor_lines b{};
  i64 k = 0;
  i64 items = 0;
  /// The terms that one accumulator of the plain kernel takes.
  i64 chain = 0;
  /// Where each plane's modulus goes in scratch, in ints, and for how many items.
  i64 plane_moduli = 0;
  i64 items_at_once = 0;
  /// Scratch has room for so many of the moduli.
  u32 most = 0;
  i32 moduli[22]{};
});

namespace kernels {

inline constexpr std::string_view guard_basics = GBLAS_FRAGMENT("gemm/residues/guard.hpp") R"(
// Larger than any, also in sixteenths.
#define NO_EXPONENT (1 << 20)

// An element's error must lie so many bits under it. Each factor gets half of the bound's k roundings.
INLINE float bits_under_element(const long k) { return FRACTION_BITS + PARTS - log2((float)min(k, 8192L)); }
INLINE uint in_sixteenths(const float bits) { return bits > 0 ? (uint)ceil(16 * bits) : 0; }
)"sv;

inline constexpr fragment guard_prelude[]{prelude, scalar_basics, residue_declarations, shared<guard_job>,
                                          guard_basics};

}  // namespace kernels
}  // namespace gblas::detail
