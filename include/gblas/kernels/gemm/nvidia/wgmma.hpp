#pragma once

#include "gblas/kernels/common/tensor.hpp"
#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/nvidia/hopper.hpp"
#include "gblas/kernels/gemm/nvidia/outbox.hpp"
#include "gblas/kernels/gemm/nvidia/promotion.hpp"
#include "gblas/kernels/gemm/nvidia/ptx.hpp"
#include "gblas/kernels/gemm/nvidia/ring.hpp"
#include "gblas/kernels/gemm/nvidia/staged_epilogue.hpp"
#include "gblas/kernels/gemm/nvidia/warp.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(wgmma_key, {
  int tile_m = 0;
  int tile_n = 0;
  int stages = 0;
  gblas::math math{};
  int has_clusters = 0;
});

namespace kernels {

inline constexpr std::string_view gemm_wgmma_shape = GBLAS_FRAGMENT("gemm/nvidia/wgmma.hpp") R"(
// One group stays on each compute unit and takes units of work in turn. Its first four warps are the producers: two
// of them fill a ring of STAGES panels of A and of B. Every four warps after them are a consumer of 64 columns.
// A panel's k is 128 bytes, and 256 x 128 is the largest tile whose sums fit the registers.
#define CONSUMERS (TILE_N / 64)
#define GROUP_SIZE (128 + 128 * CONSUMERS)
#define ITEM_M TILE_M
#define ITEM_N 16
#define SLICES 1
#define CAPABILITY 90

// A compute unit has 512 registers for every 128 work-items. Producers give up what they can.
#define PRODUCER_REGISTERS (CONSUMERS == 2 ? 40 : 32)
#define CONSUMER_REGISTERS (CONSUMERS == 2 ? 232 : 160)

#if MATH == TF32
#define ELEMENT_BYTES 4
#define PRODUCT_TYPES "k8.f32.tf32.tf32"
#define MAP_ELEMENT "11"
#elif IS_BYTE(A_FORMAT)
#define ELEMENT_BYTES 1
#define MAP_ELEMENT "0"
// The instruction's first factor is B.
#if A_FORMAT == I8
#define PRODUCT_TYPES "k32.s32.s8.s8"
#elif B_FORMAT == E4M3 && A_FORMAT == E4M3
#define PRODUCT_TYPES "k32.f32.e4m3.e4m3"
#elif B_FORMAT == E4M3
#define PRODUCT_TYPES "k32.f32.e4m3.e5m2"
#elif A_FORMAT == E4M3
#define PRODUCT_TYPES "k32.f32.e5m2.e4m3"
#else
#define PRODUCT_TYPES "k32.f32.e5m2.e5m2"
#endif
#else
#define ELEMENT_BYTES 2
#define PRODUCT_TYPES "k16.f32." FACTOR_NAME "." FACTOR_NAME
#define MAP_ELEMENT "1"
#endif
#define TILE_K (128 / ELEMENT_BYTES)
#if A_FORMAT == I8
#define PRODUCT_SIGNS ""
#else
#define PRODUCT_SIGNS ", 1, 1"
#endif

// See kernels/gemm/nvidia/promotion.hpp.
#define PROMOTES (A_FORMAT == E4M3 || A_FORMAT == E5M2 || IS_INNER(A_SCALING) || IS_INNER(B_SCALING))
#define PRODUCT_M TILE_M

// kernels/gemm/split_pieces.hpp stores three panels for each one of floats.
#define PIECES (MATH == SPLIT ? 3 : 1)

#define A_PANEL_BYTES (TILE_M * 128)
#define STAGE_BYTES ((TILE_M + TILE_N) * 128)

// Results wait in registers, if there are enough, and go out through local memory while the next tile is multiplied.
// The same registers then take in the next tile of a formula's one matrix.
#define DEFERS_STORES (IS_NARROW(OUTPUT_FORMAT) && INPUTS_IN_CHUNKS <= 1 && TILE_M * CONSUMERS <= (PROMOTES ? 256 : 512))
#define HAS_INBOX (DEFERS_STORES && INPUTS_IN_CHUNKS == 1)
#define SHEETS_IN_FLIGHT (HAS_INBOX ? 1 : DEFERS_STORES ? 4 : 2)
// One consumer takes a tile's last steps before the other, so each has the tensor cores during the other's formula.
#define HEAD_START (HAS_FORMULA && !IS_LISTED && !PROMOTES && CONSUMERS == 2 ? MIN(STAGES, 4) : 0)
// For a sheet or a patch.
#define OUTBOX_BYTES (16 * 128)

// Local memory holds the stages, each warp's outbox, the drafts of two maps, and two barriers for each stage.
#define OUTBOXES (STAGES * STAGE_BYTES)
#define DRAFTS (OUTBOXES + 4 * CONSUMERS * OUTBOX_BYTES)
#define BARRIERS (DRAFTS + 2 * 128)
#define LOCAL_BYTES (BARRIERS + 16 * STAGES)
)"sv;

/// The main loop for Hopper: 8-bit and 16-bit types, and float as TF32 or as bfloat16 pieces.
inline constexpr std::string_view gemm_wgmma = GBLAS_FRAGMENT("gemm/nvidia/wgmma.hpp") R"(
#if MATH == SPLIT
// Six of the nine products of pieces carry float's accuracy. Tensor cores truncate as they add, so each panel starts
// from zero, takes its small products first, and is added to the sums with ordinary rounding.
INLINE void multiply_pieces(float* sums, float* panel_sums, cursor* at, const uint b_offset, const uint flags) {
  const cursor low = *at;
  const cursor middle = after(low);
  const cursor high = after(middle);
  *at = after(high);
  await(filled_barrier(low), low.parity);
  await(filled_barrier(middle), middle.parity);
  await(filled_barrier(high), high.parity);
  begin_products();
  multiply_panels(panel_sums, panels_at(low), panels_at(high) + b_offset, false, false, flags);
  multiply_panels(panel_sums, panels_at(high), panels_at(low) + b_offset, true, false, flags);
  commit_products();
  multiply_panels(panel_sums, panels_at(middle), panels_at(middle) + b_offset, true, false, flags);
  multiply_panels(panel_sums, panels_at(middle), panels_at(high) + b_offset, true, false, flags);
  commit_products();
  AWAIT_PRODUCTS_BUT(1);
  release(low);
  multiply_panels(panel_sums, panels_at(high), panels_at(middle) + b_offset, true, false, flags);
  multiply_panels(panel_sums, panels_at(high), panels_at(high) + b_offset, true, false, flags);
  commit_products();
  await_sums(panel_sums);
  release(middle);
  release(high);
  FOR_EACH_SUM sums[sum] += panel_sums[sum];
}
#endif

KERNEL(GROUP_SIZE) gemm_wgmma(GEMM_PARAMETERS, const long first_workspace, const long workspace_bytes,
                              const tensor_layout a_tensor, const tensor_layout b_tensor) {
  __local uint4 memory[LOCAL_BYTES / 16] __attribute__((aligned(1024)));
  const uint base = agreed(shared_address(memory));
  const uint warp = agreed(warp_id());
#if HAS_CLUSTERS
  const ulong map = given_map(warp % 2);
#else
  const ulong map = (ulong)partial_sums + first_workspace + workspace_bytes * get_group_id(0) + 128 * warp;
#endif
  // Lanes would take turns at this, and slowly.
  if (warp == 0 && is_elected()) open_ring(base, 4 * CONSUMERS * cluster_size());
  barrier(CLK_LOCAL_MEM_FENCE);
  if (cluster_size() > 1) meet_cluster();
  await_earlier_launches();
  RETURN_IF_GATED;

  if (warp < 4) {
    if (CONSUMERS > 1) PTX("//@ setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS));
    if (warp >= 2) return;
    const tensor_layout factor = warp == 0 ? a_tensor : b_tensor;
    __global const char* const cells = (__global const char*)(warp == 0 ? a : b);
    if (!HAS_CLUSTERS && !IS_LISTED) publish_map(map, base + DRAFTS + 128 * warp, cells, factor);
    produce(&job, warp == 0, map, cells, factor, alpha_buffer, lists, base);
    return;
  }

  if (CONSUMERS > 1) PTX("//@ setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS));
  const int2 corner = (int2)(0, 16 * (warp - 4));
  const uint b_offset = A_PANEL_BYTES + (warp - 4) / 4 * SQUARE_BYTES;
  cursor at = {base, 0, 0};
  __local uint4* const patch = memory + (OUTBOXES + (warp - 4) * OUTBOX_BYTES) / 16;
  const uint sheet = shared_address(patch);
#if DEFERS_STORES
  outbox box;
  box.rows = 0;
#endif

  FOR_MY_UNITS(&job) {
    work_unit work;
    locate_unit(&work, &job, lists, unit);
    const int steps = steps_of(&job, &work, alpha_buffer);
    // Short products leave whole consumers without columns, and the others the tensor cores.
    if (IS_LISTED && work.col + (warp - 4) / 4 * 64 >= job.n) {
      _Pragma("unroll 1") for (int step = 0; step < steps; ++step, at = after(at)) {
        await(filled_barrier(at), at.parity);
        release(at);
      }
      continue;
    }
    if (WRITES_RESIDUES && steps == 0) continue;
    scalar sums[SUM_COUNT];
    FOR_EACH_SUM sums[sum] = 0;
#if MATH == SPLIT
    float panel_sums[SUM_COUNT];
    FOR_EACH_SUM panel_sums[sum] = 0;
    for (int step = 0; step < steps; ++step) multiply_pieces(sums, panel_sums, &at, b_offset, flags_of(&job));
    epilogue out;
    OPEN_EPILOGUE(out, work);
#else
#if WRITES_CHUNKS && INPUTS_IN_CHUNKS > 0
    inbox in;
    in.turn = UNOPENED;
#endif
    product products[SUM_COUNT];
    FOR_EACH_SUM products[sum] = 0;
#if PROMOTES
    scales of_a, of_b;
    OPEN_SCALES(of_a, of_b, work.item);
    scale_stream stream;
    if (steps > 0) open_scale_stream(&stream, &of_a, &of_b, &job, &work, corner);
#endif
    cursor previous = at;
    _Pragma("unroll 1") for (int step = 0; step < steps; ++step) {
#if PROMOTES
      const step_scales now = stream.next;
      if (step + 1 < steps) fetch_scales(&stream, &of_a, &of_b);
      await(filled_barrier(at), at.parity);
      multiply_and_promote(sums, products, at, b_offset, &now);
#else
      const bool staggers = HEAD_START > 0 && steps > STAGES;
      const bool gives_way = staggers && warp >= 8 && step == steps - HEAD_START;
      if (gives_way) {
        AWAIT_PRODUCTS_BUT(0);
        release(previous);
        PTX("bar.sync 1, 256;" ::: "memory");
      }
      await(filled_barrier(at), at.parity);
      multiply_panels(products, panels_at(at), panels_at(at) + b_offset, true, true, flags_of(&job));
      if (staggers && warp < 8 && step == steps - 1) PTX("bar.arrive 1, 256;" ::: "memory");
      AWAIT_PRODUCTS_BUT(1);
      if (step > 0 && !gives_way) release(previous);
      previous = at;
#endif
      at = after(at);
      // A step has time for one of these.
#if WRITES_CHUNKS && INPUTS_IN_CHUNKS > 0
      if (in.turn == UNOPENED) {
        OPEN_INBOX(in, work, corner.y);
        continue;
      }
#endif
#if HAS_INBOX
      if (box.rows <= 0 && in.turn < ALL_TAKEN) take_rows(&in, &box, sheet, &formula_arguments);
#endif
#if DEFERS_STORES
      if (box.rows > 0) send_rows(&box, sheet, &job);
#endif
    }
    epilogue out;
    OPEN_EPILOGUE(out, work);
#if !PROMOTES
    await_sums(products);
    if (steps > 0) release(previous);
    FOR_EACH_SUM sums[sum] = value_of_product(products[sum]);
#endif
#endif

#if DEFERS_STORES
    _Pragma("unroll 1") while (box.rows > 0) send_rows(&box, sheet, &job);
#endif
#if HAS_INBOX
    if (in.turn == UNOPENED) OPEN_INBOX(in, work, corner.y);
    _Pragma("unroll 1") while (in.turn < ALL_TAKEN) take_rows(&in, &box, sheet, &formula_arguments);
#endif
    // An odd tile's partner only helps to load.
    if (HAS_CLUSTERS && (work.row >= job.m || work.col >= job.n)) continue;
#if WRITES_CHUNKS
    if (!work.is_split && has_whole_chunks(&out)) {
      combine_sums(&out, corner, sums, sheet);
#if DEFERS_STORES
      fill_outbox(&box, &out, corner.y, sums);
#else
      store_sheets(&out, corner, sums, sheet);
#endif
      continue;
    }
#elif WRITES_RESIDUES
    store_residues(&out, corner, sums);
    continue;
#elif WRITES_PAIRS
    if (!work.is_split && takes_pairs(&out)) {
      store_pairs(&out, corner, sums);
      continue;
    }
#endif
    finish_by_patches(&out, corner, 0, sums, (__local scalar*)patch, work.is_split, partial_sums + work.partial_offset);
#if DEFERS_STORES
    // It is empty, and would else hold its registers beside the patches'.
    EACH(i, SUM_COUNT / 2) box.pairs[i] = 0;
#endif
  }
#if DEFERS_STORES
  _Pragma("unroll 1") while (box.rows > 0) send_rows(&box, sheet, &job);
#endif
}
)"sv;

inline constexpr fragment gemm_wgmma_code[]{approximations,
                                            gemm_prelude,
                                            gemm_epilogue,
                                            shared<math>,
                                            gemm_ptx,
                                            gemm_wgmma_shape,
                                            gemm_warp_patch,
                                            gemm_patch,
                                            gemm_warp,
                                            gemm_warp_chunks,
                                            gemm_formula_sheets,
                                            gemm_staged_epilogue,
                                            shared<tensor_layout>,
                                            hopper_copies,
                                            hopper_sums,
                                            hopper_products,
                                            gemm_outbox,
                                            gemm_wgmma_ring,
                                            gemm_wgmma_producers,
                                            gemm_promotion,
                                            gemm_wgmma};
inline constexpr kernel<gemm_key, wgmma_key, layout_key> gemm_wgmma_kernel{
    "gemm_wgmma", gemm_wgmma_code, {.needs_retargeting = true}};

}  // namespace kernels
}  // namespace gblas::detail
