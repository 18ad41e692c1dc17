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

// Adding and then flipping the bytes' top bits leaves bytes with signs that still make up the number.
INLINE void find_digits(uint* words, real value, const bool is_wide) {
  const int high = is_wide ? convert_int_rte(value * power_of_two(-HIGH_SHIFT)) : 0;
  if (is_wide) value -= high * power_of_two(HIGH_SHIFT);
  words[LOW_WORDS] = high + 0x80808080 ^ 0x80808080;
#if IS_DOUBLE
  const ulong low = convert_long_rte(value) + 0x8080808080808080 ^ 0x8080808080808080;
  words[0] = low;
  words[1] = low >> 32;
#else
  words[0] = convert_int_rte(value) + 0x80808080 ^ 0x80808080;
#endif
}

INLINE int add_products(int sum, const uint digits, const uint weights) {
#if HAS_BYTE_PRODUCTS
  __asm__("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(digits), "r"(weights));
#else
  EACH(i, 4) sum += (char)(digits >> 8 * i) * (int)(weights >> 8 * i & 0xFF);
#endif
  return sum;
}

// Adds a number with the digits' residue, and at most 1536 times the modulus.
INLINE int add_congruent(int sum, const uint* words, const uint4 weights, const bool is_wide) {
  EACH(i, LOW_WORDS) sum = add_products(sum, words[i], i == 0 ? weights.x : weights.y);
  return is_wide ? add_products(sum, words[LOW_WORDS], weights.z) : sum;
}

// The numbers are 128 too large, which the bytes' top bits take back. A product with the reciprocal wraps to the quotient's
// fraction.
INLINE void store_residues(__global char* to, const uint* numbers, const uint modulus, const uint reciprocal) {
  uint words[RESIDUE_STEPS / 4];
  EACH(word, RESIDUE_STEPS / 4) {
    uint residues[4];
    EACH(i, 4) residues[i] = mul_hi(numbers[4 * word + i] * reciprocal, modulus);
    words[word] = (residues[0] | residues[1] << 8 | residues[2] << 16 | residues[3] << 24) ^ 0x80808080;
  }
  *(__global uint2*)to = (uint2)(words[0], words[1]);
}

INLINE void write_planes(__global char* plane, const long plane_bytes, const scalar* values, __global const guard* gate, const uint count,
                         const bool is_wide) {
  uint digits[RESIDUE_STEPS][PARTS][LOW_WORDS + 1];
  EACH(i, RESIDUE_STEPS) EACH(part, PARTS) find_digits(digits[i][part], part_of(values[i], part), is_wide);
  _Pragma("unroll 1") for (uint index = 0; index < count; ++index, plane += PARTS * plane_bytes) {
    const uint4 of_real = gate->reducers[index][0];
    const uint4 of_imaginary = gate->reducers[index][1];
    uint numbers[PARTS][RESIDUE_STEPS];
    EACH(i, RESIDUE_STEPS) {
      const int first = add_congruent(4096 * of_real.w + 128, digits[i][0], of_real, is_wide);
      // With a root of -1 in place of i, and then its negative, two real products make a complex one.
      const int second = IS_COMPLEX ? add_congruent(0, digits[i][PARTS - 1], of_imaginary, is_wide) : 0;
      EACH(part, PARTS) numbers[part][i] = part == 0 ? first + second : first - second;
    }
    EACH(part, PARTS) store_residues(plane + part * plane_bytes, numbers[part], of_real.w, of_imaginary.w);
  }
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

  __global const real* const cells = line_start(&job.from, source, lists, job.first_item + item, job.first_line + line) +
                                   (panel + lane) * job.from.k_step * PARTS;
  const int left = job.k - panel - lane;
  scalar held[RESIDUE_STEPS];
  EACH(i, RESIDUE_STEPS) held[i] = i * RESIDUE_LANES < left ? element_at(&job.from, cells, i * RESIDUE_LANES) : (scalar)0;
  const int norm = ((__global const int*)scratch)[job.from.norms + (job.first_item + item) * job.from.count + job.first_line + line];
  const int bits = gate->bits[job.from.side];
  const scale_factors scale = scale_for(scaling_power(bits, norm));
  EACH(i, RESIDUE_STEPS) held[i] = held[i] * scale.x * scale.y;
  __global char* const plane = scratch + job.to.offset + (long)item * job.most * PARTS * job.to.step + line * job.to.ld + panel + lane * RESIDUE_STEPS;
  if (bits > 16 * (32 * LOW_WORDS - 2)) {
    write_planes(plane, job.to.step, held, gate, count, true);
  } else {
    write_planes(plane, job.to.step, held, gate, count, false);
  }
}
)"sv;

inline constexpr fragment split_residues_code[]{prelude, scalar_basics, residue_declarations,
                                                shared<planes_job>, split_residues};
inline constexpr kernel<residue_key> split_residues_kernel{"split_residues", split_residues_code};

}  // namespace kernels
}  // namespace gblas::detail
