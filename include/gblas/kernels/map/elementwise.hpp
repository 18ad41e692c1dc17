#pragma once

#include "gblas/kernels/common/streaming.hpp"
#include "gblas/kernels/map/operations.hpp"

namespace gblas::detail {

/// z is the output, and so is x in the exchanges. Operands may be the same vector. Each item has `groups`
/// groups of `lanes` work-items; with one, a group may serve several items. Aligned chunks start `skew`
/// elements before the first.
GBLAS_SHARED_STRUCT(map_job, {
  vector_argument x{};
  vector_argument y{};
  vector_argument z{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 size = 0;
  i64 items = 0;
  i32 operation = 0;
  i32 groups = 0;
  i32 lane_bits = 0;
  i32 is_aligned = 0;
  i64 skew = 0;
});

namespace kernels {

/// What the element-wise routines make of their coefficients, and of one element's values.
inline constexpr std::string_view blending = GBLAS_FRAGMENT("map/elementwise.hpp") R"(
INLINE bool exchanges(const int operation) { return operation >= SWAP; }

// An exchange gives x = xx * x + xz * z and z = zx * x + zz * z.
typedef struct {
  scalar alpha;
  scalar beta;
  real xx, xz, zx, zz;
  bool has_work;
  bool has_real_alpha;
  bool reads_x;
  bool reads_z;
} factors;

INLINE void read_factors(const int operation, factors* f, const coefficient_argument* alpha, const coefficient_argument* beta,
                         __global const real* alphas, __global const real* betas, const long item) {
  const bool only_moves = operation == COPY || operation == SWAP;
  f->alpha = only_moves ? ZERO : read_coefficient(alpha, alphas, item);
  f->beta = only_moves ? ZERO : read_coefficient(beta, betas, item);
  f->has_work = true;
  f->has_real_alpha = alpha->flags & REAL_ONLY;
  f->reads_x = operation != FILL && operation != SCALE;
  f->reads_z = operation > FILL;
  if (operation == SCALE) f->has_work = !equals(f->alpha, 1);
  if (operation == AXPBY || operation == HADAMARD) {
    f->reads_x = !equals(f->alpha, 0);
    f->reads_z = !equals(f->beta, 0);
    f->has_work = f->reads_x || !equals(f->beta, 1);
  }
  if (alphas != 0 && operation == ROTATE_MODIFIED) {
    // alpha steps through the five parameters. Those that the flag implies are not read.
    const real flag = real_part(f->alpha);
    f->has_work = flag != -2;
    f->xx = flag == 0 ? 1 : real_part(read_coefficient(alpha, alphas, 1));
    f->zx = flag > 0 ? -1 : real_part(read_coefficient(alpha, alphas, 2));
    f->xz = flag > 0 ? 1 : real_part(read_coefficient(alpha, alphas, 3));
    f->zz = flag == 0 ? 1 : real_part(read_coefficient(alpha, alphas, 4));
  }
}

// For FILL, SCALE, AXPBY and HADAMARD.
INLINE scalar blended(const int operation, const factors* f, const scalar x, const scalar y, const scalar z) {
  if (operation == FILL) return f->alpha;
  if (operation == SCALE) return f->has_real_alpha ? real_part(f->alpha) * z : multiply(f->alpha, z);
  const scalar term = operation == AXPBY ? x : multiply(x, y);
  const scalar kept = scaled(f->beta, z);
  return !f->reads_x ? kept : f->reads_z ? multiply_add(f->alpha, term, kept) : multiply(f->alpha, term);
}
)"sv;

/// The same for the cells of vectors.
inline constexpr std::string_view elementwise = GBLAS_FRAGMENT("map/elementwise.hpp") R"(
#define MAP_PARAMETERS                                                                                      \
  const map_job job, __global input_element* x, __global const input_element* y, __global input_element* z, \
      __global const real* alphas, __global const real* betas, __global const long* lists

// Without arithmetic, so that a NaN keeps its bits.
INLINE input_element moved(const input_element cell, const map_job* job) {
#if IS_COMPLEX
  return conjugate_if(job->x.is_conjugated != job->z.is_conjugated, cell);
#else
  return cell;
#endif
}

INLINE void apply(const int operation, const map_job* job, const factors* f, input_element* x_cell,
                  const input_element y_cell, input_element* z_cell) {
  if (operation == COPY || operation == SWAP) {
    const input_element from_z = moved(*z_cell, job);
    *z_cell = moved(*x_cell, job);
    *x_cell = from_z;
    return;
  }
  const scalar x = value_of(*x_cell, job->x.is_conjugated);
  const scalar z = value_of(*z_cell, job->z.is_conjugated);
  scalar new_x = x;
  scalar new_z = z;
  if (operation <= HADAMARD) {
    new_z = blended(operation, f, x, value_of(y_cell, job->y.is_conjugated), z);
  } else if (operation == ROTATE) {
    new_x = real_part(f->alpha) * x + scaled(f->beta, z);
    new_z = real_part(f->alpha) * z - scaled(conjugate_if(true, f->beta), x);
  } else if (operation == ROTATE_MODIFIED) {
    new_x = f->xx * x + f->xz * z;
    new_z = f->zx * x + f->zz * z;
  }
  *x_cell = cell_of(new_x, job->x.is_conjugated);
  *z_cell = cell_of(new_z, job->z.is_conjugated);
}
)"sv;

inline constexpr fragment map_prelude[]{streaming_prelude, vector_cells, shared<map_operation>,
                                        shared<map_job>,   blending,     elementwise};

}  // namespace kernels
}  // namespace gblas::detail
