#pragma once

#include "gblas/kernels/gemm/residues/common.hpp"

namespace gblas::detail {

/// Some lines of some items, and where their planes go. Each item has `most` moduli's.
GBLAS_SHARED_STRUCT(planes_job, {
  factor_lines from{};
  /// In bytes. An item of it is a plane.
  placement to{};
  i64 k = 0;
  i64 first_item = 0;
  i64 first_line = 0;
  i64 lines = 0;
  u32 most = 0;
  u32 panels = 0;
  u32 line_groups = 0;
});

namespace kernels {

/// Writes a factor's residues as int8 lines along k.
inline constexpr std::string_view split_residues = GBLAS_FRAGMENT("gemm/residues/split.hpp") R"(
// The lanes of a line take turns at a panel's steps, and each stores its own side by side. That reorders k alike in
// both factors, and makes whole memory sectors of the loads in either layout. k is filled up with zeros.
#define PANEL (RESIDUE_LANES * RESIDUE_STEPS)
#define LINES (GROUP_SIZE / RESIDUE_LANES)

// Floats do the arithmetic, as all GPUs are quick at that. It is exact: digits lie within 2^15 of 0, and weights within 125.
INLINE float digit_at(const long biased, const int digit) { return as_float((uint)(biased >> 16 * digit) & 0xFFFF | 0x4B000000) - 0x808000; }

INLINE void find_digits(float* digits, real value) {
#if IS_DOUBLE
  const int high = convert_int_rte(value * 0x1p-48);
  value -= high * 0x1p48;
  digits[3] = digit_at(high + 0x8000, 0);
  digits[4] = high + 0x8000 >> 16;
#endif
  const long low = convert_long_rte(value) + 0x80008000L;
  EACH(i, 2) digits[i] = digit_at(low, i);
  digits[2] = (int)(low >> 32);
}

INLINE float congruent(const float* digits, const float4 weights) {
  const float sum = digits[2] * weights.y + (digits[1] * weights.x + digits[0]);
#if IS_DOUBLE
  return digits[4] * weights.w + (digits[3] * weights.z + sum);
#else
  return sum;
#endif
}

// Compilers that may reorder sums cannot know that the table's rounder is this one.
#define ROUNDER 0x1.8p23f
INLINE float reduced(const float number, const float4 by) { return number - (number * by.y + by.z - ROUNDER) * by.x; }

// Of 256, a residue may be 128, which wraps rightly.
INLINE void store_residues(__global char* to, const float* numbers, const float4 by) {
  uint words[RESIDUE_STEPS / 4];
  EACH(word, RESIDUE_STEPS / 4) {
    uint bits[4];
    EACH(i, 4) bits[i] = as_uint(reduced(numbers[4 * word + i], by) + by.z);
    words[word] = (bits[0] & 0xFF | bits[1] << 8) & 0xFFFF | (bits[2] & 0xFF | bits[3] << 8) << 16;
  }
#if RESIDUE_STEPS == 16
  *(__global uint4*)to = (uint4)(words[0], words[1], words[2], words[3]);
#elif RESIDUE_STEPS == 8
  *(__global uint2*)to = (uint2)(words[0], words[1]);
#else
  *(__global uint*)to = words[0];
#endif
}

KERNEL(GROUP_SIZE) split_residues(const planes_job job, __global const real* restrict source, __global const long* lists,
                                  __global char* scratch, __global const guard* restrict gate) {
  const uint group = get_group_id(0);
  const uint lane = (uint)get_local_id(0) % RESIDUE_LANES;
  const uint panel = group % job.panels * PANEL;
  const long line = (long)(group / job.panels % job.line_groups) * LINES + (uint)get_local_id(0) / RESIDUE_LANES;
  const uint item = group / job.panels / job.line_groups;
  const uint count = gate->count;
  if (count == 0 || line >= job.lines) return;

  __global const real* const cells = line_start(&job.from, source, lists, job.first_item + item, job.first_line + line);
  scalar held[RESIDUE_STEPS];
  EACH(i, RESIDUE_STEPS) {
    const uint step = panel + i * RESIDUE_LANES + lane;
    held[i] = step < job.k ? element_at(&job.from, cells, step) : (scalar)0;
  }
  const int norm = ((__global const int*)scratch)[job.from.norms + (job.first_item + item) * job.from.count + job.first_line + line];
  const scale_factors scale = scale_for(scaling_power(gate->bits[job.from.side], norm));
  float digits[RESIDUE_STEPS][PARTS][DIGITS];
  EACH(i, RESIDUE_STEPS) EACH(part, PARTS) find_digits(digits[i][part], part_of(held[i], part) * scale.x * scale.y);

  __global char* plane = scratch + job.to.offset + (long)item * job.most * PARTS * job.to.step + line * job.to.ld + panel + lane * RESIDUE_STEPS;
  _Pragma("unroll 1") for (uint index = 0; index < count; ++index, plane += PARTS * job.to.step) {
    const float4 by = gate->reducers[index][0];
    const float4 weights = gate->reducers[index][1];
    float numbers[PARTS][RESIDUE_STEPS];
    EACH(i, RESIDUE_STEPS) {
      numbers[0][i] = congruent(digits[i][0], weights);
#if IS_COMPLEX
      // With a root of -1 in place of i, and then its negative, two real products make a complex one.
      const float imaginary = reduced(congruent(digits[i][1], weights), by);
      numbers[1][i] = numbers[0][i] - imaginary * by.w;
      numbers[0][i] += imaginary * by.w;
#endif
    }
    EACH(part, PARTS) store_residues(plane + part * job.to.step, numbers[part], by);
  }
}
)"sv;

inline constexpr fragment split_residues_code[]{prelude, scalar_basics, residue_declarations,
                                                shared<planes_job>, split_residues};
inline constexpr kernel<residue_key> split_residues_kernel{"split_residues", split_residues_code};

}  // namespace kernels
}  // namespace gblas::detail
