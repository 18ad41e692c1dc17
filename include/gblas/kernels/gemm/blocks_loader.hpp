#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Moves a factor from global memory through registers to local memory, one panel of WIDTH x TILE_K at a
/// time, and from there to the lanes that the instruction wants it in. Its lines start on 16 bytes. Follows
/// for_a or for_b.
inline constexpr std::string_view gemm_blocks_loader = GBLAS_FRAGMENT("gemm/blocks_loader.hpp") R"(
// A panel is a grid of packets, each 16 bytes that one lane reads at once. One packet's width of padding
// puts those of neighbouring k in different banks.
#define PACKET_K (SIDE(LANE_WIDTH) == 1 ? PACKET_CELLS : SIDE(LANE_K))
#define PACKET_WIDTH (PACKET_CELLS / PACKET_K)
#define PITCH (SIDE(WIDTH) / PACKET_WIDTH + 1)

// In global memory a packet is LINES stretches of STRETCH elements. A work-item takes ABREAST packets that
// lie side by side there, so that it loads a chunk of each line and transposes in its registers.
#define STRETCH (SIDE(K_MAJOR) ? PACKET_K : PACKET_WIDTH)
#define LINES (PACKET_CELLS / STRETCH)
#define PACKETS (SIDE(WIDTH) * TILE_K / PACKET_CELLS)
#define ABREAST MAX(MIN(PACKETS / GROUP_SIZE, LINES), 1)
#define CHUNK (STRETCH * ABREAST)
#define LINE_CHUNKS ((SIDE(K_MAJOR) ? TILE_K : SIDE(WIDTH)) / CHUNK)
#define TURNS MAX(PACKETS / ABREAST / GROUP_SIZE, 1)
#define LINES_A_TURN (GROUP_SIZE / LINE_CHUNKS * LINES)

enum { SIDE(PANEL) = TILE_K / PACKET_K * PITCH };

#if CHUNK == 1
typedef STORED_NAME OF_SIDE(chunk);
#elif CHUNK == 2
typedef JOIN(STORED_NAME, 2) OF_SIDE(chunk);
#elif CHUNK == 4
typedef JOIN(STORED_NAME, 4) OF_SIDE(chunk);
#else
typedef JOIN(STORED_NAME, 8) OF_SIDE(chunk);
#endif

typedef struct {
  // The panel's corner, which is the same for the whole group.
  __global const OF_SIDE(element)* next;
  long ld;
  uint width;
  OF_SIDE(chunk) held[TURNS][LINES];
} OF_SIDE(loader);

INLINE void OF_SIDE(open_loader)(OF_SIDE(loader)* loader, __global const OF_SIDE(element)* matrix, const long ld,
                                 const long first, const long extent, const long first_k) {
  loader->next = matrix + (SIDE(K_MAJOR) ? first * ld + first_k : first_k * ld + first);
  loader->ld = ld;
  loader->width = min(extent - first, (long)SIDE(WIDTH));
}

// Such a chunk takes in the gap before the next line, and the last line may have none.
INLINE bool OF_SIDE(ends_in_chunk)(const OF_SIDE(loader)* loader) { return !SIDE(K_MAJOR) && loader->width % CHUNK != 0; }

INLINE uint OF_SIDE(packet_at)(const uint across, const uint k) { return k / PACKET_K * PITCH + across / PACKET_WIDTH; }

INLINE cell OF_SIDE(as_cell)(const OF_SIDE(element) stored) { return WIDENS ? OF_SIDE(widen)(stored) : stored; }

// The panel that starts `skipped_k` on, of which only `depth` steps exist. The rest is zero.
INLINE void OF_SIDE(copy_ragged)(const OF_SIDE(loader)* loader, __local packet* panel, const long skipped_k,
                                 const uint depth) {
  __global const OF_SIDE(element)* const corner = loader->next + skipped_k * (SIDE(K_MAJOR) ? 1 : loader->ld);
  UNROLL_A_LITTLE for (uint first = 0; first < SIDE(WIDTH) * TILE_K; first += GROUP_SIZE) {
    const uint index = first + get_local_id(0);
    const uint across = SIDE(K_MAJOR) ? index / TILE_K : index % SIDE(WIDTH);
    const uint k = SIDE(K_MAJOR) ? index % TILE_K : index / SIDE(WIDTH);
    const uint2 inside = min((uint2)(across, k), (uint2)(loader->width - 1, max(depth, 1u) - 1));
    const cell value = OF_SIDE(as_cell)(corner[SIDE(K_MAJOR) ? inside.x * loader->ld + inside.y : inside.y * loader->ld + inside.x]);
    __local cell* const cells = (__local cell*)(panel + OF_SIDE(packet_at)(across, k));
    cells[across % PACKET_WIDTH * PACKET_K + k % PACKET_K] = k < depth ? value : 0;
  }
}

INLINE bool OF_SIDE(has_share)() { return PACKETS >= GROUP_SIZE || get_local_id(0) < PACKETS; }
INLINE uint OF_SIDE(my_line)() { return (uint)get_local_id(0) / LINE_CHUNKS * LINES; }
INLINE uint OF_SIDE(my_start)() { return (uint)get_local_id(0) % LINE_CHUNKS * CHUNK; }

// Chunks past the matrix's edge repeat its last one, and feed only sums that are never stored.
INLINE void OF_SIDE(fetch)(OF_SIDE(loader)* loader) {
  const uint last = loader->width - 1;
  const uint start = SIDE(K_MAJOR) ? OF_SIDE(my_start)() : min(OF_SIDE(my_start)(), last / CHUNK * CHUNK);
  if (OF_SIDE(has_share)()) {
    EACH(turn, TURNS) EACH(l, LINES) {
      const uint further = turn * LINES_A_TURN + l;
      const long line_start = SIDE(K_MAJOR) ? min(OF_SIDE(my_line)() + further, last) * loader->ld
                                            : OF_SIDE(my_line)() * loader->ld + further * loader->ld;
      loader->held[turn][l] = *(__global const OF_SIDE(chunk)*)(loader->next + start + line_start);
    }
  }
  loader->next += TILE_K * (SIDE(K_MAJOR) ? 1 : loader->ld);
}

INLINE void OF_SIDE(stash)(const OF_SIDE(loader)* loader, __local packet* panel) {
  if (!OF_SIDE(has_share)()) return;
  __local packet* const mine = panel + (SIDE(K_MAJOR) ? OF_SIDE(packet_at)(OF_SIDE(my_line)(), OF_SIDE(my_start)())
                                                      : OF_SIDE(packet_at)(OF_SIDE(my_start)(), OF_SIDE(my_line)()));
  EACH(turn, TURNS) EACH(p, ABREAST) {
    packet cells;
    EACH(across, PACKET_WIDTH) EACH(k, PACKET_K) {
      const OF_SIDE(element)* const chunk = (const OF_SIDE(element)*)&loader->held[turn][SIDE(K_MAJOR) ? across : k];
      ((cell*)&cells)[across * PACKET_K + k] = OF_SIDE(as_cell)(chunk[p * STRETCH + (SIDE(K_MAJOR) ? k : across)]);
    }
    mine[SIDE(K_MAJOR) ? OF_SIDE(packet_at)(turn * LINES_A_TURN, p * STRETCH)
                       : OF_SIDE(packet_at)(p * STRETCH, turn * LINES_A_TURN)] = cells;
  }
}

// A lane's strip is its registers for one block's rows or columns, and one step of k. Which k a lane takes does not
// matter as long as A and B agree, so it takes adjacent ones.
enum { SIDE(STRIP_WORDS) = SIDE(LANE_WIDTH) * SIDE(LANE_K) * STEP_INSTRUCTIONS * CELL_BYTES / 4 };

// Where the lane's strip starts, if its first row or column in the tile is `across`.
INLINE uint OF_SIDE(strip_start)(const uint lane, const uint across) {
  const uint part = lane / (SIDE(BLOCK) / SIDE(LANE_WIDTH)) % (BLOCK_K / SIDE(LANE_K));
  return OF_SIDE(packet_at)(across, part * SIDE(LANE_K) * STEP_INSTRUCTIONS);
}

INLINE void OF_SIDE(read_strip)(uint* words, __local const packet* start, const uint block, const uint k) {
  EACH(p, SIDE(STRIP_WORDS) / 4) {
    const uint4 read = as_uint4(start[OF_SIDE(packet_at)(block * SIDE(BLOCK), k) + p * (SIDE(LANE_WIDTH) == 1 ? PITCH : 1)]);
    words[4 * p] = read.x;
    words[4 * p + 1] = read.y;
    words[4 * p + 2] = read.z;
    words[4 * p + 3] = read.w;
  }
}
)"sv;

}  // namespace gblas::detail::kernels
