#pragma once

#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

/// Local memory holds a triangle of order `side`, and `strip_cells` of B.
GBLAS_SHARED_STRUCT(small_triangle_key, {
  element_format input_format{};
  int group_size = 0;
  int rows = 0;
  int side = 0;
  int strip_cells = 0;
});

/// An upper triangle counts its rows and columns backward, and B its rows, so the kernel sees a lower one.
GBLAS_SHARED_STRUCT(stepped_matrix, {
  i64 offset = 0;
  i64 row_step = 0;
  i64 column_step = 0;
  i32 is_row_major = 0;
  i32 is_conjugated = 0;
});

/// `fold` is one more than the order, and `strip_line` is the length of a strip's lines in memory.
GBLAS_SHARED_STRUCT(small_triangle_job, {
  stepped_matrix a{};
  stepped_matrix b{};
  coefficient_argument alpha{};
  divisor fold{};
  divisor strip_line{};
  i32 order = 0;
  i32 columns = 0;
  i32 width_bits = 0;
  i32 is_unit = 0;
});

namespace kernels {

/// B = alpha * A * B in place, for a triangle that fits local memory.
inline constexpr std::string_view small_triangle = GBLAS_FRAGMENT("solve/small_triangle.hpp") R"(
// A group loads all of A and a strip of B's columns, and a work-item sums ROWS rows of one column. Lanes lie across
// the strip, so they read the same cells of A, and no step is spent outside the triangle.
#define LOADS (SIDE > 64 ? 5 : 3)

// A lies in local memory in bands of ROWS rows, each by columns and as far as the diagonal.
#define BAND_START(first_row) ((first_row) * ((first_row) + ROWS) / 2)

// Numbers the triangle's cells in the order of memory. Each short line is followed by a long one, and all such pairs
// have the same length.
INLINE int2 cell_of_triangle(const small_triangle_job* job, const int number) {
  const int pair = divided(number, &job->fold);
  const int along = number - pair * job->fold.value;
  const int2 cell = along <= pair ? (int2)(pair, along) : (int2)(job->order - 1 - pair, along - pair - 1);
  return job->a.is_row_major ? cell : job->order - 1 - cell.yx;
}

INLINE int2 cell_of_strip(const small_triangle_job* job, const int number) {
  const int line = divided(number, &job->strip_line);
  const int2 cell = (int2)(line, number - line * job->strip_line.value);
  return job->b.is_row_major ? cell : cell.yx;
}

INLINE long offset_of(const stepped_matrix* x, const int2 cell) { return cell.x * x->row_step + cell.y * x->column_step; }

// A step of k, for the rows from `first` on.
INLINE void add_step(scalar* sums, __local const scalar* of_a, const scalar of_b, const int first) {
  scalar column[ROWS];
  EACH(part, ROWS / RUN) split_run(((__local const run*)of_a)[part], column + part * RUN);
  EACH(i, ROWS) if (i >= first) sums[i] = multiply_add(column[i], of_b, sums[i]);
}

KERNEL(GROUP_SIZE) small_triangle(const small_triangle_job job, __global const input_element* a, __global input_element* b,
                                  __global const real* alphas) {
  __local run triangle_runs[BAND_START(SIDE) / RUN];
  __local scalar strip[STRIP_CELLS];
  __local scalar* const triangle = (__local scalar*)triangle_runs;
  const int id = get_local_id(0);
  const int width = 1 << job.width_bits;
  const int pitch = width + 1;
  const int first_column = get_group_id(0) * width;
  const int columns = min(job.columns - first_column, width);
  const int triangle_cells = job.order * (job.order + 1) / 2;
  const int strip_cells = job.order * width;
  const scalar alpha = read_coefficient(&job.alpha, alphas, 0);
  const bool has_factors = !equals(alpha, 0);
  a += job.a.offset;
  b += job.b.offset + first_column * job.b.column_step;

  const int loaded_cells = has_factors ? max(triangle_cells, strip_cells) : 0;
  _Pragma("unroll 1") for (int start = id; start < loaded_cells; start += LOADS * GROUP_SIZE) {
    input_element held_a[LOADS], held_b[LOADS];
    int a_places[LOADS], b_places[LOADS];
    EACH(load, LOADS) {
      const int number = start + load * GROUP_SIZE;
      const int2 in_a = cell_of_triangle(&job, number);
      const int2 in_b = cell_of_strip(&job, number);
      const bool is_stored = (number < triangle_cells) & (in_a.x - in_a.y >= job.is_unit);
      a_places[load] = number < triangle_cells ? BAND_START((uint)in_a.x & -ROWS) + in_a.y * ROWS + (in_a.x & (ROWS - 1)) : -1;
      b_places[load] = number < strip_cells ? in_b.x * pitch + in_b.y : -1;
      held_a[load] = is_stored ? a[offset_of(&job.a, in_a)] : input_narrow(ONE);
      held_b[load] = (number < strip_cells) & (in_b.y < columns) ? b[offset_of(&job.b, in_b)] : (input_element)0;
    }
    EACH(load, LOADS) {
      if (a_places[load] >= 0) triangle[a_places[load]] = conjugate_if(job.a.is_conjugated, input_widen(held_a[load]));
      if (b_places[load] >= 0) strip[b_places[load]] = conjugate_if(job.b.is_conjugated, input_widen(held_b[load]));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // The last rows go first: no row above them needs their B, so their results can take its place.
  const int round_rows = (GROUP_SIZE >> job.width_bits) * ROWS;
  __local scalar* const mine = strip + (id & (width - 1));
  _Pragma("unroll 1") for (int last = (job.order - 1) & -ROWS; last >= 0; last -= round_rows) {
    const int row = last - (id >> job.width_bits) * ROWS;
    scalar sums[ROWS];
    EACH(i, ROWS) sums[i] = ZERO;
    if (has_factors & (row >= 0)) {
      __local const scalar* const band = triangle + BAND_START((uint)row);
      _Pragma("unroll 1") for (int k = 0; k < row; k += ROWS) {
        EACH(step, ROWS) add_step(sums, band + (k + step) * ROWS, mine[(k + step) * pitch], 0);
      }
      // No cell outside the triangle is a factor, not even as a zero.
      EACH(step, ROWS) add_step(sums, band + (row + step) * ROWS, mine[(row + step) * pitch], step);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row >= 0) EACH(i, ROWS) mine[(row + i) * pitch] = sums[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  _Pragma("unroll 2") for (int number = id; number < strip_cells; number += GROUP_SIZE) {
    const int2 cell = cell_of_strip(&job, number);
    const scalar value = has_factors ? scaled(alpha, strip[cell.x * pitch + cell.y]) : ZERO;
    if (cell.y < columns) b[offset_of(&job.b, cell)] = input_narrow(conjugate_if(job.b.is_conjugated, value));
  }
}
)"sv;

inline constexpr fragment small_triangle_code[]{streaming_prelude, shared<stepped_matrix>,
                                                shared<small_triangle_job>, small_triangle};
inline constexpr kernel<small_triangle_key> small_triangle_kernel{"small_triangle", small_triangle_code};

}  // namespace kernels
}  // namespace gblas::detail
