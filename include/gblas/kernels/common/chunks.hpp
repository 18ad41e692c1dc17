#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// A chunk is WIDTH elements, which fill 16 bytes. One access moves it if they are adjacent and start on 16
/// bytes. Else a work-item gathers its cells, which then lie as far apart as keeps its neighbours' adjacent.
/// Kernels choose between the two as they run, so that alignment costs no compilation.
inline constexpr std::string_view chunks = GBLAS_FRAGMENT("common/chunks.hpp") R"(
#if IS_NARROW(INPUT_FORMAT)
#define WIDTH 8
typedef uint4 chunk;

INLINE void split_chunk(const chunk whole, input_element* cells) {
  const ushort8 v = as_ushort8(whole);
  const ushort parts[WIDTH] = {v.s0, v.s1, v.s2, v.s3, v.s4, v.s5, v.s6, v.s7};
  EACH(e, WIDTH) cells[e] = parts[e];
}

INLINE chunk join_chunk(const input_element* c) {
  return as_uint4((ushort8)(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]));
}
#else
#define WIDTH RUN
typedef run chunk;

INLINE void split_chunk(const chunk whole, input_element* cells) { split_run(whole, cells); }
INLINE chunk join_chunk(const input_element* cells) { return join_run(cells); }
#endif

// Whether a kernel takes the job's word that its chunks are aligned. An element of 16 bytes needs no such path.
#define MOVES_CHUNKS(job) (WIDTH > 1 && (job)->is_aligned)

// It is 0 unless it is wanted.
INLINE chunk load_chunk(__global const input_element* from, const bool is_wanted) {
  return is_wanted ? *(__global const chunk*)from : (chunk)0;
}

INLINE void store_chunk(__global input_element* to, const chunk stored) { *(__global chunk*)to = stored; }

INLINE bool lies_in(const int place, const int first, const int end) { return (place >= first) & (place < end); }

// Cell e is element e * spacing of a vector. Those outside the elements from `first` to `end` are 0.
INLINE chunk gather_chunk(__global const input_element* from, const long stride, const int spacing, const int first,
                          const int end) {
  input_element cells[WIDTH];
  EACH(e, WIDTH) {
    cells[e] = lies_in(e * spacing, first, end) ? *from : (input_element)0;
    from += spacing * stride;
  }
  return join_chunk(cells);
}

INLINE void scatter_chunk(__global input_element* to, const long stride, const int spacing, const int first, const int end,
                          const chunk stored) {
  input_element cells[WIDTH];
  split_chunk(stored, cells);
  EACH(e, WIDTH) {
    if (lies_in(e * spacing, first, end)) *to = cells[e];
    to += spacing * stride;
  }
}
)"sv;

}  // namespace gblas::detail::kernels
