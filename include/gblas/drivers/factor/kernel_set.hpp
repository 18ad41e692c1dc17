#pragma once

#include <vector>

#include "gblas/drivers/factor/solves.hpp"

namespace gblas::detail {

/// Appends every kernel of the factorisations' own, some of them twice.
inline void add_factor_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  if (facts_of(format).is_narrow()) return;
  const factor_machine machine{q, format};
  for (const int64_t rows : {int64_t{0}, 24 * int64_t{q.facts.compute_units}, largest_integer})
    set.push_back(kernels::cholesky_kernel.with(tall_cholesky_shape(machine, rows)));
  for (const int order : small_orders)
    set.push_back(kernels::cholesky_kernel.with(cholesky_shape(machine, order)));
  for (const panel_method method : {panel_method::lu, panel_method::qr}) {
    for_each_team_shape(machine, method,
                        [&](const team_key& key) { set.push_back(variant_in_registers(method, key)); });
    set.push_back(variant_in_memory(machine, method));
  }
  set.push_back(kernels::small_solve_kernel.with(small_solve_shape(machine)));
  set.push_back(kernels::trace_swaps_kernel.with(swaps_shape(machine)));
  set.push_back(kernels::swap_rows_kernel.with(swaps_shape(machine)));
}

}  // namespace gblas::detail
