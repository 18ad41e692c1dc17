#pragma once

#include "gblas/kernels/factor/common.hpp"

// A sequence of row swaps, as moves that can be made all at once. A round of swaps has two moves for each: to
// the swap's own row, and to its pivot's.

namespace gblas::detail {

GBLAS_SHARED_STRUCT(swaps_key, {
  element_format input_format{};
  int group_size = 0;
  /// The cells that a work-item moves in a round.
  int loads = 0;
});

/// The swaps of `count` rows from `first` on. A round has 2^`move_bits` moves, and a group 2^`strip_bits`
/// columns.
GBLAS_SHARED_STRUCT(swaps_job, {
  strided_argument b{};
  index_argument pivots{};
  i64 rows = 0;
  i64 columns = 0;
  i64 first = 0;
  i64 count = 0;
  i64 rounds = 0;
  u32 strips = 0;
  i32 move_bits = 0;
  i32 strip_bits = 0;
  i32 is_backward = 0;
});

namespace kernels {

inline constexpr std::string_view tracing = GBLAS_FRAGMENT("factor/swaps.hpp") R"(
#define NO_MOVE ((long2)(-1))

// A move's source and target, found by undoing the round's swaps. The whole group calls it.
INLINE long2 traced_move(const swaps_job* job, __global const int* pivots, __global const long* lists, const long item,
                         const long round, const int move, __local long* staged) {
  const int swaps = 1 << job->move_bits - 1;
  const long first = job->first + round * swaps;
  const int count = min(job->first + job->count - first, (long)swaps);
  const bool exists = (move < 2 * swaps) & (move % swaps < count);
  long target = exists ? first + move % swaps : -1;
  if (exists & (move >= swaps)) {
    const long pivot = pivot_at(&job->pivots, job->rows, pivots, lists, item, target);
    target = (pivot >= first) & (pivot < first + count) ? -1 : pivot;
  }
  const long last_made = job->is_backward ? first : first + count - 1;
  const long way = job->is_backward ? 1 : -1;
  // Of the swaps that have one pivot, the first moves to it.
  const long own_row = move < swaps ? 0 : first + move % swaps;
  bool is_repeated = false;
  long source = target;
  ROLLED for (int undone = 0; undone < count; undone += GROUP_SIZE) {
    const int id = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (undone + id < count) staged[id] = pivot_at(&job->pivots, job->rows, pivots, lists, item, last_made + way * (undone + id));
    barrier(CLK_LOCAL_MEM_FENCE);
    _Pragma("unroll 8") for (int next = 0; next < min(GROUP_SIZE, count - undone); ++next) {
      const long row = last_made + way * (undone + next), pivot = staged[next];
      is_repeated |= (pivot == target) & (row < own_row);
      source = source == row ? pivot : source == pivot ? row : source;
    }
  }
  return (source == target) | is_repeated ? NO_MOVE : (long2)(source, target);
}
)"sv;

/// Lists the moves of rounds that are too long for each group to trace for itself.
inline constexpr std::string_view trace_swaps = GBLAS_FRAGMENT("factor/swaps.hpp") R"(
KERNEL(GROUP_SIZE) trace_swaps(const swaps_job job, __global const int* pivots, __global const long* lists, __global long2* moves) {
  __local long staged[GROUP_SIZE];
  const long round = get_group_id(0) * GROUP_SIZE >> job.move_bits;
  const int move = get_global_id(0) - (round << job.move_bits);
  moves[get_global_id(0)] = traced_move(&job, pivots, lists, round / job.rounds, round % job.rounds, move, staged);
}
)"sv;

inline constexpr std::string_view swap_rows = GBLAS_FRAGMENT("factor/swaps.hpp") R"(
KERNEL(GROUP_SIZE) swap_rows(const swaps_job job, __global scalar* b, __global const int* pivots, __global const long* lists,
                             __global const long2* listed_moves) {
  __local long staged[GROUP_SIZE];
  __local long2 own_moves[GROUP_SIZE];
  const int id = get_local_id(0);
  const long item = (uint)get_group_id(0) / job.strips;
  const long first_column = (long)((uint)get_group_id(0) % job.strips) << job.strip_bits;
  const int columns = min(job.columns - first_column, 1L << job.strip_bits);
  const bool is_listed = 1 << job.move_bits > GROUP_SIZE;
  b += item_offset(&job.b.where, lists, item) + first_column * job.b.where.ld;

  // Neighbouring work-items take neighbouring memory.
#define FIND_CELL(load)                                                                                     \
  const int cell = id + load * GROUP_SIZE;                                                                  \
  const int number = job.b.row_step == 1 ? cell & (1 << job.move_bits) - 1 : cell >> job.strip_bits;        \
  const int column = job.b.row_step == 1 ? cell >> job.move_bits : cell & (1 << job.strip_bits) - 1;        \
  const long2 move = (column >= columns) | (number >> job.move_bits > 0) ? NO_MOVE : is_listed ? moves[number] : own_moves[number]

  ROLLED for (long done = 0; done < job.rounds; ++done) {
    const long round = job.is_backward ? job.rounds - 1 - done : done;
    __global const long2* const moves = listed_moves + (is_listed ? item * job.rounds + round << job.move_bits : 0);
    own_moves[id] = traced_move(&job, pivots, lists, item, is_listed ? job.rounds : round, id, staged);
    barrier(CLK_LOCAL_MEM_FENCE);
    scalar values[LOADS];
    EACH(load, LOADS) {
      FIND_CELL(load);
      values[load] = move.x >= 0 ? b[move.x * job.b.row_step + column * job.b.where.ld] : ZERO;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    EACH(load, LOADS) {
      FIND_CELL(load);
      if (move.x >= 0) b[move.y * job.b.row_step + column * job.b.where.ld] = values[load];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
)"sv;

inline constexpr fragment swaps_prelude[]{factor_prelude, shared<swaps_job>, tracing};
inline constexpr fragment trace_swaps_code[]{swaps_prelude, trace_swaps};
inline constexpr fragment swap_rows_code[]{swaps_prelude, swap_rows};
inline constexpr kernel<swaps_key> trace_swaps_kernel{"trace_swaps", trace_swaps_code};
inline constexpr kernel<swaps_key> swap_rows_kernel{"swap_rows", swap_rows_code};

}  // namespace kernels
}  // namespace gblas::detail
