#pragma once

#include "gblas/kernels/common/formula.hpp"
#include "gblas/kernels/common/scales.hpp"

namespace gblas::detail {

/// Which cells C has.
GBLAS_SHARED_ENUM(output_form, whole, lower, upper,
                  /// The rows are the pixels of several images, and A is gathered from windows on others.
                  images);

/// What a kernel runs under: that the pieces of split factors are safe, or unsafe; and that the guard has
/// refused residues.
GBLAS_SHARED_ENUM(gating, if_safe = 1, if_unsafe = 2, if_refused = 4);

GBLAS_SHARED_ENUM(
    gemm_flag, conjugates_a = 1, conjugates_b = 2, conjugates_c = 4, conjugates_bias = 8,
    has_real_diagonal = 16, has_float_bias = 32,
    /// k is the contiguous direction.
    a_is_k_major = 64, b_is_k_major = 128,
    /// Every line starts on 16 bytes.
    a_is_aligned = 256, b_is_aligned = 512,
    /// Or at least on 4.
    a_is_in_words = 1024, b_is_in_words = 2048,
    /// C's columns start and end on a run, or on 16 bytes.
    c_is_in_runs = 4096, c_is_in_chunks = 8192,
    /// Only a triangle of it is stored, and the `bias` argument holds the squares on its diagonal.
    a_is_mirrored = 16384, b_is_mirrored = 32768, mirror_is_conjugate = 65536,
    /// Groups run in clusters of two, whose tiles have this factor in common. Each loads half of it for both.
    shares_a = 131072, shares_b = 262144,
    /// A 16-bit bias is of this format, or else half.
    has_bfloat_bias = 524288);

/// How much of the epilogue a kernel has. What it has, the job chooses at run time.
GBLAS_SHARED_ENUM(finishing,
                  /// All of a C that is in runs, in one launch with no gate.
                  simple,
                  /// Any C, or a triangle of it.
                  general,
                  /// With a bias and an activation too.
                  fused);

/// What every gemm kernel is compiled for.
GBLAS_SHARED_STRUCT(gemm_key, {
  element_format a_format{};
  element_format b_format{};
  element_format sum_format{};
  element_format output_format{};
  detail::finishing finishing{};
  /// The form is `images`.
  int gathers = 0;
  /// The items have their own sizes and places, as `listed_product`s at the start of the call's lists.
  int is_listed = 0;
  /// With either, a kernel takes both factors' scales after any formula's arguments.
  scaling a_scaling{};
  scaling b_scaling{};
});

/// They are in the order of their tiles, which are never split.
GBLAS_SHARED_STRUCT(listed_product, {
  i64 first_tile = 0;
  i64 item = 0;
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
  i64 a_offset = 0;
  i64 a_ld = 0;
  i64 b_offset = 0;
  i64 b_ld = 0;
  i64 c_offset = 0;
  i64 c_ld = 0;
});

/// C is column-major and cut into tiles, numbered through the batch. There may be several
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
  u32 form = 0;
  u32 gate = 0;
  u32 bias = 0;
  u32 activation = 0;
  /// The sixteenths of each factor that are to stay in the cache, or 0 to leave that to the device.
  u32 a_kept = 0;
  u32 b_kept = 0;
  divisor image_rows{};
  divisor tiles_per_item{};
  divisor tiles_per_swath{};
  /// The rows of tiles in a whole swath, and in the last one.
  divisor swath{};
  divisor last_swath{};
  /// `split_tiles`, if there are any.
  divisor tiles_per_part{};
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

/// The arguments that all gemm kernels share, and how they divide the product.
inline constexpr std::string_view gemm_work = GBLAS_FRAGMENT("gemm/work.hpp") R"(
#define IS_SIMPLE (FINISHING == SIMPLE)
#define IS_FUSED (FINISHING == FUSED)
#define TAKES_TRIANGLES (!IS_SIMPLE && !GATHERS)

// NVIDIA's driver ignores a register limit in a kernel that states its group's size.
#if IS_LIMITED
#define LIMITED_KERNEL(group_size) __kernel void
#else
#define LIMITED_KERNEL(group_size) KERNEL(group_size)
#endif

// A listed product's sizes and places go into the job, so that a main loop takes it like any other.
#if IS_LISTED
typedef gemm_job current_job;
#else
typedef const gemm_job current_job;
#endif

#define IS_SCALED (A_SCALING != UNSCALED || B_SCALING != UNSCALED)
#if IS_SCALED
#define SCALE_PARAMETERS \
  , const scale_argument a_scaling, const scale_argument b_scaling, __global const float *a_scales, __global const float *b_scales
#define OPEN_SCALES(of_a, of_b, item) open_scales(&of_a, &a_scaling, a_scales, lists, item), open_scales(&of_b, &b_scaling, b_scales, lists, item)
#else
#define SCALE_PARAMETERS
#define OPEN_SCALES(of_a, of_b, item)
#endif

#define GEMM_PARAMETERS                                                                                \
  current_job job, __global const element_a *restrict a,    __global const element_b *restrict b,      \
      __global output_element *c,                                                                      \
      __global const real *alpha_buffer, __global const real *beta_buffer, __global const long *lists, \
      __global const void *restrict bias, __global const uint *gate, __global scalar *partial_sums FORMULA_PARAMETERS SCALE_PARAMETERS

#if GATHERS
#define MAIN_LOOP_PARAMETERS GEMM_PARAMETERS, const window_argument window
#else
#define MAIN_LOOP_PARAMETERS GEMM_PARAMETERS
#endif

// math::split enqueues both its own kernels and the plain ones, and `gate` decides which of them run. It starts with
// the factors' largest exponents, and the number of moduli that residues take. Pieces are safe if they are finite and no sum of
// their products can overflow.

INLINE bool are_pieces_safe(__global const uint* gate, const long k) {
  const int a_bound = (int)(gate[0] & 255) - 126;
  const int b_bound = (int)(gate[1] & 255) - 126;
  return a_bound <= 127 && b_bound <= 127 && a_bound + b_bound + (64 - (int)clz(k)) <= 127;
}

INLINE bool is_shut_out(const gemm_job* job, __global const uint* gate) {
  const uint of_pieces = OUTPUT_FORMAT == F32 && are_pieces_safe(gate, job->k) ? IF_SAFE : IF_UNSAFE;
  return job->gate & ~(of_pieces | (gate[2] == 0 ? IF_REFUSED : 0));
}

#define IS_SHUT_OUT (!IS_SIMPLE && !GATHERS && !IS_LISTED && OUTPUT_FORMAT <= C64 && job.gate && is_shut_out(&job, gate))
// PoCL miscompiles a return before a barrier, so portable kernels that have barriers go through them idle.
#define RETURN_IF_GATED if (IS_SHUT_OUT) return
#define IDLE_IF_GATED(work) if (IS_SHUT_OUT) work.is_idle = true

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
INLINE uint2 square_at(const uint index, const gemm_job* job) {
  const uint swath_start = divided(triangle_root(index), &job->swath) * job->swath.value;
  const uint swath_height = min(job->swath.value, min(job->tiles_down, job->tiles_across) - swath_start);
  const uint in_swath = index - triangle_number(swath_start);
  if (in_swath < swath_height * swath_start) return (uint2)(swath_start + in_swath % swath_height, in_swath / swath_height);
  const uint in_triangle = in_swath - swath_height * swath_start;
  const uint row = triangle_root(in_triangle);
  return swath_start + (uint2)(row, in_triangle - triangle_number(row));
}

// A triangle is cut into squares, and each of those into one tile or two.
INLINE uint2 place_in_triangle(const gemm_job* job, const uint in_item) {
  const uint2 halvings = (uint2)(job->tile_m < job->tile_n ? 1 : 0, job->tile_n < job->tile_m ? 1 : 0);
  const uint2 square = square_at(in_item >> (halvings.x + halvings.y), job);
  return ((job->form == LOWER ? square : square.yx) << halvings) + (halvings & in_item);
}

// Tiles run down swaths of a few rows of tiles, so that those in flight share their operands in cache.
INLINE uint2 place_in_rectangle(const gemm_job* job, const uint in_item) {
  const uint swath = divided(in_item, &job->tiles_per_swath);
  const uint in_swath = in_item - swath * job->tiles_per_swath.value;
  const uint top = swath * job->swath.value;
  const bool is_last = top + job->swath.value >= job->tiles_down;
#if HAS_CLUSTERS
  // Tiles that share A lie side by side.
  const uint doubling = job->flags & SHARES_A ? 1 : 0;
#else
  const uint doubling = 0;
#endif
  const uint turn = in_swath >> doubling;
  const uint across = is_last ? divided(turn, &job->last_swath) : divided(turn, &job->swath);
  return (uint2)(top + turn - across * min(job->swath.value, job->tiles_down - top), across << doubling | in_swath & doubling);
}

INLINE void locate_tile(work_unit* work, const gemm_job* job, const uint in_launch) {
  // The largest tiles have no register to spare for this.
  const uint tile = (IS_SIMPLE ? 0 : job->first_tile) + in_launch;
  const uint item = divided(tile, &job->tiles_per_item);
  const uint in_item = tile - item * job->tiles_per_item.value;
  uint2 place;
  work->is_idle = false;
  if (TAKES_TRIANGLES && job->form != WHOLE) {
    place = place_in_triangle(job, in_item);
    // Half of a square may lie past the edge.
    work->is_idle = place.x >= job->tiles_down || place.y >= job->tiles_across;
    place = min(place, (uint2)(job->tiles_down - 1, job->tiles_across - 1));
  } else {
    place = place_in_rectangle(job, in_item);
  }
  work->item = job->first_item + item;
  work->row = (long)place.x * job->tile_m;
  work->col = (long)place.y * job->tile_n;
  work->first_k = 0;
  work->depth = job->k;
  work->is_split = false;
  work->partial_offset = 0;
}

#if IS_LISTED
INLINE void locate_unit(work_unit* work, gemm_job* job, __global const long* lists, const uint unit) {
  __global const listed_product* product = (__global const listed_product*)lists;
  _Pragma("unroll 1") for (uint count = job->items; count > 1; count -= count / 2) {
    product += product[count / 2].first_tile <= unit ? count / 2 : 0;
  }
  job->m = product->m;
  job->n = product->n;
  job->k = product->k;
  job->a.offset = product->a_offset;
  job->a.ld = product->a_ld;
  job->b.offset = product->b_offset;
  job->b.ld = product->b_ld;
  job->c.offset = product->c_offset;
  job->c.ld = product->c_ld;

  // In swaths, as place_in_rectangle() has them.
  const uint in_item = unit - (uint)product->first_tile;
  const uint tiles_down = ((uint)job->m - 1) / job->tile_m + 1;
  const uint tiles_across = ((uint)job->n - 1) / job->tile_n + 1;
  const uint top = in_item / (job->swath.value * tiles_across) * job->swath.value;
  const uint in_swath = in_item - top * tiles_across;
  const uint height = min(job->swath.value, tiles_down - top);
  work->item = product->item;
  work->row = (top + in_swath % height) * job->tile_m;
  work->col = in_swath / height * job->tile_n;
  work->first_k = 0;
  work->depth = job->k;
  work->is_split = false;
  work->is_idle = false;
  work->partial_offset = 0;
}
#else
INLINE void locate_unit(work_unit* work, const gemm_job* job, __global const long* lists, const uint unit) {
  const bool is_split = unit >= job->whole_tiles;
  const uint slot = unit - job->whole_tiles;
  const uint part = is_split ? divided(slot, &job->tiles_per_part) : 0;
  locate_tile(work, job, unit - part * job->split_tiles);
  if (is_split) {
    work->first_k = part * job->split_depth;
    work->depth = min(job->split_depth, job->k - work->first_k);
    work->is_split = true;
    work->partial_offset = (long)slot * (job->tile_m * job->tile_n);
  }
}
#endif

INLINE uint unit_count(const gemm_job* job) {
  return job->whole_tiles + job->split_tiles * job->splits;
}

// With alpha = 0 the factors are not read, and only the device may know alpha.
INLINE long depth_to_read(const gemm_job* job, const work_unit* work, __global const real* alpha_buffer) {
  return equals(read_coefficient(&job->alpha, alpha_buffer, work->item), 0) || work->is_idle ? 0 : work->depth;
}
)"sv;

/// Every gemm kernel goes on with gemm_epilogue.
inline constexpr fragment gemm_prelude[]{prelude,
                                         scalar_basics,
                                         shared<output_form>,
                                         shared<gating>,
                                         shared<gemm_flag>,
                                         shared<finishing>,
                                         shared<gemm_job>,
                                         shared<listed_product>,
                                         shared<bias_axis>,
                                         formulas,
                                         factor_scales,
                                         stored_a,
                                         storage,
                                         stored_b,
                                         storage,
                                         for_output,
                                         storage,
                                         gemm_work};

// A loader is listed once for each factor, after one of these.

inline constexpr std::string_view for_a = R"(
#define SIDE(name) A_##name
#define OF_SIDE(name) name##_a
#define A_WIDTH TILE_M
#define A_ITEM ITEM_M
)"sv;

inline constexpr std::string_view for_b = R"(
#undef SIDE
#undef OF_SIDE
#define SIDE(name) B_##name
#define OF_SIDE(name) name##_b
#define B_WIDTH TILE_N
#define B_ITEM ITEM_N
)"sv;

}  // namespace kernels
}  // namespace gblas::detail
