#pragma once

#include "gblas/kernels/common/division.hpp"
#include "gblas/kernels/factor/common.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(small_solve_constant, longest_small_column = 64, small_solve_lanes = 8);

/// What happens to a column, in this order.
GBLAS_SHARED_ENUM(solve_step, swaps_forward = 1, reflects_forward = 2, solves_lower = 4, solves_upper = 8,
                  reflects_backward = 16, swaps_backward = 32);

/// The three matrices lie in one buffer. `order` is that of the triangles, and the number of swaps or
/// reflectors.
GBLAS_SHARED_STRUCT(small_solve_job, {
  strided_argument b{};
  strided_argument lower{};
  strided_argument upper{};
  strided_argument reflectors{};
  vector_argument tau{};
  index_argument pivots{};
  i64 columns = 0;
  i64 items = 0;
  i32 rows = 0;
  i32 order = 0;
  u32 steps = 0;
  /// Those of the steps whose triangles have a unit diagonal.
  u32 unit_steps = 0;
});

namespace kernels {

/// All of a solve with small factors, in one launch.
inline constexpr std::string_view small_solve = GBLAS_FRAGMENT("factor/small_solve.hpp") R"(
// A team of lanes keeps one column of an item's B in local memory, and after it a cell for each lane.
#define LANES SMALL_SOLVE_LANES
#define TEAM_CELLS (LONGEST_SMALL_COLUMN + LANES)
#define ENTRY(row, column) conjugate_if(is_conjugated, cells[(row) * steps.x + (column) * steps.y])
#define OF_STEP(field) (step == SOLVES_LOWER ? job.lower.field : step == SOLVES_UPPER ? job.upper.field : job.reflectors.field)

KERNEL(GROUP_SIZE) small_solve(const small_solve_job job, __global scalar* b, __global const scalar* a, __global const scalar* tau,
                               __global const int* pivots, __global const long* lists) {
  __local scalar columns[GROUP_SIZE / LANES * TEAM_CELLS];
  __local scalar* const x = columns + get_local_id(0) / LANES * TEAM_CELLS;
  __local scalar* const parts = x + LONGEST_SMALL_COLUMN;
  const int lane = get_local_id(0) % LANES;
  // Spare teams take the last one's factors, and a column of zeros.
  const long team = min((long)get_global_id(0) / LANES, job.items * job.columns - 1);
  const long item = job.columns == 1 ? team : team / job.columns;
  const int stored_rows = team == get_global_id(0) / LANES ? job.rows : 0;
  b += item_offset(&job.b.where, lists, item) + (team - item * job.columns) * job.b.where.ld;
  tau += item_offset(&job.tau.where, lists, item);
  const long3 offsets = (long3)(item_offset(&job.lower.where, lists, item), item_offset(&job.upper.where, lists, item),
                                item_offset(&job.reflectors.where, lists, item));
  for (int row = lane; row < job.rows; row += LANES) {
    x[row] = row < stored_rows ? conjugate_if(job.b.is_conjugated, b[row * job.b.row_step]) : ZERO;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  ROLLED for (uint pending = job.steps; pending != 0; pending &= pending - 1) {
    const uint step = pending & -pending;
    const bool solves = step & (SOLVES_LOWER | SOLVES_UPPER), reflects = step & (REFLECTS_FORWARD | REFLECTS_BACKWARD);
    const bool is_conjugated = OF_STEP(is_conjugated), is_backward = step >= SOLVES_UPPER;
    const long2 steps = (long2)(OF_STEP(row_step), OF_STEP(where.ld));
    __global const scalar* const cells = a + (step == SOLVES_LOWER ? offsets.x : step == SOLVES_UPPER ? offsets.y : offsets.z);
    ROLLED for (int done = 0; done < job.order; ++done) {
      const int column = is_backward ? job.order - 1 - done : done;
      const int first = (step == SOLVES_UPPER ? 0 : column + 1) + lane;
      const int end = step == SOLVES_UPPER ? column : reflects ? job.rows : solves ? job.order : 0;
      // What the other rows lose is their entry times this.
      scalar share = solves | reflects ? x[column] : ZERO;
      if (solves & !(job.unit_steps & step)) share = quotient(share, ENTRY(column, column));
      if (reflects) {
        scalar part = ZERO;
        for (int row = first; row < end; row += LANES) part = multiply_add(conjugate_if(true, ENTRY(row, column)), x[row], part);
        parts[lane] = part;
      }
      if (!solves & !reflects & (lane == 0)) {
        const int pivot = pivot_at(&job.pivots, job.rows, pivots, lists, item, column);
        const scalar held = x[column];
        x[column] = x[pivot];
        x[pivot] = held;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (reflects) {
        EACH(other, LANES) share += parts[other];
        // Forward, reflectors make Q's adjoint.
        share = multiply(conjugate_if(job.tau.is_conjugated == is_backward, tau[column * job.tau.where.ld]), share);
      }
      if ((solves | reflects) & (lane == 0)) x[column] = solves ? share : x[column] - share;
      for (int row = first; row < end; row += LANES) x[row] = multiply_add(-ENTRY(row, column), share, x[row]);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  for (int row = lane; row < stored_rows; row += LANES) b[row * job.b.row_step] = conjugate_if(job.b.is_conjugated, x[row]);
}
)"sv;

inline constexpr fragment small_solve_code[]{
    factor_prelude,          unbounded,  division, shared<small_solve_constant>, shared<solve_step>,
    shared<small_solve_job>, small_solve};
inline constexpr kernel<band_key> small_solve_kernel{
    "small_solve", small_solve_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
