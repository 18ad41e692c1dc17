#pragma once

#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(update_key, {
  int loads = 0;
  int rounds = 0;
  int rank = 0;
});

GBLAS_SHARED_STRUCT(update_job, {
  band_argument a{};
  vector_argument x{};
  vector_argument y{};
  coefficient_argument alpha{};
  i64 rows = 0;
  i64 columns = 0;
  i32 blocks = 0;
  i32 lane_bits = 0;
  i32 is_hermitian = 0;
  i32 conjugates_alpha = 0;
});

namespace kernels {

/// A += alpha x y^T, and with RANK 2 its mirror image too. Lanes lie side by side down a column with a chunk
/// each, and a work-item updates LOADS columns in each of ROUNDS rounds. Groups off the triangle end at once.
inline constexpr std::string_view update = GBLAS_FRAGMENT("update/update.hpp") R"(
KERNEL(GROUP_SIZE) update(const update_job job, __global input_element* restrict a, __global const input_element* restrict x,
                          __global const input_element* restrict y, __global const real* alphas) {
  const uint group = get_group_id(0);
  const int id = get_local_id(0);
  const int slices = GROUP_SIZE >> job.lane_bits;
  const long row = (((long)(group % job.blocks) << job.lane_bits) + (id & ((1 << job.lane_bits) - 1))) * WIDTH;
  const long first_column = ((long)(group / job.blocks) * slices + (id >> job.lane_bits)) * (LOADS * ROUNDS);
  const int cells = near(job.rows - row);
  const int columns = near(job.columns - first_column);
  // Cell e of the chunk is stored in columns low + e to high + e.
  const int low = near(row - job.a.lower - first_column);
  const int high = near(row + job.a.upper - first_column);
  if (cells <= 0 || low >= LOADS * ROUNDS || high + WIDTH <= 0) return;
  const scalar alpha = conjugate_if(job.conjugates_alpha, read_coefficient(&job.alpha, alphas, 0));
  if (equals(alpha, 0)) return;

  a += job.a.where.offset + row;
  x += job.x.where.offset;
  y += job.y.where.offset;
  scalar row_x[WIDTH], row_y[WIDTH];
  EACH(e, WIDTH) {
    row_x[e] = e < cells ? read_element(x, &job.x, row + e) : ZERO;
    row_y[e] = RANK == 2 && e < cells ? read_element(y, &job.y, row + e) : ZERO;
  }

#define IS_STORED(column, e) (column < columns && e < cells && (OUTLINE == WHOLE || (column - e >= low && column - e <= high)))
#define IS_WHOLE(column) (IS_STORED(column, 0) && IS_STORED(column, (WIDTH - 1)))
  _Pragma("unroll 1") for (int start = 0; start < LOADS * ROUNDS && start < columns; start += LOADS) {
    chunk held[LOADS];
    scalar for_x[LOADS], for_y[LOADS];
    bool has_terms[LOADS];
    EACH(load, LOADS) {
      const int column = start + load;
      const long index = first_column + min(column, columns - 1);
      load_chunk(held[load], a + column_start(&job.a, index), IS_WHOLE(column));
      const scalar column_y = read_element(y, &job.y, index);
      const scalar column_x = RANK == 2 ? read_element(x, &job.x, index) : ZERO;
      for_x[load] = scaled(alpha, conjugate_if(job.is_hermitian, column_y));
      for_y[load] = conjugate_if(job.is_hermitian, scaled(alpha, column_x));
      // As in the reference BLAS, zeros leave their column alone, whatever they would multiply.
      has_terms[load] = !equals(column_y, 0) || !equals(column_x, 0);
    }
    EACH(load, LOADS) {
      const int column = start + load;
      __global input_element* cell = a + column_start(&job.a, first_column + column);
      const bool is_whole = IS_WHOLE(column);
      if (WIDTH > 1 && !is_whole) {
        EACH(e, WIDTH) if (IS_STORED(column, e)) held[load][e] = cell[e];
      }
      EACH(e, WIDTH) {
        scalar sum = multiply_add(row_x[e], for_x[load], input_widen(held[load][e]));
        if (RANK == 2) sum = multiply_add(row_y[e], for_y[load], sum);
        held[load][e] = has_terms[load] ? input_narrow(sum) : held[load][e];
#if IS_COMPLEX
        if (job.is_hermitian && row + e == first_column + column) held[load][e].y = 0;
#endif
      }
      if (is_whole) {
        store_chunk(cell, held[load]);
      } else if (WIDTH > 1) {
        EACH(e, WIDTH) if (IS_STORED(column, e)) cell[e] = held[load][e];
      }
    }
  }
}
)"sv;

inline constexpr fragment update_code[]{band_prelude, shared<update_job>, update};
inline constexpr kernel<band_key, update_key> update_kernel{"update", update_code};

}  // namespace kernels
}  // namespace gblas::detail
