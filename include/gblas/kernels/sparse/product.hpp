#pragma once

#include "gblas/kernels/sparse/basics.hpp"

// A tile writes the lines that lie wholly in it. Of its first line, and of the line that it does not end, it
// leaves partial sums, which sparse_seams adds in a fixed order. A line has several parts: a block's rows, or
// Y's columns.
namespace gblas::detail {

GBLAS_SHARED_STRUCT(sparse_matvec_key, {
  int is_contiguous = 0;
  int marks_streams = 0;
});

GBLAS_SHARED_STRUCT(sparse_matmat_key, {
  int lanes = 0;
  int stores_runs = 0;
});

GBLAS_SHARED_STRUCT(sparse_ell_key, {
  int lanes = 0;
  int is_wide = 0;
});

/// A line of two bunches or more is long.
GBLAS_SHARED_ENUM(line_sum_constant, bunch = 32);

GBLAS_SHARED_STRUCT(product_job, {
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 x_at = 0;
  i64 x_step = 0;
  i64 y_at = 0;
  i64 y_step = 0;
  i64 part_step = 0;
  i64 parts = 1;
  i64 tiles = 0;
  i64 tile_length = 0;
  i64 starts_at = 0;
  i64 partials_at = 0;
  i32 conjugates_x = 0;
  i32 conjugates_y = 0;
});

namespace kernels {

inline constexpr std::string_view sparse_results = GBLAS_FRAGMENT("sparse/product.hpp") R"(
#define PRODUCT_PARAMETERS                                                                                        \
  SPARSE_PARAMETERS, const product_job job, __global const scalar *restrict x, __global scalar *y, \
      __global const real *alphas, __global const real *betas, __global long* scratch
#define OPEN_PRODUCT                                             \
  OPEN_ARRAYS;                                                   \
  x += job.x_at;                                                 \
  y += job.y_at;                                                 \
  const scalar alpha = read_coefficient(&job.alpha, alphas, 0); \
  const scalar beta = read_coefficient(&job.beta, betas, 0);    \
  const int id = get_local_id(0)
#define HEADS(part) ((__global scalar*)scratch + job.partials_at + 2 * (part) * job.tiles)
#define TAILS(part) (HEADS(part) + job.tiles)

// conj(A) x is found as conj(A conj(x)).
INLINE scalar factor_of(const sparse_argument* a, const product_job* job, const scalar cell) {
  return conjugate_if(job->conjugates_x != a->is_conjugated, cell);
}

INLINE scalar blended(const sparse_argument* a, const product_job* job, const scalar alpha, const scalar beta,
                      const scalar sum, __global const scalar* old) {
  scalar result = equals(alpha, 0) ? ZERO : scaled(alpha, conjugate_if(a->is_conjugated, sum));
  if (!equals(beta, 0)) result += scaled(beta, conjugate_if(job->conjugates_y, *old));
  return conjugate_if(job->conjugates_y, result);
}

#define CELL_OF_Y(line, part) (y + (line) * job.y_step + (part) * job.part_step)
#define IS_IDLE (equals(alpha, 0) && equals(beta, 1))
#define STORE(line, part, sum) \
  if (!IS_IDLE) *CELL_OF_Y(line, part) = blended(&a, &job, alpha, beta, sum, CELL_OF_Y(line, part))

#define EMIT(t, number, line, part, sum)   \
  if (line == t.lines) {                   \
    TAILS(part)[number] = sum;             \
  } else if (line == 0) {                  \
    HEADS(part)[number] = sum;             \
  } else {                                 \
    STORE(t.first_line + line, part, sum); \
  }
)"sv;

/// Of products in local memory.
inline constexpr std::string_view sparse_line_sums = GBLAS_FRAGMENT("sparse/product.hpp") R"(
// Long lines take their middle from sums of whole bunches. The padding spreads lines of even length over the banks.
INLINE uint padded(const uint entry) { return entry + entry / BUNCH; }

INLINE scalar sum_products(__local const scalar* products, const uint first, const uint end) {
  scalar sum = ZERO;
  _Pragma("unroll 4") for (uint entry = first; entry < end; ++entry) sum += products[padded(entry)];
  return sum;
}

INLINE void sum_bunches(__local const scalar* products, __local scalar* bunches, const int cells) {
  for (int bunch = get_local_id(0); bunch < cells / BUNCH; bunch += GROUP_SIZE) {
    scalar sums[4] = {ZERO, ZERO, ZERO, ZERO};
    EACH(e, BUNCH) sums[e % 4] += products[bunch * (BUNCH + 1) + e];
    bunches[bunch] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
}

INLINE scalar sum_line(__local const scalar* products, __local const scalar* bunches, const uint first, const uint end) {
  const bool is_long = end - first >= 2 * BUNCH;
  const uint first_bunch = (first + BUNCH - 1) / BUNCH;
  scalar sum = sum_products(products, first, is_long ? first_bunch * BUNCH : end);
  if (!is_long) return sum;
  _Pragma("unroll 4") for (uint bunch = first_bunch; bunch < end / BUNCH; ++bunch) sum += bunches[bunch];
  return sum + sum_products(products, end / BUNCH * BUNCH, end);
}
)"sv;

/// The matrix passes once, and should not push x out of the caches.
inline constexpr std::string_view sparse_passing = GBLAS_FRAGMENT("sparse/product.hpp") R"(
#if MARKS_STREAMS
#define DEFINE_PASSING(name, type)                                                                  \
  INLINE type name(__global const type* cell) {                                                     \
    union { type value; uint word; ulong pair; } read;                                              \
    if (sizeof(type) == 4) __asm__ volatile("ld.global.cs.u32 %0, [%1];" : "=r"(read.word) : "l"(cell)); \
    if (sizeof(type) == 8) __asm__ volatile("ld.global.cs.u64 %0, [%1];" : "=l"(read.pair) : "l"(cell)); \
    return sizeof(type) > 8 ? *cell : read.value;                                                   \
  }
#else
#define DEFINE_PASSING(name, type) INLINE type name(__global const type* cell) { return *cell; }
#endif
DEFINE_PASSING(passing_index, index_word)
DEFINE_PASSING(passing_value, scalar)
)"sv;

/// CSR or BSR times a vector. All work-items multiply, reading the arrays side by side; then each adds up a
/// line.
inline constexpr std::string_view sparse_matvec = GBLAS_FRAGMENT("sparse/product.hpp") R"(
KERNEL(GROUP_SIZE) sparse_matvec(PRODUCT_PARAMETERS) {
  __local scalar products[TILE + TILE / BUNCH + 1];
  __local scalar bunches[TILE / BUNCH + 1];
  __local ushort bounds[TILE + 2];
  const int part = SPARSE_FORMAT == BSR ? get_group_id(0) % job.parts : 0;
  const long number = SPARSE_FORMAT == BSR ? get_group_id(0) / job.parts : get_group_id(0);
  tile t;
  find_tile(&t, &a, scratch + job.starts_at, number, TILE);
  OPEN_PRODUCT;
  const int left = equals(alpha, 0) ? 0 : t.entries - id;
  indices += t.first_entry + id;
  values += (t.first_entry + id) * block_size(&a) + part * a.row_step;
  x -= a.base * a.width * job.x_step;

  index_word held[LOADS];
  scalar terms[LOADS];
  EACH(i, LOADS) held[i] = i * GROUP_SIZE < left ? passing_index(indices + i * GROUP_SIZE) : 0;
#if SPARSE_FORMAT == BSR
  stage_bounds(&a, offsets, &t, bounds);
  EACH(i, LOADS) terms[i] = ZERO;
  for (int j = 0; j < a.width; ++j) EACH(i, LOADS) {
    if (i * GROUP_SIZE >= left) continue;
    const scalar factor = factor_of(&a, &job, x[((long)held[i] * a.width + j) * job.x_step]);
    terms[i] = multiply_add(values[(long)i * GROUP_SIZE * block_size(&a) + j * a.column_step], factor, terms[i]);
  }
#else
  EACH(i, LOADS) terms[i] = i * GROUP_SIZE < left ? passing_value(values + i * GROUP_SIZE) : ZERO;
  stage_bounds(&a, offsets, &t, bounds);
  scalar factors[LOADS];
  EACH(i, LOADS) factors[i] = i * GROUP_SIZE < left ? x[IS_CONTIGUOUS ? held[i] : held[i] * job.x_step] : ZERO;
  EACH(i, LOADS) terms[i] = multiply(terms[i], factor_of(&a, &job, factors[i]));
#endif
  EACH(i, LOADS) products[padded(i * GROUP_SIZE + id)] = terms[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  sum_bunches(products, bunches, TILE);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int line = id; line <= t.lines; line += GROUP_SIZE) {
    const scalar sum = sum_line(products, bunches, bounds[line], bounds[line + 1]);
    EMIT(t, number, line, part, sum)
  }
}
)"sv;

/// CSR times a row-major X whose rows start on runs. A team has a lane for each run of a row. It takes a
/// short line alone, and all teams share a long one.
inline constexpr std::string_view sparse_matmat = GBLAS_FRAGMENT("sparse/product.hpp") R"(
#define TEAMS (GROUP_SIZE / LANES)
#define LONG_LINE 96
#define AT_ONCE 4

INLINE void sum_rows(const sparse_argument* a, const product_job* job, __global const scalar* x,
                     __local const index_word* columns, __local const scalar* entries, const int first, const int end,
                     const int step, scalar* sums) {
  EACH(e, RUN) sums[e] = ZERO;
  for (int start = first; start < end; start += AT_ONCE * step) {
    run held[AT_ONCE];
    EACH(i, AT_ONCE) {
      held[i] = start + i * step < end ? *(__global const run*)(x + columns[start + i * step] * job->x_step) : (run)0;
    }
    EACH(i, AT_ONCE) {
      const scalar entry = start + i * step < end ? entries[start + i * step] : ZERO;
      scalar factors[RUN];
      split_run(held[i], factors);
      EACH(e, RUN) sums[e] = multiply_add(entry, factor_of(a, job, factors[e]), sums[e]);
    }
  }
}

KERNEL(GROUP_SIZE) sparse_matmat(PRODUCT_PARAMETERS) {
  __local index_word columns[TILE];
  __local scalar entries[TILE];
  __local ushort bounds[TILE + 2];
  __local run team_sums[GROUP_SIZE];
  __local ushort long_lines[TILE / LONG_LINE + 1];
  __local uint long_count;
  const long number = get_group_id(0);
  tile t;
  find_tile(&t, &a, scratch + job.starts_at, number, TILE);
  OPEN_PRODUCT;
  if (id == 0) long_count = 0;
  EACH(i, LOADS) {
    const int entry = i * GROUP_SIZE + id;
    const bool exists = entry < t.entries && !equals(alpha, 0);
    columns[entry] = exists ? indices[t.first_entry + entry] - a.base : 0;
    entries[entry] = exists ? values[t.first_entry + entry] : ZERO;
  }
  stage_bounds(&a, offsets, &t, bounds);
  barrier(CLK_LOCAL_MEM_FENCE);

  const int team = id / LANES;
  const int first_part = id % LANES * RUN;
  const bool has_parts = first_part < job.parts;
  scalar sums[RUN];
  for (int line = team; line <= t.lines && has_parts; line += TEAMS) {
    if (bounds[line + 1] - bounds[line] >= LONG_LINE) {
      if (first_part == 0) long_lines[atomic_inc(&long_count)] = line;
      continue;
    }
    sum_rows(&a, &job, x + first_part, columns, entries, bounds[line], bounds[line + 1], 1, sums);
    if (STORES_RUNS && !IS_IDLE && line > 0 && line < t.lines) {
      __global scalar* const cells = y + (t.first_line + line) * job.y_step + first_part;
      EACH(e, RUN) sums[e] = blended(&a, &job, alpha, beta, sums[e], cells + e);
      *(__global run*)cells = join_run(sums);
    } else {
      EACH(e, RUN) if (first_part + e < job.parts) { EMIT(t, number, line, first_part + e, sums[e]) }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint turn = 0; turn < long_count; ++turn) {
    const int line = long_lines[turn];
    sum_rows(&a, &job, x + first_part, columns, entries, bounds[line] + team, has_parts ? bounds[line + 1] : 0, TEAMS, sums);
    team_sums[id] = join_run(sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int part = id; part < job.parts; part += GROUP_SIZE) {
      scalar sum = ZERO;
      _Pragma("unroll 8") for (int other = 0; other < TEAMS; ++other) sum += ((__local scalar*)team_sums)[other * LANES * RUN + part];
      EMIT(t, number, line, part, sum)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
)"sv;

/// A work-item finishes a tile's first line. Only a group's first such line can reach back past the group's
/// own tiles, and all its work-items add that stretch together.
inline constexpr std::string_view sparse_seams = GBLAS_FRAGMENT("sparse/product.hpp") R"(
KERNEL(GROUP_SIZE) sparse_seams(PRODUCT_PARAMETERS) {
  __local scalar tails[GROUP_SIZE];
  __local scalar earlier[GROUP_SIZE];
  OPEN_PRODUCT;
  __global const long* const starts = scratch + job.starts_at;
  const long part = get_group_id(0) % job.parts;
  const long first = get_group_id(0) / job.parts * GROUP_SIZE;
  const long number = min(first + id, job.tiles - 1);
  const long line = starts[number];
  const bool ends_line = number == first + id && starts[number + 1] > line;
  const long opening_line = starts[first];
  const bool is_ended_here = starts[min(first + GROUP_SIZE, job.tiles)] > opening_line;
#define FIRST_TILE_OF(line) ((from_base(&a, offsets[line]) + (line)) / job.tile_length)
  const long my_first = FIRST_TILE_OF(line);

  tails[id] = TAILS(part)[number];
  long_sum stretch;
  start_sum(&stretch, ZERO);
  const long reach = is_ended_here ? FIRST_TILE_OF(opening_line) : first;
  _Pragma("unroll 4") for (long other = reach + id; other < first; other += GROUP_SIZE) add_term(&stretch, TAILS(part)[other]);
  earlier[id] = total_of(&stretch);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!ends_line) return;

  scalar sum = ZERO;
  for (int other = 0; other < min(first - my_first, (long)GROUP_SIZE); ++other) sum += earlier[other];
  for (int other = max(my_first - first, 0L); other < id; ++other) sum += tails[other];
  STORE(line, part, sum + HEADS(part)[number]);
}
)"sv;

/// ELL times a vector. LANES lines lie side by side, and the group's other work-items share their slots.
/// Counting the terms costs 5%, so only IS_WIDE does.
inline constexpr std::string_view sparse_ell = GBLAS_FRAGMENT("sparse/product.hpp") R"(
#define SLICES (GROUP_SIZE / LANES)

KERNEL(GROUP_SIZE) sparse_ell(PRODUCT_PARAMETERS) {
  __local scalar sums[GROUP_SIZE];
  OPEN_PRODUCT;
  const long line = (long)get_group_id(0) * LANES + id % LANES;
  const long end = line < a.lines && !equals(alpha, 0) ? a.entries : 0;
  const long step = SLICES * a.lines;
  long_sum stretches;
  start_sum(&stretches, ZERO);
  for (long first = id / LANES * a.lines + line; first < end; first += LOADS * step) {
    index_word held[LOADS];
    scalar terms[LOADS];
    EACH(i, LOADS) {
      held[i] = first + i * step < end ? indices[first + i * step] : -1;
      terms[i] = first + i * step < end ? values[first + i * step] : ZERO;
    }
    scalar stretch = ZERO;
    EACH(i, LOADS) {
      const scalar factor = held[i] >= 0 ? factor_of(&a, &job, x[(held[i] - a.base) * job.x_step]) : ZERO;
      stretch = multiply_add(held[i] >= 0 ? terms[i] : ZERO, factor, stretch);
    }
    if (IS_WIDE) {
      add_term(&stretches, stretch);
    } else {
      stretches.levels[0] += stretch;
    }
  }
  scalar sum = total_of(&stretches);
#if SLICES > 1
  sums[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int slice = 1; id < LANES && slice < SLICES; ++slice) sum += sums[slice * LANES + id];
#endif
  if (id < LANES && line < a.lines) STORE(line, 0, sum);
}
)"sv;

inline constexpr fragment product_prelude[]{sparse_prelude, shared<product_job>, sparse_results};

inline constexpr fragment sparse_matvec_code[]{product_prelude, shared<line_sum_constant>, sparse_line_sums,
                                               sparse_passing, sparse_matvec};
inline constexpr kernel<sparse_key, sparse_matvec_key> sparse_matvec_kernel{"sparse_matvec",
                                                                            sparse_matvec_code};

inline constexpr fragment sparse_matmat_code[]{product_prelude, sparse_matmat};
inline constexpr kernel<sparse_key, sparse_matmat_key> sparse_matmat_kernel{"sparse_matmat",
                                                                            sparse_matmat_code};

inline constexpr fragment sparse_seams_code[]{product_prelude, sparse_seams};
inline constexpr kernel<sparse_key> sparse_seams_kernel{"sparse_seams", sparse_seams_code};

inline constexpr fragment sparse_ell_code[]{product_prelude, sparse_ell};
inline constexpr kernel<sparse_key, sparse_ell_key> sparse_ell_kernel{"sparse_ell", sparse_ell_code};

}  // namespace kernels
}  // namespace gblas::detail
