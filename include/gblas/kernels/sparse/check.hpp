#pragma once

#include "gblas/core/sparse_report.hpp"
#include "gblas/kernels/sparse/basics.hpp"

// Each group leaves its first fault in scratch, and raises a flag if it has one. No index from the arrays is
// used as an address until it has been checked.
namespace gblas::detail {

GBLAS_SHARED_STRUCT(check_key, {
  int is_sorted = 0;
  int has_structure = 0;
});

/// Places in scratch count longs. The two flags, for offsets and for entries, are the long before the starts.
GBLAS_SHARED_STRUCT(check_job, {
  i64 starts_at = 0;
  i64 faults_at = 0;
  i64 table_at = 0;
  i64 tile_length = 0;
  i64 offset_groups = 0;
  i64 entry_groups = 0;
  u64 seed = 0;
});

namespace kernels {

inline constexpr std::string_view sparse_faults = GBLAS_FRAGMENT("sparse/check.hpp") R"(
// The place in the offsets or the values, and then the kind. The least fault is the first.
typedef ulong fault;
#define NO_FAULT ULONG_MAX
INLINE fault fault_at(const long place, const int kind) { return kind == 0 ? NO_FAULT : (ulong)place * 16 + kind; }

#define CHECK_PARAMETERS SPARSE_PARAMETERS, const check_job job, __global long* scratch

INLINE __global uint* flags_in(const check_job* job, __global long* scratch) {
  return (__global uint*)(scratch + job->starts_at - 1);
}
INLINE __global uint* table_in(const check_job* job, __global long* scratch) {
  return (__global uint*)(scratch + job->table_at);
}

typedef struct {
  fault faults[GROUP_SIZE];
  uint has_any;
} group_faults;

INLINE void open_faults(__local group_faults* group) {
  if (get_local_id(0) == 0) group->has_any = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Only the first work-item gets the answer.
INLINE fault first_in_group(__local group_faults* group, fault first) {
  group->faults[get_local_id(0)] = first;
  if (first != NO_FAULT) atomic_or(&group->has_any, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && group->has_any) {
    for (int other = 1; other < GROUP_SIZE; ++other) first = min(first, group->faults[other]);
  }
  return first;
}

INLINE void publish(const check_job* job, __global long* scratch, const int flag, __local group_faults* group,
                    const fault mine) {
  const fault first = first_in_group(group, mine);
  if (get_local_id(0) != 0) return;
  if (flag == 0 || flags_in(job, scratch)[0] == 0) scratch[job->faults_at + get_group_id(0)] = first;
  if (first != NO_FAULT) atomic_or(flags_in(job, scratch) + flag, 1);
}

#if IS_DOUBLE
#define NOT_FINITE 0x7FF00000u
INLINE uint leading_bits(const real x) { return as_ulong(x) >> 32; }
#else
#define NOT_FINITE 0x7F800000u
INLINE uint leading_bits(const real x) { return as_uint(x); }
#endif

// The bits are tested because Mesa folds arithmetic tests, such as x * 0, away.
INLINE bool is_finite(const scalar value) {
  return max(leading_bits(real_part(value)) & NOT_FINITE, leading_bits(imaginary_part(value)) & NOT_FINITE) < NOT_FINITE;
}

INLINE int kind_of_value(const scalar value) {
  if (isnan(real_part(value)) || isnan(imaginary_part(value))) return STATUS_NOT_A_NUMBER;
  return is_finite(value) ? 0 : STATUS_INFINITY;
}

INLINE fault fault_in_values(__global const scalar* values, const long first, const long count) {
  fault found = NO_FAULT;
  for (long done = get_local_id(0); done < count && found == NO_FAULT; done += TILE) {
    const int left = near(count - done);
    scalar held[LOADS];
    EACH(i, LOADS) held[i] = i * GROUP_SIZE < left ? values[first + done + i * GROUP_SIZE] : ZERO;
    // One test for all. A sum that merely overflows costs only the closer look.
    scalar probe = ZERO;
    EACH(i, LOADS) probe += held[i];
    if (!is_finite(probe)) EACH(i, LOADS) {
      found = min(found, fault_at(first + done + i * GROUP_SIZE, kind_of_value(held[i])));
    }
  }
  return found;
}

INLINE int kind_of_step(const index_word before, const index_word word) {
  return word > before ? 0 : word == before ? STATUS_DUPLICATE : STATUS_WRONG_ORDER;
}

// For an entry inside the matrix. A block is in the wrong triangle only if all of it is.
INLINE fault fault_in_structure(const sparse_argument* a, __global const scalar* values, const long entry, const long line,
                                const long other) {
  const int height = SPARSE_FORMAT == BSR ? a->height : 1;
  const int width = SPARSE_FORMAT == BSR ? a->width : 1;
  const long top = line * height;
  const long left = other * width;
  if (a->is_lower ? left >= top + height : top >= left + width) return fault_at(entry * block_size(a), STATUS_WRONG_TRIANGLE);
  if (!IS_COMPLEX || a->structure != HERMITIAN) return NO_FAULT;
  for (long i = max(top, left); i < min(top + height, left + width); ++i) {
    const long place = entry * block_size(a) + (i - top) * a->row_step + (i - left) * a->column_step;
    if (imaginary_part(values[place]) != 0) return fault_at(place, STATUS_DIAGONAL_NOT_REAL);
  }
  return NO_FAULT;
}

// Unsorted entries meet their twins in a hash table with two slots for each. A slot keeps the earliest entry of its
// place, so the second one is always reported, in whatever order they come. CSR and BSR have a table for each line.
#define EMPTY UINT_MAX

INLINE ulong mixed(ulong bits) {
  bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15UL;
  return (bits ^ bits >> 29) * 0xD1B54A32D192ED03UL;
}

INLINE fault twin_in_table(const sparse_argument* a, __global const offset_word* offsets,
                           __global const index_word* indices, __global uint* slots, const ulong size, const ulong salt,
                           const uint entry, const index_word word) {
  for (ulong slot = mul_hi(mixed(salt + word), size);; slot = slot + 1 == size ? 0 : slot + 1) {
    const uint held = atomic_cmpxchg(slots + slot, EMPTY, entry);
    if (held == EMPTY) return NO_FAULT;
    if (indices[held] != word) continue;
    if (SPARSE_FORMAT == CSR || SPARSE_FORMAT == BSR || line_of_entry(a, offsets, held) == line_of_entry(a, offsets, entry)) {
      return fault_at((long)max(atomic_min(slots + slot, entry), entry) * block_size(a), STATUS_DUPLICATE);
    }
  }
}
)"sv;

inline constexpr std::string_view check_offsets = GBLAS_FRAGMENT("sparse/check.hpp") R"(
KERNEL(GROUP_SIZE) check_offsets(CHECK_PARAMETERS) {
  __local group_faults group;
  open_faults(&group);
  OPEN_ARRAYS;
  const long first = (long)get_group_id(0) * TILE + get_local_id(0);
  offset_word held[LOADS], before[LOADS];
  EACH(i, LOADS) {
    const long line = min(first + i * GROUP_SIZE, a.lines);
    held[i] = offsets[line];
    before[i] = offsets[max(line - 1, 0L)];
  }
  fault found = first == 0 && held[0] != a.base ? fault_at(0, STATUS_WRONG_FIRST_OFFSET) : NO_FAULT;
  EACH(i, LOADS) {
    const long line = first + i * GROUP_SIZE;
    if (line <= a.lines && held[i] < before[i]) found = min(found, fault_at(line, STATUS_DECREASING_OFFSET));
    if (line == a.lines && held[i] != a.entries + a.base) found = min(found, fault_at(line, STATUS_WRONG_LAST_OFFSET));
  }
  publish(&job, scratch, 0, &group, found);
}
)"sv;

inline constexpr std::string_view check_entries = GBLAS_FRAGMENT("sparse/check.hpp") R"(
#if SPARSE_FORMAT == CSR || SPARSE_FORMAT == BSR

INLINE int line_in_tile(__local const ushort* bounds, const int lines, const int entry) {
  int line = 0;
  for (int step = 1 << (31 - clz(lines | 1)); step > 0; step /= 2) {
    if (line + step <= lines && bounds[line + step] <= entry) line += step;
  }
  return line;
}

// In a short line it is quicker to look at all the entries before.
#define SHORT_LINE 64
INLINE fault twin_in_line(const sparse_argument* a, __global const offset_word* offsets, __global const index_word* indices,
                          const check_job* job, __global long* scratch, const long entry, const long line,
                          const index_word word) {
  const long start = from_base(a, offsets[line]);
  const long length = from_base(a, offsets[line + 1]) - start;
  if (length > SHORT_LINE) {
    return twin_in_table(a, offsets, indices, table_in(job, scratch) + 2 * start, 2 * length, job->seed, entry, word);
  }
  bool has_twin = false;
  const int place = entry - start;
  for (int first = 0; first < place; first += 8) {
    EACH(i, 8) has_twin |= (first + i < place ? indices[start + first + i] : -1) == word;
  }
  return has_twin ? fault_at(entry * block_size(a), STATUS_DUPLICATE) : NO_FAULT;
}

// A group takes a tile. If the offsets are wrong, every tile is empty.
KERNEL(GROUP_SIZE) check_entries(CHECK_PARAMETERS) {
  __local group_faults group;
  __local ushort bounds[TILE + 2];
  __local uchar opens_line[IS_SORTED ? TILE : 1];
  const bool has_offsets = flags_in(&job, scratch)[0] == 0;
  tile t = {0, 0, 0, 0};
  if (has_offsets) find_tile(&t, &a, scratch + job.starts_at, get_group_id(0), job.tile_length);
  OPEN_ARRAYS;
  const int id = get_local_id(0);
  if (id == 0) group.has_any = 0;

  __global const index_word* const mine = indices + t.first_entry + id;
  index_word held[LOADS], before[LOADS];
  EACH(i, LOADS) {
    const int entry = i * GROUP_SIZE + id;
    held[i] = entry < t.entries ? mine[i * GROUP_SIZE] : 0;
    before[i] = IS_SORTED && entry < t.entries && (entry > 0 || t.first_entry > 0) ? mine[i * GROUP_SIZE - 1] : 0;
    if (IS_SORTED) opens_line[entry] = 0;
  }
  const bool starts_whole = from_base(&a, offsets[t.first_line]) == t.first_entry;
  fault found = fault_in_values(values, t.first_entry * block_size(&a), (long)t.entries * block_size(&a));
  stage_bounds(&a, offsets, &t, bounds);
  barrier(CLK_LOCAL_MEM_FENCE);
#if IS_SORTED
  for (int line = id; line <= t.lines; line += GROUP_SIZE) {
    if (bounds[line] < bounds[line + 1] && (line > 0 || starts_whole)) opens_line[bounds[line]] = 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  EACH(i, LOADS) {
    const int in_tile = i * GROUP_SIZE + id;
    if (in_tile >= t.entries) break;
    const long entry = t.first_entry + in_tile;
    const ulong other = from_base(&a, held[i]);
    const int kind =
        other >= a.others ? STATUS_INDEX_OUT_OF_RANGE : IS_SORTED && !opens_line[in_tile] ? kind_of_step(before[i], held[i]) : 0;
    if (kind != 0) found = min(found, fault_at(entry * block_size(&a), kind));
  }
#if HAS_STRUCTURE || !IS_SORTED
  _Pragma("unroll 1") for (int in_tile = id; in_tile < t.entries; in_tile += GROUP_SIZE) {
    const long entry = t.first_entry + in_tile;
    const index_word word = indices[entry];
    if (from_base(&a, word) >= a.others) continue;
    const long line = t.first_line + line_in_tile(bounds, t.lines, in_tile);
    if (HAS_STRUCTURE) found = min(found, fault_in_structure(&a, values, entry, line, from_base(&a, word)));
    if (!IS_SORTED) found = min(found, twin_in_line(&a, offsets, indices, &job, scratch, entry, line, word));
  }
#endif
  publish(&job, scratch, 1, &group, found);
}

#else

// For an entry inside the matrix, and in order.
INLINE fault other_fault(const sparse_argument* a, __global const offset_word* offsets, __global const index_word* indices,
                         __global const scalar* values, const check_job* job, __global long* scratch, const long entry,
                         const long line, const index_word word) {
  const fault found = HAS_STRUCTURE ? fault_in_structure(a, values, entry, line, from_base(a, word)) : NO_FAULT;
  if (IS_SORTED) return found;
  return min(found, twin_in_table(a, offsets, indices, table_in(job, scratch), 2 * a->entries, mixed(job->seed + line),
                                  entry, word));
}

KERNEL(GROUP_SIZE) check_entries(CHECK_PARAMETERS) {
  __local group_faults group;
  open_faults(&group);
  OPEN_ARRAYS;
#if SPARSE_FORMAT == COO
  const long start = (long)get_group_id(0) * TILE;
  const long first = start + get_local_id(0);
  const int left = near(a.entries - first);
  index_word lines[LOADS], held[LOADS];
  EACH(i, LOADS) {
    lines[i] = i * GROUP_SIZE < left ? offsets[first + i * GROUP_SIZE] : 0;
    held[i] = i * GROUP_SIZE < left ? indices[first + i * GROUP_SIZE] : 0;
  }
  fault found = fault_in_values(values, start, min(a.entries - start, (long)TILE));
  int steps[LOADS];
  EACH(i, LOADS) {
    const bool follows = IS_SORTED && i * GROUP_SIZE < left && (i > 0 || first > 0);
    const index_word line_before = follows ? offsets[first + i * GROUP_SIZE - 1] : -1;
    const index_word before = follows ? indices[first + i * GROUP_SIZE - 1] : -1;
    steps[i] = lines[i] == line_before ? kind_of_step(before, held[i]) : kind_of_step(line_before, lines[i]);
  }
  EACH(i, LOADS) {
    if (i * GROUP_SIZE >= left) break;
    const long entry = first + i * GROUP_SIZE;
    const ulong line = from_base(&a, lines[i]);
    const int kind = line >= a.lines || from_base(&a, held[i]) >= a.others ? STATUS_INDEX_OUT_OF_RANGE : steps[i];
    found = min(found, kind != 0 ? fault_at(entry, kind)
                                 : other_fault(&a, offsets, indices, values, &job, scratch, entry, line, held[i]));
  }
#else
  // A work-item walks LOADS slots of a line, so that it has the index before each at hand.
  const long id = get_global_id(0);
  const long stretch = id / a.lines;
  const long line = id - stretch * a.lines;
  const long first = stretch * LOADS * a.lines + line;
  index_word held[LOADS];
  scalar numbers[LOADS];
  EACH(i, LOADS) {
    const long entry = first + i * a.lines;
    held[i] = entry < a.entries ? indices[entry] : -1;
    numbers[i] = entry < a.entries ? values[entry] : ZERO;
  }
  const index_word first_before = stretch > 0 && first < a.entries ? indices[first - a.lines] : -2;
  fault found = NO_FAULT;
  EACH(i, LOADS) {
    if (held[i] == -1) continue;
    const long entry = first + i * a.lines;
    const index_word before = i == 0 ? first_before : held[MAX(i - 1, 0)];
    const int kind = from_base(&a, held[i]) >= a.others ? STATUS_INDEX_OUT_OF_RANGE
                     : before == -1                    ? STATUS_ENTRY_AFTER_PADDING
                     : IS_SORTED                       ? kind_of_step(before, held[i])
                                                       : 0;
    found = min(found, kind != 0 ? fault_at(entry, kind)
                                 : other_fault(&a, offsets, indices, values, &job, scratch, entry, line, held[i]));
    if (!is_finite(numbers[i])) found = min(found, fault_at(entry, kind_of_value(numbers[i])));
  }
#endif
  publish(&job, scratch, 1, &group, found);
}

#endif
)"sv;

/// One group turns the first of all faults into a sparse::report.
inline constexpr std::string_view check_report = GBLAS_FRAGMENT("sparse/check.hpp") R"(
KERNEL(GROUP_SIZE) check_report(CHECK_PARAMETERS, __global long* report, const long report_at) {
  __local group_faults group;
  open_faults(&group);
  OPEN_ARRAYS;
  const bool is_in_offsets = flags_in(&job, scratch)[0] != 0;
  const long count = is_in_offsets ? job.offset_groups : flags_in(&job, scratch)[1] != 0 ? job.entry_groups : 0;
  fault found = NO_FAULT;
  for (long other = get_local_id(0); other < count; other += GROUP_SIZE) {
    found = min(found, (fault)scratch[job.faults_at + other]);
  }
  found = first_in_group(&group, found);
  if (get_local_id(0) != 0) return;

  long position = -1;
  long line = -1;
  long other = -1;
  if (is_in_offsets) {
    position = line = found / 16;
  } else if (found != NO_FAULT) {
    position = found / 16 / block_size(&a);
    line = line_of_entry(&a, offsets, position);
    other = from_base(&a, indices[position]);
  }
  report += report_at;
  report[0] = found == NO_FAULT ? 0 : found % 16;
  report[1] = position;
  report[2] = a.is_transposed ? other : line;
  report[3] = a.is_transposed ? line : other;
}
)"sv;

/// One of the names is INFINITY, which is taken.
inline std::string as_statuses(std::string_view declaration) { return as_macros(declaration, "STATUS_"); }

inline constexpr fragment check_prelude[]{
    sparse_prelude, fragment{declaration_of<sparse::status>, as_statuses}, shared<check_job>, sparse_faults};

inline constexpr fragment check_offsets_code[]{check_prelude, check_offsets};
inline constexpr kernel<sparse_key> check_offsets_kernel{"check_offsets", check_offsets_code};

inline constexpr fragment check_entries_code[]{check_prelude, check_entries};
inline constexpr kernel<sparse_key, check_key> check_entries_kernel{"check_entries", check_entries_code};

inline constexpr fragment check_report_code[]{check_prelude, check_report};
inline constexpr kernel<sparse_key> check_report_kernel{"check_report", check_report_code};

}  // namespace kernels
}  // namespace gblas::detail
