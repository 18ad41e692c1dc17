#pragma once

#include "gblas/kernels/gemm/nvidia/formula_sheets.hpp"

namespace gblas::detail::kernels {

/// Takes the stores of 16-bit results, and the loads of a formula's matrix, off the time between two tiles'
/// products.
inline constexpr std::string_view gemm_outbox = GBLAS_FRAGMENT("gemm/nvidia/outbox.hpp") R"(
#if DEFERS_STORES
// A warp's results as pairs, and where their next 64 rows go.
typedef struct {
  uint pairs[SUM_COUNT / 2];
  __global output_element* corner;
  long ld;
  int rows;
  int cols;
  // The next 64 rows, as a bit.
  uint turn;
} outbox;

INLINE void fill_outbox(outbox* box, const epilogue* out, const int first_col, const float* sums) {
#if HAS_FORMULA
  EACH(turn, SHEETS_DOWN) {
    uint* const pairs = box->pairs + SHEET_PAIRS * turn;
    apply_formula(pairs, out, (int2)(turn * SHEET_ROWS, first_col), sums + 2 * SHEET_PAIRS * turn, pairs, 0);
  }
#else
  EACH(i, SUM_COUNT / 2) box->pairs[i] = rounded_pair(sums + 2 * i);
#endif
  box->corner = out->corner + first_col * out->ld;
  box->ld = out->ld;
  box->turn = 1;
  box->rows = out->rows;
  box->cols = out->cols - first_col;
}

INLINE void send_rows(outbox* box, const uint sheet, const gemm_job* job) {
  EACH(turn, SHEETS_DOWN) fill_sheet(sheet, box->pairs + SHEET_PAIRS * turn, box->turn & 1u << turn);
  send_sheet(sheet, box->corner + moved_chunk(0).x, IS_LISTED ? box->ld : job->c.ld, (int2)(box->rows, box->cols));
  box->turn *= 2;
  box->corner += SHEET_ROWS;
  box->rows -= SHEET_ROWS;
}
#endif

#if WRITES_CHUNKS && INPUTS_IN_CHUNKS > 0
#define BOXED_INPUT (IS_IN_CHUNKS(0) ? 0 : IS_IN_CHUNKS(1) ? 1 : IS_IN_CHUNKS(2) ? 2 : 3)
#define UNOPENED 0
#define ALL_TAKEN (2u << SHEETS_DOWN)

// Where the input's next 64 rows come from.
typedef struct {
  __global const ushort* corner;
  int rows;
  int cols;
  uint turn;
} inbox;

// Also brings a warp's part of all the inputs to the L2 cache.
INLINE void open_inbox(inbox* in, const gemm_job* job, const work_unit* work, const int first_col, const formula_site* site) {
  in->corner = input_chunk(site, BOXED_INPUT, 0, 0);
  in->rows = min(job->m - work->row, (long)TILE_M);
  in->cols = min(job->n - work->col - first_col, 16L);
  in->turn = work->is_split || !(job->flags & C_IS_IN_CHUNKS) ? ALL_TAKEN : 1;
  EACH_IN_CHUNKS(input) EACH(pair, (SHEETS_DOWN + 1) / 2) {
    const int2 at = (int2)((2 * pair + lane_id() / 16) * SHEET_ROWS, lane_id() % 16);
    if (!work->is_split && at.x < in->rows && at.y < in->cols) PTX("prefetch.global.L2 [%0];" ::"l"(input_chunk(site, input, at.x, at.y)));
  }
}
#define OPEN_INBOX(in, work, first_col)                       \
  {                                                           \
    formula_site site;                                        \
    OPEN_SITE(site, work.item, work.row, work.col + first_col); \
    open_inbox(&in, &job, &work, first_col, &site);           \
  }
#endif

#if HAS_INBOX
// Moves the rows that are in the sheet to the empty outbox, and sends for the next ones.
INLINE void take_rows(inbox* in, outbox* box, const uint sheet, const formula_job* job) {
  PTX("cp.async.wait_all;" ::: "memory");
  sync_warp();
  EACH(turn, SHEETS_DOWN) EACH(move, SHEET_MOVES) {
    uint* const four = box->pairs + SHEET_PAIRS * turn + 4 * move;
    PTX("{ .reg .pred p; setp.ne.u32 p, %5, 0; @p ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4]; }"
        : "+r"(four[0]), "+r"(four[1]), "+r"(four[2]), "+r"(four[3]) : "r"(square_line(sheet, move)), "r"(in->turn & 2u << turn) : "memory");
  }
  sync_warp();
  EACH(move, SHEET_MOVES) {
    const int2 at = moved_chunk(move);
    PTX("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }" ::"r"(sheet_chunk(sheet, at.x, at.y)),
        "l"(in->corner + at.y * job->inputs[BOXED_INPUT].where.ld + at.x), "r"((uint)(at.x < in->rows && at.y < in->cols)) : "memory");
  }
  in->turn *= 2;
  in->corner += SHEET_ROWS;
  in->rows -= SHEET_ROWS;
}
#endif
)"sv;

}  // namespace gblas::detail::kernels
