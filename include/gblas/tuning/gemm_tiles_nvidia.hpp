#pragma once

#include <array>
#include <span>

#include "gblas/tuning/gemm_tiles.hpp"

// Tiles for NVIDIA's tensor cores, with costs fitted on an H100. Each table ends with its smallest tile.

namespace gblas::detail {

inline constexpr auto mma_f16_tiles = std::to_array<tile_choice>({
    {{128, 128, 32, 64, 64, 1, 0, 3}, {2, 630, 403, 5922}},
    {{128, 64, 64, 64, 32, 1, 168, 2}, {3, 686, 403, 5836}},
    {{64, 64, 64, 32, 32, 1, 0, 3}, {4, 418, 403, 4722}},
    {{64, 16, 128, 16, 16, 1, 0, 2}, {5, 576, 403, 2064}},
});

inline constexpr auto mma_window_tiles = std::to_array<tile_choice>({
    {{128, 128, 64, 64, 32, 1, 0, 2}, {1, 1500, 900, 6000}},
    {{64, 128, 64, 32, 64, 1, 0, 2}, {2, 800, 900, 5000}},
    {{128, 64, 32, 64, 32, 1, 168, 2}, {3, 500, 900, 5000}},
    {{128, 32, 32, 32, 32, 1, 128, 2}, {4, 400, 900, 4000}},
    {{64, 64, 64, 32, 32, 1, 168, 2}, {3, 550, 900, 4000}},
    {{64, 64, 32, 32, 32, 1, 128, 2}, {4, 300, 800, 3500}},
    {{32, 64, 128, 16, 32, 1, 168, 2}, {3, 700, 1000, 3500}},
});

inline constexpr auto mma_f64_tiles = std::to_array<tile_choice>({
    {{128, 64, 16, 64, 32, 1, 0, 2}, {2, 1095, 403, 7579}},
    {{64, 64, 16, 32, 32, 1, 168, 3}, {3, 572, 403, 2908}},
    {{32, 32, 16, 16, 16, 1, 0, 3}, {6, 196, 424, 1492}},
});

inline constexpr auto mma_c64_tiles = std::to_array<tile_choice>({
    {{64, 64, 8, 32, 32, 1, 0, 3}, {2, 1130, 800, 9970}},
    {{64, 32, 8, 32, 16, 1, 168, 4}, {3, 605, 700, 5000}},
    {{32, 32, 8, 16, 16, 1, 0, 3}, {4, 305, 505, 4000}},
});

inline constexpr auto wgmma_f16_tiles = std::to_array<tile_choice>({
    {{256, 128, 64, 256, 16, 1, 0, 4}, {1, 1175, 693, 6247}},
    {{192, 128, 64, 192, 16, 1, 0, 5}, {1, 966, 654, 3646}},
    {{128, 128, 64, 128, 16, 1, 0, 6}, {1, 572, 641, 3143}},
    {{64, 128, 64, 64, 16, 1, 0, 8}, {1, 118, 503, 3360}},
    {{128, 64, 64, 128, 16, 1, 0, 8}, {1, 128, 569, 3484}},
    {{64, 64, 64, 64, 16, 1, 0, 12}, {1, 20, 403, 2348}},
});

inline constexpr auto wgmma_tf32_tiles = std::to_array<tile_choice>({
    {{256, 128, 32, 256, 16, 1, 0, 4}, {1, 1119, 696, 12017}},
    {{128, 128, 32, 128, 16, 1, 0, 6}, {1, 349, 818, 4410}},
    {{64, 64, 32, 64, 16, 1, 0, 12}, {1, 34, 443, 1097}},
});

inline constexpr auto wgmma_split_tiles = std::to_array<tile_choice>({
    {{192, 128, 64, 192, 16, 1, 0, 5}, {1, 5650, 1812, 14000}},
    {{128, 128, 64, 128, 16, 1, 0, 7}, {1, 3800, 1624, 10000}},
});

constexpr std::span<const tile_choice> mma_tile_choices(element_kind input) {
  if (input == element_kind::f64) return mma_f64_tiles;
  if (input == element_kind::c64) return mma_c64_tiles;
  return mma_f16_tiles;
}

constexpr std::span<const tile_choice> wgmma_tile_choices(math mode) {
  if (mode == math::tf32) return wgmma_tf32_tiles;
  if (mode == math::split) return wgmma_split_tiles;
  return wgmma_f16_tiles;
}

}  // namespace gblas::detail
