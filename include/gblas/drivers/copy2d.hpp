#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "gblas/drivers/arguments.hpp"
#include "gblas/kernels/copy2d.hpp"
#include "gblas/kernels/elements.hpp"

namespace gblas::detail {

inline constexpr std::array copy2d_fragments{kernels::basics, kernels::copy2d};
inline constexpr kernel_source copy2d_source{"copy2d", copy2d_fragments,
                                             "ELEMENT_BYTES TRANSPOSES SIDE GROUP_SIZE"};

/// The usual work-group of a kernel that streams memory.
inline int streaming_group_size(const device_facts& device) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(256, device.max_group_size))));
}

struct placed_buffer {
  cl_mem buffer = nullptr;
  placement_argument where{};
};

struct copy2d_job {
  int element_bytes = 0;
  /// Of the source.
  int64_t length = 0;
  int64_t lines = 0;
  int64_t items = 1;
  bool transposes = false;
};

inline void copy2d(queue_state& q, const copy2d_job& job, const placed_buffer& from, const placed_buffer& to,
                   cl_mem lists) {
  const int group_size = streaming_group_size(q.facts);
  int side = std::min(64, group_size);
  while (int64_t{side} * (side + 2) * job.element_bytes > std::min<int64_t>(q.facts.local_bytes, 20 << 10))
    side /= 2;
  const auto along = static_cast<cl_uint>(ceil_div(job.length, side));
  const auto across = static_cast<cl_uint>(ceil_div(job.lines, side));
  cl_kernel kernel =
      q.kernels.get({&copy2d_source, {job.element_bytes, job.transposes ? 1 : 0, side, group_size}});
  q.stream.launch(kernel, job.items * along * across, group_size, job.length, job.lines, from.where, to.where,
                  from.buffer, to.buffer, lists, along, across);
}

}  // namespace gblas::detail
