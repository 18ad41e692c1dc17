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
  /// The start and the epilogue of a wave of groups.
  float overhead = 0;
};

struct tile_choice {
  gemm_tile tile;
  tile_cost cost;
};

// Fitted on an H100. Each table ends with a tile for 64 work-items and 16 KB of local memory.

inline constexpr auto f32_tiles = std::to_array<tile_choice>({
    {{256, 128, 8, 16, 8, 1, 0}, {1, 2234, 1400, 9111}},
    {{128, 128, 8, 16, 8, 1, 0}, {2, 1325, 608, 7909}},
    {{128, 128, 8, 8, 8, 1, 128}, {2, 1372, 403, 7630}},
    {{128, 64, 16, 8, 8, 1, 168}, {3, 1374, 877, 4330}},
    {{64, 64, 16, 8, 4, 1, 128}, {4, 735, 647, 2776}},
    {{64, 64, 32, 8, 8, 2, 168}, {3, 1406, 960, 5591}},
    {{64, 32, 32, 8, 4, 4, 128}, {2, 826, 403, 3518}},
    {{32, 32, 32, 4, 4, 2, 0}, {6, 467, 470, 2958}},
    {{48, 64, 32, 12, 4, 2, 168}, {3, 1095, 934, 4528}},
    {{64, 48, 32, 4, 12, 2, 168}, {3, 1091, 1099, 4210}},
    {{64, 16, 32, 4, 4, 2, 0}, {6, 497, 646, 3171}},
    {{16, 64, 32, 4, 4, 2, 0}, {6, 510, 403, 8009}},
    {{32, 16, 64, 4, 4, 8, 0}, {4, 601, 403, 3432}},
    {{64, 8, 64, 4, 4, 8, 0}, {4, 749, 403, 4072}},
    {{8, 64, 64, 4, 4, 8, 0}, {4, 919, 403, 6474}},
    {{32, 4, 128, 4, 4, 32, 0}, {4, 888, 881, 2548}},
    {{4, 32, 128, 4, 4, 32, 0}, {4, 1157, 403, 5992}},
    {{16, 16, 16, 4, 4, 4, 0}, {12, 103, 403, 1097}},
});

/// For convolutions, whose rows are many and whose columns are the filters.
inline constexpr auto f32_window_tiles = std::to_array<tile_choice>({
    {{128, 128, 8, 8, 8, 1, 128}, {2, 1500, 700, 8000}},
    {{128, 64, 8, 8, 8, 1, 168}, {3, 780, 700, 5000}},
    {{128, 32, 8, 8, 4, 1, 128}, {4, 470, 700, 3500}},
    {{64, 64, 16, 8, 4, 1, 128}, {4, 850, 800, 3200}},
    {{64, 32, 32, 8, 4, 4, 128}, {2, 1000, 800, 4000}},
    {{32, 32, 32, 4, 4, 2, 128}, {4, 600, 800, 3300}},
    {{16, 16, 16, 4, 4, 4, 0}, {12, 160, 700, 1500}},
});

inline constexpr auto c32_tiles = std::to_array<tile_choice>({
    {{128, 64, 8, 8, 8, 1, 0}, {2, 1987, 3461, 11715}},
    {{64, 64, 16, 4, 4, 1, 128}, {2, 2593, 1396, 4601}},
    {{64, 32, 16, 4, 4, 2, 128}, {2, 1383, 457, 4423}},
    {{32, 16, 32, 4, 2, 4, 0}, {3, 809, 658, 4046}},
    {{32, 4, 64, 4, 2, 16, 0}, {3, 671, 928, 4815}},
    {{4, 32, 64, 2, 4, 16, 0}, {3, 862, 403, 7396}},
    {{16, 16, 16, 4, 2, 2, 0}, {8, 205, 630, 2717}},
});

inline constexpr auto f64_tiles = std::to_array<tile_choice>({
    {{128, 64, 8, 8, 8, 1, 0}, {2, 1302, 513, 7706}},
    {{64, 64, 8, 8, 4, 1, 168}, {3, 700, 487, 4517}},
    {{64, 32, 16, 4, 4, 2, 128}, {2, 754, 700, 3833}},
    {{32, 16, 32, 4, 2, 4, 0}, {3, 630, 803, 3191}},
    {{32, 4, 64, 4, 2, 16, 0}, {3, 579, 1030, 4917}},
    {{4, 32, 64, 2, 4, 16, 0}, {3, 816, 403, 8481}},
    {{16, 16, 16, 4, 2, 2, 0}, {8, 181, 403, 2182}},
});

inline constexpr auto c64_tiles = std::to_array<tile_choice>({
    {{64, 64, 8, 4, 4, 1, 0}, {1, 2826, 1083, 5646}},
    {{32, 32, 8, 4, 2, 1, 128}, {4, 786, 794, 1097}},
    {{32, 4, 32, 2, 2, 8, 0}, {3, 762, 1296, 5824}},
    {{4, 32, 32, 2, 2, 8, 0}, {3, 669, 879, 15074}},
    {{16, 16, 8, 2, 2, 1, 0}, {8, 218, 839, 1097}},
});

/// The 16-bit types are summed in float, and use its tiles.
constexpr std::span<const tile_choice> tile_choices(element_kind input) {
  if (input == element_kind::f64) return f64_tiles;
  if (input == element_kind::c32) return c32_tiles;
  if (input == element_kind::c64) return c64_tiles;
  return f32_tiles;
}

}  // namespace gblas::detail
