#pragma once

// The parameters that a queue would use now.

#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/tuner/parameter_values.hpp"

namespace gblas::detail {

/// Aligned, column-major and not transposed.
inline gemm_problem plain_problem(element_format format, const problem_size& size,
                                  int64_t room = largest_integer) {
  return in_format(format, {.m = size.m, .n = size.n, .k = size.k, .b = {.is_k_major = true}, .room = room});
}

/// For all sizes, but with the values that a call of this size would have.
inline tuning_entry entry_in_force(queue_state& q, kernel_family family, element_format format,
                                   const problem_size& size) {
  if (family < kernel_family::gemm || family > kernel_family::sparse)
    fail("there is no kernel_family number ", static_cast<int>(family));
  const int64_t largest_operand =
      std::max({saturating_multiply(size.m, size.n), saturating_multiply(size.m, size.k),
                saturating_multiply(size.n, size.k)});
  if (std::min<int64_t>({size.m, size.n, size.k}) < 1 ||
      (family == kernel_family::gemm &&
       (std::max<int64_t>({size.m, size.n, size.k}) >> 31 != 0 || largest_operand > most_elements)))
    fail("the size ", +size.m, "x", +size.n, "x", +size.k, " is out of range");
  tuning_entry entry = default_entry(family, format, q.facts);
  static_cast<streaming_parameters&>(entry.values) = q.shapes(family, format, size.m, size.n);
  if (family != kernel_family::gemm) return entry;
  const gemm_plan plan = plan_on(q, plain_problem(format, size, q.scratch.room()), q.facts);
  entry.values.take(*plan.loop, plan.tile);
  if (q.facts.compute_capability == 0) entry.values.registers = 0;
  if (const tuning_entry* tuned = q.entry_for(family, format, {size.m, size.n, size.k})) {
    entry.values.lanes_per_unit = tuned->values.lanes_per_unit;
    // A CPU's plan has the tile cut to the product's size.
    if (&tuned->values.loop() == plan.loop && plan.loop->is_for_cpus) entry.values = tuned->values;
  }
  return entry;
}

}  // namespace gblas::detail
