#pragma once

#include "gblas/routines/common/interface.hpp"
#include "gblas/views/sparse_view.hpp"

namespace gblas {
namespace detail {

void checked_sparse_diagonal(queue& q, const sparse_operand& a, const vector_operand& d);

}  // namespace detail

namespace sparse {

/// Writes A's min(rows, cols) diagonal elements to d, with 0 for those that are not stored. It trusts the
/// offsets.
template <in_sparse A, out_vector D>
  requires same_element<A, D>
void diagonal(queue& q, const A& a, D&& d) {
  detail::checked_sparse_diagonal(q, a.view().erased(), detail::operand(d.view()));
}

}  // namespace sparse
}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/sparse/diagonal.hpp"
#include "gblas/routines/common/checks.hpp"
#include "gblas/routines/sparse/arrays.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_sparse_diagonal(queue& q, const sparse_operand& a, const vector_operand& d) {
  queue_state& state = state_of(q);
  const call_checker check{"sparse::diagonal", state, a.values.format};
  check.fits(as_structured(matrix_operand{.shape = {a.rows(), a.cols()}}), "d", d,
             std::min(a.rows(), a.cols()));
  check_arrays(check, a, "d", check.output("d", d, access::write));
  with_fallback(state, kernel_family::sparse, a.values.format, [&] { copy_diagonal(state, a, d); });
}

}  // namespace gblas::detail
#endif
