#pragma once

#include "gblas/drivers/common/meeting.hpp"
#include "gblas/drivers/sparse/arguments.hpp"
#include "gblas/kernels/sparse/check.hpp"
#include "gblas/kernels/sparse/diagonal.hpp"
#include "gblas/kernels/sparse/one_launch.hpp"
#include "gblas/kernels/sparse/planned.hpp"
#include "gblas/kernels/sparse/solve.hpp"
#include "gblas/kernels/sparse/terms.hpp"

// The tiles and kernels of checks, products and solves.
namespace gblas::detail {

/// A work-item looks for twins one entry after another, so it takes fewer unsorted ones.
inline sparse_tile check_tile(const streaming_parameters& tuned, const device_facts& device, bool is_sorted) {
  const int loads = is_sorted ? tuned.check_loads : std::max(tuned.check_loads / 2, 1);
  return sparse_tile{tuned.sparse_group_size, loads}.within(device, 3, 8);
}

inline sparse_tile vector_tile(const streaming_parameters& tuned, const device_facts& device,
                               const sparse_operand& a) {
  const int bytes = a.values.format.bytes;
  return sparse_tile{tuned.sparse_group_size, std::max(tuned.sparse_loads * 4 / bytes, 1)}.within(
      device, bytes + 3, 2 * bytes);
}

inline sparse_tile matrix_tile(const streaming_parameters& tuned, const device_facts& device,
                               const sparse_operand& a) {
  return sparse_tile{tuned.sparse_group_size, tuned.sparse_matrix_loads}.within(
      device, a.values.format.bytes + a.indices.format.bytes + 3, 32);
}

/// The most work-items that lie side by side over a dense matrix's row.
inline int most_matrix_lanes(const sparse_tile& tile, const format_facts& element) {
  return std::min(32 / element.run(), tile.group_size);
}

inline kernel_variant check_offsets_variant(const sparse_operand& a, const sparse_tile& tile) {
  return kernels::check_offsets_kernel.with(without_values(only_lines(key_of(a, tile))));
}

inline kernel_variant check_report_variant(const sparse_operand& a, const sparse_tile& tile) {
  return kernels::check_report_kernel.with(without_values(key_of(a, {tile.group_size, 1})));
}

inline kernel_variant one_launch_variant(const sparse_operand& a, const sparse_tile& tile,
                                         const device_facts& device) {
  return kernels::sparse_one_launch_kernel.with(key_of(a, tile), {meeting_of(device)});
}

inline kernel_variant seams_variant(const sparse_operand& a, const sparse_tile& tile) {
  return kernels::sparse_seams_kernel.with(only_lines(key_of(a, {tile.group_size, 1})));
}

inline kernel_variant planned_variant(const sparse_operand& a, const sparse_tile& tile,
                                      const device_facts& device, bool is_contiguous,
                                      const planned_key& own) {
  sparse_key key = key_of(a, tile);
  key.offset_bytes = 0;
  return kernels::sparse_planned_kernel.with(
      key, {.is_contiguous = is_contiguous, .marks_streams = takes_ptx(device)}, own);
}

/// For a kernel that finds its way through a plan's tables.
inline sparse_key only_values(element_format format, int group_size) {
  return {.input_format = format, .group_size = group_size, .loads = 1};
}

inline kernel_variant terms_variant(element_format format, const sparse_tile& tile) {
  return kernels::sparse_terms_kernel.with(
      {.input_format = format, .group_size = tile.group_size, .loads = tile.loads});
}

inline kernel_variant join_variant(const sparse_operand& a, const sparse_tile& tile) {
  return kernels::sparse_join_kernel.with(only_values(a.values.format, tile.group_size));
}

/// Whether a solve is one launch, whose warps wait for each other.
inline bool chains_solves(const device_facts& device, int group_size) {
  return orders_groups(device) && !device.is_cpu && group_size >= slice_lanes;
}

inline kernel_variant diagonal_variant(const sparse_operand& a, int group_size) {
  return kernels::sparse_diagonal_kernel.with(key_of(a, {group_size, 1}));
}

}  // namespace gblas::detail
