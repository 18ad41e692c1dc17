#pragma once

#include "gblas/drivers/sparse/arguments.hpp"
#include "gblas/kernels/sparse/radix_sort.hpp"

namespace gblas::detail {

inline constexpr std::array radix_pass_fragments{kernels::basics, kernels::radix_pass};
inline constexpr kernel_source radix_pass_source{"radix_pass", radix_pass_fragments, "STAGE GROUP_SIZE"};

/// Mirrors radix_job in kernels/sparse/radix_sort.hpp. Each pass reads the first arrays and writes the
/// second.
struct radix_job {
  radix_job(const queue_state& q, int64_t count, array_places& scratch)
      : size(count),
        span(
            round_up(std::max<int64_t>(ceil_div(count, std::min(8 * q.facts.compute_units, 1024)), 1), 2048)),
        groups(ceil_div(count, span)),
        keys_at{scratch.add(count, 8), scratch.add(count, 8)},
        labels_at{scratch.add(count, 4), scratch.add(count, 4)},
        counts_at(scratch.add(16 * groups, 4)) {}

  cl_long size;
  cl_long span;
  cl_long groups;
  std::array<cl_long, 2> keys_at;
  std::array<cl_long, 2> labels_at;
  cl_long counts_at;
  cl_long shift = 0;
  cl_ulong first_below = 0;
};

inline void radix_pass(queue_state& q, int group_size, const radix_job& job, cl_mem scratch) {
  for (const int stage : {0, 1, 2})
    q.stream.launch(q.kernels.get({&radix_pass_source, {stage, group_size}}), stage == 1 ? 1 : job.groups,
                    group_size, job, scratch);
}

/// Sorts by the keys' bits from `first_bit` up to `end_bit`. The result is in the job's first arrays.
inline void radix_sort(queue_state& q, int group_size, radix_job& job, cl_mem scratch, int64_t first_bit,
                       int64_t end_bit) {
  for (job.shift = first_bit; job.shift < end_bit; job.shift += 4) {
    radix_pass(q, group_size, job, scratch);
    std::swap(job.keys_at[0], job.keys_at[1]);
    std::swap(job.labels_at[0], job.labels_at[1]);
  }
}

/// Leaves the distinct sorted keys below `limit` in the second arrays, with the place of each. Waits for
/// their number.
inline int64_t find_distinct(queue_state& q, int group_size, radix_job job, cl_mem scratch, cl_ulong limit) {
  job.first_below = limit;
  radix_pass(q, group_size, job, scratch);
  if (q.kernels.wanted != nullptr) return 1;  // A rehearsal has counted nothing.

  cl_uint count = 0;
  q.stream.enqueue("clEnqueueReadBuffer", clEnqueueReadBuffer, scratch, cl_bool{CL_TRUE},
                   static_cast<std::size_t>(job.counts_at + job.groups) * sizeof count, sizeof count, &count);
  return count;
}

}  // namespace gblas::detail
