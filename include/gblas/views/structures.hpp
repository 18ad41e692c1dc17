#pragma once

#include <optional>
#include <string_view>

#include "gblas/views/structured_view.hpp"

// Views that read a matrix's or a vector's cells as a structured matrix. Nothing is copied.

namespace gblas {

/// A matrix with `lower` diagonals below the main one and `upper` above it. The storage gives `cols` if it is
/// column-major, and `rows` if it is row-major. Without the other, the matrix is square.
struct band_shape {
  std::optional<detail::integer> rows{};
  std::optional<detail::integer> cols{};
  detail::integer lower = 0;
  detail::integer upper = 0;
};

namespace detail {

template <class Operand>
using element_t = typename view_t<Operand>::element_type;

inline structured_shape triangle_shape(std::string_view maker, const matrix_shape& whole, int64_t width,
                                       uplo triangle, diag diagonal) {
  if (triangle != uplo::upper && triangle != uplo::lower)
    fail(maker, ": there is no uplo number ", static_cast<int>(triangle));
  if (diagonal != diag::non_unit && diagonal != diag::unit)
    fail(maker, ": there is no diag number ", static_cast<int>(diagonal));
  if (whole.rows != whole.cols)
    fail(maker, ": the matrix is ", +whole.rows, "x", +whole.cols, " but must be square");
  return {.whole = whole,
          .lower = triangle == uplo::lower ? width : 0,
          .upper = triangle == uplo::upper ? width : 0,
          .triangle = triangle,
          .diagonal = diagonal};
}

inline matrix_shape matrix_in_band(std::string_view maker, const matrix_shape& cells,
                                   const band_shape& band) {
  const bool is_col_major = cells.layout == layout::col_major;
  matrix_shape whole = cells;
  whole.rows = band.rows.value_or(line_count(cells));
  whole.cols = band.cols.value_or(line_count(cells));
  if (whole.rows < 0 || whole.cols < 0)
    fail(maker, ": the size ", +whole.rows, "x", +whole.cols, " is negative");
  if (band.lower < 0 || band.upper < 0)
    fail(maker, ": the number of diagonals is ", std::min<int64_t>(band.lower, band.upper),
         " but must not be negative");
  const int64_t diagonals = saturating_add(saturating_add(band.lower, band.upper), 1);
  if (is_saturated(diagonals)) fail(maker, ": the band is so wide that its diagonals overflow 64 bits");
  if (diagonals > line_length(cells)) {
    fail(maker, ": the band has ", diagonals, " diagonals but its storage has only ", line_length(cells),
         is_col_major ? " rows" : " columns");
  }
  if (line_count(whole) != line_count(cells)) {
    fail(maker, ": the matrix has ", line_count(whole), is_col_major ? " columns" : " rows",
         " but its storage has ", line_count(cells));
  }
  return whole;
}

template <class View>
structured_shape full_triangle(std::string_view maker, const View& a, uplo triangle,
                               diag diagonal = diag::non_unit) {
  return triangle_shape(maker, a.shape(), a.rows(), triangle, diagonal);
}

inline structured_shape banded_triangle(std::string_view maker, const matrix_shape& cells, int64_t width,
                                        uplo triangle, diag diagonal = diag::non_unit) {
  return triangle_shape(maker, matrix_in_band(maker, cells, {.lower = width}), width, triangle, diagonal);
}

inline structured_shape packed_triangle(std::string_view maker, const vector_shape& cells, int64_t n,
                                        uplo triangle, layout order, diag diagonal = diag::non_unit) {
  if (n < 0) fail(maker, ": the size is ", n, " but must not be negative");
  if (cells.stride != 1 && n > 1)
    fail(maker, ": the storage has a stride of ", +cells.stride, " but needs 1");
  if (is_saturated(packed_size(n)))
    fail(maker, ": the elements of a ", n, "x", n, " triangle overflow 64 bits");
  if (cells.size < packed_size(n))
    fail(maker, ": a ", n, "x", n, " triangle needs ", packed_size(n), " elements but its storage has ",
         +cells.size);
  return triangle_shape(maker, {n, n, 0, cells.offset, order, cells.conjugated}, n, triangle, diagonal);
}

}  // namespace detail

template <in_matrix M>
symmetric_view<detail::element_t<M>> symmetric(M&& a, uplo triangle) {
  return {detail::data_of(a.view()), detail::full_triangle("symmetric", a.view(), triangle)};
}

/// The imaginary parts on the diagonal are taken as 0.
template <in_matrix M>
hermitian_view<detail::element_t<M>> hermitian(M&& a, uplo triangle) {
  return {detail::data_of(a.view()), detail::full_triangle("hermitian", a.view(), triangle)};
}

template <in_matrix M>
triangular_view<detail::element_t<M>> triangular(M&& a, uplo triangle, diag diagonal = diag::non_unit) {
  return {detail::data_of(a.view()), detail::full_triangle("triangular", a.view(), triangle, diagonal)};
}

/// Element (i, j) is cells(upper + i - j, j) if `cells` is column-major, else cells(i, lower + j - i).
template <in_matrix M>
banded_view<detail::element_t<M>> banded(M&& cells, const band_shape& band) {
  return {detail::data_of(cells.view()),
          {detail::matrix_in_band("banded", cells.view().shape(), band), band.lower, band.upper}};
}

// These store `width` diagonals beside the main one, as banded() does.

template <in_matrix M>
banded_symmetric_view<detail::element_t<M>> banded_symmetric(M&& cells, detail::integer width,
                                                             uplo triangle) {
  return {detail::data_of(cells.view()),
          detail::banded_triangle("banded_symmetric", cells.view().shape(), width, triangle)};
}

template <in_matrix M>
banded_hermitian_view<detail::element_t<M>> banded_hermitian(M&& cells, detail::integer width,
                                                             uplo triangle) {
  return {detail::data_of(cells.view()),
          detail::banded_triangle("banded_hermitian", cells.view().shape(), width, triangle)};
}

template <in_matrix M>
banded_triangular_view<detail::element_t<M>> banded_triangular(M&& cells, detail::integer width,
                                                               uplo triangle,
                                                               diag diagonal = diag::non_unit) {
  return {detail::data_of(cells.view()),
          detail::banded_triangle("banded_triangular", cells.view().shape(), width, triangle, diagonal)};
}

// These store the columns of an n x n triangle one after another, or its rows if `order` is row-major.

template <in_vector V>
packed_symmetric_view<detail::element_t<V>> packed_symmetric(V&& cells, detail::integer n, uplo triangle,
                                                             layout order = layout::col_major) {
  return {detail::data_of(cells.view()),
          detail::packed_triangle("packed_symmetric", cells.view().shape(), n, triangle, order)};
}

template <in_vector V>
packed_hermitian_view<detail::element_t<V>> packed_hermitian(V&& cells, detail::integer n, uplo triangle,
                                                             layout order = layout::col_major) {
  return {detail::data_of(cells.view()),
          detail::packed_triangle("packed_hermitian", cells.view().shape(), n, triangle, order)};
}

template <in_vector V>
packed_triangular_view<detail::element_t<V>> packed_triangular(V&& cells, detail::integer n, uplo triangle,
                                                               diag diagonal = diag::non_unit,
                                                               layout order = layout::col_major) {
  return {detail::data_of(cells.view()),
          detail::packed_triangle("packed_triangular", cells.view().shape(), n, triangle, order, diagonal)};
}

}  // namespace gblas
