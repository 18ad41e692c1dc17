#pragma once

#include <array>
#include <span>

#include "gblas/tuning/gemm_parameters.hpp"

namespace gblas::detail {

/// What a tile costs on a compute unit of 128 float lanes, in cycles. docs/performance.md says how to fit it.
struct tile_cost {
  /// Groups that a unit holds at once.
  int resident = 1;
  /// One step of `tile.k` for one group, when the unit is kept busy.
  float step = 0;
  /// The same step's latency, which is all that counts when the unit is nearly idle.
  float latency = 0;
  /// A group's start and its epilogue.
  float overhead = 0;
};

struct tile_choice {
  gemm_tile tile;
  tile_cost cost;
};

inline constexpr auto tiles_of_4_bytes = std::to_array<tile_choice>({
    {{128, 128, 8, 8, 8, 1, 128}, {2, 1300, 1500, 3000}},
    {{64, 64, 16, 8, 4, 1}, {4, 750, 1200, 1000}},
    {{32, 32, 32, 4, 4, 4}, {4, 500, 900, 500}},
    {{64, 4, 64, 4, 4, 16}, {4, 400, 900, 500}},
});

inline constexpr auto tiles_of_8_bytes = std::to_array<tile_choice>({
    {{128, 64, 8, 8, 4, 1, 128}, {2, 2400, 2600, 3000}},
    {{32, 32, 16, 4, 4, 2}, {4, 750, 1200, 1000}},
});

inline constexpr auto tiles_of_16_bytes = std::to_array<tile_choice>({
    {{64, 64, 8, 4, 4, 1, 128}, {2, 2400, 2600, 3000}},
    {{16, 16, 16, 2, 2, 2}, {4, 750, 1200, 1000}},
});

constexpr std::span<const tile_choice> tile_choices(element_kind input) {
  const int bytes = facts_of(input).compute_bytes;
  if (bytes == 4) return tiles_of_4_bytes;
  if (bytes == 8) return tiles_of_8_bytes;
  return tiles_of_16_bytes;
}

}  // namespace gblas::detail
