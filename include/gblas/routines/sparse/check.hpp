#pragma once

#include "gblas/core/sparse_report.hpp"
#include "gblas/routines/common/interface.hpp"
#include "gblas/views/sparse_view.hpp"

// Bad data is a result. Each throws invalid_argument only for bad arguments: an array or a scratch buffer
// that is too short, or an output that overlaps an array.
namespace gblas {
namespace sparse {

struct check_options {
  /// A cl::Buffer, cl_mem or device_pointer of at least check_scratch_bytes(). Without one, the queue's own
  /// scratch is used.
  detail::memory scratch{};
};

}  // namespace sparse

namespace detail {

/// A report without a buffer is returned instead, which waits.
sparse::report checked_sparse_check(queue& q, const sparse_operand& a, const vector_operand* report,
                                    memory scratch);

int64_t sparse_check_bytes(const queue& q, const sparse_operand& a);

}  // namespace detail

namespace sparse {

/// The first fault of A, if it has one. It waits.
template <in_sparse A>
[[nodiscard]] report check(queue& q, const A& a, const check_options& options = {}) {
  return detail::checked_sparse_check(q, a.view().erased(), nullptr, options.scratch);
}

/// Leaves the report on the device, and does not wait.
template <in_sparse A>
void check(queue& q, const A& a, scalar_view<report> result, const check_options& options = {}) {
  const detail::vector_operand cell = detail::operand(result);
  detail::checked_sparse_check(q, a.view().erased(), &cell, options.scratch);
}

/// The scratch that check() needs for a matrix like A on this queue. It reads none of the arrays.
template <in_sparse A>
[[nodiscard]] std::int64_t check_scratch_bytes(const queue& q, const A& a) {
  return detail::sparse_check_bytes(q, a.view().erased());
}

}  // namespace sparse
}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/sparse/check.hpp"
#include "gblas/routines/common/checks.hpp"
#include "gblas/routines/sparse/arrays.hpp"

namespace gblas::detail {

GBLAS_ENTRY sparse::report checked_sparse_check(queue& q, const sparse_operand& a,
                                                const vector_operand* report, memory scratch) {
  queue_state& state = state_of(q);
  const call_checker check{"sparse::check", state, a.values.format};
  if (report == nullptr) check.outside_capture();
  const checked_vector result =
      report != nullptr ? check.output("the report", *report, access::write) : checked_vector{};
  check_arrays(check, a, "report", result);
  const int64_t given_bytes = scratch ? sparse_check{state, a}.scratch().bytes() : 0;
  if (scratch) {
    const vector_operand bytes{scratch, operand_format::raw(1), {given_bytes}};
    const checked_vector given = check.output("the scratch", bytes, access::read_write);
    check.require(given.place.is_aligned, "the scratch does not start on 16 bytes");
    check.apart("the scratch", given, "report", result);
    check_arrays(check, a, "scratch", given);
  }
  with_fallback(state, kernel_family::sparse, a.values.format, [&] {
    sparse_check work{state, a};
    // Smaller groups need more scratch than the caller was told.
    if (work.scratch().bytes() > given_bytes) scratch = work.scratch().reserve(state, state.sparse_scratch);
    work.enqueue(scratch, result);
  });
  sparse::report found;
  if (report == nullptr) state.stream.submit(read_command{scratch, &found, {sizeof found}});
  return found;
}

GBLAS_ENTRY int64_t sparse_check_bytes(const queue& q, const sparse_operand& a) {
  return sparse_check{state_of(q), a}.scratch().bytes();
}

}  // namespace gblas::detail
#endif
