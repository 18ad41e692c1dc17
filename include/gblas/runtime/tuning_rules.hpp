#pragma once

#include <algorithm>

#include "gblas/backend/device_facts.hpp"
#include "gblas/tuning/kernel_parameters.hpp"
#include "gblas/tuning/vendor_defaults.hpp"

// Which parameters the kernels can take. Nothing from a user reaches a compiler without passing these.
namespace gblas::detail {

/// Those that tuning files and the tuner name: all but that of int32 sums.
inline constexpr std::size_t named_format_count = static_cast<std::size_t>(element_format::s32);

/// It has 8 bits or fewer, and so only gemm has parameters for it.
constexpr bool is_for_products(element_format format) { return is_byte(format) || is_quantized(format); }

inline void require_parameters(kernel_family family, element_format format, std::string_view prefix = "") {
  if (family != kernel_family::gemm && is_for_products(format))
    fail(prefix, name_of(family), " has no parameters for ", facts_of(format).name, "; only gemm has");
}

inline void check_gemm_parameters(const kernel_parameters& values, element_format format,
                                  const device_facts& device) {
  const format_facts& element = facts_of(format);
  const gemm_tile tile = values.tile();
  if (tile.registers != 0 && (tile.registers < 32 || device.compute_capability == 0))
    fail("registers must be 0, or with NVIDIA's compiler from 32 up");
  const main_loop& loop = values.loop();
  if (!offers(loop, in_format(format, {.m = 1, .n = 1, .k = step_depth}), device))
    fail("main_loop ", values.loop_number, " is not available for ", element.name, " on this device");
  if (loop.check_tile != nullptr) return loop.check_tile(tile, element, device);
  if (find_tile(loop.tiles(format, math::standard, output_form::whole), tile) == nullptr)
    fail("the vendors' main loops take only their built-in tiles");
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
  if (entry.family == kernel_family::gemm) check_gemm_parameters(entry.values, entry.format, device);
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

inline bool has_value(const tuning_entry& entry, std::string_view name, int64_t value) {
  for (const parameter_field& field : parameter_fields) {
    if (field.family == entry.family && field.name == name) return entry.values.*field.member == value;
  }
  return false;
}

inline streaming_parameters default_streaming(const device_facts& device) {
  const vendor_defaults usual = defaults_of(device);
  const auto within_device = [&](int64_t wanted) {
    return static_cast<int>(
        power_below(std::min({wanted, int64_t{device.max_group_size}, device.local_bytes / 64})));
  };
  streaming_parameters shapes{.is_serial = wants_serial_shapes(device) ? 1 : 0};
  shapes.group_size = shapes.solve_group_size = shapes.sparse_group_size =
      within_device(device.is_cpu ? 32 : usual.group_size);
  shapes.block_group_size = within_device(device.is_cpu ? 64 : usual.group_size);
  if (device.is_cpu) shapes.solve_panel = 256;
  // Measured: on llvmpipe these are quicker in a CPU's shapes.
  for (const kernel_family family : {kernel_family::map, kernel_family::update, kernel_family::solve})
    shapes.serial_families |= device.has_item_per_lane ? 1 << static_cast<int>(family) : 0;
  if (device.is_cpu) shapes.multiply_side = 64;
  shapes.copy_group_size = within_device(usual.group_size);
  for (int* loads : {&shapes.reduce_loads, &shapes.matvec_loads, &shapes.update_loads})
    *loads = std::min(*loads, usual.wide_loads);
  shapes.symmetric_loads = std::min(shapes.symmetric_loads, usual.symmetric_loads);
  if (device.compute_capability > 0) shapes.widest_symmetric_side = 256;
  return shapes;
}

/// For all sizes. gemm's has no tile yet.
inline tuning_entry default_entry(kernel_family family, element_format format, const device_facts& device) {
  require_parameters(family, format);
  tuning_entry entry{
      .family = family, .format = format, .values = {default_streaming(device).for_family(family, format)}};
  entry.values.loop_number = number_of(wants_serial_shapes(device) ? cpu_loop : tiled_loop);
  if (is_quantized(format)) entry.values.loop_number = number_of(thin_loop);
  entry.values.lanes_per_unit = defaults_of(device).lanes_per_unit;
  return entry;
}

}  // namespace gblas::detail
