#pragma once

#include "gblas/kernels/matvec/matvec.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(matvec_symmetric_key, {
  int side = 0;
  int lanes = 0;
});

namespace kernels {

/// Both halves of a symmetric or Hermitian product from one reading of the stored triangle, less its
/// diagonal. A group takes a square tile, and leaves a partial sum for each of its rows and for each of its
/// columns. A triangular product wants only one kind, and gets zeros for the other.
inline constexpr std::string_view matvec_symmetric = GBLAS_FRAGMENT("matvec/symmetric.hpp") R"(
#define SLICES (GROUP_SIZE / LANES)
#define ROWS (SIDE / LANES)
#define AT_ONCE(cells) MIN(MAX(LOADS * (cells) / ROWS, 1), SIDE / SLICES)

// A lane's rows come in chunks, or else lie LANES apart.
INLINE int row_in_tile(const bool has_chunks, const int mine) {
  const int lane = (uint)get_local_id(0) % LANES;
  return has_chunks ? (mine / WIDTH * LANES + lane) * WIDTH + mine % WIDTH : mine * LANES + lane;
}

// A tile has chunks if it is aligned, and neither the edge of the matrix nor the diagonal crosses it.
INLINE void sum_tile(const matvec_job* job, const share* s, const long order, const long first_row, const long first_column,
                     const bool has_chunks, scalar* row_sums, __local scalar* column_sums) {
  const int at_once = has_chunks ? AT_ONCE(WIDTH) : AT_ONCE(MIN(WIDTH, 4));
  const bool mirror_conjugates = job->diagonal == REAL_DIAGONAL;
  const int rows = near(job->outputs - first_row);
  const int columns = near(order - first_column);
  const int low = near(first_column - first_row - job->a.upper);
  const int high = near(first_column - first_row + job->a.lower);
  scalar row_factors[ROWS];
  EACH(mine, ROWS) {
    const int row = row_in_tile(has_chunks, mine);
    const input_element cell = s->x[(first_row + (has_chunks ? row : min(row, rows - 1))) * job->x.where.ld];
    row_factors[mine] = value_of(cell, job->is_conjugated ^ job->x.is_conjugated ^ mirror_conjugates);
    row_sums[mine] = ZERO;
    // Without this, NVIDIA's compiler does not unroll the loop for doubles.
    if (IS_DOUBLE && mine == ROWS - 1) break;
  }

  const int slice = (uint)get_local_id(0) / LANES;
  __global const input_element* cells = s->a + column_start(&job->a, first_column + slice) + first_row;
  long step = column_step(&job->a, first_column + slice, SLICES);
#define IS_STORED(mine, column) \
  (has_chunks || lies_in(row_in_tile(false, mine), low + column, column < columns ? min(high + column + 1, rows) : 0))
  _Pragma("unroll 1") for (int start = slice; start < SIDE; start += SLICES * at_once) {
    chunk held[AT_ONCE(WIDTH)][ROWS / WIDTH];
    input_element entries[AT_ONCE(WIDTH)][ROWS];
    input_element from_x[AT_ONCE(WIDTH)];
    EACH(turn, at_once) {
      const int column = start + turn * SLICES;
      from_x[turn] = has_chunks || column < columns ? s->x[(first_column + column) * job->x.where.ld] : (input_element)0;
      if (has_chunks) {
        EACH(part, ROWS / WIDTH) held[turn][part] = load_entries(cells + row_in_tile(true, part * WIDTH), true, s->policy);
      } else {
        EACH(mine, ROWS) entries[turn][mine] = load_entry(cells + row_in_tile(false, mine), IS_STORED(mine, column), s->policy);
      }
      cells += step;
      step += step_growth(&job->a, SLICES);
    }
    end_loads();
    EACH(turn, at_once) {
      const int column = start + turn * SLICES;
      const scalar factor = value_of(from_x[turn], job->is_conjugated != job->x.is_conjugated);
      if (has_chunks) EACH(part, ROWS / WIDTH) split_chunk(held[turn][part], entries[turn] + part * WIDTH);
      scalar down = ZERO;
      EACH(mine, ROWS) {
        const scalar entry = input_widen(entries[turn][mine]);
        if (IS_STORED(mine, column)) {
          row_sums[mine] = multiply_add(entry, factor, row_sums[mine]);
          down = multiply_add(entry, row_factors[mine], down);
        }
      }
      column_sums[column * (LANES + 1) + (uint)get_local_id(0) % LANES] = conjugate_if(mirror_conjugates, down);
    }
  }
}

// Adds the `count` sums that the group holds for each of SIDE outputs, and stores them in a slot.
INLINE void emit_side(const matvec_job* job, share* s, __local const scalar* sums, const int count, const int slot,
                      const long first_output, const long order, const bool is_wanted) {
  s->split = slot;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int output = get_local_id(0); output < SIDE; output += GROUP_SIZE) {
    scalar sum = ZERO;
    EACH(term, count) sum += sums[output * (count + 1) + term];
    if (first_output + output < order) emit(job, s, first_output + output, is_wanted ? sum : ZERO);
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
  const bool is_lower = job.a.upper <= 0;
  const long first_row = (long)(is_lower ? major : minor) * SIDE;
  const long first_column = (long)(is_lower ? minor : major) * SIDE;
  // An idle group has no outputs. PoCL 3.1 miscompiles a return before these barriers.
  const long order = is_repeated || equals(s.alpha, 0) ? 0 : job.outputs;

  __local scalar shared[SIDE * (MAX(LANES, SLICES) + 1)];
  scalar row_sums[ROWS];
  // Elements of 16 bytes are chunks in any storage.
  const bool has_chunks = (job.is_aligned || WIDTH == 1) && major != minor && (long)(major + 1) * SIDE <= order;
  if (has_chunks) {
    sum_tile(&job, &s, order, first_row, first_column, true, row_sums, shared);
  } else {
    sum_tile(&job, &s, order, first_row, first_column, false, row_sums, shared);
  }

  // Outputs of tile-line t get slots 0 to t from one kind of sum, and the rest from the other.
  emit_side(&job, &s, shared, LANES, is_lower ? major + 1 : minor, first_column, order, job.sums_down);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(mine, ROWS) shared[row_in_tile(has_chunks, mine) * (SLICES + 1) + (uint)get_local_id(0) / LANES] = row_sums[mine];
  emit_side(&job, &s, shared, SLICES, is_lower ? minor : major + 1, first_row, order, job.sums_across);

#if MEETING != NO_MEETING
  // The tiles that fill a line's slots are also all those that read its part of x.
  __local int is_last[2];
  if (job.meets && !is_repeated) {
    arrive(counters + (get_local_id(0) == 0 ? minor : major), job.slots, 2, is_last);
    const int end = is_last[1] ? 2 * SIDE : SIDE;
    _Pragma("unroll 1") for (int done = is_last[0] ? 0 : SIDE; done < end; done += MIN(SIDE, GROUP_SIZE)) {
      const long first = (long)(done < SIDE ? minor : major) * SIDE + done % SIDE;
      finish_outputs(&job, &s, shared, first, job.outputs, BITS_BELOW(MIN(SIDE, GROUP_SIZE)));
    }
  }
#endif
}
)"sv;

inline constexpr fragment matvec_symmetric_code[]{matvec_prelude, matvec_symmetric};
inline constexpr kernel<band_key, matvec_key, matvec_symmetric_key> matvec_symmetric_kernel{
    "matvec_symmetric", matvec_symmetric_code};

}  // namespace kernels
}  // namespace gblas::detail
