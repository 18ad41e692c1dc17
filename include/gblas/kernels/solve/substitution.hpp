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

/// Substitution for one right-hand side, in a triangle of BLOCK unknowns in local memory. Positions count in
/// the order of solving, so that every triangle is a lower one.
inline constexpr std::string_view substitution = GBLAS_FRAGMENT("solve/substitution.hpp") R"(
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

// Not a number where a product with it cannot stand for a division.
INLINE scalar inverse_of(const scalar pivot) {
  const scalar inverse = quotient(ONE, pivot);
  return isnormal(largest_part(inverse)) ? inverse : make_scalar(NAN, NAN);
}

// The next STEP unknowns, and what they take from the work-item's own row.
typedef struct {
  scalar triangle[STEP][STEP];
  scalar inverses[STEP];
  scalar own_row[STEP];
} step_entries;

// Dividing would be the slowest link of the chain. A product with the inverse, corrected by its remainder, is
// as accurate unless something is not finite. Returns whether all was.
INLINE bool solve_step(const step_entries* entries, __local const scalar* pending, const int reach, const bool is_unit,
                       const bool divides, scalar* solved) {
  real total = 0;
  EACH(k, STEP) {
    scalar value = pending[k];
    EACH(m, STEP) {
      if (m < k && (!divides || k - m <= reach)) value = multiply_add(-entries->triangle[k][m], solved[m], value);
    }
    const scalar numerator = value;
    const scalar pivot = entries->triangle[k][k];
    if (!divides) {
      const scalar estimate = multiply(value, entries->inverses[k]);
      value = multiply_add(multiply_add(-estimate, pivot, value), entries->inverses[k], estimate);
    } else if (!is_unit) {
      value = quotient(value, pivot);
    }
    solved[k] = input_widen(input_narrow(value));
    total += doubt_of(numerator, solved[k]);
  }
  return isfinite(total);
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
      if (!solve_step(&entries, pending + base, reach, job->is_unit, false, solved)) {
        solve_step(&entries, pending + base, reach, job->is_unit, true, solved);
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

inline constexpr fragment substitution_prelude[]{band_prelude, shared<solve_job>, unbounded, division,
                                                 substitution};

}  // namespace kernels
}  // namespace gblas::detail
