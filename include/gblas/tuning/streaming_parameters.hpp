#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <utility>

namespace gblas::detail {

/// The shapes of the kernels: all but gemm's. All but the flag are powers of two.
/// A load is one of 16 bytes; where loads are narrower, a kernel has more of them in flight.
struct streaming_parameters {
  /// 1 gives each work-item a long stretch of memory to itself, as a CPU wants.
  int is_serial = 0;
  int group_size = 256;
  int map_loads = 1;
  int reduce_loads = 4;
  /// The most groups of a reduction for each compute unit.
  int reduce_groups = 8;
  int matvec_loads = 8;
  /// Work-items side by side down a column, in a product that sums across columns.
  int matvec_lanes = 64;
  /// The loads of a work-item, at least, in a matrix that fills the device.
  int matvec_depth = 128;
  /// Sums are split until each compute unit has this many groups.
  int matvec_groups = 16;
  /// The side of a symmetric product's tile, in elements of 4 bytes.
  int symmetric_side = 128;
  int symmetric_lanes = 16;
  int symmetric_loads = 8;
  int update_lanes = 64;
  int update_loads = 4;
  /// The unknowns that a solve finds between two barriers.
  int solve_step = 8;
  int solve_group_size = 256;
  /// The unknowns that one launch finds, where groups cannot wait for each other.
  int solve_panel = 256;
  /// The largest diagonal blocks of trsm and trmm.
  int solve_side = 256;
  int multiply_side = 128;
  /// A group takes this many columns of such a block, and each of its work-items this many rows.
  int block_strip = 32;
  int block_rows = 8;
  int block_group_size = 256;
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
         {"solve_group_size", &streaming_parameters::solve_group_size},
         {"solve_panel", &streaming_parameters::solve_panel},
         {"solve_side", &streaming_parameters::solve_side},
         {"multiply_side", &streaming_parameters::multiply_side},
         {"block_strip", &streaming_parameters::block_strip},
         {"block_rows", &streaming_parameters::block_rows},
         {"block_group_size", &streaming_parameters::block_group_size}});

inline streaming_parameters default_streaming(bool is_cpu, int max_group_size) {
  const auto group_size = static_cast<unsigned>(std::min(is_cpu ? 32 : 256, max_group_size));
  const auto size = static_cast<int>(std::bit_floor(group_size));
  return {.is_serial = is_cpu ? 1 : 0, .group_size = size, .solve_group_size = size};
}

}  // namespace gblas::detail
