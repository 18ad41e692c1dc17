#pragma once

#include "gblas/drivers/sparse/analysis.hpp"
#include "gblas/drivers/sparse/convert.hpp"

namespace gblas::detail {

/// Neither a transposition nor a stated structure moves the diagonal, so only unsorted COO needs a sort.
inline void copy_diagonal(queue_state& q, sparse_operand a, const vector_operand& d) {
  if (d.empty()) return;
  const int group_size = sparse_shapes(q, a).sparse_group_size;
  scratch_frame frame{q.sparse_scratch};
  if (a.format == sparse_format::coo) {
    a = a.is_sorted || a.entries == 0 ? with_offsets(q, frame, a)
        : a.analysis != nullptr       ? with_own_values(q, frame, a)
                                      : sparse_conversion{q, frame, a}.temporary();
  }
  launch_sparse(q, diagonal_variant(a, group_size), a, ceil_div(d.size(), group_size), group_size, d.size(),
                as_int(a.is_sorted && a.has_offsets()), argument_lists{}.place(d), d.data);
}

}  // namespace gblas::detail
