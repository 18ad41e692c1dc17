#pragma once

#include "gblas/kernels/gemm/work.hpp"

namespace gblas::detail::kernels {

/// From sums to C.
inline constexpr std::string_view gemm_epilogue = GBLAS_FRAGMENT("gemm/epilogue.hpp") R"(
// C is the sums modulo alpha. A modulus of 0 leaves it alone.
#define WRITES_RESIDUES (OUTPUT_FORMAT == RESIDUE)

// Rows and columns count from the tile's corner.
typedef struct {
  __global output_element* corner;
  long ld;
  long top;
  long left;
  int rows;
  int cols;
  scalar alpha;
  scalar beta;
#if WRITES_RESIDUES
  uint reciprocal;
#endif
  __global const void* bias;
  long first_bias;
  long bias_stride;
  uint bias_axis;
  uint activation;
  uint flags;
  // The value of row - col on the diagonal, and its least and most in the cells that C has.
  int diagonal;
  int least_below;
  int most_below;
  // Each run is aligned, and wholly inside or outside C.
  bool has_whole_runs;
  const divisor* image_rows;
  long image_gap;
#if HAS_FORMULA
  formula_site site;
#endif
  // For those that do not change along k.
  scales of_a;
  scales of_b;
} epilogue;

#define FAR_FROM_TILE (1 << 29)
#if HAS_FORMULA
#define OPEN_FORMULA(out, work) OPEN_SITE(out.site, work.item, work.row, work.col)
#else
#define OPEN_FORMULA(out, work)
#endif
#define OPEN_EPILOGUE(out, work)                                                \
  open_epilogue(&out, &job, &work, c, alpha_buffer, beta_buffer, bias, lists); \
  OPEN_SCALES(out.of_a, out.of_b, work.item);                                   \
  OPEN_FORMULA(out, work)

INLINE void open_epilogue(epilogue* out, const gemm_job* job, const work_unit* work, __global output_element* c,
                          __global const real* alpha_buffer, __global const real* beta_buffer,
                          __global const void* bias, __global const long* lists) {
  out->corner = c + item_offset(&job->c, lists, work->item) + work->col * job->c.ld + work->row;
  out->ld = job->c.ld;
  out->rows = min(job->m - work->row, (long)job->tile_m);
  out->cols = min(job->n - work->col, (long)job->tile_n);
  out->alpha = read_coefficient(&job->alpha, alpha_buffer, work->item);
  out->beta = read_coefficient(&job->beta, beta_buffer, work->item);
  out->bias = bias;
  out->bias_axis = IS_FUSED ? job->bias : NONE;
  out->first_bias = job->bias_offset + (out->bias_axis == PER_ROW ? work->row : work->col) * job->bias_stride;
  out->bias_stride = job->bias_stride;
  out->activation = IS_FUSED && !IS_COMPLEX ? job->activation : NONE;
  out->flags = job->flags;
  out->diagonal = clamp(work->col - work->row, -(long)FAR_FROM_TILE, (long)FAR_FROM_TILE);
  out->least_below = TAKES_TRIANGLES && job->form == LOWER ? out->diagonal : -FAR_FROM_TILE;
  out->most_below = TAKES_TRIANGLES && job->form == UPPER ? out->diagonal : FAR_FROM_TILE;
  const bool misses_diagonal = out->least_below <= -out->cols && out->most_below >= out->rows;
  out->has_whole_runs = IS_SIMPLE || (job->flags & C_IS_IN_RUNS && misses_diagonal);
  out->top = work->row;
  out->left = work->col;
  out->image_rows = &job->image_rows;
  out->image_gap = job->c.step - job->c.ld;
  if (work->is_idle) out->cols = 0;
#if WRITES_RESIDUES
  out->reciprocal = 0xFFFFFFFF / max(out->alpha, 1u);
  if (out->alpha == 0) out->cols = 0;
#endif
  // The quick return: even a NaN's bits stay as they are.
  if (!HAS_FORMULA && !out->bias_axis && !out->activation && equals(out->alpha, 0) && equals(out->beta, 1)) out->cols = 0;
}

INLINE bool is_inside(const epilogue* out, const int row, const int col) { return row < out->rows && col < out->cols; }
INLINE bool is_stored(const epilogue* out, const int row, const int col) {
  return is_inside(out, row, col) && (!TAKES_TRIANGLES || (row - col >= out->least_below && row - col <= out->most_below));
}

INLINE __global output_element* cell_at(const epilogue* out, const int row, const int col) {
  return out->corner + col * out->ld + row + (GATHERS ? divided((uint)out->top + row, out->image_rows) * out->image_gap : 0);
}

// One address serves a whole run, unless an image may end within it.
INLINE __global output_element* cell_below(const epilogue* out, const int row, const int col, const int distance) {
  return GATHERS ? cell_at(out, row + distance, col) : cell_at(out, row, col) + distance;
}

INLINE scalar real_on_diagonal(const epilogue* out, const int row, const int col, const scalar value) {
#if IS_COMPLEX && TAKES_TRIANGLES
  if (out->flags & HAS_REAL_DIAGONAL && row - col == out->diagonal) return (scalar)(value.x, 0);
#endif
  return value;
}

INLINE bool reads_c(const epilogue* out) { return !WRITES_RESIDUES && !equals(out->beta, 0); }

// Past the edge it is the last one again. An alpha of 0 hides them.
INLINE float scale_of_row(const epilogue* out, const int row) {
  return equals(out->alpha, 0) ? 0 : scale_at(&out->of_a, out->top + min(row, out->rows - 1), 0);
}
INLINE float scale_of_column(const epilogue* out, const int col) {
  return equals(out->alpha, 0) ? 0 : scale_at(&out->of_b, out->left + min(col, max(out->cols - 1, 0)), 0);
}

#if WRITES_RESIDUES
// A multiple of the modulus takes the sum's sign away, and the quotient is at most one too small.
INLINE uint residue_of_sum(const epilogue* out, const uint sum) {
  const uint positive = sum + out->reciprocal / 2 * out->alpha;
  const uint rest = positive - mul_hi(positive, out->reciprocal) * out->alpha;
  return min(rest, rest - out->alpha);
}
#endif

INLINE scalar scaled_sum(const epilogue* out, const int row, const int col, scalar sum) {
#if WRITES_RESIDUES
  return residue_of_sum(out, sum);
#endif
#if A_SCALING == BY_LINES
  sum *= scale_of_row(out, row);
#endif
#if B_SCALING == BY_LINES
  sum *= scale_of_column(out, col);
#endif
  return multiply(out->alpha, sum);
}

INLINE void scale_run(const epilogue* out, const int row, const int col, scalar* values) {
  EACH(i, RUN) values[i] = scaled_sum(out, row + i, col, values[i]);
}

INLINE scalar plus_old(const epilogue* out, const scalar stored, const scalar value) {
  const scalar old = conjugate_if(out->flags & CONJUGATES_C, stored);
  // A complex product with 1 would turn an infinity into NaN.
  return IS_COMPLEX && equals(out->beta, 1) ? value + old : multiply_add(out->beta, old, value);
}

// Apart from storing, so that a work-item can have all its reads of C in flight before its first write.
INLINE void add_old_run(const epilogue* out, const int row, const int col, scalar* values) {
  scalar old[RUN];
  if (out->has_whole_runs) {
    split_run(output_widen_run(is_inside(out, row, col) ? *(__global const output_run*)cell_at(out, row, col) : (output_run)0), old);
  } else {
    EACH(i, RUN) {
      const output_element stored = is_stored(out, row + i, col) ? *cell_below(out, row, col, i) : (output_element)0;
      old[i] = real_on_diagonal(out, row + i, col, output_widen(stored));
    }
  }
  EACH(i, RUN) values[i] = plus_old(out, old[i], values[i]);
}

// Past the edge it is the last one again.
INLINE scalar bias_at(const epilogue* out, const int row, const int col) {
  const int in_tile = out->bias_axis == PER_ROW ? min(row, out->rows - 1) : min(col, max(out->cols - 1, 0));
  const long index = out->first_bias + in_tile * out->bias_stride;
#if SUM_FORMAT == F32
  if (!(out->flags & HAS_FLOAT_BIAS)) {
    const ushort bits = ((__global const ushort*)out->bias)[index];
    // A 16-bit C takes no other 16-bit format.
    const bool is_bfloat = IS_NARROW(OUTPUT_FORMAT) ? OUTPUT_FORMAT == BF16 : out->flags & HAS_BFLOAT_BIAS;
    return is_bfloat ? widen_from(BF16, bits) : widen_from(F16, bits);
  }
#endif
  return conjugate_if(out->flags & CONJUGATES_BIAS, ((__global const scalar*)out->bias)[index]);
}

INLINE void add_bias_run(const epilogue* out, const int row, const int col, scalar* values) {
  if (out->bias_axis) EACH(i, RUN) values[i] += bias_at(out, row + i, col);
}

INLINE void store_run(const epilogue* out, const int row, const int col, scalar* values) {
  EACH(i, RUN) values[i] = activate(out->activation, values[i]);
#if HAS_FORMULA
  EACH(i, RUN) if (is_inside(out, row + i, col)) values[i] = formula_at(&out->site, values[i], row + i, col);
#endif
  EACH(i, RUN) values[i] = conjugate_if(out->flags & CONJUGATES_C, values[i]);
  if (out->has_whole_runs) {
    if (is_inside(out, row, col)) *(__global output_run*)cell_at(out, row, col) = output_narrow_run(join_run(values));
    return;
  }
  EACH(i, RUN) {
    if (is_stored(out, row + i, col)) {
      *cell_below(out, row, col, i) = output_narrow(real_on_diagonal(out, row + i, col, values[i]));
    }
  }
}

INLINE void finish_run(const epilogue* out, const int row, const int col, const run sums) {
  scalar values[RUN];
  split_run(sums, values);
  scale_run(out, row, col, values);
  if (reads_c(out)) add_old_run(out, row, col, values);
  add_bias_run(out, row, col, values);
  store_run(out, row, col, values);
}

// Partial sums are whole column-major tiles, so their runs are always aligned.
INLINE __global run* partial_run(__global scalar* tile, const int tile_m, const int row, const int col) {
  return (__global run*)(tile + col * tile_m + row);
}
)"sv;

}  // namespace gblas::detail::kernels
