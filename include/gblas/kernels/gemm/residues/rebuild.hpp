#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/residues/common.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(rebuild_key, {
  int group_size = 0;
  int has_byte_products = 0;
  int is_limited = 0;
});

/// A block of some items of C, and the planes that hold its residues. Each item has `most` moduli's.
GBLAS_SHARED_STRUCT(rebuild_job, {
  /// In bytes. An item of it is a plane.
  placement from{};
  i64 top = 0;
  i64 left = 0;
  i64 rows = 0;
  i64 cols = 0;
  i64 row_norms = 0;
  i64 column_norms = 0;
  u32 most = 0;
});

namespace kernels {

/// Finds each sum from its residues, exactly, and finishes it.
inline constexpr std::string_view rebuild_sums = GBLAS_FRAGMENT("gemm/residues/rebuild.hpp") R"(
// A work-item takes four rows, which are a word of each plane, in every few columns of its group's tile.
#define ROWS 4
#define PLANES_AT_ONCE (SUM_FORMAT == F32 ? 8 : 16)

// Adds the products of a word's halves, which have signs, and two residues: the lower or upper bytes of a word.
INLINE int add_products(int sum, const uint weights, const uint residues, const bool is_upper) {
#if HAS_BYTE_PRODUCTS
  if (is_upper) {
    __asm__("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(residues));
  } else {
    __asm__("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(residues));
  }
  return sum;
#else
  const uint two = is_upper ? residues >> 16 : residues;
  return sum + (short)weights * (int)(two & 0xFF) + ((int)weights >> 16) * (int)(two >> 8 & 0xFF);
#endif
}

// The quotient's and the limbs'.
INLINE void read_weights(uint* into, __global const uint4* row, const int limbs) {
  EACH(i, (MANY_LIMBS + 4) / 4) {
    const uint4 four = 4 * i <= limbs ? row[i] : (uint4)0;
    into[4 * i] = four.x;
    into[4 * i + 1] = four.y;
    into[4 * i + 2] = four.z;
    into[4 * i + 3] = four.w;
  }
}

// Takes away the nearest multiple of the moduli's product. With the carries made, no step rounds a number that a real can hold.
INLINE real value_of(int* sums, const uint* product, const int limbs) {
  const int quotient = sums[0] + 0x8000 >> 16;
  EACH(i, MANY_LIMBS) {
    if (i < limbs) sums[1 + i] += (i > 0 ? sums[i] >> 16 : 0) - quotient * (short)product[1 + i];
  }
  real value = (short)sums[limbs];
  EACH(i, MANY_LIMBS) {
    if (i + 1 < limbs) value = value * 0x10000 + (sums[limbs - 1 - i] & 0xFFFF);
  }
  return value;
}

// One part of four sums.
INLINE void rebuild(real* values, __global const char* cell, const long plane_bytes, __global const guard* gate, const uint planes,
                    const int part, const int limbs) {
  int sums[ROWS][1 + MANY_LIMBS];
  uint weights[MANY_LIMBS + 4];
  EACH(row, ROWS) EACH(i, 1 + MANY_LIMBS) sums[row][i] = 0;
  _Pragma("unroll 1") for (uint first = 0; first < planes; first += PLANES_AT_ONCE) {
    uint words[PLANES_AT_ONCE];
    EACH(plane, PLANES_AT_ONCE) {
      words[plane] = first + plane < planes ? *(__global const uint*)cell : 0;
      cell += plane_bytes;
    }
    EACH(pair, PLANES_AT_ONCE / 2) {
      if (first + 2 * pair >= planes) continue;
      read_weights(weights, gate->weights[first / 2 + pair][part], limbs);
      // Each row's two residues go side by side.
      const uint of_even_rows = words[2 * pair] & 0xFF00FF | words[2 * pair + 1] << 8 & 0xFF00FF00;
      const uint of_odd_rows = words[2 * pair] >> 8 & 0xFF00FF | words[2 * pair + 1] & 0xFF00FF00;
      EACH(row, ROWS) EACH(i, 1 + MANY_LIMBS) {
        if (i <= limbs) sums[row][i] = add_products(sums[row][i], weights[i], row % 2 == 0 ? of_even_rows : of_odd_rows, row >= 2);
      }
    }
  }
  read_weights(weights, gate->weights[MOST_MODULI][0], limbs);
  EACH(row, ROWS) values[row] = value_of(sums[row], weights, limbs);
}

LIMITED_KERNEL(GROUP_SIZE) rebuild_sums(GEMM_PARAMETERS, const rebuild_job block) {
  __global const guard* const verdict = (__global const guard*)gate;
  __global const int* const scratch = (__global const int*)partial_sums;
  const uint count = verdict->count;
  const uint group = get_group_id(0);
  const uint item = group / job.tiles_down / job.tiles_across;
  const long top = (long)(group % job.tiles_down) * job.tile_m;
  const long left = (long)(group / job.tiles_down % job.tiles_across) * job.tile_n;
  work_unit work;
  work.item = job.first_item + item;
  work.row = block.top + top;
  work.col = block.left + left;
  work.is_idle = count == 0;
  epilogue out;
  OPEN_EPILOGUE(out, work);
  out.rows = min((long)out.rows, block.rows - top);
  out.cols = min((long)out.cols, block.cols - left);
  const uint lanes = job.tile_m / ROWS;
  const int row = (uint)get_local_id(0) % lanes * ROWS;
  if (row >= out.rows || out.cols == 0) return;

  int powers[ROWS];
  EACH(i, ROWS) powers[i] = scaling_power(verdict->bits[0], scratch[block.row_norms + work.item * job.m + work.row + min(row + i, out.rows - 1)]);
  __global const char* const planes = (__global const char*)partial_sums + block.from.offset + (long)item * block.most * PARTS * block.from.step;
  _Pragma("unroll 1") for (int col = (uint)get_local_id(0) / lanes; col < out.cols; col += GROUP_SIZE / lanes) {
    if (row + ROWS - col <= out.least_below || row - col > out.most_below) continue;
    const int power = scaling_power(verdict->bits[1], scratch[block.column_norms + work.item * job.n + work.col + col]);
    __global const char* const cell = planes + (left + col) * block.from.ld + top + row;
    scalar values[ROWS];
    EACH(i, ROWS) values[i] = 0;
    // In turn, as the sums of both would take twice the registers.
    _Pragma("unroll 1") for (int part = 0; part < PARTS; ++part) {
      real found[ROWS];
      if (verdict->has_many_limbs) {
        rebuild(found, cell, block.from.step, verdict, count * PARTS, part, MANY_LIMBS);
      } else {
        rebuild(found, cell, block.from.step, verdict, count * PARTS, part, FEW_LIMBS);
      }
      EACH(i, ROWS) values[i] = make_scalar(part == 0 ? found[i] : part_of(values[i], 0), found[i]);
    }
    EACH(i, ROWS) {
      // Any less leaves 0 too.
      const scale_factors by = scale_for(max(-powers[i] - power, 2 - 2 * EXPONENT_BIAS));
      values[i] = values[i] * by.x * by.y;
    }
    EACH(i, ROWS / RUN) scale_run(&out, row + i * RUN, col, values + i * RUN);
    if (reads_c(&out)) EACH(i, ROWS / RUN) add_old_run(&out, row + i * RUN, col, values + i * RUN);
    EACH(i, ROWS / RUN) add_bias_run(&out, row + i * RUN, col, values + i * RUN);
    EACH(i, ROWS / RUN) store_run(&out, row + i * RUN, col, values + i * RUN);
  }
}
)"sv;

inline constexpr fragment rebuild_sums_code[]{gemm_prelude, gemm_epilogue, residue_declarations,
                                              shared<rebuild_job>, rebuild_sums};
inline constexpr kernel<gemm_key, rebuild_key> rebuild_sums_kernel{"rebuild_sums", rebuild_sums_code};

}  // namespace kernels
}  // namespace gblas::detail
