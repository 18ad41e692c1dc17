#pragma once

#include "gblas/kernels/common/streaming.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(copy_mode, bits, scaled, blended, identity);

GBLAS_SHARED_ENUM(copy_flag, conjugates_source = 1, conjugates_target = 2);

GBLAS_SHARED_STRUCT(copy2d_key, {
  element_format input_format{};
  element_format output_format{};
  copy_mode mode{};
  int is_masked = 0;
  int transposes = 0;
  int side = 0;
  int group_size = 0;
});

/// Cells and lines are the source's. With IS_MASKED only those with low <= cell - line <= high are copied.
GBLAS_SHARED_STRUCT(copy2d_job, {
  placement from{};
  placement to{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 length = 0;
  i64 lines = 0;
  i64 low = 0;
  i64 high = 0;
  u32 squares_along = 0;
  u32 squares_across = 0;
  u32 conjugations = 0;
  u32 has_real_diagonal = 0;
});

namespace kernels {

/// Copies a batch of matrices to another placement, as they are or transposed.
inline constexpr std::string_view copy2d = GBLAS_FRAGMENT("copy/copy2d.hpp") R"(
// A group moves a square of SIDE x SIDE, with all of a work-item's loads in flight before its first store.
// Transposing goes through local memory, so that reads and writes are both contiguous.
#define LINES_AT_ONCE (GROUP_SIZE / SIDE)
#define LOADS (SIDE / LINES_AT_ONCE)

// `diagonal` is the value of cell - line on the matrix's diagonal.
typedef struct {
  int cells;
  int lines;
  int low;
  int high;
  int diagonal;
  scalar alpha;
  scalar beta;
} square;

INLINE bool is_copied(const square* s, const int cell, const int line) {
  return cell < s->cells && line < s->lines && (!IS_MASKED || (cell - line >= s->low && cell - line <= s->high));
}

INLINE void put(const copy2d_job* job, const square* s, const int cell, const int line, const input_element read,
                __global output_element* target) {
  if (!is_copied(s, cell, line)) return;
#if MODE == BITS
  *target = read;
#else
  const bool is_diagonal = cell - line == s->diagonal;
  scalar value = MODE == IDENTITY ? make_scalar(is_diagonal, 0) : conjugate_if(job->conjugations & CONJUGATES_SOURCE, input_widen(read));
  if (IS_COMPLEX && IS_MASKED && job->has_real_diagonal && is_diagonal) value = make_scalar(real_part(value), 0);
  value = equals(s->alpha, 0) ? ZERO : scaled(s->alpha, value);
  if (MODE == BLENDED && !equals(s->beta, 0)) {
    value += scaled(s->beta, conjugate_if(job->conjugations & CONJUGATES_TARGET, output_widen(*target)));
  }
  *target = output_narrow(conjugate_if(job->conjugations & CONJUGATES_TARGET, value));
#endif
}

KERNEL(GROUP_SIZE) copy2d(const copy2d_job job, __global const input_element* source, __global output_element* target,
                          __global const real* alphas, __global const real* betas, __global const long* lists) {
  const uint group = get_group_id(0);
  const long first_cell = (long)(group % job.squares_along) * SIDE;
  const long first_line = (long)(group / job.squares_along % job.squares_across) * SIDE;
  const long item = group / job.squares_along / job.squares_across;
  const long diagonal = first_line - first_cell;
  square s = {min(job.length - first_cell, (long)SIDE), min(job.lines - first_line, (long)SIDE), near(job.low + diagonal),
              near(job.high + diagonal), near(diagonal), ONE, ZERO};
  if (MODE != BITS) s.alpha = read_coefficient(&job.alpha, alphas, item);
  if (MODE == BLENDED) s.beta = read_coefficient(&job.beta, betas, item);
  if (equals(s.alpha, 0) && equals(s.beta, 1)) s.cells = 0;
  const bool reads = MODE != IDENTITY && !equals(s.alpha, 0);
  const int x = (uint)get_local_id(0) % SIDE;
  const int y = (uint)get_local_id(0) / SIDE;

  source += item_offset(&job.from, lists, item) + (first_line + y) * job.from.ld + first_cell + x;
  input_element held[LOADS];
  EACH(i, LOADS) {
    const int line = i * LINES_AT_ONCE;
    held[i] = reads && is_copied(&s, x, y + line) ? source[line * job.from.ld] : (input_element)0;
  }
  target += item_offset(&job.to, lists, item);
#if TRANSPOSES
  __local input_element turned[SIDE][SIDE + (sizeof(input_element) == 2 ? 2 : 1)];
  EACH(i, LOADS) turned[y + i * LINES_AT_ONCE][x] = held[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  target += (first_cell + y) * job.to.ld + first_line + x;
  EACH(i, LOADS) {
    const int cell = i * LINES_AT_ONCE;
    put(&job, &s, y + cell, x, turned[x][y + cell], target + cell * job.to.ld);
  }
#else
  target += (first_line + y) * job.to.ld + first_cell + x;
  EACH(i, LOADS) put(&job, &s, x, y + i * LINES_AT_ONCE, held[i], target + i * LINES_AT_ONCE * job.to.ld);
#endif
}
)"sv;

inline constexpr fragment copy2d_code[]{
    streaming_prelude, shared<copy_mode>, shared<copy_flag>, shared<copy2d_job>, for_output, storage, copy2d};
inline constexpr kernel<copy2d_key> copy2d_kernel{"copy2d", copy2d_code};

}  // namespace kernels
}  // namespace gblas::detail
