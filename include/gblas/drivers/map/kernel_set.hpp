#pragma once

#include <vector>

#include "gblas/drivers/map/map.hpp"
#include "gblas/drivers/map/scalars.hpp"
#include "gblas/drivers/map/transform.hpp"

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
  // Conversions between other formats are built when they are first needed.
  const auto add_transform = [&](element_format input, element_format output, int blended_inputs) {
    const int widest = std::max(facts_of(input).bytes, facts_of(output).bytes);
    set.push_back(kernels::transform_kernel.with(
        transform_key_for(q, input, output, element.sums, blended_inputs, widest)));
  };
  for (const int blended_inputs : {0, 1, 2}) add_transform(format, format, blended_inputs);
  add_transform(format, element.sums, 0);
  add_transform(element.sums, format, 0);
  for (const int offset_bytes : {4, 8}) set.push_back(kernels::gather_offsets_kernel.with({offset_bytes}));
  using enum scalar_operation;
  for (const scalar_operation operation : {divide, givens, modified_givens}) {
    if (operation != modified_givens || !element.is_complex)
      set.push_back(kernels::scalars_kernel.with({format, operation}));
  }
  set.push_back(kernels::scalars_kernel.with({element.sums, product}));
}

}  // namespace gblas::detail
