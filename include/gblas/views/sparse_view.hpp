#pragma once

#include <cstdint>
#include <limits>

#include "gblas/views/operand.hpp"

namespace gblas {
namespace sparse {

/// general, symmetric, hermitian or triangular. All but the first store one triangle.
using structure = detail::structure;

/// For CSR, CSC and COO.
struct shape {
  detail::integer rows = 0;
  detail::integer cols = 0;
  detail::integer nnz = 0;
  /// What offsets and indices count from: 0 or 1.
  detail::integer base = 0;
  sparse::structure structure = structure::general;
  uplo triangle = uplo::lower;
  /// Indices rise within each row, or each column of CSC. COO's rows rise too.
  bool sorted = true;
};

/// Entry s of row i is element s * rows + i of both arrays. An index of -1 is padding, whatever the base.
struct ell_shape {
  detail::integer rows = 0;
  detail::integer cols = 0;
  detail::integer width = 0;
  detail::integer base = 0;
  sparse::structure structure = structure::general;
  uplo triangle = uplo::lower;
  bool sorted = true;
};

/// CSR whose entries are dense blocks. The first three fields count blocks.
struct bsr_shape {
  detail::integer block_rows = 0;
  detail::integer block_cols = 0;
  detail::integer blocks = 0;
  detail::integer block_height = 1;
  detail::integer block_width = 1;
  layout block_layout = layout::col_major;
  detail::integer base = 0;
  sparse::structure structure = structure::general;
  uplo triangle = uplo::lower;
  bool sorted = true;
};

}  // namespace sparse

namespace detail {

struct sparse_analysis;

/// A sparse matrix without its types, described as it is stored. Sizes count blocks.
struct sparse_operand {
  sparse_format format = sparse_format::csr;
  int64_t lines = 0;
  int64_t others = 0;
  /// With ELL's padding.
  int64_t entries = 0;
  int64_t base = 0;
  detail::structure structure = structure::general;
  uplo triangle = uplo::lower;
  bool is_sorted = true;
  int64_t height = 1;
  int64_t width = 1;
  layout block_layout = layout::col_major;
  bool is_transposed = false;
  bool is_conjugated = false;
  /// COO's row indices take the place of the offsets, and ELL has none.
  vector_operand offsets{};
  vector_operand indices{};
  vector_operand values{};
  /// Of the plan that this is a view of, if any.
  const sparse_analysis* analysis = nullptr;

  [[nodiscard]] int64_t rows() const { return is_transposed ? others * width : lines * height; }
  [[nodiscard]] int64_t cols() const { return is_transposed ? lines * height : others * width; }
  [[nodiscard]] bool has_offsets() const {
    return format == sparse_format::csr || format == sparse_format::bsr;
  }
  /// Whether each row's entries can be found without a sort.
  [[nodiscard]] bool lies_by_rows() const {
    return !is_transposed && structure == structure::general && (format != sparse_format::coo || is_sorted);
  }
};

/// One of a sparse matrix's arrays: a contiguous vector, a whole buffer, or all from a pointer on.
template <class T>
struct sparse_array {
  sparse_array(const cl::Buffer& buffer) : sparse_array(buffer()) {}
  sparse_array(cl_mem buffer) : cells{buffer, operand_format::of<T>(), {.size = largest_integer}} {}
  sparse_array(device_pointer start) : sparse_array(memory{start}) {}
  template <std::same_as<memory> Storage>
  sparse_array(Storage start)
      : cells(on_line<vector_operand>({start, operand_format::of<T>(), {.size = largest_integer}})) {}

  template <class V>
    requires in_vector<V> && std::convertible_to<view_t<V>, vector_view<T>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it is constrained
  sparse_array(V&& array) : cells(operand(array.view())) {}

  vector_operand cells;
};

inline void check_sparse_sizes(std::string_view view, const sparse_operand& a) {
  if (a.lines < 0 || a.others < 0) fail(view, ": the size ", a.lines, "x", a.others, " is negative");
  if (a.entries < 0) fail(view, ": the number of entries is ", a.entries, " but must not be negative");
  constexpr int64_t most_in_block = 1 << 30;
  if (a.height < 1 || a.width < 1 || saturating_multiply(a.height, a.width) > most_in_block)
    fail(view, ": a block is ", a.height, "x", a.width, " but must have from 1 to ", most_in_block,
         " elements");
  if (a.base != 0 && a.base != 1) fail(view, ": the base is ", a.base, " but must be 0 or 1");
  if (a.structure < structure::general || a.structure > structure::triangular)
    fail(view, ": there is no structure number ", static_cast<int>(a.structure));
  if (a.triangle != uplo::lower && a.triangle != uplo::upper)
    fail(view, ": there is no uplo number ", static_cast<int>(a.triangle));
  const auto fits = [&](std::string_view what, int64_t largest, int64_t scale, const vector_operand& array) {
    const int64_t most =
        array.format.bytes == 4 ? std::numeric_limits<std::int32_t>::max() - a.base : largest_integer;
    if (largest > most || saturating_multiply(largest, scale) > most_elements)
      fail(view, ": the matrix has too many ", what, " for ", 8 * array.format.bytes, "-bit integers");
  };
  fits("rows or columns", a.others - 1, a.width, a.indices);
  fits("rows or columns", a.lines - 1, a.height,
       a.format == sparse_format::coo ? a.offsets : vector_operand{.format = operand_format::raw(8)});
  fits("entries", a.entries, a.height * a.width,
       a.has_offsets() ? a.offsets : vector_operand{.format = operand_format::raw(8)});
  if (a.structure != structure::general && a.structure != structure::triangular && a.rows() != a.cols())
    fail(view, ": a symmetric or Hermitian matrix must be square, but this one is ", a.rows(), "x", a.cols());
}

/// Checks the sizes, and cuts each array to what they need.
inline sparse_operand checked_sparse(std::string_view view, sparse_operand a) {
  check_sparse_sizes(view, a);
  const auto cut = [&](std::string_view name, vector_operand& array, int64_t needed) {
    if (array.size() < needed) fail(view, ": ", name, " has ", array.size(), " elements but needs ", needed);
    if (array.shape.stride != 1 && needed > 1)
      fail(view, ": ", name, " has a stride of ", +array.shape.stride, " but needs 1");
    array.shape.size = needed;
  };
  const bool may_lack_offsets = a.lines == 0 && a.entries == 0 && (!a.offsets.data || a.offsets.empty());
  if (a.has_offsets()) cut("offsets", a.offsets, may_lack_offsets ? 0 : a.lines + 1);
  if (a.format == sparse_format::coo) cut("rows", a.offsets, a.entries);
  cut("indices", a.indices, a.entries);
  cut("values", a.values, a.entries * a.height * a.width);
  a.is_conjugated = a.values.shape.conjugated;
  return a;
}

template <class Offset, class Index>
concept sparse_integers = one_of<Offset, std::int32_t, std::int64_t> &&
                          one_of<Index, std::int32_t, std::int64_t> && sizeof(Offset) >= sizeof(Index);

template <class T>
concept sparse_element = element<T> && !narrow_element<T>;

}  // namespace detail

namespace sparse {

/// A sparse matrix in its user's arrays, which it does not retain. Use the aliases below.
template <detail::sparse_element T, detail::sparse_format Format, class Offset, class Index>
  requires detail::sparse_integers<Offset, Index>
class basic_view {
  using enum detail::sparse_format;
  using offsets = detail::sparse_array<const Offset>;
  using indices = detail::sparse_array<const Index>;
  using values = detail::sparse_array<T>;

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using offset_type = Offset;
  using index_type = Index;

  /// COO's first array holds the rows.
  basic_view(const shape& size, offsets first, indices second, values third)
    requires(Format == csr || Format == csc || Format == coo)
      : erased_(make(size,
                     {.lines = Format == csc ? size.cols : size.rows,
                      .others = Format == csc ? size.rows : size.cols,
                      .entries = size.nnz,
                      .is_transposed = Format == csc},
                     first, second, third)) {}

  basic_view(const ell_shape& size, indices columns, values entries)
    requires(Format == ell)
      : erased_(make(
            size,
            {.lines = size.rows,
             .others = size.cols,
             .entries = size.width < 0 ? +size.width : detail::saturating_multiply(size.rows, size.width)},
            vector_view<const Offset>{detail::memory{}, {}}, columns, entries)) {}

  basic_view(const bsr_shape& size, offsets first, indices columns, values blocks)
    requires(Format == bsr)
      : erased_(make(size,
                     {.lines = size.block_rows,
                      .others = size.block_cols,
                      .entries = size.blocks,
                      .height = size.block_height,
                      .width = size.block_width,
                      .block_layout = size.block_layout},
                     first, columns, blocks)) {}

  template <std::same_as<value_type> Mutable>
    requires std::is_const_v<T>
  basic_view(const basic_view<Mutable, Format, Offset, Index>& other) : erased_(other.erased()) {}

  explicit basic_view(detail::sparse_operand erased) : erased_(std::move(erased)) {}

  [[nodiscard]] std::int64_t rows() const { return erased_.rows(); }
  [[nodiscard]] std::int64_t cols() const { return erased_.cols(); }
  /// The values that are stored, padding included.
  [[nodiscard]] std::int64_t nnz() const { return erased_.values.size(); }
  [[nodiscard]] basic_view view() const { return *this; }
  [[nodiscard]] const detail::sparse_operand& erased() const { return erased_; }

 private:
  template <class Shape>
  static detail::sparse_operand make(const Shape& size, detail::sparse_operand a, const offsets& first,
                                     const indices& second, const values& third) {
    constexpr std::array names{"csr_view", "coo_view", "ell_view", "bsr_view", "csc_view"};
    a.format = Format == csc ? csr : Format;
    a.base = size.base;
    a.structure = size.structure;
    a.triangle = size.triangle;
    a.is_sorted = size.sorted;
    a.offsets = first.cells;
    a.indices = second.cells;
    a.values = third.cells;
    a = detail::checked_sparse(names[static_cast<std::size_t>(Format)], a);
    if (Format == csc) a.triangle = a.triangle == uplo::lower ? uplo::upper : uplo::lower;
    return a;
  }

  detail::sparse_operand erased_;
};

template <class T, class Offset = std::int32_t, class Index = Offset>
using csr_view = basic_view<T, detail::sparse_format::csr, Offset, Index>;
template <class T, class Offset = std::int32_t, class Index = Offset>
using csc_view = basic_view<T, detail::sparse_format::csc, Offset, Index>;
template <class T, class Offset = std::int32_t, class Index = Offset>
using bsr_view = basic_view<T, detail::sparse_format::bsr, Offset, Index>;
template <class T, class Index = std::int32_t>
using coo_view = basic_view<T, detail::sparse_format::coo, Index, Index>;
template <class T, class Index = std::int32_t>
using ell_view = basic_view<T, detail::sparse_format::ell, Index, Index>;

/// A sparse view, owner or plan.
template <class A>
concept in_sparse = requires(const std::remove_cvref_t<A>& a) {
  { a.view().erased() } -> std::same_as<const detail::sparse_operand&>;
};

template <in_sparse A>
auto transposed(const A& a) {
  detail::sparse_operand turned = a.view().erased();
  turned.is_transposed = !turned.is_transposed;
  turned.analysis = nullptr;
  return detail::view_t<const A>{turned};
}

template <in_sparse A>
auto conjugated(const A& a) {
  detail::sparse_operand mirrored = a.view().erased();
  mirrored.is_conjugated = !mirrored.is_conjugated;
  return detail::view_t<const A>{mirrored};
}

template <in_sparse A>
auto adjoint(const A& a) {
  return conjugated(transposed(a));
}

}  // namespace sparse

using sparse::adjoint;
using sparse::conjugated;
using sparse::transposed;

}  // namespace gblas
