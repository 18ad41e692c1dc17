#pragma once

#include "gblas/kernels/common/meeting.hpp"
#include "gblas/kernels/sparse/product.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(sparse_one_launch_key, { detail::meeting meeting{}; });

namespace kernels {

/// A small CSR matrix times a vector, whose launches would take longer than its work. The tiles are
/// sparse_matvec's, but each group finds its own, and reads GROUP_SIZE entries back to finish its first line.
/// The groups of a line that starts earlier still meet over it.
inline constexpr std::string_view sparse_one_launch = GBLAS_FRAGMENT("sparse/one_launch.hpp") R"(
#define LEAD GROUP_SIZE
#define CELLS (LEAD + TILE)

// Where in the sequence of entries and ends a line starts.
INLINE long start_of(const sparse_argument* a, __global const offset_word* offsets, const int line) {
  return from_base(a, offsets[line]) + line;
}

// As first_line_reaching() for both ends of the tile, with a probe for each work-item. The first probes lie side by side
// where lines of even length would have the answer.
INLINE void search_tile(tile* t, const sparse_argument* a, __global const offset_word* offsets, __local int* lows,
                        __local int* highs) {
  const int id = get_local_id(0);
  const float lines_per_place = (float)a->lines / (float)(a->lines + a->entries);
  int low[2] = {0, 0};
  int high[2] = {a->lines, a->lines};
  if (id == 0) EACH(side, 2) lows[side] = 0, highs[side] = a->lines;
  for (bool is_first = true; low[0] < high[0] || low[1] < high[1]; is_first = false) {
    int probes[2][2];
    bool is_short[2][2];
    EACH(side, 2) EACH(own, 2) {
      const int target = ((int)get_group_id(0) + side) * TILE;
      const int from = is_first ? (int)(target * lines_per_place) - GROUP_SIZE / 2 : low[side];
      const int step = is_first ? 1 : (high[side] - low[side] + GROUP_SIZE - 1) / GROUP_SIZE;
      probes[side][own] = max(min(from + (id + own) * step, high[side]) - 1, 0);
      is_short[side][own] = start_of(a, offsets, probes[side][own] + 1) <= target;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(side, 2) {
      if (!is_short[side][1] & (id == 0 | is_short[side][0])) highs[side] = probes[side][1];
      if (!is_short[side][1] & is_short[side][0]) lows[side] = probes[side][0] + 1;
      if (is_short[side][1] & (id == GROUP_SIZE - 1)) lows[side] = probes[side][1] + 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(side, 2) low[side] = lows[side], high[side] = highs[side];
  }
  t->first_line = low[0];
  t->first_entry = (long)get_group_id(0) * TILE - low[0];
  t->lines = low[1] - low[0];
  t->entries = min((long)TILE - t->lines, a->entries - t->first_entry);
}

KERNEL(GROUP_SIZE) sparse_one_launch(PRODUCT_PARAMETERS, __global uint* counters) {
  __local scalar products[CELLS + CELLS / BUNCH + 1];
  __local scalar bunches[CELLS / BUNCH + 1];
  __local ushort bounds[TILE + 2];
  __local int lows[2], highs[2];
  OPEN_PRODUCT;
  const int number = get_group_id(0);
  tile t;
  search_tile(&t, &a, offsets, lows, highs);
  t.first_entry -= LEAD;
  t.entries += LEAD;

  index_word held[1 + LOADS];
  scalar terms[1 + LOADS], factors[1 + LOADS];
#define EXISTS(i) (!equals(alpha, 0) && t.first_entry + i * GROUP_SIZE + id >= 0 && i * GROUP_SIZE + id < t.entries)
  EACH(i, 1 + LOADS) held[i] = EXISTS(i) ? indices[t.first_entry + i * GROUP_SIZE + id] : 0;
  EACH(i, 1 + LOADS) terms[i] = EXISTS(i) ? values[t.first_entry + i * GROUP_SIZE + id] : ZERO;
  stage_bounds(&a, offsets, &t, bounds);
  EACH(i, 1 + LOADS) factors[i] = EXISTS(i) ? x[(held[i] - a.base) * job.x_step] : ZERO;
  EACH(i, 1 + LOADS) products[padded(i * GROUP_SIZE + id)] = multiply(terms[i], factor_of(&a, &job, factors[i]));
  barrier(CLK_LOCAL_MEM_FENCE);
  sum_bunches(products, bunches, CELLS);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int in_tile = id; in_tile <= t.lines && t.first_line + in_tile < a.lines; in_tile += GROUP_SIZE) {
    const int line = t.first_line + in_tile;
    const int start = start_of(&a, offsets, line);
    const int first_tile = (uint)start / TILE;
    const int last_tile = (uint)(start_of(&a, offsets, line + 1) - 1) / TILE;
    const bool is_shared = last_tile * TILE - start > LEAD;
    scalar sum = sum_line(products, bunches, max((int)bounds[in_tile], is_shared ? LEAD : 0), bounds[in_tile + 1]);
    bool has_all = number == last_tile;
    if (is_shared & (number >= first_tile)) {
      (has_all ? HEADS(0) : TAILS(0))[number] = sum;
      has_all = count_arrival(counters + last_tile, last_tile - first_tile + 1);
      if (has_all) sum = HEADS(0)[last_tile];
      _Pragma("unroll 8") for (int other = has_all ? first_tile : last_tile; other < last_tile; ++other) sum += TAILS(0)[other];
    }
    if (has_all) STORE(line, 0, sum);
  }
}
)"sv;

inline constexpr fragment sparse_one_launch_code[]{product_prelude, meetings, shared<line_sum_constant>,
                                                   sparse_line_sums, sparse_one_launch};
inline constexpr kernel<sparse_key, sparse_one_launch_key> sparse_one_launch_kernel{"sparse_one_launch",
                                                                                    sparse_one_launch_code};

}  // namespace kernels
}  // namespace gblas::detail
