#pragma once

#include "gblas/kernels/map/elementwise.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(map_serial_key, {
  element_format input_format{};
  map_operation operation{};
  int stretch = 16384;
});

namespace kernels {

/// An element-wise routine for a CPU, whose compiler makes the best vectors of plain loops. A work-item takes
/// STRETCH elements. The job's `is_aligned` says that all strides are 1.
inline constexpr std::string_view map_serial = GBLAS_FRAGMENT("map/serial.hpp") R"(
INLINE void apply_at(const map_job* job, const factors* f, __global input_element* x, __global const input_element* y,
                     __global input_element* z) {
  input_element x_cell = f->reads_x ? *x : (input_element)0;
  input_element z_cell = f->reads_z ? *z : (input_element)0;
  apply(OPERATION, job, f, &x_cell, OPERATION == HADAMARD && f->reads_x ? *y : (input_element)0, &z_cell);
  *z = z_cell;
  if (exchanges(OPERATION)) *x = x_cell;
}

// Compilers make no vectors of complex numbers, which are vectors already.
#if IS_COMPLEX
#define FAST_LOOP _Pragma("unroll 8")
#else
#define FAST_LOOP _Pragma("clang loop vectorize(assume_safety) ")
#endif

KERNEL(1) map_serial(MAP_PARAMETERS) {
  if (!IS_PRESENT(1)) return;
  const long item = (uint)get_group_id(0) / job.groups;
  const long first = (long)((uint)get_group_id(0) % job.groups) * STRETCH;
  factors f;
  read_factors(OPERATION, &f, &job.alpha, &job.beta, alphas, betas, item);
  const int count = f.has_work ? min(job.size - first, (long)STRETCH) : 0;
  x += item_offset(&job.x.where, lists, item) + first * job.x.where.ld;
  y += item_offset(&job.y.where, lists, item) + first * job.y.where.ld;
  z += item_offset(&job.z.where, lists, item) + first * job.z.where.ld;

  // Operands are the same or apart, so no turn depends on another. The usual case has a loop with no conditions inside.
  if (!job.is_aligned) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (int at = 0; at < count; ++at) {
      apply_at(&job, &f, x + at * job.x.where.ld, y + at * job.y.where.ld, z + at * job.z.where.ld);
    }
  } else if (f.reads_x && f.reads_z) {
    FAST_LOOP for (int at = 0; at < count; ++at) apply_at(&job, &f, x + at, y + at, z + at);
  } else {
    FAST_LOOP for (int at = 0; at < count; ++at) apply_at(&job, &f, x + at, y + at, z + at);
  }
}
)"sv;

inline constexpr fragment map_serial_code[]{map_prelude, map_serial};
inline constexpr kernel<map_serial_key> map_serial_kernel{"map_serial", map_serial_code};

}  // namespace kernels
}  // namespace gblas::detail
