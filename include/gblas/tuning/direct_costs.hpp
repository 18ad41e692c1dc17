#pragma once

// What the direct product and the ways around it take, in nanoseconds. Fitted to random calls on an H100.

#include "gblas/core/element.hpp"

namespace gblas::detail {

/// The host's time for any launch, and for gemm's with its plan.
inline constexpr double host_launch_time = 5400;
inline constexpr double host_gemm_time = 6000;
/// A copy's start, and a compute unit's time for a byte that it reads or writes.
inline constexpr double copy_start_time = 3200;
inline constexpr double copy_byte_time = 0.047;

struct direct_costs {
  double start;
  /// A lone group waits this long for a panel, for a team's chunk, for a panel on A's diagonal, and to store
  /// a square of C.
  double panel_wait;
  double chunk_wait;
  double diagonal_wait;
  double square_wait;
  /// A busy compute unit spends this on a group, and on each of its panels, chunks and squares.
  double group;
  double panel;
  double chunk;
  double square;
  /// gemm's start and its wait for a step of k, and a compute unit's time for a product and for a byte.
  double gemm_start;
  double gemm_step;
  double gemm_product;
  double gemm_byte;
};

constexpr direct_costs direct_costs_of(element_format format) {
  switch (format) {
    case element_format::f32:
      return {3300, 510, 210, 110, 73, 920, 340, 13, 30, 5200, 5.9, 0.0048, 0.063};
    case element_format::f64:
      return {2700, 460, 390, 910, 40, 1400, 440, 22, 44, 2600, 11, 0.0039, 0.051};
    case element_format::c32:
      return {2700, 550, 560, 640, 13, 1600, 580, 41, 71, 3900, 13, 0.018, 0.04};
    case element_format::c64:
      return {3100, 660, 540, 370, 250, 1500, 430, 76, 0, 5500, 11, 0.018, 0.031};
    // Not fitted: float's, but that gemm has matrix units.
    default:
      return {3300, 510, 210, 110, 73, 920, 340, 13, 30, 5200, 3, 0.0005, 0.063};
  }
}

}  // namespace gblas::detail
