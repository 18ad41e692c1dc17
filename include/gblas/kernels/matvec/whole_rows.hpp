#pragma once

#include "gblas/kernels/matvec/matvec.hpp"

namespace gblas::detail::kernels {

/// A small symmetric, Hermitian or triangular product in one launch. A group takes whole rows: the part of
/// each that is stored across the band's columns, the part that is stored down one, and the diagonal. It
/// reads all of x before it writes, so one group alone may work in place.
inline constexpr std::string_view matvec_whole_rows = GBLAS_FRAGMENT("matvec/whole_rows.hpp") R"(
// Every `step`-th term from `start`, of those from `first` to `last`, of a row or a column.
INLINE scalar sum_line(const matvec_job* job, const share* s, const bool is_column, const int line, int start,
                       const int step, const int first, const int last, const bool is_conjugated) {
  scalar sum = ZERO;
  for (; start <= last; start += step * LOADS) {
    input_element entries[LOADS];
    input_element from_x[LOADS];
    EACH(load, LOADS) {
      const int term = start + load * step;
      const bool is_stored = term >= first && term <= last;
      const long place = is_column ? column_start(&job->a, line) + term : column_start(&job->a, term) + line;
      entries[load] = is_stored ? s->a[place] : (input_element)0;
      from_x[load] = is_stored ? s->x[term * job->x.where.ld] : (input_element)0;
    }
    EACH(load, LOADS) {
      sum = multiply_add(value_of(entries[load], is_conjugated), value_of(from_x[load], job->x.is_conjugated), sum);
    }
  }
  return sum;
}

KERNEL(GROUP_SIZE) matvec_whole_rows(MATVEC_PARAMETERS) {
  share s;
  OPEN_SHARE(s);
  const int id = get_local_id(0);
  const int lanes = 1 << job.lane_bits;
  const int slices = GROUP_SIZE >> job.lane_bits;
  const int order = equals(s.alpha, 0) ? 0 : job.outputs;
  const int lower = job.a.lower;
  const int upper = job.a.upper;

  // Neighbouring work-items take neighbouring rows across, and neighbouring cells of a column down.
  const int row = s.block * lanes + (id & (lanes - 1));
  const int column = s.block * lanes + id / slices;
  scalar across = id < lanes && row < order ? diagonal_product(&job, &s, row) : ZERO;
  if (job.sums_across && row < order) {
    const int start = max((row & ~job.team_mask) - lower, 0) + (id >> job.lane_bits);
    across += sum_line(&job, &s, false, row, start, slices, row - lower, min(row + upper, order - 1), job.is_conjugated);
  }
  scalar down = ZERO;
  if (job.sums_down && column < order) {
    down = sum_line(&job, &s, true, column, max(column - upper, 0) + id % slices, slices, 0, min(column + lower, order - 1),
                    job.is_conjugated != (job.diagonal == REAL_DIAGONAL));
  }

  __local scalar shared[GROUP_SIZE];
  shared[id % slices * lanes + id / slices] = down;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  shared[id] += across;
  fold(shared, 1, lanes);
  if (id < lanes && row < job.outputs) store_y(&job, &s, row, shared[id]);
}
)"sv;

inline constexpr fragment matvec_whole_rows_code[]{matvec_prelude, matvec_whole_rows};
inline constexpr kernel<band_key, matvec_key> matvec_whole_rows_kernel{"matvec_whole_rows",
                                                                       matvec_whole_rows_code};

}  // namespace gblas::detail::kernels
