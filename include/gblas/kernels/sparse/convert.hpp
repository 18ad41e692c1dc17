#pragma once

#include <string_view>

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// From any sparse matrix to general CSR, around a sort. Each value gets a key, which is its row above its
/// column, and a label, which is its place. A mirrored matrix has each value twice.
inline constexpr std::string_view sparse_convert = GBLAS_FRAGMENT("sparse/convert.hpp") R"(
#define MAKE_KEYS 0
#define MAKE_ENTRIES 1
#define MAKE_OFFSETS 2
#define OFFSETS_OF_COO 3

#if NEW_OFFSET_BYTES == 4
typedef int new_offset;
#else
typedef long new_offset;
#endif
#if NEW_INDEX_BYTES == 4
typedef int new_index;
#else
typedef long new_index;
#endif

// The fields mirror drivers/sparse/convert.hpp. Values that do not count get the row `rows`.
typedef struct {
  long rows;
  long column_bits;
  long size;
  long keys_at;
  long labels_at;
  // Unless this is -1, equal keys are one entry, and here is the place of each entry's first.
  long firsts_at;
  long entries;
  long entry_keys_at;
  long offsets_at;
  long indices_at;
  long values_at;
} convert_job;

INLINE ulong key_of(const sparse_matrix* a, __global const offset_word* offsets, __global const index_word* indices,
                    const convert_job* job, const long place, const bool is_mirror) {
  const long entry = place / block_size(a);
  const int cell = place % block_size(a);
  const long row = line_of_entry(a, offsets, entry) * a->height + cell / a->row_step % a->height;
  const long col = from_base(a, indices[entry]) * a->width + cell / a->column_step % a->width;
  const bool is_outside = a->structure != GENERAL && (a->is_lower ? col > row : col < row);
  if (indices[entry] < 0 || is_outside || (is_mirror && row == col)) return job->rows << job->column_bits;
  return is_mirror != a->is_transposed ? col << job->column_bits | row : row << job->column_bits | col;
}

KERNEL(GROUP_SIZE) sparse_convert(SPARSE_PARAMETERS, const convert_job job, __global ulong* scratch,
                                  __global new_offset* new_offsets, __global new_index* new_indices,
                                  __global scalar* new_values) {
  OPEN_ARRAYS;
  __global ulong* const keys = scratch + job.keys_at;
  __global uint* const labels = (__global uint*)scratch + job.labels_at;
  const long stored = a.entries * block_size(&a);
  const long item = get_global_id(0);

#if STAGE == MAKE_KEYS
  if (item >= job.size) return;
  keys[item] = key_of(&a, offsets, indices, &job, item < stored ? item : item - stored, item >= stored);
  labels[item] = item;
#elif STAGE == MAKE_ENTRIES
  if (item >= job.entries) return;
  long place = job.firsts_at < 0 ? item : ((__global uint*)scratch)[job.firsts_at + item];
  const ulong key = keys[place];
  const long col = key & ((1UL << job.column_bits) - 1);
  const bool is_hermitian = a.structure == HERMITIAN;
  long_sum twins;
  start_sum(&twins, ZERO);
  do {
    const bool is_mirror = labels[place] >= stored;
    add_term(&twins, conjugate_if(a.is_conjugated != (is_mirror && is_hermitian),
                                  values[labels[place] - (is_mirror ? stored : 0)]));
  } while (job.firsts_at >= 0 && ++place < job.size && keys[place] == key);
  const scalar sum = total_of(&twins);
  new_indices[job.indices_at + item] = col;
  new_values[job.values_at + item] = is_hermitian && key >> job.column_bits == col ? make_scalar(real_part(sum), 0) : sum;
#else
  if (item > job.rows) return;
  long low = 0;
  for (long high = job.entries; low < high;) {
    const long middle = low + (high - low) / 2;
    const long row =
        STAGE == OFFSETS_OF_COO ? from_base(&a, offsets[middle]) : scratch[job.entry_keys_at + middle] >> job.column_bits;
    low = row < item ? middle + 1 : low;
    high = row < item ? high : middle;
  }
  new_offsets[job.offsets_at + item] = low + (STAGE == OFFSETS_OF_COO ? a.base : 0);
#endif
}
)"sv;

}  // namespace gblas::detail::kernels
