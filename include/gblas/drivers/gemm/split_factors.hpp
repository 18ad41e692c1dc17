#pragma once

// The first step of a product that has one: its factors go to scratch, as pieces or as aligned copies.

#include <algorithm>

#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/gemm/arguments.hpp"
#include "gblas/kernels/gemm/pack.hpp"
#include "gblas/kernels/gemm/reorder_pairs.hpp"
#include "gblas/kernels/gemm/turn_bytes.hpp"

namespace gblas::detail {

/// For the kernels before and after a main loop.
inline int helper_group_size(queue_state& q, element_format input) {
  return as_int(power_below(std::min(256, q.group_limit(kernel_family::gemm, input))));
}

inline constexpr int splitter_group_size = 256;
inline constexpr int packer_loads = 4;

inline kernel_variant splitter_for(const splitting& way, const factor_layout& factor) {
  return way.splitter->with({.is_k_major = factor.is_k_major,
                             .is_aligned = factor.alignment == 16,
                             .group_size = splitter_group_size});
}

inline kernel_variant packer_for(queue_state& q, element_format input) {
  return kernels::gemm_pack_kernel.with({.group_size = helper_group_size(q, input), .loads = packer_loads});
}

inline kernel_variant turner_for(queue_state& q, element_format input) {
  return kernels::turn_bytes_kernel.with({helper_group_size(q, input)});
}

inline kernel_variant reorderer_for(queue_state& q, element_format input) {
  return kernels::reorder_pairs_kernel.with({helper_group_size(q, input)});
}

/// Writes the factors that the plan packs at `free`, moves that past them, and points the arguments there.
inline void split_factors(queue_state& q, const gemm_problem& problem, const gemm_plan& plan,
                          gemm_arguments& arguments, memory& free) {
  const splitting& way = splitting_for(plan.math);
  const memory scratch = free.start();
  const int group_size = helper_group_size(q, problem.input());
  // 16-bit factors that keep their direction share one launch.
  pack_job quads[2]{};
  memory sources[2]{};
  // A side is also the factor's word in the gate.
  for (const u32 side : {0U, 1U}) {
    const bool is_a = side == 0;
    if (!(is_a ? plan.packs_a : plan.packs_b)) continue;
    const factor_layout& factor = is_a ? problem.a : problem.b;
    const int64_t extent = is_a ? problem.m : problem.n;
    const packed_factor packed = packed_as_planned(problem, plan, factor, extent);
    memory& data = is_a ? arguments.a : arguments.b;
    placement& where = is_a ? arguments.job.a : arguments.job.b;
    copy2d_job job{.from = where,
                   .to = {free.offset() / packed.format.bytes, packed.ld,
                          packed.items > 1 ? packed.ld * packed.lines : 0},
                   .length = factor.is_k_major ? problem.k : extent,
                   .lines = factor.is_k_major ? extent : problem.k};
    const bool transposes = factor.is_k_major != packed.is_k_major;
    const auto launch_in_squares = [&](const kernel_variant& variant, int64_t cells, int64_t lines) {
      job.squares_along = static_cast<u32>(ceil_div(job.length, cells));
      job.squares_across = static_cast<u32>(ceil_div(job.lines, lines));
      q.stream.launch(variant, packed.items * job.squares_along * job.squares_across, group_size, job, data,
                      scratch, arguments.lists);
    };
    if (way.splitter != nullptr) {
      const auto along = static_cast<u32>(ceil_div(job.length, 128));
      const auto across = static_cast<u32>(ceil_div(job.lines, 64));
      q.stream.launch(splitter_for(way, factor), packed.items * along * across, splitter_group_size,
                      job.length, job.lines, job.from, job.to, data, scratch, arguments.lists, along, across,
                      arguments.gate, side, q.gate.stamp(),
                      arguments.job.gate & bit_if(true, gating::if_refused));
    } else if (plan.loop->reorders_pairs) {
      job.flags = bit_if(transposes, copy_flag::transposes);
      launch_in_squares(reorderer_for(q, problem.input()),
                        transposes ? group_size / 4 : 8 * int64_t{group_size}, transposes ? 32 : 1);
    } else if (packed.format.bytes == 2 && !transposes && packed.bytes() < int64_t{1} << 32) {
      const int64_t line_quads = ceil_div(job.length, 4);
      quads[side] = {job.from,
                     job.to,
                     divisor_of(line_quads),
                     divisor_of(job.lines),
                     static_cast<u32>(job.length),
                     static_cast<u32>(line_quads * job.lines * packed.items)};
      sources[side] = data;
    } else if (is_byte(factor.format) && transposes && factor.alignment >= 8 && group_size >= 8) {
      launch_in_squares(turner_for(q, problem.input()), 64, 2 * int64_t{group_size});
    } else {
      copy2d_launch{factor.format, packed.format, job,     packed.items,
                    transposes,    data,          scratch, arguments.lists}
          .enqueue(q);
    }
    data = scratch;
    where = job.to;
    free = free.plus(packed.bytes());
  }
  if (quads[0].quads + quads[1].quads == 0) return;
  const auto groups = [&](const pack_job& job) {
    return ceil_div(job.quads, int64_t{packer_loads} * group_size);
  };
  q.stream.launch(packer_for(q, problem.input()), groups(quads[0]) + groups(quads[1]), group_size, quads[0],
                  quads[1], sources[0], sources[1], scratch, arguments.lists,
                  static_cast<u32>(groups(quads[0])));
}

}  // namespace gblas::detail
