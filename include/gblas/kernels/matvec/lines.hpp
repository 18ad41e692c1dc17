#pragma once

#include "gblas/kernels/matvec/matvec.hpp"

namespace gblas::detail::kernels {

/// y = A x. Lanes lie side by side down a column, and the slices of a group take turns at the columns. In an
/// aligned general matrix a lane has a chunk of rows. The rows after the last chunk, and those of any other
/// matrix, go to groups whose lanes have one each.
inline constexpr std::string_view sums_across = GBLAS_FRAGMENT("matvec/lines.hpp") R"(
INLINE void sum_chunks_across(const matvec_job* job, const share* s, const long row, const long column, int count,
                              scalar* sums) {
  const int slices = GROUP_SIZE >> job->lane_bits;
  __global const input_element* cells = s->a + column * job->a.where.ld + row;
  __global const input_element* x = s->x + column * job->x.where.ld;
  _Pragma("unroll 1") for (; count > 0; count -= slices * LOADS) {
    chunk held[LOADS];
    // As they are stored: converting one here would make the next load wait for it.
    input_element from_x[LOADS];
    EACH(load, LOADS) {
      held[load] = load_entries(cells, load * slices < count, s->policy);
      from_x[load] = load * slices < count ? *x : (input_element)0;
      cells += slices * job->a.where.ld;
      x += slices * job->x.where.ld;
    }
    end_loads();
    EACH(load, LOADS) {
      input_element entries[WIDTH];
      split_chunk(held[load], entries);
      const scalar factor = value_of(from_x[load], job->is_conjugated != job->x.is_conjugated);
      EACH(e, WIDTH) sums[e] = multiply_add(input_widen(entries[e]), factor, sums[e]);
    }
  }
}

INLINE void sum_across(const matvec_job* job, const share* s, group_outputs* own, scalar* sums) {
  const int lane = get_local_id(0) & ((1 << job->lane_bits) - 1);
  const int slice = (int)get_local_id(0) >> job->lane_bits;
  const long chunked_outputs = MOVES_CHUNKS(job) ? job->outputs & -WIDTH : 0;
  const long chunked_blocks = (chunked_outputs / WIDTH + (1 << job->lane_bits) - 1) >> job->lane_bits;
  const bool has_chunks = MOVES_CHUNKS(job) && s->block < chunked_blocks;
  own->place_bits = job->lane_bits;
  own->row_bits = has_chunks ? BITS_BELOW(WIDTH) : 0;
  own->first = has_chunks ? ((long)s->block << job->lane_bits) * WIDTH : chunked_outputs + ((s->block - chunked_blocks) << job->lane_bits);
  own->end = has_chunks ? chunked_outputs : job->outputs;

  const long output = own->first + (lane << own->row_bits);
  const long row = job->first_output + output;
  // A team of lanes walks the same columns, so that its loads stay adjacent inside a band.
  const long first = max(job->first_term, row - (lane & job->team_mask) - job->a.lower) + s->split * job->span;
  const long end = min(min(job->end_term, row + job->a.upper + 1), first + job->span);
  const int count = equals(s->alpha, 0) || output >= own->end ? 0 : near(end - first - slice);
  if (has_chunks) {
    sum_chunks_across(job, s, row, first + slice, count, sums);
  } else {
    sums[0] = sum_line(job, s, false, row, first + slice, GROUP_SIZE >> job->lane_bits, near(row - job->a.lower - first - slice),
                       count, job->is_conjugated);
  }
}
)"sv;

/// y = A^T x. Each slice of a group sums down COLUMNS_PER_SLICE adjacent columns, which share its loads of x.
/// In an aligned general matrix, with an aligned x, it takes chunks as far as they go.
inline constexpr std::string_view sums_down = GBLAS_FRAGMENT("matvec/lines.hpp") R"(
#define CHUNK_STEPS MAX(LOADS / COLUMNS_PER_SLICE, 1)
#define CELL_STEPS MAX(CELL_LOADS / COLUMNS_PER_SLICE, 1)
// Float does better with the registers left for a third group on each compute unit.
#define FULL_STEPS (WIDTH == 4 ? CELL_STEPS : CHUNK_STEPS * MIN(WIDTH, 4))

// Rows count from the split's first. Column c stores those from first[c] to end[c].
typedef struct {
  __global const input_element* cells[COLUMNS_PER_SLICE];
  int first[COLUMNS_PER_SLICE];
  int end[COLUMNS_PER_SLICE];
  __global const input_element* x;
} column_set;

INLINE void sum_chunks_down(const matvec_job* job, const share* s, const column_set* set, int start, const int count,
                            scalar* sums) {
  const int pitch = WIDTH << job->lane_bits;
  _Pragma("unroll 1") for (; start < count; start += pitch * CHUNK_STEPS) {
    chunk held[CHUNK_STEPS][COLUMNS_PER_SLICE], from_x[CHUNK_STEPS];
    EACH(step, CHUNK_STEPS) {
      const int row = start + step * pitch;
      EACH(c, COLUMNS_PER_SLICE) held[step][c] = load_entries(set->cells[c] + row, row < count, s->policy);
      from_x[step] = load_chunk(set->x + row, row < count);
    }
    end_loads();
    EACH(step, CHUNK_STEPS) EACH(c, COLUMNS_PER_SLICE) {
      input_element entries[WIDTH], factors[WIDTH];
      split_chunk(held[step][c], entries);
      split_chunk(from_x[step], factors);
      EACH(e, WIDTH) {
        sums[c] = multiply_add(input_widen(entries[e]), value_of(factors[e], job->is_conjugated != job->x.is_conjugated), sums[c]);
      }
    }
  }
}

// For columns that store every row. Each TEAM_LANES lanes take adjacent rows, so that all loads lie at constant distances
// and one test serves a row. That halves the instructions, and leaves registers for more loads.
INLINE void sum_full_cells_down(const matvec_job* job, const share* s, const column_set* set, const int first, const int lane,
                                const int count, scalar* sums) {
  int start = first + (lane & -TEAM_LANES) * FULL_STEPS + (lane & (TEAM_LANES - 1));
  _Pragma("unroll 1") for (; start < count; start += FULL_STEPS << job->lane_bits) {
    input_element held[FULL_STEPS][COLUMNS_PER_SLICE], from_x[FULL_STEPS];
    EACH(step, FULL_STEPS) {
      const bool is_wanted = step * TEAM_LANES < count - start;
      EACH(c, COLUMNS_PER_SLICE) held[step][c] = load_entry(set->cells[c] + start + step * TEAM_LANES, is_wanted, s->policy);
      from_x[step] = is_wanted ? (set->x + start)[step * TEAM_LANES] : (input_element)0;
    }
    end_loads();
    EACH(step, FULL_STEPS) EACH(c, COLUMNS_PER_SLICE) {
      const scalar factor = value_of(from_x[step], job->is_conjugated != job->x.is_conjugated);
      sums[c] = multiply_add(input_widen(held[step][c]), factor, sums[c]);
    }
  }
}

// It moves pointers on, since an address of its own for each load would take half of the registers.
INLINE void sum_cells_down(const matvec_job* job, const share* s, column_set* set, int start, const int count, scalar* sums) {
  const int lanes = 1 << job->lane_bits;
  __global const input_element* x = set->x + start * job->x.where.ld;
  EACH(c, COLUMNS_PER_SLICE) set->cells[c] += start;
  _Pragma("unroll 1") for (; start < count; start += CELL_STEPS * lanes) {
    input_element held[CELL_STEPS][COLUMNS_PER_SLICE], from_x[CELL_STEPS];
    EACH(step, CELL_STEPS) {
      const int row = start + step * lanes;
      EACH(c, COLUMNS_PER_SLICE) {
        held[step][c] = load_entry(set->cells[c], lies_in(row, set->first[c], set->end[c]), s->policy);
        set->cells[c] += lanes;
      }
      from_x[step] = row < count ? *x : (input_element)0;
      x += lanes * job->x.where.ld;
    }
    end_loads();
    EACH(step, CELL_STEPS) EACH(c, COLUMNS_PER_SLICE) {
      const scalar factor = value_of(from_x[step], job->is_conjugated != job->x.is_conjugated);
      const scalar sum = multiply_add(input_widen(held[step][c]), factor, sums[c]);
      sums[c] = lies_in(start + step * lanes, set->first[c], set->end[c]) ? sum : sums[c];
    }
  }
}

INLINE void sum_down(const matvec_job* job, const share* s, group_outputs* own, scalar* sums) {
  const int lane = get_local_id(0) & ((1 << job->lane_bits) - 1);
  own->place_bits = BITS_BELOW(GROUP_SIZE) - job->lane_bits;
  own->row_bits = BITS_BELOW(COLUMNS_PER_SLICE);
  own->first = ((long)s->block << own->place_bits) * COLUMNS_PER_SLICE;
  own->end = job->outputs;

  const long column = job->first_output + own->first + ((int)get_local_id(0) >> job->lane_bits) * COLUMNS_PER_SLICE;
  const long last_column = job->first_output + job->outputs - 1;
  const long first = max(job->first_term, (column - job->a.upper) & ~(long)job->team_mask) + s->split * job->span;
  const long end = min(job->end_term, column + COLUMNS_PER_SLICE + job->a.lower);
  const int count = equals(s->alpha, 0) || column > last_column ? 0 : max(near(min(end - first, job->span)), 0);
  column_set set;
  set.x = s->x + first * job->x.where.ld;
  EACH(c, COLUMNS_PER_SLICE) {
    const long existing = min(column + c, last_column);
    set.cells[c] = s->a + column_start(&job->a, existing) + first;
    set.first[c] = near(existing - job->a.upper - first);
    set.end[c] = min(near(existing + job->a.lower + 1 - first), count);
  }
  const int chunked_rows = MOVES_CHUNKS(job) ? count & -WIDTH : 0;
  sum_chunks_down(job, s, &set, lane * WIDTH, chunked_rows, sums);
  const bool are_full = (job->a.upper >= last_column) & (job->a.lower >= job->end_term - 1);
  if (are_full & (job->x.where.ld == 1) & (1 << job->lane_bits >= TEAM_LANES)) {
    sum_full_cells_down(job, s, &set, chunked_rows, lane, count, sums);
  } else {
    sum_cells_down(job, s, &set, chunked_rows + lane, count, sums);
  }
}
)"sv;

/// Output (place << row_bits) + row of a group has its sums in that row of local memory, at places that are
/// equal modulo 1 << place_bits.
inline constexpr std::string_view group_outputs = GBLAS_FRAGMENT("matvec/lines.hpp") R"(
#define SUM_ROWS MAX(WIDTH, COLUMNS_PER_SLICE)

typedef struct {
  long first;
  long end;
  int place_bits;
  int row_bits;
} group_outputs;
)"sv;

inline constexpr std::string_view matvec_lines = GBLAS_FRAGMENT("matvec/lines.hpp") R"(
KERNEL(GROUP_SIZE) matvec_lines(MATVEC_PARAMETERS) {
  share s;
  OPEN_SHARE(s);
  const int id = get_local_id(0);
  group_outputs own;
  scalar sums[SUM_ROWS];
  EACH(row, SUM_ROWS) sums[row] = ZERO;
  if (job.sums_down) {
    sum_down(&job, &s, &own, sums);
  } else {
    sum_across(&job, &s, &own, sums);
  }

  __local scalar shared[SUM_ROWS * GROUP_SIZE];
  const int place = job.sums_down ? (id << own.place_bits & (GROUP_SIZE - 1)) + (id >> job.lane_bits) : id;
  EACH(row, SUM_ROWS) shared[row * GROUP_SIZE + place] = sums[row];
  fold(shared, SUM_ROWS, 1 << own.row_bits, 1 << own.place_bits);
  const int outputs = min(own.end - own.first, 1L << (own.place_bits + own.row_bits));
  _Pragma("unroll 1") for (int output = id; output < outputs; output += GROUP_SIZE) {
    emit(&job, &s, own.first + output, shared[(output & ((1 << own.row_bits) - 1)) * GROUP_SIZE + (output >> own.row_bits)]);
  }

#if MEETING != NO_MEETING
  __local int is_last;
  if (job.meets) {
    arrive(counters + s.nth_item * job.blocks + s.block, job.splits, 1, &is_last);
    const int lane_bits = min(own.place_bits + own.row_bits, BITS_BELOW(GROUP_SIZE));
    _Pragma("unroll 1") for (int done = 0; is_last && done < outputs; done += GROUP_SIZE) {
      finish_outputs(&job, &s, shared, own.first + done, own.end, lane_bits);
    }
  }
#endif
}
)"sv;

inline constexpr fragment matvec_lines_code[]{matvec_prelude, group_outputs, sums_across, sums_down,
                                              matvec_lines};
inline constexpr kernel<band_key, matvec_key> matvec_lines_kernel{"matvec_lines", matvec_lines_code};

}  // namespace gblas::detail::kernels
