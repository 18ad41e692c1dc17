#pragma once

#include <optional>

#include "gblas/routines/common/interface.hpp"
#include "gblas/runtime/sparse_owners.hpp"

// These trust the matrix's offsets and indices. sparse::check() is how to earn that trust.
namespace gblas {
namespace detail {

void checked_sparse_matvec(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                           const vector_operand& x, const coefficient_operand& beta, const vector_operand& y);

void checked_sparse_matmat(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                           const matrix_operand& b, const coefficient_operand& beta, const matrix_operand& c);

/// `allocate` makes the result once its number of entries is known.
void checked_to_csr(queue& q, const sparse_operand& a, callback<sparse_operand(int64_t)> allocate);

}  // namespace detail

namespace sparse {

/// y = alpha * A * x + beta * y. With beta == 0, y is not read. Throws invalid_argument if the shapes
/// disagree or y overlaps an input.
template <in_sparse A, in_vector X, out_vector Y>
  requires same_element<A, X, Y>
void multiply(queue& q, coefficient_for<Y> alpha, const A& a, const X& x, coefficient_for<Y> beta, Y&& y) {
  detail::checked_sparse_matvec(q, alpha.erased(q), a.view().erased(), detail::operand(x.view()),
                                beta.erased(q), detail::operand(y.view()));
}

/// C = alpha * A * B + beta * C, for dense B and C.
template <in_sparse A, in_matrix B, out_matrix C>
  requires same_element<A, B, C>
void multiply(queue& q, coefficient_for<C> alpha, const A& a, const B& b, coefficient_for<C> beta, C&& c) {
  detail::checked_sparse_matmat(q, alpha.erased(q), a.view().erased(), detail::operand(b.view()),
                                beta.erased(q), detail::operand(c.view()));
}

/// A as a general, sorted CSR matrix that counts from 0: duplicates are summed, and a stored triangle is
/// mirrored. It waits for the number of entries.
template <in_sparse A>
[[nodiscard]] auto to_csr(queue& q, const A& a) {
  using view = detail::view_t<const A>;
  const detail::sparse_operand from = a.view().erased();
  using result = csr_matrix<typename view::value_type, typename view::offset_type, typename view::index_type>;
  std::optional<result> made;
  detail::checked_to_csr(q, from, [&](std::int64_t entries) {
    return made.emplace(q, shape{from.rows(), from.cols(), entries}).view().erased();
  });
  return *std::move(made);
}

}  // namespace sparse
}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/sparse/product.hpp"
#include "gblas/routines/common/checks.hpp"
#include "gblas/routines/sparse/arrays.hpp"

namespace gblas::detail {

template <class Dense>
void checked_sparse_product(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                            const Dense& x, const coefficient_operand& beta, const Dense& y) {
  constexpr bool is_vector = std::same_as<Dense, vector_operand>;
  const call_checker check{"sparse::multiply", state_of(q), a.values.format};
  const matrix_operand size{.shape = {a.rows(), a.cols()}};
  if constexpr (is_vector) {
    check.fits(as_structured(size), "x", x, a.cols());
    check.fits(as_structured(size), "y", y, a.rows());
  } else {
    check.multiplies(size, x, y);
  }
  const std::string_view output = is_vector ? "y" : "C";
  const checked_t<Dense> result = check.output(output, y, access_for(beta));
  check.coefficient("alpha", alpha, output, result);
  check.coefficient("beta", beta, output, result);
  check_arrays(check, a, output, result);
  const checked_t<Dense> factor = check.input(is_vector ? "x" : "B", x, output, result);
  with_portable_fallback(state_of(q), kernel_family::sparse, a.values.format, [&] {
    sparse_product product{state_of(q), alpha, a, beta};
    if constexpr (is_vector) {
      product.on_vector(factor, result);
    } else {
      product.on_matrix(factor, result);
    }
  });
}

GBLAS_ENTRY void checked_sparse_matvec(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                                       const vector_operand& x, const coefficient_operand& beta,
                                       const vector_operand& y) {
  checked_sparse_product(q, alpha, a, x, beta, y);
}

GBLAS_ENTRY void checked_sparse_matmat(queue& q, const coefficient_operand& alpha, const sparse_operand& a,
                                       const matrix_operand& b, const coefficient_operand& beta,
                                       const matrix_operand& c) {
  checked_sparse_product(q, alpha, a, b, beta, c);
}

GBLAS_ENTRY void checked_to_csr(queue& q, const sparse_operand& a,
                                callback<sparse_operand(int64_t)> allocate) {
  queue_state& state = state_of(q);
  check_arrays({"sparse::to_csr", state, a.values.format}, a, "", checked_vector{});
  with_fallback(state, kernel_family::sparse, a.values.format, [&] {
    scratch_frame frame{state.sparse_scratch};
    sparse_conversion conversion{state, frame, a};
    conversion.write(allocate(conversion.count_entries()));
  });
}

}  // namespace gblas::detail
#endif
