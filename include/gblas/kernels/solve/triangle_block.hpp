#pragma once

#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(block_key, {
  element_format input_format{};
  element_format output_format{};
  int solves = 0;
  int rows = 0;
  int slices = 0;
  int lanes = 0;
  int columns = 0;
});

GBLAS_SHARED_STRUCT(block_job, {
  strided_argument a{};
  strided_argument b{};
  strided_argument c{};
  coefficient_argument alpha{};
  i64 size = 0;
  i64 columns = 0;
  u32 strips = 0;
  u32 blocks = 0;
  i32 is_backward = 0;
  i32 is_unit = 0;
  i64 applies_alpha = 0;
});

namespace kernels {

/// C = inverse(A) * B by substitution, or C = A * B, for each diagonal block of a triangle. Rows count in the
/// order of solving, so that every triangle is a lower one.
inline constexpr std::string_view triangle_block = GBLAS_FRAGMENT("solve/triangle_block.hpp") R"(
// A group takes a block and a strip of columns. Each work-item keeps sums for ROWS adjacent rows of COLUMNS columns.
// In each step one slice of work-items finishes its rows, and the slices below add what those rows give them.
#define SIDE (SLICES * ROWS)
#define STRIP (LANES * COLUMNS)
#define GROUP_SIZE (SLICES * LANES)
#define A_LOADS MAX(ROWS * ROWS / LANES, 1)
#define B_LOADS MAX(ROWS * COLUMNS / SLICES, 1)
// The padding keeps slices, and the rows of a strip, in different banks.
#define SLICE_CELLS (ROWS * ROWS + ROWS)
#define PANEL_CELLS (SLICES * SLICE_CELLS)
#define STRIP_LINE (STRIP + 32 / ROWS)

// A work-item's cells of a panel: the first, and the way to the next. Neighbours take neighbouring memory.
typedef struct {
  int2 first;
  int2 step;
  long offset;
  long distance;
} walk;

// `way` is -1 where the rows count backward, and `column_way` where the columns do.
INLINE void open_walk(walk* w, const strided_argument* x, const long way, const long column_way, const int rows, const int columns) {
  const int id = get_local_id(0);
  const bool is_column_major = x->row_step == 1;
  w->first = is_column_major ? (int2)(id % rows, id / rows) : (int2)(id / columns, id % columns);
  w->step = is_column_major ? (int2)(0, GROUP_SIZE / rows) : (int2)(GROUP_SIZE / columns, 0);
  const long row_step = way * x->row_step;
  const long column_step = column_way * x->where.ld;
  w->offset = w->first.x * row_step + w->first.y * column_step;
  w->distance = w->step.x * row_step + w->step.y * column_step;
}

INLINE int2 place_of(const walk* w, const int load) { return w->first + load * w->step; }

INLINE void read_column(__local const scalar* from, scalar* into) {
  EACH(part, ROWS / RUN) split_run(((__local const run*)from)[part], into + part * RUN);
}

INLINE scalar rounded(const scalar value) { return output_widen(output_narrow(value)); }

// Dividing would be the slowest link of the chain. A product with the inverse, corrected by its remainder, is as
// accurate unless something is not finite. Returns whether all was.
INLINE bool substitute_quickly(__local const scalar* triangle, __local const scalar* inverses,
                               scalar values[COLUMNS][ROWS]) {
  real total = 0;
  EACH(k, ROWS) {
    scalar entries[ROWS];
    read_column(triangle + k * ROWS, entries);
    EACH(j, COLUMNS) {
      const scalar numerator = values[j][k];
      const scalar estimate = multiply(values[j][k], inverses[k]);
      values[j][k] = rounded(multiply_add(multiply_add(-estimate, entries[k], values[j][k]), inverses[k], estimate));
      total += doubt_of(numerator, values[j][k]);
      EACH(i, ROWS) if (i > k) values[j][i] = multiply_add(-entries[i], values[j][k], values[j][i]);
    }
  }
  return isfinite(total);
}

INLINE void substitute_by_division(__local const scalar* triangle, __local scalar* column) {
  _Pragma("unroll 1") for (int i = 0; i < ROWS; ++i) {
    scalar value = column[i * STRIP_LINE];
    for (int k = 0; k < i; ++k) value = multiply_add(-triangle[k * ROWS + i], column[k * STRIP_LINE], value);
    column[i * STRIP_LINE] = rounded(quotient(value, triangle[i * ROWS + i]));
  }
}

#define EACH_CELL EACH(j, COLUMNS) EACH(i, ROWS)
#define CELL(strip, i, j) (strip)[(i) * STRIP_LINE + (j) * LANES]

INLINE void finish_rows(__local const scalar* triangle, __local const scalar* inverses, __local const scalar* sides,
                        __local scalar* results, scalar sums[COLUMNS][ROWS]) {
#if SOLVES
  scalar values[COLUMNS][ROWS];
  EACH_CELL values[j][i] = CELL(sides, i, j) - sums[j][i];
  if (substitute_quickly(triangle, inverses, values)) {
    EACH_CELL CELL(results, i, j) = values[j][i];
    return;
  }
  EACH_CELL CELL(results, i, j) = CELL(sides, i, j) - sums[j][i];
  _Pragma("unroll 1") for (int j = 0; j < COLUMNS; ++j) substitute_by_division(triangle, results + j * LANES);
#else
  EACH(k, ROWS) {
    scalar entries[ROWS];
    read_column(triangle + k * ROWS, entries);
    EACH_CELL if (i >= k) sums[j][i] = multiply_add(entries[i], CELL(sides, k, j), sums[j][i]);
  }
  EACH_CELL CELL(results, i, j) = sums[j][i];
#endif
}

KERNEL(GROUP_SIZE) triangle_block(const block_job job, __global const input_element* a, __global const input_element* b,
                                  __global output_element* c, __global const real* alphas, __global const long* lists) {
  __local run panel_runs[2 * PANEL_CELLS / RUN];
  __local scalar sides[2 * ROWS * STRIP_LINE];
  __local scalar results[ROWS * STRIP_LINE];
  __local scalar inverses[SIDE];
  __local scalar* const panels = (__local scalar*)panel_runs;
  const uint group = get_group_id(0);
  const int id = get_local_id(0);
  const int slice = id / LANES;
  const int lane = id % LANES;
  const long item = group / job.strips / job.blocks;
  const long start = (long)(group / job.strips % job.blocks) * SIDE;
  const long first_column = (long)(group % job.strips) * STRIP;
  const int size = min(job.size - start, (long)SIDE);
  const int columns = min(job.columns - first_column, (long)STRIP);
  const long first_row = job.is_backward ? start + size - 1 : start;
  const long way = job.is_backward ? -1 : 1;
  const scalar alpha = read_coefficient(&job.alpha, alphas, item);
  const int read_rows = equals(alpha, 0) ? 0 : size;
  const scalar factor = job.applies_alpha && read_rows > 0 ? alpha : ONE;

  a += item_offset(&job.a.where, lists, item) + first_row * (job.a.row_step + job.a.where.ld);
  b += item_offset(&job.b.where, lists, item) + first_row * job.b.row_step + first_column * job.b.where.ld;
  c += item_offset(&job.c.where, lists, item) + first_row * job.c.row_step + first_column * job.c.where.ld;
  walk in_a, in_b, in_c;
  open_walk(&in_a, &job.a, way, way, SIDE, ROWS);
  open_walk(&in_b, &job.b, way, 1, ROWS, STRIP);
  open_walk(&in_c, &job.c, way, 1, ROWS, STRIP);

  // Past the edge the block is the identity, and B is zero.
  input_element next_a[A_LOADS], next_b[B_LOADS];
#define IS_IN_A(place, base) (place.y < ROWS && place.x < read_rows && place.x >= base + place.y + job.is_unit)
#define IS_IN_STRIP(place, rows) (place.x < min(rows, ROWS) && place.y < columns)
#define FETCH(base)                                                                                          \
  EACH(load, A_LOADS) {                                                                                      \
    const long cell = in_a.offset + (base) * way * job.a.where.ld + load * in_a.distance;                    \
    next_a[load] = IS_IN_A(place_of(&in_a, load), (base)) ? a[cell] : (input_element)0;                       \
  }                                                                                                          \
  EACH(load, B_LOADS) {                                                                                      \
    const long cell = in_b.offset + (base) * way * job.b.row_step + load * in_b.distance;                    \
    next_b[load] = IS_IN_STRIP(place_of(&in_b, load), read_rows - (base)) ? b[cell] : (input_element)0;       \
  }
  FETCH(0);
  if (id < SIDE) {
    const bool is_stored = id < read_rows && !job.is_unit;
    const scalar pivot = is_stored ? input_widen(a[id * way * (job.a.row_step + job.a.where.ld)]) : ONE;
    const scalar inverse = SOLVES ? quotient(ONE, conjugate_if(job.a.is_conjugated, pivot)) : ONE;
    inverses[id] = isnormal(largest_part(inverse)) ? inverse : make_scalar(NAN, NAN);
  }

  scalar sums[COLUMNS][ROWS];
  EACH_CELL sums[j][i] = ZERO;
  // Step -1 only fills the first panel.
  _Pragma("unroll 1") for (int step = -1; step * ROWS < size; ++step) {
    __local const scalar* const mine = panels + (step & 1) * PANEL_CELLS + slice * SLICE_CELLS;
    __local const scalar* const my_sides = sides + (step & 1) * (ROWS * STRIP_LINE) + lane;
    if (slice == step) finish_rows(mine, inverses + step * ROWS, my_sides, results + lane, sums);

    const int next = (step + 1) * ROWS;
    EACH(load, A_LOADS) {
      const int2 place = place_of(&in_a, load);
      const bool is_one = place.x == next + place.y && (job.is_unit || place.x >= read_rows);
      if (LANES <= ROWS * ROWS || (place.x < SIDE && place.y < ROWS)) {
        panels[(~step & 1) * PANEL_CELLS + (uint)place.x / ROWS * SLICE_CELLS + place.y * ROWS + (uint)place.x % ROWS] =
            is_one ? ONE : conjugate_if(job.a.is_conjugated, input_widen(next_a[load]));
      }
    }
    EACH(load, B_LOADS) {
      const int2 place = place_of(&in_b, load);
      if (place.x < ROWS && place.y < STRIP) {
        sides[((~step & 1) * ROWS + place.x) * STRIP_LINE + place.y] =
            scaled(factor, conjugate_if(job.b.is_conjugated, input_widen(next_b[load])));
      }
    }
    FETCH(next + ROWS);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (step >= 0 && slice > step && slice * ROWS < size) {
      __local const scalar* const factors = SOLVES ? results + lane : my_sides;
      EACH(k, ROWS) {
        scalar entries[ROWS];
        read_column(mine + k * ROWS, entries);
        EACH_CELL sums[j][i] = multiply_add(entries[i], CELL(factors, k, j), sums[j][i]);
      }
    }
    EACH(load, B_LOADS) {
      const int2 place = place_of(&in_c, load);
      if (step >= 0 && IS_IN_STRIP(place, size - step * ROWS)) {
        c[in_c.offset + step * ROWS * way * job.c.row_step + load * in_c.distance] =
            output_narrow(conjugate_if(job.c.is_conjugated, results[place.x * STRIP_LINE + place.y]));
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
)"sv;

inline constexpr fragment triangle_block_code[]{
    streaming_prelude, shared<strided_argument>, shared<block_job>, for_output, storage, unbounded, division,
    triangle_block};
inline constexpr kernel<block_key> triangle_block_kernel{
    "triangle_block", triangle_block_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
