#pragma once

#include <vector>

#include "gblas/drivers/matvec/variants.hpp"

namespace gblas::detail {

/// Appends every kernel that the family can choose for the format, some of them twice.
inline void add_matvec_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  for_each_shapes(q, kernel_family::matvec, format, [&](const streaming_parameters& tuned) {
    for (const bool is_fused : {false, true}) {
      const matvec_variants variants{format, tuned, q.facts, is_fused};
      set.push_back(variants.finish());
      for (const bool sums_down : {false, true}) {
        for (const int group_size : {tuned.group_size, tiny_group_size(tuned)})
          set.push_back(variants.lines(sums_down, group_size));
      }
      if (tuned.is_serial != 0) continue;
      for (const bool is_plain : {!is_fused, false}) set.push_back(variants.whole_rows(is_plain));
    }
    if (tuned.is_serial != 0) return;
    if (const symmetric_tile tile = plan_symmetric_tile(format, tuned, q.facts); tile.side > 0)
      set.push_back(matvec_variants{format, tuned, q.facts}.symmetric(tile));
  });
}

}  // namespace gblas::detail
