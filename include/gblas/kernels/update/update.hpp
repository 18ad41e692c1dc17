#pragma once

#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

/// A CPU's work-item takes `serial_rows` adjacent rows, and its loops are quicker for a known rank. With
/// zeros, a work-item takes a chunk, and the job's rank.
GBLAS_SHARED_STRUCT(update_key, {
  int serial_rows = 0;
  int serial_rank = 0;
  int loads = 0;
  int rounds = 0;
});

GBLAS_SHARED_STRUCT(update_job, {
  band_argument a{};
  vector_argument x{};
  vector_argument y{};
  coefficient_argument alpha{};
  i64 rows = 0;
  i64 columns = 0;
  divisor blocks{};
  i32 lane_bits = 0;
  i32 is_hermitian = 0;
  i32 conjugates_alpha = 0;
  i32 rank = 0;
  i32 is_aligned = 0;
});

namespace kernels {

/// A += alpha x y^T, and with a rank of 2 its mirror image too. Lanes lie side by side down a column with
/// ROWS cells each, and a work-item updates LOADS columns in each of ROUNDS rounds. Groups off the triangle
/// end at once.
inline constexpr std::string_view update = GBLAS_FRAGMENT("update/update.hpp") R"(
#if SERIAL_ROWS > 0
#define ROWS SERIAL_ROWS
#define RANK SERIAL_RANK
#define HAS_ADJACENT_ROWS true
INLINE void load_rows(input_element* cells, __global const input_element* from) { EACH(e, ROWS) cells[e] = from[e]; }
INLINE void store_rows(__global input_element* to, const input_element* cells) { EACH(e, ROWS) to[e] = cells[e]; }
#else
#define ROWS WIDTH
#define RANK job.rank
#define HAS_ADJACENT_ROWS (WIDTH == 1 || job.is_aligned)
INLINE void load_rows(input_element* cells, __global const input_element* from) { split_chunk(load_chunk(from, true), cells); }
INLINE void store_rows(__global input_element* to, const input_element* cells) { store_chunk(to, join_chunk(cells)); }
#endif

// `count` elements of a vector, `spacing` apart. Those from `end` elements further on are 0.
INLINE void load_factors(input_element* factors, const int count, __global const input_element* cell, const vector_argument* x,
                         const long first, const int spacing, const int end) {
  cell += first * x->where.ld;
  EACH(e, count) {
    factors[e] = e * spacing < end ? *cell : (input_element)0;
    cell += spacing * x->where.ld;
  }
}

KERNEL(GROUP_SIZE) update(const update_job job, __global input_element* restrict a, __global const input_element* restrict x,
                          __global const input_element* restrict y, __global const real* alphas) {
  const uint group = get_group_id(0);
  const int id = get_local_id(0);
  const int lane = id & ((1 << job.lane_bits) - 1);
  const int spacing = HAS_ADJACENT_ROWS ? 1 : 1 << job.lane_bits;
  const uint strip = divided(group, &job.blocks);
  const long row = ((long)(group - strip * job.blocks.value) << job.lane_bits) * ROWS + (HAS_ADJACENT_ROWS ? lane * ROWS : lane);
  const long first_column = ((long)strip * (GROUP_SIZE >> job.lane_bits) + (id >> job.lane_bits)) * (LOADS * ROUNDS);
  const int rows = near(job.rows - row);
  const int columns = min(near(job.columns - first_column), LOADS * ROUNDS);
  // Counting from the work-item's first row and column, column c stores rows top + c to bottom + c.
  const int top = near(first_column - job.a.upper - row);
  const int bottom = near(first_column + job.a.lower - row);
  if (rows <= 0 || top > (ROWS - 1) * spacing || bottom + columns <= 0) return;
  const scalar alpha = conjugate_if(job.conjugates_alpha, read_coefficient(&job.alpha, alphas, 0));
  if (equals(alpha, 0)) return;

  a += job.a.where.offset + row + column_start(&job.a, first_column);
  // Each buffer adds to a launch's time, so y is null if it is x's.
  y = (y != 0 ? y : x) + job.y.where.offset;
  x += job.x.where.offset;
  input_element row_x[ROWS], row_y[ROWS];
  EACH(e, ROWS) row_y[e] = 0;
  load_factors(row_x, ROWS, x, &job.x, row, spacing, rows);
  if (RANK == 2) load_factors(row_y, ROWS, y, &job.y, row, spacing, rows);
  // A CPU has rounds to share this between. On a GPU it would hold back the loads of A.
  if (IS_COMPLEX && ROUNDS > 1) EACH(e, ROWS) {
    row_x[e] = cell_of(input_widen(row_x[e]), job.x.is_conjugated);
    row_y[e] = cell_of(input_widen(row_y[e]), job.y.is_conjugated);
  }
  const bool conjugates_x = ROUNDS == 1 && job.x.is_conjugated;
  const bool conjugates_y = ROUNDS == 1 && job.y.is_conjugated;

#define IS_STORED(column, e) lies_in(e * spacing, top + column, column < columns ? min(bottom + column + 1, rows) : 0)
  long step = column_step(&job.a, first_column, 1);
  _Pragma("unroll 1") for (int start = 0; start < (ROUNDS == 1 ? 1 : columns); start += LOADS) {
    const int last = start + LOADS - 1;
    const bool is_whole = HAS_ADJACENT_ROWS & IS_STORED(last, 0) & IS_STORED(start, (ROWS - 1));
    input_element column_x[LOADS], column_y[LOADS], held[LOADS][ROWS];
    __global input_element* cells[LOADS];
    EACH(load, LOADS) {
      column_x[load] = 0;
      cells[load] = a;
      a += step;
      step += job.a.growth;
    }
    load_factors(column_y, LOADS, y, &job.y, first_column + start, 1, columns - start);
    if (RANK == 2) load_factors(column_x, LOADS, x, &job.x, first_column + start, 1, columns - start);
    if (is_whole) {
      EACH(load, LOADS) load_rows(held[load], cells[load]);
    } else {
      EACH(load, LOADS) EACH(e, ROWS) held[load][e] = IS_STORED(start + load, e) ? cells[load][e * spacing] : (input_element)0;
    }

    EACH(load, LOADS) {
      const scalar from_x = value_of(column_x[load], job.x.is_conjugated);
      const scalar from_y = value_of(column_y[load], job.y.is_conjugated);
      const scalar for_x = scaled(alpha, conjugate_if(job.is_hermitian, from_y));
      const scalar for_y = conjugate_if(job.is_hermitian, scaled(alpha, from_x));
      // As in the reference BLAS, zeros leave their column alone, whatever they would multiply.
      const bool has_terms = !equals(from_y, 0) || !equals(from_x, 0);
      scalar sums[ROWS];
      EACH(e, ROWS) sums[e] = multiply_add(value_of(row_x[e], conjugates_x), for_x, input_widen(held[load][e]));
      if (RANK == 2) EACH(e, ROWS) sums[e] = multiply_add(value_of(row_y[e], conjugates_y), for_y, sums[e]);
      EACH(e, ROWS) held[load][e] = has_terms ? input_narrow(sums[e]) : held[load][e];
#if IS_COMPLEX
      const int diagonal = job.is_hermitian ? near(first_column - row) + start + load : -1;
      if (lies_in(diagonal, 0, ROWS * spacing)) EACH(e, ROWS) if (e * spacing == diagonal) held[load][e].y = 0;
#endif
    }

    if (is_whole) {
      EACH(load, LOADS) store_rows(cells[load], held[load]);
    } else {
      EACH(load, LOADS) EACH(e, ROWS) if (IS_STORED(start + load, e)) cells[load][e * spacing] = held[load][e];
    }
  }
}
)"sv;

inline constexpr fragment update_code[]{band_prelude, shared<update_job>, update};
inline constexpr kernel<band_key, update_key> update_kernel{"update", update_code};

}  // namespace kernels
}  // namespace gblas::detail
