#pragma once

#include <array>

#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/gemm/arguments.hpp"
#include "gblas/drivers/gemm/geometry.hpp"
#include "gblas/kernels/gemm/split_pieces.hpp"

namespace gblas::detail {

inline constexpr std::array split_pieces_fragments{kernels::basics, kernels::split_pieces};
inline constexpr kernel_source split_pieces_source{"split_pieces", split_pieces_fragments,
                                                   "IS_K_MAJOR IS_ALIGNED GROUP_SIZE"};

/// `side` is the factor's word in the gate.
inline void split_pieces(queue_state& q, const copy2d_launch& copy, const factor_layout& factor, cl_mem gate,
                         cl_uint side) {
  const copy2d_job& job = copy.job;
  constexpr int group_size = 256;
  const auto along = static_cast<cl_uint>(ceil_div(job.length, 128));
  const auto across = static_cast<cl_uint>(ceil_div(job.lines, 64));
  cl_kernel kernel =
      q.kernels.get({&split_pieces_source, {factor.is_k_major ? 1 : 0, factor.alignment / 16, group_size}});
  q.stream.launch(kernel, copy.items * along * across, group_size, job.length, job.lines, job.from, job.to,
                  copy.source, copy.target, copy.lists, along, across, gate, side, q.gate.stamp());
}

/// Copies the factors that the plan packs to scratch, and points the parameters there.
/// Returns the first byte of scratch after them.
inline int64_t pack_factors(queue_state& q, const gemm_problem& problem, const gemm_plan& plan,
                            gemm_parameters& parameters) {
  int64_t start = partial_bytes(problem, plan);
  const auto pack = [&](cl_uint side, const factor_layout& factor, int64_t extent, cl_mem& buffer,
                        placement_argument& where) {
    const packed_factor form = packed_form(problem, plan, factor, extent);
    const copy2d_job job{
        .from = where,
        .to = {start / form.element_bytes, form.ld, form.items > 1 ? form.ld * form.lines : 0},
        .length = factor.is_k_major ? problem.k : extent,
        .lines = factor.is_k_major ? extent : problem.k};
    copy2d_launch copy{
        problem.input,      problem.input,   job, form.items, factor.is_k_major != form.is_k_major, buffer,
        parameters.scratch, parameters.lists};
    if (plan.math == math::split) {
      split_pieces(q, copy, factor, parameters.gate, side);
    } else {
      copy.enqueue(q);
    }
    buffer = copy.target;
    where = job.to;
    start += form.bytes();
  };
  if (plan.packs_a) pack(0, problem.a, problem.m, parameters.a, parameters.problem.a);
  if (plan.packs_b) pack(1, problem.b, problem.n, parameters.b, parameters.problem.b);
  return start;
}

}  // namespace gblas::detail
