#pragma once

#include <vector>

#include "gblas/drivers/reduce/lines.hpp"
#include "gblas/drivers/reduce/reduce.hpp"

namespace gblas::detail {

/// Appends every kernel that the family can choose for the format, some of them twice.
inline void add_reduce_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  for_each_shapes(q, kernel_family::reduce, format, [&](const streaming_parameters& tuned) {
    for (int number = 0; number <= static_cast<int>(reduction::smallest); ++number) {
      const auto operation = static_cast<reduction>(number);
      if (operation == reduction::wide_dot && (format != element_format::f32 || !q.facts.has_fp64)) continue;
      if (operation >= reduction::largest && facts_of(format).is_complex) continue;
      for (const bool is_aligned : {true, false})
        set.push_back(reduce_variant(format, operation, is_aligned, tuned, q.facts));
    }
  });
  const format_facts& element = facts_of(format);
  const auto add_lines = [&](element_format input, reduction operation, bool is_for_norms) {
    set.push_back(kernels::reduce_lines_kernel.with(reduce_lines_key_for(q, input, operation, is_for_norms)));
  };
  using enum reduction;
  for (const reduction operation :
       {dot, sum, absolute_sum, norm, largest_magnitude, smallest_magnitude, largest, smallest}) {
    if (operation < largest || !element.is_complex) add_lines(format, operation, false);
  }
  for (const reduction operation : {absolute_sum, largest_magnitude}) add_lines(format, operation, true);
  for (const reduction operation : {norm, largest_magnitude})
    add_lines(element.needs_fp64 ? element_format::f64 : element_format::f32, operation, true);
}

}  // namespace gblas::detail
