#pragma once

#include "gblas/kernels/solve/substitution.hpp"

namespace gblas::detail::kernels {

/// One panel of a solve. Group 0 walks the panel's blocks. Meanwhile each other group takes a block of the
/// rows below, and adds the terms of the panel before to their carried sums. So no group waits for another.
inline constexpr std::string_view solve_vector = GBLAS_FRAGMENT("solve/solve_vector.hpp") R"(
// Adds a work-item's terms of one block of solved unknowns.
INLINE scalar add_block(scalar sum, const solve_job* job, __global const input_element* a, __global const input_element* x,
                        const long row, const long column, const int low) {
  input_element entries[TERMS];
  input_element unknowns[TERMS];
  load_entries(entries, job, a, row, column, low, BLOCK);
  const long step = job->x.where.ld * (job->is_backward ? -SLICES : SLICES);
  const long place = index_at(job, column) * job->x.where.ld;
  EACH(term, TERMS) unknowns[term] = term * SLICES >= low ? x[place + term * step] : (input_element)0;
  EACH(term, TERMS) sum = multiply_add(input_widen(entries[term]), value_of(unknowns[term], job->x.is_conjugated), sum);
  return sum;
}

KERNEL(GROUP_SIZE) solve_vector(const solve_job job, __global const input_element* restrict a, __global input_element* x,
                                __global scalar* partials) {
  __local scalar triangle[BLOCK * (BLOCK + 1)];
  __local scalar inverses[BLOCK];
  __local scalar pending[BLOCK];
  __local scalar sums[GROUP_SIZE];
  const uint id = get_local_id(0);
  // Neighbouring work-items read neighbouring cells.
  const int row = job.is_transposed ? id / SLICES : id % BLOCK;
  const int slice = job.is_transposed ? id % SLICES : id / BLOCK;
  a += job.a.where.offset;
  x += job.x.where.offset;

  const bool solves = get_group_id(0) == 0;
  const long first = solves ? job.first : job.end + ((long)get_group_id(0) - 1) * BLOCK;
  const long end = solves ? job.end : min(first + BLOCK, job.size);
  for (long start = first; start < end; start += BLOCK) {
    const long position = start + row;
    const bool exists = position < end;
    const bool owns_unknown = id < BLOCK && start + id < end;
    const long cell = index_at(&job, start + id) * job.x.where.ld;
    const long ring_place = (start + id) & job.ring_mask;

    // These loads are not used until after the loop below, so that all wait for memory together.
    input_element own_entries[TERMS];
    load_entries(own_entries, &job, a, position, start + slice, near(row - slice - job.reach),
                 solves && exists ? row - slice - job.is_unit : -1);
    const input_element right_side = solves && owns_unknown ? x[cell] : (input_element)0;
    scalar known = owns_unknown && start < job.carried_end ? partials[ring_place] : ZERO;

    scalar sum = ZERO;
    const long nearest = max(job.first_term, start - job.reach) & -BLOCK;
    _Pragma("unroll 1") for (long earlier = nearest; earlier < (solves ? start : job.first); earlier += BLOCK) {
      const int low = exists ? near(position - job.reach - earlier - slice) : BLOCK;
      sum = add_block(sum, &job, a, x, position, earlier + slice, low);
    }
    sums[slice * BLOCK + row] = sum;
    EACH(term, TERMS) triangle[row * (BLOCK + 1) + term * SLICES + slice] = input_widen(own_entries[term]);
    const long output = job.is_backward ? job.end - 1 - start - id : start + id - job.first;
    for (int slot = 0; owns_unknown && slot < job.slots; ++slot) known += partials[slot * (job.end - job.first) + output];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (id < BLOCK) {
      EACH(other, SLICES) known += sums[other * BLOCK + id];
      if (job.is_unit || !owns_unknown) triangle[id * (BLOCK + 2)] = ONE;
      if (solves) inverses[id] = inverse_of(triangle[id * (BLOCK + 2)]);
    }
    const int count = solves ? min(end - start, (long)BLOCK) : 0;
    const scalar value = substitute(&job, triangle, inverses, pending, count, value_of(right_side, job.x.is_conjugated) - known);
    if (owns_unknown && solves) x[cell] = cell_of(value, job.x.is_conjugated);
    if (owns_unknown && !solves) partials[ring_place] = known;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
)"sv;

inline constexpr fragment solve_vector_code[]{solve_prelude, substitution, solve_vector};
inline constexpr kernel<band_key, solve_key> solve_vector_kernel{
    "solve_vector", solve_vector_code, {.rounds_exactly = true}};

}  // namespace gblas::detail::kernels
