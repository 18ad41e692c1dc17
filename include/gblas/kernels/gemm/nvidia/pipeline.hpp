#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// A ring of STAGES panels of both factors, in local memory or on their way there. Follows a copier for each.
inline constexpr std::string_view gemm_pipeline = GBLAS_FRAGMENT("gemm/nvidia/pipeline.hpp") R"(
#define STAGE_BYTES (A_PANEL_BYTES + B_PANEL_BYTES)

typedef struct {
  copier_a a;
  copier_b b;
  uint first_stage;
  // The one that is being read, and the one before it.
  uint stage;
  uint spent;
} pipeline;

// What cannot be copied in the background goes through registers, with both factors' loads in flight at once.
INLINE void commit_panels(const pipeline* ring, const uint stage, const bool wanted, const bool is_whole, const uint flags) {
#if FETCHES_UNALIGNED
  if (wanted && is_whole && ~flags & (GATHERS ? B_IS_ALIGNED : A_IS_ALIGNED | B_IS_ALIGNED)) {
#if !GATHERS
    start_words_a(&ring->a, stage);
#endif
    start_words_b(&ring->b, stage + A_PANEL_BYTES);
  }
  if (wanted && ~flags & (GATHERS ? B_IS_IN_WORDS : A_IS_IN_WORDS | B_IS_IN_WORDS)) {
    fetched_b of_b;
    fetch_b(&ring->b, &of_b);
#if !GATHERS
    fetched_a of_a;
    fetch_a(&ring->a, &of_a);
    land_a(&ring->a, &of_a, stage, is_whole);
#endif
    land_b(&ring->b, &of_b, stage + A_PANEL_BYTES, is_whole);
  }
#endif
  PTX("cp.async.commit_group;" ::: "memory");
}

INLINE void share_stage(const pipeline* ring, const uint flags) {
#if CONJUGATES_PANELS
  if (flags & CONJUGATES_A) conjugate_panel_a(&ring->a, ring->stage);
  if (flags & CONJUGATES_B) conjugate_panel_b(&ring->b, ring->stage + A_PANEL_BYTES);
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The last panel, which may be ragged, goes first, so that the loop needs no bounds on k.
INLINE void fill_pipeline(pipeline* ring, const uint first_stage, const int whole_panels, const int ragged_depth, const uint flags) {
  ring->first_stage = ring->stage = ring->spent = first_stage;
  _Pragma("unroll 1") for (int i = 0; i < STAGES; ++i) {
    if (i > whole_panels) {
      PTX("cp.async.commit_group;" ::: "memory");
      continue;
    }
    const uint stage = first_stage + i * STAGE_BYTES;
    start_any_a(&ring->a, stage, i == 0, whole_panels, i == 0 ? ragged_depth : TILE_K);
    start_any_b(&ring->b, stage + A_PANEL_BYTES, i == 0, whole_panels, i == 0 ? ragged_depth : TILE_K);
    commit_panels(ring, stage, true, false, flags);
  }
  PTX("cp.async.wait_group %0;" ::"n"(STAGES - 1) : "memory");
  share_stage(ring, flags);
}

// Factors are read one step ahead, so a stage is spent before its last step.
INLINE void advance_pipeline(pipeline* ring, const uint flags) {
  ring->spent = ring->stage;
  ring->stage = ring->spent == ring->first_stage + (STAGES - 1) * STAGE_BYTES ? ring->first_stage : ring->spent + STAGE_BYTES;
  PTX("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  share_stage(ring, flags);
}

INLINE void refill_pipeline(pipeline* ring, const int panels_left) {
  const bool wanted = panels_left >= STAGES;
  start_whole_a(&ring->a, ring->spent, wanted);
  start_whole_b(&ring->b, ring->spent + A_PANEL_BYTES, wanted);
}

// After the step's products, so that its branches do not part them from the copies.
INLINE void commit_refill(const pipeline* ring, const int panels_left, const uint flags) {
  commit_panels(ring, ring->spent, panels_left >= STAGES, true, flags);
}
)"sv;

}  // namespace gblas::detail::kernels
