#pragma once

#include "gblas/kernels/common/scalar_words.hpp"
#include "gblas/kernels/factor/common.hpp"
#include "gblas/kernels/factor/nvidia/links.hpp"

// What LU and QR share where a panel lies in registers.

namespace gblas::detail {

/// The last two are NVIDIA's. With mail, several groups may share a panel too.
GBLAS_SHARED_ENUM(teamwork, by_barriers, by_shuffles, by_mail);

/// A team is `lanes` x `slices` work-items, each with `rows` x `columns` cells. `slices` divides `lanes`.
GBLAS_SHARED_STRUCT(team_key, {
  element_format input_format{};
  int lanes = 0;
  int rows = 0;
  int slices = 0;
  int columns = 0;
  int teams = 1;
  detail::teamwork teamwork{};
});

namespace kernels {

/// Follows a definition of CLAIM_WORDS.
inline constexpr std::string_view team_basics = GBLAS_FRAGMENT("factor/teams.hpp") R"(
// A work-item has every LANES-th row and SLICES-th column of its tile, so all stay busy as the panel shrinks.
#define TEAM (LANES * SLICES)
#define HEIGHT (LANES * ROWS)
#define WIDTH (SLICES * COLUMNS)
#define TEAM_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define EACH_CELL EACH(c, COLUMNS) EACH(r, ROWS)
// PoCL's time to compile doubles with each loop of barriers that may be skipped, so portable kernels idle through theirs.
#define IDLES (TEAMWORK == BY_BARRIERS)
#define EACH_STEP(current, owner) \
  EACH(current, COLUMNS) ROLLED for (int owner = 0; owner < (IDLES ? SLICES : min(SLICES, count - current * SLICES)); ++owner)
#define IS_IDLE(step) (IDLES && (step) >= count)
// Which of a work-item's rows may be on the diagonal while its column `current` is, and which may be on or below it.
#define DIAGONAL_ROW(current) ((current) * SLICES / LANES)
#define IS_BELOW(r, other_row) ((r) > DIAGONAL_ROW(current) || me.row + (r) * LANES > (other_row))
#define EACH_LIVE_ROW(r, current) EACH(r, ROWS) if (TEAMWORK == BY_MAIL || r >= DIAGONAL_ROW(current))

// The larger x wins, then the larger y, then the larger z.
typedef uint4 claim;
#define NO_CLAIM ((claim)(0))

INLINE claim better_claim(const claim a, const claim b) {
  const ulong head_of_a = upsample(a.x, a.y), head_of_b = upsample(b.x, b.y);
  return (head_of_a > head_of_b) | ((head_of_a == head_of_b) & (a.z > b.z)) ? a : b;
}
)"sv;

inline constexpr std::string_view team_tiles = GBLAS_FRAGMENT("factor/teams.hpp") R"(
// A work-item's place. `row` is the first of its own in the panel. A team without an item has -1 `rows`.
typedef struct {
  long item;
  int team, member, lane, slice, group, row, rows;
} seat;

INLINE void take_seat(seat* me, const panel_job* job) {
  me->team = TEAMS > 1 ? get_local_id(0) / TEAM : 0;
  me->member = get_local_id(0) % TEAM;
  me->lane = get_local_id(0) % LANES;
  me->slice = get_local_id(0) % TEAM / LANES;
  const bool is_linked = TEAMWORK == BY_MAIL && job->groups > 1;
  const long item = is_linked ? job->first_item : (long)get_group_id(0) * TEAMS + me->team;
  me->group = is_linked ? get_group_id(0) : 0;
  me->row = me->group * HEIGHT + me->lane;
  me->rows = item < job->items ? job->rows : -1;
  me->item = item < job->items ? item : 0;
}

// Mail starts with the count of the queue's earlier steps. A group has read it before it sends any.
INLINE uint first_stamp(const panel_job* job, __global ulong* mail) {
  const uint earlier = TEAMWORK == BY_MAIL && job->groups > 1 ? *(volatile __global uint*)mail : 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return earlier;
}

// For one work-item of an item's first group.
INLINE void close_panel(const panel_job* job, __global int* statuses, const long item, const int failure,
                        __global ulong* mail, const uint last_stamp) {
  report(&job->statuses, statuses, item, job->first, failure);
  if (TEAMWORK == BY_MAIL && job->groups > 1) *(volatile __global uint*)mail = last_stamp;
}

#define IS_STORED(r, c) ((me.row + (r) * LANES < me.rows) & (me.slice + (c) * SLICES < (int)job.columns))
#define CELL(r, c) a[(r) * LANES * steps.x + (c) * SLICES * steps.y]

// The lanes of one slice make claims, and after a barrier the team can read the best of them. Other groups get it by mail.
#if TEAMWORK == BY_BARRIERS
#define CLAIM_CELLS LANES
INLINE bool joins_claim(const seat* me, const int owner) { return me->slice == owner; }

INLINE void make_claim(__local claim* claims, const seat* me, const int owner, const claim own, __global ulong* mail,
                       const uint stamp, const int groups) {
  claims[me->lane] = own;
}
#else
#define CLAIM_CELLS 1
INLINE bool joins_claim(const seat* me, const int owner) { return me->slice * LANES / 32 == owner * LANES / 32; }

INLINE void make_claim(__local claim* claims, const seat* me, const int owner, const claim own, __global ulong* mail,
                       const uint stamp, const int groups) {
  const claim best = best_among_lanes(own);
  if (me->member != owner * LANES) return;
#if TEAMWORK == BY_MAIL
  if (groups > 1) post_claim(mail, stamp, best);
#endif
  *claims = best;
}
#endif

INLINE claim best_claim(__local const claim* claims) {
  claim best = claims[0];
  ROLLED for (int lane = 1; lane < CLAIM_CELLS; ++lane) best = better_claim(best, claims[lane]);
  return best;
}
)"sv;

inline constexpr fragment teams[]{shared<teamwork>, shared<link_constant>, scalar_words, team_basics,
                                  warp_claims,      group_links,           team_tiles};

}  // namespace kernels
}  // namespace gblas::detail
