#pragma once

#include "gblas/core/element.hpp"
#include "gblas/tuning/kernel_family.hpp"

namespace gblas::detail {

/// The shapes of the kernels: all but gemm's. All but the flag are powers of two.
/// A load is one of 16 bytes; where loads are narrower, a kernel has more of them in flight.
struct streaming_parameters {
  /// 1 gives each work-item a long stretch of memory to itself, as a CPU wants.
  int is_serial = 0;
  int group_size = 256;
  int map_loads = 1;
  int reduce_loads = 4;
  /// The most groups of a reduction for each compute unit: several waves, so that a thin last one matters
  /// little.
  int reduce_groups = 32;
  int matvec_loads = 8;
  /// Work-items side by side down a column, in a product that sums across columns.
  int matvec_lanes = 64;
  /// The loads of a work-item, at least, in a matrix that fills the device.
  int matvec_depth = 128;
  /// Sums are split until each compute unit has this many groups.
  /// While this and the two before it have these values, a full matrix of middling size is planned by cost.
  int matvec_groups = 16;
  /// A triangle is summed in whole rows up to this many KB for each compute unit, at 4 bytes a term. Other
  /// matrices have limits in proportion.
  int whole_rows_kb = 128;
  /// The side of a symmetric product's tile, in elements of 4 bytes.
  int symmetric_side = 128;
  /// Its default for elements of 16 bytes, whose loads grow with it.
  int widest_symmetric_side = 128;
  int symmetric_lanes = 16;
  int symmetric_loads = 4;
  int update_lanes = 64;
  /// Elements of 16 bytes start from half as many, for the registers that their factors take.
  int update_loads = 4;
  /// The unknowns that a solve finds between two barriers, where groups cannot wait for each other.
  int solve_step = 8;
  int solve_group_size = 256;
  /// The unknowns that one launch finds, where groups cannot wait for each other.
  int solve_panel = 64;
  /// The largest diagonal blocks of trsm and trmm.
  int solve_side = 256;
  int multiply_side = 8192;
  /// A group takes this many columns of such a block, and each of its work-items this many rows. A GPU starts
  /// complex floats from 4: with 8, a row took longer than one of complex doubles.
  int block_strip = 32;
  int block_rows = 8;
  int block_group_size = 256;
  int copy_group_size = 256;
  /// Of the square that a group copies.
  int copy_side = 64;
  int sparse_group_size = 256;
  /// The entries of 4 bytes that a work-item takes in a product with a vector, and the entries in the other
  /// kernels.
  int sparse_loads = 8;
  int sparse_matrix_loads = 4;
  int check_loads = 8;
  /// A bit for each family that is serial even where the others are not.
  int serial_families = 0;

  [[nodiscard]] streaming_parameters for_family(kernel_family family,
                                                element_format format = element_format::f32) const {
    streaming_parameters own = *this;
    own.is_serial |= serial_families >> static_cast<int>(family) & 1;
    if (format == element_format::c32 && own.is_serial == 0) own.block_rows = 4;
    if (format == element_format::c64) {
      own.symmetric_loads *= widest_symmetric_side / symmetric_side;
      own.symmetric_side = widest_symmetric_side;
      own.update_loads = (update_loads + 1) / 2;
    }
    return own;
  }
};

}  // namespace gblas::detail
