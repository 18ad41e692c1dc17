#pragma once

#include <ranges>
#include <vector>

#include "gblas/routines/level3/gemm.hpp"

namespace gblas {
namespace detail {

template <class List>
using listed_t = std::remove_reference_t<std::ranges::range_reference_t<List&>>;

}  // namespace detail

/// A range of matrices or of their views, such as a std::vector.
template <class List>
concept in_matrix_list = std::ranges::input_range<List&> && in_matrix<detail::listed_t<List>>;
template <class List>
concept out_matrix_list = in_matrix_list<List> && detail::writable<detail::listed_t<List>>;

namespace detail {

template <class Factors>
struct factor_of {
  using type = Factors;
};
template <in_matrix_list Factors>
struct factor_of<Factors> {
  using type = listed_t<Factors>;
};

template <class Factors>
std::vector<matrix_operand> operands_of(Factors&& given) {
  std::vector<matrix_operand> all;
  if constexpr (in_matrix<Factors>) {
    all.push_back(operand(given.view()));
  } else {
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): a range need not know its size
    for (auto&& one : given) all.push_back(operand(one.view()));
  }
  return all;
}

using operand_list = std::span<const matrix_operand>;

void checked_gemm_list(queue& q, const coefficient_operand& alpha, operand_list a, operand_list b,
                       const coefficient_operand& beta, operand_list c, const bias_operand& bias,
                       activation function, math_option mode, const formula_operands* epilogue);

}  // namespace detail

/// C[i] = alpha * A[i] * B[i] + beta * C[i], for products of any sizes. All share a factor that is one
/// matrix, a coefficient that is not per_item(), and the options. Throws invalid_argument if shapes or counts
/// disagree, or if any C overlaps another operand.
template <class A, class B, out_matrix_list C>
  requires(in_matrix<A> || in_matrix_list<A>) && (in_matrix<B> || in_matrix_list<B>) &&
          product_elements<typename detail::factor_of<A>::type, typename detail::factor_of<B>::type,
                           detail::listed_t<C>>
void gemm(queue& q, batch_coefficient_for<detail::listed_t<C>> alpha, A&& a, B&& b,
          batch_coefficient_for<detail::listed_t<C>> beta, C&& c,
          const gemm_options_for<detail::listed_t<C>>& options = {}) {
  detail::checked_gemm_list(q, alpha.erased(q), detail::operands_of(a), detail::operands_of(b),
                            beta.erased(q), detail::operands_of(c), options.bias.erased(), options.activation,
                            options.math, options.epilogue.erased());
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/gemm/listed_products.hpp"
#include "gblas/routines/common/list_overlap.hpp"

namespace gblas::detail {

inline void check_apart(const call_checker& check, const std::vector<numbered_product>& products) {
  const auto tree_of = [&](checked_matrix numbered_product::* operand) {
    matrix_tree tree;
    for (const numbered_product& one : products) tree.add(one.item, one.*operand);
    tree.seal();
    return tree;
  };
  const matrix_tree outputs = tree_of(&numbered_product::c);
  number_pair found = outputs.overlap_within();
  check.require(!found, "the outputs C[", found.first, "] and C[", found.second, "] overlap");
  found = outputs.overlap_with(tree_of(&numbered_product::a));
  check.require(!found, "the output C[", found.first, "] overlaps A[", found.second, "]");
  found = outputs.overlap_with(tree_of(&numbered_product::b));
  check.require(!found, "the output C[", found.first, "] overlaps B[", found.second, "]");
}

GBLAS_ENTRY void checked_gemm_list(queue& q, const coefficient_operand& alpha, operand_list a, operand_list b,
                                   const coefficient_operand& beta, operand_list c, const bias_operand& bias,
                                   activation function, math_option mode, const formula_operands* epilogue) {
  const call_checker check{"gemm", state_of(q), c.empty() ? element_format::f32 : c[0].format.element};
  const batch_layout all{batch_shape{c.size(), 0}};
  check.same_count("A", batch_layout{batch_shape{a.size(), 0}}, "C", all);
  check.same_count("B", batch_layout{batch_shape{b.size(), 0}}, "C", all);
  for (int number = 0; epilogue != nullptr && number < epilogue->count; ++number) {
    check.require(epilogue->inputs[number].is != formula_operand::kind::matrix, "in", number,
                  " is a matrix, which the formula of a list cannot take");
  }
  gemm_call shared{alpha, {}, {}, beta, {}, bias, function, mode};
  formula_call checked_epilogue;
  std::vector<numbered_product> products;
  products.reserve(c.size());
  for (std::size_t item = 0; item < c.size(); ++item) try {
      const matrix_operand& left = a[a.size() > 1 ? item : 0];
      const matrix_operand& right = b[b.size() > 1 ? item : 0];
      check.multiplies(left, right, c[item]);
      products.push_back({static_cast<int64_t>(item), check.usable("A", left, access::read),
                          check.usable("B", right, access::read),
                          check.output("C", c[item], access_for(beta))});
      // What all share is checked as for a batch in this one's place.
      shared.c = products.back().c;
      shared.c.batch = all;
      check.coefficient("alpha", alpha, "C", shared.c);
      check.coefficient("beta", beta, "C", shared.c);
      check_options(check, shared);
      if (epilogue != nullptr)
        checked_epilogue = check_formula(check, *epilogue, sum_format_of(c[0].format), "C", shared.c);
    } catch (const invalid_argument& fault) {
      fail(fault.what(), ", in product ", item, " of the list");
    }
  check_apart(check, products);
  if (checked_epilogue.code != nullptr) {
    require_compiles(state_of(q), checked_epilogue);
    shared.set_formula(checked_epilogue);
  }
  product_list{state_of(q), std::move(shared)}.run(std::move(products));
}

}  // namespace gblas::detail
#endif
