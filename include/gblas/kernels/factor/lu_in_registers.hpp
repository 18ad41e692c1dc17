#pragma once

#include "gblas/kernels/factor/teams.hpp"

namespace gblas::detail::kernels {

/// LU with partial pivoting of a panel, or of a whole small matrix, in one launch.
inline constexpr std::string_view lu_in_registers = GBLAS_FRAGMENT("factor/lu_in_registers.hpp") R"(
// Of equal magnitudes, the first row wins.
INLINE claim claim_of(const magnitude_bits bits, const int row) {
  return IS_DOUBLE ? (claim)(upper_word(bits), (uint)bits, ~(uint)row, 0) : (claim)(upper_word(bits), ~(uint)row, 0, 0);
}

// A row past the panel's end holds 0, and so wins only if NaN has spread there.
INLINE int row_of(const claim best, const int step, const int rows) {
  const int row = ~(IS_DOUBLE ? best.z : best.y);
  return row < rows ? row : step;
}

// Two steps' columns, top rows, pivot rows and verdicts, which also keep teams in different banks.
#define STEP_CELLS (HEIGHT + 2 * WIDTH + 4)
#define TEAM_CELLS (2 * STEP_CELLS)

KERNEL(TEAM * TEAMS) lu_in_registers(const panel_job job, __global scalar* a, __global int* pivots, __global int* statuses,
                                     __global const long* lists, __global ulong* mail) {
  __local scalar lines[TEAMS * TEAM_CELLS] ALIGNED;
  __local claim all_claims[TEAMS * CLAIM_CELLS];
  __local long2 kept_steps;
  seat me;
  take_seat(&me, &job);
  __local claim* const claims = all_claims + me.team * CLAIM_CELLS;
  const int count = min(job.rows, job.columns);
  long2 steps = (long2)(job.a.row_step, job.a.where.ld);
  a += item_offset(&job.a.where, lists, me.item) + me.row * steps.x + me.slice * steps.y;
  scalar cells[COLUMNS][ROWS];
  EACH_CELL cells[c][r] = IS_STORED(r, c) ? CELL(r, c) : ZERO;
  KEEP_STEPS;
  uint stamp = first_stamp(&job, mail);

  int failure = NO_FAILURE, own_pivot = 0;
  EACH_STEP(current, owner) {
    const int step = current * SLICES + owner;
    ++stamp;
    __local scalar* const column = lines + me.team * TEAM_CELLS + (step & 1) * STEP_CELLS;
    __local scalar* const top_row = column + HEIGHT;
    __local scalar* const pivot_row = top_row + WIDTH;
    const int own_part = me.slice * COLUMNS;
    const bool has_top = me.row + DIAGONAL_ROW(current) * LANES == step;

    if (joins_claim(&me, owner)) {
      magnitude_bits sizes[ROWS], largest = 0;
      EACH_LIVE_ROW(r, current) {
        sizes[r] = IS_BELOW(r, step - 1) ? bits_of(sum_of_parts(cells[current][r])) : 0;
        largest = max(largest, sizes[r]);
      }
      int first = INT_MAX;
      EACH_LIVE_ROW(r, current) first = min(first, IS_BELOW(r, step - 1) & (sizes[r] == largest) ? me.row + r * LANES : INT_MAX);
      make_claim(claims, &me, owner, claim_of(largest, first), mail, stamp, job.groups);
    }
    if (me.slice == owner) EACH_LIVE_ROW(r, current) column[r * LANES + me.lane] = cells[current][r];
    if (has_top) EACH(c, COLUMNS) top_row[own_part + c] = cells[c][DIAGONAL_ROW(current)];
    TEAM_BARRIER;

    int chosen = row_of(best_claim(claims), step, job.rows);
    EACH_LIVE_ROW(r, current) if (me.row + r * LANES == chosen) EACH(c, COLUMNS) pivot_row[own_part + c] = cells[c][r];
    TEAM_BARRIER;

#if TEAMWORK == BY_MAIL
    if (job.groups > 1) {
      // Each group sends its best row before it knows whether that has won. Work-items take the top row, then the pivot's.
      __local int* const verdict = (__local int*)(top_row + 2 * WIDTH);
      if (me.member < 2 * WIDTH) {
        const bool takes_top = me.member < WIDTH;
        const int place = me.member % WIDTH;
        if (!takes_top || me.group == 0) post(mail, stamp, takes_top ? TOP_BOX : GROUP_BOX(me.group), place, top_row[me.member]);
        const int winner = row_of(best_among_groups(mail, stamp, job.groups), step, job.rows);
        // Where NaN has won, the top row is the pivot's, whichever its group has sent.
        const int box = takes_top || winner == step ? TOP_BOX : GROUP_BOX(winner / HEIGHT);
        if (!takes_top || winner / HEIGHT == me.group) top_row[me.member] = collect(mail, stamp, box, place);
        if (me.member == 0) *verdict = winner;
      }
      TEAM_BARRIER;
      chosen = *verdict;
    }
#endif

    if (IS_IDLE(step)) continue;
    const scalar pivot = pivot_row[owner * COLUMNS + current], top_entry = top_row[owner * COLUMNS + current];
    const real boost = boost_for(pivot);
    const scalar inverse = inverse_of_pivot(pivot * boost);
    failure = (failure == NO_FAILURE) & equals(pivot, 0) ? step : failure;
    own_pivot = me.member == step ? chosen : own_pivot;
    EACH_LIVE_ROW(r, current) if (me.row + r * LANES == chosen) EACH(c, COLUMNS) cells[c][r] = top_row[own_part + c];
    if (has_top) EACH(c, COLUMNS) cells[c][DIAGONAL_ROW(current)] = pivot_row[own_part + c];

    scalar across[COLUMNS];
    EACH(c, COLUMNS) if (c >= current) across[c] = c > current || me.slice > owner ? pivot_row[own_part + c] : ZERO;
    EACH_LIVE_ROW(r, current) {
      const scalar entry = column[r * LANES + me.lane];
      const scalar ratio = multiply((me.row + r * LANES == chosen ? top_entry : entry) * boost, inverse);
      const scalar multiplier = IS_BELOW(r, step) ? ratio : ZERO;
      EACH(c, COLUMNS) if (c >= current) cells[c][r] = multiply_add(-multiplier, across[c], cells[c][r]);
      if (IS_BELOW(r, step) & (me.slice == owner)) cells[current][r] = multiplier;
    }
  }

  steps = kept_steps;
  EACH_CELL if (IS_STORED(r, c)) CELL(r, c) = cells[c][r];
  if (me.group > 0 || me.rows < 0) return;
  if (me.member < count) {
    write_index(&job.pivots, pivots, index_cell(&job.pivots, lists, me.item, job.first + me.member), job.first + own_pivot);
  }
  if (me.member == 0) close_panel(&job, statuses, me.item, failure, mail, stamp);
}
)"sv;

inline constexpr fragment lu_in_registers_code[]{
    factor_prelude, elimination, "\n#define CLAIM_WORDS (IS_DOUBLE ? 3 : 2)\n"sv, teams, lu_in_registers};
inline constexpr kernel<team_key> lu_in_registers_kernel{
    "lu_in_registers", lu_in_registers_code, {.rounds_exactly = true}};

}  // namespace gblas::detail::kernels
