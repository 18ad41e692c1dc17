#pragma once

#include "gblas/kernels/factor/teams.hpp"

namespace gblas::detail::kernels {

/// Householder's QR of a panel, or of a whole small matrix, in one launch. One pass gives a column's length
/// and its products with all the later ones.
inline constexpr std::string_view qr_in_registers = GBLAS_FRAGMENT("factor/qr_in_registers.hpp") R"(
// Two steps' top rows, a column, the products, and each lane's part of those. The padding keeps columns in different banks.
#define PART_PITCH (LANES + 1)
#define TEAM_CELLS (3 * WIDTH + HEIGHT + WIDTH * PART_PITCH)

KERNEL(TEAM * TEAMS) qr_in_registers(const panel_job job, __global scalar* a, __global scalar* tau, __global int* statuses,
                                     __global const long* lists, __global ulong* mail) {
  __local scalar lines[TEAMS * TEAM_CELLS] ALIGNED;
  __local claim all_claims[TEAMS * CLAIM_CELLS];
  __local long2 kept_steps;
  seat me;
  take_seat(&me, &job);
  __local claim* const claims = all_claims + me.team * CLAIM_CELLS;
  __local scalar* const column = lines + me.team * TEAM_CELLS + 2 * WIDTH;
  __local scalar* const products = column + HEIGHT;
  __local scalar* const parts = products + WIDTH;
  const int count = min(job.rows, job.columns);
  long2 steps = (long2)(job.a.row_step, job.a.where.ld);
  a += item_offset(&job.a.where, lists, me.item) + me.row * steps.x + me.slice * steps.y;
  scalar cells[COLUMNS][ROWS];
  EACH_CELL cells[c][r] = IS_STORED(r, c) ? CELL(r, c) : ZERO;
  KEEP_STEPS;
  uint stamp = first_stamp(&job, mail);

  int failure = NO_FAILURE;
  scalar own_tau = ZERO;
  EACH_STEP(current, owner) {
    const int step = current * SLICES + owner;
    ++stamp;
    __local scalar* const top_row = lines + me.team * TEAM_CELLS + (step & 1) * WIDTH;
    const bool has_top = me.row + DIAGONAL_ROW(current) * LANES == step;

    if (joins_claim(&me, owner)) {
      claim own = NO_CLAIM;
      EACH_LIVE_ROW(r, current) if (IS_BELOW(r, step)) own.x = max(own.x, level_of(cells[current][r]));
      make_claim(claims, &me, owner, own, mail, stamp, job.groups);
    }
    if (me.slice == owner) EACH_LIVE_ROW(r, current) column[r * LANES + me.lane] = IS_BELOW(r, step) ? cells[current][r] : ZERO;
    if (has_top) EACH(c, COLUMNS) if (c >= current) top_row[c * SLICES + me.slice] = cells[c][DIAGONAL_ROW(current)];
    TEAM_BARRIER;

    uint level = best_claim(claims).x;
    const real scale = inverse_power_at(level);
    scalar x[ROWS];
    EACH_LIVE_ROW(r, current) x[r] = column[r * LANES + me.lane];
    EACH(c, COLUMNS) if (c >= current) {
      const real own_scale = c == current && me.slice == owner ? scale : 1;
      scalar sum = ZERO;
      EACH_LIVE_ROW(r, current) {
        // The top of the column itself may overflow when it is scaled.
        const scalar other = c > current ? cells[c][r] : IS_BELOW(r, step) ? cells[c][r] * own_scale : ZERO;
        sum = multiply_add(conjugate_if(true, x[r] * scale), other, sum);
      }
      parts[(c * SLICES + me.slice) * PART_PITCH + me.lane] = sum;
    }
    TEAM_BARRIER;

    if (me.member < WIDTH && (me.member >= step || TEAMWORK == BY_MAIL)) {
      scalar sums[4] = {ZERO, ZERO, ZERO, ZERO};
      EACH(lane, LANES) sums[lane % 4] += parts[me.member * PART_PITCH + lane];
      const scalar product = (sums[0] + sums[1]) + (sums[2] + sums[3]);
      products[me.member] = product;
#if TEAMWORK == BY_MAIL
      if (job.groups > 1) {
        if (me.group == 0) post(mail, stamp, TOP_BOX, me.member, top_row[me.member]);
        const claim highest = best_among_groups(mail, stamp, job.groups);
        const real rescale = inverse_power_at(highest.x) * power_at(level);
        post(mail, stamp, GROUP_BOX(me.group), me.member, product * rescale * (me.member == step ? rescale : 1));
        if (me.member == 0) *claims = highest;
      }
#endif
    }
    TEAM_BARRIER;

#if TEAMWORK == BY_MAIL
    if (job.groups > 1) {
      const int place = me.member % WIDTH;
      level = claims->x;
      if (place >= step) parts[me.member] = collect_sum(mail, stamp, me.member / WIDTH, TEAM / WIDTH, job.groups, place);
      if (place >= step && me.member >= TEAM - WIDTH) top_row[place] = collect(mail, stamp, TOP_BOX, place);
      TEAM_BARRIER;
      if ((me.member >= step) & (me.member < WIDTH)) {
        scalar product = ZERO;
        EACH(part, TEAM / WIDTH) product += parts[part * WIDTH + place];
        products[place] = product;
      }
      TEAM_BARRIER;
    }
#endif

    if (IS_IDLE(step)) continue;
    reflector h;
    find_reflector(&h, top_row[step], real_part(products[step]), level);
    failure = (failure == NO_FAILURE) & (h.beta == 0) ? step : failure;
    own_tau = me.member == step ? h.tau : own_tau;
    scalar shares[COLUMNS];
    EACH(c, COLUMNS) if (c >= current) {
      const int place = c * SLICES + me.slice;
      shares[c] = c > current || me.slice > owner ? share_of_v(&h, top_row[place], products[place]) : ZERO;
    }
    EACH_LIVE_ROW(r, current) {
      const bool is_top = r == DIAGONAL_ROW(current) && has_top;
      const scalar v = is_top ? ONE : element_of_v(&h, x[r]);
      EACH(c, COLUMNS) if (c >= current) cells[c][r] = multiply_add(-v, shares[c], cells[c][r]);
      if ((me.slice == owner) & (is_top | IS_BELOW(r, step))) cells[current][r] = is_top ? make_scalar(h.beta, 0) : v;
    }
  }

  steps = kept_steps;
  EACH_CELL if (IS_STORED(r, c)) CELL(r, c) = cells[c][r];
  if (me.group > 0 || me.rows < 0) return;
  if (me.member < count) {
    tau[item_offset(&job.tau.where, lists, me.item) + (job.first + me.member) * job.tau.where.ld] =
        conjugate_if(job.tau.is_conjugated, own_tau);
  }
  if (me.member == 0) close_panel(&job, statuses, me.item, failure, mail, stamp);
}
)"sv;

inline constexpr fragment qr_in_registers_code[]{factor_prelude, householder, "\n#define CLAIM_WORDS 1\n"sv,
                                                 teams, qr_in_registers};
inline constexpr kernel<team_key> qr_in_registers_kernel{
    "qr_in_registers", qr_in_registers_code, {.rounds_exactly = true}};

}  // namespace gblas::detail::kernels
