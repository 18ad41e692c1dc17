#pragma once

#include "gblas/kernels/common/kernel.hpp"

namespace gblas::detail::kernels {

/// Mixes into each cell all that a work-item learns of its launch, and the cell's mirror image in `earlier`.
inline constexpr fragment launch_probe_code{R"(
__kernel void launch_probe(const uint step, __global const uint* restrict earlier, __global uint* restrict cells) {
  const uint mirrored = earlier[get_global_size(0) - 1 - get_global_id(0)];
  cells[get_global_id(0)] = step * mirrored + get_local_id(0) + 64 * (get_group_id(0) + 8 * get_num_groups(0));
}
)"sv};

inline constexpr kernel_source launch_probe{{}, "launch_probe", launch_probe_code, {}};

}  // namespace gblas::detail::kernels
