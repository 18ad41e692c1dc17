#pragma once

#include "gblas/kernels/gemm/work.hpp"

namespace gblas::detail::kernels {

// A span is as many neighbours in a column as a work-item finishes at once.

inline constexpr std::string_view in_runs = "\n#define SPAN RUN\n";
inline constexpr std::string_view in_pairs = "\n#define SPAN MIN(RUN, 2)\n";

/// From sums to C. C_ALIGNED promises that each span is aligned, and wholly inside or outside C.
/// Follows in_runs or in_pairs.
inline constexpr std::string_view gemm_epilogue = GBLAS_FRAGMENT("gemm/epilogue.hpp") R"(
// Rows and columns count from the tile's corner.
typedef struct {
  __global output_element* corner;
  long ld;
  int rows;
  int cols;
  scalar alpha;
  scalar beta;
  __global const bias_element* bias;
  long bias_stride;
  uint flags;
  // The value of row - col on the diagonal.
  int diagonal;
  uint first_row;
  const divisor* image_rows;
  long image_gap;
} epilogue;

#define OPEN_EPILOGUE(out, work) open_epilogue(&out, &job, &work, c, alpha_buffer, beta_buffer, bias, lists)

INLINE void open_epilogue(epilogue* out, const gemm_job* job, const work_unit* work, __global output_element* c,
                          __global const real* alpha_buffer, __global const real* beta_buffer,
                          __global const bias_element* bias, __global const long* lists) {
  out->corner = c + item_offset(&job->c, lists, work->item) + work->col * job->c.ld + work->row;
  out->ld = job->c.ld;
  out->rows = min(job->m - work->row, (long)job->tile_m);
  out->cols = min(job->n - work->col, (long)job->tile_n);
  out->alpha = read_coefficient(&job->alpha, alpha_buffer, work->item);
  out->beta = read_coefficient(&job->beta, beta_buffer, work->item);
  out->bias = bias + job->bias_offset + (BIAS == PER_ROW ? work->row : work->col) * job->bias_stride;
  out->bias_stride = job->bias_stride;
  out->flags = job->flags;
  out->diagonal = clamp(work->col - work->row, -(1L << 30), 1L << 30);
  out->first_row = work->row;
  out->image_rows = &job->image_rows;
  out->image_gap = job->c.step - job->c.ld;
  if (work->is_idle) out->cols = 0;
  // The quick return: even a NaN's bits stay as they are.
  if (!BIAS && !ACTIVATION && equals(out->alpha, 0) && equals(out->beta, 1)) out->cols = 0;
}

INLINE bool is_inside(const epilogue* out, const int row, const int col) { return row < out->rows && col < out->cols; }
INLINE bool is_stored(const epilogue* out, const int row, const int col) {
  return is_inside(out, row, col) && (FORM != LOWER || row - col >= out->diagonal) &&
         (FORM != UPPER || row - col <= out->diagonal);
}

INLINE __global output_element* cell_at(const epilogue* out, const int row, const int col) {
  return out->corner + col * out->ld + row +
         (FORM == IMAGES ? divided(out->first_row + row, out->image_rows) * out->image_gap : 0);
}

// One address serves a whole span, unless an image may end within it.
INLINE __global output_element* cell_below(const epilogue* out, const int row, const int col, const int distance) {
  return FORM == IMAGES ? cell_at(out, row + distance, col) : cell_at(out, row, col) + distance;
}

INLINE scalar real_on_diagonal(const epilogue* out, const int row, const int col, const scalar value) {
#if IS_COMPLEX && IS_TRIANGLE
  if (out->flags & HAS_REAL_DIAGONAL && row - col == out->diagonal) return (scalar)(value.x, 0);
#endif
  return value;
}

INLINE bool reads_c(const epilogue* out) { return !equals(out->beta, 0); }

#if SPAN == RUN
typedef output_run output_span;
INLINE void widen_span(const output_span stored, scalar* values) { split_run(output_widen_run(stored), values); }
INLINE output_span narrow_span(const scalar* values) { return output_narrow_run(join_run(values)); }
#else
#if OUTPUT_FORMAT == F32
typedef float2 output_span;
#else
typedef ushort2 output_span;
#endif
INLINE void widen_span(const output_span stored, scalar* values) {
  values[0] = output_widen(stored.x);
  values[1] = output_widen(stored.y);
}
#endif

INLINE void scale_span(const epilogue* out, scalar* values) {
  UNROLL for (int i = 0; i < SPAN; ++i) values[i] = multiply(out->alpha, values[i]);
}

INLINE scalar plus_old(const epilogue* out, const scalar stored, const scalar value) {
  const scalar old = conjugate_if(out->flags & CONJUGATES_C, stored);
  // A complex product with 1 would turn an infinity into NaN.
  return IS_COMPLEX && equals(out->beta, 1) ? value + old : multiply_add(out->beta, old, value);
}

// Apart from storing, so that a work-item can have all its reads of C in flight before its first write.
INLINE void add_old_span(const epilogue* out, const int row, const int col, scalar* values) {
  scalar old[SPAN];
#if C_ALIGNED
  widen_span(is_inside(out, row, col) ? *(__global const output_span*)cell_at(out, row, col) : (output_span)0, old);
#else
  UNROLL for (int i = 0; i < SPAN; ++i) {
    const output_element stored = is_stored(out, row + i, col) ? *cell_below(out, row, col, i) : (output_element)0;
    old[i] = real_on_diagonal(out, row + i, col, output_widen(stored));
  }
#endif
  UNROLL for (int i = 0; i < SPAN; ++i) values[i] = plus_old(out, old[i], values[i]);
}

// Past the edge it is the last one again.
INLINE scalar bias_at(const epilogue* out, const int row, const int col) {
  const int index = BIAS == PER_ROW ? min(row, out->rows - 1) : min(col, out->cols - 1);
  return conjugate_if(out->flags & CONJUGATES_BIAS, bias_widen(out->bias[index * out->bias_stride]));
}

INLINE void add_bias_span(const epilogue* out, const int row, const int col, scalar* values) {
  if (!BIAS) return;
  UNROLL for (int i = 0; i < SPAN; ++i) values[i] += bias_at(out, row + i, col);
}

// NaN stays NaN, and minus infinity gives 0.
INLINE scalar activate(const scalar x) {
#if ACTIVATION == RELU
  return x < 0 ? 0 : x;
#elif ACTIVATION == GELU
  return x == -INFINITY ? 0 : x / 2 * (1 + erf(x * REAL_CONSTANT(M_SQRT1_2)));
#elif ACTIVATION == SILU
  return x == -INFINITY ? 0 : x / (1 + exp(-x));
#else
  return x;
#endif
}

INLINE void store_span(const epilogue* out, const int row, const int col, scalar* values) {
  __global output_element* cell = cell_at(out, row, col);
  UNROLL for (int i = 0; i < SPAN; ++i) values[i] = conjugate_if(out->flags & CONJUGATES_C, activate(values[i]));
#if C_ALIGNED && SPAN == RUN
  if (is_inside(out, row, col)) *(__global output_span*)cell = narrow_span(values);
#elif C_ALIGNED
  if (is_inside(out, row, col)) {
    *(__global output_span*)cell = (output_span)(output_narrow(values[0]), output_narrow(values[1]));
  }
#else
  UNROLL for (int i = 0; i < SPAN; ++i) {
    if (is_stored(out, row + i, col)) {
      *cell_below(out, row, col, i) = output_narrow(real_on_diagonal(out, row + i, col, values[i]));
    }
  }
#endif
}

#if SPAN == RUN
INLINE void finish_run(const epilogue* out, const int row, const int col, const run sums) {
  scalar values[RUN];
  split_run(sums, values);
  scale_span(out, values);
  if (reads_c(out)) add_old_span(out, row, col, values);
  add_bias_span(out, row, col, values);
  store_span(out, row, col, values);
}
#endif

// Partial sums are whole column-major tiles, so their runs are always aligned.
INLINE __global run* partial_run(__global scalar* tile, const int tile_m, const int row, const int col) {
  return (__global run*)(tile + col * tile_m + row);
}
)"sv;

}  // namespace gblas::detail::kernels
