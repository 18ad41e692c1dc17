#pragma once

#include "gblas/kernels/gemm/nvidia/warp_chunks.hpp"

namespace gblas::detail::kernels {

/// store_sheets() for a call with a formula, whose 16-bit matrices also turn around in the sheet. Follows
/// gemm_warp_chunks.
inline constexpr std::string_view gemm_formula_sheets = GBLAS_FRAGMENT("gemm/nvidia/formula_sheets.hpp") R"(
#if WRITES_CHUNKS && HAS_FORMULA
#define EACH_IN_CHUNKS(input) EACH(input, 4) if (IS_IN_CHUNKS(input))
// The next sheet of more than one would not fit the registers.
#define FETCHES_AHEAD (INPUTS_IN_CHUNKS == 1)

INLINE __global const ushort* input_chunk(const formula_site* site, const int input, const int row, const int col) {
  return (__global const ushort*)site->buffers[input] + site->starts[input] + col * site->job->inputs[input].where.ld + row;
}

INLINE int2 sheet_corner(const int turn) { return (int2)(turn % SHEETS_DOWN * SHEET_ROWS, turn / SHEETS_DOWN * 16); }

INLINE void fetch_inputs(uint* words, const epilogue* out, const int2 corner) {
  EACH_IN_CHUNKS(input) EACH(move, SHEET_MOVES) {
    const int2 at = corner + moved_chunk(move);
    uint* const four = words + input * SHEET_PAIRS + 4 * move;
    // Past the edge it is the tile's first again.
    PTX("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(four[0]), "=r"(four[1]), "=r"(four[2]), "=r"(four[3])
        : "l"(input_chunk(&out->site, input, at.x < out->rows ? at.x : 0, at.y < out->cols ? at.y : 0)) : "memory");
  }
}

#define SHEET_INPUT(input, widen, at) \
  (IS_IN_CHUNKS(input) ? widen((ushort)(held[input * pitch + i / 2] >> i % 2 * 16), false) : at(&out->site, inside.x, inside.y))

// A sheet's rounded results. `held` has its inputs' pairs, `pitch` apart, and may be `pairs`.
INLINE void apply_formula(uint* pairs, const epilogue* out, const int2 corner, const scalar* sums, const uint* held, const int pitch) {
  float results[2 * SHEET_PAIRS];
  EACH(i, 2 * SHEET_PAIRS) {
    const int2 at = lane_corner(corner) + (int2)(i / 4 * 8 + i % 2, i / 2 % 2 * 8);
    const int2 inside = (int2)(min(at.x, out->rows - 1), min(at.y, out->cols - 1));
    results[i] = formula_with(&out->site, sums[i], at.x, at.y, SHEET_INPUT(0, in0_widen, in0_at), SHEET_INPUT(1, in1_widen, in1_at),
                              SHEET_INPUT(2, in2_widen, in2_at), SHEET_INPUT(3, in3_widen, in3_at));
  }
  EACH(i, SHEET_PAIRS) pairs[i] = rounded_pair(results + 2 * i);
}

// The sheets take turns, so that the formula's code for one serves all.
INLINE void store_sheets(const epilogue* out, const int2 warp_corner, scalar* sums, const uint sheet) {
  uint words[4 * SHEET_PAIRS];
  if (FETCHES_AHEAD) fetch_inputs(words, out, warp_corner);
  _Pragma("unroll 1") for (int turn = 0; turn < SHEETS_DOWN * BLOCKS_ACROSS; ++turn) {
    const int2 corner = warp_corner + sheet_corner(turn);
    if (!FETCHES_AHEAD) fetch_inputs(words, out, corner);
    uint held[4 * SHEET_PAIRS];
    EACH_IN_CHUNKS(input) {
      EACH(move, SHEET_MOVES) store_chunk(sheet_chunk(sheet, moved_chunk(move).x, moved_chunk(move).y), words + input * SHEET_PAIRS + 4 * move);
      sync_warp();
      EACH(move, SHEET_MOVES) READ_SQUARES("", (held + input * SHEET_PAIRS + 4 * move), square_line(sheet, move));
      sync_warp();
    }
    if (FETCHES_AHEAD && turn + 1 < SHEETS_DOWN * BLOCKS_ACROSS) fetch_inputs(words, out, warp_corner + sheet_corner(turn + 1));
    uint pairs[SHEET_PAIRS];
    apply_formula(pairs, out, corner, sums, held, SHEET_PAIRS);
    fill_sheet(sheet, pairs, true);
    send_sheet(sheet, cell_at(out, corner.x + moved_chunk(0).x, corner.y), out->ld, (int2)(out->rows, out->cols) - corner);
    EACH(i, SUM_COUNT - 2 * SHEET_PAIRS) sums[i] = sums[i + 2 * SHEET_PAIRS];
  }
}
#endif
)"sv;

}  // namespace gblas::detail::kernels
