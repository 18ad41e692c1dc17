#pragma once

#include "gblas/kernels/sparse/basics.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(convert_stage, make_keys, make_entries, make_offsets, offsets_of_coo, make_sources);

GBLAS_SHARED_STRUCT(convert_key, {
  convert_stage stage{};
  int new_offset_bytes = 0;
  int new_index_bytes = 0;
});

/// Values that do not count get the row `rows`.
GBLAS_SHARED_STRUCT(convert_job, {
  i64 rows = 0;
  i64 column_bits = 0;
  i64 size = 0;
  i64 keys_at = 0;
  i64 labels_at = 0;
  /// Unless this is -1, equal keys are one entry, and here is the place of each entry's first.
  i64 firsts_at = -1;
  i64 entries = 0;
  i64 entry_keys_at = 0;
  i64 offsets_at = 0;
  i64 indices_at = 0;
  i64 values_at = 0;
});

namespace kernels {

/// From any sparse matrix to general CSR, around a sort. Each value gets a key, which is its row above its
/// column, and a label, which is its place. A mirrored matrix has each value twice.
inline constexpr std::string_view sparse_convert = GBLAS_FRAGMENT("sparse/convert.hpp") R"(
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

INLINE ulong key_of(const sparse_argument* a, __global const offset_word* offsets, __global const index_word* indices,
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
  const long id = get_global_id(0);

#if STAGE == MAKE_KEYS
  if (id >= job.size) return;
  keys[id] = key_of(&a, offsets, indices, &job, id < stored ? id : id - stored, id >= stored);
  labels[id] = id;
#elif STAGE == MAKE_ENTRIES
  if (id >= job.entries) return;
  long place = job.firsts_at < 0 ? id : ((__global uint*)scratch)[job.firsts_at + id];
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
  new_indices[job.indices_at + id] = col;
  new_values[job.values_at + id] = is_hermitian && key >> job.column_bits == col ? make_scalar(real_part(sum), 0) : sum;
#elif STAGE == MAKE_SOURCES
  // In place of each value, where to find it. See kernels/sparse/sources.hpp.
  if (id >= job.entries) return;
  const uint cells = a.entries * a.height * a.width;
  const ulong col = keys[id] & ((1UL << job.column_bits) - 1);
  const uint label = labels[id];
  new_indices[job.indices_at + id] = col;
  ((__global uint*)new_values)[id] =
      a.structure != HERMITIAN ? label % cells : keys[id] >> job.column_bits == col ? label + 2 * cells : label;
#else
  if (id > job.rows) return;
  long low = 0;
  for (long high = job.entries; low < high;) {
    const long middle = low + (high - low) / 2;
    const long row =
        STAGE == OFFSETS_OF_COO ? from_base(&a, offsets[middle]) : scratch[job.entry_keys_at + middle] >> job.column_bits;
    low = row < id ? middle + 1 : low;
    high = row < id ? high : middle;
  }
  new_offsets[job.offsets_at + id] = low + (STAGE == OFFSETS_OF_COO ? a.base : 0);
#endif
}
)"sv;

inline constexpr fragment sparse_convert_code[]{sparse_prelude, shared<convert_stage>, shared<convert_job>,
                                                sparse_convert};
inline constexpr kernel<sparse_key, convert_key> sparse_convert_kernel{"sparse_convert", sparse_convert_code};

}  // namespace kernels
}  // namespace gblas::detail
