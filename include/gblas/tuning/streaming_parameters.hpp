#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <utility>

namespace gblas::detail {

/// The shapes of the kernels that memory bounds: those of levels 1 and 2. All but the flag are powers of two.
/// A load is one of 16 bytes; where loads are narrower, a kernel has more of them in flight.
struct streaming_parameters {
  /// 1 gives each work-item a long stretch of memory to itself, as a CPU wants.
  int is_serial = 0;
  int group_size = 256;
  int map_loads = 2;
  int reduce_loads = 4;
  /// The most groups of a reduction for each compute unit.
  int reduce_groups = 32;
  int matvec_loads = 4;
  /// Work-items side by side down a column, in a product that sums across columns.
  int matvec_lanes = 64;
  /// The loads of a work-item, at least, in a matrix that fills the device.
  int matvec_depth = 32;
  /// Sums are split until each compute unit has this many groups.
  int matvec_groups = 32;
  /// The side of a symmetric product's tile, in elements of 4 bytes.
  int symmetric_side = 256;
  int symmetric_lanes = 16;
  int symmetric_loads = 8;
  int update_lanes = 64;
  int update_loads = 4;
  /// The unknowns that a solve finds between two barriers.
  int solve_step = 4;
  /// The unknowns that one launch finds, where groups cannot wait for each other.
  int solve_panel = 256;
};

inline constexpr auto streaming_fields =
    std::to_array<std::pair<std::string_view, int streaming_parameters::*>>(
        {{"is_serial", &streaming_parameters::is_serial},
         {"group_size", &streaming_parameters::group_size},
         {"map_loads", &streaming_parameters::map_loads},
         {"reduce_loads", &streaming_parameters::reduce_loads},
         {"reduce_groups", &streaming_parameters::reduce_groups},
         {"matvec_loads", &streaming_parameters::matvec_loads},
         {"matvec_lanes", &streaming_parameters::matvec_lanes},
         {"matvec_depth", &streaming_parameters::matvec_depth},
         {"matvec_groups", &streaming_parameters::matvec_groups},
         {"symmetric_side", &streaming_parameters::symmetric_side},
         {"symmetric_lanes", &streaming_parameters::symmetric_lanes},
         {"symmetric_loads", &streaming_parameters::symmetric_loads},
         {"update_lanes", &streaming_parameters::update_lanes},
         {"update_loads", &streaming_parameters::update_loads},
         {"solve_step", &streaming_parameters::solve_step},
         {"solve_panel", &streaming_parameters::solve_panel}});

inline streaming_parameters default_streaming(bool is_cpu, int max_group_size) {
  const auto group_size = static_cast<unsigned>(std::min(is_cpu ? 32 : 256, max_group_size));
  return {.is_serial = is_cpu ? 1 : 0, .group_size = static_cast<int>(std::bit_floor(group_size))};
}

}  // namespace gblas::detail
