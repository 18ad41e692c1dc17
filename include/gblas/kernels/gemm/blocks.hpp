#pragma once

// The one tile loop for AMD's and Intel's matrix units.

#include "gblas/kernels/gemm/blocks_loader.hpp"
#include "gblas/kernels/gemm/epilogue.hpp"

namespace gblas::detail {

/// An instruction by which a wave of `lanes` adds a_block x block_k of A times block_k x b_block of B to a
/// block of sums. Neighbouring lanes hold neighbouring rows or columns, and the lanes after those the next k,
/// or the next rows of sums.
GBLAS_SHARED_STRUCT(block_instruction, {
  int lanes = 0;
  int a_block = 0;
  int b_block = 0;
  int block_k = 0;
  /// The rows of A that a lane holds, and the steps of k in each. It holds one column of B.
  int a_lane_width = 0;
  int a_lane_k = 0;
  int b_lane_k = 0;
  /// The lanes of a column take its rows of sums in turns. Else each has adjacent ones.
  int interleaves_rows = 0;
  int cell_bytes = 0;
});

GBLAS_SHARED_STRUCT(blocks_key, {
  int tile_m = 0;
  int tile_n = 0;
  int tile_k = 0;
  int item_m = 0;
  int item_n = 0;
  int a_k_major = 0;
  int b_k_major = 0;
});

namespace kernels {

inline constexpr std::string_view gemm_blocks_shape = GBLAS_FRAGMENT("gemm/blocks.hpp") R"(
// A work-group sums a TILE_M x TILE_N tile, and each wave ITEM_M x ITEM_N of it, in the instruction's blocks.
#define WAVES_DOWN (TILE_M / ITEM_M)
#define GROUP_SIZE (LANES * WAVES_DOWN * (TILE_N / ITEM_N))
#define BLOCKS_DOWN (ITEM_M / A_BLOCK)
#define BLOCKS_ACROSS (ITEM_N / B_BLOCK)
#define B_LANE_WIDTH 1
#define LANE_SUMS (A_BLOCK * B_BLOCK / LANES)

#if IS_NARROW(A_FORMAT)
#define STORED_NAME ushort
#else
#define STORED_NAME REAL_NAME
#endif

// A cell is an element as the instruction takes it.
#define WIDENS (IS_NARROW(A_FORMAT) && CELL_BYTES == 4)
#define PACKET_CELLS (16 / CELL_BYTES)
#if CELL_BYTES == 2
typedef ushort cell;
typedef ushort8 packet;
#else
typedef real cell;
typedef run packet;
#endif

// Where a lane holds less than a packet, one read serves several instructions.
#define STEP_INSTRUCTIONS MAX(PACKET_CELLS / (A_LANE_WIDTH * A_LANE_K), 1)
#define STEP_K (STEP_INSTRUCTIONS * BLOCK_K)

#if LANE_SUMS == 8
typedef JOIN(REAL_NAME, 8) block_sums;
#else
typedef JOIN(REAL_NAME, 4) block_sums;
#endif
)"sv;

/// Follows an instruction or its model. That defines BLOCKS_KERNEL, lane_id(), wave_id(), KEEP_ORDER, across
/// which the compiler moves nothing, and MULTIPLY_BLOCK() of a lane's registers. Only a model uses its
/// EXCHANGE_BYTES.
inline constexpr std::string_view gemm_blocks = GBLAS_FRAGMENT("gemm/blocks.hpp") R"(
// The row of the block that a lane feeds to the instruction. Interleaved sums are undone here, so that every lane ends
// with whole runs of C.
INLINE uint row_of(const uint lane) {
  const uint row = lane % (A_BLOCK / A_LANE_WIDTH) * A_LANE_WIDTH;
  return INTERLEAVES_ROWS ? row % (LANES / B_BLOCK) * LANE_SUMS + row / (LANES / B_BLOCK) : row;
}

#define EACH_RUN EACH(j, BLOCKS_ACROSS) UNROLL for (int r = 0; r < LANE_SUMS; r += RUN)

INLINE void accumulate(block_sums sums[BLOCKS_ACROSS][BLOCKS_DOWN], __local const packet* mine_a,
                       __local const packet* mine_b, __local ulong* exchange) {
  EACH(step, TILE_K / STEP_K) {
    uint strips_b[BLOCKS_ACROSS][B_STRIP_WORDS];
    EACH(j, BLOCKS_ACROSS) read_strip_b(strips_b[j], mine_b, j, step * STEP_K);
    EACH(i, BLOCKS_DOWN) {
      uint strip_a[A_STRIP_WORDS];
      read_strip_a(strip_a, mine_a, i, step * STEP_K);
      // Instructions in a row add to different blocks, so that none waits for the one before.
      EACH(turn, STEP_INSTRUCTIONS * BLOCKS_ACROSS) {
        const int j = turn % BLOCKS_ACROSS;
        const int first_word = turn / BLOCKS_ACROSS * (A_STRIP_WORDS / STEP_INSTRUCTIONS);
        sums[j][i] = MULTIPLY_BLOCK(strip_a + first_word, strips_b[j] + first_word, sums[j][i], exchange);
      }
    }
    KEEP_ORDER;
  }
}

BLOCKS_KERNEL(GEMM_PARAMETERS) {
  // One stage, with the next panel in registers, leaves room for several groups on a compute unit.
  __local packet panel_a[A_PANEL];
  __local packet panel_b[B_PANEL];
  __local ulong exchange[EXCHANGE_BYTES / 8];
  work_unit work;
  locate_unit(&work, &job, lists, get_group_id(0));
  if (!IS_NARROW(A_FORMAT)) IDLE_IF_GATED(work);
  const long depth = depth_to_read(&job, &work, alpha_buffer);
  const int whole_panels = (ulong)max(depth - 1, 0L) / TILE_K;
  const long whole_depth = (long)whole_panels * TILE_K;

  loader_a next_a;
  loader_b next_b;
  open_loader_a(&next_a, a + item_offset(&job.a, lists, work.item), job.a.ld, work.row, job.m, work.first_k);
  open_loader_b(&next_b, b + item_offset(&job.b, lists, work.item), job.b.ld, work.col, job.n, work.first_k);
  // A ragged last panel goes first, so that the loop needs no bounds.
  if (depth - whole_depth < TILE_K || ends_in_chunk_a(&next_a) || ends_in_chunk_b(&next_b)) {
    copy_ragged_a(&next_a, panel_a, whole_depth, depth - whole_depth);
    copy_ragged_b(&next_b, panel_b, whole_depth, depth - whole_depth);
  } else {
    fetch_a(&next_a);
    fetch_b(&next_b);
    stash_a(&next_a, panel_a);
    stash_b(&next_b, panel_b);
  }

  const uint lane = lane_id();
  const uint2 corner = (uint2)(wave_id() % WAVES_DOWN * ITEM_M, wave_id() / WAVES_DOWN * ITEM_N);
  __local const packet* const mine_a = panel_a + strip_start_a(lane, corner.x + row_of(lane));
  __local const packet* const mine_b = panel_b + strip_start_b(lane, corner.y + lane % B_BLOCK);
  block_sums sums[BLOCKS_ACROSS][BLOCKS_DOWN];
  EACH(j, BLOCKS_ACROSS) EACH(i, BLOCKS_DOWN) sums[j][i] = 0;

  // The last panel stands apart: under a condition, the loads would hold their registers through the whole loop.
  for (int left = whole_panels; left > 0; --left) {
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch_a(&next_a);
    fetch_b(&next_b);
    KEEP_ORDER;
    accumulate(sums, mine_a, mine_b, exchange);
    barrier(CLK_LOCAL_MEM_FENCE);
    stash_a(&next_a, panel_a);
    stash_b(&next_b, panel_b);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  accumulate(sums, mine_a, mine_b, exchange);
  // Else AMD's compiler moves these instructions into the epilogue, and spills their strips.
  EACH(j, BLOCKS_ACROSS) EACH(i, BLOCKS_DOWN) SETTLE(sums[j][i]);

  epilogue out;
  OPEN_EPILOGUE(out, work);
  const int first_col = corner.y + lane % B_BLOCK;
  // The rows of blocks move up in turn, so that the code for one serves all. Unrolled, an activation spills.
  _Pragma("unroll 1") for (int i = 0; i < BLOCKS_DOWN; ++i) {
    const int first_row = corner.x + i * A_BLOCK + lane / B_BLOCK * LANE_SUMS;
    scalar values[BLOCKS_ACROSS][LANE_SUMS];
    EACH(j, BLOCKS_ACROSS) EACH(r, LANE_SUMS) values[j][r] = ((const scalar*)&sums[j][0])[r];
    EACH(j, BLOCKS_ACROSS) EACH(later, BLOCKS_DOWN - 1) sums[j][later] = sums[j][later + 1];
    if (work.is_split) {
      EACH_RUN {
        const int row = first_row + r;
        const int col = first_col + j * B_BLOCK;
        if (is_inside(&out, row, col)) *partial_run(partial_sums + work.partial_offset, TILE_M, row, col) = join_run(values[j] + r);
      }
    } else {
      EACH_RUN scale_run(&out, first_row + r, first_col + j * B_BLOCK, values[j] + r);
      if (reads_c(&out)) EACH_RUN add_old_run(&out, first_row + r, first_col + j * B_BLOCK, values[j] + r);
      EACH_RUN add_bias_run(&out, first_row + r, first_col + j * B_BLOCK, values[j] + r);
      EACH_RUN store_run(&out, first_row + r, first_col + j * B_BLOCK, values[j] + r);
    }
  }
}
)"sv;

using blocks_kernel = kernel<gemm_key, blocks_key, block_instruction>;

/// Follows gemm_prelude. An instruction goes between these and gemm_blocks.
inline constexpr fragment gemm_blocks_start[]{gemm_epilogue, gemm_blocks_shape, for_a, gemm_blocks_loader,
                                              for_b,         gemm_blocks_loader};

}  // namespace kernels
}  // namespace gblas::detail
