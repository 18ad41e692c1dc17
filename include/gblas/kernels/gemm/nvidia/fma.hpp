#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/nvidia/element_copier.hpp"
#include "gblas/kernels/gemm/nvidia/pipeline.hpp"
#include "gblas/kernels/gemm/nvidia/ptx.hpp"
#include "gblas/kernels/gemm/nvidia/staged_epilogue.hpp"

namespace gblas::detail::kernels {

inline constexpr std::string_view gemm_fma_shape = GBLAS_FRAGMENT("gemm/nvidia/fma.hpp") R"(
// A work-group sums a TILE_M x TILE_N tile, and each warp ITEM_M x ITEM_N of it, with its lanes 8 down by 4 across. A small
// or narrow tile has too few warps to hide latency, so SLICES sets of them share each panel's TILE_K steps.
#define WARPS_DOWN (TILE_M / ITEM_M)
#define GROUP_SIZE (32 * WARPS_DOWN * (TILE_N / ITEM_N) * SLICES)
#define STEPS (TILE_K / SLICES)

// A lane's rows and columns come in clumps of neighbours, which one instruction reads.
#define LANE_M (ITEM_M / 8)
#define LANE_N (ITEM_N / 4)
#define CLUMP_M MIN(RUN, LANE_M)
#define CLUMP_N MIN(RUN, LANE_N)

#define PATCH_ROWS (8 * CLUMP_M)
#define PATCH_COLS MIN(ITEM_N, 128 * RUN / PATCH_ROWS)
#define CONJUGATES_PANELS IS_COMPLEX
#define FETCHES_UNALIGNED 0

#define COPY_STEP (GROUP_SIZE / TILE_K)
#if IS_COMPLEX
#define COPY_ELEMENT "cp.async.ca.shared.global.L2::128B [%0], [%1], 8"
#define ZERO_ELEMENT "st.shared.b64 [%0], 0;"
#else
#define COPY_ELEMENT "cp.async.ca.shared.global.L2::128B [%0], [%1], 4"
#define ZERO_ELEMENT "st.shared.b32 [%0], 0;"
#endif

// The first element of a panel that a work-item copies: x is across the tile, and y along k. Neighbours go along the contiguous
// direction, and a warp's lines are as far apart in the banks as they can be.
INLINE uint2 first_copied(const bool is_k_major) {
  const uint id = get_local_id(0);
  const uint line = id / COPY_STEP;
  return is_k_major ? (uint2)(id / 8 % COPY_STEP, id % 8 + id / (8 * COPY_STEP) * 8)
                    : (uint2)(id % COPY_STEP, line & ~5 | line % 2 * 4 | line / 4 % 2);
}

// Pairs of lanes read the same clump of A, which local memory serves as broadcasts.
INLINE uint2 lane_corner() { return (uint2)(lane_id() / 2 % 8 * CLUMP_M, (lane_id() / 16 * 2 + lane_id() % 2) * CLUMP_N); }

INLINE void read_clump(scalar* into, __local const char* from, const int count) {
  if (count == RUN) {
    split_run(*(__local const run*)from, into);
#if RUN == 4
  } else if (count == 2) {
    const float2 pair = *(__local const float2*)from;
    into[0] = pair.x;
    into[1] = pair.y;
#endif
  } else {
    into[0] = *(__local const scalar*)from;
  }
}
)"sv;

/// The main loop for float and complex float on NVIDIA from compute capability 8.0 on.
inline constexpr std::string_view gemm_fma_sums = GBLAS_FRAGMENT("gemm/nvidia/fma.hpp") R"(
typedef struct {
  scalar a[LANE_M];
  scalar b[LANE_N];
} factors;

INLINE void read_factors(factors* into, __local const char* from_a, __local const char* from_b, const uint k) {
  UNROLL for (int i = 0; i < LANE_M; i += CLUMP_M) read_clump(into->a + i, from_a + cell_offset_a(8 * i, k), CLUMP_M);
  UNROLL for (int j = 0; j < LANE_N; j += CLUMP_N) read_clump(into->b + j, from_b + cell_offset_b(4 * j, k), CLUMP_N);
}

// Back and forth, so that each product shares a factor with the one before, which spares register bandwidth.
INLINE void accumulate(scalar* sums, const factors* from) {
  EACH(j, LANE_N) EACH(step, LANE_M) {
    const int i = j % 2 == 1 ? step : LANE_M - 1 - step;
    sums[j * LANE_M + i] = multiply_add(from->b[j], from->a[i], sums[j * LANE_M + i]);
  }
}

INLINE void stage_patch(__local scalar* patch, const scalar* sums, const int down, const int across) {
  const uint2 mine = lane_corner();
  EACH(j, PATCH_COLS / 4) {
    const scalar* const clump = sums + (across * (PATCH_COLS / 4) + j) * LANE_M + down * CLUMP_M;
    __local scalar* const cell = patch + patch_cell(mine.x, mine.y + j / CLUMP_N * 4 * CLUMP_N + j % CLUMP_N);
#if CLUMP_M == RUN
    *(__local run*)cell = join_run(clump);
#else
    EACH(i, CLUMP_M) cell[i] = clump[i];
#endif
  }
}
)"sv;

inline constexpr std::string_view gemm_fma = GBLAS_FRAGMENT("gemm/nvidia/fma.hpp") R"(
LIMITED_KERNEL(GROUP_SIZE) gemm_fma(GEMM_PARAMETERS) {
  __local run memory[MAX(STAGES * STAGE_BYTES, GROUP_SIZE / 32 * PATCH_CELLS * SCALAR_BYTES) / 16];
  RETURN_IF_GATED;
  work_unit work;
  locate_unit(&work, &job, get_group_id(0));
  const long depth = depth_to_read(&job, &work, alpha_buffer);
  const int whole_panels = (ulong)max(depth - 1, 0L) / TILE_K;
  const uint flags = flags_of(&job);
  pipeline ring;
  open_copier_a(&ring.a, a + item_offset(&job.a, lists, work.item), job.a.ld, work.row, job.m, work.first_k, flags);
  open_copier_b(&ring.b, b + item_offset(&job.b, lists, work.item), job.b.ld, work.col, job.n, work.first_k, flags);
  fill_pipeline(&ring, shared_address(memory), whole_panels, depth - (long)whole_panels * TILE_K, flags);

  const uint slice = warp_id() % SLICES;
  const uint part = warp_id() / SLICES;
  const int2 corner = (int2)(part % WARPS_DOWN * ITEM_M, part / WARPS_DOWN * ITEM_N);
  __local const char* const mine_a = (__local char*)memory + hidden(cell_offset_a(corner.x + lane_corner().x, slice * STEPS));
  __local const char* const mine_b =
      (__local char*)memory + hidden(A_PANEL_BYTES + cell_offset_b(corner.y + lane_corner().y, slice * STEPS));
  scalar sums[LANE_N * LANE_M];
  EACH(sum, LANE_N * LANE_M) sums[sum] = 0;

  factors held[2];
  read_factors(&held[0], mine_a, mine_b, 0);
  _Pragma("unroll 1") for (int left = whole_panels; left >= 0; --left) {
    EACH(k, STEPS) {
      if (k == STEPS - 1) advance_pipeline(&ring, flags);
      const uint stage = ring.stage - ring.first_stage;
      read_factors(&held[1 - k % 2], mine_a + stage, mine_b + stage, (k + 1) % STEPS);
      if (k == STEPS - 1) refill_pipeline(&ring, left);
      accumulate(sums, &held[k % 2]);
    }
    commit_refill(&ring, left, flags);
  }

  LOCATE_AGAIN(work);
  epilogue out;
  OPEN_EPILOGUE(out, work);
  finish_by_patches(&out, corner, slice, sums, (__local scalar*)memory + part * (SLICES * PATCH_CELLS), work.is_split,
                    partial_sums + work.partial_offset);
}
)"sv;

inline constexpr fragment gemm_fma_code[]{
    gemm_prelude, gemm_epilogue,       gemm_ptx,      gemm_fma_shape, for_a,         gemm_element_copier,
    for_b,        gemm_element_copier, gemm_pipeline, gemm_patch,     gemm_fma_sums, gemm_staged_epilogue,
    gemm_fma};
inline constexpr kernel<gemm_key, warps_key, layout_key> gemm_fma_kernel{"gemm_fma", gemm_fma_code};

}  // namespace gblas::detail::kernels
