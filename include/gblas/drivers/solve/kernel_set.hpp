#pragma once

#include <vector>

#include "gblas/drivers/direct/kernel_set.hpp"
#include "gblas/drivers/factor/kernel_set.hpp"
#include "gblas/drivers/solve/small_triangle.hpp"
#include "gblas/drivers/solve/triangle_block.hpp"
#include "gblas/drivers/solve/vector_kernel_set.hpp"

namespace gblas::detail {

/// Calls `add` with each plan that plan_blocks() can give.
inline void for_each_block_plan(int largest_side, element_format format, const streaming_parameters& tuned,
                                const device_facts& device, callback<void(const block_plan&)> add) {
  const int64_t crowd = 2 * int64_t{device.compute_units};
  add(plan_blocks(largest_side, largest_side, 1, 1, format, tuned, device));
  for (const int columns : {1, tuned.block_strip}) {
    for (const int order : {short_blocks[0], short_blocks[1], short_blocks[1] + 1})
      add(plan_blocks(order, largest_side, columns, crowd, format, tuned, device));
  }
}

/// Appends every kernel that the family can choose for the format, some of them twice. The products between
/// its blocks are gemm's and matvec's.
inline void add_solve_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  add_vector_solve_kernels(q, format, set);
  add_direct_kernels(q, format, set);
  add_factor_kernels(q, format, set);
  const bool has_direct = direct_machine_of(q, format).teams > 0;
  for (const int order : {1, longest_small_triangle}) {
    const small_triangle_key key = small_triangle_for(q, format, order);
    if (has_direct && key.side >= order) set.push_back(kernels::small_triangle_kernel.with(key));
  }
  for_each_shapes(q, kernel_family::solve, format, [&](const streaming_parameters& tuned) {
    for_each_block_plan(tuned.solve_side, format, tuned, q.facts, [&](const block_plan& plan) {
      set.push_back(block_variant(plan, format, format, true));
    });
    if (has_direct) return;
    for_each_block_plan(tuned.multiply_side, format, tuned, q.facts, [&](const block_plan& plan) {
      set.push_back(block_variant(plan, format, sum_format_of(format), false));
    });
  });
}

}  // namespace gblas::detail
