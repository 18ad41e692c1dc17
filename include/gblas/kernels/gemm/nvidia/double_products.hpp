#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Real and complex products on the double-precision tensor cores.
inline constexpr std::string_view gemm_double_products = GBLAS_FRAGMENT("gemm/nvidia/double_products.hpp") R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// `a` is the low and high k of one strip, and `b` the low k of two strips and then their high k.
INLINE double4 multiply_reals(const double4 sums, const double2 a, const double4 b) {
  double s[4] = {sums.x, sums.y, sums.z, sums.w};
#if CAPABILITY >= 90
  PTX("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
      : "d"(b.x), "d"(b.y), "d"(b.z), "d"(b.w), "d"(a.x), "d"(a.y));
#else
  const double parts[4] = {b.x, b.y, b.z, b.w};
  UNROLL for (int i = 0; i < 4; ++i) {
    PTX("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(s[i % 2 * 2]), "+d"(s[i % 2 * 2 + 1]) : "d"(parts[i]), "d"(i < 2 ? a.x : a.y));
  }
#endif
  return (double4)(s[0], s[1], s[2], s[3]);
}

#if IS_COMPLEX
// By its sign bit, since a negation would take a turn on the double-precision unit.
INLINE double negated_if(const bool wanted, const double x) { return as_double(as_ulong(x) ^ (ulong)wanted << 63); }

// What an element of B multiplies the parts of A's by, with both conjugations.
INLINE double4 as_real_matrix(const double2 b, const uint flags) {
  // Always 0. If the assembler saw one register twice, it would copy all four for each instruction.
  const ulong unknown = flags >> 31;
  const ulong sign_of_a = (ulong)((flags & CONJUGATES_A) != 0) << 63 | unknown;
  const double y = negated_if(flags & CONJUGATES_B, b.y);
  return (double4)(b.x, y, as_double(as_ulong(y) ^ sign_of_a ^ 1ul << 63), as_double(as_ulong(b.x) ^ sign_of_a));
}

// Adds the product of a strip of A and of B to a pair of sums. The instruction's two halves of k are an element's
// parts, and its two strips those of the result. So A's registers serve as they were read.
INLINE void multiply_pair(double2* pair, const double2 a, const double4 b) {
  const double4 total = multiply_reals((double4)(pair[0].x, pair[1].x, pair[0].y, pair[1].y), a, b);
  pair[0] = total.even;
  pair[1] = total.odd;
}
#endif
)"sv;

}  // namespace gblas::detail::kernels
