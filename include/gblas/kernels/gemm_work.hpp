#pragma once

#include "gblas/kernels/fragment.hpp"

namespace gblas::detail::kernels {

/// The arguments that all gemm kernels share, and how they divide the product.
inline constexpr std::string_view gemm_work = GBLAS_FRAGMENT("gemm_work.hpp") R"(
// C is column-major and cut into tiles, numbered through the batch. A unit of work is one of the first
// `whole_tiles` tiles, or a part of k for one of the `split_tiles` after them, whose sums gemm_reduce adds up.
// The fields mirror gemm_argument in drivers/gemm_arguments.hpp.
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
  uint whole_tiles;
  uint split_tiles;
  uint splits;
  uint conjugations;
  uint band;
} gemm_problem;

#define CONJUGATES_A 1
#define CONJUGATES_B 2
#define CONJUGATES_C 4
#define CONJUGATES_BIAS 8

#define GEMM_PARAMETERS                                                                                \
  const gemm_problem problem, __global const input_element *restrict a,                                \
      __global const input_element *restrict b, __global output_element *c,                            \
      __global const real *alpha_buffer, __global const real *beta_buffer, __global const long *lists, \
      __global const bias_element *restrict bias, __global const uint *gate, __global scalar *partial_sums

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
  long partial_offset;
} work_unit;

// Tiles run down bands of a few rows of tiles, so that those in flight share their operands in cache.
INLINE work_unit locate_tile(const gemm_problem problem, const uint tile) {
  const uint tiles_per_item = problem.tiles_down * problem.tiles_across;
  const uint in_item = tile % tiles_per_item;
  const uint band_start = in_item / problem.tiles_across / problem.band * problem.band;
  const uint band_height = min(problem.band, problem.tiles_down - band_start);
  const uint in_band = in_item - band_start * problem.tiles_across;
  work_unit work;
  work.item = problem.first_item + tile / tiles_per_item;
  work.row = (long)(band_start + in_band % band_height) * problem.tile_m;
  work.col = (long)(in_band / band_height) * problem.tile_n;
  work.first_k = 0;
  work.depth = problem.k;
  work.is_split = false;
  work.partial_offset = 0;
  return work;
}

INLINE work_unit locate_unit(const gemm_problem problem, const uint unit) {
  const bool is_split = unit >= problem.whole_tiles;
  const uint slot = unit - problem.whole_tiles;
  const uint part = is_split ? slot / problem.split_tiles : 0;
  work_unit work = locate_tile(problem, unit - part * problem.split_tiles);
  if (is_split) {
    work.first_k = part * problem.split_depth;
    work.depth = min(problem.split_depth, problem.k - work.first_k);
    work.is_split = true;
    work.partial_offset = (long)slot * (problem.tile_m * problem.tile_n);
  }
  return work;
}

INLINE uint unit_count(const gemm_problem problem) {
  return problem.whole_tiles + problem.split_tiles * problem.splits;
}

// With alpha = 0 the factors are not read, and only the device may know alpha.
INLINE long depth_to_read(const gemm_problem problem, const work_unit work, __global const real* alpha_buffer) {
  return equals(read_coefficient(problem.alpha, alpha_buffer, work.item), 0) ? 0 : work.depth;
}
)";

}  // namespace gblas::detail::kernels
