#pragma once

#include "gblas/kernels/gemm/residues/guard.hpp"

namespace gblas::detail::kernels {

/// Finds each line's norm, and the worst that any line of a factor has of the guard's traits.
inline constexpr std::string_view residue_scan = GBLAS_FRAGMENT("gemm/residues/scan.hpp") R"(
// A number's top word without its sign.
#define TOP_FRACTION_BITS (IS_DOUBLE ? 20 : 23)
#if IS_DOUBLE
INLINE int top_of(const real value) { return as_ulong(value) >> 32 & 0x7FFFFFFF; }
INLINE uint bottom_of(const real value) { return as_ulong(value); }
#else
INLINE int top_of(const real value) { return as_uint(value) & 0x7FFFFFFF; }
INLINE uint bottom_of(const real value) { return 0; }
#endif

// Some elements of a line. `squares` is their sum of squares, over the square of 2^peak.
typedef struct {
  int peak;
  float squares;
  int least;
  int lowest_bit;
  int exponents;
  int normals;
} tally;

INLINE float halved_twice(const float squares, const int times) { return squares * as_float(127 - 2 * min(times, 60) << 23); }

INLINE void raise_peak(tally* line, const int exponent) {
  line->squares = halved_twice(line->squares, max(exponent - line->peak, 0));
  line->peak = max(line->peak, exponent);
}

// Zeros and subnormals count as a little more than they are in the norm, and as less everywhere else.
INLINE void count_element(tally* line, const scalar value) {
  int exponent = -1;
  EACH(part, PARTS) {
    const int top = top_of(part_of(value, part));
    const uint bottom = bottom_of(part_of(value, part));
    const int under_peak = max(top - (line->peak << TOP_FRACTION_BITS), -60 * (1 << TOP_FRACTION_BITS));
    const float size = as_float(under_peak * (1 << 23 - TOP_FRACTION_BITS) + 0x3F800000);
    line->squares += size * size;
    const uint word = bottom != 0 ? bottom : top | 1 << TOP_FRACTION_BITS;
    const int lowest_bit = (top >> TOP_FRACTION_BITS) + 31 - (int)clz(word & -word) - (bottom != 0 ? FRACTION_BITS : TOP_FRACTION_BITS);
    const bool is_zero = (top | bottom) == 0;
    line->lowest_bit = min(line->lowest_bit, is_zero ? NO_EXPONENT : lowest_bit);
    exponent = max(exponent, is_zero ? -1 : top >> TOP_FRACTION_BITS);
  }
  line->least = min(line->least, exponent > 0 ? exponent : exponent == 0 ? -FRACTION_BITS : NO_EXPONENT);
  line->exponents += max(exponent, 0);
  line->normals += exponent > 0 ? 1 : 0;
}

#define LANES MIN(SCAN_LANES, GROUP_SIZE)
#define LINES (GROUP_SIZE / LANES)
#define LOADS (64 / (int)sizeof(scalar) * 2)

// A group takes LINES lines of A, or from `groups_of_a` on of B. Neighbouring work-items take neighbouring cells.
KERNEL(GROUP_SIZE) scan_lines(const guard_job job, __global const real* restrict a, __global const real* restrict b,
                              __global const long* lists, __global int* scratch, __global guard* gate, const uint groups_of_a) {
  __local tally tallies[GROUP_SIZE];
  __local uint worst[TRAITS];
  const uint id = get_local_id(0);
  const bool is_a = get_group_id(0) < groups_of_a;
  const long count = is_a ? job.a.count : job.b.count;
  const long k_step = (is_a ? job.a.k_step : job.b.k_step) * PARTS;
  const uint lane = k_step == PARTS ? id % LANES : id / LINES;
  const uint in_group = k_step == PARTS ? id / LANES : id % LINES;
  const long number = (long)(get_group_id(0) - (is_a ? 0 : groups_of_a)) * LINES + in_group;
  const long depth = number < count * job.items ? job.k : 0;
  const long item = min(number / count, job.items - 1);
  __global const real* const cells = is_a ? line_start(&job.a, a, lists, item, number % count) : line_start(&job.b, b, lists, item, number % count);

  tally line = {0, 0, NO_EXPONENT, NO_EXPONENT, 0, 0};
  for (int first = lane; first < depth; first += LOADS * LANES) {
    scalar held[LOADS];
    int top = 0;
    EACH(i, LOADS) {
      __global const real* const cell = cells + (first + i * LANES) * k_step;
      held[i] = first + i * LANES < depth ? make_scalar(cell[0], cell[PARTS - 1]) : (scalar)0;
    }
    EACH(i, LOADS) EACH(part, PARTS) top = max(top, top_of(part_of(held[i], part)));
    raise_peak(&line, top >> TOP_FRACTION_BITS);
    EACH(i, LOADS) count_element(&line, held[i]);
  }
  __local tally* const of_line = tallies + in_group * LANES;
  of_line[lane].peak = line.peak;
  of_line[lane].squares = line.squares;
  of_line[lane].least = line.least;
  of_line[lane].lowest_bit = line.lowest_bit;
  of_line[lane].exponents = line.exponents;
  of_line[lane].normals = line.normals;
  if (id < TRAITS) worst[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (lane == 0 && depth > 0) {
    for (int other = 1; other < LANES; ++other) {
      raise_peak(&line, of_line[other].peak);
      line.squares += halved_twice(of_line[other].squares, line.peak - of_line[other].peak);
      line.least = min(line.least, of_line[other].least);
      line.lowest_bit = min(line.lowest_bit, of_line[other].lowest_bit);
      line.exponents += of_line[other].exponents;
      line.normals += of_line[other].normals;
    }
    const int norm = 16 * line.peak + in_sixteenths(log2(line.squares) / 2);
    scratch[(is_a ? job.a.norms : job.b.norms) + number] = norm;
    // A line of zeros gives exact sums at any scale.
    if (line.least != NO_EXPONENT) {
      const uint exact = norm - 16 * line.lowest_bit;
      const uint under_peak = in_sixteenths((float)(line.peak * line.normals - line.exponents) / max(line.normals, 1));
      atomic_max(worst + EXACT_BITS, exact);
      atomic_max(worst + OWN_BITS, min(exact, norm - 16 * line.least + in_sixteenths(bits_under_element(job.k))));
      atomic_max(worst + UNDER_NORM, norm - 16 * line.peak + under_peak);
      atomic_max(worst + UNDER_PEAK, under_peak);
      atomic_max(worst + HOLES, (uint)job.k - line.normals);
      atomic_max(worst + NORM, (uint)(line.peak > 2 * EXPONENT_BIAS ? NO_EXPONENT : norm));
      atomic_max(worst + SMALLNESS, (uint)(NO_EXPONENT - norm));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < TRAITS) atomic_max(gate->worst[is_a ? 0 : 1] + id, worst[id]);
}
)"sv;

inline constexpr fragment residue_scan_code[]{guard_prelude, residue_scan};
inline constexpr kernel<residue_key> scan_lines_kernel{"scan_lines", residue_scan_code};

}  // namespace gblas::detail::kernels
