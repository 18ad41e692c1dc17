#pragma once

#include "gblas/kernels/common/meeting.hpp"
#include "gblas/kernels/sparse/product.hpp"
#include "gblas/kernels/sparse/sources.hpp"

// A plan's tiles hold whole lines, so no group searches and most sums end where they start. Only a line that
// is longer than a tile is cut into pieces, and has a seam.
namespace gblas::detail {

/// What stands in the place of the values. Terms are those of terms.hpp, and have sources too.
GBLAS_SHARED_ENUM(planned_input, ordered_values, sourced_values, ready_terms);

GBLAS_SHARED_STRUCT(planned_key, {
  detail::planned_input planned_input{};
  detail::meeting meeting{};
});

/// Its lines + 1 bounds count from its first entry. It fills one sector of the cache.
GBLAS_SHARED_STRUCT(planned_tile, {
  i64 first_entry = 0;
  i64 first_line = 0;
  i64 first_bound = 0;
  /// Its entries, plus 2^16 times its lines, plus 2^31 if sum_line() needs bunches for one of those.
  u32 sizes = 0;
  i32 seam = -1;
});

GBLAS_SHARED_STRUCT(planned_seam, {
  i64 line = 0;
  i64 first_tile = 0;
  i64 first_piece = 0;
  i64 pieces = 0;
});

/// The seams and the bounds follow the tiles, at these bytes.
GBLAS_SHARED_STRUCT(planned_job, {
  i64 seams_at = 0;
  i64 bounds_at = 0;
  divisor block_cells{};
  divisor block_line{};
  divisor block_height{};
  i32 blocks_at_once = 0;
  i32 is_by_rows = 0;
  u32 hermitian_values = 0;
});

namespace kernels {

inline constexpr std::string_view sparse_pieces = GBLAS_FRAGMENT("sparse/planned.hpp") R"(
#define PLANNED_PARAMETERS PRODUCT_PARAMETERS, const planned_job plan, __global const planned_tile* tiles
#define TABLE(type, at) ((__global const type*)((__global const char*)tiles + plan.at))

// The whole group adds up a seam's pieces, and work-item p gets the sum of part p. With no pieces it only passes the barrier.
INLINE scalar sum_pieces(__global const planned_seam* seam, const long pieces, __global const scalar* partials, const int parts,
                         __local scalar* shares) {
  const int id = get_local_id(0);
  const int cells = min(pieces * parts, (long)(GROUP_SIZE - GROUP_SIZE % parts));
  long_sum share;
  start_sum(&share, ZERO);
  _Pragma("unroll 1") for (long cell = id; cell < (id < cells ? pieces * parts : 0); cell += cells) {
    add_term(&share, partials[seam->first_piece * parts + cell]);
  }
  shares[id] = total_of(&share);
  barrier(CLK_LOCAL_MEM_FENCE);
  scalar sum = ZERO;
  _Pragma("unroll 4") for (int other = id; other < (id < parts ? cells : 0); other += parts) sum += shares[other];
  return sum;
}
)"sv;

/// CSR or BSR times a vector. All work-items multiply, reading the values side by side, also those of blocks;
/// then each adds up a row.
inline constexpr std::string_view sparse_planned = GBLAS_FRAGMENT("sparse/planned.hpp") R"(
#define HAS_BLOCKS (SPARSE_FORMAT == BSR)
#define GATHERS (PLANNED_INPUT != ORDERED_VALUES)
#define MULTIPLIES (PLANNED_INPUT != READY_TERMS)
DEFINE_PASSING(passing_source, uint)

KERNEL(GROUP_SIZE) sparse_planned(PLANNED_PARAMETERS, __global const uint* restrict sources, __global uint* counters) {
  __local scalar products[TILE + TILE / BUNCH + 1];
  __local scalar bunches[TILE / BUNCH + 1];
  __global const planned_tile* const t = tiles + get_group_id(0);
  const long first_entry = t->first_entry;
  const int entries = t->sizes & 0xFFFF;
  const int lines = t->sizes >> 16 & 0x7FFF;
  const bool has_long_lines = t->sizes >> 31;
  const int width = HAS_BLOCKS ? a.width : 1;
  const int height = HAS_BLOCKS ? a.height : 1;
  // Each of a block's rows has this many products in a row, so that a line's are adjacent.
  const int part_cells = entries * width;
  OPEN_PRODUCT;
#if MEETING != NO_MEETING
  // Whether this group has brought the last part of a seam.
  __local int is_last;
  __local scalar shares[GROUP_SIZE];
  if (id == 0) is_last = 0;
#endif
#if HAS_BLOCKS
  // The group takes whole blocks at each step, so a work-item keeps to one cell of them.
  const int step = plan.blocks_at_once;
  const int first = divided(id, &plan.block_cells);
  const int cell = id - first * plan.block_cells.value;
  const int outer = divided(cell, &plan.block_line);
  const int inner = cell - outer * plan.block_line.value;
  const int across = plan.is_by_rows ? inner : outer;
  const int target = (plan.is_by_rows ? outer : inner) * part_cells + first * width + across;
#else
  const int step = GROUP_SIZE, first = id, cell = 0, across = 0, target = id;
#endif
  const long x_step = IS_CONTIGUOUS ? 1 : job.x_step;
  x += (across - a.base * width) * x_step;

  // A work-item's first row has its bounds on their way before anything waits.
  __global const ushort* const bounds = TABLE(ushort, bounds_at) + t->first_bound;
#define LINE_OF(row) (HAS_BLOCKS ? (int)divided(row, &plan.block_height) : (row))
  ushort start = bounds[min(LINE_OF(id), lines)];
  ushort end = bounds[min(LINE_OF(id) + 1, lines)];

  // Past the end, a work-item repeats the last entry. Loads under conditions would not all start together.
#define ENTRY(i) (uint)min(first + i * step, entries - 1)
  index_word held[LOADS];
  uint places[LOADS];
  scalar terms[LOADS], factors[LOADS];
  if (entries > 0) {
    if (MULTIPLIES) EACH(i, LOADS) held[i] = passing_index(indices + first_entry + ENTRY(i));
    if (GATHERS) {
      EACH(i, LOADS) places[i] = passing_source(sources + first_entry + ENTRY(i));
    } else {
      EACH(i, LOADS) terms[i] = passing_value(values + first_entry * block_size(&a) + cell + ENTRY(i) * block_size(&a));
    }
  }
  // It keeps the compiler from saving registers by starting some of those loads only after others have ended.
  barrier(CLK_LOCAL_MEM_FENCE);
  if (entries > 0) {
    if (GATHERS) EACH(i, LOADS) terms[i] = value_from(values, places[i], MULTIPLIES ? plan.hermitian_values : 0);
    if (MULTIPLIES) EACH(i, LOADS) factors[i] = x[(long)held[i] * width * x_step];
    if (MULTIPLIES) EACH(i, LOADS) terms[i] = multiply(terms[i], factor_of(&a, &job, factors[i]));
    EACH(i, LOADS) {
      if (!HAS_BLOCKS | (first < step & first + i * step < entries)) products[padded(target + i * step * width)] = terms[i];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sum_bunches(products, bunches, has_long_lines ? TILE : 0);
  barrier(CLK_LOCAL_MEM_FENCE);

#define SUM_OF(part) sum_line(products, bunches, (part) * part_cells + start * width, (part) * part_cells + end * width)
  // A piece has one line, whose parts are the first work-items' rows.
  const int seam = t->seam;
  __global const planned_seam* const own = TABLE(planned_seam, seams_at) + max(seam, 0);
  __global scalar* const partials = PLACE_OF_PARTS(scalar, (__global scalar*)scratch, counters);
  if (seam >= 0 & id < height) {
    partials[(own->first_piece + get_group_id(0) - own->first_tile) * height + id] = SUM_OF(id);
#if MEETING != NO_MEETING
    if (count_arrival(counters + seam, own->pieces * height)) is_last = 1;
#endif
  }
#if MEETING != NO_MEETING
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  const scalar total = sum_pieces(own, is_last ? own->pieces : 0, partials, height, shares);
  if (id < (is_last ? height : 0)) STORE(own->line, id, total);
#endif

  _Pragma("unroll 1") for (int row = id; row < (seam < 0 ? lines * height : 0); row += GROUP_SIZE) {
    const int line = LINE_OF(row);
    const int part = row - line * height;
    if (row != id) start = bounds[line], end = bounds[line + 1];
    STORE(t->first_line + line, part, SUM_OF(part));
  }
}
)"sv;

/// A group for each seam, where the pieces' groups do not meet.
inline constexpr std::string_view sparse_join = GBLAS_FRAGMENT("sparse/planned.hpp") R"(
KERNEL(GROUP_SIZE) sparse_join(PLANNED_PARAMETERS) {
  __local scalar shares[GROUP_SIZE];
  OPEN_PRODUCT;
  __global const planned_seam* const own = TABLE(planned_seam, seams_at) + get_group_id(0);
  const scalar total = sum_pieces(own, own->pieces, (__global const scalar*)scratch, job.parts, shares);
  if (id < job.parts) STORE(own->line, id, total);
}
)"sv;

inline constexpr fragment planned_prelude[]{product_prelude, shared<planned_tile>, shared<planned_seam>,
                                            shared<planned_job>, sparse_pieces};

inline constexpr fragment sparse_planned_code[]{
    planned_prelude,  shared<planned_input>, meetings,       shared<line_sum_constant>,
    sparse_line_sums, sparse_passing,        sparse_sources, sparse_planned};
inline constexpr kernel<sparse_key, sparse_matvec_key, planned_key> sparse_planned_kernel{
    "sparse_planned", sparse_planned_code};

inline constexpr fragment sparse_join_code[]{planned_prelude, sparse_join};
inline constexpr kernel<sparse_key> sparse_join_kernel{"sparse_join", sparse_join_code};

}  // namespace kernels
}  // namespace gblas::detail
