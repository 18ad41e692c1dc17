#pragma once

#include <vector>

#include "gblas/drivers/map/map.hpp"
#include "gblas/drivers/map/scalars.hpp"

namespace gblas::detail {

/// Appends every kernel that the family can choose for the format, some of them twice.
inline void add_map_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  const format_facts& element = facts_of(format);
  for_each_shapes(q, kernel_family::map, format, [&](const streaming_parameters& tuned) {
    using enum map_operation;
    for (const map_operation operation :
         {copy, fill, scale, axpby, hadamard, swap, rotate, rotate_modified}) {
      if (operation == rotate_modified && element.is_complex) continue;
      for (const bool is_plain : {true, false})
        set.push_back(map_variant(format, operation, tuned, is_plain));
    }
  });
  using enum scalar_operation;
  for (const scalar_operation operation : {divide, givens, modified_givens}) {
    if (operation != modified_givens || !element.is_complex)
      set.push_back(kernels::scalars_kernel.with({format, operation}));
  }
}

}  // namespace gblas::detail
