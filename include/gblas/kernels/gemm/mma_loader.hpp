#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// How a factor's panel lies in local memory, and the reading of strips from it. Follows for_a or for_b.
inline constexpr std::string_view gemm_mma_panel = GBLAS_FRAGMENT("gemm/mma_loader.hpp") R"(
enum {
  SIDE(LINES) = SIDE(K_MAJOR) ? SIDE(WIDTH) : TILE_K,
  SIDE(LINE_CHUNKS) = (SIDE(K_MAJOR) ? TILE_K : SIDE(WIDTH)) / CHUNK,
  SIDE(LINES_AT_ONCE) = GROUP_SIZE / SIDE(LINE_CHUNKS),
  SIDE(PANEL_BYTES) = SIDE(WIDTH) * TILE_K * ELEMENT_BYTES
};

// Each line's chunks are permuted, so that the chunks which a warp reads together lie in different banks.
INLINE uint OF_SIDE(chunk_offset)(const uint line, const uint chunk) {
#if !IS_DOUBLE
  const uint twist = line / (8 / MIN(SIDE(LINE_CHUNKS), 8));
#elif IS_COMPLEX
  const uint twist = line * (SIDE(K_MAJOR) ? 4 : 2);
#else
  const uint twist = SIDE(LINE_CHUNKS) == 4 ? line & 2 : line * 2;
#endif
  return 16 * (line * SIDE(LINE_CHUNKS) + (chunk ^ twist % MIN(SIDE(LINE_CHUNKS), 8)));
}

INLINE uint OF_SIDE(cell_offset)(const uint across, const uint k) {
  const uint cell = SIDE(K_MAJOR) ? k : across;
  return OF_SIDE(chunk_offset)(SIDE(K_MAJOR) ? across : k, cell / CHUNK) + cell % CHUNK * ELEMENT_BYTES;
}

// Two strips, for the 16 rows or columns at `first` past the warp's own, and the instruction that starts at `k`.
INLINE void OF_SIDE(read_strips)(strip* into, const uint panel, const uint warp_first, const uint first, const uint k,
                                 const bool is_conjugated) {
  const uint lane = lane_id();
#if IS_DOUBLE
  const uint mine = panel + OF_SIDE(cell_offset)(warp_first + lane / 4, lane % 4);
  UNROLL for (int i = 0; i < 2; ++i) {
    into[i].low_k = read_cell(shifted(mine, OF_SIDE(cell_offset)(first + 8 * i, k)), is_conjugated);
    into[i].high_k = read_cell(shifted(mine, OF_SIDE(cell_offset)(first + 8 * i, k + 4)), is_conjugated);
  }
#else
  // Each eight lanes name the lines of one 8 x 8 square.
  const uint mine = panel + OF_SIDE(cell_offset)(warp_first + lane / 16 * 8 + (SIDE(K_MAJOR) ? lane % 8 : 0),
                                                 lane & (SIDE(K_MAJOR) ? 8 : 15));
  PTX("ldmatrix.sync.aligned.m8n8.x4"
#if !SIDE(K_MAJOR)
      ".trans"
#endif
      ".shared.b16 {%0, %1, %2, %3}, [%4];"
      : "=r"(into[0].low_k), "=r"(into[0].high_k), "=r"(into[1].low_k), "=r"(into[1].high_k)
      : "r"(shifted(mine, OF_SIDE(cell_offset)(first, k))) : "memory");
#endif
}
)"sv;

/// Copies a factor's panels to local memory in chunks of 16 bytes. Unless ALIGNED, a 16-bit factor is read by
/// elements. Follows its gemm_mma_panel.
inline constexpr std::string_view gemm_mma_copier = GBLAS_FRAGMENT("gemm/mma_loader.hpp") R"(
typedef struct {
  __global const OF_SIDE(element)* next;
  long ld;
  int width;
} OF_SIDE(copier);

INLINE uint OF_SIDE(my_line)() { return (uint)get_local_id(0) / SIDE(LINE_CHUNKS); }
INLINE uint OF_SIDE(my_chunk)() { return (uint)get_local_id(0) % SIDE(LINE_CHUNKS); }
INLINE long OF_SIDE(k_step)(const long ld) { return SIDE(K_MAJOR) ? 1 : ld; }

INLINE OF_SIDE(copier) OF_SIDE(open_copier)(__global const OF_SIDE(element)* matrix, const long ld, const long first,
                                            const long extent, const long first_k) {
  OF_SIDE(copier) copier;
  copier.next = matrix + first * (SIDE(K_MAJOR) ? ld : 1) + first_k * OF_SIDE(k_step)(ld) + OF_SIDE(my_line)() * ld +
                OF_SIDE(my_chunk)() * CHUNK;
  copier.ld = ld;
  copier.width = min(extent - first, (long)SIDE(WIDTH));
  return copier;
}

// The last panel, of which only `depth` steps exist. Whatever lies outside the matrix becomes zero.
INLINE void OF_SIDE(copy_ragged)(const OF_SIDE(copier) copier, const uint panel, const long skipped_k, const int depth) {
  const int lines = SIDE(K_MAJOR) ? copier.width : depth;
  const int cells = (SIDE(K_MAJOR) ? depth : copier.width) - (int)OF_SIDE(my_chunk)() * CHUNK;
  __global const OF_SIDE(element)* from = copier.next + skipped_k * OF_SIDE(k_step)(copier.ld);
#define EACH_LINE UNROLL for (int first = 0; first < SIDE(LINES); first += SIDE(LINES_AT_ONCE))
#if !SIDE(ALIGNED)
  uint held[SIDE(LINES) / SIDE(LINES_AT_ONCE)][CHUNK];
#endif
  EACH_LINE {
    const int line = first + OF_SIDE(my_line)();
    const uint bytes = line < lines ? min(max(cells, 0), CHUNK) * ELEMENT_BYTES : 0;
#if SIDE(ALIGNED)
    PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(panel + OF_SIDE(chunk_offset)(line, OF_SIDE(my_chunk)())),
        "l"(from + first * copier.ld), "r"(bytes) : "memory");
#else
    EACH(e, CHUNK) {
      held[first / SIDE(LINES_AT_ONCE)][e] = load_cell(from + first * copier.ld, e, 2, e * ELEMENT_BYTES >= bytes);
    }
#endif
  }
#if !SIDE(ALIGNED)
  EACH_LINE store_chunk(panel + OF_SIDE(chunk_offset)(first + OF_SIDE(my_line)(), OF_SIDE(my_chunk)()),
                        held[first / SIDE(LINES_AT_ONCE)]);
#endif
#undef EACH_LINE
}

// A chunk past the edge is not copied, and one across it takes in the gap before the next line. Both feed
// only sums that are never stored.
INLINE void OF_SIDE(copy_whole)(OF_SIDE(copier)* copier, const uint panel, const bool wanted) {
#if SIDE(ALIGNED)
  const uint mine = panel + OF_SIDE(chunk_offset)(OF_SIDE(my_line)(), OF_SIDE(my_chunk)());
  __global const char* from = (__global const char*)copier->next;
  UNROLL for (int first = 0; first < SIDE(LINES); first += SIDE(LINES_AT_ONCE)) {
    const int line = first + OF_SIDE(my_line)();
    const uint is_needed = wanted && (SIDE(K_MAJOR) ? line : (int)OF_SIDE(my_chunk)() * CHUNK) < copier->width;
    PTX("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16; }" ::"r"(
            shifted(mine, OF_SIDE(chunk_offset)(first, 0))), "l"(from), "r"(is_needed) : "memory");
    // In PTX, or the compiler would keep a pointer for each line.
    PTX("add.s64 %0, %0, %1;" : "+l"(from) : "l"(copier->ld * (SIDE(LINES_AT_ONCE) * ELEMENT_BYTES)));
  }
#else
  if (wanted) OF_SIDE(copy_ragged)(*copier, panel, 0, TILE_K);
#endif
  copier->next += TILE_K * OF_SIDE(k_step)(copier->ld);
}
)"sv;

}  // namespace gblas::detail::kernels
