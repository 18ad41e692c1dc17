#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(cpu_key, {
  int lanes = 0;
  int item_n = 0;
  int tile_k = 0;
  int strip = 0;
  int a_k_major = 0;
  int b_k_major = 0;
});

namespace kernels {

/// The main loop for CPUs.
inline constexpr std::string_view gemm_cpu = GBLAS_FRAGMENT("gemm/cpu.hpp") R"(
// A work-group is one work-item, which is one core. It packs TILE_K steps of its tile's factors into a workspace
// of its own: B whole, and A a strip of rows at a time, which stays in the second-level cache. It multiplies them
// in blocks of two vectors by ITEM_N columns: nearly all of the vector registers.
// Complex products use the same real loop, with x + iy in A packed as [x -y; y x].
typedef JOIN(REAL_NAME, LANES) lanes;
typedef JOIN(REAL_NAME, 4) four;
#define LOAD_LANES JOIN(vload, LANES)
#define BLOCK_REALS (2 * LANES)
#define ITEM_M (BLOCK_REALS / PARTS)
#define PACKED_K (TILE_K * PARTS)
#define IS_PLAIN(format) (format == F32 || format == F64)

// B keeps its contiguous direction. A column's padding keeps a block's columns in different cache sets.
#define B_COLUMN (PACKED_K + 16)
#define B_COLUMN_STEP (B_K_MAJOR ? B_COLUMN : 1)
#define B_K_STEP (B_K_MAJOR ? 1 : ITEM_N)

// A hint that may name any address. OpenCL's own prefetch() does nothing on PoCL 3.1.
INLINE void fetch_ahead(__global const void* cells, const int bytes) {
#if defined(__clang__) && !defined(__SPIR__) && (defined(__x86_64__) || defined(__aarch64__))
  for (int at = 0; at < bytes; at += 64) __builtin_prefetch((const void*)((size_t)cells + at), 0, 2);
#endif
}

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
      int k = 0;
#if IS_PLAIN(A_FORMAT)
      for (; k + 4 <= depth; k += 4) {
        four square[4];
        EACH(i, 4) {
          __global const element_a* cells = from + min(row + first + i, rows - 1) * ld + k;
          if (k % 16 == 0) fetch_ahead(cells + 4 * ld, 1);
          square[i] = vload4(0, cells);
        }
        __global four* to = (__global four*)(block + k * BLOCK_REALS + first);
        to[0] = (four)(square[0].x, square[1].x, square[2].x, square[3].x);
        to[BLOCK_REALS / 4] = (four)(square[0].y, square[1].y, square[2].y, square[3].y);
        to[2 * BLOCK_REALS / 4] = (four)(square[0].z, square[1].z, square[2].z, square[3].z);
        to[3 * BLOCK_REALS / 4] = (four)(square[0].w, square[1].w, square[2].w, square[3].w);
      }
#endif
      for (; k < depth; ++k) {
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
          fetch_ahead(line + 8 * ld + row, 2 * sizeof(lanes));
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
        fetch_ahead(from + (k + 8) * ld + col, 1);
#if IS_PLAIN(B_FORMAT)
        if (col + ITEM_N <= cols) {
          real cells[ITEM_N];
          EACH(j, ITEM_N) cells[j] = from[k * ld + col + j];
          EACH(j, ITEM_N) put_b(packed + col * B_COLUMN, j, k, cells[j]);
          continue;
        }
#endif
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
    fetch_ahead(sums + j * column_step, 2 * sizeof(lanes));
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

// A split's sums are a column-major tile. Others go block after block, in the order in which they are visited.
INLINE __global scalar* block_sums(__global scalar* sums, const int tile_m, const bool is_split, const int row, const int col) {
  return sums + col * tile_m + row * (is_split ? 1 : ITEM_N);
}

INLINE void finish_tile(const epilogue* out, __global scalar* sums, const int tile_m) {
  for (int col = 0; col < out->cols; ++col) {
    for (int row = 0; row < out->rows; row += ITEM_M) {
      __global const scalar* column = block_sums(sums, tile_m, false, row, col - col % ITEM_N) + col % ITEM_N * ITEM_M;
      EACH(i, ITEM_M / RUN) finish_run(out, row + i * RUN, col, ((__global const run*)column)[i]);
    }
  }
}

// A workspace holds the tile's sums, packed A and packed B, as its record counts them.
KERNEL(1) gemm_cpu(GEMM_PARAMETERS, const long first_workspace, const long workspace_bytes) {
  if (!IS_PRESENT(1)) return;
  RETURN_IF_GATED;
  __global scalar* const own_sums =
      (__global scalar*)((__global char*)partial_sums + first_workspace + get_group_id(0) * workspace_bytes);
  __global real* const packed_a = (__global real*)(own_sums + job.tile_m * job.tile_n);
  __global real* const packed_b = packed_a + min((int)job.tile_m, STRIP) * PARTS * PACKED_K;

  for (uint unit = get_group_id(0); unit < unit_count(&job); unit += get_num_groups(0)) {
    work_unit work;
    locate_unit(&work, &job, lists, unit);
    epilogue out;
    OPEN_EPILOGUE(out, work);
    const long depth = depth_to_read(&job, &work, alpha_buffer);
    __global scalar* const sums = work.is_split ? partial_sums + work.partial_offset : own_sums;
    const int column_step = work.is_split ? job.tile_m * PARTS / LANES : 2;
    __global const element_a* const from_a =
        a + item_offset(&job.a, lists, work.item) + work.row * (A_K_MAJOR ? job.a.ld : 1);
    __global const element_b* const from_b =
        b + item_offset(&job.b, lists, work.item) + work.col * (B_K_MAJOR ? job.b.ld : 1);

    // One round even for no depth, to clear the sums.
    for (long done = 0; done == 0 || done < depth; done += TILE_K) {
      const int steps = min(depth - done, (long)TILE_K);
      const long k = work.first_k + done;
      __global const element_b* const panel_b = from_b + k * (B_K_MAJOR ? 1 : job.b.ld);
      if (!B_K_MAJOR) pack_b(packed_b, panel_b, job.b.ld, out.cols, steps, job.flags & CONJUGATES_B);
      for (int top = 0; top < out.rows; top += STRIP) {
        const int bottom = min(top + STRIP, out.rows);
        pack_a(packed_a, from_a + (A_K_MAJOR ? top * job.a.ld + k : k * job.a.ld + top), job.a.ld, bottom - top, steps,
               job.flags & CONJUGATES_A);
        // Whole columns are packed as the first strip comes to them, and so can be fetched while it multiplies.
        const bool packs_b = B_K_MAJOR && top == 0;
        for (int col = 0; col < out.cols; col += ITEM_N) {
          __global real* const block_b = packed_b + col * B_COLUMN;
          if (packs_b) {
            pack_b(block_b, panel_b + col * job.b.ld, job.b.ld, min(out.cols - col, ITEM_N), steps, job.flags & CONJUGATES_B);
          }
          for (int row = top, next = ITEM_N; row < bottom; row += ITEM_M, ++next) {
            if (next < 2 * ITEM_N && packs_b) fetch_ahead(panel_b + (col + next) * job.b.ld, steps * sizeof(element_b));
            if (next < 2 * ITEM_N && !packs_b) fetch_ahead(block_b + next * B_COLUMN, steps * sizeof(scalar));
            if (row + ITEM_M - col <= out.least_below || row - col - ITEM_N >= out.most_below) continue;
            multiply_block((__global const lanes*)(packed_a + (row - top) * PARTS * PACKED_K), block_b, steps * PARTS,
                           (__global lanes*)block_sums(sums, job.tile_m, work.is_split, row, col), column_step, done == 0);
          }
        }
      }
    }
    if (!work.is_split) finish_tile(&out, sums, job.tile_m);
  }
}
)"sv;

inline constexpr fragment gemm_cpu_code[]{gemm_prelude, gemm_epilogue, gemm_cpu};
inline constexpr kernel<gemm_key, cpu_key> gemm_cpu_kernel{"gemm_cpu", gemm_cpu_code};

}  // namespace kernels
}  // namespace gblas::detail
