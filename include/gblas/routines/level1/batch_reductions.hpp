#pragma once

// The reductions of a batch of vectors, such as columns(A) or rows(A), into a vector with an element for each
// item. In a dot product, all items share a factor that is one vector. Each throws invalid_argument if the
// sizes or counts disagree, or if the results overlap an input.

#include "gblas/routines/level1/searches.hpp"

namespace gblas {

/// As result_scalar.
template <class R, class Result, class X>
concept result_vector = out_vector<R> && (std::same_as<detail::value_t<R>, Result> ||
                                          (narrow_element<detail::value_t<X>> && same_element<R, X>));

/// As index_scalar.
template <class R>
concept index_vector = out_vector<R> && detail::one_of<detail::value_t<R>, std::uint32_t, std::int64_t>;

template <class X, class Y>
concept batch_factors = in_vectors<X> && in_vectors<Y> && (in_batch<X> || in_batch<Y>) && same_element<X, Y>;

namespace detail {

void checked_reduce_batch(std::string_view routine, queue& q, reduction operation, const vector_operand& x,
                          const vector_operand* y, const vector_operand& results);

template <class X, class R>
void reduce_items(std::string_view routine, queue& q, reduction operation, const X& x, R& results) {
  checked_reduce_batch(routine, q, operation, operand(x.view()), nullptr, operand(results.view()));
}

template <class X, class Y, class R>
void dot_items(std::string_view routine, queue& q, const X& x, const Y& y, R& results) {
  const vector_operand right = operand(y.view());
  checked_reduce_batch(routine, q, reduction::dot, operand(x.view()), &right, operand(results.view()));
}

}  // namespace detail

template <in_vectors X, in_vectors Y, result_vector<detail::sum_t<X>, X> R>
  requires batch_factors<X, Y> && real_element<detail::value_t<X>>
void dot(queue& q, const X& x, const Y& y, R&& results) {
  detail::dot_items("dot", q, x, y, results);
}

template <in_vectors X, in_vectors Y, result_vector<detail::sum_t<X>, X> R>
  requires batch_factors<X, Y>
void dotu(queue& q, const X& x, const Y& y, R&& results) {
  detail::dot_items("dotu", q, x, y, results);
}

template <in_vectors X, in_vectors Y, result_vector<detail::sum_t<X>, X> R>
  requires batch_factors<X, Y>
void dotc(queue& q, const X& x, const Y& y, R&& results) {
  detail::dot_items("dotc", q, conjugated(x.view()), y, results);
}

template <in_vector_batch X, result_vector<detail::norm_t<X>, X> R>
void nrm2(queue& q, const X& x, R&& results) {
  detail::reduce_items("nrm2", q, detail::reduction::norm, x, results);
}

template <in_vector_batch X, result_vector<detail::norm_t<X>, X> R>
void asum(queue& q, const X& x, R&& results) {
  detail::reduce_items("asum", q, detail::reduction::absolute_sum, x, results);
}

template <in_vector_batch X, result_vector<detail::sum_t<X>, X> R>
void sum(queue& q, const X& x, R&& results) {
  detail::reduce_items("sum", q, detail::reduction::sum, x, results);
}

template <in_vector_batch X, index_vector R>
  requires element<detail::value_t<X>>
void iamax(queue& q, const X& x, R&& results) {
  detail::reduce_items("iamax", q, detail::reduction::largest_magnitude, x, results);
}

template <in_vector_batch X, index_vector R>
  requires element<detail::value_t<X>>
void iamin(queue& q, const X& x, R&& results) {
  detail::reduce_items("iamin", q, detail::reduction::smallest_magnitude, x, results);
}

template <in_vector_batch X, index_vector R>
  requires real_element<detail::value_t<X>>
void imax(queue& q, const X& x, R&& results) {
  detail::reduce_items("imax", q, detail::reduction::largest, x, results);
}

template <in_vector_batch X, index_vector R>
  requires real_element<detail::value_t<X>>
void imin(queue& q, const X& x, R&& results) {
  detail::reduce_items("imin", q, detail::reduction::smallest, x, results);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/reduce/lines.hpp"

namespace gblas::detail {

GBLAS_ENTRY void checked_reduce_batch(std::string_view routine, queue& q, reduction operation,
                                      const vector_operand& x, const vector_operand* y,
                                      const vector_operand& results) {
  const call_checker check{routine, state_of(q), x.format};
  const bool y_leads = y != nullptr && x.batch.count() == 1 && y->batch.count() != 1;
  const batch_layout& items = y_leads ? y->batch : x.batch;
  if (y != nullptr) {
    check.same_size("x", x, "y", *y);
    check.same_count(y_leads ? "x" : "y", y_leads ? x.batch : y->batch, y_leads ? "y" : "x", items);
  }
  check.require(results.size() == items.count(), y_leads ? "y" : "x", " has ", items.count(),
                " items but the result has ", results.size(), " elements");
  check.require(!results.shape.conjugated, "the result is a conjugated view");
  check_index_width(check, operation, x, results);
  const checked_vector cells = check.output("result", results, access::write);
  const checked_vector checked_x = check.input("x", x, "result", cells);
  const checked_vector checked_y = y != nullptr ? check.input("y", *y, "result", cells) : checked_vector{};
  reduce_batch(state_of(q), operation, checked_x, y != nullptr ? &checked_y : nullptr, cells, items.count());
}

}  // namespace gblas::detail
#endif
