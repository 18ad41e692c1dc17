#pragma once

#include "gblas/kernels/sparse/basics.hpp"

namespace gblas::detail::kernels {

/// Of CSR, BSR or ELL. A work-item bisects its line if that is sorted, and else walks it.
inline constexpr std::string_view sparse_diagonal = GBLAS_FRAGMENT("sparse/diagonal.hpp") R"(
KERNEL(GROUP_SIZE) sparse_diagonal(SPARSE_PARAMETERS, const long size, const int bisects, const vector_argument to, __global scalar* d) {
  OPEN_ARRAYS;
  const long row = get_global_id(0);
  if (row >= size) return;
  const long line = SPARSE_FORMAT == BSR ? row / a.height : row;
  const long wanted = (SPARSE_FORMAT == BSR ? row / a.width : row) + a.base;
  const int cell = SPARSE_FORMAT == BSR ? row % a.height * a.row_step + row % a.width * a.column_step : 0;
  const long end = SPARSE_FORMAT == ELL ? a.entries : from_base(&a, offsets[line + 1]);
  long entry = SPARSE_FORMAT == ELL ? line : from_base(&a, offsets[line]);
  for (long high = bisects ? end : 0; entry < high;) {
    const long middle = entry + (high - entry) / 2;
    const bool is_before = indices[middle] < wanted;
    entry = is_before ? middle + 1 : entry;
    high = is_before ? high : middle;
  }
  scalar sum = ZERO;
  for (; entry < end; entry += SPARSE_FORMAT == ELL ? a.lines : 1) {
    if (indices[entry] == wanted) {
      sum += values[entry * block_size(&a) + cell];
    } else if (bisects) {
      break;
    }
  }
  if (a.structure == HERMITIAN) sum = make_scalar(real_part(sum), 0);
  d[to.where.offset + row * to.where.ld] = conjugate_if(a.is_conjugated != to.is_conjugated, sum);
}
)"sv;

inline constexpr fragment sparse_diagonal_code[]{sparse_prelude, sparse_diagonal};
inline constexpr kernel<sparse_key> sparse_diagonal_kernel{"sparse_diagonal", sparse_diagonal_code};

}  // namespace gblas::detail::kernels
