#pragma once

#include <memory>
#include <tuple>

#include "gblas/core/lifetime.hpp"
#include "gblas/routines/common/interface.hpp"
#include "gblas/runtime/sparse_owners.hpp"

namespace gblas {
namespace sparse {

struct plan_options {
  /// Lets the plan keep a copy of the values in its own order, which is faster to read. Then update() must
  /// follow each change of them.
  bool caches_values = false;
};

}  // namespace sparse

namespace detail {

template <class A, class T, class Offset, class Index>
concept sparse_of =
    std::same_as<value_t<A>, T> && std::same_as<typename view_t<const A>::offset_type, Offset> &&
    std::same_as<typename view_t<const A>::index_type, Index>;

std::shared_ptr<const sparse_analysis> checked_sparse_analysis(queue& q, const sparse_operand& a,
                                                               const sparse::plan_options& options);

/// `a` takes the place of `planned`.
void checked_sparse_update(queue& q, const sparse_operand& planned, const sparse_operand& a);

}  // namespace detail

namespace sparse {

/// A view of a matrix, and an analysis of its pattern. It goes wherever the view goes, and like the view it
/// does not retain the arrays. Their values may change; their offsets and indices may not.
template <detail::sparse_element T, class Offset = std::int32_t, class Index = Offset>
class plan {
 public:
  using value_type = T;
  /// Of whatever format the matrix has.
  using view_type = csr_view<const T, Offset, Index>;

  /// It waits. It trusts the indices, as multiply() does.
  template <in_sparse A>
    requires detail::sparse_of<A, T, Offset, Index>
  plan(queue& q, const A& a, const plan_options& options = {})
      : matrix_(a.view().erased()), analysis_(detail::checked_sparse_analysis(q, matrix_, options)) {}

  /// For an owner that is about to die, as in temporary_owners.hpp.
  template <detail::sparse_format Format>
  plan(queue& q, basic_matrix<T, Format, Offset, Index>&& a GBLAS_LIFETIMEBOUND,
       const plan_options& options = {})
      : plan(q, a.view(), options) {}

  plan(const plan&) = delete;
  plan& operator=(const plan&) = delete;
  plan(plan&&) noexcept = default;
  plan& operator=(plan&&) noexcept = default;
  ~plan() = default;

  [[nodiscard]] std::int64_t rows() const { return matrix_.rows(); }
  [[nodiscard]] std::int64_t cols() const { return matrix_.cols(); }
  [[nodiscard]] std::int64_t nnz() const { return matrix_.values.size(); }

  /// It brings the analysis along, also when it is conjugated, but not when it is transposed.
  [[nodiscard]] view_type view() const GBLAS_LIFETIMEBOUND {
    detail::sparse_operand planned = matrix_;
    planned.analysis = analysis_.get();
    return view_type{planned};
  }
  operator view_type() const GBLAS_LIFETIMEBOUND { return view(); }

  /// Takes new values from A, which has the plan's pattern and is its matrix from now on. It does not wait.
  template <in_sparse A>
    requires detail::sparse_of<A, T, Offset, Index>
  void update(queue& q, const A& a) {
    const detail::sparse_operand next = a.view().erased();
    detail::checked_sparse_update(q, view().erased(), next);
    matrix_ = next;
  }

 private:
  detail::sparse_operand matrix_;
  std::shared_ptr<const detail::sparse_analysis> analysis_;
};

template <in_sparse A>
plan(queue&, const A&, const plan_options& = {})
    -> plan<detail::value_t<A>, typename detail::view_t<const A>::offset_type,
            typename detail::view_t<const A>::index_type>;

}  // namespace sparse
}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/sparse/analyser.hpp"
#include "gblas/routines/common/checks.hpp"
#include "gblas/routines/sparse/arrays.hpp"

namespace gblas::detail {

GBLAS_ENTRY std::shared_ptr<const sparse_analysis> checked_sparse_analysis(
    queue& q, const sparse_operand& a, const sparse::plan_options& options) {
  queue_state& state = state_of(q);
  const call_checker check{"sparse::plan", state, a.values.format};
  check.outside_capture();
  check_arrays(check, a, "", checked_vector{});
  // The host holds a few words for each row.
  if (saturating_multiply(a.rows(), 4) > state.facts.max_buffer_bytes)
    fail<unsupported>("sparse::plan: ", a.rows(), " rows are more than a buffer of ", state.facts.name,
                      " holds");
  const auto made = std::make_shared<sparse_analysis>();
  with_fallback(state, kernel_family::sparse, a.values.format,
                [&] { sparse_analyser{state, a, options.caches_values, *made}.run(); });
  return made;
}

GBLAS_ENTRY void checked_sparse_update(queue& q, const sparse_operand& planned, const sparse_operand& a) {
  queue_state& state = state_of(q);
  const call_checker check{"sparse::plan::update", state, a.values.format};
  check.require(planned.analysis != nullptr, "the plan has been moved from");
  const auto size_of = [](const sparse_operand& m) {
    return std::tuple{m.rows(), m.cols(), m.values.size()};
  };
  check.require(size_of(a) == size_of(planned), "A is ", a.rows(), "x", a.cols(), " with ", a.values.size(),
                " values but the plan is ", planned.rows(), "x", planned.cols(), " with ",
                planned.values.size());
  const auto storage_of = [](const sparse_operand& m) {
    return std::tuple{m.format,    m.is_transposed, m.base,  m.structure,   m.triangle,
                      m.is_sorted, m.height,        m.width, m.block_layout};
  };
  check.require(storage_of(a) == storage_of(planned),
                "A differs from the plan's matrix in its format, transposition or a field of its shape");
  sparse_operand next = a;
  next.analysis = planned.analysis;
  check_arrays(check, next, "", checked_vector{});
  with_fallback(state, kernel_family::sparse, a.values.format,
                [&] { refresh_cache(state, next, *next.analysis); });
}

}  // namespace gblas::detail
#endif
