#pragma once

// What the two main loops for float and complex float share. Each adds its own sums and how it reads the
// panels.

#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/nvidia/element_copier.hpp"
#include "gblas/kernels/gemm/nvidia/mirrors.hpp"
#include "gblas/kernels/gemm/nvidia/pipeline.hpp"
#include "gblas/kernels/gemm/nvidia/ptx.hpp"
#include "gblas/kernels/gemm/nvidia/staged_epilogue.hpp"

namespace gblas::detail::kernels {

inline constexpr std::string_view gemm_float_shape = GBLAS_FRAGMENT("gemm/nvidia/float_loop.hpp") R"(
// A work-group sums a TILE_M x TILE_N tile, and each warp ITEM_M x ITEM_N of it. A small or narrow tile has too few warps to
// hide latency, so SLICES sets of them share each panel's TILE_K steps.
#define WARPS_DOWN (TILE_M / ITEM_M)
#define GROUP_SIZE (32 * WARPS_DOWN * (TILE_N / ITEM_N) * SLICES)
#define SLICE_K (TILE_K / SLICES)
#define SUM_COUNT (ITEM_M * ITEM_N / 32)
#define FETCHES_UNALIGNED 0

#define COPY_STEP (GROUP_SIZE / TILE_K)
#if IS_COMPLEX
#define COPY_ELEMENT COPY_WITH_POLICY("ca", "8", "%4")
#define ZERO_ELEMENT "st.shared.b64 [%0], 0;"
#else
#define COPY_ELEMENT COPY_WITH_POLICY("ca", "4", "%4")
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

// Neighbours in a line of a panel, by one instruction.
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

INLINE void write_clump(__local scalar* to, const scalar* values, const int count) {
  if (count == RUN) {
    *(__local run*)to = join_run(values);
  } else {
    EACH(i, count) to[i] = values[i];
  }
}
)"sv;

inline constexpr std::string_view gemm_float = GBLAS_FRAGMENT("gemm/nvidia/float_loop.hpp") R"(
LIMITED_KERNEL(GROUP_SIZE) gemm_float(GEMM_PARAMETERS) {
  __local run memory[MAX(STAGES * STAGE_BYTES, GROUP_SIZE / 32 * PATCH_CELLS * SCALAR_BYTES) / 16];
  RETURN_IF_GATED;
  work_unit work;
  locate_unit(&work, &job, lists, get_group_id(0));
  cut_at_diagonal(&work, &job);
  const long depth = depth_to_read(&job, &work, alpha_buffer);
  const int whole_panels = (ulong)max(depth - 1, 0L) / TILE_K;
  pipeline ring;
  const uint flags = open_copiers(&ring, &job, &work, a, b, lists, bias);
  fill_pipeline(&ring, shared_address(memory), whole_panels, depth - (long)whole_panels * TILE_K, flags);

  const uint slice = warp_id() % SLICES;
  const uint part = warp_id() / SLICES;
  const int2 corner = (int2)(part % WARPS_DOWN * ITEM_M, part / WARPS_DOWN * ITEM_N);
  const uint first_k = slice * SLICE_K + first_read().z;
  __local const char* const mine_a = (__local char*)memory + hidden(cell_offset_a(corner.x + first_read().x, first_k));
  __local const char* const mine_b = (__local char*)memory + hidden(A_PANEL_BYTES + cell_offset_b(corner.y + first_read().y, first_k));
  accumulator sums[SUM_COUNT];
  EACH(sum, SUM_COUNT) sums[sum] = 0;

  factors held[2];
  read_factors(&held[0], mine_a, mine_b, 0);
  _Pragma("unroll 1") for (int left = whole_panels; left >= 0; --left) {
    EACH(step, STEPS) {
      if (step == STEPS - 1) advance_pipeline(&ring, flags);
      const uint stage = ring.stage - ring.first_stage;
      read_factors(&held[1 - step % 2], mine_a + stage, mine_b + stage, (step + 1) % STEPS);
      if (step == STEPS - 1) refill_pipeline(&ring, left);
      accumulate(sums, &held[step % 2], flags);
    }
    commit_refill(&ring, left, flags);
  }

  scalar totals[SUM_COUNT];
  EACH(sum, SUM_COUNT) totals[sum] = total_of(sums[sum]);
  LOCATE_AGAIN(work);
  epilogue out;
  OPEN_EPILOGUE(out, work);
  finish_by_patches(&out, corner, slice, totals, (__local scalar*)memory + part * (SLICES * PATCH_CELLS), work.is_split,
                    partial_sums + work.partial_offset);
}
)"sv;

/// A loop's shape and its sums go between these.
inline constexpr fragment gemm_float_start[]{gemm_prelude, gemm_epilogue, gemm_ptx, gemm_float_shape};
inline constexpr fragment gemm_float_panels[]{
    for_a, gemm_element_copier, for_b, gemm_element_copier, gemm_pipeline, gemm_mirrors, gemm_patch};
inline constexpr fragment gemm_float_end[]{gemm_staged_epilogue, gemm_float};

using float_kernel = kernel<gemm_key, warps_key, layout_key>;

}  // namespace gblas::detail::kernels
