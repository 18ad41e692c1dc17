#pragma once

#include <array>
#include <span>

#include "gblas/tuning/gemm_tiles.hpp"

// Tiles for NVIDIA's tensor cores, with costs fitted on an H100. Each table ends with its smallest tile.

namespace gblas::detail {

inline constexpr auto mma_f16_tiles = std::to_array<tile_choice>({
    {{256, 128, 32, 64, 64, 1, 0, 2}, {1, 1000, 600, 8000}},
    {{128, 128, 32, 64, 64, 1, 0, 3}, {2, 550, 500, 6000}},
    {{64, 64, 64, 32, 32, 1, 0, 3}, {4, 400, 500, 3000}},
});

inline constexpr auto mma_f64_tiles = std::to_array<tile_choice>({
    {{128, 64, 16, 64, 32, 1, 0, 2}, {2, 1150, 600, 6000}},
    {{32, 32, 16, 16, 16, 1, 0, 4}, {6, 200, 400, 3000}},
});

inline constexpr auto mma_c64_tiles = std::to_array<tile_choice>({
    {{64, 64, 8, 32, 32, 1, 0, 3}, {2, 1150, 600, 6000}},
    {{32, 32, 8, 16, 16, 1, 0, 4}, {4, 320, 400, 3000}},
});

inline constexpr auto wgmma_f16_tiles = std::to_array<tile_choice>({
    {{256, 128, 64, 256, 16, 1, 0, 4}, {1, 1300, 400, 4000}},
    {{192, 128, 64, 192, 16, 1, 0, 5}, {1, 1000, 400, 4000}},
    {{128, 128, 64, 128, 16, 1, 0, 6}, {1, 720, 400, 3000}},
    {{64, 128, 64, 64, 16, 1, 0, 8}, {1, 500, 300, 3000}},
    {{128, 64, 64, 128, 16, 1, 0, 8}, {1, 500, 300, 3000}},
    {{64, 64, 64, 64, 16, 1, 0, 12}, {1, 330, 200, 3000}},
});

inline constexpr auto wgmma_tf32_tiles = std::to_array<tile_choice>({
    {{256, 128, 32, 256, 16, 1, 0, 4}, {1, 1300, 400, 8000}},
    {{128, 128, 32, 128, 16, 1, 0, 6}, {1, 720, 400, 5000}},
    {{64, 64, 32, 64, 16, 1, 0, 12}, {1, 330, 200, 3000}},
});

inline constexpr auto wgmma_split_tiles = std::to_array<tile_choice>({
    {{192, 128, 64, 192, 16, 1, 0, 5}, {1, 5800, 400, 8000}},
    {{128, 128, 64, 128, 16, 1, 0, 7}, {1, 4000, 400, 5000}},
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
