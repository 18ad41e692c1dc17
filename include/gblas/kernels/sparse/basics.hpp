#pragma once

#include "gblas/core/enums.hpp"
#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

/// What every sparse kernel is compiled for.
GBLAS_SHARED_STRUCT(sparse_key, {
  element_format input_format{};
  detail::sparse_format sparse_format{};
  int offset_bytes = 0;
  int index_bytes = 0;
  int group_size = 0;
  int loads = 0;
});

/// Sizes count blocks.
GBLAS_SHARED_STRUCT(sparse_argument, {
  i64 lines = 0;
  i64 others = 0;
  i64 entries = 0;
  i64 base = 0;
  i64 offsets_at = 0;
  i64 indices_at = 0;
  i64 values_at = 0;
  i32 height = 0;
  i32 width = 0;
  i32 row_step = 0;
  i32 column_step = 0;
  i32 structure = 0;
  i32 is_lower = 0;
  i32 is_transposed = 0;
  i32 is_conjugated = 0;
});

namespace kernels {

/// What all sparse kernels share. A line is a row as the matrix is stored.
inline constexpr std::string_view sparse_basics = GBLAS_FRAGMENT("sparse/basics.hpp") R"(
#define TILE (GROUP_SIZE * LOADS)

#if OFFSET_BYTES == 4
typedef int offset_word;
#else
typedef long offset_word;
#endif
#if INDEX_BYTES == 4
typedef int index_word;
#else
typedef long index_word;
#endif

// COO's lines take the place of the offsets.
#define SPARSE_PARAMETERS                                                                                  \
  const sparse_argument a, __global const offset_word *restrict offsets, __global const index_word *restrict indices, \
      __global const scalar *restrict values
#define OPEN_ARRAYS        \
  offsets += a.offsets_at; \
  indices += a.indices_at; \
  values += a.values_at

INLINE int block_size(const sparse_argument* a) { return SPARSE_FORMAT == BSR ? a->height * a->width : 1; }

// Unsigned, because an index may be anything.
INLINE ulong from_base(const sparse_argument* a, const long word) { return (ulong)word - a->base; }

// The first line whose end, plus `slope` times its number, is at least `target`; else the number of lines. It asks
// eight ways at once, as a load's latency is all that it costs. Whatever the offsets hold, it stays among them.
INLINE long first_line_reaching(const sparse_argument* a, __global const offset_word* offsets, const ulong target,
                                const int slope) {
  long low = 0;
  long high = a->lines;
  while (low < high) {
    const long step = (high - low + 7) / 8;
    int short_ones = 0;
    EACH(probe, 8) {
      const long line = min(low + (probe + 1) * step, high) - 1;
      short_ones += from_base(a, offsets[line + 1]) + slope * line < target;
    }
    low = min(low + short_ones * step, high);
    high = min(low + step - 1, high);
  }
  return low;
}

INLINE long line_of_entry(const sparse_argument* a, __global const offset_word* offsets, const long entry) {
  if (SPARSE_FORMAT == COO) return from_base(a, offsets[entry]);
  return SPARSE_FORMAT == ELL ? entry % a->lines : first_line_reaching(a, offsets, entry + 1, 0);
}

// Work is a sequence of each line's entries and then its end, cut into tiles of equal length. So neither long
// lines nor empty ones unbalance it. A tile ends `lines` lines, and may have entries of one more.
typedef struct {
  long first_line;
  long first_entry;
  int lines;
  int entries;
} tile;

INLINE void find_tile(tile* t, const sparse_argument* a, __global const long* starts, const long number, const int length) {
  t->first_line = starts[number];
  t->first_entry = number * length - t->first_line;
  t->lines = starts[number + 1] - t->first_line;
  t->entries = min((long)length - t->lines, a->entries - t->first_entry);
}

// Line l of the tile has its entries from bounds[l] up to bounds[l + 1].
INLINE void stage_bounds(const sparse_argument* a, __global const offset_word* offsets, const tile* t,
                         __local ushort* bounds) {
  const int last = min(a->lines - t->first_line, (long)TILE + 1);
  const offset_word first = t->first_entry + a->base;
  offsets += t->first_line;
  _Pragma("unroll 2") for (int line = get_local_id(0); line < t->lines + 2; line += GROUP_SIZE) {
    bounds[line] = clamp((offset_word)(offsets[min(line, last)] - first), (offset_word)0, (offset_word)t->entries);
  }
}
)"sv;

/// Finds each tile's first line, and clears the word before them.
inline constexpr std::string_view sparse_tiles = GBLAS_FRAGMENT("sparse/basics.hpp") R"(
KERNEL(GROUP_SIZE) sparse_tiles(SPARSE_PARAMETERS, __global long* scratch, const long starts_at, const long tiles,
                                const long length) {
  OPEN_ARRAYS;
  const long number = get_global_id(0);
  if (number == 0) scratch[starts_at - 1] = 0;
  if (number <= tiles) scratch[starts_at + number] = first_line_reaching(&a, offsets, number * length, 1);
}
)"sv;

inline constexpr fragment sparse_prelude[]{streaming_prelude, shared<sparse_format>, shared<structure>,
                                           shared<sparse_argument>, sparse_basics};

inline constexpr fragment sparse_tiles_code[]{sparse_prelude, sparse_tiles};
inline constexpr kernel<sparse_key> sparse_tiles_kernel{"sparse_tiles", sparse_tiles_code};

}  // namespace kernels
}  // namespace gblas::detail
