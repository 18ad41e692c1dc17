#pragma once

#include "gblas/kernels/common/meeting.hpp"
#include "gblas/kernels/reduce/tallies.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(reduce_key, {
  element_format input_format{};
  int is_wide = 0;
  int group_size = 0;
  int loads = 0;
  detail::meeting meeting{};
});

namespace kernels {

/// Every reduction, on a GPU. Each group leaves a tally of its stretch. The group that ends last joins those,
/// or else a second launch of one group. The order is fixed either way.
inline constexpr std::string_view reduce = GBLAS_FRAGMENT("reduce/reduce.hpp") R"(
#define PITCH (GROUP_SIZE * WIDTH)

// The cells from `first` to `end` exist. The others are zeros, which change no sum.
INLINE void absorb_round(const int operation, tally* t, const reduce_job* job, const chunk* from_x, const chunk* from_y,
                         const long start, const int spacing, const int first, const int end) {
  rank best = t->best;
  int best_place = -1;
  EACH(load, LOADS) {
    input_element x[WIDTH], y[WIDTH];
    split_chunk(from_x[load], x);
    split_chunk(from_y[load], y);
    // A chunk's own sum keeps the chain of roundings short.
    tally own;
    clear(&own);
    EACH(e, WIDTH) {
      const int place = load * PITCH + e * spacing;
      if (searches(operation)) {
        const rank found = rank_of(job->operation, input_widen(x[e]));
        const bool wins = found > best && lies_in(place, first, end);
        best_place = wins ? place : best_place;
        best = wins ? found : best;
      } else {
        absorb(operation, &own, value_of(x[e], job->x.is_conjugated), value_of(y[e], job->y.is_conjugated), 0);
      }
    }
    if (!searches(operation)) join(operation, t, &own);
  }
  t->index = best_place < 0 ? t->index : start + best_place;
  t->best = best;
}

// The work-item's share of its group's stretch: `rounds` times LOADS chunks.
INLINE void tally_stretch(tally* t, const reduce_job* job, __global const input_element* x, __global const input_element* y) {
  const int id = get_local_id(0);
  const int spacing = MOVES_CHUNKS(job) ? 1 : GROUP_SIZE;
  const long stretch = job->rounds * (LOADS * PITCH);
  long start = (uint)get_group_id(0) * stretch + (MOVES_CHUNKS(job) ? id * WIDTH - job->skew : id);
  const long stop = min(start + stretch, job->size);
  const bool has_y = reads_y(job->operation);
  _Pragma("unroll 1") for (; start < stop; start += LOADS * PITCH) {
    const int first = near(-start);
    const int end = near(job->size - start);
    chunk from_x[LOADS], from_y[LOADS];
    // No chunk is cut by an end of the vector.
    if (MOVES_CHUNKS(job) && first <= 0 && (end >= LOADS * PITCH || (uint)end % PITCH >= WIDTH || end % PITCH == 0)) {
      EACH(load, LOADS) {
        from_x[load] = load_chunk(x + start + load * PITCH, load * PITCH < end);
        from_y[load] = load_chunk(y + start + load * PITCH, has_y && load * PITCH < end);
      }
    } else {
#define GATHER(vector, load)                                                                              \
  gather_chunk(vector + (start + load * PITCH) * job->vector.where.ld, job->vector.where.ld, spacing, first - load * PITCH, \
               end - load * PITCH)
      EACH(load, LOADS) from_y[load] = 0;
      EACH(load, LOADS) from_x[load] = GATHER(x, load);
      if (has_y) EACH(load, LOADS) from_y[load] = GATHER(y, load);
    }
    // One branch for all the cells. The searches share theirs.
    EACH(operation, LARGEST_MAGNITUDE + 1) {
      if ((operation == WIDE_DOT) == IS_WIDE && operation == min(job->operation, LARGEST_MAGNITUDE)) {
        absorb_round(operation, t, job, from_x, from_y, start, spacing, first, end);
      }
    }
  }
}

INLINE void tally_partials(const int operation, tally* t, __global const ulong* partials, const int count) {
  _Pragma("unroll 4") for (int partial = get_local_id(0); partial < count; partial += GROUP_SIZE) {
    JOIN_STORED(operation, t, partials + partial, count);
  }
}

// join_group() leaves the group's tally with its first work-item. Its barrier also lets a result take the place of
// partial tallies that others have read.
#if MEETING == PTX_MEETING && GROUP_SIZE >= 32
INLINE ulong exchanged(const ulong word, const int distance) {
  uint low = word;
  uint high = word >> 32;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %2, 31, -1; shfl.sync.bfly.b32 %1, %1, %2, 31, -1;"
                   : "+r"(low), "+r"(high) : "r"(distance));
  return (ulong)high << 32 | low;
}

INLINE void join_lanes(const int operation, tally* t, const int lanes) {
  // One branch for all the steps. The other operations join as one of these does.
  const int like = searches(operation) ? LARGEST_MAGNITUDE : operation == NORM ? NORM : SUM;
  EACH(kind, LARGEST_MAGNITUDE + 1) {
    if ((kind != SUM && kind < NORM) || kind != like) continue;
    _Pragma("unroll 1") for (int distance = lanes / 2; distance > 0; distance /= 2) {
      ulong words[TALLY_WORDS];
      EACH(word, TALLY_WORDS) words[word] = word < (searches(kind) ? 2 : sums_of(kind)) ? exchanged(word_of(kind, t, word), distance) : 0;
      JOIN_STORED(kind, t, words, 1);
    }
  }
}

INLINE void join_group(const int operation, tally* t, __local ulong* shared) {
  const uint id = get_local_id(0);
  join_lanes(operation, t, 32);
  if (id % 32 == 0) STORE_TALLY(operation, t, shared + id / 32, GROUP_SIZE);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  clear(t);
  JOIN_STORED(operation, t, shared + id % (GROUP_SIZE / 32), GROUP_SIZE);
  join_lanes(operation, t, GROUP_SIZE / 32);
}
#else
// Four join at a time, which halves the barriers.
INLINE void join_group(const int operation, tally* t, __local ulong* shared) {
  const int id = get_local_id(0);
  _Pragma("unroll 1") for (int count = GROUP_SIZE; count > 1; count /= 4) {
    const int kept = max(count / 4, 1);
    if (id >= kept && id < count) STORE_TALLY(operation, t, shared + id, GROUP_SIZE);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH(other, 3) {
      const int place = id + (other + 1) * kept;
      if (id < kept && place < count) JOIN_STORED(operation, t, shared + place, GROUP_SIZE);
    }
  }
}
#endif

KERNEL(GROUP_SIZE) reduce(REDUCE_PARAMETERS) {
  __local ulong shared[TALLY_WORDS * GROUP_SIZE];
  const int groups = get_num_groups(0);
  if (!IS_PRESENT(GROUP_SIZE)) return;
  partials = PLACE_OF_PARTS(ulong, partials, counter);
  tally mine;
  clear(&mine);
  if (MEETING == NO_MEETING && job.partials > 0) {
    tally_partials(job.operation, &mine, partials, job.partials);
  } else {
    tally_stretch(&mine, &job, x + job.x.where.offset, y + job.y.where.offset);
  }
  join_group(job.operation, &mine, shared);
  bool has_all = groups == 1;
  if (get_local_id(0) == 0 && !has_all) STORE_TALLY(job.operation, &mine, partials + get_group_id(0), groups);
#if MEETING != NO_MEETING
  __local int is_last;
  if (!has_all) {
    arrive(counter, groups, 1, &is_last);
    has_all = is_last;
    clear(&mine);
    tally_partials(job.operation, &mine, partials, has_all ? groups : 0);
    if (has_all) join_group(job.operation, &mine, shared);
  }
#endif
  if (get_local_id(0) == 0 && has_all) store_result(job.operation, &job, &mine, addends, result, job.result_offset);
}
)"sv;

inline constexpr fragment reduce_code[]{reduce_prelude, chunks, meetings, reduce};
inline constexpr kernel<reduce_key> reduce_kernel{"reduce", reduce_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
