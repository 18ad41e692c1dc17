#pragma once

#include "gblas/drivers/sparse/check.hpp"
#include "gblas/routines/sparse/arrays.hpp"

// Bad data is a result. Each throws invalid_argument only for bad arguments: an array or a scratch buffer
// that is too short, or an output that overlaps an array.
namespace gblas {
namespace sparse {

struct check_options {
  /// A cl::Buffer or a cl_mem of at least check_scratch_bytes(). Without one, the queue's own scratch is
  /// used.
  detail::buffer_handle scratch = cl_mem{};
};

}  // namespace sparse

namespace detail {

/// A report without a buffer is returned instead, which waits.
inline sparse::report checked_sparse_check(queue& q, const sparse_operand& a, const vector_operand* report,
                                           cl_mem scratch) {
  queue_state& state = state_of(q);
  const call_checker check{"sparse::check", state, a.kind};
  const checked_vector result =
      report != nullptr ? check.output("the report", *report, access::write) : checked_vector{};
  check_arrays(check, a, "report", result);
  if (scratch != nullptr) {
    const vector_operand bytes{scratch, 1, {sparse_check{state, a}.scratch().bytes()}};
    const checked_vector given = check.output("the scratch", bytes, access::read_write);
    check.require(given.place.is_aligned, "the scratch does not start on 16 bytes");
    check.apart("the scratch", given, "report", result);
    check_arrays(check, a, "scratch", given);
  }
  const bool has_scratch = scratch != nullptr;
  with_fallback(state, kernel_family::sparse, a.kind, [&] {
    sparse_check work{state, a};
    // Smaller groups need more scratch than the caller was told.
    const bool fits = has_scratch && work.scratch().bytes() <= static_cast<int64_t>(query<std::size_t>(
                                                                   clGetMemObjectInfo, scratch, CL_MEM_SIZE));
    if (!fits) scratch = work.scratch().reserve(state, state.sparse_scratch);
    work.enqueue(scratch, result);
  });
  sparse::report found;
  if (report == nullptr)
    state.stream.enqueue("clEnqueueReadBuffer", clEnqueueReadBuffer, scratch, cl_bool{CL_TRUE},
                         std::size_t{0}, sizeof found, &found);
  return found;
}

}  // namespace detail

namespace sparse {

/// The first fault of A, if it has one. It waits.
template <in_sparse A>
[[nodiscard]] report check(queue& q, const A& a, const check_options& options = {}) {
  return detail::checked_sparse_check(q, a.view().erased(), nullptr, options.scratch.get());
}

/// Leaves the report on the device, and does not wait.
template <in_sparse A>
void check(queue& q, const A& a, scalar_view<report> result, const check_options& options = {}) {
  const detail::vector_operand cell = detail::operand(result);
  detail::checked_sparse_check(q, a.view().erased(), &cell, options.scratch.get());
}

/// The scratch that check() needs for a matrix like A on this queue. It reads none of the arrays.
template <in_sparse A>
[[nodiscard]] std::int64_t check_scratch_bytes(const queue& q, const A& a) {
  return detail::sparse_check{detail::state_of(q), a.view().erased()}.scratch().bytes();
}

}  // namespace sparse
}  // namespace gblas
