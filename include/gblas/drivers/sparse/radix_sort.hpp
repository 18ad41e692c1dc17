#pragma once

#include "gblas/drivers/sparse/arguments.hpp"
#include "gblas/kernels/sparse/radix_sort.hpp"

namespace gblas::detail {

/// Lays the sort's arrays out in `scratch`.
inline radix_job plan_sort(const queue_state& q, int64_t count, array_places& scratch) {
  const int64_t span =
      round_up(std::max<int64_t>(ceil_div(count, std::min(8 * q.facts.compute_units, 1024)), 1), 2048);
  const int64_t groups = ceil_div(count, span);
  return {.size = count,
          .span = span,
          .groups = groups,
          .keys_at = {scratch.add(count, 8), scratch.add(count, 8)},
          .labels_at = {scratch.add(count, 4), scratch.add(count, 4)},
          .counts_at = scratch.add(static_cast<int>(radix_constant::radix_digits) * groups, 4)};
}

inline int radix_group_size(const streaming_parameters& tuned) {
  return std::min(tuned.sparse_group_size, 256);
}

inline void radix_pass(queue_state& q, int group_size, const radix_job& job, memory scratch) {
  for (const radix_stage stage : {radix_stage::count, radix_stage::scan, radix_stage::move}) {
    q.stream.launch(kernels::radix_pass_kernel.with({.stage = stage, .group_size = group_size}),
                    stage == radix_stage::scan ? 1 : job.groups, group_size, job, scratch);
  }
}

/// Sorts by the keys' bits from `first_bit` up to `end_bit`. The result is in the job's first arrays.
inline void radix_sort(queue_state& q, int group_size, radix_job& job, memory scratch, int64_t first_bit,
                       int64_t end_bit) {
  for (job.shift = first_bit; job.shift < end_bit; job.shift += 4) {
    radix_pass(q, group_size, job, scratch);
    std::swap(job.keys_at[0], job.keys_at[1]);
    std::swap(job.labels_at[0], job.labels_at[1]);
  }
}

/// Leaves the distinct sorted keys below `limit` in the second arrays, with the place of each. Waits for
/// their number.
inline int64_t find_distinct(queue_state& q, int group_size, radix_job job, memory scratch, u64 limit) {
  job.first_below = limit;
  radix_pass(q, group_size, job, scratch);
  if (q.stream.is_recording()) return 1;  // A rehearsal has counted nothing.

  u32 count = 0;
  q.stream.submit(read_command{scratch.plus((job.counts_at + job.groups) * 4), &count, {4}});
  return count;
}

}  // namespace gblas::detail
