#pragma once

#include <array>
#include <cstddef>

#include "gblas/backend/device_facts.hpp"

namespace gblas::detail {

/// Where a vendor's GPUs start from. All rows but NVIDIA's are reasoned from the architectures, not measured.
struct vendor_defaults {
  /// Float lanes in what the driver calls a compute unit.
  int lanes_per_unit;
  int group_size;
  /// The sums that a work-item of gemm can keep in registers, beside its factors and pointers.
  int item_bytes;
  /// 16-byte loads that a work-item can have in flight.
  int wide_loads;
  /// The work-items of gemm's largest tile that the registers of 128 lanes hold, where a compiler has said.
  int resident_items = 0;
  /// The wide loads of a symmetric product, which also holds a factor and a sum for each of its rows.
  int symmetric_loads = wide_loads;
};

constexpr vendor_defaults defaults_of(vendor maker) {
  constexpr std::array<vendor_defaults, 7> table{{
      {64, 256, 256, 8},
      {128, 256, 256, 8},
      // Four wavefronts of 64, with 256 registers a lane.
      {64, 256, 256, 8},
      // A compute unit is one vector engine, whose 4 KB of registers are 256 bytes a lane at a width of 16.
      {8, 128, 128, 4},
      // Mali: 64 registers at most, and local memory that is only cache, so that large groups share little.
      {32, 64, 64, 2},
      // Adreno: waves of 64 or 128, and fewer of them as a kernel takes more registers.
      {128, 128, 128, 4},
      // Apple: 128 lanes a core, and 128 registers a lane.
      {128, 256, 256, 4},
  }};
  return table[static_cast<std::size_t>(maker)];
}

/// The rows for architectures follow the figures of their compilers, in docs/other-gpus.md.
inline vendor_defaults defaults_of(const device_facts& device) {
  constexpr std::array<vendor_defaults, 9> table{{
      // RDNA 2, 3 and 4: the driver counts pairs of compute units, with four SIMDs for wavefronts of 32.
      {128, 256, 256, 8, 4 * 7 * 32},
      {128, 256, 256, 8, 4 * 10 * 32},
      {128, 256, 256, 8, 4 * 10 * 32},
      // CDNA 2 and 3.
      {64, 256, 256, 8, 8 * 2 * 64},
      {64, 256, 256, 8, 8 * 2 * 64},
      // Xe-LP: seven threads a vector engine, with 128 registers.
      {8, 128, 128, 4, 7 * 128, 2},
      // Xe-HPG, Xe-HPC and Xe2: gemm takes four threads with 256 registers.
      {8, 128, 256, 4, 4 * 128, 2},
      {16, 128, 256, 4, 4 * 128},
      {16, 128, 256, 4, 4 * 128},
  }};
  if (device.architecture == architecture::other) return defaults_of(device.vendor);
  return table[static_cast<std::size_t>(device.architecture) - 1];
}

}  // namespace gblas::detail
