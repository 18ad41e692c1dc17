#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// Copies a factor's panels to local memory in the background, an element at a time, so that one kernel takes
/// any layout and alignment. Follows for_a or for_b, and is what gemm_pipeline calls.
inline constexpr std::string_view gemm_element_copier = GBLAS_FRAGMENT("gemm/nvidia/element_copier.hpp") R"(
// A local panel has a line for each k, padded so that neither direction of copying meets a bank twice. A work-item copies
// every COPY_STEP-th element of one line.
enum {
  SIDE(COPIES) = SIDE(WIDTH) / COPY_STEP,
  SIDE(LINE_BYTES) = SIDE(WIDTH) * SCALAR_BYTES + 16,
  SIDE(PANEL_BYTES) = TILE_K * SIDE(LINE_BYTES)
};

INLINE uint OF_SIDE(cell_offset)(const uint across, const uint k) { return k * SIDE(LINE_BYTES) + across * SCALAR_BYTES; }

typedef struct {
  __global const char* next;
  long copy_bytes;
  long panel_bytes;
  ulong policy;
  uint target;
  int k;
  // How many of its elements lie inside the matrix. The others stay stale, and feed only sums that are never stored.
  int copies;
} OF_SIDE(copier);

INLINE void OF_SIDE(open_copier)(OF_SIDE(copier)* copier, __global const OF_SIDE(element)* matrix, const long ld,
                                 const long first, const long extent, const long first_k, const uint flags) {
  const bool is_k_major = flags & SIDE(IS_K_MAJOR);
  const uint2 mine = first_copied(is_k_major);
  const long across_step = is_k_major ? ld : 1;
  const long k_step = is_k_major ? 1 : ld;
  const int width = min(extent - first, (long)SIDE(WIDTH));
  copier->copies = (width + COPY_STEP - 1 - mine.x) / COPY_STEP;
  copier->next = (__global const char*)(matrix + (first + mine.x) * across_step + (first_k + mine.y) * k_step);
  copier->copy_bytes = across_step * (COPY_STEP * SCALAR_BYTES);
  copier->panel_bytes = k_step * (TILE_K * SCALAR_BYTES);
  copier->target = OF_SIDE(cell_offset)(mine.x, mine.y);
  copier->k = mine.y;
}

INLINE void OF_SIDE(copy_line)(const OF_SIDE(copier)* copier, __global const char* from, const uint panel, const int copies) {
  EACH(i, SIDE(COPIES)) {
    PTX("{ .reg .pred p; setp.gt.s32 p, %2, %3; @p " COPY_ELEMENT "; }" ::"r"(whole_address(panel + copier->target) + i * (COPY_STEP * SCALAR_BYTES)),
        "l"(from), "r"(copies), "r"(i), "l"(copier->policy) : "memory");
    if (i + 1 < SIDE(COPIES)) from = stepped(from, copier->copy_bytes);
  }
}

INLINE void OF_SIDE(start_any)(OF_SIDE(copier)* copier, const uint panel, const bool is_ragged, const int whole_panels,
                               const int depth) {
  if (copier->k < depth) {
    OF_SIDE(copy_line)(copier, copier->next + (is_ragged ? whole_panels : 0) * copier->panel_bytes, panel, copier->copies);
  } else {
    EACH(i, SIDE(COPIES)) PTX(ZERO_ELEMENT ::"r"(panel + copier->target + i * (COPY_STEP * SCALAR_BYTES)) : "memory");
  }
  if (!is_ragged) copier->next += copier->panel_bytes;
}

INLINE void OF_SIDE(start_whole)(OF_SIDE(copier)* copier, const uint panel, const bool wanted) {
  OF_SIDE(copy_line)(copier, copier->next, panel, wanted ? copier->copies : 0);
  copier->next += copier->panel_bytes;
}

// Negates the imaginary parts that this work-item has copied, once they have arrived.
INLINE void OF_SIDE(conjugate_panel)(const OF_SIDE(copier)* copier, const uint panel) {
  EACH(i, SIDE(COPIES)) {
    PTX("red.shared.xor.b32 [%0], 0x80000000;" ::"r"(panel + copier->target + (i * COPY_STEP + 1) * SCALAR_BYTES - 4) : "memory");
  }
}
)"sv;

}  // namespace gblas::detail::kernels
