#pragma once

#include "gblas/kernels/matvec/matvec.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(matvec_serial_key, {
  int sums_down = 0;
  int block = 0;
});

namespace kernels {

/// Both products for a CPU: one work-item takes BLOCK outputs, in plain loops down the columns that the
/// compiler vectorises. The job's `is_aligned` says that the matrix is general, and stored in full.
inline constexpr std::string_view matvec_serial = GBLAS_FRAGMENT("matvec/serial.hpp") R"(
#define PARALLEL_SUMS (128 / sizeof(scalar))

INLINE scalar sum_down(const matvec_job* job, const share* s, __global const input_element* cells, long row,
                       const long end, const long stride) {
  scalar total = ZERO;
  if (row + (long)PARALLEL_SUMS <= end) {
    scalar sums[PARALLEL_SUMS];
    EACH(e, PARALLEL_SUMS) sums[e] = ZERO;
    const bool conjugates = job->is_conjugated != job->x.is_conjugated;
    for (; row + (long)PARALLEL_SUMS <= end; row += PARALLEL_SUMS) {
      EACH(e, PARALLEL_SUMS) {
        sums[e] = multiply_add(input_widen(cells[row + e]), value_of(s->x[(row + e) * stride], conjugates), sums[e]);
      }
    }
    for (int e = 0; e < PARALLEL_SUMS; ++e) total += sums[e];
  }
  for (; row < end; ++row) total = multiply_add(input_widen(cells[row]), read_x(job, s, row), total);
  return total;
}

KERNEL(1) matvec_serial(MATVEC_PARAMETERS) {
  if (!IS_PRESENT(1)) return;
  share s;
  OPEN_SHARE(s);
  const long block_start = (long)s.block * BLOCK;
  const long first_output = job.first_output + block_start;
  const int outputs = min(job.outputs - block_start, (long)BLOCK);
  const long first = max(job.first_term, first_output - (SUMS_DOWN ? job.a.upper : job.a.lower)) + s.split * job.span;
  const long reach = first_output + outputs + (SUMS_DOWN ? job.a.lower : job.a.upper);
  const long end = equals(s.alpha, 0) ? first : min(min(job.end_term, reach), first + job.span);
#if SUMS_DOWN
  for (int output = 0; output < outputs; ++output) {
    const long column = first_output + output;
    __global const input_element* cells = s.a + column_start(&job.a, column);
    const long top = max(first, column - job.a.upper);
    const long bottom = min(end, column + job.a.lower + 1);
    const long stride = job.x.where.ld;
    const scalar sum =
        stride == 1 ? sum_down(&job, &s, cells, top, bottom, 1) : sum_down(&job, &s, cells, top, bottom, stride);
    emit(&job, &s, block_start + output, sum);
  }
#else
  scalar sums[BLOCK];
  for (int output = 0; output < outputs; ++output) sums[output] = ZERO;
  long column = first;
  // Four columns at once keep four streams in flight, and quarter the traffic to the sums.
  for (; job.is_aligned && column + 4 <= end; column += 4) {
    __global const input_element* cells = s.a + column_start(&job.a, column) + first_output;
    scalar factors[4];
    EACH(c, 4) factors[c] = read_x(&job, &s, column + c);
    for (int row = 0; row < outputs; ++row) {
      scalar sum = sums[row];
      EACH(c, 4) sum = multiply_add(input_widen(cells[c * job.a.where.ld + row]), factors[c], sum);
      sums[row] = sum;
    }
  }
  for (; column < end; ++column) {
    __global const input_element* cells = s.a + column_start(&job.a, column) + first_output;
    const scalar factor = read_x(&job, &s, column);
    const int bottom = min(near(column + job.a.lower + 1 - first_output), outputs);
    for (int row = max(near(column - job.a.upper - first_output), 0); row < bottom; ++row) {
      sums[row] = multiply_add(input_widen(cells[row]), factor, sums[row]);
    }
  }
  for (int output = 0; output < outputs; ++output) emit(&job, &s, block_start + output, sums[output]);
#endif
}
)"sv;

inline constexpr fragment matvec_serial_code[]{matvec_prelude, matvec_serial};
inline constexpr kernel<band_key, matvec_key, matvec_serial_key> matvec_serial_kernel{"matvec_serial",
                                                                                      matvec_serial_code};

}  // namespace kernels
}  // namespace gblas::detail
