#pragma once

#include "gblas/kernels/common/streaming.hpp"
#include "gblas/kernels/map/operations.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(map_key, {
  element_format input_format{};
  map_operation operation{};
  int width = 0;
  int is_aligned = 0;
  int group_size = 0;
  int loads = 0;
  int rounds = 0;
  int is_batch = 0;
  int is_plain = 0;
});

/// Chunks start at element `head`. Each item has `groups` groups of `lanes` work-items; with one, a group may
/// serve several items.
GBLAS_SHARED_STRUCT(map_job, {
  vector_argument x{};
  vector_argument y{};
  vector_argument z{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 size = 0;
  i64 head = 0;
  i64 items = 0;
  i32 groups = 0;
  i32 lane_bits = 0;
});

namespace kernels {

/// The element-wise routines. z is the output, and so is x in the exchanges. Operands may be the same vector.
inline constexpr std::string_view map = GBLAS_FRAGMENT("map/map.hpp") R"(
#define IS_EXCHANGE (OPERATION >= SWAP)

// An exchange gives x = xx * x + xz * z and z = zx * x + zz * z.
typedef struct {
  scalar alpha;
  scalar beta;
  real xx, xz, zx, zz;
  bool has_work;
  bool reads_x;
  bool reads_z;
} factors;

INLINE void read_factors(factors* f, const map_job* job, __global const real* alphas, __global const real* betas,
                         const long item) {
  const bool only_moves = OPERATION == COPY || OPERATION == SWAP;
  f->alpha = only_moves ? ZERO : read_coefficient(&job->alpha, alphas, item);
  f->beta = only_moves ? ZERO : read_coefficient(&job->beta, betas, item);
  f->has_work = true;
  f->reads_x = OPERATION != FILL && OPERATION != SCALE;
  f->reads_z = OPERATION > FILL;
  if (OPERATION == SCALE) f->has_work = !equals(f->alpha, 1);
  if (OPERATION == AXPBY || OPERATION == HADAMARD) {
    f->reads_x = !equals(f->alpha, 0);
    f->reads_z = !equals(f->beta, 0);
    f->has_work = f->reads_x || !equals(f->beta, 1);
  }
  if (OPERATION == ROTATE_MODIFIED) {
    // alpha steps through the five parameters. Those that the flag implies are not read.
    const real flag = real_part(f->alpha);
    f->has_work = flag != -2;
    f->xx = flag == 0 ? 1 : real_part(read_coefficient(&job->alpha, alphas, 1));
    f->zx = flag > 0 ? -1 : real_part(read_coefficient(&job->alpha, alphas, 2));
    f->xz = flag > 0 ? 1 : real_part(read_coefficient(&job->alpha, alphas, 3));
    f->zz = flag == 0 ? 1 : real_part(read_coefficient(&job->alpha, alphas, 4));
  }
}

// Without arithmetic, so that a NaN keeps its bits.
INLINE input_element moved(const input_element cell, const map_job* job) {
#if IS_COMPLEX
  return conjugate_if(job->x.is_conjugated != job->z.is_conjugated, cell);
#else
  return cell;
#endif
}

INLINE void apply(const map_job* job, const factors* f, input_element* x_cell, const input_element y_cell,
                  input_element* z_cell) {
  if (OPERATION == COPY || OPERATION == SWAP) {
    const input_element from_z = moved(*z_cell, job);
    *z_cell = moved(*x_cell, job);
    *x_cell = from_z;
    return;
  }
  const scalar x = value_of(*x_cell, job->x.is_conjugated);
  const scalar z = value_of(*z_cell, job->z.is_conjugated);
  scalar new_x = x;
  scalar new_z = f->alpha;
  if (OPERATION == SCALE) {
    new_z = job->alpha.flags & REAL_ONLY ? real_part(f->alpha) * z : multiply(f->alpha, z);
  } else if (OPERATION == AXPBY || OPERATION == HADAMARD) {
    const scalar term = OPERATION == AXPBY ? x : multiply(x, value_of(y_cell, job->y.is_conjugated));
    const scalar kept = scaled(f->beta, z);
    new_z = !f->reads_x ? kept : f->reads_z ? multiply_add(f->alpha, term, kept) : multiply(f->alpha, term);
  } else if (OPERATION == ROTATE) {
    new_x = real_part(f->alpha) * x + scaled(f->beta, z);
    new_z = real_part(f->alpha) * z - scaled(conjugate_if(true, f->beta), x);
  } else if (OPERATION == ROTATE_MODIFIED) {
    new_x = f->xx * x + f->xz * z;
    new_z = f->zx * x + f->zz * z;
  }
  *x_cell = cell_of(new_x, job->x.is_conjugated);
  *z_cell = cell_of(new_z, job->z.is_conjugated);
}

INLINE void apply_at(const map_job* job, const factors* f, __global input_element* x, __global const input_element* y,
                     __global input_element* z, const long index) {
  input_element x_cell = f->reads_x ? x[index] : (input_element)0;
  input_element z_cell = f->reads_z ? z[index] : (input_element)0;
  apply(job, f, &x_cell, OPERATION == HADAMARD && f->reads_x ? y[index] : (input_element)0, &z_cell);
  z[index] = z_cell;
  if (IS_EXCHANGE) x[index] = x_cell;
}

#define AT(vector, index) (vector + (WIDTH == 1 ? (index) * job->vector.where.ld : (index)))

// A work-item takes ROUNDS times LOADS chunks, with a round's loads all in flight before its first store.
INLINE void map_share(const map_job* job, __global input_element* x, __global const input_element* y,
                      __global input_element* z, __global const real* alphas, __global const real* betas,
                      __global const long* lists) {
  const int lanes = IS_BATCH ? 1 << job->lane_bits : GROUP_SIZE;
  const int lane = (int)get_local_id(0) & (lanes - 1);
  const uint group = IS_BATCH ? (uint)get_group_id(0) % job->groups : (uint)get_group_id(0);
  const long first_item = (long)((uint)get_group_id(0) / job->groups) * (GROUP_SIZE >> job->lane_bits);
  const long item = IS_BATCH ? first_item + ((int)get_local_id(0) >> job->lane_bits) : 0;
  if (!IS_PRESENT(GROUP_SIZE) || item >= job->items) return;
  factors f;
  read_factors(&f, job, alphas, betas, item);
  if (!f.has_work) return;
  const bool reads_y = OPERATION == HADAMARD && f.reads_x;
  x += IS_BATCH ? item_offset(&job->x.where, lists, item) : job->x.where.offset;
  y += IS_BATCH ? item_offset(&job->y.where, lists, item) : job->y.where.offset;
  z += IS_BATCH ? item_offset(&job->z.where, lists, item) : job->z.where.offset;

  const long whole_chunks = (ulong)(job->size - job->head) / WIDTH;
  const long first_chunk = (long)group * (lanes * LOADS * ROUNDS) + lane;
  const int chunks_left = min(whole_chunks - first_chunk, (long)(lanes * LOADS * ROUNDS));
  const long first = job->head + first_chunk * WIDTH;
#if GROUP_SIZE == 1 && WIDTH > 1
  // A CPU's compiler makes better vectors of a plain loop. Operands are the same or apart, so no turn depends on another.
  // Twice, so that the usual case has no conditions inside.
  if (f.reads_x && f.reads_z) {
#pragma clang loop vectorize(assume_safety)
    for (int cell = 0; cell < chunks_left * WIDTH; ++cell) apply_at(job, &f, x + first, y + first, z + first, cell);
  } else {
#pragma clang loop vectorize(assume_safety)
    for (int cell = 0; cell < chunks_left * WIDTH; ++cell) apply_at(job, &f, x + first, y + first, z + first, cell);
  }
#else
  for (int round = 0; round < ROUNDS && round * LOADS * lanes < chunks_left; ++round) {
    chunk from_x[LOADS], from_y[LOADS], from_z[LOADS];
    EACH(load, LOADS) {
      const int place = (round * LOADS + load) * lanes;
      const bool exists = place < chunks_left;
      load_chunk(from_x[load], AT(x, first + place * WIDTH), exists && f.reads_x);
      load_chunk(from_y[load], AT(y, first + place * WIDTH), exists && reads_y);
      load_chunk(from_z[load], AT(z, first + place * WIDTH), exists && f.reads_z);
    }
    EACH(load, LOADS) {
      const int place = (round * LOADS + load) * lanes;
      if (place >= chunks_left) break;
      EACH(e, WIDTH) apply(job, &f, &from_x[load][e], from_y[load][e], &from_z[load][e]);
      store_chunk(AT(z, first + place * WIDTH), from_z[load]);
      if (IS_EXCHANGE) store_chunk(AT(x, first + place * WIDTH), from_x[load]);
    }
  }
#endif

  const int loose_cells = WIDTH == 1 || group > 0 ? 0 : job->size - whole_chunks * WIDTH;
  for (int loose = lane; loose < loose_cells; loose += lanes) {
    apply_at(job, &f, x, y, z, loose < job->head ? loose : loose + whole_chunks * WIDTH);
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
KERNEL(GROUP_SIZE) map(const map_job job, __global input_element* x, __global const input_element* y,
                       __global input_element* z, __global const real* alphas, __global const real* betas,
                       __global const long* lists) {
  map_share(&job, x, y, z, alphas, betas, lists);
}
#endif
)"sv;

inline constexpr fragment map_code[]{streaming_prelude, shared<map_operation>, shared<map_job>, chunks, map};
inline constexpr kernel<map_key> map_kernel{"map", map_code};

}  // namespace kernels
}  // namespace gblas::detail
