#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(cpu_key, {
  int lanes = 0;
  int item_n = 0;
  int tile_k = 0;
  int a_k_major = 0;
  int b_k_major = 0;
});

namespace kernels {

/// The main loop for CPUs.
inline constexpr std::string_view gemm_cpu = GBLAS_FRAGMENT("gemm/cpu.hpp") R"(
// A work-group is one work-item, which is one core. It packs TILE_K steps of its tile's factors into a workspace
// of its own that stays in cache, and multiplies them in blocks of two vectors by ITEM_N columns: nearly all of
// the vector registers. Complex products use the same real loop, with x + iy in A packed as [x -y; y x].
typedef JOIN(REAL_NAME, LANES) lanes;
#define LOAD_LANES JOIN(vload, LANES)
#define BLOCK_REALS (2 * LANES)
#define ITEM_M (BLOCK_REALS / PARTS)
#define PACKED_K (TILE_K * PARTS)
#define IS_PLAIN(format) (format == F32 || format == F64)

// B keeps its contiguous direction. A column's padding keeps a block's columns in different cache sets.
#define B_COLUMN (PACKED_K + 16)
#define B_COLUMN_STEP (B_K_MAJOR ? B_COLUMN : 1)
#define B_K_STEP (B_K_MAJOR ? 1 : ITEM_N)

INLINE void put_a(__global real* block, const int row, const int k, const scalar value) {
  __global scalar* cell = (__global scalar*)(block + k * PARTS * BLOCK_REALS) + row;
  cell[0] = value;
#if IS_COMPLEX
  cell[ITEM_M] = (scalar)(-value.y, value.x);
#endif
}

INLINE void put_b(__global real* block, const int col, const int k, const scalar value) {
  __global real* cell = block + col * B_COLUMN_STEP + k * PARTS * B_K_STEP;
#if IS_COMPLEX
  cell[0] = value.x;
  cell[B_K_STEP] = value.y;
#else
  cell[0] = value;
#endif
}

INLINE scalar get_a(__global const element_a* cell, const bool is_conjugated) {
  return conjugate_if(is_conjugated, widen_a(*cell));
}

INLINE scalar get_b(__global const element_b* cell, const bool is_conjugated) {
  return conjugate_if(is_conjugated, widen_b(*cell));
}

// Rows and columns past the edge repeat the last one, and feed only sums that are never stored.
INLINE void pack_a(__global real* packed, __global const element_a* from, const long ld,
                   const int rows, const int depth, const bool is_conjugated) {
#if A_K_MAJOR
  for (int row = 0; row < rows; row += ITEM_M) {
    __global real* block = packed + row * PARTS * PACKED_K;
    // Four lines at a time, since more of them would evict each other when ld is a power of two.
    for (int first = 0; first < ITEM_M; first += MIN(ITEM_M, 4)) {
      for (int k = 0; k < depth; ++k) {
        UNROLL for (int i = 0; i < MIN(ITEM_M, 4); ++i) {
          put_a(block, first + i, k, get_a(from + min(row + first + i, rows - 1) * ld + k, is_conjugated));
        }
      }
    }
  }
#else
  // A few lines at a time: they are read in order, and fill whole cache lines of each block.
  for (int first_k = 0; first_k < depth; first_k += 8) {
    for (int row = 0; row < rows; row += ITEM_M) {
      __global real* block = packed + row * PARTS * PACKED_K;
      for (int k = first_k; k < min(first_k + 8, depth); ++k) {
        __global const element_a* line = from + k * ld;
#if IS_PLAIN(A_FORMAT)
        if (row + ITEM_M <= rows) {
          ((__global lanes*)block)[2 * k] = LOAD_LANES(0, line + row);
          ((__global lanes*)block)[2 * k + 1] = LOAD_LANES(1, line + row);
          continue;
        }
#endif
        for (int i = 0; i < ITEM_M; ++i) put_a(block, i, k, get_a(line + min(row + i, rows - 1), is_conjugated));
      }
    }
  }
#endif
}

INLINE void pack_b(__global real* packed, __global const element_b* from, const long ld,
                   const int cols, const int depth, const bool is_conjugated) {
#if B_K_MAJOR
  for (int col = 0; col < (cols + ITEM_N - 1) / ITEM_N * ITEM_N; ++col) {
    __global const element_b* line = from + min(col, cols - 1) * ld;
    int k = 0;
#if IS_PLAIN(B_FORMAT)
    for (; k + LANES <= depth; k += LANES) *(__global lanes*)(packed + col * B_COLUMN + k) = LOAD_LANES(0, line + k);
#endif
    for (; k < depth; ++k) put_b(packed, col, k, get_b(line + k, is_conjugated));
  }
#else
  for (int first_k = 0; first_k < depth; first_k += 8) {
    for (int col = 0; col < cols; col += ITEM_N) {
      for (int k = first_k; k < min(first_k + 8, depth); ++k) {
        UNROLL for (int j = 0; j < ITEM_N; ++j) {
          put_b(packed + col * B_COLUMN, j, k, get_b(from + k * ld + min(col + j, cols - 1), is_conjugated));
        }
      }
    }
  }
#endif
}

INLINE void multiply_block(__global const lanes* from_a, __global const real* from_b, const int steps,
                           __global lanes* sums, const int column_step, const bool is_first) {
  lanes upper[ITEM_N];
  lanes lower[ITEM_N];
  UNROLL for (int j = 0; j < ITEM_N; ++j) {
    upper[j] = 0;
    lower[j] = 0;
  }
  _Pragma("unroll 4") for (long k = 0; k < steps; ++k) {
    const lanes a_upper = from_a[2 * k];
    const lanes a_lower = from_a[2 * k + 1];
    UNROLL for (int j = 0; j < ITEM_N; ++j) {
      const lanes b = from_b[j * B_COLUMN_STEP + k * B_K_STEP];
      upper[j] = a_upper * b + upper[j];
      lower[j] = a_lower * b + lower[j];
    }
  }
  UNROLL for (int j = 0; j < ITEM_N; ++j) {
    __global lanes* column = sums + j * column_step;
    column[0] = is_first ? upper[j] : column[0] + upper[j];
    column[1] = is_first ? lower[j] : column[1] + lower[j];
  }
}

// A workspace holds the tile's sums, packed A and packed B, as its record counts them.
KERNEL(1) gemm_cpu(GEMM_PARAMETERS, const long first_workspace, const long workspace_bytes) {
  if (!IS_PRESENT(1)) return;
  RETURN_IF_GATED;
  __global scalar* const own_sums =
      (__global scalar*)((__global char*)partial_sums + first_workspace + get_group_id(0) * workspace_bytes);
  __global real* const packed_a = (__global real*)(own_sums + job.tile_m * job.tile_n);
  __global real* const packed_b = packed_a + job.tile_m * PARTS * PACKED_K;

  for (uint unit = get_group_id(0); unit < unit_count(&job); unit += get_num_groups(0)) {
    work_unit work;
    locate_unit(&work, &job, unit);
    epilogue out;
    OPEN_EPILOGUE(out, work);
    const long depth = depth_to_read(&job, &work, alpha_buffer);
    __global scalar* const sums = work.is_split ? partial_sums + work.partial_offset : own_sums;
    __global const element_a* const from_a =
        a + item_offset(&job.a, lists, work.item) + work.row * (A_K_MAJOR ? job.a.ld : 1);
    __global const element_b* const from_b =
        b + item_offset(&job.b, lists, work.item) + work.col * (B_K_MAJOR ? job.b.ld : 1);

    // One round even for no depth, to clear the sums.
    for (long done = 0; done == 0 || done < depth; done += TILE_K) {
      const int steps = min(depth - done, (long)TILE_K);
      const long k = work.first_k + done;
      pack_a(packed_a, from_a + k * (A_K_MAJOR ? 1 : job.a.ld), job.a.ld, out.rows, steps,
             job.flags & CONJUGATES_A);
      pack_b(packed_b, from_b + k * (B_K_MAJOR ? 1 : job.b.ld), job.b.ld, out.cols, steps,
             job.flags & CONJUGATES_B);
      for (int col = 0; col < out.cols; col += ITEM_N) {
        for (int row = 0; row < out.rows; row += ITEM_M) {
          if (FORM == LOWER ? row + ITEM_M - col <= out.diagonal : FORM == UPPER && row - col - ITEM_N >= out.diagonal) {
            continue;
          }
          multiply_block((__global const lanes*)(packed_a + row * PARTS * PACKED_K), packed_b + col * B_COLUMN,
                         steps * PARTS, (__global lanes*)(sums + col * job.tile_m + row),
                         job.tile_m * PARTS / LANES, done == 0);
        }
      }
    }

    if (work.is_split) continue;
    for (int col = 0; col < out.cols; ++col) {
      for (int row = 0; row < out.rows; row += RUN) {
        finish_run(&out, row, col, *partial_run(sums, job.tile_m, row, col));
      }
    }
  }
}
)"sv;

inline constexpr fragment gemm_cpu_code[]{gemm_prelude, in_runs, gemm_epilogue, gemm_cpu};
inline constexpr kernel<gemm_key, cpu_key> gemm_cpu_kernel{"gemm_cpu", gemm_cpu_code};

}  // namespace kernels
}  // namespace gblas::detail
