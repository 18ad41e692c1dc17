#pragma once

#include "gblas/kernels/sparse/basics.hpp"

// A plan has its own order of a matrix's entries. For each it keeps a source: the place of its value in the
// user's array.
namespace gblas::detail {

/// The source of a 1 that is no entry of the user's.
inline constexpr u32 source_of_one = 0xFFFFFFFF;

namespace kernels {

inline constexpr std::string_view sparse_sources = GBLAS_FRAGMENT("sparse/sources.hpp") R"(
#define SOURCE_OF_ONE 0xFFFFFFFFU

// A complex Hermitian matrix has `hermitian_values` values, and any other 0. Its sources count through them three
// times: as they are, conjugated, and as the real numbers of the diagonal.
INLINE scalar value_from(__global const scalar* values, const uint source, const uint hermitian_values) {
  const bool is_one = source == SOURCE_OF_ONE;
  const uint turn = IS_COMPLEX & !is_one ? (source >= hermitian_values) + (source >= 2 * hermitian_values) : 0;
  const scalar value = is_one ? ONE : values[source - turn * hermitian_values];
  if (!IS_COMPLEX || hermitian_values == 0) return value;
  return turn == 2 ? make_scalar(real_part(value), 0) : conjugate_if(turn == 1, value);
}
)"sv;

/// Copies the values into a plan's order.
inline constexpr std::string_view sparse_gather = GBLAS_FRAGMENT("sparse/sources.hpp") R"(
KERNEL(GROUP_SIZE) sparse_gather(SPARSE_PARAMETERS, __global const uint* sources, const long sources_at, const long count,
                                 const uint hermitian_values, __global scalar* copies) {
  const long entry = get_global_id(0);
  if (entry < count) copies[entry] = value_from(values + a.values_at, sources[sources_at + entry], hermitian_values);
}
)"sv;

inline constexpr fragment sparse_gather_code[]{sparse_prelude, sparse_sources, sparse_gather};
inline constexpr kernel<sparse_key> sparse_gather_kernel{"sparse_gather", sparse_gather_code};

}  // namespace kernels
}  // namespace gblas::detail
