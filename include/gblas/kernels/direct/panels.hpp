#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// The direct product's shape, and the way of its factors through local memory.
inline constexpr std::string_view direct_panels = GBLAS_FRAGMENT("direct/panels.hpp") R"(
// A team of 16 work-items sums a square of 16 x 16, in chunks of 8 steps. The job says how many teams lie down and
// across a tile, and the rest are slices of k. So one kernel spreads a small product over many groups, and shares the
// factors of a larger one. A panel has as many chunks as give each work-item 8 loads of the longer side.
#define TEAM_BITS 4
#define SQUARE 16
#define STEPS 8
#define LOADS 8
#define GROUP_SIZE (1 << GROUP_BITS)
#define TEAMS (GROUP_SIZE >> TEAM_BITS)
#define PANEL_CELLS (TEAMS * STEPS * (SQUARE + RUN))

// A work-item's cells of a panel or a tile, as line and depth: the first in .lo, and the way to the next in .hi. Its
// neighbours take neighbouring memory. Along depth only a streak of them do, or they would meet in local memory's banks.
INLINE int4 walk_of(const bool is_along_depth, const int line_bits, const int depth_bits, const int streak_bits) {
  const int id = get_local_id(0);
  if (!is_along_depth) return (int4)(id & ((1 << line_bits) - 1), id >> line_bits, 0, GROUP_SIZE >> line_bits);
  const int lines = GROUP_SIZE >> depth_bits;
  const int streak = id >> streak_bits;
  const int depth = (id & ((1 << streak_bits) - 1)) + (streak >> (GROUP_BITS - depth_bits) << streak_bits);
  return (int4)(streak & (lines - 1), depth, lines, 0);
}

// How many of its cells lie within that many lines and steps.
INLINE int cells_within(const int4 walk, const int lines, const int depth) {
  const int room = walk.z > 0 ? lines - walk.x : depth - walk.y;
  return walk.x < lines && walk.y < depth ? ((room - 1) >> (31 - clz(walk.z + walk.w))) + 1 : 0;
}

// Line less depth.
INLINE int diagonal_of(const int4 walk, const int cell) { return walk.x - walk.y + cell * (walk.z - walk.w); }

// Brings a factor's panels to local memory. Of a work-item's `places` there, the first `count` are inside the factor.
typedef struct {
  __global const input_element* from;
  long distance;
  long advance;
  int count;
  int places;
  int place;
  int place_distance;
  int is_conjugated;
} loader;

// `steps` lead to the next line and along it, and `rest` is the lines and the depth from the panel's start on.
INLINE void open_loader(loader* next, __global const input_element* start, const long2 steps, const int2 rest,
                        const int line_bits, const int depth_bits, const bool is_conjugated) {
  const int4 walk = walk_of(steps.x != 1, line_bits, depth_bits, 3);
  const int lines = 1 << line_bits;
  const int depth = 1 << depth_bits;
  next->from = start + walk.x * steps.x + walk.y * steps.y;
  next->distance = walk.z * steps.x + walk.w * steps.y;
  next->advance = depth * steps.y;
  next->count = cells_within(walk, min(rest.x, lines), min(rest.y, depth));
  next->places = cells_within(walk, lines, depth);
  next->place = walk.x + walk.y * (lines + RUN);
  next->place_distance = walk.z + walk.w * (lines + RUN);
  next->is_conjugated = is_conjugated;
}

INLINE void fetch(input_element* held, loader* next) {
  __global const input_element* from = next->from;
  EACH(load, LOADS) {
    held[load] = load < next->count ? *from : (input_element)0;
    from += next->distance;
  }
  next->from += next->advance;
}

// For a panel that the diagonal of a mirrored A crosses. The walk counts from A's own corner.
INLINE void fetch_mirrored(input_element* held, __global const input_element* a, const direct_operand* where, const int4 walk,
                           const int count) {
  EACH(load, LOADS) {
    const int2 cell = walk.lo + load * walk.hi;
    const ulong below = (ulong)(uint)max(cell.x, cell.y) * (uint)where->line_step;
    held[load] = load < count ? a[below + (ulong)(uint)min(cell.x, cell.y) * (uint)where->depth_step] : (input_element)0;
  }
}

INLINE void stage(__local scalar* panel, const input_element* held, const loader* last) {
  panel += last->place;
  EACH(load, LOADS) {
    // The places are a power of two, or none.
    if ((load & (load - 1)) == 0 && load >= last->places) return;
    *panel = conjugate_if(last->is_conjugated, input_widen(held[load]));
    panel += last->place_distance;
  }
}

// A work-item's four rows, or columns, of its team's square. Lanes lie a run apart.
INLINE int spread(const int lane, const int i) { return (i / RUN * 4 + lane) * RUN + i % RUN; }

INLINE void read_four(__local const scalar* from, scalar* into) {
  EACH(part, 4 / RUN) split_run(((__local const run*)from)[4 * part], into + part * RUN);
}
)"sv;

}  // namespace gblas::detail::kernels
