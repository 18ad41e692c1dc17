#pragma once

#include "gblas/kernels/gemm/nvidia/ptx.hpp"
#include "gblas/kernels/gemm/nvidia/weight_pairs.hpp"
#include "gblas/kernels/gemm/thin_tile.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(thin_mma_key, {
  int stages = 0;
  /// The variant has a register limit.
  int is_limited = 0;
});

namespace kernels {

inline constexpr std::string_view gemm_thin_mma_shape =
    "\n#define GROUP_SIZE (32 * WORKERS_DOWN * SLICES)\n"sv;

/// The loop for thin products on NVIDIA's tensor cores, for weights of 4 or 8 bits. They go from memory
/// straight to registers, and their scales are applied to float sums.
inline constexpr std::string_view gemm_thin_mma = GBLAS_FRAGMENT("gemm/nvidia/thin_mma.hpp") R"(
// A float takes four columns of the instruction: three pieces of 8 bits, as bfloat16, and one that is not used.
#define PIECES (X_FORMAT == F32 ? 4 : 1)

INLINE uint input_pair(const uint* words, const int pair, const uint piece) {
  if (PIECES == 1) return words[pair];
  const uint through = 0xFFFFFFFF << 16 - 8 * min(piece, 2u);
  const uint before = piece == 0 ? 0 : through << 8;
  float pieces[2];
  EACH(i, 2) pieces[i] = as_float(words[2 * pair + i] & through) - as_float(words[2 * pair + i] & before);
  return truncated_pair(pieces[0], pieces[1]);
}

// A warp has PANELS of 16 lines, and BLOCKS of 8 columns. Lane 4g + q holds an octet of every 32 steps for lines g and g + 8 of
// each panel and for column g of each block, and the sums of those lines with columns 2q and 2q + 1.
#define PANELS (ITEM_LINES / ROWS_IN_PANEL)
#define COLUMNS (INPUTS * PIECES)
#define BLOCKS MAX(COLUMNS / 8, 1)
#define OCTET_WORDS (BITS_OF(W_FORMAT) / 4)
#define SPANS (STEP_DEPTH / SPAN_OF(W_SCALING))
// Fewer than 8 columns are repeated in FOLDS, each with another octet of the inputs. An octet of weights meets them all, and only
// the lanes of its own fold keep the sum. So a lane loads fewer inputs, and fewer scales: one for each of a step's PASSES.
#define FOLDS MAX(8 / COLUMNS, 1)
#define PASSES MIN(SPANS, 4 / FOLDS)
#define EACH_LINE EACH(line, 2 * PANELS)
#define EACH_SUM EACH(panel, PANELS) EACH(block, BLOCKS) EACH(i, 4)

// From a lane's first octet of a step. Other weights than quantised ones have two adjacent octets in 16 bytes.
INLINE int octet_start(const int octet) { return IS_QUANTIZED(W_FORMAT) ? 32 * octet : octet / 2 * 64 + octet % 2 * 8; }
INLINE int lane_start() { return lane_id() % 4 * (IS_QUANTIZED(W_FORMAT) ? 8 : 16); }
INLINE int fold_of_inputs() { return lane_id() / 4 / COLUMNS; }
INLINE int fold_of_sums() { return lane_id() % 4 * 2 / COLUMNS; }

// Where a lane finds step 0.
typedef struct {
  __global const uchar* lines[2 * PANELS];
  __global const float* scales[2 * PANELS];
  __global const uchar* columns[BLOCKS];
} sources;

typedef struct {
  uint words[2 * PANELS][4 * OCTET_WORDS];
  float scales[2 * PANELS][PASSES];
} stage;

// Or the compiler would keep a pointer's parts apart, in more registers.
INLINE __global const void* settled(__global const void* place) {
  __asm__("" : "+l"(place));
  return place;
}

INLINE void open_sources(sources* from, const factor* w, const factor* x, const int first_line) {
  // Past the edge it is the last line again. A quantised matrix has whole panels, whose halves lie at constant distances.
  EACH_LINE {
    if (IS_QUANTIZED(W_FORMAT) && line % 2 == 1) {
      from->lines[line] = from->lines[line - 1] + BRICK_BYTES / 2;
      from->scales[line] = from->scales[line - 1] + 8;
      continue;
    }
    const long panel = w->first + first_line + line / 2 * ROWS_IN_PANEL;
    const long own = IS_QUANTIZED(W_FORMAT) ? min(panel, w->last & -ROWS_IN_PANEL) + lane_id() / 4 : min(panel + line % 2 * 8 + lane_id() / 4, w->last);
    from->lines[line] = settled(w->cells + octet_place(W_FORMAT, w->ld, own, lane_start()));
    if (IS_INNER(W_SCALING)) from->scales[line] = settled(scale_cell(&w->scales, own, 0) + fold_of_sums() * SPANS / 4 * w->scales.of->step);
  }
  EACH(block, BLOCKS) {
    const long column = min(x->first + (8 * block + lane_id() / 4) % COLUMNS / PIECES, x->last);
    from->columns[block] = settled(x->cells + octet_place(X_FORMAT, x->ld, column, lane_start() + octet_start(fold_of_inputs())));
  }
}

// `valid` counts from the lane's first octet. What lies past it is zero.
INLINE void fetch(stage* into, const sources* from, const factor* w, const uint step, const int valid) {
  EACH(part, OCTET_WORDS) EACH_LINE {
    uint* const four = into->words[line] + 4 * part;
    EACH(i, 4) four[i] = 0;
    if (!IS_QUANTIZED(W_FORMAT) && 64 * part >= valid) continue;
    const int part_bytes = IS_QUANTIZED(W_FORMAT) ? BRICK_BYTES : 64;
    PTX("ld.global.nc.L1::no_allocate.L2::128B.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(four[0]), "=r"(four[1]), "=r"(four[2]), "=r"(four[3])
        : "l"(from->lines[line] + (ulong)step * (OCTET_WORDS * part_bytes) + part * part_bytes));
  }
#if IS_INNER(W_SCALING)
  const scale_argument* const of = w->scales.of;
  const long first = (SPANS > 1 ? step * SPANS : step >> of->step_shift - 7) * of->step;
  EACH(pass, PASSES) EACH_LINE {
    PTX("ld.global.nc.f32 %0, [%1];" : "=f"(into->scales[line][pass]) : "l"(from->scales[line] + first + pass * SPANS / PASSES * of->step));
  }
#endif
}

// `octet` is the first fold's.
INLINE void read_inputs(uint pairs[4], __global const uchar* column, const uint step, const int octet, const int valid) {
  uint words[8] = {0, 0, 0, 0, 0, 0, 0, 0};
  __global const uchar* const cells = column + ((ulong)step * STEP_DEPTH + octet_start(octet)) * (BITS_OF(X_FORMAT) / 8);
  if (valid == STEP_DEPTH || octet_start(octet + fold_of_inputs()) < valid) read_words(words, cells, BITS_OF(X_FORMAT) / 4);
  EACH(pair, 4) pairs[pair] = input_pair(words, pair, lane_id() / 4 % PIECES);
}

INLINE void multiply_block(float* sums, const uint* upper, const uint* lower, const uint* inputs) {
  __asm__("mma.sync.aligned.m16n8k16.row.col.f32." PAIR_NAME "." PAIR_NAME ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "r"(inputs[0]), "r"(inputs[1]));
}

// In PTX, since the compiler would pick the fold's sum by an index, and so keep them all in memory.
INLINE void add_in_fold(float* sum, const float term, const float scale, const int fold) {
  if (FOLDS == 1) {
    *sum += term * scale;
  } else {
    __asm__("{ .reg .pred p; setp.eq.s32 p, %3, %4; @p fma.rn.f32 %0, %1, %2, %0; }" : "+f"(*sum) : "f"(term), "f"(scale), "r"(fold_of_sums()), "r"(fold));
  }
}

// Each pass is summed from zero, since tensor cores truncate as they add.
INLINE void multiply_step(float sums[PANELS][BLOCKS][4], const stage* held, const sources* from, const uint step, const int valid) {
  EACH(pass, PASSES) {
    float own[FOLDS][PANELS][BLOCKS][4];
    EACH(fold, FOLDS) EACH_SUM own[fold][panel][block][i] = 0;
    uint inputs[4];
    EACH(in_pass, 4 / PASSES) {
      const int octet = pass * (4 / PASSES) + in_pass;
      uint weights[2 * PANELS][4];
      EACH_LINE EACH(pair, 4) weights[line][pair] = weight_pair(held->words[line] + octet * OCTET_WORDS, pair);
      EACH(block, BLOCKS) {
        if (octet % FOLDS == 0) read_inputs(inputs, from->columns[block], step, octet, valid);
        EACH(pair, 2) EACH(panel, PANELS) {
          multiply_block(own[octet % FOLDS][panel][block], weights[2 * panel] + 2 * pair, weights[2 * panel + 1] + 2 * pair, inputs + 2 * pair);
        }
      }
    }
    EACH(fold, FOLDS) EACH_SUM {
      const float scale = IS_INNER(W_SCALING) ? held->scales[2 * panel + i / 2][pass] : 1;
      add_in_fold(&sums[panel][block][i], own[fold][panel][block][i], scale, fold);
    }
  }
}

INLINE float from_other_lane(const float own, const uint difference) {
  float other;
  PTX("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(own), "r"(difference));
  return other;
}

INLINE void stash_sums(__local float* all_sums, float sums[PANELS][BLOCKS][4], const int slice, const int first_line) {
  EACH(halving, FOLDS / 2) EACH_SUM sums[panel][block][i] += from_other_lane(sums[panel][block][i], 2 >> halving);
  EACH_SUM {
    const int line = first_line + panel * ROWS_IN_PANEL + i / 2 * 8 + lane_id() / 4;
    const int column = 8 * block + lane_id() % 4 * 2 + i % 2;
    float sum = sums[panel][block][i];
    if (PIECES > 1) {
      if (i % 2 == 1) continue;
      const float third = from_other_lane(sum, 1);
      // The lesser pieces of an infinity are NaN.
      if (isfinite(sum)) sum += sums[panel][block][i + 1] + third;
    }
    if (column % PIECES == 0 && column < COLUMNS) all_sums[sum_cell(slice, line, column / PIECES)] = sum;
  }
}

LIMITED_KERNEL(GROUP_SIZE) gemm_thin_mma(GEMM_PARAMETERS) {
  __local float all_sums[SLICES * TILE_SUMS];
  work_unit work;
  locate_unit(&work, &job, lists, get_group_id(0));
  factor w, x;
  OPEN_WEIGHTS_AND_INPUTS(w, x, work);
  const uint warp = agreed(warp_id());
  const int slice = warp / WORKERS_DOWN;
  const int first_line = warp % WORKERS_DOWN * ITEM_LINES;
  sources from;
  open_sources(&from, &w, &x, first_line);
  const ulong end = work.first_k + depth_to_read(&job, &work, alpha_buffer);
  const uint whole_steps = end / STEP_DEPTH;
  const uint first_step = (ulong)work.first_k / STEP_DEPTH + slice;

  float sums[PANELS][BLOCKS][4];
  EACH_SUM sums[panel][block][i] = 0;
  stage held[STAGES];
  EACH(turn, STAGES) if (first_step + turn * SLICES < whole_steps) fetch(&held[turn], &from, &w, first_step + turn * SLICES, STEP_DEPTH);
  _Pragma("unroll 1") for (uint start = first_step; start < whole_steps; start += STAGES * SLICES) {
    EACH(turn, STAGES) {
      const uint step = start + turn * SLICES;
      if (step >= whole_steps) break;
      multiply_step(sums, &held[turn], &from, step, STEP_DEPTH);
      if (step + STAGES * SLICES < whole_steps) fetch(&held[turn], &from, &w, step + STAGES * SLICES, STEP_DEPTH);
    }
  }
  if (end % STEP_DEPTH != 0 && slice == SLICES - 1) {
    const int valid = (int)(end % STEP_DEPTH) - lane_start();
    fetch(&held[0], &from, &w, whole_steps, valid);
    multiply_step(sums, &held[0], &from, whole_steps, valid);
  }

  stash_sums(all_sums, sums, slice, first_line);
  epilogue out;
  OPEN_EPILOGUE(out, work);
  finish_thin_tile(&out, &job, &work, all_sums, partial_sums);
}
)"sv;

inline constexpr fragment gemm_thin_mma_code[]{
    gemm_prelude,        gemm_epilogue,  gemm_ptx,          octets,
    gemm_thin_mma_shape, gemm_thin_tile, gemm_weight_pairs, gemm_thin_mma};
inline constexpr kernel<gemm_key, thin_key, thin_mma_key> gemm_thin_mma_kernel{"gemm_thin_mma",
                                                                               gemm_thin_mma_code};

}  // namespace kernels
}  // namespace gblas::detail
