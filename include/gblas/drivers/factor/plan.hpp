#pragma once

// Which kernel takes a panel, and where a factorisation cuts its matrix.

#include "gblas/drivers/common/meeting.hpp"
#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/factor/cholesky.hpp"
#include "gblas/kernels/factor/in_memory.hpp"
#include "gblas/kernels/factor/lu_in_registers.hpp"
#include "gblas/kernels/factor/qr_in_registers.hpp"
#include "gblas/tuning/vendor_defaults.hpp"

namespace gblas::detail {

enum class panel_method { lu, qr };

/// What the shapes depend on. Tuning has no say, except by making the solves serial.
struct factor_machine {
  factor_machine(queue_state& q, element_format element)
      : device(q.facts),
        format(element),
        is_serial(q.streaming.for_family(kernel_family::solve).is_serial != 0),
        group_size(
            as_int(power_below(std::min(is_serial ? 64 : 256, q.group_limit(kernel_family::solve, format))))),
        has_warps(!is_serial && takes_ptx(device) && device.compute_capability >= 80 &&
                  !device.is_pretended && !device.is_cpu && group_size == 256),
        most_cells(
            std::min((has_warps ? 512 : defaults_of(device).item_bytes) / facts_of(format).bytes, 64)) {}

  const device_facts& device;
  element_format format;
  bool is_serial;
  int group_size;
  bool has_warps;
  /// That a work-item can keep in registers.
  int most_cells;
};

/// Small matrices take a shape for the least of these that holds them, several to a group.
inline constexpr int small_orders[]{8, 16, 32, 64, 128};

inline int width_of(const cholesky_key& key) { return key.side * key.columns; }

/// For a block with `rows` below it, in all items. Until its groups fill the device, the fewer each takes the
/// better.
inline cholesky_key tall_cholesky_shape(const factor_machine& machine, int64_t rows) {
  const int side = 1 << bits_below(machine.group_size) / 2;
  cholesky_key key{
      machine.format,           side, machine.most_cells == 64 ? 8 : 4, machine.most_cells >= 32 ? 4 : 2, 1,
      as_int(machine.has_warps)};
  while (machine.has_warps && key.extra_rows > 1 &&
         rows <= int64_t{machine.device.compute_units} * side * key.extra_rows / 2)
    key.extra_rows /= 2;
  return key;
}

/// For the diagonal blocks alone.
inline cholesky_key cholesky_shape(const factor_machine& machine, int64_t order) {
  const cholesky_key tall = tall_cholesky_shape(machine, 0);
  for (const int held : small_orders) {
    const int side = std::min(std::max(std::min(held / 4, 8), held / tall.columns), tall.side);
    const int teams = std::max(machine.group_size / 2 / (side * side), 1);
    if (!machine.is_serial && order <= held && held / side <= tall.columns)
      return {machine.format, side, held / side, 0, teams, tall.takes_ptx};
  }
  return tall;
}

inline int height_of(const team_key& key) { return key.lanes * key.rows; }
inline int width_of(const team_key& key) { return key.slices * key.columns; }

/// Calls `add` with each shape in which the device can keep a panel in registers, the smallest first.
inline void for_each_team_shape(const factor_machine& machine, panel_method method,
                                callback<void(const team_key&)> add) {
  if (machine.is_serial) return;
  // With more, AMD's and Intel's compilers stop unrolling, and keep the cells in memory.
  const int most_cells = std::min(machine.most_cells, machine.has_warps ? 64 : 32);
  const auto offer = [&](team_key key) {
    const int team = key.lanes * key.slices;
    const int cells = method == panel_method::lu ? 2 * height_of(key) + 4 * width_of(key) + 8
                                                 : height_of(key) + width_of(key) * (key.lanes + 4);
    const int team_bytes = cells * facts_of(machine.format).bytes + 16 * key.lanes;
    key.teams = std::max(machine.group_size / 2 / team, 1);
    while (key.teams > 1 && int64_t{key.teams} * team_bytes > local_room(machine.device)) key.teams /= 2;
    if (team <= machine.group_size && key.columns > 0 && key.rows * key.columns <= most_cells &&
        team_bytes <= local_room(machine.device))
      add(key);
  };
  const teamwork alone = machine.has_warps ? teamwork::by_shuffles : teamwork::by_barriers;
  offer({machine.format, 4, 2, 2, 4, 1, alone});
  offer({machine.format, 8, 2, 2, 8, 1, alone});
  offer({machine.format, 8, 4, 4, 8, 1, alone});
  offer({machine.format, 16, 4, 8, 8, 1, alone});
  offer({machine.format, 32, 4, 8, 16, 1, alone});
  const teamwork tall = machine.has_warps && orders_groups(machine.device) ? teamwork::by_mail : alone;
  // QR's groups each collect a row from every other, so it gains nothing from more of them.
  if (tall == teamwork::by_mail && method == panel_method::lu) offer({machine.format, 32, 4, 8, 8, 1, tall});
  offer({machine.format, 32, 8, 8, most_cells / 8, 1, tall});
  // Whole warps must take a row.
  if (tall == teamwork::by_mail && most_cells == 64) offer({machine.format, 32, 16, 8, 4, 1, tall});
}

struct panel_plan {
  kernel_variant variant{};
  /// The most columns that it takes.
  int width = 0;
  int group_size = 0;
  int teams = 1;
  /// For each item.
  int64_t groups = 1;
  bool is_in_registers = false;
};

inline kernel_variant variant_in_registers(panel_method method, const team_key& key) {
  return (method == panel_method::lu ? kernels::lu_in_registers_kernel : kernels::qr_in_registers_kernel)
      .with(key);
}

inline kernel_variant variant_in_memory(const factor_machine& machine, panel_method method) {
  return (method == panel_method::lu ? kernels::lu_in_memory_kernel : kernels::qr_in_memory_kernel)
      .with({machine.format, machine.group_size});
}

inline int64_t note_bytes(element_format format, int64_t groups) {
  return 2 * (groups + 1) * static_cast<int64_t>(note_constant::note_cells) * facts_of(format).bytes;
}

/// Linked groups take their items one after another.
inline constexpr int64_t most_linked_items = 8;

/// `room` is that of scratch.
inline panel_plan plan_panel(const factor_machine& machine, panel_method method, int64_t rows,
                             int64_t columns, int64_t items, int64_t room) {
  // Half of the device stays free, so that two queues' groups cannot keep each other from starting.
  const int64_t most_groups = items > most_linked_items
                                  ? 1
                                  : std::clamp(machine.device.compute_units / 2, 1,
                                               static_cast<int>(link_constant::most_linked_groups));
  panel_plan plan;
  for_each_team_shape(machine, method, [&](const team_key& key) {
    const int64_t groups = std::max<int64_t>(ceil_div(rows, height_of(key)), 1);
    const bool is_better = plan.width < columns && width_of(key) > plan.width;
    if (groups <= (key.teamwork == teamwork::by_mail ? most_groups : 1) && (plan.width == 0 || is_better))
      plan = {variant_in_registers(method, key),
              width_of(key),
              key.lanes * key.slices * key.teams,
              key.teams,
              groups,
              true};
  });
  if (plan.is_in_registers) return plan;

  constexpr int widest = static_cast<int>(note_constant::widest_panel);
  const int64_t least_rows = machine.is_serial ? 8192 : 512;
  int64_t groups = std::clamp<int64_t>(
      std::min(rows / least_rows, 2 * int64_t{machine.device.compute_units} / items), 1, machine.group_size);
  while (groups > 1 && items * note_bytes(machine.format, groups) > room) groups /= 2;
  return {variant_in_memory(machine, method), rows <= widest ? widest : widest / 4, machine.group_size, 1,
          groups};
}

/// The columns to factor first, where one kernel takes `width`. Halves make the largest products, but a panel
/// of at most `most` does less work in solves, or in QR on the reflectors themselves.
inline int64_t first_part(int64_t columns, int64_t width, int64_t most) {
  if (columns <= width) return columns;
  return std::min(round_up(columns / 2, width), std::max(most / width, int64_t{1}) * width);
}

}  // namespace gblas::detail
