#pragma once

#include <string>

#include "gblas/tuning/main_loops/list.hpp"

namespace gblas::detail {

/// The products that a compute unit sustains in a cycle, and the bytes that it moves to and from memory. The
/// H100's were measured. The others are the data sheets', of which int8 is taken to reach seven tenths.
struct device_rates {
  double doubles;
  double floats;
  /// On the matrix units, with mma.sync.
  double bytes;
  double memory;
};

inline device_rates nvidia_rates(const device_facts& device) {
  if (dmma::is_on(device)) return {128, 128, 1850, 12};
  if (device.compute_capability == 90)
    return {4, 128, device.name.find("H800") != std::string::npos ? 1850.0 : 700.0, 12};
  if (device.compute_capability == 80) return {128, 64, 1400, 9};
  if (device.compute_capability == 100) return {64, 128, 1400, 12};
  return {2, 128, 700, 3};
}

}  // namespace gblas::detail
