#pragma once

#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

/// Without `computes`, a copy keeps the bits. With `mirrors`, each cell off the diagonal is written both as
/// it is and transposed.
GBLAS_SHARED_ENUM(copy_flag, transposes = 1, mirrors = 2, computes = 4, is_identity = 8,
                  conjugates_source = 16, conjugates_target = 32, is_hermitian = 64);

GBLAS_SHARED_STRUCT(copy2d_key, {
  element_format input_format{};
  element_format output_format{};
  int side = 0;
  int group_size = 0;
});

/// Cells and lines are the source's. Only those with low <= cell - line <= high are copied, and the main
/// diagonal is where cell - line is `diagonal`.
GBLAS_SHARED_STRUCT(copy2d_job, {
  placement from{};
  placement to{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 length = 0;
  i64 lines = 0;
  i64 low = -0x1000000000000000;
  i64 high = 0x1000000000000000;
  i64 diagonal = 0;
  u32 squares_along = 0;
  u32 squares_across = 0;
  u64 flags = 0;
});

namespace kernels {

/// Copies a batch of matrices to another placement, as they are or transposed.
inline constexpr std::string_view copy2d = GBLAS_FRAGMENT("copy/copy2d.hpp") R"(
// A group moves a square of SIDE x SIDE, with all of a work-item's loads in flight before its first store.
// Transposing goes through local memory, so that reads and writes are both contiguous.
#define LINES_AT_ONCE (GROUP_SIZE / SIDE)
#define LOADS (SIDE / LINES_AT_ONCE)
#define PITCH (SIDE + (sizeof(input_element) == 2 ? 2 : 1))

// A square as it is read or written. `low`, `high` and `diagonal` are values of cell - line.
typedef struct {
  int cells;
  int lines;
  int low;
  int high;
  int diagonal;
} square;

// The first and the last line in which a cell is copied.
INLINE int2 lines_of(const square* s, const int cell) {
  return (int2)(cell - s->high, cell < s->cells ? min(s->lines - 1, cell - s->low) : -1);
}

INLINE bool is_among(const int line, const int2 lines) { return line >= lines.x && line <= lines.y; }

INLINE void transpose(square* s) {
  const int cells = s->cells;
  const int low = s->low;
  s->cells = s->lines;
  s->lines = cells;
  s->low = -s->high;
  s->high = -low;
  s->diagonal = -s->diagonal;
}

INLINE output_element computed(const uint flags, const scalar alpha, const scalar beta, const input_element read,
                               const bool is_diagonal, __global const output_element* target) {
  scalar value = flags & IS_IDENTITY ? make_scalar(is_diagonal, 0) : conjugate_if(flags & CONJUGATES_SOURCE, input_widen(read));
  if (flags & IS_HERMITIAN && is_diagonal) value = make_scalar(real_part(value), 0);
  value = equals(alpha, 0) ? ZERO : scaled(alpha, value);
  if (!equals(beta, 0)) value += scaled(beta, conjugate_if(flags & CONJUGATES_TARGET, output_widen(*target)));
  return output_narrow(conjugate_if(flags & CONJUGATES_TARGET, value));
}

KERNEL(GROUP_SIZE) copy2d(const copy2d_job job, __global const input_element* source, __global output_element* target,
                          __global const real* alphas, __global const real* betas, __global const long* lists) {
  __local input_element cells[SIDE * PITCH];
  const uint group = get_group_id(0);
  const long first_cell = (long)(group % job.squares_along) * SIDE;
  const long first_line = (long)(group / job.squares_along % job.squares_across) * SIDE;
  const long item = group / job.squares_along / job.squares_across;
  const long corner = first_line - first_cell;
  square s = {min(job.length - first_cell, (long)SIDE), min(job.lines - first_line, (long)SIDE), near(job.low + corner),
              near(job.high + corner), near(job.diagonal + corner)};
  uint flags = job.flags;
  const scalar alpha = flags & COMPUTES ? read_coefficient(&job.alpha, alphas, item) : ONE;
  const scalar beta = read_coefficient(&job.beta, betas, item);
  const bool has_work = s.low < SIDE && s.high > -SIDE && !(equals(alpha, 0) && equals(beta, 1));
  const int x = (uint)get_local_id(0) % SIDE;
  const int y = (uint)get_local_id(0) / SIDE;

  if (has_work && !(flags & IS_IDENTITY) && !equals(alpha, 0)) {
    source += item_offset(&job.from, lists, item) + (first_line + y) * job.from.ld + first_cell + x;
    const int2 lines = lines_of(&s, x) - y;
    input_element held[LOADS];
    EACH(i, LOADS) held[i] = is_among(i * LINES_AT_ONCE, lines) ? source[i * LINES_AT_ONCE * job.from.ld] : (input_element)0;
    EACH(i, LOADS) cells[(y + i * LINES_AT_ONCE) * PITCH + x] = held[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  target += item_offset(&job.to, lists, item);
  const int last_turn = has_work ? (flags & (TRANSPOSES | MIRRORS)) != 0 : -1;
  _Pragma("unroll 1") for (int turns = flags & TRANSPOSES; turns <= last_turn; ++turns) {
    if (turns && flags & MIRRORS) {
      s.low += s.low == s.diagonal;
      s.high -= s.high == s.diagonal;
      if (flags & IS_HERMITIAN) flags ^= CONJUGATES_SOURCE;
    }
    if (turns) transpose(&s);
    const int2 lines = lines_of(&s, x) - y;
    __local const input_element* const from = cells + (turns ? x * PITCH + y : y * PITCH + x);
    const int from_step = turns ? 1 : PITCH;
    __global output_element* const to = target + ((turns ? first_cell : first_line) + y) * job.to.ld + (turns ? first_line : first_cell) + x;
#if INPUT_FORMAT == OUTPUT_FORMAT
    if (!(flags & COMPUTES)) {
      EACH(i, LOADS) {
        const int line = i * LINES_AT_ONCE;
        if (is_among(line, lines)) to[line * job.to.ld] = from[line * from_step];
      }
      continue;
    }
#endif
    _Pragma("unroll 2") for (int line = 0; line <= lines.y; line += LINES_AT_ONCE) {
      __global output_element* const cell = to + line * job.to.ld;
      if (line >= lines.x) *cell = computed(flags, alpha, beta, from[line * from_step], x - y - line == s.diagonal, cell);
    }
  }
}
)"sv;

inline constexpr fragment copy2d_code[]{streaming_prelude, shared<copy_flag>, shared<copy2d_job>,
                                        for_output,        storage,           copy2d};
inline constexpr kernel<copy2d_key> copy2d_kernel{"copy2d", copy2d_code};

}  // namespace kernels
}  // namespace gblas::detail
