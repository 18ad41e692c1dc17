#pragma once

#include "gblas/kernels/common/chunks.hpp"
#include "gblas/kernels/common/meeting.hpp"
#include "gblas/kernels/reduce/tallies.hpp"

namespace gblas::detail {

/// For a matrix's norm, a complex number counts with its modulus, and a search gives the size that it finds.
GBLAS_SHARED_STRUCT(reduce_lines_key, {
  element_format input_format{};
  int is_wide = 0;
  reduction operation{};
  int is_for_norms = 0;
  int loads = 0;
  int group_size = 0;
  detail::meeting meeting{};
});

/// Each item has `lines` vectors. A slot is one of them, or with `is_across` a chunk of neighbouring ones. A
/// group has 1 << `slot_bits` slots, and one of `splits` stretches of their elements.
GBLAS_SHARED_STRUCT(reduce_lines_job, {
  reduce_job each{};
  i64 x_line_step = 0;
  i64 y_line_step = 0;
  i64 result_line_step = 0;
  i64 result_item_step = 0;
  i64 lines = 0;
  i64 items = 0;
  divisor slots_per_item{};
  divisor blocks{};
  i32 splits = 0;
  i32 slot_bits = 0;
  /// So many slots take neighbouring lines, where chunks across them are gathered.
  i32 team = 0;
  i32 is_across = 0;
  i32 y_is_aligned = 0;
  i32 meets = 0;
});

namespace kernels {

/// One reduction of many vectors. The stretches of split ones are joined by the group that ends last, or else
/// by a second launch.
inline constexpr std::string_view reduce_lines = GBLAS_FRAGMENT("reduce/lines.hpp") R"(
// A work-item keeps a tally for each cell of its chunks, so one loop serves chunks along a line and across several.
typedef struct {
  int slice;
  int slices;
  // From one slice's work-item to the next one's, and from one cell of a chunk to the next.
  int neighbour;
  int spacing;
  long item;
  long line;
  // From `line` on; 0 for a slot past the last.
  int lines;
} slot;

INLINE scalar counted(const input_element cell, const bool is_conjugated) {
  const scalar x = value_of(cell, is_conjugated);
  return IS_FOR_NORMS && IS_COMPLEX ? make_scalar(hypot(real_part(x), imaginary_part(x)), 0) : x;
}

// As rank_of(), with fewer instructions for the commonest search.
INLINE rank quick_rank(const scalar value) {
  const rank sign = ~(~(rank)0 >> 1);
  if (IS_FOR_NORMS) return BITS_OF(real_part(value)) << 1;
  if (IS_COMPLEX || OPERATION != LARGEST_MAGNITUDE) return rank_of(OPERATION, value);
  return min(BITS_OF(real_part(value)) | sign, BITS_OF((real)-INFINITY) + 1);
}

// Adds a round's plain squares, unless one may have overflowed, or an underflow may matter to its line.
INLINE bool absorbs_plain_squares(tally* t, input_element x[LOADS][WIDTH]) {
  real sums[WIDTH];
  bool are_safe = true;
  EACH(e, WIDTH) {
    real own = 0;
    EACH(load, LOADS) {
      const scalar value = input_widen(x[load][e]);
      own = real_part(value) * real_part(value) + own;
      if (IS_COMPLEX) own = imaginary_part(value) * imaginary_part(value) + own;
    }
    sums[e] = t[e].sums[MIDDLE_SQUARES] + own;
    are_safe &= (own < HUGE_FROM * HUGE_FROM) & (sums[e] >= TINY_BELOW * TINY_BELOW * (1 << 20));
  }
  if (are_safe) EACH(e, WIDTH) t[e].sums[MIDDLE_SQUARES] = sums[e];
  return are_safe;
}

// A widened 16-bit number has room for its load's number, so one maximum finds both. It gives up on a NaN.
INLINE bool absorbs_narrow_magnitudes(tally* t, int* best_loads, input_element x[LOADS][WIDTH], const int first_load) {
  uint found[WIDTH];
  uint highest = 0;
  EACH(e, WIDTH) {
    found[e] = 0;
    EACH(load, LOADS) found[e] = max(found[e], as_uint((float)real_part(input_widen(x[load][e]))) | 0x80000000 | LOADS - 1 - load);
    highest = max(highest, found[e]);
  }
  if (highest >= as_uint(-INFINITY) + LOADS) return false;
  EACH(e, WIDTH) {
    const uint size = found[e] & -LOADS;
    best_loads[e] = size > t[e].best ? first_load + (~found[e] & LOADS - 1) : best_loads[e];
    t[e].best = max(t[e].best, (rank)size);
  }
  return true;
}

// The cells from first[load] to end[load] exist. The others are zeros, which change no sum.
INLINE void absorb_chunks(tally* t, int* best_loads, const reduce_job* job, const chunk* from_x, const chunk* from_y,
                          const int first_load, const int spacing, const int* first, const int* end, const bool are_whole) {
  input_element x[LOADS][WIDTH], y[LOADS][WIDTH];
  EACH(load, LOADS) {
    split_chunk(from_x[load], x[load]);
    split_chunk(from_y[load], y[load]);
  }
  if (OPERATION == NORM && INPUT_FORMAT != F16 && absorbs_plain_squares(t, x)) return;
  const bool is_narrow_search = IS_NARROW(INPUT_FORMAT) && OPERATION == LARGEST_MAGNITUDE && !IS_FOR_NORMS;
  if (is_narrow_search && are_whole && absorbs_narrow_magnitudes(t, best_loads, x, first_load)) return;
  EACH(e, WIDTH) {
    // A round's own sum keeps the chain of roundings short.
    tally own;
    clear(&own);
    EACH(load, LOADS) {
      const scalar value = counted(x[load][e], job->x.is_conjugated);
      if (searches(OPERATION)) {
        const rank found = quick_rank(value);
        const bool wins = (found > t[e].best) & (are_whole | lies_in(e * spacing, first[load], end[load]));
        best_loads[e] = wins ? first_load + load : best_loads[e];
        t[e].best = wins ? found : t[e].best;
      } else {
        absorb(OPERATION, &own, value, value_of(y[load][e], job->y.is_conjugated), 0);
      }
    }
    if (!searches(OPERATION)) join(OPERATION, &t[e], &own);
  }
}

// More cells in flight than these would take more than 128 registers.
#define GATHERED MIN(LOADS, 16 / WIDTH)

INLINE void load_chunks(chunk* held, __global const input_element* from, const long jump, const long cell_step,
                        const bool is_aligned, const int spacing, const int* first, const int* end) {
  uint parts = 0;
  EACH(load, LOADS) {
    const bool is_whole = is_aligned & (first[load] <= 0) & (end[load] >= WIDTH);
    held[load] = load_chunk(from + load * jump, is_whole);
    parts |= (!is_whole & (end[load] > 0)) << load;
  }
  if (WIDTH == 1) return;
  _Pragma("unroll 1") for (int done = 0; parts >> done != 0; done += GATHERED) {
    if ((parts >> done & (1 << GATHERED) - 1) == 0) continue;
    EACH(next, GATHERED) {
      int own_end = 0;
      EACH(load, LOADS) own_end = (load == done + next) & (parts >> load & 1) ? end[load] : own_end;
      const chunk gathered = gather_chunk(from + (done + next) * jump, cell_step, spacing, done + next == 0 ? first[0] : 0, own_end);
      EACH(load, LOADS) if (load % GATHERED == next) held[load] = (load == done + next) & (own_end > 0) ? gathered : held[load];
    }
  }
}

// For a round whose loads all exist. Past the `last` cell it is that again, for a line that is never stored.
INLINE void gather_all(chunk* held, __global const input_element* from, const long jump, const long cell_step, const int spacing,
                       const int last) {
  EACH(load, LOADS) {
    input_element cells[WIDTH];
    EACH(e, WIDTH) cells[e] = from[load * jump + min(e * spacing, last) * cell_step];
    held[load] = join_chunk(cells);
  }
}

INLINE void tally_stretch(tally* t, const reduce_lines_job* job, const slot* s, const uint split, __global const input_element* x,
                          __global const input_element* y, __global const long* lists) {
  const reduce_job* const each = &job->each;
  const long x_start = item_offset(&each->x.where, lists, s->item) + s->line * job->x_line_step;
  const long y_start = reads_y(OPERATION) ? item_offset(&each->y.where, lists, s->item) + s->line * job->y_line_step : 0;
  const bool moves_chunks = WIDTH == 1 || each->is_aligned;
  const bool y_moves_chunks = WIDTH == 1 || (moves_chunks & (job->y_is_aligned != 0) & ((x_start - y_start & WIDTH - 1) == 0));
  const int pitch = job->is_across ? s->slices : s->slices * WIDTH;
  // Aligned chunks may start before the line does.
  const int own = job->is_across || !moves_chunks ? s->slice : s->slice * WIDTH - (int)(x_start & WIDTH - 1);
  const long start = split * each->rounds * LOADS * pitch + own;
  const int count = near(min(each->size - start, each->rounds * LOADS * pitch));
  x += x_start + start * each->x.where.ld;
  y += y_start + start * each->y.where.ld;
  const long x_jump = pitch * each->x.where.ld;
  const long y_jump = pitch * each->y.where.ld;
  const long x_step = job->is_across ? job->x_line_step : each->x.where.ld;
  const long y_step = job->is_across ? job->y_line_step : each->y.where.ld;
  // A team whose last chunk is cut gathers as one, or it would take both ways in turn. 16-bit cells would each need a register.
  const bool is_cut = job->is_across & (job->lines % WIDTH != 0) & ((s->line | job->team * WIDTH - 1) >= job->lines);
  const bool gathers = (WIDTH <= 4) & (!moves_chunks | is_cut);
  const int last_cell = job->is_across ? s->lines - 1 : INT_MAX;

  int best_loads[WIDTH];
  EACH(e, WIDTH) best_loads[e] = -1;
  _Pragma("unroll 1") for (int done = 0; done * pitch < count; done += LOADS, x += LOADS * x_jump, y += LOADS * y_jump) {
    chunk from_x[LOADS], from_y[LOADS];
    int first[LOADS], end[LOADS];
    EACH(load, LOADS) {
      const int passed = (done + load) * pitch;
      first[load] = job->is_across || load > 0 ? 0 : near(-start) - passed;
      end[load] = !job->is_across ? count - passed : passed < count ? s->lines : 0;
      from_y[load] = 0;
    }
    const bool is_full = (first[0] <= 0) & (end[LOADS - 1] > (job->is_across & gathers ? 0 : (WIDTH - 1) * s->spacing));
    const bool loads_all = is_full & !gathers & moves_chunks & (y_moves_chunks | !reads_y(OPERATION));
    if (loads_all) {
      EACH(load, LOADS) from_x[load] = load_chunk(x + load * x_jump, true);
      if (reads_y(OPERATION)) EACH(load, LOADS) from_y[load] = load_chunk(y + load * y_jump, true);
    } else if (is_full & gathers) {
      gather_all(from_x, x, x_jump, x_step, s->spacing, last_cell);
      if (reads_y(OPERATION)) gather_all(from_y, y, y_jump, y_step, s->spacing, last_cell);
    } else {
      load_chunks(from_x, x, x_jump, x_step, moves_chunks, s->spacing, first, end);
      if (reads_y(OPERATION)) load_chunks(from_y, y, y_jump, y_step, y_moves_chunks, s->spacing, first, end);
    }
    if (searches(OPERATION) & is_full) {
      absorb_chunks(t, best_loads, each, from_x, from_y, done, 1, first, end, true);
      continue;
    }
    absorb_chunks(t, best_loads, each, from_x, from_y, done, s->spacing, first, end, false);
  }
  EACH(e, WIDTH) t[e].index = best_loads[e] < 0 ? -1 : start + best_loads[e] * pitch + (job->is_across ? 0 : e * s->spacing);
}

// Leaves each slot's tally with its first slice. Four join at a time, which halves the barriers.
INLINE void join_slices(tally* t, const int slice, const int slices, const int neighbour, __local ulong* shared) {
  __local ulong* const mine = shared + get_local_id(0);
  _Pragma("unroll 1") for (int count = slices; count > 1; count /= 4) {
    const int kept = max(count / 4, 1);
    if ((slice >= kept) & (slice < count)) STORE_TALLY(OPERATION, t, mine, GROUP_SIZE);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH(other, 3) {
      const int distance = (other + 1) * kept;
      if ((slice < kept) & (slice + distance < count)) JOIN_STORED(OPERATION, t, mine + distance * neighbour, GROUP_SIZE);
    }
  }
}

INLINE __global ulong* parts_of(const reduce_lines_job* job, const slot* s, const int e, __global ulong* partials) {
  return partials + s->item * job->lines + s->line + e * s->spacing;
}

INLINE void store_line(const tally* t, const reduce_lines_job* job, const slot* s, const int e, __global void* result) {
  const long place = job->each.result_offset + s->item * job->result_item_step + (s->line + e * s->spacing) * job->result_line_step;
  if (IS_FOR_NORMS && searches(OPERATION)) {
    ((__global real*)result)[place] = REAL_FROM_BITS(t->best >> 1);
  } else {
    store_result(OPERATION, &job->each, t, 0, result, place);
  }
}

// Ends the group's stretch of `outputs` of the slot's lines.
INLINE void finish_stretch(tally* t, const reduce_lines_job* job, const slot* s, const uint split, const int outputs,
                           __local ulong* shared, __global ulong* partials, __global void* result) {
  const long vectors = job->items * job->lines;
  _Pragma("unroll 1") for (int e = 0; e < outputs; ++e) {
    tally mine;
    clear(&mine);
    // The tallies move up in turn, so that the code for one serves all.
    join(OPERATION, &mine, &t[0]);
    EACH(later, WIDTH - 1) {
      clear(&t[later]);
      join(OPERATION, &t[later], &t[later + 1]);
    }
    join_slices(&mine, s->slice, s->slices, s->neighbour, shared);
    if ((e * s->spacing < s->lines) & (s->slice == 0)) {
      if (job->splits > 1) {
        STORE_TALLY(OPERATION, &mine, parts_of(job, s, e, partials) + split * vectors, job->splits * vectors);
      } else {
        store_line(&mine, job, s, e, result);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// Joins what the stretches have left. The slices share out the lines, since nothing hides these loads.
INLINE void join_stretches(const reduce_lines_job* job, const slot* s, const int outputs, __local ulong* shared,
                           __global ulong* partials, __global void* result) {
  const long vectors = job->items * job->lines;
  const int at_once = job->is_across ? min(s->slices, WIDTH) : 1;
  const int slices = s->slices / at_once;
  const int slice = s->slice & slices - 1;
  _Pragma("unroll 1") for (int done = 0; done < outputs; done += at_once) {
    const int e = done + s->slice / slices;
    const bool exists = e * s->spacing < s->lines;
    tally mine;
    clear(&mine);
    _Pragma("unroll 8") for (int other = slice; other < (exists ? job->splits : 0); other += slices) {
      JOIN_STORED(OPERATION, &mine, parts_of(job, s, e, partials) + other * vectors, job->splits * vectors);
    }
    join_slices(&mine, slice, slices, s->neighbour, shared);
    if (exists & (slice == 0)) store_line(&mine, job, s, e, result);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

KERNEL(GROUP_SIZE) reduce_lines(const reduce_lines_job job, __global const input_element* x, __global const input_element* y,
                                __global const long* lists, __global ulong* partials, __global void* result,
                                __global uint* counters) {
  __local ulong shared[TALLY_WORDS * GROUP_SIZE];
  if (!IS_PRESENT(GROUP_SIZE)) return;
  partials = PLACE_OF_PARTS(ulong, partials, counters);
  const uint id = get_local_id(0);
  const uint split = divided(get_group_id(0), &job.blocks);
  const uint block = (uint)get_group_id(0) - split * job.blocks.value;
  slot s;
  s.slices = GROUP_SIZE >> job.slot_bits;
  s.slice = job.is_across ? id >> job.slot_bits : id & s.slices - 1;
  s.neighbour = job.is_across ? 1 << job.slot_bits : 1;
  s.spacing = job.each.is_aligned ? 1 : job.is_across ? job.team : s.slices;
  const uint number = (block << job.slot_bits) + (job.is_across ? id & s.neighbour - 1 : (id << job.slot_bits) / GROUP_SIZE);
  s.item = divided(number, &job.slots_per_item);
  const uint place = number - s.item * job.slots_per_item.value;
  s.line = job.is_across ? (long)(place & -s.spacing) * WIDTH + (place & s.spacing - 1) : place;
  s.lines = s.item < job.items ? max(near(job.lines - s.line), 0) : 0;

  tally kept[WIDTH];
  EACH(e, WIDTH) clear(&kept[e]);
  const bool only_joins = job.each.partials > 0;
  if (!only_joins & (s.lines > 0)) tally_stretch(kept, &job, &s, split, x, y, lists);
  if (!job.is_across) {
    UNROLL for (int count = WIDTH / 2; count > 0; count /= 2) {
      EACH(e, WIDTH / 2) if (e < count) join(OPERATION, &kept[e], &kept[e + count]);
    }
  }
  const int outputs = job.is_across ? WIDTH : 1;
  finish_stretch(kept, &job, &s, split, only_joins ? 0 : outputs, shared, partials, result);
  bool joins = only_joins;
#if MEETING != NO_MEETING
  __local int is_last;
  if (job.meets) {
    arrive(counters + block, job.splits, 1, &is_last);
    joins = is_last;
  }
#endif
  join_stretches(&job, &s, joins ? outputs : 0, shared, partials, result);
}
)"sv;

inline constexpr fragment reduce_lines_code[]{reduce_prelude, chunks, meetings, shared<reduce_lines_job>,
                                              reduce_lines};
inline constexpr kernel<reduce_lines_key> reduce_lines_kernel{
    "reduce_lines", reduce_lines_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
