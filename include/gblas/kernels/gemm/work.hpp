#pragma once

#include "gblas/core/enums.hpp"
#include "gblas/kernels/common/elements.hpp"

namespace gblas::detail {

/// Which cells C has.
GBLAS_SHARED_ENUM(output_form, whole, lower, upper,
                  /// The rows are the pixels of several images, and A is gathered from windows on others.
                  images);

/// Whether a kernel runs always, or according to whether the pieces of split factors are safe.
GBLAS_SHARED_ENUM(gating, none, if_safe, if_unsafe);

GBLAS_SHARED_ENUM(gemm_flag, conjugates_a = 1, conjugates_b = 2, conjugates_c = 4, conjugates_bias = 8,
                  has_real_diagonal = 16);

/// What every gemm kernel is compiled for.
GBLAS_SHARED_STRUCT(gemm_key, {
  element_format a_format{};
  element_format b_format{};
  element_format sum_format{};
  element_format output_format{};
  /// The bytes that C's columns start and end on, if that is at least a run. Else 0.
  int c_aligned = 0;
  bias_axis bias{};
  element_format bias_format{};
  gblas::activation activation{};
  gating gate{};
  output_form form{};
  int in_rounds = 0;
});

/// C is column-major and cut into tiles, numbered through the batch. With IN_ROUNDS there are several
/// launches, each from `first_tile` of `first_item` on. A unit of work is one of a launch's first
/// `whole_tiles` tiles, or a part of k for one of the `split_tiles` after them, whose sums gemm_reduce adds
/// up.
GBLAS_SHARED_STRUCT(gemm_job, {
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
  placement a{};
  placement b{};
  placement c{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 bias_offset = 0;
  i64 bias_stride = 0;
  i64 items = 0;
  i64 first_item = 0;
  i64 split_depth = 0;
  u32 tile_m = 0;
  u32 tile_n = 0;
  u32 tiles_down = 0;
  u32 tiles_across = 0;
  u32 first_tile = 0;
  u32 whole_tiles = 0;
  u32 split_tiles = 0;
  u32 splits = 0;
  u32 flags = 0;
  u32 swath = 0;
  divisor image_rows{};
});

namespace kernels {

inline constexpr std::string_view stored_a = R"(
#define STORED_FORMAT A_FORMAT
#define STORED(name) name##_a
)"sv;

inline constexpr std::string_view stored_b = R"(
#define STORED_FORMAT B_FORMAT
#define STORED(name) name##_b
)"sv;

inline constexpr std::string_view for_bias = R"(
#define STORED_FORMAT BIAS_FORMAT
#define STORED(name) bias_##name
)"sv;

/// The arguments that all gemm kernels share, and how they divide the product.
inline constexpr std::string_view gemm_work = GBLAS_FRAGMENT("gemm/work.hpp") R"(
#define IS_TRIANGLE (FORM == LOWER || FORM == UPPER)

#define GEMM_PARAMETERS                                                                                \
  const gemm_job job, __global const element_a *restrict a, __global const element_b *restrict b,      \
      __global output_element *c,                                                                      \
      __global const real *alpha_buffer, __global const real *beta_buffer, __global const long *lists, \
      __global const bias_element *restrict bias, __global const uint *gate, __global scalar *partial_sums

#if FORM == IMAGES
#define MAIN_LOOP_PARAMETERS GEMM_PARAMETERS, const window_argument window
#else
#define MAIN_LOOP_PARAMETERS GEMM_PARAMETERS
#endif

// math::split enqueues both its own kernels and the plain ones, and the factors' largest exponents in `gate` decide
// which of them run. Pieces are safe if they are finite and no sum of their products can overflow.

INLINE bool are_pieces_safe(__global const uint* gate, const long k) {
  const int a_bound = (int)(gate[0] & 255) - 126;
  const int b_bound = (int)(gate[1] & 255) - 126;
  return a_bound <= 127 && b_bound <= 127 && a_bound + b_bound + (64 - (int)clz(k)) <= 127;
}

#if GATE
#define RETURN_IF_GATED if (are_pieces_safe(gate, job.k) != (GATE == IF_SAFE)) return
#else
#define RETURN_IF_GATED
#endif

// Wants the value computed by now, and makes no instruction.
#if defined(IS_FOR_AMD) && defined(__AMDGCN__)
#define SETTLE(value) __asm__ volatile("" : : "v"(value))
#else
#define SETTLE(value)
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

// A lower triangle's square, by row and column. Each swath has its rectangle first, and then its own triangle.
INLINE uint2 square_at(const uint index, const uint side, const uint swath) {
  const uint swath_start = triangle_root(index) / swath * swath;
  const uint swath_height = min(swath, side - swath_start);
  const uint in_swath = index - triangle_number(swath_start);
  if (in_swath < swath_height * swath_start) return (uint2)(swath_start + in_swath % swath_height, in_swath / swath_height);
  const uint in_triangle = in_swath - swath_height * swath_start;
  const uint row = triangle_root(in_triangle);
  return swath_start + (uint2)(row, in_triangle - triangle_number(row));
}

// Tiles run down swaths of a few rows of tiles, so that those in flight share their operands in cache.
INLINE void locate_tile(work_unit* work, const gemm_job* job, const uint in_launch) {
  // The largest tiles have no register to spare for this.
  const uint tile = (IN_ROUNDS ? job->first_tile : 0) + in_launch;
#if IS_TRIANGLE
  const uint side = min(job->tiles_down, job->tiles_across);
  const uint2 parts = (uint2)(job->tile_m < job->tile_n ? 2 : 1, job->tile_n < job->tile_m ? 2 : 1);
  const uint tiles_per_item = triangle_number(side) * parts.x * parts.y;
  const uint in_item = tile % tiles_per_item;
  const uint2 square = square_at(in_item / (parts.x * parts.y), side, job->swath);
  const uint2 wanted = (FORM == LOWER ? square : square.yx) * parts + in_item % parts;
  const uint2 place = min(wanted, (uint2)(job->tiles_down - 1, job->tiles_across - 1));
#else
  const uint tiles_per_item = job->tiles_down * job->tiles_across;
  const uint in_item = tile % tiles_per_item;
  const uint swath_start = in_item / job->tiles_across / job->swath * job->swath;
  const uint swath_height = min(job->swath, job->tiles_down - swath_start);
  const uint in_swath = in_item - swath_start * job->tiles_across;
  const uint2 wanted = (uint2)(swath_start + in_swath % swath_height, in_swath / swath_height);
  const uint2 place = wanted;
#endif
  work->item = job->first_item + tile / tiles_per_item;
  work->row = (long)place.x * job->tile_m;
  work->col = (long)place.y * job->tile_n;
  // Half of a square may lie past the edge.
  work->is_idle = place.x != wanted.x || place.y != wanted.y;
  work->first_k = 0;
  work->depth = job->k;
  work->is_split = false;
  work->partial_offset = 0;
}

INLINE void locate_unit(work_unit* work, const gemm_job* job, const uint unit) {
  const bool is_split = unit >= job->whole_tiles;
  const uint slot = unit - job->whole_tiles;
  const uint part = is_split ? slot / job->split_tiles : 0;
  locate_tile(work, job, unit - part * job->split_tiles);
  if (is_split) {
    work->first_k = part * job->split_depth;
    work->depth = min(job->split_depth, job->k - work->first_k);
    work->is_split = true;
    work->partial_offset = (long)slot * (job->tile_m * job->tile_n);
  }
}

INLINE uint unit_count(const gemm_job* job) {
  return job->whole_tiles + job->split_tiles * job->splits;
}

// With alpha = 0 the factors are not read, and only the device may know alpha.
INLINE long depth_to_read(const gemm_job* job, const work_unit* work, __global const real* alpha_buffer) {
  return equals(read_coefficient(&job->alpha, alpha_buffer, work->item), 0) || work->is_idle ? 0 : work->depth;
}
)"sv;

/// Every gemm kernel goes on with in_runs or in_pairs, and gemm_epilogue.
inline constexpr fragment gemm_prelude[]{
    prelude,          scalar_basics,     shared<output_form>, shared<gating>, shared<gemm_flag>,
    shared<gemm_job>, shared<bias_axis>, shared<activation>,  stored_a,       storage,
    stored_b,         storage,           for_output,          storage,        for_bias,
    storage,          gemm_work};

// A loader is listed once for each factor, after one of these.

inline constexpr std::string_view for_a = R"(
#define SIDE(name) A_##name
#define OF_SIDE(name) name##_a
#define A_WIDTH TILE_M
)"sv;

inline constexpr std::string_view for_b = R"(
#undef SIDE
#undef OF_SIDE
#define SIDE(name) B_##name
#define OF_SIDE(name) name##_b
#define B_WIDTH TILE_N
)"sv;

}  // namespace kernels
}  // namespace gblas::detail
