#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/reduce.hpp"
#include "gblas/kernels/gemm/residues/common.hpp"

namespace gblas::detail {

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
#define MODULI_AT_ONCE 8

INLINE int residue_of(const uint* words, const int row, const int part) {
  const int first = words[0] >> 8 * row & 0xFF;
  const int second = words[PARTS - 1] >> 8 * row & 0xFF;
  return !IS_COMPLEX ? first : part == 0 ? first + second : first - second;
}

// The quotient's and the limbs'. They have no sign, so that the top limb may wrap.
INLINE void read_weights(uint* into, __global const int4* row, const int limbs) {
  EACH(i, (MANY_LIMBS + 4) / 4) {
    const int4 four = 4 * i <= limbs ? row[i] : (int4)0;
    into[4 * i] = four.x;
    into[4 * i + 1] = four.y;
    into[4 * i + 2] = four.z;
    into[4 * i + 3] = four.w;
  }
}

// Takes away the nearest multiple of the moduli's product. With the carries made, no step rounds a number that a real can hold.
INLINE real value_of(uint* sums, const uint* product, const int limbs) {
  const uint quotient = (int)sums[0] + (1 << LIMB_BITS - 1) >> LIMB_BITS;
  uint carry = 0;
  EACH(i, MANY_LIMBS) {
    if (i >= limbs) continue;
    sums[1 + i] += carry - quotient * product[1 + i];
    carry = (int)sums[1 + i] >> LIMB_BITS;
  }
  real value = (int)sums[limbs];
  EACH(i, MANY_LIMBS) {
    if (i + 1 < limbs) value = value * (1 << LIMB_BITS) + (int)(sums[limbs - 1 - i] & (1 << LIMB_BITS) - 1);
  }
  return value;
}

INLINE void rebuild(scalar* values, __global const char* cell, const long plane_bytes, __global const guard* gate, const uint count,
                    const int limbs) {
  uint sums[ROWS][PARTS][1 + MANY_LIMBS];
  uint weights[MANY_LIMBS + 4];
  EACH(row, ROWS) EACH(part, PARTS) EACH(i, 1 + MANY_LIMBS) sums[row][part][i] = 0;
  _Pragma("unroll 1") for (uint first = 0; first < count; first += MODULI_AT_ONCE) {
    uint words[MODULI_AT_ONCE][PARTS];
    EACH(index, MODULI_AT_ONCE) EACH(part, PARTS) {
      words[index][part] = first + index < count ? *(__global const uint*)cell : 0;
      cell += plane_bytes;
    }
    EACH(index, MODULI_AT_ONCE) {
      if (first + index >= count) continue;
      EACH(part, PARTS) {
        read_weights(weights, gate->weights[first + index][part], limbs);
        EACH(row, ROWS) EACH(i, 1 + MANY_LIMBS) {
          if (i <= limbs) sums[row][part][i] += residue_of(words[index], row, part) * weights[i];
        }
      }
    }
  }
  read_weights(weights, gate->weights[MOST_MODULI][0], limbs);
  EACH(row, ROWS) {
    const real first = value_of(sums[row][0], weights, limbs);
    values[row] = make_scalar(first, IS_COMPLEX ? value_of(sums[row][PARTS - 1], weights, limbs) : 0);
  }
}

KERNEL(GROUP_SIZE) rebuild_sums(GEMM_PARAMETERS, const rebuild_job block) {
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
    if (verdict->has_many_limbs) {
      rebuild(values, cell, block.from.step, verdict, count, MANY_LIMBS);
    } else {
      rebuild(values, cell, block.from.step, verdict, count, FEW_LIMBS);
    }
    EACH(i, ROWS) values[i] = make_scalar(ldexp(part_of(values[i], 0), -powers[i] - power), ldexp(part_of(values[i], 1), -powers[i] - power));
    EACH(i, ROWS / RUN) scale_run(&out, row + i * RUN, col, values + i * RUN);
    if (reads_c(&out)) EACH(i, ROWS / RUN) add_old_run(&out, row + i * RUN, col, values + i * RUN);
    EACH(i, ROWS / RUN) add_bias_run(&out, row + i * RUN, col, values + i * RUN);
    EACH(i, ROWS / RUN) store_run(&out, row + i * RUN, col, values + i * RUN);
  }
}
)"sv;

inline constexpr fragment rebuild_sums_code[]{gemm_prelude, gemm_epilogue, residue_declarations,
                                              shared<rebuild_job>, rebuild_sums};
inline constexpr kernel<gemm_key, gemm_reduce_key> rebuild_sums_kernel{"rebuild_sums", rebuild_sums_code};

}  // namespace kernels
}  // namespace gblas::detail
