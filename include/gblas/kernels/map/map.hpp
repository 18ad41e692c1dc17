#pragma once

#include "gblas/kernels/map/elementwise.hpp"

namespace gblas::detail {

/// A plain call has one item, no y, and its coefficients in the job.
GBLAS_SHARED_STRUCT(map_key, {
  element_format input_format{};
  int group_size = 0;
  int loads = 0;
  int is_plain = 0;
});

namespace kernels {

/// Every element-wise routine, on a GPU. A work-item takes LOADS chunks, all in flight before its first
/// store.
inline constexpr std::string_view map = GBLAS_FRAGMENT("map/map.hpp") R"(
INLINE void apply_to_chunks(const int operation, const map_job* job, const factors* f, chunk* from_x, const chunk* from_y,
                            chunk* from_z) {
  EACH(load, LOADS) {
    input_element x[WIDTH], y[WIDTH], z[WIDTH];
    split_chunk(from_x[load], x);
    split_chunk(from_y[load], y);
    split_chunk(from_z[load], z);
    EACH(e, WIDTH) apply(operation, job, f, &x[e], y[e], &z[e]);
    if (exchanges(operation)) from_x[load] = join_chunk(x);
    from_z[load] = join_chunk(z);
  }
}

INLINE void map_share(const map_job* job, __global input_element* x, __global const input_element* y,
                      __global input_element* z, __global const real* alphas, __global const real* betas,
                      __global const long* lists) {
  const int lanes = IS_PLAIN ? GROUP_SIZE : 1 << job->lane_bits;
  const int lane = (int)get_local_id(0) & (lanes - 1);
  const uint group = IS_PLAIN ? (uint)get_group_id(0) : (uint)get_group_id(0) % job->groups;
  const long first_item = (long)((uint)get_group_id(0) / job->groups) * (GROUP_SIZE >> job->lane_bits);
  const long item = IS_PLAIN ? 0 : first_item + ((int)get_local_id(0) >> job->lane_bits);
  if (!IS_PRESENT(GROUP_SIZE) || item >= job->items) return;
  factors f;
  read_factors(job->operation, &f, &job->alpha, &job->beta, alphas, betas, item);
  if (!f.has_work) return;
  const bool reads_y = !IS_PLAIN && job->operation == HADAMARD && f.reads_x;
  x += IS_PLAIN ? job->x.where.offset : item_offset(&job->x.where, lists, item);
  y += IS_PLAIN ? 0 : item_offset(&job->y.where, lists, item);
  z += IS_PLAIN ? job->z.where.offset : item_offset(&job->z.where, lists, item);

  const int pitch = lanes * WIDTH;
  const int spacing = MOVES_CHUNKS(job) ? 1 : lanes;
  const long start = (long)group * (pitch * LOADS) + (MOVES_CHUNKS(job) ? lane * WIDTH - job->skew : lane);
  // With &&, Intel's CPU compiler gives all the lanes of a vector the first one's answer.
  const bool is_whole = MOVES_CHUNKS(job) & (start >= 0) & (start + (LOADS - 1) * pitch + WIDTH <= job->size);
#define CELLS(vector, is_wanted)                                                                    \
  vector + (start + load * pitch) * job->vector.where.ld, job->vector.where.ld, spacing, near(-start) - load * pitch, \
      is_wanted ? near(job->size - start) - load * pitch : 0

  chunk from_x[LOADS], from_y[LOADS], from_z[LOADS];
  if (is_whole) {
    EACH(load, LOADS) {
      from_x[load] = load_chunk(x + start + load * pitch, f.reads_x);
      from_y[load] = load_chunk(y + start + load * pitch, reads_y);
      from_z[load] = load_chunk(z + start + load * pitch, f.reads_z);
    }
  } else {
    EACH(load, LOADS) {
      from_x[load] = gather_chunk(CELLS(x, f.reads_x));
      from_y[load] = gather_chunk(CELLS(y, reads_y));
      from_z[load] = gather_chunk(CELLS(z, f.reads_z));
    }
  }

  // One branch for all the cells. The others need buffers that a plain call lacks.
  EACH(operation, ROTATE_MODIFIED + 1) {
    const bool is_possible = !IS_PLAIN || (operation != HADAMARD && operation != ROTATE_MODIFIED);
    if (is_possible && operation == job->operation) apply_to_chunks(operation, job, &f, from_x, from_y, from_z);
  }

  EACH(load, LOADS) {
    if (is_whole) {
      store_chunk(z + start + load * pitch, from_z[load]);
      if (exchanges(job->operation)) store_chunk(x + start + load * pitch, from_x[load]);
    } else {
      scatter_chunk(CELLS(z, true), from_z[load]);
      if (exchanges(job->operation)) scatter_chunk(CELLS(x, true), from_x[load]);
    }
  }
}

#if IS_PLAIN
// Every buffer argument adds to a launch's time, even a null one.
KERNEL(GROUP_SIZE) map(map_job job, __global input_element* x, __global input_element* z) {
  job.alpha.flags &= ~IN_BUFFER;
  job.beta.flags &= ~IN_BUFFER;
  map_share(&job, x, 0, z, 0, 0, 0);
}
#else
KERNEL(GROUP_SIZE) map(MAP_PARAMETERS) { map_share(&job, x, y, z, alphas, betas, lists); }
#endif
)"sv;

inline constexpr fragment map_code[]{map_prelude, chunks, map};
inline constexpr kernel<map_key> map_kernel{"map", map_code};

}  // namespace kernels
}  // namespace gblas::detail
