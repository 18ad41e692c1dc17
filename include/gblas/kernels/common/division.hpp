#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Reals that round as usual, but neither overflow nor underflow until they are bounded again.
inline constexpr std::string_view unbounded = GBLAS_FRAGMENT("common/division.hpp") R"(
// The value is x * 2^y. x starts near 1, and a few operations cannot take it out of range.
typedef JOIN(REAL_NAME, 2) unbounded;

INLINE unbounded unbounded_of(const real value) {
  int power;
  const real fraction = frexp(value, &power);
  return isfinite(value) ? (unbounded)(fraction, (real)power) : (unbounded)(value, (real)0);
}

INLINE real bounded(const unbounded a) { return ldexp(a.x, (int)a.y); }
INLINE unbounded unbounded_negation(const unbounded a) { return (unbounded)(-a.x, a.y); }
INLINE unbounded unbounded_magnitude(const unbounded a) { return (unbounded)(fabs(a.x), a.y); }
INLINE unbounded unbounded_product(const unbounded a, const unbounded b) { return (unbounded)(a.x * b.x, a.y + b.y); }
INLINE unbounded unbounded_ratio(const unbounded a, const unbounded b) { return (unbounded)(a.x / b.x, a.y - b.y); }

INLINE unbounded unbounded_sum(const unbounded a, const unbounded b) {
  const real power = a.x == 0 ? b.y : b.x == 0 ? a.y : fmax(a.y, b.y);
  return (unbounded)(ldexp(a.x, (int)(a.y - power)) + ldexp(b.x, (int)(b.y - power)), power);
}
)"sv;

/// a / b, of which a part overflows or underflows only if the true one does. Follows `unbounded`.
inline constexpr std::string_view division = GBLAS_FRAGMENT("common/division.hpp") R"(
#if IS_COMPLEX
#if IS_DOUBLE
#define LEAST_NORMAL DBL_MIN
#else
#define LEAST_NORMAL FLT_MIN
#endif

// Sums of products of such parts stay in range.
INLINE bool is_moderate(const real part) { return part == 0 || (fabs(part) > 0x1p-40f && fabs(part) < 0x1p40f); }

INLINE unbounded unbounded_dot(const scalar a, const scalar b) {
  return unbounded_sum(unbounded_product(unbounded_of(a.x), unbounded_of(b.x)),
                       unbounded_product(unbounded_of(a.y), unbounded_of(b.y)));
}

INLINE scalar quotient(const scalar a, const scalar b) {
  if (b.y == 0) return a / b.x;
  if (is_moderate(a.x) && is_moderate(a.y) && is_moderate(b.x) && is_moderate(b.y)) {
    return multiply(a, conjugate_if(true, b)) / (b.x * b.x + b.y * b.y);
  }
  // An infinite b gives the numerator only its direction, so that a finite a becomes 0.
  const scalar direction = copysign(make_scalar(isinf(b.x) ? 1 : 0, isinf(b.y) ? 1 : 0), b);
  const scalar factor = isinf(b.x) || isinf(b.y) ? direction : b;
  const unbounded squared_length = unbounded_dot(b, b);
  return make_scalar(bounded(unbounded_ratio(unbounded_dot(a, factor), squared_length)),
                     bounded(unbounded_ratio(unbounded_dot(make_scalar(a.y, -a.x), factor), squared_length)));
}

// Not finite if a quotient that was found by the inverse and a remainder needs a true division. The remainder of a
// subnormal numerator is rounded twice, and can be as large as that. A part that is not finite spoils the other.
INLINE real doubt_of(const scalar numerator, const scalar found) {
  const real size = sum_of_parts(numerator);
  return size > 0 && size < LEAST_NORMAL ? INFINITY : fabs(found.x);
}
#else
INLINE scalar quotient(const scalar a, const scalar b) { return a / b; }
INLINE real doubt_of(const scalar numerator, const scalar found) { return fabs(found); }
#endif
)"sv;

}  // namespace gblas::detail::kernels
