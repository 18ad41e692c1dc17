#pragma once

#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/sparse/check.hpp"
#include "gblas/kernels/sparse/sources.hpp"

// Triangular solves, on the tables of drivers/sparse/schedule.hpp. The nodes' results lie in `solved`, in the
// nodes' order and with the right-hand sides side by side. Only the work-item that writes an element of X
// reads that of B, so they may be the same.
namespace gblas::detail {

/// A warp's lanes, and the entries that each of them waits for at once.
GBLAS_SHARED_ENUM(slice_constant, warp = 32, at_once = 4);

inline constexpr int slice_lanes = static_cast<int>(slice_constant::warp);
inline constexpr int entries_at_once = static_cast<int>(slice_constant::at_once);

/// The node of a partial sum has this for its row.
inline constexpr u32 no_row = 0xFFFFFFFF;

/// A row, or a part of a long one. Its diagonal entries come first; there may be none, or duplicates.
GBLAS_SHARED_STRUCT(solve_node, {
  u32 first_diagonal = 0;
  u32 first_entry = 0;
  u32 end = 0;
  u32 row = 0;
});

/// Nodes of one level that fill a warp, with 2^lane_bits lanes for each.
GBLAS_SHARED_STRUCT(solve_slice, {
  u32 first_node = 0;
  u32 nodes = 0;
  u32 lane_bits = 0;
});

/// Where the tables lie, in words after the nodes. An entry's link is the node that it multiplies.
GBLAS_SHARED_STRUCT(solve_tables, {
  i64 nodes = 0;
  i64 slices = 0;
  i64 links_at = 0;
  i64 slices_at = 0;
  i64 levels_at = 0;
  /// -1 if the values are in the entries' order.
  i64 sources_at = 0;
});

GBLAS_SHARED_STRUCT(dense_cells, {
  i64 at = 0;
  i64 row_step = 0;
  i64 column_step = 0;
  i64 is_conjugated = 0;
});

GBLAS_SHARED_STRUCT(sparse_solve_job, {
  coefficient_argument alpha{};
  dense_cells b{};
  dense_cells x{};
  i32 columns = 0;
  i32 column_bits = 0;
  i32 is_unit = 0;
  i32 first_level = 0;
  i32 end_level = 0;
  i32 unused = 0;
});

namespace kernels {

inline constexpr std::string_view sparse_nodes = GBLAS_FRAGMENT("sparse/solve.hpp") R"(
#define NO_ROW 0xFFFFFFFFU
#define TABLE_PARAMETERS SPARSE_PARAMETERS, const solve_tables tables, __global const uint *restrict words
#define NODE(number) ((__global const solve_node*)words + (number))

INLINE scalar entry_at(const sparse_argument* a, __global const scalar* values, const solve_tables* tables,
                       __global const uint* words, const uint entry) {
  const uint source = tables->sources_at < 0 ? entry : words[tables->sources_at + entry];
  return conjugate_if(a->is_conjugated, value_from(values + a->values_at, source, 0));
}
#define ENTRY(entry) entry_at(&a, values, &tables, words, entry)

INLINE scalar diagonal_of(const sparse_argument* a, __global const scalar* values, const solve_tables* tables,
                          __global const uint* words, __global const solve_node* node) {
  scalar sum = ZERO;
  _Pragma("unroll 1") for (uint entry = node->first_diagonal; entry < node->first_entry; ++entry) {
    sum += entry_at(a, values, tables, words, entry);
  }
  return sum;
}
#define DIAGONAL(node) diagonal_of(&a, values, &tables, words, node)
)"sv;

inline constexpr std::string_view sparse_substitution = GBLAS_FRAGMENT("sparse/solve.hpp") R"(
#define SOLVE_PARAMETERS \
  TABLE_PARAMETERS, const sparse_solve_job job, __global const scalar *b, __global scalar *x, __global const real *alphas
#define CELL(name, row, column) name[job.name.at + (row) * job.name.row_step + (column) * job.name.column_step]
#define PLACE(node, column) (((long)(node) << job.column_bits) + (column))
#define RIGHT_SIDE(row, column) scaled(alpha, conjugate_if(job.b.is_conjugated, CELL(b, row, column)))
)"sv;

/// Levels in turn, with a work-item for each node and column. A launch of several levels has one group.
inline constexpr std::string_view sparse_levels = GBLAS_FRAGMENT("sparse/solve.hpp") R"(
KERNEL(GROUP_SIZE) sparse_levels(SOLVE_PARAMETERS, __global scalar* solved) {
  const scalar alpha = read_coefficient(&job.alpha, alphas, 0);
  const int column = get_global_id(0) & ((1 << job.column_bits) - 1);
  for (int level = job.first_level; level < job.end_level; ++level) {
    const long number = words[tables.levels_at + level] + (get_global_id(0) >> job.column_bits);
    if (number < words[tables.levels_at + level + 1] & column < job.columns) {
      __global const solve_node* const node = NODE(number);
      scalar result = ZERO;
      for (uint entry = node->first_entry; entry < node->end; ++entry) {
        result = multiply_add(ENTRY(entry), solved[PLACE(words[tables.links_at + entry], column)], result);
      }
      if (node->row != NO_ROW) {
        result = RIGHT_SIDE(node->row, column) - result;
        if (!job.is_unit) result = quotient(result, DIAGONAL(node));
        CELL(x, node->row, column) = equals(alpha, 0) ? ZERO : conjugate_if(job.x.is_conjugated, result);
      }
      solved[PLACE(number, column)] = result;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
)"sv;

/// All levels in one launch, for NVIDIA. `solved` starts with all bits set, and a lane waits until the cells
/// that it needs have others. Groups take slices in order, by tickets, and a slice's nodes need only those of
/// earlier slices. So whatever is waited for is in the hands of a running warp.
inline constexpr std::string_view sparse_chained = GBLAS_FRAGMENT("sparse/solve.hpp") R"(
#define WORDS (IS_DOUBLE && IS_COMPLEX ? 2 : 1)
#if IS_DOUBLE || IS_COMPLEX
typedef ulong word;
#define WORD_TYPE "u64"
#define WORD_REGISTER "l"
#else
typedef uint word;
#define WORD_TYPE "u32"
#define WORD_REGISTER "r"
#endif
#define UNSOLVED (~(word)0)

typedef union {
  scalar value;
  word words[WORDS];
  uint halves[sizeof(scalar) / 4];
} scalar_bits;

// A NaN with all bits set goes as another.
INLINE void post(__global word* cell, const scalar value) {
  scalar_bits bits;
  bits.value = value;
  EACH(w, WORDS) {
    __asm__ volatile("st.relaxed.gpu.global." WORD_TYPE " [%0], %1;" : : "l"(cell + w), WORD_REGISTER(min(bits.words[w], UNSOLVED - 1)) : "memory");
  }
}

// Waits for the words that are UNSOLVED. No branch parts the loads, so that a round takes one load's time.
INLINE void await(word* found, __global const word* const* cells) {
  uint missing = 0;
  EACH(i, AT_ONCE * WORDS) missing |= (uint)(found[i] == UNSOLVED) << i;
  do {
    EACH(i, AT_ONCE * WORDS) {
      __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.relaxed.gpu.global." WORD_TYPE " %0, [%1]; }"
                       : "+" WORD_REGISTER(found[i]) : "l"(cells[i / WORDS] + i % WORDS), "r"(missing & 1 << i));
    }
    missing = 0;
    EACH(i, AT_ONCE * WORDS) missing |= (uint)(found[i] == UNSOLVED) << i;
  } while (missing != 0);
}

INLINE scalar sum_over_lanes(const scalar share, const int lanes) {
  scalar sum = share;
  for (int distance = 1; distance < lanes; distance *= 2) {
    scalar_bits other;
    other.value = sum;
    EACH(h, sizeof(scalar) / 4) __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(other.halves[h]) : "r"(distance));
    sum += other.value;
  }
  return sum;
}

KERNEL(GROUP_SIZE) sparse_chained(SOLVE_PARAMETERS, __global word* solved) {
  __local uint ticket;
  const scalar alpha = read_coefficient(&job.alpha, alphas, 0);
  const int id = get_local_id(0);
  // With several columns, a slice takes as many warps.
  const long tasks = tables.slices << job.column_bits;
  while (true) {
    if (id == 0) ticket = atomic_inc((__global uint*)(solved + PLACE(tables.nodes, 0) * WORDS)) + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    const long first_task = (long)ticket * (GROUP_SIZE / WARP);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first_task >= tasks) break;

    const long task = min(first_task + id / WARP, tasks - 1);
    __global const solve_slice* const slice = (__global const solve_slice*)(words + tables.slices_at) + (task >> job.column_bits);
    const int lanes = 1 << slice->lane_bits;
    const uint place = (task & ((1 << job.column_bits) - 1)) * WARP + id % WARP;
    const uint lane = place & (lanes - 1);
    const uint column = place >> slice->lane_bits & ((1 << job.column_bits) - 1);
    const uint member = place >> (slice->lane_bits + job.column_bits);
    const bool is_busy = task == first_task + id / WARP & member < slice->nodes & column < job.columns;
    const uint number = slice->first_node + (is_busy ? member : 0);
    __global const solve_node* const node = NODE(number);
    const uint row = is_busy & lane == 0 ? node->row : NO_ROW;
    const uint end = is_busy ? node->end : 0;
    const scalar right_side = row != NO_ROW ? RIGHT_SIDE(row, column) : ZERO;
    const scalar diagonal = row != NO_ROW & !job.is_unit ? DIAGONAL(node) : ONE;

    scalar sum = ZERO;
    for (uint first = node->first_entry + lane; first < end; first += AT_ONCE * lanes) {
      __global const word* cells[AT_ONCE];
      scalar terms[AT_ONCE];
      word found[AT_ONCE * WORDS];
#define EXISTS(i) (first + (i) * lanes < end)
#define ENTRY_OR_FIRST(i) (EXISTS(i) ? first + (i) * lanes : first)
      EACH(i, AT_ONCE) cells[i] = solved + PLACE(words[tables.links_at + ENTRY_OR_FIRST(i)], column) * WORDS;
      EACH(i, AT_ONCE) terms[i] = ENTRY(ENTRY_OR_FIRST(i));
      EACH(i, AT_ONCE * WORDS) found[i] = EXISTS(i / WORDS) ? UNSOLVED : 0;
      await(found, cells);
      EACH(i, AT_ONCE) {
        scalar_bits factor;
        factor.words[0] = found[i * WORDS];
        factor.words[WORDS - 1] = found[i * WORDS + WORDS - 1];
        sum = multiply_add(EXISTS(i) ? terms[i] : ZERO, factor.value, sum);
      }
    }
    sum = sum_over_lanes(sum, lanes);

    if (row != NO_ROW) sum = quotient(right_side - sum, diagonal);
    if (is_busy & lane == 0) post(solved + PLACE(number, column) * WORDS, sum);
    if (row != NO_ROW) CELL(x, row, column) = equals(alpha, 0) ? ZERO : conjugate_if(job.x.is_conjugated, sum);
  }
}
)"sv;

/// The first row without a diagonal to divide by. Each group leaves its first fault, which is twice the row,
/// plus 1 for a zero. Then one group, which is given the report, takes the least of those.
inline constexpr std::string_view sparse_pivots = GBLAS_FRAGMENT("sparse/solve.hpp") R"(
KERNEL(GROUP_SIZE) sparse_pivots(TABLE_PARAMETERS, __global uint* faults, const long fault_count, __global long* report,
                                 const long report_at) {
  __local uint least;
  const int id = get_local_id(0);
  if (id == 0) least = NO_ROW;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint fault = NO_ROW;
  const long nodes = report_at < 0 ? tables.nodes : 0;
  for (long number = get_global_id(0); number < nodes; number += get_global_size(0)) {
    __global const solve_node* const node = NODE(number);
    if (node->row != NO_ROW & equals(DIAGONAL(node), 0)) fault = min(fault, 2 * node->row + (node->first_diagonal < node->first_entry));
  }
  for (long other = id; other < fault_count; other += GROUP_SIZE) fault = min(fault, faults[other]);
  atomic_min(&least, fault);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id > 0) return;
  if (report_at < 0) {
    faults[get_group_id(0)] = least;
    return;
  }
  report += report_at;
  report[0] = least == NO_ROW ? STATUS_OK : least % 2 == 0 ? STATUS_MISSING_DIAGONAL : STATUS_ZERO_DIAGONAL;
  report[1] = -1;
  report[2] = report[3] = least == NO_ROW ? -1L : (long)(least / 2);
}
)"sv;

inline constexpr fragment nodes_prelude[]{sparse_prelude, sparse_sources, shared<solve_node>,
                                          shared<solve_tables>, sparse_nodes};
inline constexpr fragment sparse_solve_prelude[]{
    nodes_prelude, unbounded, division, shared<dense_cells>, shared<sparse_solve_job>, sparse_substitution};

inline constexpr fragment sparse_levels_code[]{sparse_solve_prelude, sparse_levels};
inline constexpr kernel<sparse_key> sparse_levels_kernel{
    "sparse_levels", sparse_levels_code, {.rounds_exactly = true}};

inline constexpr fragment sparse_chained_code[]{sparse_solve_prelude, shared<slice_constant>,
                                                shared<solve_slice>, sparse_chained};
inline constexpr kernel<sparse_key> sparse_chained_kernel{
    "sparse_chained", sparse_chained_code, {.rounds_exactly = true}};

inline constexpr fragment sparse_pivots_code[]{
    nodes_prelude, fragment{declaration_of<sparse::status>, as_statuses}, sparse_pivots};
inline constexpr kernel<sparse_key> sparse_pivots_kernel{"sparse_pivots", sparse_pivots_code};

}  // namespace kernels
}  // namespace gblas::detail
