#pragma once

#include "gblas/kernels/matvec/matvec.hpp"

namespace gblas::detail {

/// A plain call has its coefficients in the job.
GBLAS_SHARED_STRUCT(whole_rows_key, { int is_plain = 0; });

namespace kernels {

/// A small product of one item in one launch, with few arguments, since each adds to a launch's time. A group
/// takes whole rows: the part of each that is stored across the band's columns, the part that is stored down
/// one, and the diagonal. It reads all of x before it writes, so one group alone may work in place. Several
/// leave their outputs in the meeting place, and the last to end copies them all to x.
inline constexpr std::string_view matvec_whole_rows = GBLAS_FRAGMENT("matvec/whole_rows.hpp") R"(
#define COPIES_AT_ONCE 8

INLINE void copy_slot(const matvec_job* job, const share* s, const int count) {
  _Pragma("unroll 1") for (int start = get_local_id(0); start < count; start += COPIES_AT_ONCE * GROUP_SIZE) {
    scalar found[COPIES_AT_ONCE];
    EACH(turn, COPIES_AT_ONCE) found[turn] = s->partials[min(start + turn * GROUP_SIZE, count - 1)];
    EACH(turn, COPIES_AT_ONCE) {
      const int row = start + turn * GROUP_SIZE;
      if (row < count) s->y[row * job->y.where.ld] = cell_of(found[turn], job->y.is_conjugated);
    }
  }
}

#if IS_PLAIN
#define COEFFICIENT_PARAMETERS
#define COEFFICIENTS 0, 0
#else
#define COEFFICIENT_PARAMETERS , __global const real* alphas, __global const real* betas
#define COEFFICIENTS alphas, betas
#endif

KERNEL(GROUP_SIZE) matvec_whole_rows(const matvec_job job, __global const input_element* restrict a, __global const input_element* x,
                                     __global input_element* y, __global uint* counter COEFFICIENT_PARAMETERS ENDING_PARAMETERS) {
  share s;
  __global const long* const lists = 0;
  open_share(&s, &job, a, x, y, COEFFICIENTS, lists, MEETING_ROOM(scalar, counter));
  OPEN_ENDING(s);
  const int id = get_local_id(0);
  const int lanes = 1 << job.lane_bits;
  const int slice_bits = BITS_BELOW(GROUP_SIZE) - job.lane_bits;
  const int slices = 1 << slice_bits;
  const int outputs = equals(s.alpha, 0) ? 0 : job.outputs;
  const int terms = job.end_term;
  const int lower = job.a.lower;
  const int upper = job.a.upper;

  // Neighbouring work-items take neighbouring rows across, and neighbouring cells of a column down.
  const int row = s.block * lanes + (id & (lanes - 1));
  const int column = s.block * lanes + (id >> slice_bits);
  scalar across = id < lanes && row < outputs ? diagonal_product(&job, &s, row) : ZERO;
  if (job.sums_across && row < outputs) {
    const int start = max((row & ~job.team_mask) - lower, 0) + (id >> job.lane_bits);
    const int end = min(row + upper + 1, terms) - start;
    const scalar sum = sum_line(&job, &s, false, row, start, slices, row - lower - start, end, job.is_conjugated);
    across += conjugate_if(job.is_conjugated, sum);
  }
  scalar down = ZERO;
  if (job.sums_down && column < outputs) {
    const int start = max(column - upper, 0) + (id & (slices - 1));
    const bool conjugates = job.is_conjugated != (job.diagonal == REAL_DIAGONAL);
    down = conjugate_if(conjugates, sum_line(&job, &s, true, column, start, slices, 0, min(column + lower + 1, terms) - start, conjugates));
  }

  __local scalar shared[GROUP_SIZE];
  shared[(id & (slices - 1)) * lanes + (id >> slice_bits)] = down;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  shared[id] += across;
  fold(shared, 1, 1, lanes);
  const bool has_output = id < lanes && row < job.outputs;
  if (has_output && !job.meets) store_y(&job, &s, row, shared[id]);

#if MEETING != NO_MEETING
  __local int is_last;
  if (job.meets) {
    if (has_output) s.partials[row] = scaled(s.alpha, shared[id]);
    arrive(counter, job.blocks, 1, &is_last);
    copy_slot(&job, &s, is_last ? job.outputs : 0);
  }
#endif
}
)"sv;

inline constexpr fragment matvec_whole_rows_code[]{matvec_prelude, matvec_whole_rows};
inline constexpr kernel<band_key, matvec_key, whole_rows_key> matvec_whole_rows_kernel{
    "matvec_whole_rows", matvec_whole_rows_code};

}  // namespace kernels
}  // namespace gblas::detail
