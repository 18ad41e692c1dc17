#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Moves a factor from global memory through registers to local memory, one panel of WIDTH x TILE_K at a
/// time. K_MAJOR says that k is the contiguous direction, and ALIGNED that whole runs may be loaded. Follows
/// for_a or for_b.
inline constexpr std::string_view gemm_loader = GBLAS_FRAGMENT("gemm/tiled_loader.hpp") R"(
enum {
  SIDE(CHUNK) = SIDE(ALIGNED) ? RUN : 1,
  SIDE(LINE_CHUNKS) = (SIDE(K_MAJOR) ? TILE_K : SIDE(WIDTH)) / SIDE(CHUNK),
  SIDE(CHUNKS) = SIDE(WIDTH) * TILE_K / SIDE(CHUNK),
  SIDE(LOADS) = (SIDE(CHUNKS) + GROUP_SIZE - 1) / GROUP_SIZE,
  // A local panel has one line for each k. Transposing stores would all hit one bank, so each chunk of lines
  // starts this many scalars late.
  SIDE(SKEW) = SIDE(K_MAJOR) ? MAX(RUN, 8 * RUN / SIDE(LINE_CHUNKS)) : 0,
  SIDE(PANEL) = TILE_K * SIDE(WIDTH) + TILE_K / SIDE(CHUNK) * SIDE(SKEW)
};

#if SIDE(ALIGNED)
typedef OF_SIDE(run) OF_SIDE(chunk);
#else
typedef OF_SIDE(element) OF_SIDE(chunk);
#endif

typedef struct {
  __global const OF_SIDE(element)* next[SIDE(LOADS)];
  long step_bytes;
  __local scalar* target;
  OF_SIDE(chunk) held[SIDE(LOADS)];
} OF_SIDE(loader);

INLINE uint OF_SIDE(line_start)(const uint k) { return k * SIDE(WIDTH) + k / SIDE(CHUNK) * SIDE(SKEW); }

INLINE bool OF_SIDE(has_load)(const uint load) {
  return (load + 1) * GROUP_SIZE <= SIDE(CHUNKS) || (uint)get_local_id(0) + load * GROUP_SIZE < SIDE(CHUNKS);
}

// Where this work-item's chunk lies in the panel: x across the tile, y along k.
INLINE uint2 OF_SIDE(chunk_place)(const uint load) {
  const uint id = get_local_id(0);
  const bool whole_lines = GROUP_SIZE % SIDE(LINE_CHUNKS) == 0;
  const uint chunk = whole_lines ? id : id + load * GROUP_SIZE;
  const uint along = chunk % SIDE(LINE_CHUNKS) * SIDE(CHUNK);
  const uint line = chunk / SIDE(LINE_CHUNKS) + (whole_lines ? load * (GROUP_SIZE / SIDE(LINE_CHUNKS)) : 0);
  return SIDE(K_MAJOR) ? (uint2)(line, along) : (uint2)(along, line);
}

INLINE int OF_SIDE(local_offset)(const uint load) {
  const uint2 place = OF_SIDE(chunk_place)(load);
  return OF_SIDE(line_start)(place.y) + place.x;
}

// From a work-item's first chunk in the local panel. Saying that it is constant saves the registers.
INLINE int OF_SIDE(distance_of_load)(const uint load) {
  if (GROUP_SIZE % SIDE(LINE_CHUNKS) != 0) return OF_SIDE(local_offset)(load) - OF_SIDE(local_offset)(0);
  return load * (GROUP_SIZE / SIDE(LINE_CHUNKS)) * (SIDE(K_MAJOR) ? 1 : SIDE(WIDTH));
}

// The chunk at `from`, of which only `valid` steps of k exist. The rest is zero.
INLINE OF_SIDE(chunk) OF_SIDE(load_ragged)(__global const OF_SIDE(element)* from, const int valid) {
  OF_SIDE(chunk) chunk = 0;
  if (valid >= (SIDE(K_MAJOR) ? SIDE(CHUNK) : 1)) {
    chunk = *(__global const OF_SIDE(chunk)*)from;
  }
#if SIDE(K_MAJOR) && SIDE(ALIGNED) && RUN == 4
  else if (valid > 0) {
    chunk.x = from[0];
    if (valid > 1) chunk.y = from[1];
    if (valid > 2) chunk.z = from[2];
  }
#elif SIDE(K_MAJOR) && SIDE(ALIGNED) && RUN == 2
  else if (valid > 0) {
    chunk.lo = from[0];
  }
#endif
  return chunk;
}

// Loads the last panel, which may be ragged, first: the main loop then needs no bounds. Chunks past the matrix's
// edge repeat its last one, and feed only sums that are never stored.
INLINE void OF_SIDE(open_loader)(OF_SIDE(loader)* loader, __local scalar* panel, __global const OF_SIDE(element)* matrix,
                                 const long ld, const long first, const long extent, const long first_k,
                                 const uint whole_panels, const int ragged_depth) {
  const long k_step = SIDE(K_MAJOR) ? 1 : ld;
  const long across_step = SIDE(K_MAJOR) ? ld : 1;
  const uint width = min(extent - first, (long)SIDE(WIDTH));
  const uint last = SIDE(K_MAJOR) ? width - 1 : (width - 1) / SIDE(CHUNK) * SIDE(CHUNK);
  __global const OF_SIDE(element)* corner = matrix + first * across_step + first_k * k_step;
  loader->step_bytes = TILE_K * k_step * sizeof(OF_SIDE(element));
  loader->target = panel + OF_SIDE(local_offset)(0);
  UNROLL for (int load = 0; load < SIDE(LOADS); ++load) {
    const uint2 place = OF_SIDE(chunk_place)(load);
    loader->next[load] = corner + min(place.x, last) * across_step + place.y * k_step;
    const int valid = OF_SIDE(has_load)(load) ? ragged_depth - (int)place.y : 0;
    loader->held[load] = OF_SIDE(load_ragged)(loader->next[load] + whole_panels * (TILE_K * k_step), valid);
  }
}

INLINE void OF_SIDE(fetch)(OF_SIDE(loader)* loader, const bool wanted) {
  UNROLL for (int load = 0; load < SIDE(LOADS); ++load) {
    if (wanted && OF_SIDE(has_load)(load)) loader->held[load] = *(__global const OF_SIDE(chunk)*)loader->next[load];
    loader->next[load] = (__global const OF_SIDE(element)*)((__global const char*)loader->next[load] + loader->step_bytes);
  }
}

INLINE void OF_SIDE(stash)(const OF_SIDE(loader)* loader, const bool is_conjugated) {
  UNROLL for (int load = 0; load < SIDE(LOADS); ++load) {
    if (!OF_SIDE(has_load)(load)) continue;
    __local scalar* cell = loader->target + OF_SIDE(distance_of_load)(load);
#if SIDE(ALIGNED)
    scalar values[RUN];
    split_run(OF_SIDE(widen_run)(loader->held[load]), values);
    UNROLL for (int i = 0; i < RUN; ++i) values[i] = conjugate_if(is_conjugated, values[i]);
#if SIDE(K_MAJOR)
    UNROLL for (int i = 0; i < RUN; ++i) cell[i * SIDE(WIDTH)] = values[i];
#else
    *(__local run*)cell = join_run(values);
#endif
#else
    *cell = conjugate_if(is_conjugated, OF_SIDE(widen)(loader->held[load]));
#endif
  }
}
)"sv;

}  // namespace gblas::detail::kernels
