#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// The arguments that all gemm kernels share, and how they divide the product.
inline constexpr std::string_view gemm_work = GBLAS_FRAGMENT("gemm/work.hpp") R"(
// C is column-major and cut into tiles, numbered through the batch. With IN_ROUNDS there are several launches, each
// from `first_tile` of `first_item` on. A unit of work is one of a launch's first `whole_tiles` tiles, or a part of k
// for one of the `split_tiles` after them, whose sums gemm_reduce adds up.
// The fields mirror gemm_argument in drivers/gemm/arguments.hpp.
typedef struct {
  long m;
  long n;
  long k;
  placement a;
  placement b;
  placement c;
  coefficient alpha;
  coefficient beta;
  long bias_offset;
  long bias_stride;
  long items;
  long first_item;
  long split_depth;
  uint tile_m;
  uint tile_n;
  uint tiles_down;
  uint tiles_across;
  uint first_tile;
  uint whole_tiles;
  uint split_tiles;
  uint splits;
  uint conjugations;
  uint band;
  divisor image_rows;
} gemm_problem;

#define LOWER 1
#define UPPER 2
#define IMAGES 3
#define IS_TRIANGLE (FORM == LOWER || FORM == UPPER)

#define CONJUGATES_A 1
#define CONJUGATES_B 2
#define CONJUGATES_C 4
#define CONJUGATES_BIAS 8
#define HAS_REAL_DIAGONAL 16

#define GEMM_PARAMETERS                                                                                \
  const gemm_problem problem, __global const input_element *restrict a,                                \
      __global const input_element *restrict b, __global output_element *c,                            \
      __global const real *alpha_buffer, __global const real *beta_buffer, __global const long *lists, \
      __global const bias_element *restrict bias, __global const uint *gate, __global scalar *partial_sums

#if FORM == IMAGES
#define MAIN_LOOP_PARAMETERS GEMM_PARAMETERS, const window_shape window
#else
#define MAIN_LOOP_PARAMETERS GEMM_PARAMETERS
#endif

// math::split enqueues both its own kernels and the plain ones, and the factors' largest exponents in `gate` decide
// which of them run. Pieces are safe if they are finite and no sum of their products can overflow.
#define IF_SAFE 1
#define IF_UNSAFE 2

INLINE bool are_pieces_safe(__global const uint* gate, const long k) {
  const int a_bound = (int)(gate[0] & 255) - 126;
  const int b_bound = (int)(gate[1] & 255) - 126;
  return a_bound <= 127 && b_bound <= 127 && a_bound + b_bound + (64 - (int)clz(k)) <= 127;
}

#if GATE
#define RETURN_IF_GATED if (are_pieces_safe(gate, problem.k) != (GATE == IF_SAFE)) return
#else
#define RETURN_IF_GATED
#endif

typedef struct {
  long item;
  long row;
  long col;
  long first_k;
  long depth;
  bool is_split;
  bool is_idle;
  long partial_offset;
} work_unit;

INLINE uint triangle_number(const uint side) { return side * (side + 1) / 2; }

// The largest side whose triangle number is at most `index`.
INLINE uint triangle_root(const uint index) {
  const uint guess = sqrt(2.0f * index);
  return guess + 1 - (triangle_number(guess + 1) > index) - (triangle_number(guess) > index);
}

// A lower triangle's square, by row and column. Each band has its rectangle first, and then its own triangle.
INLINE uint2 square_at(const uint index, const uint side, const uint band) {
  const uint band_start = triangle_root(index) / band * band;
  const uint band_height = min(band, side - band_start);
  const uint in_band = index - triangle_number(band_start);
  if (in_band < band_height * band_start) return (uint2)(band_start + in_band % band_height, in_band / band_height);
  const uint in_triangle = in_band - band_height * band_start;
  const uint row = triangle_root(in_triangle);
  return band_start + (uint2)(row, in_triangle - triangle_number(row));
}

// Tiles run down bands of a few rows of tiles, so that those in flight share their operands in cache.
INLINE void locate_tile(work_unit* work, const gemm_problem* problem, const uint in_launch) {
  // The largest tiles have no register to spare for this.
  const uint tile = (IN_ROUNDS ? problem->first_tile : 0) + in_launch;
#if IS_TRIANGLE
  const uint side = min(problem->tiles_down, problem->tiles_across);
  const uint2 parts = (uint2)(problem->tile_m < problem->tile_n ? 2 : 1, problem->tile_n < problem->tile_m ? 2 : 1);
  const uint tiles_per_item = triangle_number(side) * parts.x * parts.y;
  const uint in_item = tile % tiles_per_item;
  const uint2 square = square_at(in_item / (parts.x * parts.y), side, problem->band);
  const uint2 wanted = (FORM == LOWER ? square : square.yx) * parts + in_item % parts;
  const uint2 place = min(wanted, (uint2)(problem->tiles_down - 1, problem->tiles_across - 1));
#else
  const uint tiles_per_item = problem->tiles_down * problem->tiles_across;
  const uint in_item = tile % tiles_per_item;
  const uint band_start = in_item / problem->tiles_across / problem->band * problem->band;
  const uint band_height = min(problem->band, problem->tiles_down - band_start);
  const uint in_band = in_item - band_start * problem->tiles_across;
  const uint2 wanted = (uint2)(band_start + in_band % band_height, in_band / band_height);
  const uint2 place = wanted;
#endif
  work->item = problem->first_item + tile / tiles_per_item;
  work->row = (long)place.x * problem->tile_m;
  work->col = (long)place.y * problem->tile_n;
  // Half of a square may lie past the edge.
  work->is_idle = place.x != wanted.x || place.y != wanted.y;
  work->first_k = 0;
  work->depth = problem->k;
  work->is_split = false;
  work->partial_offset = 0;
}

INLINE void locate_unit(work_unit* work, const gemm_problem* problem, const uint unit) {
  const bool is_split = unit >= problem->whole_tiles;
  const uint slot = unit - problem->whole_tiles;
  const uint part = is_split ? slot / problem->split_tiles : 0;
  locate_tile(work, problem, unit - part * problem->split_tiles);
  if (is_split) {
    work->first_k = part * problem->split_depth;
    work->depth = min(problem->split_depth, problem->k - work->first_k);
    work->is_split = true;
    work->partial_offset = (long)slot * (problem->tile_m * problem->tile_n);
  }
}

INLINE uint unit_count(const gemm_problem* problem) {
  return problem->whole_tiles + problem->split_tiles * problem->splits;
}

// With alpha = 0 the factors are not read, and only the device may know alpha.
INLINE long depth_to_read(const gemm_problem* problem, const work_unit* work, __global const real* alpha_buffer) {
  return equals(read_coefficient(&problem->alpha, alpha_buffer, work->item), 0) || work->is_idle ? 0 : work->depth;
}
)"sv;

}  // namespace gblas::detail::kernels
