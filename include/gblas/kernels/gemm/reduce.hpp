#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(gemm_reduce_key, {
  int group_size = 0;
  int has_clusters = 0;
});

namespace kernels {

/// Adds up the parts of split tiles in a fixed order, and finishes them.
inline constexpr std::string_view gemm_reduce = GBLAS_FRAGMENT("gemm/reduce.hpp") R"(
// A work-item sums one run. With many parts that would be a long chain of loads, so `teams` share them.
KERNEL(GROUP_SIZE) gemm_reduce(GEMM_PARAMETERS, const uint teams, const uint groups_per_tile) {
  __local run team_sums[GROUP_SIZE];
  const uint id = get_local_id(0);
  const uint team_size = GROUP_SIZE / teams;
  const uint team = id / team_size;
  const uint tile = (uint)get_group_id(0) / groups_per_tile;
  const uint first = ((uint)get_group_id(0) % groups_per_tile * team_size + id % team_size) * RUN;
  const int row = first % job.tile_m;
  const int col = first / job.tile_m;
  work_unit work;
  locate_tile(&work, &job, job.whole_tiles + tile);
  epilogue out;
  OPEN_EPILOGUE(out, work);
  const bool is_needed = is_inside(&out, row, col) & !IS_SHUT_OUT;

  const long tile_runs = job.tile_m * job.tile_n / RUN;
  const long part_step = job.split_tiles * tile_runs;
  __global const run* parts = (__global const run*)partial_sums + tile * tile_runs + first / RUN;
  run total = 0;
  for (uint start = team; is_needed && start < job.splits; start += 8 * teams) {
    run loaded[8];
    UNROLL for (int i = 0; i < 8; ++i) {
      const uint part = start + i * teams;
      loaded[i] = part < job.splits ? parts[part * part_step] : (run)0;
    }
    UNROLL for (int i = 1; i < 8; ++i) loaded[0] += loaded[i];
    total += loaded[0];
  }
  team_sums[id] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (team == 0 && is_needed) {
    for (uint other = 1; other < teams; ++other) total += team_sums[id + other * team_size];
    finish_run(&out, row, col, total);
  }
}
)"sv;

inline constexpr fragment gemm_reduce_code[]{gemm_prelude, gemm_epilogue, gemm_reduce};
inline constexpr kernel<gemm_key, gemm_reduce_key> gemm_reduce_kernel{"gemm_reduce", gemm_reduce_code};

}  // namespace kernels
}  // namespace gblas::detail
