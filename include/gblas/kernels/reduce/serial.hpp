#pragma once

#include "gblas/kernels/reduce/tallies.hpp"

namespace gblas::detail {

/// With a width of 1, strides may be any.
GBLAS_SHARED_STRUCT(reduce_serial_key, {
  element_format input_format{};
  int is_wide = 0;
  reduction operation{};
  int width = 0;
  int loads = 0;
});

namespace kernels {

/// A reduction for a CPU. A work-item takes a long stretch, with WIDTH tallies side by side that the compiler
/// makes a vector of. A second launch joins what the stretches gave.
inline constexpr std::string_view reduce_serial = GBLAS_FRAGMENT("reduce/serial.hpp") R"(
#define TALLIES (OPERATION >= LARGEST_MAGNITUDE ? 1 : WIDTH)
#define ROUND (LOADS * WIDTH)

INLINE void absorb_at(tally* t, const reduce_job* job, __global const input_element* x, __global const input_element* y,
                      const long index) {
  const input_element x_cell = x[WIDTH == 1 ? index * job->x.where.ld : index];
  const input_element y_cell = reads_y(OPERATION) ? y[WIDTH == 1 ? index * job->y.where.ld : index] : (input_element)0;
  absorb(OPERATION, t, value_of(x_cell, job->x.is_conjugated), value_of(y_cell, job->y.is_conjugated), index);
}

// Sums of sums keep each chain of roundings short.
#define LEVELS 4
INLINE void settle(tally* from, tally* into) {
  EACH(e, TALLIES) {
    join(OPERATION, &into[e], &from[e]);
    clear(&from[e]);
  }
}

// Leaves the stretch's tally in the first that is kept.
INLINE void tally_stretch(tally* kept, const reduce_job* job, __global const input_element* x,
                          __global const input_element* y) {
  long first = get_group_id(0) * job->rounds * ROUND;
  const long end = min(first + job->rounds * ROUND, job->size);
  tally settled[LEVELS][TALLIES];
  EACH(level, LEVELS) EACH(e, TALLIES) clear(&settled[level][e]);
  for (uint rounds = 1; first + ROUND <= end; first += ROUND, ++rounds) {
    if (!searches(OPERATION) && rounds % 8 == 0) {
      settle(kept, settled[0]);
      EACH(level, LEVELS - 1) if (rounds % (128 << 4 * level) == 0) settle(settled[level], settled[level + 1]);
    }
    EACH(e, ROUND) absorb_at(&kept[e % TALLIES], job, x, y, first + e);
  }
  tally rest;
  clear(&rest);
  _Pragma("unroll 1") for (; first < end; ++first) absorb_at(&rest, job, x, y, first);

  if (!searches(OPERATION)) EACH(level, LEVELS) settle(settled[level], kept);
  UNROLL for (int half_count = TALLIES / 2; half_count > 0; half_count /= 2) {
    EACH(e, TALLIES / 2) if (e < half_count) join(OPERATION, &kept[e], &kept[e + half_count]);
  }
  join(OPERATION, kept, &rest);
}

// In pairs, and pairs of pairs.
INLINE void tally_partials(tally* t, __global ulong* partials, const int count) {
  for (int distance = 1; distance < count; distance *= 2) {
    for (int low = 0; low + distance < count; low += 2 * distance) {
      clear(t);
      EACH(side, 2) JOIN_STORED(OPERATION, t, partials + low + side * distance, count);
      STORE_TALLY(OPERATION, t, partials + low, count);
    }
  }
}

KERNEL(1) reduce_serial(REDUCE_PARAMETERS) {
  if (!IS_PRESENT(1)) return;
  tally kept[TALLIES];
  EACH(e, TALLIES) clear(&kept[e]);
  if (job.partials > 0) {
    tally_partials(kept, partials, job.partials);
  } else {
    tally_stretch(kept, &job, x + job.x.where.offset, y + job.y.where.offset);
  }
  if (get_num_groups(0) == 1) {
    store_result(OPERATION, &job, kept, addends, result, job.result_offset);
  } else {
    STORE_TALLY(OPERATION, kept, partials + get_group_id(0), get_num_groups(0));
  }
}
)"sv;

inline constexpr fragment reduce_serial_code[]{reduce_prelude, reduce_serial};
inline constexpr kernel<reduce_serial_key> reduce_serial_kernel{
    "reduce_serial", reduce_serial_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
