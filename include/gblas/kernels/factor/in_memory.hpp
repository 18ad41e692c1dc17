#pragma once

#include "gblas/kernels/factor/common.hpp"

// LU and QR of a panel of any height, which stays in memory. Turn t finishes column t - 1 and begins column
// t. A group that is alone with its item takes all turns in one launch. Several take a launch for each, and
// leave notes in scratch for the next.

namespace gblas::detail {

/// A note has a cell for each column, and then 16 bytes of its own kind.
GBLAS_SHARED_ENUM(note_constant, widest_panel = 64, note_cells = 68);

namespace kernels {

inline constexpr std::string_view panel_turns = GBLAS_FRAGMENT("factor/in_memory.hpp") R"(
#define GROUP_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// Compilers cannot move a load ahead of a store, so these many are made by hand before theirs.
#define LOADS (IS_DOUBLE && IS_COMPLEX ? 4 : 8)
#define CELL(row, column) a[(row) * job.a.row_step + (column) * job.a.where.ld]
#define EACH_OWN_COLUMN(k, from) for (int k = (from) + id; k < columns; k += GROUP_SIZE)
// An item has two sets of notes, for even and odd columns: one from each group, and one with the top row.
#define NOTE(column, sender) (notes + ((2 * item + (column) % 2) * (job.groups + 1) + (sender)) * NOTE_CELLS)
#define TOP_NOTE(column) NOTE(column, job.groups)
#define HEAD_OF(type, note) (*(__global type*)((note) + WIDEST_PANEL))

#define TAKE_ROWS                                                     \
  const int id = get_local_id(0);                                     \
  const long item = (uint)get_group_id(0) / (uint)job.groups;         \
  const int group = (uint)get_group_id(0) % (uint)job.groups;         \
  const bool is_alone = job.groups == 1;                              \
  const long start = group * job.rows_per_group;                      \
  const long end = min(start + job.rows_per_group, job.rows);         \
  const int columns = job.columns;                                    \
  const int steps = min(job.rows, job.columns);                       \
  a += item_offset(&job.a.where, lists, item)
)"sv;

inline constexpr std::string_view lu_in_memory = GBLAS_FRAGMENT("factor/in_memory.hpp") R"(
// A claim is a magnitude's bits, and the complement of its row: of equal magnitudes, the first row wins.
#define NO_CLAIM ((ulong2)(0))
INLINE ulong2 better_claim(const ulong2 a, const ulong2 b) { return (a.x > b.x) | ((a.x == b.x) & (a.y > b.y)) ? a : b; }

// Leaves the best in claims[0].
INLINE void settle(__local ulong2* claims, const ulong2 own) {
  const int id = get_local_id(0);
  claims[id] = own;
  ROLLED for (int distance = GROUP_SIZE / 2; distance > 0; distance /= 2) {
    GROUP_BARRIER;
    if (id < distance) claims[id] = better_claim(claims[id], claims[id + distance]);
  }
  GROUP_BARRIER;
}

KERNEL(GROUP_SIZE) lu_in_memory(const panel_job job, __global scalar* a, __global int* pivots, __global int* statuses,
                                __global const long* lists, __global scalar* notes) {
  __local ulong2 claims[GROUP_SIZE];
  __local scalar top_row[WIDEST_PANEL], pivot_row[WIDEST_PANEL];
  TAKE_ROWS;
  if (id == 0 && group == 0 && job.first_turn == 0) report(&job.statuses, statuses, item, job.first, NO_FAILURE);
  settle(claims, job.first_turn > 0 && id < job.groups ? HEAD_OF(ulong2, NOTE(job.first_turn - 1, id)) : NO_CLAIM);

  ROLLED for (int turn = job.first_turn; turn <= job.last_turn; ++turn) {
    const int step = turn - 1;
    const long chosen = ~claims[0].y;
    EACH_OWN_COLUMN(k, turn > 0 ? 0 : columns) {
      top_row[k] = is_alone ? CELL(step, k) : TOP_NOTE(step)[k];
      pivot_row[k] = is_alone ? CELL(chosen, k) : NOTE(step, chosen / job.rows_per_group)[k];
    }
    GROUP_BARRIER;

    const scalar pivot = turn > 0 ? pivot_row[step] : ONE;
    const real boost = boost_for(pivot);
    const scalar inverse = inverse_of_pivot(pivot * boost);
    if (id == 0 && group == 0 && turn > 0) {
      write_index(&job.pivots, pivots, index_cell(&job.pivots, lists, item, job.first + step), job.first + chosen);
      if (equals(pivot, 0)) report(&job.statuses, statuses, item, job.first + step, 0);
    }
    ulong2 own = NO_CLAIM;
    for (long row = start + id; row < end; row += GROUP_SIZE) {
      if ((row == step) | (row == chosen)) {
        for (int k = 0; k < columns; ++k) CELL(row, k) = row == step ? pivot_row[k] : top_row[k];
      }
      if ((turn > 0) & (row > step)) {
        const scalar multiplier = multiply(CELL(row, step) * boost, inverse);
        CELL(row, step) = multiplier;
        ROLLED for (int k = turn; k < columns; k += LOADS) {
          scalar values[LOADS];
          EACH(load, LOADS) values[load] = k + load < columns ? CELL(row, k + load) : ZERO;
          EACH(load, LOADS) if (k + load < columns) CELL(row, k + load) = multiply_add(-multiplier, pivot_row[k + load], values[load]);
        }
      }
      if ((turn < steps) & (row >= turn)) own = better_claim(own, (ulong2)((ulong)bits_of(sum_of_parts(CELL(row, turn))), ~(ulong)row));
    }
    settle(claims, own);
  }

  // Every group has rows below the panel's top square.
  if (is_alone || job.last_turn == steps) return;
  if (id == 0) HEAD_OF(ulong2, NOTE(job.last_turn, group)) = claims[0];
  EACH_OWN_COLUMN(k, 0) {
    NOTE(job.last_turn, group)[k] = CELL((long)~claims[0].y, k);
    if (group == 0) TOP_NOTE(job.last_turn)[k] = CELL(job.last_turn, k);
  }
}
)"sv;

inline constexpr std::string_view qr_in_memory = GBLAS_FRAGMENT("factor/in_memory.hpp") R"(
// Each slice of lanes takes one column at a time.
#define LANES MIN((GROUP_SIZE + 3) / 4, 32)
#define SLICES (GROUP_SIZE / LANES)

// The sum over a slice's lanes becomes that of column k, if there is one.
INLINE void add_up(const scalar part, __local scalar* parts, __local scalar* sums, const int k, const int columns) {
  const int id = get_local_id(0);
  parts[id] = part;
  GROUP_BARRIER;
  if ((id % LANES == 0) & (k < columns)) {
    scalar sum = ZERO;
    for (int lane = 0; lane < LANES; ++lane) sum += parts[id + lane];
    sums[k] = sum;
  }
  GROUP_BARRIER;
}

KERNEL(GROUP_SIZE) qr_in_memory(const panel_job job, __global scalar* a, __global scalar* tau, __global int* statuses,
                                __global const long* lists, __global scalar* notes) {
  __local scalar top_row[WIDEST_PANEL], products[WIDEST_PANEL], shares[WIDEST_PANEL], parts[GROUP_SIZE];
  __local uint levels[2];
  TAKE_ROWS;
  if (id == 0 && group == 0 && job.first_turn == 0) report(&job.statuses, statuses, item, job.first, NO_FAILURE);
  const int lane = id % LANES, slice = id / LANES;
  const int noted = job.first_turn - 1;
  if (id == 0) levels[0] = levels[1] = 0;
  GROUP_BARRIER;
  if (noted >= 0 && id < job.groups) atomic_max(levels + noted % 2, HEAD_OF(uint, NOTE(noted, id)));
  GROUP_BARRIER;
  ROLLED for (int first = noted >= 0 ? noted : columns; first < columns; first += SLICES) {
    const int k = first + slice;
    scalar product = ZERO;
    for (int sender = lane; (sender < job.groups) & (k < columns); sender += LANES) {
      const real rescale = inverse_power_at(levels[noted % 2]) * power_at(HEAD_OF(uint, NOTE(noted, sender)));
      product += NOTE(noted, sender)[k] * rescale * (k == noted ? rescale : 1);
    }
    if ((lane == 0) & (k < columns)) top_row[k] = TOP_NOTE(noted)[k];
    add_up(product, parts, products, k, columns);
  }

  ROLLED for (int turn = job.first_turn; turn <= job.last_turn; ++turn) {
    const int step = turn - 1;
    reflector h;
    find_reflector(&h, turn > 0 ? top_row[step] : ONE, turn > 0 ? real_part(products[step]) : 0, turn > 0 ? levels[step % 2] : 0);
    EACH_OWN_COLUMN(k, turn > 0 ? turn : columns) {
      shares[k] = share_of_v(&h, top_row[k], products[k]);
      if (group == 0) CELL(step, k) = top_row[k] - shares[k];
    }
    if (id == 0) levels[turn % 2] = 0;
    if (id == 0 && group == 0 && turn > 0) {
      CELL(step, step) = make_scalar(h.beta, 0);
      tau[item_offset(&job.tau.where, lists, item) + (job.first + step) * job.tau.where.ld] = conjugate_if(job.tau.is_conjugated, h.tau);
      if (h.beta == 0) report(&job.statuses, statuses, item, job.first + step, 0);
    }
    GROUP_BARRIER;

    const long live = max(start, (long)turn);
    uint level = 0;
    for (long row = live + id; row < end; row += GROUP_SIZE) {
      if (turn > 0) CELL(row, step) = element_of_v(&h, CELL(row, step));
      if ((turn > 0) & (turn < columns)) CELL(row, turn) = multiply_add(-CELL(row, step), shares[turn], CELL(row, turn));
      if ((row > turn) & (turn < columns)) level = max(level, level_of(CELL(row, turn)));
    }
    atomic_max(levels + turn % 2, level);
    GROUP_BARRIER;

    const real scale = inverse_power_at(levels[turn % 2]);
    ROLLED for (int first = turn; first < columns; first += SLICES) {
      const int k = first + slice;
      long_sum sum;
      start_sum(&sum, ZERO);
      ROLLED for (long top = live + lane; (top < end) & (k < columns); top += LOADS * LANES) {
        scalar values[LOADS], part = ZERO;
        EACH(load, LOADS) {
          const long row = min(top + load * LANES, end - 1);
          const bool is_own = top + load * LANES < end;
          values[load] = is_own ? CELL(row, k) : ZERO;
          if ((turn > 0) & (k > turn)) values[load] = multiply_add(-CELL(row, step), shares[k], values[load]);
          const scalar term = multiply(conjugate_if(true, CELL(row, turn) * scale), k > turn ? values[load] : values[load] * scale);
          part += is_own & (row > turn) ? term : ZERO;
        }
        EACH(load, LOADS) if ((top + load * LANES < end) & (turn > 0) & (k > turn)) CELL(top + load * LANES, k) = values[load];
        if (top == turn) top_row[k] = values[0];
        add_term(&sum, part);
      }
      add_up(total_of(&sum), parts, products, k, columns);
    }
  }

  if (is_alone || job.last_turn == steps) return;
  if (id == 0) HEAD_OF(uint, NOTE(job.last_turn, group)) = levels[job.last_turn % 2];
  EACH_OWN_COLUMN(k, job.last_turn) {
    NOTE(job.last_turn, group)[k] = products[k];
    if (group == 0) TOP_NOTE(job.last_turn)[k] = top_row[k];
  }
}
)"sv;

inline constexpr fragment in_memory_prelude[]{factor_prelude, shared<note_constant>, panel_turns};
inline constexpr fragment lu_in_memory_code[]{in_memory_prelude, elimination, lu_in_memory};
inline constexpr fragment qr_in_memory_code[]{in_memory_prelude, householder, qr_in_memory};
inline constexpr kernel<band_key> lu_in_memory_kernel{
    "lu_in_memory", lu_in_memory_code, {.rounds_exactly = true}};
inline constexpr kernel<band_key> qr_in_memory_kernel{
    "qr_in_memory", qr_in_memory_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
