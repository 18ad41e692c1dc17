#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/nvidia/double_products.hpp"
#include "gblas/kernels/gemm/nvidia/formula_sheets.hpp"
#include "gblas/kernels/gemm/nvidia/mirrors.hpp"
#include "gblas/kernels/gemm/nvidia/mma_double_loader.hpp"
#include "gblas/kernels/gemm/nvidia/mma_loader.hpp"
#include "gblas/kernels/gemm/nvidia/pipeline.hpp"
#include "gblas/kernels/gemm/nvidia/ptx.hpp"
#include "gblas/kernels/gemm/nvidia/staged_epilogue.hpp"
#include "gblas/kernels/gemm/nvidia/warp.hpp"
#include "gblas/kernels/gemm/window_loaders.hpp"

namespace gblas::detail::kernels {

inline constexpr std::string_view gemm_mma_shape = GBLAS_FRAGMENT("gemm/nvidia/mma.hpp") R"(
// A work-group sums a TILE_M x TILE_N tile, and each warp ITEM_M x ITEM_N of it. STAGES panels of TILE_K steps are
// in local memory or on their way there.
#define WARPS_DOWN (TILE_M / ITEM_M)
#define GROUP_SIZE (32 * WARPS_DOWN * (TILE_N / ITEM_N))
#define INSTRUCTION_K (IS_DOUBLE ? 8 / PARTS : IS_BYTE(A_FORMAT) ? 32 : 16)
#define COPY_CHUNK "cp.async.cg.shared.global.L2::128B [%0], [%1], 16"
#define CONJUGATES_PANELS 0
#define FETCHES_UNALIGNED (!IS_DOUBLE)

// What a lane holds of 8 rows of A, or columns of B, for one instruction.
#if IS_COMPLEX
typedef scalar strip;
#elif IS_DOUBLE
typedef struct {
  double low_k;
  double high_k;
} strip;
#else
typedef struct {
  uint low_k;
  uint high_k;
} strip;
#endif
)"sv;

inline constexpr std::string_view gemm_mma_instructions = GBLAS_FRAGMENT("gemm/nvidia/mma.hpp") R"(
#if !IS_COMPLEX
#if A_FORMAT == I8
#define BLOCK_TYPES "k32.row.col.s32.s8.s8.s32"
#else
#define BLOCK_TYPES "k16.row.col.f32." FACTOR_NAME "." FACTOR_NAME ".f32"
#endif

#define MULTIPLY_WORDS(sums, a_low, a_high, b0, b1, b2, b3)                                                                   \
  PTX("mma.sync.aligned.m16n8" BLOCK_TYPES " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                 \
      : PRODUCT_REGISTER(sums[0]), PRODUCT_REGISTER(sums[1]), PRODUCT_REGISTER(sums[2]), PRODUCT_REGISTER(sums[3])            \
      : "r"(b0), "r"(b1), "r"(b2), "r"(b3), "r"(a_low), "r"(a_high))

// Adds the product of one strip of A and two of B to a block's four sums.
INLINE void multiply_block(product* sums, const strip a, const strip* b) {
#if IS_BYTE(A_FORMAT) && A_FORMAT != I8
  // As half, whose instruction keeps more bits of the sums.
  EACH(upper, 2) {
    MULTIPLY_WORDS(sums, widened_pair(A_FORMAT, a.low_k, upper), widened_pair(A_FORMAT, a.high_k, upper), widened_pair(B_FORMAT, b[0].low_k, upper),
                   widened_pair(B_FORMAT, b[1].low_k, upper), widened_pair(B_FORMAT, b[0].high_k, upper), widened_pair(B_FORMAT, b[1].high_k, upper));
  }
#elif !IS_DOUBLE
  MULTIPLY_WORDS(sums, a.low_k, a.high_k, b[0].low_k, b[1].low_k, b[0].high_k, b[1].high_k);
#else
  const double4 total = multiply_reals((double4)(sums[0], sums[1], sums[2], sums[3]), (double2)(a.low_k, a.high_k),
                                       (double4)(b[0].low_k, b[1].low_k, b[0].high_k, b[1].high_k));
  split_run(total.lo, sums);
  split_run(total.hi, sums + 2);
#endif
}
#endif
)"sv;

/// The main loop for NVIDIA's tensor cores from compute capability 8.0 on: 8-bit and 16-bit types, double and
/// complex double.
inline constexpr std::string_view gemm_mma = GBLAS_FRAGMENT("gemm/nvidia/mma.hpp") R"(
typedef struct {
  strip a[ITEM_M / 8];
  strip b[ITEM_N / 8];
} factors;

INLINE void read_factors(factors* into, const uint stage, const int2 corner, const uint k, const uint flags) {
  read_strips_a(into->a, stage, corner.x, k, flags);
  read_strips_b(into->b, stage + A_PANEL_BYTES, corner.y, k, flags);
}

INLINE void accumulate(product* sums, const factors* from, const uint flags) {
#if IS_COMPLEX
  EACH(j, ITEM_N / 8) {
    const double4 b = as_real_matrix(from->b[j], flags);
    EACH(i, BLOCKS_DOWN) multiply_pair(sums + pair_at(i, j), from->a[i], b);
  }
#else
  UNROLL for (int j = 0; j < BLOCKS_ACROSS; ++j) {
    UNROLL for (int step = 0; step < BLOCKS_DOWN; ++step) {
      const int i = j % 2 == 0 ? step : BLOCKS_DOWN - 1 - step;
      multiply_block(sums + first_sum_of(i, j), from->a[i], from->b + 2 * j);
    }
  }
#endif
}

// Two sets of complex factors would not fit beside this many sums.
#define READS_AHEAD (!IS_COMPLEX || SUM_COUNT < 32)

// After the loop, each warp has room for a patch or a sheet. Others may still be reading ahead, but nothing uses what they read.
#define WARP_BYTES MAX(PATCH_CELLS * SCALAR_BYTES, 2048)

LIMITED_KERNEL(GROUP_SIZE) gemm_mma(MAIN_LOOP_PARAMETERS) {
  __local uint4 memory[MAX(STAGES * STAGE_BYTES, GROUP_SIZE / 32 * WARP_BYTES) / 16] __attribute__((aligned(128)));
  if (IS_DOUBLE) RETURN_IF_GATED;
  work_unit work;
  locate_unit(&work, &job, lists, get_group_id(0));
  cut_at_diagonal(&work, &job);
  const long depth = depth_to_read(&job, &work, alpha_buffer);
  if (WRITES_RESIDUES && depth == 0) return;
  const int whole_panels = (ulong)max(depth - 1, 0L) / TILE_K;
  const long whole_depth = (long)whole_panels * TILE_K;
  pipeline ring;
#if GATHERS
  const uint flags = flags_of(&job);
  open_window_copier(&ring.a, &job, &window, a + job.a.offset, &work, whole_depth, depth);
  open_copier_b(&ring.b, b + item_offset(&job.b, lists, work.item), job.b.ld, work.col, job.n, work.first_k, flags);
#else
  const uint flags = open_copiers(&ring, &job, &work, a, b, lists, bias);
#endif
  fill_pipeline(&ring, shared_address(memory), whole_panels, depth - whole_depth, flags);

  const int2 corner = (int2)(warp_id() % WARPS_DOWN * ITEM_M, warp_id() / WARPS_DOWN * ITEM_N);
  product products[SUM_COUNT];
  FOR_EACH_SUM products[sum] = 0;
  factors held;
  read_factors(&held, ring.stage, corner, 0, flags);
  _Pragma("unroll 1") for (int left = whole_panels; left >= 0; --left) {
    UNROLL for (int k = INSTRUCTION_K; k <= TILE_K; k += INSTRUCTION_K) {
      if (k == TILE_K) advance_pipeline(&ring, flags);
      const factors now = held;
      if (READS_AHEAD) read_factors(&held, ring.stage, corner, k % TILE_K, flags);
      if (k == TILE_K) refill_pipeline(&ring, left);
      accumulate(products, &now, flags);
      if (!READS_AHEAD) read_factors(&held, ring.stage, corner, k % TILE_K, flags);
    }
    commit_refill(&ring, left, flags);
  }

  scalar sums[SUM_COUNT];
  FOR_EACH_SUM sums[sum] = value_of_product(products[sum]);
  LOCATE_AGAIN(work);
  epilogue out;
  OPEN_EPILOGUE(out, work);
#if WRITES_CHUNKS
  if (!work.is_split && has_whole_chunks(&out)) {
    const uint sheet = ring.first_stage + warp_id() * SHEET_BYTES;
    combine_sums(&out, corner, sums, sheet);
    store_sheets(&out, corner, sums, sheet);
    return;
  }
#elif WRITES_RESIDUES
  store_residues(&out, corner, sums);
  return;
#elif WRITES_PAIRS
  if (!work.is_split && takes_pairs(&out)) {
    store_pairs(&out, corner, sums);
    return;
  }
#endif
  finish_by_patches(&out, corner, 0, sums, (__local scalar*)(memory + warp_id() * (WARP_BYTES / 16)), work.is_split,
                    partial_sums + work.partial_offset);
}
)"sv;

using mma_kernel = kernel<gemm_key, warps_key, layout_key>;

/// The copiers go between these two.
inline constexpr fragment gemm_mma_start[]{gemm_prelude,     gemm_epilogue,       gemm_ptx,
                                           gemm_warp_patch,  gemm_patch,          gemm_warp,
                                           gemm_warp_chunks, gemm_formula_sheets, gemm_staged_epilogue,
                                           gemm_mma_shape};
inline constexpr fragment gemm_mma_end[]{gemm_pipeline, gemm_mirrors, gemm_mma_instructions, gemm_mma};

inline constexpr fragment gemm_mma_code[]{gemm_mma_start, gemm_mma_chunks, for_a,
                                          gemm_mma_panel, gemm_mma_copier, for_b,
                                          gemm_mma_panel, gemm_mma_copier, gemm_mma_end};
inline constexpr mma_kernel gemm_mma_kernel{"gemm_mma", gemm_mma_code};

inline constexpr fragment gemm_mma_double_code[]{
    gemm_mma_start, gemm_double_products,   gemm_mma_squares, for_a, gemm_mma_double_loader,
    for_b,          gemm_mma_double_loader, gemm_mma_end};
inline constexpr mma_kernel gemm_mma_double_kernel{"gemm_mma", gemm_mma_double_code};

inline constexpr fragment gemm_mma_window_code[]{
    gemm_mma_start, gemm_mma_chunks, shared<axis_argument>, shared<window_argument>, window_axes,
    gemm_window,    for_a,           gemm_mma_panel,        gemm_mma_window,         for_b,
    gemm_mma_panel, gemm_mma_copier, gemm_mma_end};
inline constexpr mma_kernel gemm_mma_window_kernel{"gemm_mma", gemm_mma_window_code};

}  // namespace gblas::detail::kernels
