#pragma once

#include <array>
#include <string_view>

#include "gblas/tuning/kernel_family.hpp"
#include "gblas/tuning/main_loops/list.hpp"
#include "gblas/tuning/streaming_parameters.hpp"

namespace gblas::detail {

inline constexpr std::array<std::string_view, 9> family_names{"gemm", "map",   "reduce", "matvec", "update",
                                                              "copy", "solve", "window", "sparse"};

constexpr std::string_view name_of(kernel_family family) {
  return family_names[static_cast<std::size_t>(family)];
}

/// Every family's parameters, as the numbers that users see.
struct kernel_parameters : streaming_parameters {
  int loop_number = 0;
  int tile_m = 0;
  int tile_n = 0;
  int tile_k = 0;
  int item_m = 0;
  int item_n = 0;
  int slices = 1;
  int registers = 0;
  int stages = 2;
  int lanes_per_unit = 0;

  [[nodiscard]] const main_loop& loop() const { return *main_loops[loop_number]; }
  [[nodiscard]] gemm_tile tile() const {
    return {tile_m, tile_n, tile_k, item_m, item_n, slices, registers, stages};
  }

  void take(const main_loop& chosen, const gemm_tile& shape) {
    *this = {*this,        number_of(chosen), shape.m,         shape.n,      shape.k,       shape.item_m,
             shape.item_n, shape.slices,      shape.registers, shape.stages, lanes_per_unit};
  }
};

/// Tuning files hold these names, so they never change.
struct parameter_field {
  kernel_family family;
  std::string_view name;
  int kernel_parameters::* member;
  int least;
  int most;
  bool is_power_of_two = true;
};

inline constexpr auto parameter_fields = [] {
  using family = kernel_family;
  using in = kernel_parameters;
  return std::to_array<parameter_field>({
      {family::gemm, "main_loop", &in::loop_number, 0, main_loop_count - 1, false},
      {family::gemm, "tile_m", &in::tile_m, 1, 1024, false},
      {family::gemm, "tile_n", &in::tile_n, 1, 1024, false},
      {family::gemm, "tile_k", &in::tile_k, 4, 1024},
      {family::gemm, "item_m", &in::item_m, 1, 256, false},
      {family::gemm, "item_n", &in::item_n, 1, 64, false},
      {family::gemm, "slices", &in::slices, 1, 64},
      {family::gemm, "registers", &in::registers, 0, 255, false},
      {family::gemm, "stages", &in::stages, 2, 12, false},
      {family::gemm, "lanes_per_unit", &in::lanes_per_unit, 4, 512},
      {family::map, "serial", &in::is_serial, 0, 1, false},
      {family::map, "group_size", &in::group_size, 8, 1024},
      {family::map, "loads", &in::map_loads, 1, 8},
      {family::reduce, "serial", &in::is_serial, 0, 1, false},
      {family::reduce, "group_size", &in::group_size, 8, 1024},
      {family::reduce, "loads", &in::reduce_loads, 1, 16},
      {family::reduce, "groups_per_unit", &in::reduce_groups, 1, 64},
      {family::matvec, "serial", &in::is_serial, 0, 1, false},
      {family::matvec, "group_size", &in::group_size, 8, 1024},
      {family::matvec, "loads", &in::matvec_loads, 1, 16},
      {family::matvec, "lanes", &in::matvec_lanes, 8, 1024},
      {family::matvec, "depth", &in::matvec_depth, 8, 1024},
      {family::matvec, "groups_per_unit", &in::matvec_groups, 1, 64},
      {family::matvec, "symmetric_side", &in::symmetric_side, 32, 256},
      {family::matvec, "symmetric_lanes", &in::symmetric_lanes, 4, 32},
      {family::matvec, "symmetric_loads", &in::symmetric_loads, 1, 16},
      {family::update, "serial", &in::is_serial, 0, 1, false},
      {family::update, "group_size", &in::group_size, 8, 1024},
      {family::update, "lanes", &in::update_lanes, 8, 1024},
      {family::update, "loads", &in::update_loads, 1, 8},
      {family::copy, "group_size", &in::copy_group_size, 8, 1024},
      {family::copy, "side", &in::copy_side, 8, 64},
      {family::solve, "vector_group_size", &in::solve_group_size, 8, 1024},
      {family::solve, "vector_step", &in::solve_step, 2, 8},
      {family::solve, "vector_panel", &in::solve_panel, 64, 4096},
      {family::solve, "group_size", &in::block_group_size, 8, 1024},
      {family::solve, "side", &in::solve_side, 32, 512},
      {family::solve, "multiply_side", &in::multiply_side, 32, 8192},
      {family::solve, "strip", &in::block_strip, 8, 64},
      {family::solve, "rows", &in::block_rows, 4, 8},
      {family::window, "group_size", &in::group_size, 8, 1024},
      {family::sparse, "group_size", &in::sparse_group_size, 8, 1024},
      {family::sparse, "loads", &in::sparse_loads, 1, 16},
      {family::sparse, "matrix_loads", &in::sparse_matrix_loads, 1, 16},
      {family::sparse, "check_loads", &in::check_loads, 1, 16},
  });
}();

struct size_range {
  int64_t least = 0;
  int64_t most = largest_integer;

  bool operator==(const size_range&) const = default;
};

/// How a product's factors lie: transposed or not, and whether all their lines start on 16 bytes.
inline constexpr std::string_view layout_names[]{
    "nn", "nt", "tn", "tt", "nn_unaligned", "nt_unaligned", "tn_unaligned", "tt_unaligned"};

constexpr int layout_number(const gemm_problem& problem) {
  return (problem.b.is_k_major ? 0 : 1) + (problem.a.is_k_major ? 2 : 0) +
         (problem.a.alignment < 16 || problem.b.alignment < 16 ? 4 : 0);
}

/// A family's parameters for one element type and a class of sizes.
struct tuning_entry {
  kernel_family family = kernel_family::gemm;
  element_format format = element_format::f32;
  /// Of m, n and k.
  std::array<size_range, 3> sizes{};
  kernel_parameters values{};
  /// Unless 0, gemm's tile gives way where the planner expects it to take more than this percentage of the
  /// time of its own choice.
  int within = 0;
  /// It also gives way to products in these layouts, a bit for each of layout_names.
  unsigned excepted = 0;

  [[nodiscard]] bool covers(const std::array<int64_t, 3>& size) const {
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
      if (size[axis] < sizes[axis].least || size[axis] > sizes[axis].most) return false;
    }
    return true;
  }

  [[nodiscard]] bool replaces(const tuning_entry& other) const {
    return family == other.family && format == other.format && sizes == other.sizes;
  }
};

}  // namespace gblas::detail
