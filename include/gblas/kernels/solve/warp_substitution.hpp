#pragma once

#include "gblas/kernels/solve/substitution.hpp"

namespace gblas::detail::kernels {

/// Substitution by one of NVIDIA's warps, whose shuffles pass an unknown on sooner than a barrier would. A
/// lane has OWN_ROWS rows of the block, LANES apart. The block's triangle is packed by columns.
inline constexpr std::string_view warp_substitution = GBLAS_FRAGMENT("solve/warp_substitution.hpp") R"(
#define LANES MIN(BLOCK, 32)
#define OWN_ROWS (BLOCK / LANES)
#define LANE_MASK (0xFFFFFFFFU >> (32 - LANES))
#define TRIANGLE_CELLS (BLOCK * (BLOCK + 1) / 2)

INLINE int packed_place(const int row, const int column) { return column * BLOCK - (column * (column + 1) >> 1) + row; }

INLINE uint shuffled(const uint word, const int lane) {
  uint found;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;" : "=r"(found) : "r"(word), "r"(lane), "r"(LANE_MASK));
  return found;
}

INLINE scalar from_lane(const scalar value, const int lane) {
  uint4 words = WORDS_OF(value);
  words.x = shuffled(words.x, lane);
  if (WORDS > 1) words.y = shuffled(words.y, lane);
  if (WORDS > 2) words.hi = (uint2)(shuffled(words.z, lane), shuffled(words.w, lane));
  return SCALAR_OF(words);
}

INLINE bool holds_in_all_lanes(const bool holds) {
  uint lanes;
  __asm__ volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }" : "=r"(lanes) : "r"((int)!holds), "r"(LANE_MASK));
  return (lanes & LANE_MASK) == 0;
}

#if IS_COMPLEX
#define UNROLL_TURNS _Pragma("unroll 2")
#else
#define UNROLL_TURNS _Pragma("unroll 4")
#endif

// Turns right-hand sides into unknowns without dividing. Returns false if that cannot be trusted.
INLINE bool multiply_in_warp(__local const scalar* triangle, __local const scalar* inverses, const int count, scalar* values) {
  const int lane = get_local_id(0);
  scalar pivots[OWN_ROWS], own_inverses[OWN_ROWS], numerators[OWN_ROWS];
  EACH(own, OWN_ROWS) {
    pivots[own] = triangle[packed_place(own * LANES + lane, own * LANES + lane)];
    own_inverses[own] = inverses[own * LANES + lane];
    numerators[own] = ZERO;
  }
  EACH(own, OWN_ROWS) if (own * LANES < count) {
    int place = packed_place(own * LANES + lane, own * LANES);
    UNROLL_TURNS for (int turn = 0; turn < LANES; ++turn) {
      scalar entries[OWN_ROWS];
      EACH(later, OWN_ROWS) if (later >= own) entries[later] = -triangle[place + (later - own) * LANES];
      place += BLOCK - 1 - own * LANES - turn;
      const scalar found = from_lane(unknown_by_inverse(values[own], pivots[own], own_inverses[own]), turn);
      // After its turn a lane goes on with nonsense, which costs less than a branch.
      numerators[own] = lane == turn ? values[own] : numerators[own];
      EACH(later, OWN_ROWS) if (later >= own) values[later] = multiply_add(entries[later], found, values[later]);
    }
  }
  real doubt = 0;
  EACH(own, OWN_ROWS) {
    values[own] = unknown_by_inverse(numerators[own], pivots[own], own_inverses[own]);
    doubt += doubt_of(numerators[own], values[own]);
  }
  return holds_in_all_lanes(isfinite(doubt));
}

// The same with true divisions.
INLINE void divide_in_warp(const solve_job* job, __local const scalar* triangle, const int count, scalar* values) {
  _Pragma("unroll 1") for (int column = 0; column < count; ++column) {
    scalar found = values[0];
    EACH(own, OWN_ROWS) found = column / LANES == own ? values[own] : found;
    found = from_lane(found, column % LANES);
    if (!job->is_unit) found = quotient(found, triangle[packed_place(column, column)]);
    found = input_widen(input_narrow(found));
    EACH(own, OWN_ROWS) {
      const int row = own * LANES + get_local_id(0);
      if (row > column && row - column <= job->reach) values[own] = multiply_add(-triangle[packed_place(row, column)], found, values[own]);
      if (row == column) values[own] = found;
    }
  }
}
)"sv;

}  // namespace gblas::detail::kernels
