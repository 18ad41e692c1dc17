#pragma once

#include "gblas/kernels/fragment.hpp"

namespace gblas::detail::kernels {

/// The routines on a few scalars. One work-item runs them, so that the scalars stay on the device.
inline constexpr std::string_view scalars = GBLAS_FRAGMENT("scalars.hpp") R"(
#define DIVIDE 0
#define GIVENS 1
#define MODIFIED_GIVENS 2

typedef struct {
  coefficient numerator;
  coefficient denominator;
  long offsets[5];
  long stride;
} scalars_job;

#if IS_COMPLEX
INLINE real length_of(const scalar z) { return sqrt(z.x * z.x + z.y * z.y); }

INLINE scalar phase_of(const scalar z) {
  const scalar balanced = times_power(z, balancing_power(largest_part(z)));
  return balanced / length_of(balanced);
}

INLINE void givens(__global scalar* a_cell, __global scalar* b_cell, __global real* c, __global scalar* s) {
  const scalar a = *a_cell;
  const scalar b = *b_cell;
  if (equals(b, 0)) {
    *c = 1;
    *s = ZERO;
    return;
  }
  const int power = balancing_power(fmax(largest_part(a), largest_part(b)));
  const scalar near_a = times_power(a, power);
  const scalar near_b = times_power(b, power);
  const real norm = sqrt(dot(near_a, near_a) + dot(near_b, near_b));
  const scalar phase = equals(a, 0) ? ONE : phase_of(a);
  *c = hypot(near_a.x, near_a.y) / norm;
  *s = multiply(phase, conjugate_if(true, near_b)) / norm;
  *a_cell = times_power(phase * norm, -power);
}
#else
// a becomes r, and b the one number from which c and s can be recovered.
INLINE void givens(__global input_element* a_cell, __global input_element* b_cell, __global input_element* c_cell,
                   __global input_element* s_cell) {
  const real a = input_widen(*a_cell);
  const real b = input_widen(*b_cell);
  const bool a_leads = fabs(a) > fabs(b);
  real c = b == 0 ? 1 : 0;
  real s = 1 - c;
  real r = b == 0 ? a : b;
  if (a != 0 && b != 0) {
    const real leader = a_leads ? a : b;
    const int power = isfinite(leader) ? -ilogb(leader) : 0;
    const real near_a = ldexp(a, power);
    const real near_b = ldexp(b, power);
    const real near_r = copysign(sqrt(near_a * near_a + near_b * near_b), leader);
    c = near_a / near_r;
    s = near_b / near_r;
    r = ldexp(near_r, -power);
  }
  *a_cell = input_narrow(r);
  *b_cell = input_narrow(b == 0 ? 0 : a_leads ? s : c == 0 ? 1 : 1 / c);
  *c_cell = input_narrow(c);
  *s_cell = input_narrow(s);
}

// The factor that a row of H takes on while its weight is brought between 2^-24 and 2^24.
INLINE real rebalance(real* weight, bool* has_changed) {
  real factor = 1;
  while (*weight != 0 && isfinite(*weight) && (fabs(*weight) <= 0x1p-24f || fabs(*weight) >= 0x1p24f)) {
    const real step = fabs(*weight) < 1 ? 0x1p-12f : 0x1p12f;
    *weight /= step * step;
    factor *= step;
    *has_changed = true;
  }
  return factor;
}

// The parameters are the flag, then H by columns. Entries of H that the flag implies are left alone.
INLINE void modified_givens(__global input_element* d1_cell, __global input_element* d2_cell, __global input_element* x_cell,
                            const real y, __global input_element* parameters, const long stride) {
  const real d1 = input_widen(*d1_cell);
  const real d2 = input_widen(*d2_cell);
  const real x = input_widen(*x_cell);
  const real weighted_x = d1 * x;
  const real weighted_y = d2 * y;
  if (!(d1 < 0) && weighted_y == 0) {
    parameters[0] = input_narrow(-2);
    return;
  }

  const bool x_leads = fabs(weighted_x * x) > fabs(weighted_y * y);
  real h[4] = {1, -1, 1, 1};
  if (x_leads) {
    h[1] = -y / x;
    h[2] = weighted_y / weighted_x;
  } else {
    h[0] = weighted_x / weighted_y;
    h[3] = x / y;
  }
  const real determinant = h[0] * h[3] - h[1] * h[2];
  const bool has_none = d1 < 0 || (x_leads ? !(determinant > 0) : weighted_y * y < 0);
  real weights[2] = {(x_leads ? d1 : d2) / determinant, (x_leads ? d2 : d1) / determinant};
  bool is_general = has_none;
  const real factors[2] = {rebalance(&weights[0], &is_general), rebalance(&weights[1], &is_general)};

  *d1_cell = input_narrow(has_none ? 0 : weights[0]);
  *d2_cell = input_narrow(has_none ? 0 : weights[1]);
  *x_cell = input_narrow(has_none ? 0 : (x_leads ? x : y) * determinant * factors[0]);
  parameters[0] = input_narrow(is_general ? -1 : x_leads ? 0 : 1);
  EACH(entry, 4) {
    const bool is_diagonal = entry == 0 || entry == 3;
    if (is_general || is_diagonal != x_leads) {
      parameters[(entry + 1) * stride] = input_narrow(has_none ? 0 : h[entry] * factors[entry % 2]);
    }
  }
}
#endif

#define CELL(buffer, index) ((__global input_element*)buffer + job.offsets[index])

KERNEL(1) scalars(const scalars_job job, __global void* first, __global void* second, __global void* third,
                  __global void* fourth, __global void* fifth) {
#if OPERATION == DIVIDE
  *CELL(third, 2) = input_narrow(quotient(read_coefficient(job.numerator, (__global const real*)first, 0),
                                          read_coefficient(job.denominator, (__global const real*)second, 0)));
#elif OPERATION == MODIFIED_GIVENS
  modified_givens(CELL(first, 0), CELL(second, 1), CELL(third, 2), input_widen(*CELL(fourth, 3)), CELL(fifth, 4), job.stride);
#elif IS_COMPLEX
  givens(CELL(first, 0), CELL(second, 1), (__global real*)third + job.offsets[2], CELL(fourth, 3));
#else
  givens(CELL(first, 0), CELL(second, 1), CELL(third, 2), CELL(fourth, 3));
#endif
}
)"sv;

}  // namespace gblas::detail::kernels
