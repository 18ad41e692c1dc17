#pragma once

#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/common/streaming.hpp"
#include "gblas/kernels/map/operations.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(scalars_key, {
  element_format input_format{};
  scalar_operation operation{};
});

GBLAS_SHARED_STRUCT(scalars_job, {
  coefficient_argument numerator{};
  coefficient_argument denominator{};
  i64 offsets[5]{};
  i64 stride = 0;
  /// Of a product, and a bit for each that divides.
  i32 factors = 0;
  u32 divisors = 0;
});

namespace kernels {

/// The routines on a few scalars. One work-item runs them, so that the scalars stay on the device.
inline constexpr std::string_view scalars = GBLAS_FRAGMENT("map/scalars.hpp") R"(
#if IS_COMPLEX
// The power of two that brings a finite magnitude other than 0 near 1.
INLINE int balancing_power(const real size) { return size == 0 || !isfinite(size) ? 0 : -ilogb(size); }

INLINE scalar times_power(const scalar z, const int power) { return (scalar)(ldexp(z.x, power), ldexp(z.y, power)); }

INLINE unbounded length_of(const scalar a, const scalar b) {
  const int power = balancing_power(fmax(largest_part(a), largest_part(b)));
  const scalar near_a = times_power(a, power);
  const scalar near_b = times_power(b, power);
  return (unbounded)(sqrt(dot(near_a, near_a) + dot(near_b, near_b)), (real)-power);
}

// s = phase * conj(b) / norm and r = phase * norm, where phase = a / |a|, or 1 if a is 0. As in the reference
// BLAS, an infinity leaves no rotation.
INLINE void givens(__global scalar* a_cell, __global scalar* b_cell, __global real* c, __global scalar* s) {
  const scalar a = *a_cell;
  const scalar b = *b_cell;
  if (equals(b, 0)) {
    *c = 1;
    *s = ZERO;
  } else {
    const unbounded norm = length_of(a, b);
    const scalar direction = equals(a, 0) ? ONE : a;
    const unbounded length = length_of(direction, ZERO);
    const unbounded both_lengths = unbounded_product(length, norm);
    const unbounded norm_per_length = unbounded_ratio(norm, length);
    const scalar turned = make_scalar(direction.y, -direction.x);
    *c = equals(a, 0) ? 0 : isinf(norm.x) ? NAN : bounded(unbounded_ratio(length, norm));
    *s = make_scalar(bounded(unbounded_ratio(unbounded_dot(direction, b), both_lengths)),
                     bounded(unbounded_ratio(unbounded_dot(turned, b), both_lengths)));
    *a_cell = make_scalar(bounded(unbounded_product(unbounded_of(direction.x), norm_per_length)),
                          bounded(unbounded_product(unbounded_of(direction.y), norm_per_length)));
  }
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
INLINE unbounded rebalance(unbounded* weight, bool* has_changed) {
  unbounded factor = unbounded_of(1);
  while ((*weight).x != 0 && isfinite((*weight).x)) {
    const real size = fabs(bounded(*weight));
    if (size > 0x1p-24f && size < 0x1p24f) break;
    const int step = size < 1 ? -12 : 12;
    (*weight).y -= 2 * step;
    factor.y += step;
    *has_changed = true;
  }
  return factor;
}

// The parameters are the flag, then H by columns. Entries of H that the flag implies are left alone.
INLINE void modified_givens(__global input_element* d1_cell, __global input_element* d2_cell, __global input_element* x_cell,
                            const real y_value, __global input_element* parameters, const long stride) {
  const unbounded d1 = unbounded_of(input_widen(*d1_cell));
  const unbounded d2 = unbounded_of(input_widen(*d2_cell));
  const unbounded x = unbounded_of(input_widen(*x_cell));
  const unbounded y = unbounded_of(y_value);
  const unbounded weighted_x = unbounded_product(d1, x);
  const unbounded weighted_y = unbounded_product(d2, y);
  if (!(d1.x < 0) && weighted_y.x == 0) {
    parameters[0] = input_narrow(-2);
    return;
  }

  const unbounded x_square = unbounded_product(weighted_x, x);
  const unbounded y_square = unbounded_product(weighted_y, y);
  const bool x_leads = unbounded_sum(unbounded_magnitude(x_square), unbounded_negation(unbounded_magnitude(y_square))).x > 0;
  unbounded h[4] = {unbounded_of(1), unbounded_of(-1), unbounded_of(1), unbounded_of(1)};
  if (x_leads) {
    h[1] = unbounded_negation(unbounded_ratio(y, x));
    h[2] = unbounded_ratio(weighted_y, weighted_x);
  } else {
    h[0] = unbounded_ratio(weighted_x, weighted_y);
    h[3] = unbounded_ratio(x, y);
  }
  const unbounded determinant =
      unbounded_of(bounded(unbounded_product(h[0], h[3])) - bounded(unbounded_product(h[1], h[2])));
  const bool has_none = d1.x < 0 || (x_leads ? !(determinant.x > 0) : y_square.x < 0);
  unbounded weights[2] = {unbounded_ratio(x_leads ? d1 : d2, determinant), unbounded_ratio(x_leads ? d2 : d1, determinant)};
  bool is_general = has_none;
  const unbounded factors[2] = {rebalance(&weights[0], &is_general), rebalance(&weights[1], &is_general)};
  const unbounded rotated = unbounded_product(unbounded_product(x_leads ? x : y, determinant), factors[0]);

  *d1_cell = input_narrow(has_none ? 0 : bounded(weights[0]));
  *d2_cell = input_narrow(has_none ? 0 : bounded(weights[1]));
  *x_cell = input_narrow(has_none ? 0 : bounded(rotated));
  parameters[0] = input_narrow(is_general ? -1 : x_leads ? 0 : 1);
  EACH(entry, 4) {
    const bool is_diagonal = entry == 0 || entry == 3;
    if (is_general || is_diagonal != x_leads) {
      parameters[(entry + 1) * stride] =
          input_narrow(has_none ? 0 : bounded(unbounded_product(h[entry], factors[entry % 2])));
    }
  }
}
#endif

#define CELL(buffer, index) ((__global input_element*)buffer + job.offsets[index])

KERNEL(1) scalars(const scalars_job job, __global void* first, __global void* second, __global void* third,
                  __global void* fourth, __global void* fifth) {
  if (!IS_PRESENT(1)) return;
#if OPERATION == DIVIDE
  *CELL(third, 2) = input_narrow(quotient(read_coefficient(&job.numerator, (__global const real*)first, 0),
                                          read_coefficient(&job.denominator, (__global const real*)second, 0)));
#elif OPERATION == PRODUCT
  __global const scalar* const cells[4] = {CELL(first, 0), CELL(second, 1), CELL(third, 2), CELL(fourth, 3)};
  scalar value = read_coefficient(&job.numerator, 0, 0);
  EACH(next, 4) {
    if (next < job.factors) value = job.divisors >> next & 1 ? quotient(value, *cells[next]) : scaled(value, *cells[next]);
  }
  *CELL(fifth, 4) = quotient(value, read_coefficient(&job.denominator, 0, 0));
#elif OPERATION == MODIFIED_GIVENS
  modified_givens(CELL(first, 0), CELL(second, 1), CELL(third, 2), input_widen(*CELL(fourth, 3)), CELL(fifth, 4),
                  job.stride);
#elif IS_COMPLEX
  givens(CELL(first, 0), CELL(second, 1), (__global real*)third + job.offsets[2], CELL(fourth, 3));
#else
  givens(CELL(first, 0), CELL(second, 1), CELL(third, 2), CELL(fourth, 3));
#endif
}
)"sv;

inline constexpr fragment scalars_code[]{
    streaming_prelude, shared<scalar_operation>, shared<scalars_job>, unbounded, division, scalars};
inline constexpr kernel<scalars_key> scalars_kernel{"scalars", scalars_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
