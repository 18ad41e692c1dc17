#pragma once

#include <algorithm>

#include "gblas/backend/device_facts.hpp"
#include "gblas/tuning/gemm_tiles_nvidia.hpp"
#include "gblas/tuning/kernel_parameters.hpp"

// Which parameters the kernels can take. Nothing from a user reaches a compiler without passing these.
namespace gblas::detail {

constexpr bool is_power_of_two(int value) { return value > 0 && (value & (value - 1)) == 0; }

/// Why the tiled kernel cannot have this shape on any device, or null.
constexpr const char* tiled_objection(const gemm_tile& tile, const element_facts& type) {
  if (tile.item_m % type.run() != 0 || tile.item_n % type.run() != 0)
    return "item_m and item_n must each hold whole runs of 16 bytes";
  if (tile.m % tile.item_m != 0 || tile.n % tile.item_n != 0 || !is_power_of_two(tile.m / tile.item_m) ||
      !is_power_of_two(tile.n / tile.item_n))
    return "tile_m / item_m and tile_n / item_n must be powers of two";
  if (tile.k % (tile.slices * std::max(type.run(), 2)) != 0)
    return "tile_k / slices must be even, and hold whole runs of 16 bytes";
  if (tile.item_m * tile.item_n * type.compute_bytes > 512) return "a work-item's sums must fit 512 bytes";
  if (tile.k / tile.slices > 32 || (tile.m + tile.n) * tile.k > 96 * group_size_of(gemm_path::tiled, tile))
    return "tile_k is too large for so few work-items";
  return tile.stages != 2 ? "this main loop has 2 stages" : nullptr;
}

constexpr const char* cpu_objection(const gemm_tile& tile, const element_facts& type) {
  const int lanes = type.is_complex ? tile.item_m : tile.item_m / 2;
  if (!is_power_of_two(tile.item_m) || lanes < 2 || lanes > 16)
    return "item_m must be two vectors of 2, 4, 8 or 16 reals";
  if (tile.item_n > 16 || tile.k < 16) return "item_n must be at most 16, and tile_k at least 16";
  return tile.slices != 1 || tile.stages != 2 ? "this main loop has 1 slice and 2 stages" : nullptr;
}

inline void require_fit(const device_facts& device, std::string_view what, int64_t group_size,
                        int64_t local_bytes) {
  if (group_size > device.max_group_size)
    fail(what, " makes groups of ", group_size, ", but the device allows ", device.max_group_size);
  if (local_bytes > device.local_bytes)
    fail(what, " needs ", local_bytes, " bytes of local memory, but the device has ", device.local_bytes);
}

inline void check_gemm_parameters(const kernel_parameters& values, element_kind kind,
                                  const device_facts& device) {
  const element_facts& type = facts_of(kind);
  const gemm_tile tile = values.tile();
  if (tile.registers != 0 && (tile.registers < 32 || device.compute_capability == 0))
    fail("registers must be 0, or with NVIDIA's compiler from 32 up");
  if (is_vendor_path(values.path())) {
    const bool is_mma = values.path() == gemm_path::mma;
    if (!(is_mma ? has_mma(device, type) : has_wgmma(device) && type.bytes == 2))
      fail("main_loop ", values.main_loop, " is not available for ", type.name, " on this device");
    const auto known = is_mma ? mma_tile_choices(kind) : wgmma_tile_choices(math::standard);
    if (std::none_of(known.begin(), known.end(),
                     [&](const tile_choice& choice) { return choice.tile == tile; }))
      fail("the tensor cores' main loops take only their built-in tiles");
    return;
  }
  const bool is_tiled = values.path() == gemm_path::tiled;
  if (const char* objection = is_tiled ? tiled_objection(tile, type) : cpu_objection(tile, type))
    fail(objection);
  if (is_tiled)
    require_fit(device, "the tile", group_size_of(gemm_path::tiled, tile), local_bytes_of(tile, type));
}

inline void check_range(const parameter_field& field, int64_t value) {
  if (value < field.least || value > field.most ||
      (field.is_power_of_two && !is_power_of_two(static_cast<int>(value))))
    fail(field.name, " is ", value, " but must be ", field.is_power_of_two ? "a power of two " : "", "from ",
         field.least, " to ", field.most);
}

/// Throws invalid_argument with the reason.
inline void check_entry(const tuning_entry& entry, const device_facts& device) {
  for (const parameter_field& field : parameter_fields) {
    if (field.family != entry.family) continue;
    const int value = entry.values.*field.member;
    check_range(field, value);
    // The other kernels cut their local arrays to what the device has.
    const int bytes_each = entry.family == kernel_family::matvec   ? 64
                           : entry.family == kernel_family::reduce ? 24
                                                                   : 16;
    if (field.name.ends_with("group_size"))
      require_fit(device, field.name, value, int64_t{value} * bytes_each);
  }
  if (entry.family == kernel_family::gemm) check_gemm_parameters(entry.values, entry.kind, device);
}

inline void set_parameter(tuning_entry& entry, std::string_view name, int64_t value) {
  std::string known;
  for (const parameter_field& field : parameter_fields) {
    if (field.family != entry.family) continue;
    if (field.name == name) {
      check_range(field, value);
      entry.values.*field.member = static_cast<int>(value);
      return;
    }
    known += text(" ", field.name);
  }
  fail(name_of(entry.family), " has no parameter \"", name, "\"; it has", known);
}

inline streaming_parameters default_streaming(const device_facts& device) {
  const vendor_defaults usual = defaults_of(device.vendor);
  const auto within_device = [&](int64_t wanted) {
    return static_cast<int>(
        power_below(std::min({wanted, int64_t{device.max_group_size}, device.local_bytes / 64})));
  };
  streaming_parameters shapes{.is_serial = device.is_cpu ? 1 : 0};
  shapes.group_size = shapes.solve_group_size = shapes.sparse_group_size =
      within_device(device.is_cpu ? 32 : usual.group_size);
  shapes.block_group_size = within_device(device.is_cpu ? 64 : usual.group_size);
  shapes.copy_group_size = within_device(usual.group_size);
  for (int* loads :
       {&shapes.reduce_loads, &shapes.matvec_loads, &shapes.symmetric_loads, &shapes.update_loads})
    *loads = std::min(*loads, usual.wide_loads);
  return shapes;
}

/// For all sizes. gemm's has no tile yet.
inline tuning_entry default_entry(kernel_family family, element_kind kind, const device_facts& device) {
  tuning_entry entry{.family = family, .kind = kind, .values = {default_streaming(device)}};
  entry.values.main_loop = static_cast<int>(device.is_cpu ? gemm_path::cpu : gemm_path::tiled);
  entry.values.lanes_per_unit = defaults_of(device.vendor).lanes_per_unit;
  return entry;
}

}  // namespace gblas::detail
