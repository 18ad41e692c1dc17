#pragma once

#include "gblas/kernels/matvec/matvec.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(matvec_symmetric_key, {
  int loads = 0;
  int side = 0;
  int lanes = 0;
});

namespace kernels {

/// Both halves of a symmetric or Hermitian product from one reading of the stored triangle, less its
/// diagonal. A group takes a square tile, and leaves a partial sum for each of its rows and for each of its
/// columns.
inline constexpr std::string_view matvec_symmetric = GBLAS_FRAGMENT("matvec/symmetric.hpp") R"(
#define SLICES (GROUP_SIZE / LANES)
#define CHUNKS (SIDE / LANES / WIDTH)
#define AT_ONCE MIN(MAX(LOADS / CHUNKS, 1), SIDE / SLICES)

INLINE int row_in_tile(const int part, const int e) {
  return (part * LANES + (uint)get_local_id(0) % LANES) * WIDTH + e;
}

// The edge of the matrix or the diagonal crosses a tile that is not whole.
INLINE void sum_tile(const matvec_job* job, const share* s, const long order, const long first_row, const long first_column,
                     const bool is_whole, scalar* row_sums, __local scalar* column_sums) {
  const bool mirror_conjugates = job->diagonal == REAL_DIAGONAL;
  const int rows = near(order - first_row);
  const int columns = near(order - first_column);
  const int low = near(first_column - first_row - job->a.upper);
  const int high = near(first_column - first_row + job->a.lower);
  scalar row_factors[CHUNKS * WIDTH];
  EACH(part, CHUNKS) EACH(e, WIDTH) {
    const int row = row_in_tile(part, e);
    const scalar factor = is_whole || row < rows ? read_x(job, s, first_row + row) : ZERO;
    row_factors[part * WIDTH + e] = conjugate_if(mirror_conjugates, factor);
  }

#define IS_STORED(row, column) (is_whole || (row < rows && column < columns && row - column >= low && row - column <= high))
  _Pragma("unroll 1") for (int start = (uint)get_local_id(0) / LANES; start < SIDE; start += SLICES * AT_ONCE) {
    chunk held[AT_ONCE][CHUNKS];
    scalar factors[AT_ONCE];
    EACH(turn, AT_ONCE) {
      const int column = start + turn * SLICES;
      __global const input_element* cells = s->a + column_start(&job->a, first_column + column) + first_row;
      factors[turn] = is_whole || column < columns ? read_x(job, s, first_column + column) : ZERO;
      EACH(part, CHUNKS) {
        if (is_whole) {
          load_chunk(held[turn][part], cells + row_in_tile(part, 0), true);
        } else {
          EACH(e, WIDTH) {
            const int row = row_in_tile(part, e);
            held[turn][part][e] = IS_STORED(row, column) ? cells[row] : (input_element)0;
          }
        }
      }
    }
    EACH(turn, AT_ONCE) {
      const int column = start + turn * SLICES;
      scalar down = ZERO;
      EACH(part, CHUNKS) EACH(e, WIDTH) {
        const int row = row_in_tile(part, e);
        const int mine = part * WIDTH + e;
        const scalar entry = input_widen(held[turn][part][e]);
        if (IS_STORED(row, column)) {
          row_sums[mine] = multiply_add(entry, factors[turn], row_sums[mine]);
          down = multiply_add(entry, row_factors[mine], down);
        }
      }
      column_sums[column * (LANES + 1) + (uint)get_local_id(0) % LANES] = conjugate_if(mirror_conjugates, down);
    }
  }
}

// Adds the `count` sums that the group holds for each of SIDE outputs, and stores them in a slot.
INLINE void emit_side(const matvec_job* job, share* s, __local const scalar* sums, const int count, const int slot,
                      const long first_output, const long order) {
  s->split = slot;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int output = get_local_id(0); output < SIDE; output += GROUP_SIZE) {
    scalar sum = ZERO;
    EACH(term, count) sum += sums[output * (count + 1) + term];
    if (first_output + output < order) emit(job, s, first_output + output, sum);
  }
}

KERNEL(GROUP_SIZE) matvec_symmetric(MATVEC_PARAMETERS) {
  share s;
  OPEN_SHARE(s);

  // The triangle of tiles is folded into a rectangle, slots wide: a long line and a short one side by side.
  const int tiles = job.slots - 1;
  const int line = s.block / job.slots;
  const int place = s.block % job.slots;
  const bool is_short = place >= tiles - line;
  const int minor = is_short ? tiles - 1 - line : line;
  const int major = is_short ? place - 1 : line + place;
  const bool is_repeated = is_short && minor == line;
  const bool is_lower = job.a.upper < 0;
  const long first_row = (long)(is_lower ? major : minor) * SIDE;
  const long first_column = (long)(is_lower ? minor : major) * SIDE;
  // An idle group has no outputs. PoCL 3.1 miscompiles a return before these barriers.
  const long order = is_repeated || equals(s.alpha, 0) ? 0 : job.outputs;

  __local scalar shared[SIDE * (MAX(LANES, SLICES) + 1)];
  scalar row_sums[CHUNKS * WIDTH];
  EACH(mine, CHUNKS * WIDTH) row_sums[mine] = ZERO;
  if (major != minor && (long)(major + 1) * SIDE <= order) {
    sum_tile(&job, &s, order, first_row, first_column, true, row_sums, shared);
  } else {
    sum_tile(&job, &s, order, first_row, first_column, false, row_sums, shared);
  }

  // Outputs of tile-line t get slots 0 to t from one kind of sum, and the rest from the other.
  emit_side(&job, &s, shared, LANES, is_lower ? major + 1 : minor, first_column, order);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(part, CHUNKS) EACH(e, WIDTH) {
    shared[row_in_tile(part, e) * (SLICES + 1) + (uint)get_local_id(0) / LANES] = row_sums[part * WIDTH + e];
  }
  emit_side(&job, &s, shared, SLICES, is_lower ? minor : major + 1, first_row, order);
}
)"sv;

inline constexpr fragment matvec_symmetric_code[]{matvec_prelude, matvec_symmetric};
inline constexpr kernel<band_key, matvec_symmetric_key> matvec_symmetric_kernel{"matvec_symmetric",
                                                                                matvec_symmetric_code};

}  // namespace kernels
}  // namespace gblas::detail
