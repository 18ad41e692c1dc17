#pragma once

#include <vector>

#include "gblas/drivers/solve/solve_vector.hpp"

namespace gblas::detail {

/// Appends every kernel that a solve for one vector can choose, but for those of the matvec family.
inline void add_vector_solve_kernels(queue_state& q, element_format format,
                                     std::vector<kernel_variant>& set) {
  for_each_shapes(q, kernel_family::solve, format, [&](const streaming_parameters& tuned) {
    set.push_back(vector_solver{format, tuned, q.facts, orders_groups(q.facts)}.variant);
  });
}

}  // namespace gblas::detail
