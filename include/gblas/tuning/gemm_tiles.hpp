#pragma once

#include <algorithm>
#include <span>

#include "gblas/tuning/gemm_parameters.hpp"
#include "gblas/tuning/vendor_defaults.hpp"

namespace gblas::detail {

/// What a main loop's loads and stores cost a compute unit, in cycles a byte.
struct traffic_costs {
  /// For lines that start on 128, 64, 32, 16, 4 and 2 bytes.
  float load[6];
  /// The last of those add this many cycles to a step's latency.
  float odd_wait;
  /// For columns that are whole chunks of 16 bytes, and for others.
  float store[2];
  /// What any load costs the cache that all units share, and so does not depend on how many of them are busy.
  float cache = 0;
};

/// What a tile costs on a compute unit of 128 float lanes, in cycles. See docs/architecture.md.
struct tile_cost {
  /// Groups that a unit holds at once.
  int resident = 1;
  /// One step of `tile.k` for one group, when the unit is kept busy.
  float step = 0;
  /// The same step's latency, which is all that counts when the unit is nearly idle.
  float latency = 0;
  /// The start and the epilogue of a wave of groups.
  float overhead = 0;
  /// What each of its groups adds to that.
  float finish = 0;
  /// Without these, `step` and `overhead` include the loads and stores.
  const traffic_costs* traffic = nullptr;
};

/// When the planner weighs a tile. Each that it does is another kernel to compile.
enum class tile_use {
  always,
  /// Unless a later loop takes all products of the format.
  as_fallback,
  /// The same, but it is fast enough on large, aligned products to be weighed for those anyway.
  for_aligned,
  /// In the place of one that takes more local memory than most devices allow.
  for_small_memory,
  /// Only if a tuning entry names it.
  when_tuned
};

struct tile_choice {
  gemm_tile tile;
  /// Without one, it is reasoned_cost().
  tile_cost cost{};
  tile_use use = tile_use::as_fallback;
};

/// Null if the table lacks the tile.
constexpr const tile_choice* find_tile(std::span<const tile_choice> table, const gemm_tile& tile) {
  for (const tile_choice& choice : table) {
    if (choice.tile == tile) return &choice;
  }
  return nullptr;
}

/// The work-items of the tiled loop, or the warps of a loop on matrix units.
constexpr int workers_of(const gemm_tile& tile) {
  return tile.m / tile.item_m * (tile.n / tile.item_n) * tile.slices;
}

/// The most local memory that the tiled kernel declares, which is for unaligned k-major factors.
constexpr int64_t local_bytes_of(const gemm_tile& tile, const format_facts& element) {
  const int skew = std::max(tile.k, 8) * element.run();
  const int stages = 2 * (tile.k * (tile.m + tile.n) + 2 * skew);
  const int sliced_sums = tile.slices > 1 ? tile.slices * tile.m * tile.n : 0;
  return int64_t{std::max(stages, sliced_sums)} * element.sum_bytes;
}

/// For a tile that nobody has measured: its multiplications, its loads, and as many groups as 256 KB of
/// registers hold.
constexpr tile_cost reasoned_cost(const gemm_tile& tile, const format_facts& element) {
  const int sums = tile.item_m * tile.item_n;
  const int registers = (sums + 2 * (tile.item_m + tile.item_n)) * element.sum_bytes / 4 + 40;
  const auto products =
      static_cast<float>(tile.m * tile.n * tile.k * element.sum_bytes * (element.is_complex ? 2 : 1)) / 512;
  const float reads = products * static_cast<float>(tile.item_m + tile.item_n) / static_cast<float>(2 * sums);
  const auto loads = static_cast<float>((tile.m + tile.n) * tile.k * element.bytes) / 40;
  return {std::clamp(65536 / (registers * workers_of(tile)), 1, 12), products + reads + loads, 600,
          2500 + static_cast<float>(tile.m * tile.n) / 4};
}

/// The same with as many groups as an architecture holds. Each has 128 KB of local memory for 128 lanes.
inline tile_cost reasoned_cost(const gemm_tile& tile, const format_facts& element,
                               const device_facts& device) {
  tile_cost cost = reasoned_cost(tile, element);
  if (const int items = defaults_of(device).resident_items; items > 0) {
    const int by_local_memory = as_int((128 << 10) / local_bytes_of(tile, element));
    cost.resident = std::clamp(std::min(items / workers_of(tile), by_local_memory), 1, 12);
  }
  return cost;
}

/// For any GPU and element type; the planner leaves out those that do not suit. The last ones are for drivers
/// that refuse larger work-groups.
inline constexpr tile_choice generic_tiles[]{
    {{128, 128, 8, 8, 8}},   {{128, 64, 8, 8, 8}},    {{64, 64, 16, 8, 4}},    {{64, 64, 8, 8, 4}},
    {{64, 64, 8, 4, 4}},     {{32, 32, 8, 4, 4}},     {{32, 32, 32, 4, 4, 2}}, {{64, 16, 32, 4, 4, 2}},
    {{16, 64, 32, 4, 4, 2}}, {{32, 4, 64, 4, 4, 16}}, {{4, 32, 64, 4, 4, 16}}, {{32, 4, 32, 4, 4, 8}},
    {{4, 32, 32, 4, 4, 8}},  {{16, 16, 16, 4, 4, 4}}, {{32, 32, 8, 4, 2}},     {{32, 4, 16, 2, 2, 2}},
    {{4, 32, 16, 2, 2, 2}},  {{16, 16, 8, 2, 2}},     {{16, 16, 8, 4, 4}},     {{16, 8, 8, 4, 4}},
    {{8, 4, 8, 2, 2}},
};

}  // namespace gblas::detail
