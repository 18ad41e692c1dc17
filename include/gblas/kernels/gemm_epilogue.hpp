#pragma once

#include "gblas/kernels/fragment.hpp"

namespace gblas::detail::kernels {

/// From sums to C. C_ALIGNED promises that each run of a column is aligned, and wholly inside or outside C.
inline constexpr std::string_view gemm_epilogue = GBLAS_FRAGMENT("gemm_epilogue.hpp") R"(
// Rows and columns count from the tile's corner.
typedef struct {
  __global output_element* corner;
  long ld;
  int rows;
  int cols;
  scalar alpha;
  scalar beta;
  bool is_conjugated;
} epilogue;

#define OPEN_EPILOGUE(work) open_epilogue(problem, work, c, alpha_buffer, beta_buffer, lists)

INLINE epilogue open_epilogue(const gemm_problem problem, const work_unit work, __global output_element* c,
                              __global const real* alpha_buffer, __global const real* beta_buffer,
                              __global const long* lists) {
  epilogue out;
  out.corner = c + item_offset(problem.c, lists, work.item) + work.col * problem.c.ld + work.row;
  out.ld = problem.c.ld;
  out.rows = min(problem.m - work.row, (long)problem.tile_m);
  out.cols = min(problem.n - work.col, (long)problem.tile_n);
  out.alpha = read_coefficient(problem.alpha, alpha_buffer, work.item);
  out.beta = read_coefficient(problem.beta, beta_buffer, work.item);
  out.is_conjugated = problem.conjugations & CONJUGATES_C;
  // The quick return: even a NaN's bits stay as they are.
  if (equals(out.alpha, 0) && equals(out.beta, 1)) out.cols = 0;
  return out;
}

INLINE bool is_inside(const epilogue out, const int row, const int col) { return row < out.rows && col < out.cols; }
INLINE bool reads_c(const epilogue out) { return !equals(out.beta, 0); }

INLINE void scale_run(const epilogue out, scalar* values) {
  UNROLL for (int i = 0; i < RUN; ++i) values[i] = multiply(out.alpha, values[i]);
}

INLINE scalar plus_old(const epilogue out, const scalar stored, const scalar value) {
  const scalar old = conjugate_if(out.is_conjugated, stored);
  // A complex product with 1 would turn an infinity into NaN.
  return IS_COMPLEX && equals(out.beta, 1) ? value + old : multiply_add(out.beta, old, value);
}

// Apart from storing, so that a work-item can have all its reads of C in flight before its first write.
INLINE void add_old_run(const epilogue out, const int row, const int col, scalar* values) {
  __global const output_element* cell = out.corner + col * out.ld + row;
  scalar old[RUN];
#if C_ALIGNED
  split_run(output_widen_run(is_inside(out, row, col) ? *(__global const output_run*)cell : (output_run)0), old);
#else
  UNROLL for (int i = 0; i < RUN; ++i) {
    old[i] = output_widen(is_inside(out, row + i, col) ? cell[i] : (output_element)0);
  }
#endif
  UNROLL for (int i = 0; i < RUN; ++i) values[i] = plus_old(out, old[i], values[i]);
}

INLINE void store_run(const epilogue out, const int row, const int col, scalar* values) {
  __global output_element* cell = out.corner + col * out.ld + row;
  UNROLL for (int i = 0; i < RUN; ++i) values[i] = conjugate_if(out.is_conjugated, values[i]);
#if C_ALIGNED
  if (is_inside(out, row, col)) *(__global output_run*)cell = output_narrow_run(join_run(values));
#else
  UNROLL for (int i = 0; i < RUN; ++i) {
    if (is_inside(out, row + i, col)) cell[i] = output_narrow(values[i]);
  }
#endif
}

INLINE void finish_run(const epilogue out, const int row, const int col, const run sums) {
  scalar values[RUN];
  split_run(sums, values);
  scale_run(out, values);
  if (reads_c(out)) add_old_run(out, row, col, values);
  store_run(out, row, col, values);
}

// Partial sums are whole column-major tiles, so their runs are always aligned.
INLINE __global run* partial_run(__global scalar* tile, const int tile_m, const int row, const int col) {
  return (__global run*)(tile + col * tile_m + row);
}
)";

}  // namespace gblas::detail::kernels
