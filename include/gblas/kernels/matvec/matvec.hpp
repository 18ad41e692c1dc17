#pragma once

#include "gblas/kernels/common/streaming.hpp"

// Products of a column-major band and a vector. A sum is cut into splits, each of which leaves a partial sum
// in a slot of its own; matvec_finish adds the slots in order. With no slots a kernel writes y itself.

namespace gblas::detail {

/// What the last kernel adds for a diagonal that the others left out.
GBLAS_SHARED_ENUM(diagonal_term, no_diagonal, unit_diagonal, stored_diagonal, real_diagonal);

GBLAS_SHARED_ENUM(matvec_constant, columns_per_slice = 4);
inline constexpr int columns_per_slice = static_cast<int>(matvec_constant::columns_per_slice);

GBLAS_SHARED_STRUCT(matvec_key, { int loads = 0; });

/// conj(A) x is found as conj(A conj(x)), which costs nothing per element.
GBLAS_SHARED_STRUCT(matvec_job, {
  band_argument a{};
  vector_argument x{};
  vector_argument y{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 first_item = 0;
  i64 first_output = 0;
  i64 outputs = 0;
  i64 first_term = 0;
  i64 end_term = 0;
  i64 span = 0;
  i32 slots = 0;
  i32 first_slot = 0;
  i32 blocks = 1;
  i32 splits = 1;
  i32 lane_bits = 0;
  i32 team_mask = 0;
  i32 is_conjugated = 0;
  i32 diagonal = 0;
  i32 sums_across = 0;
  i32 sums_down = 0;
});

namespace kernels {

inline constexpr std::string_view matvec_common = GBLAS_FRAGMENT("matvec/matvec.hpp") R"(
#define MATVEC_PARAMETERS                                                                               \
  const matvec_job job, __global const input_element* restrict a, __global const input_element* x,      \
      __global input_element* y, __global const real* alphas, __global const real* betas,               \
      __global const long* lists, __global scalar* partials

// A group's share of the job.
typedef struct {
  int block;
  int split;
  scalar alpha;
  scalar beta;
  __global const input_element* a;
  __global const input_element* x;
  __global input_element* y;
  __global scalar* partials;
} share;

INLINE void open_share(share* s, const matvec_job* job, __global const input_element* a, __global const input_element* x,
                       __global input_element* y, __global const real* alphas, __global const real* betas,
                       __global const long* lists, __global scalar* partials) {
  const uint group = get_group_id(0);
  const long nth_item = group / job->blocks / job->splits;
  const long item = job->first_item + nth_item;
  s->block = group % job->blocks;
  s->split = group / job->blocks % job->splits;
  s->alpha = read_coefficient(&job->alpha, alphas, item);
  s->beta = read_coefficient(&job->beta, betas, item);
  s->a = a + item_offset(&job->a.where, lists, item);
  s->x = x + item_offset(&job->x.where, lists, item);
  s->y = y + item_offset(&job->y.where, lists, item);
  s->partials = partials + (nth_item * job->slots + job->first_slot) * job->outputs;
}
#define OPEN_SHARE(s) open_share(&s, &job, a, x, y, alphas, betas, lists, partials)

INLINE scalar read_x(const matvec_job* job, const share* s, const long index) {
  return conjugate_if(job->is_conjugated, read_element(s->x, &job->x, index));
}

INLINE void store_y(const matvec_job* job, const share* s, const long index, const scalar sum) {
  const bool has_product = !equals(s->alpha, 0);
  if (!has_product && equals(s->beta, 1)) return;
  scalar result = has_product ? scaled(s->alpha, sum) : ZERO;
  if (!equals(s->beta, 0)) result += scaled(s->beta, read_element(s->y, &job->y, index));
  s->y[index * job->y.where.ld] = cell_of(result, job->y.is_conjugated);
}

// The term of a diagonal that the band leaves out.
INLINE scalar diagonal_product(const matvec_job* job, const share* s, const long index) {
  if (job->diagonal == NO_DIAGONAL) return ZERO;
  const scalar factor = read_element(s->x, &job->x, index);
  const scalar entry =
      job->diagonal == UNIT_DIAGONAL ? ONE : value_of(s->a[column_start(&job->a, index) + index], job->is_conjugated);
  return job->diagonal == STORED_DIAGONAL ? multiply(entry, factor) : real_part(entry) * factor;
}

// `output` counts from the job's first.
INLINE void emit(const matvec_job* job, const share* s, const long output, const scalar raw_sum) {
  if (output >= job->outputs) return;
  const scalar sum = conjugate_if(job->is_conjugated, raw_sum);
  if (job->slots == 0) {
    store_y(job, s, job->first_output + output, sum);
  } else {
    s->partials[s->split * job->outputs + output] = sum;
  }
}

// In each of `rows` rows of GROUP_SIZE sums, adds those whose places are equal modulo `kept`.
INLINE void fold(__local scalar* sums, const int rows, const int kept) {
  const int id = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = GROUP_SIZE / 2; distance >= kept; distance /= 2) {
    if (id < distance) {
      EACH(row, rows) sums[row * GROUP_SIZE + id] += sums[row * GROUP_SIZE + id + distance];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
)"sv;

/// y = A x. Lanes lie side by side down a column with a chunk each, and the slices of a group take turns at
/// the columns. A team of lanes walks the same columns, so that its loads stay adjacent inside a band.
inline constexpr std::string_view matvec_across = GBLAS_FRAGMENT("matvec/matvec.hpp") R"(
// Columns count from `first`. Cell e of the chunk is stored in columns low + e to high + e.
INLINE void sum_across(const matvec_job* job, const share* s, const long row, const long first, const int count,
                       const int cells, const bool is_whole, scalar* sums) {
  const int slices = GROUP_SIZE >> job->lane_bits;
  const int low = near(row - job->a.lower - first);
  const int high = near(row + job->a.upper - first);
  for (int start = (int)get_local_id(0) >> job->lane_bits; start < count; start += slices * LOADS) {
    chunk held[LOADS];
    // As they are stored: converting one here would make the next load wait for it.
    input_element from_x[LOADS];
    EACH(load, LOADS) {
      const int column = start + load * slices;
      const bool is_wanted = column < count && (OUTLINE == WHOLE || (column >= low && column < high + WIDTH));
      __global const input_element* from = s->a + column_start(&job->a, first + column) + row;
      if (is_whole) {
        load_chunk(held[load], from, is_wanted);
      } else {
        load_cells(held[load], from, is_wanted ? cells : 0);
      }
      from_x[load] = is_wanted ? s->x[(first + column) * job->x.where.ld] : (input_element)0;
    }
    EACH(load, LOADS) EACH(e, WIDTH) {
      const int column = start + load * slices - e;
      const scalar factor = value_of(from_x[load], job->is_conjugated != job->x.is_conjugated);
      const scalar sum = multiply_add(input_widen(held[load][e]), factor, sums[e]);
      sums[e] = OUTLINE == WHOLE || WIDTH == 1 || (column >= low && column <= high) ? sum : sums[e];
    }
  }
}

KERNEL(GROUP_SIZE) matvec_across(MATVEC_PARAMETERS) {
  share s;
  OPEN_SHARE(s);
  const int id = get_local_id(0);
  const int lanes = 1 << job.lane_bits;
  const int lane = id & (lanes - 1);
  const long block_start = (long)s.block * lanes * WIDTH;
  const long row = job.first_output + block_start + lane * WIDTH;
  const int cells = near(job.first_output + job.outputs - row);
  const long team_row = row - (lane & job.team_mask) * WIDTH;
  const long first = max(job.first_term, team_row - job.a.lower) + s.split * job.span;
  const long end = min(job.end_term, team_row + (job.team_mask + 1) * WIDTH + job.a.upper);
  const int count = equals(s.alpha, 0) ? 0 : near(min(end - first, job.span));

  scalar sums[WIDTH];
  EACH(e, WIDTH) sums[e] = ZERO;
  if (cells >= WIDTH) {
    sum_across(&job, &s, row, first, count, WIDTH, true, sums);
  } else if (cells > 0) {
    sum_across(&job, &s, row, first, count, cells, false, sums);
  }

  __local scalar shared[WIDTH * GROUP_SIZE];
  EACH(e, WIDTH) shared[e * GROUP_SIZE + id] = sums[e];
  fold(shared, WIDTH, lanes);
  for (uint output = id; output < lanes * WIDTH; output += GROUP_SIZE) {
    emit(&job, &s, block_start + output, shared[output % WIDTH * GROUP_SIZE + output / WIDTH]);
  }
}
)"sv;

/// y = A^T x. Each slice of a group sums down COLUMNS_PER_SLICE adjacent columns, which share its loads of x.
inline constexpr std::string_view matvec_down = GBLAS_FRAGMENT("matvec/matvec.hpp") R"(
#define STEPS MAX(LOADS / COLUMNS_PER_SLICE, 1)

// Rows count from the split's first. Column c stores rows low[c] to high[c].
typedef struct {
  __global const input_element* cells[COLUMNS_PER_SLICE];
  int low[COLUMNS_PER_SLICE];
  int high[COLUMNS_PER_SLICE];
} column_set;

INLINE bool stores(const column_set* set, const int c, const int row, const int rows) {
  return OUTLINE == WHOLE || (row + rows > set->low[c] && row <= set->high[c]);
}

KERNEL(GROUP_SIZE) matvec_down(MATVEC_PARAMETERS) {
  share s;
  OPEN_SHARE(s);
  const int id = get_local_id(0);
  const int lanes = 1 << job.lane_bits;
  const int slices = GROUP_SIZE >> job.lane_bits;
  const int lane = id & (lanes - 1);
  const int slice = id >> job.lane_bits;
  const long block_start = (long)s.block * slices * COLUMNS_PER_SLICE;
  const long column = job.first_output + block_start + slice * COLUMNS_PER_SLICE;
  const long last_column = job.first_output + job.outputs - 1;
  const long first = max(job.first_term, (column - job.a.upper) & ~(long)job.team_mask) + s.split * job.span;
  const long end = min(job.end_term, column + COLUMNS_PER_SLICE + job.a.lower);
  const int count = equals(s.alpha, 0) || column > last_column ? 0 : max(near(min(end - first, job.span)), 0);
  const int whole_count = count & -WIDTH;

  column_set set;
  scalar sums[COLUMNS_PER_SLICE];
  EACH(c, COLUMNS_PER_SLICE) {
    const long existing = min(column + c, last_column);
    set.cells[c] = s.a + column_start(&job.a, existing) + first;
    set.low[c] = near(existing - job.a.upper - first);
    set.high[c] = near(existing + job.a.lower - first);
    sums[c] = ZERO;
  }

  for (int start = lane * WIDTH; start < whole_count; start += lanes * WIDTH * STEPS) {
    chunk held[STEPS][COLUMNS_PER_SLICE];
    scalar factors[STEPS][WIDTH];
    EACH(step, STEPS) {
      const int row = start + step * lanes * WIDTH;
      const bool exists = row < whole_count;
      EACH(c, COLUMNS_PER_SLICE) load_chunk(held[step][c], set.cells[c] + row, exists && stores(&set, c, row, WIDTH));
      EACH(e, WIDTH) factors[step][e] = exists ? read_x(&job, &s, first + row + e) : ZERO;
    }
    EACH(step, STEPS) EACH(c, COLUMNS_PER_SLICE) EACH(e, WIDTH) {
      const scalar sum = multiply_add(input_widen(held[step][c][e]), factors[step][e], sums[c]);
      sums[c] = stores(&set, c, start + step * lanes * WIDTH + e, 1) ? sum : sums[c];
    }
  }
  for (int row = whole_count + lane; WIDTH > 1 && row < count; row += lanes) {
    const scalar factor = read_x(&job, &s, first + row);
    EACH(c, COLUMNS_PER_SLICE) {
      if (stores(&set, c, row, 1)) sums[c] = multiply_add(input_widen(set.cells[c][row]), factor, sums[c]);
    }
  }

  __local scalar shared[COLUMNS_PER_SLICE * GROUP_SIZE];
  EACH(c, COLUMNS_PER_SLICE) shared[c * GROUP_SIZE + lane * slices + slice] = sums[c];
  fold(shared, COLUMNS_PER_SLICE, slices);
  for (uint output = id; output < slices * COLUMNS_PER_SLICE; output += GROUP_SIZE) {
    emit(&job, &s, block_start + output, shared[output % COLUMNS_PER_SLICE * GROUP_SIZE + output / COLUMNS_PER_SLICE]);
  }
}
)"sv;

/// Adds the slots and the diagonal's term, and writes y, which may be x.
inline constexpr std::string_view matvec_finish = GBLAS_FRAGMENT("matvec/matvec.hpp") R"(
KERNEL(GROUP_SIZE) matvec_finish(MATVEC_PARAMETERS) {
  share s;
  OPEN_SHARE(s);
  const int id = get_local_id(0);
  const int lanes = 1 << job.lane_bits;
  const long output = (long)s.block * lanes + (id & (lanes - 1));
  const bool has_product = output < job.outputs && !equals(s.alpha, 0);
  scalar sum = ZERO;
  const int slices = GROUP_SIZE >> job.lane_bits;
  for (int first = id >> job.lane_bits; has_product && first < job.slots; first += 8 * slices) {
    scalar eight = ZERO;
    EACH(turn, 8) {
      const int slot = first + turn * slices;
      eight += slot < job.slots ? s.partials[slot * job.outputs + output] : ZERO;
    }
    sum += eight;
  }
  __local scalar shared[GROUP_SIZE];
  shared[id] = sum;
  fold(shared, 1, lanes);
  if (id >= lanes || output >= job.outputs) return;

  const long index = job.first_output + output;
  store_y(&job, &s, index, has_product ? shared[id] + diagonal_product(&job, &s, index) : ZERO);
}
)"sv;

inline constexpr fragment matvec_prelude[]{band_prelude, shared<diagonal_term>, shared<matvec_constant>,
                                           shared<matvec_job>, matvec_common};

inline constexpr fragment matvec_across_code[]{matvec_prelude, matvec_across};
inline constexpr kernel<band_key, matvec_key> matvec_across_kernel{"matvec_across", matvec_across_code};

inline constexpr fragment matvec_down_code[]{matvec_prelude, matvec_down};
inline constexpr kernel<band_key, matvec_key> matvec_down_kernel{"matvec_down", matvec_down_code};

inline constexpr fragment matvec_finish_code[]{matvec_prelude, matvec_finish};
inline constexpr kernel<band_key> matvec_finish_kernel{"matvec_finish", matvec_finish_code};

}  // namespace kernels
}  // namespace gblas::detail
