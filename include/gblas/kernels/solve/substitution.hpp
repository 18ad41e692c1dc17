#pragma once

#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(solve_key, {
  int block = 0;
  int step = 0;
});

/// Positions from `first` to `end` are solved. What those before `first_term` contribute is either in `slots`
/// partial sums for each, or for positions before `carried_end` in a ring of carried sums.
GBLAS_SHARED_STRUCT(solve_job, {
  band_argument a{};
  vector_argument x{};
  i64 size = 0;
  i64 first = 0;
  i64 end = 0;
  i64 reach = 0;
  i64 first_term = 0;
  i64 carried_end = 0;
  i64 ring_mask = 0;
  i32 slots = 0;
  i32 is_transposed = 0;
  i32 is_backward = 0;
  i32 is_unit = 0;
});

namespace kernels {

/// A group solves for one right-hand side in blocks of BLOCK unknowns. Positions count in the order of
/// solving, so that every triangle is a lower one.
inline constexpr std::string_view solve_basics = GBLAS_FRAGMENT("solve/substitution.hpp") R"(
#define SLICES (GROUP_SIZE / BLOCK)
#define TERMS (BLOCK / SLICES)

INLINE long index_at(const solve_job* job, const long position) {
  return job->is_backward ? job->size - 1 - position : position;
}

INLINE long place_of(const solve_job* job, const long row, const long column) {
  const long i = index_at(job, job->is_transposed ? column : row);
  const long j = index_at(job, job->is_transposed ? row : column);
  return column_start(&job->a, j) + i;
}

// A row's entries in every SLICES-th column from `column` on. Those from `low` to `high` columns further are stored.
INLINE void load_entries(input_element* entries, const solve_job* job, __global const input_element* a, const long row,
                         const long column, const int low, const int high) {
  const int distance = job->is_backward ? -SLICES : SLICES;
  const int growth = job->is_transposed ? 0 : step_growth(&job->a, distance);
  long step = job->is_transposed ? distance : column_step(&job->a, index_at(job, column), distance);
  long place = place_of(job, row, column);
  EACH(term, TERMS) {
    entries[term] = term * SLICES >= low && term * SLICES <= high ? a[place] : (input_element)0;
    place += step;
    step += growth;
  }
}

// Not a number where a product with it cannot stand for a division.
INLINE scalar inverse_of(const scalar pivot) {
  const real size = largest_part(pivot);
  const scalar direction = conjugate_if(true, pivot / size);
  const real length = real_part(direction) * real_part(direction) + imaginary_part(direction) * imaginary_part(direction);
  const scalar inverse = IS_COMPLEX ? direction / (length * size) : make_scalar(1 / real_part(pivot), 0);
  return isnormal(largest_part(inverse)) ? inverse : make_scalar(NAN, NAN);
}

// Dividing would be the slowest link of the chain. A product with the inverse, corrected by its remainder, is
// as accurate unless doubt_of() it is not finite.
INLINE scalar unknown_by_inverse(const scalar numerator, const scalar pivot, const scalar inverse) {
  const scalar estimate = multiply(numerator, inverse);
  return input_widen(input_narrow(multiply_add(multiply_add(-estimate, pivot, numerator), inverse, estimate)));
}
)"sv;

/// Substitution in a block whose triangle is in local memory, STEP unknowns between two barriers.
inline constexpr std::string_view substitution = GBLAS_FRAGMENT("solve/substitution.hpp") R"(
// The next STEP unknowns, and what they take from the work-item's own row.
typedef struct {
  scalar triangle[STEP][STEP];
  scalar inverses[STEP];
  scalar own_row[STEP];
} step_entries;

// Returns false if its unknowns cannot be trusted.
INLINE bool solve_step(const step_entries* entries, __local const scalar* pending, scalar* solved) {
  real total = 0;
  EACH(k, STEP) {
    scalar value = pending[k];
    EACH(m, STEP) if (m < k) value = multiply_add(-entries->triangle[k][m], solved[m], value);
    solved[k] = unknown_by_inverse(value, entries->triangle[k][k], entries->inverses[k]);
    total += doubt_of(value, solved[k]);
  }
  return isfinite(total);
}

// The same with true divisions. It is seldom needed, and a complex division is long, so the loop stays one.
INLINE void divide_step(__local const scalar* corner, __local const scalar* pending, const int reach, const bool is_unit,
                        scalar* solved) {
  _Pragma("unroll 1") for (int k = 0; k < STEP; ++k) {
    __local const scalar* row = corner + k * (BLOCK + 1);
    scalar value = pending[k];
    EACH(m, STEP) if (m < k && k - m <= reach) value = multiply_add(-row[m], solved[m], value);
    if (!is_unit) value = quotient(value, row[k]);
    EACH(m, STEP) solved[m] = m == k ? input_widen(input_narrow(value)) : solved[m];
  }
}

// Turns the right-hand sides that the first `count` work-items hold into their unknowns.
INLINE scalar substitute(const solve_job* job, __local const scalar* triangle, __local const scalar* inverses,
                         __local scalar* pending, const int count, scalar value) {
  const int id = get_local_id(0);
  const int reach = near(job->reach);
  _Pragma("unroll 1") for (int base = 0; base < count; base += STEP) {
    const bool is_open = id >= base && id < BLOCK;
    if (is_open) pending[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_open) {
      step_entries entries;
      EACH(k, STEP) {
        EACH(m, STEP) if (m <= k) entries.triangle[k][m] = triangle[(base + k) * (BLOCK + 1) + base + m];
        entries.inverses[k] = inverses[base + k];
        entries.own_row[k] = triangle[id * (BLOCK + 1) + base + k];
      }
      scalar solved[STEP];
      if (!solve_step(&entries, pending + base, solved)) {
        divide_step(triangle + base * (BLOCK + 2), pending + base, reach, job->is_unit, solved);
      }
      EACH(k, STEP) {
        const int distance = id - base - k;
        if (distance > 0 && distance <= reach) value = multiply_add(-entries.own_row[k], solved[k], value);
        if (distance == 0) value = solved[k];
      }
    }
  }
  return value;
}
)"sv;

inline constexpr fragment solve_prelude[]{band_prelude, shared<solve_job>, unbounded, division, solve_basics};

}  // namespace kernels
}  // namespace gblas::detail
