#pragma once

#include "gblas/kernels/sparse/product.hpp"
#include "gblas/kernels/sparse/radix_sort.hpp"
#include "gblas/kernels/sparse/sources.hpp"

// Where a plan's sources are scattered over a large array, each value would cost a whole access to memory. So
// its product goes in two passes. The first makes the terms, a stretch of the user's values at a time, and
// within a stretch in the order of the rows. The second adds them up. Terms that share a line of the cache
// are then needed at about the same time.
namespace gblas::detail {

/// A term's source and column, and an entry's term, are words at these places. The last of those lists comes
/// first, so it can serve as sources.
GBLAS_SHARED_STRUCT(term_tables, {
  i64 terms_at = 0;
  i64 sources_at = 0;
  i64 columns_at = 0;
});

namespace kernels {

/// Before a sort it gives each entry its stretch as a key, and after that it fills the tables.
inline constexpr std::string_view sparse_stretches = GBLAS_FRAGMENT("sparse/terms.hpp") R"(
KERNEL(GROUP_SIZE) sparse_stretches(const radix_job job, __global ulong* scratch, __global const uint* sources, __global const uint* columns,
                                    const uint values, const uint stretch, const term_tables tables, __global uint* words) {
  const long id = get_global_id(0);
  if (id >= job.size) return;
  __global uint* const labels = (__global uint*)scratch + job.labels_at[0];
  if (stretch > 0) {
    scratch[job.keys_at[0] + id] = sources[id] % values / stretch;
    labels[id] = id;
  } else {
    words[tables.terms_at + labels[id]] = id;
    words[tables.sources_at + id] = sources[labels[id]];
    words[tables.columns_at + id] = columns[labels[id]];
  }
}
)"sv;

inline constexpr std::string_view sparse_terms = GBLAS_FRAGMENT("sparse/terms.hpp") R"(
KERNEL(GROUP_SIZE) sparse_terms(PRODUCT_PARAMETERS, const term_tables tables, __global const uint* restrict words,
                                const uint hermitian_values) {
  OPEN_PRODUCT;
  const long first = (long)get_group_id(0) * TILE + id;
  uint sources[LOADS], columns[LOADS];
  EACH(i, LOADS) sources[i] = words[tables.sources_at + min(first + i * GROUP_SIZE, a.entries - 1)];
  EACH(i, LOADS) columns[i] = words[tables.columns_at + min(first + i * GROUP_SIZE, a.entries - 1)];
  scalar terms[LOADS];
  EACH(i, LOADS) {
    terms[i] = multiply(value_from(values, sources[i], hermitian_values), factor_of(&a, &job, x[columns[i] * job.x_step]));
  }
  EACH(i, LOADS) if (first + i * GROUP_SIZE < a.entries) ((__global scalar*)scratch)[first + i * GROUP_SIZE] = terms[i];
}
)"sv;

inline constexpr fragment sparse_stretches_code[]{prelude, shared<radix_job>, shared<term_tables>,
                                                  sparse_stretches};
inline constexpr kernel<radix_key> sparse_stretches_kernel{"sparse_stretches", sparse_stretches_code};

inline constexpr fragment sparse_terms_code[]{product_prelude, sparse_sources, shared<term_tables>,
                                              sparse_terms};
inline constexpr kernel<sparse_key> sparse_terms_kernel{"sparse_terms", sparse_terms_code};

}  // namespace kernels
}  // namespace gblas::detail
