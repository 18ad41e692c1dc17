#pragma once

#include <vector>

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
}

}  // namespace gblas::detail
