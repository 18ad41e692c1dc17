#pragma once

#include <vector>

#include "gblas/drivers/sparse/variants.hpp"

// What a sparse::plan holds. analyser.hpp makes it.
namespace gblas::detail {

/// The tables of kernels/sparse/planned.hpp.
struct tile_tables {
  sparse_tile shape{1, 1};
  allocation words;
  int64_t count = 0;
  int64_t seams = 0;
  int64_t pieces = 0;
  int64_t seams_at = 0;
  int64_t bounds_at = 0;
};

/// The tables of kernels/sparse/solve.hpp.
struct triangle_tables {
  allocation words;
  solve_tables places;
  int64_t entries = 0;
  /// In the entries' order, if the plan caches them.
  allocation values;
  /// Empty if the matrix cannot be solved with.
  std::vector<u32> level_starts;
  int64_t first_missing = -1;
};

struct sparse_analysis {
  /// Each use passes the user's matrix as `a`. That says where the values are, and whether they are
  /// conjugated.
  [[nodiscard]] sparse_operand as_rows(const sparse_operand& a) const {
    sparse_operand csr = a;
    if (is_sorted_anew) {
      csr = {.lines = a.rows(),
             .others = a.cols(),
             .entries = entries,
             .is_sorted = false,
             .is_conjugated = a.is_conjugated,
             .indices = indices};
      csr.values = cached.get() ? vector_operand{cached.get(), a.values.format, {entries}} : a.values;
    }
    csr.format = sparse_format::csr;
    csr.analysis = nullptr;
    if (offsets.data) csr.offsets = offsets;
    return csr;
  }

  /// Null if as_rows() has its values in order.
  [[nodiscard]] memory sources_to_read() const { return cached.get() ? memory{} : sources.get(); }

  /// By which a queue tells whether it can use the plan.
  [[nodiscard]] vector_operand any_memory() const {
    const memory some = tiles.words.get() ? tiles.words.get() : offsets.data;
    return {some, operand_format::raw(4), {some ? 1 : 0}};
  }

  /// The matrix as CSR. One that lies by rows as CSR or COO keeps the user's indices and values, and CSR its
  /// offsets too.
  bool is_sorted_anew = false;
  int64_t entries = 0;
  vector_operand offsets;
  vector_operand indices;
  allocation offsets_memory;
  allocation indices_memory;
  allocation sources;
  allocation cached;
  u32 hermitian_values = 0;

  /// Otherwise a product with a vector reads the user's BSR or ELL.
  bool tiles_sorted_rows = true;
  tile_tables tiles;
  /// Unless this is null, that product takes the two passes of kernels/sparse/terms.hpp.
  allocation term_words;
  term_tables terms;
  triangle_tables triangle;
};

/// Only the values of `a` go to the kernel.
template <class... Own>
void launch_on_values(queue_state& q, const kernel<sparse_key>& source, const sparse_operand& a,
                      int64_t groups, int group_size, const Own&... own) {
  launch_sparse(q, source.with(only_values(a.values.format, group_size)),
                {.is_conjugated = a.is_conjugated, .values = a.values}, groups, group_size, own...);
}

inline void gather_values(queue_state& q, const sparse_operand& a, memory sources, int64_t sources_at,
                          int64_t count, u32 hermitian_values, memory to) {
  const int group_size = sparse_shapes(q, a).sparse_group_size;
  launch_on_values(q, kernels::sparse_gather_kernel, a, ceil_div(count, group_size), group_size, sources,
                   sources_at, count, hermitian_values, to);
}

/// Copies the values that the plan caches.
inline void refresh_cache(queue_state& q, const sparse_operand& a, const sparse_analysis& plan) {
  if (plan.cached.get())
    gather_values(q, a, plan.sources.get(), 0, plan.entries, plan.hermitian_values, plan.cached.get());
  const triangle_tables& triangle = plan.triangle;
  if (triangle.values.get())
    gather_values(q, a, triangle.words.get(), triangle.places.sources_at, triangle.entries, 0,
                  triangle.values.get());
}

/// A planned matrix as plain CSR. Values that are not yet in order are copied to the frame.
inline sparse_operand with_own_values(queue_state& q, scratch_frame& frame, const sparse_operand& a) {
  const sparse_analysis& plan = *a.analysis;
  sparse_operand csr = plan.as_rows(a);
  if (!plan.sources_to_read()) return csr;
  array_places scratch;
  scratch.add(csr.entries, a.values.format.bytes);
  csr.values = {scratch.reserve(q, frame), a.values.format, {csr.entries}};
  gather_values(q, a, plan.sources.get(), 0, csr.entries, plan.hermitian_values, csr.values.data);
  return csr;
}

}  // namespace gblas::detail
