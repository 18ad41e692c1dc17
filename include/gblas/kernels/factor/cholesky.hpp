#pragma once

#include "gblas/kernels/factor/common.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(cholesky_key, {
  element_format input_format{};
  int side = 0;
  int columns = 0;
  /// Of each work-item, below the block.
  int extra_rows = 0;
  int teams = 1;
  int takes_ptx = 0;
});

/// With `finishes`, each of an item's `parts` is a diagonal block, which is stored. Without, each is some
/// rows below the block at `first`, which is factored too, but left as it was for the other parts to read.
GBLAS_SHARED_STRUCT(cholesky_job, {
  strided_argument a{};
  index_argument statuses{};
  i64 order = 0;
  i64 first = 0;
  i64 items = 0;
  divisor parts{};
  u32 finishes = 0;
});

namespace kernels {

/// Cholesky's factor of a lower triangle's diagonal block, and of rows below it, in registers.
inline constexpr std::string_view cholesky_block = GBLAS_FRAGMENT("factor/cholesky.hpp") R"(
// A team is SIDE x SIDE work-items, each with every SIDE-th row and column, so all stay busy as the block shrinks.
// Each also keeps the diagonal of its columns, and so a step takes one barrier.
#define TEAM (SIDE * SIDE)
#define WIDTH (SIDE * COLUMNS)
#define ROWS (COLUMNS + EXTRA_ROWS)
// An odd number of runs keeps lanes in different banks.
#define RUNS ((ROWS + RUN - 1) / RUN)
#define PITCH (RUNS | 1)
#define EACH_LIVE_RUN(part, count) EACH(part, (count + RUN - 1) / RUN) if (part >= current / RUN)
#define EACH_CELL EACH(c, COLUMNS) EACH(r, ROWS) if (r >= c)

// A column that fails becomes 0.
INLINE real inverse_root(const real square) {
#if IS_DOUBLE && TAKES_PTX
  // The built-in branches, and so could not hide behind other work. This estimate has 20 bits, and takes no subnormals.
  const real boost = upper_word(bits_of(square)) < 1 << 20 ? 0x1p60 : 1;
  const real normal = square * (boost * boost);
  real guess;
  __asm__("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(normal));
  const real error = 1 - normal * guess * guess;
  const real found = (guess * boost) + (guess * boost) * error * (0.5 + 0.375 * error);
#else
  const real guess = rsqrt(square);
  const real found = IS_DOUBLE ? guess : guess + guess / 2 * (1 - square * guess * guess);
#endif
  return square > 0 ? found : 0;
}

KERNEL(TEAM * TEAMS) cholesky_block(const cholesky_job job, __global scalar* a, __global int* statuses,
                                    __global const long* lists) {
  __local run lines[2 * TEAMS * SIDE * PITCH];
  __local uint failures[TEAMS];
  __local long2 kept_steps;
  const uint team = TEAMS > 1 ? get_local_id(0) / TEAM : 0;
  const uint member = get_local_id(0) % TEAM;
  // 32 neighbours form a patch of 8 x 4 that runs along memory, in pairs that read the same runs of local memory.
  const int along = SIDE < 8 ? member % SIDE : (member & 1) + (member >> 1 & 6) + member / 32 % MAX(SIDE / 8, 1) * 8;
  const int over = SIDE < 8 ? member / SIDE : (member >> 1 & 1) + (member >> 3 & 2) + member / (4 * SIDE) * 4;
  const int lane = job.a.row_step == 1 ? along : over;
  const int slice = job.a.row_step == 1 ? over : along;
  const long item = TEAMS > 1 ? (long)get_group_id(0) * TEAMS + team : divided(get_group_id(0), &job.parts);
  const long piece = TEAMS > 1 ? 0 : get_group_id(0) - item * job.parts.value;
  const bool exists = item < job.items;
  const long first = job.finishes ? piece * WIDTH : job.first;
  const int size = exists ? min(job.order - first, (long)WIDTH) : 0;
  const long skipped_rows = job.finishes ? 0 : piece * (SIDE * EXTRA_ROWS);
  const int height = job.finishes ? size : near(job.order - first - skipped_rows);
  const long row_step = job.a.row_step, column_step = job.a.where.ld;
  a += item_offset(&job.a.where, lists, exists ? item : 0) + first * (row_step + column_step);
  long2 steps = (long2)(row_step, column_step);
  __global scalar* const mine = a + lane * row_step + slice * column_step;
#define CELL(r, c) mine[((r) < COLUMNS ? 0 : skipped_rows * steps.x) + (r) * SIDE * steps.x + (c) * SIDE * steps.y]
#define IS_STORED(r, c) (((r) * SIDE + lane < height) & ((r) > (c) | lane >= slice))

  scalar cells[COLUMNS][ROWS];
  real diagonal[COLUMNS];
  EACH(c, COLUMNS) diagonal[c] = c * SIDE + slice < size ? real_part(a[(c * SIDE + slice) * (row_step + column_step)]) : 1;
  EACH_CELL cells[c][r] = IS_STORED(r, c) ? CELL(r, c) : ZERO;
  if (member == 0) failures[team] = WIDTH;
  KEEP_STEPS;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // Past the matrix's end, the block is the identity.
  EACH(current, COLUMNS) {
    real inverse = inverse_root(diagonal[current]);
    ROLLED for (int owner = 0; owner < SIDE; ++owner) {
      __local run* const line = lines + ((owner & 1) * TEAMS + team) * (SIDE * PITCH);
      scalar down[RUNS * RUN], across[RUNS * RUN];
      if (slice == owner) {
        EACH(r, RUNS * RUN) down[r] = r >= current && r < ROWS ? cells[current][r] *= inverse : ZERO;
        down[current] = lane > owner ? down[current] : ZERO;
        EACH_LIVE_RUN(part, ROWS) line[lane * PITCH + part] = join_run(down + part * RUN);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      EACH_LIVE_RUN(part, COLUMNS) split_run(line[slice * PITCH + part], across + part * RUN);
      EACH_LIVE_RUN(part, ROWS) split_run(line[lane * PITCH + part], down + part * RUN);
      EACH(c, COLUMNS) if (c >= current) diagonal[c] -= squared_length(across[c]);
      // The next step's, so that its latency hides behind the products.
      inverse = inverse_root(diagonal[current]);
      EACH_CELL if (c >= current) cells[c][r] = multiply_add(-down[r], conjugate_if(true, across[c]), cells[c][r]);
    }
  }

  EACH(c, COLUMNS) {
    if (lane == slice && job.finishes) cells[c][c] = make_scalar(diagonal[c] > 0 ? sqrt(diagonal[c]) : diagonal[c], 0);
    if ((lane == 0) & (c * SIDE + slice < size) & !(diagonal[c] > 0)) atomic_min(failures + team, (uint)(c * SIDE + slice));
  }
  steps = kept_steps;
  EACH_CELL if (IS_STORED(r, c) & (job.finishes == r < COLUMNS)) CELL(r, c) = cells[c][r];
  barrier(CLK_LOCAL_MEM_FENCE);
  // A block with rows below it has reported when they were solved.
  if (member == 0 && exists && piece == (job.finishes ? job.parts.value - 1 : 0)) {
    report(&job.statuses, statuses, item, first, failures[team] < WIDTH ? (int)failures[team] : NO_FAILURE);
  }
}
)"sv;

inline constexpr fragment cholesky_code[]{factor_prelude, shared<cholesky_job>, cholesky_block};
inline constexpr kernel<cholesky_key> cholesky_kernel{
    "cholesky_block", cholesky_code, {.rounds_exactly = true}};

}  // namespace kernels
}  // namespace gblas::detail
