#pragma once

#include <array>
#include <string_view>

#include "gblas/views/structured_view.hpp"

namespace bench {

using gblas::detail::packing;
using gblas::detail::structure;

/// Routines of one family take the same operands. A vector is a matrix of one column.
enum class family {
  /// Y from X, and for `had` from A too.
  map,
  /// A result from X and Y.
  reduction,
  /// On the results' array alone.
  scalars,
  /// Y = A * X.
  product,
  /// Y = A * Y.
  product_in_place,
  /// Y = inverse(A) * Y.
  solve,
  /// Y = alpha * A.
  copy,
  /// A = inverse(A).
  inverse,
  /// A gets X * X^T, X * Y^T, or that and its mirror image.
  square_update,
  outer_update,
  mirrored_update
};

enum class elements { any, real, complex, floats };

struct routine {
  std::string_view name;
  int level;
  bench::family family;
  bench::elements elements = elements::any;
  bench::structure structure = structure::general;
  bench::packing packing = packing::full;

  [[nodiscard]] bool takes(gblas::detail::element_format type) const {
    if (elements == elements::any) return true;
    if (elements == elements::floats) return type == gblas::detail::element_format::f32;
    return facts_of(type).is_complex == (elements == elements::complex);
  }
};

/// All but gemm, the convolutions and the sparse routines, which have cases of their own.
inline constexpr auto routines = [] {
  using enum family;
  constexpr elements any = elements::any, real = elements::real, complex = elements::complex;
  constexpr structure general = structure::general, symmetric = structure::symmetric,
                      hermitian = structure::hermitian, triangular = structure::triangular;
  constexpr packing banded = packing::banded, packed = packing::packed;
  return std::to_array<routine>({
      {"copy", 1, map},
      {"swap", 1, map},
      {"fill", 1, map},
      {"scal", 1, map},
      {"axpy", 1, map},
      {"axpby", 1, map},
      {"had", 1, map},
      {"rot", 1, map},
      {"rotm", 1, map, real},
      {"rotg", 1, scalars},
      {"rotmg", 1, scalars, real},
      {"dot", 1, reduction, real},
      {"dotu", 1, reduction, complex},
      {"dotc", 1, reduction, complex},
      {"dsdot", 1, reduction, elements::floats},
      {"sdsdot", 1, reduction, elements::floats},
      {"nrm2", 1, reduction},
      {"asum", 1, reduction},
      {"sum", 1, reduction},
      {"iamax", 1, reduction},
      {"iamin", 1, reduction},
      {"imax", 1, reduction, real},
      {"imin", 1, reduction, real},
      {"gemv", 2, product},
      {"gbmv", 2, product, any, general, banded},
      {"symv", 2, product, any, symmetric},
      {"sbmv", 2, product, real, symmetric, banded},
      {"spmv", 2, product, real, symmetric, packed},
      {"hemv", 2, product, complex, hermitian},
      {"hbmv", 2, product, complex, hermitian, banded},
      {"hpmv", 2, product, complex, hermitian, packed},
      {"trmv", 2, product_in_place, any, triangular},
      {"tbmv", 2, product_in_place, any, triangular, banded},
      {"tpmv", 2, product_in_place, any, triangular, packed},
      {"trsv", 2, solve, any, triangular},
      {"tbsv", 2, solve, any, triangular, banded},
      {"tpsv", 2, solve, any, triangular, packed},
      {"ger", 2, outer_update, real},
      {"geru", 2, outer_update, complex},
      {"gerc", 2, outer_update, complex},
      {"syr", 2, square_update, any, symmetric},
      {"spr", 2, square_update, real, symmetric, packed},
      {"syr2", 2, mirrored_update, any, symmetric},
      {"spr2", 2, mirrored_update, real, symmetric, packed},
      {"her", 2, square_update, complex, hermitian},
      {"hpr", 2, square_update, complex, hermitian, packed},
      {"her2", 2, mirrored_update, complex, hermitian},
      {"hpr2", 2, mirrored_update, complex, hermitian, packed},
      {"symm", 3, product, any, symmetric},
      {"hemm", 3, product, complex, hermitian},
      {"syrk", 3, square_update, any, symmetric},
      {"herk", 3, square_update, complex, hermitian},
      {"syr2k", 3, mirrored_update, any, symmetric},
      {"her2k", 3, mirrored_update, complex, hermitian},
      {"gemmt", 3, outer_update, any, symmetric},
      {"trmm", 3, product_in_place, any, triangular},
      {"trsm", 3, solve, any, triangular},
      {"trtri", 3, inverse, any, triangular},
      {"omatcopy", 3, copy},
  });
}();

}  // namespace bench
