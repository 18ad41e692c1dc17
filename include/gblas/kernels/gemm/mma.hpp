#pragma once

#include "gblas/kernels/gemm/epilogue.hpp"
#include "gblas/kernels/gemm/mma_loader.hpp"
#include "gblas/kernels/gemm/warp.hpp"
#include "gblas/kernels/gemm/window_loaders.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(mma_key, {
  int tile_m = 0;
  int tile_n = 0;
  int tile_k = 0;
  int item_m = 0;
  int item_n = 0;
  int stages = 0;
  int a_k_major = 0;
  int b_k_major = 0;
  int a_aligned = 0;
  int b_aligned = 0;
  int capability = 0;
});

namespace kernels {

inline constexpr std::string_view gemm_mma_shape = GBLAS_FRAGMENT("gemm/mma.hpp") R"(
// A work-group sums a TILE_M x TILE_N tile, and each warp ITEM_M x ITEM_N of it. STAGES panels of TILE_K steps are
// in local memory or on their way there.
#define WARPS_DOWN (TILE_M / ITEM_M)
#define GROUP_SIZE (32 * WARPS_DOWN * (TILE_N / ITEM_N))
#define ELEMENT_BYTES (IS_DOUBLE ? 8 * PARTS : 2)
#define CHUNK (16 / ELEMENT_BYTES)
#define INSTRUCTION_K (IS_DOUBLE ? 8 : 16)

// A panel's offsets are linear under exclusive or. So a lane's own address and the constant offset of a distance
// combine in one operation, where compilers would keep every address in a register.
INLINE uint shifted(const uint address, const uint distance) { return (address ^ distance % 128) + distance / 128 * 128; }

// A 16-bit cell in a whole register, or 0 if `obstacles` is not. Left to the compiler, each load would get a branch
// and be packed at once, which waits for it before the next one starts.
INLINE uint load_cell(__global const void* origin, const int offset, const int bytes, const uint obstacles) {
  uint cell = 0;
  PTX("{ .reg .pred p; .reg .b64 a; setp.eq.u32 p, %3, 0; mad.wide.s32 a, %2, %4, %1; @p ld.global.nc.u16 %0, [a]; }"
      : "+r"(cell) : "l"(origin), "r"(offset), "r"(obstacles), "r"(bytes));
  return cell;
}

INLINE void store_chunk(const uint address, const uint* cells) {
  uint pairs[4];
  EACH(i, 4) PTX("prmt.b32 %0, %1, %2, 0x5410;" : "=r"(pairs[i]) : "r"(cells[2 * i]), "r"(cells[2 * i + 1]));
  PTX("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]) : "memory");
}

// What a lane holds of 8 rows of A, or columns of B, for one instruction.
#if IS_DOUBLE
typedef scalar held_k;
#else
typedef uint held_k;
#endif
typedef struct {
  held_k low_k;
  held_k high_k;
} strip;
)"sv;

inline constexpr std::string_view gemm_mma_instructions = GBLAS_FRAGMENT("gemm/mma.hpp") R"(
#if IS_DOUBLE
// By its sign bit, since a negation would take a turn on the double-precision unit.
INLINE double negated_if(const bool wanted, const double x) { return as_double(as_ulong(x) ^ (ulong)wanted << 63); }

INLINE scalar read_cell(const uint address, const bool is_conjugated) {
  double x;
  double y = 0;
#if IS_COMPLEX
  PTX("ld.shared.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "r"(address) : "memory");
#else
  PTX("ld.shared.f64 %0, [%1];" : "=d"(x) : "r"(address) : "memory");
#endif
  return make_scalar(x, negated_if(is_conjugated, y));
}

// `a` is the low and high k of one strip, and `b` the low k of two strips and then their high k.
INLINE double4 multiply_reals(const double4 sums, const double2 a, const double4 b) {
  double s[4] = {sums.x, sums.y, sums.z, sums.w};
#if CAPABILITY >= 90
  PTX("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
      : "d"(b.x), "d"(b.y), "d"(b.z), "d"(b.w), "d"(a.x), "d"(a.y));
#else
  const double parts[4] = {b.x, b.y, b.z, b.w};
  UNROLL for (int i = 0; i < 4; ++i) {
    PTX("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(s[i % 2 * 2]), "+d"(s[i % 2 * 2 + 1]) : "d"(parts[i]), "d"(i < 2 ? a.x : a.y));
  }
#endif
  return (double4)(s[0], s[1], s[2], s[3]);
}
#endif

// Adds the product of one strip of A and two of B to a block's four sums.
INLINE void multiply_block(scalar* sums, const strip a, const strip* b) {
#if !IS_DOUBLE
  PTX("mma.sync.aligned.m16n8k16.row.col.f32." FACTOR_NAME "." FACTOR_NAME
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(b[0].low_k), "r"(b[1].low_k), "r"(b[0].high_k), "r"(b[1].high_k), "r"(a.low_k), "r"(a.high_k));
#elif !IS_COMPLEX
  const double4 total = multiply_reals((double4)(sums[0], sums[1], sums[2], sums[3]), (double2)(a.low_k, a.high_k),
                                       (double4)(b[0].low_k, b[1].low_k, b[0].high_k, b[1].high_k));
  split_run(total.lo, sums);
  split_run(total.hi, sums + 2);
#else
  const double4 of_a = (double4)(a.low_k, a.high_k);
  const double8 of_b = (double8)(b[0].low_k, b[1].low_k, b[0].high_k, b[1].high_k);
  const double8 before = (double8)(sums[0], sums[1], sums[2], sums[3]);
  double4 x = multiply_reals(before.even, of_a.even, of_b.even);
  double4 y = multiply_reals(before.odd, of_a.even, of_b.odd);
  x = multiply_reals(x, (double2)(negated_if(true, of_a.y), negated_if(true, of_a.w)), of_b.odd);
  y = multiply_reals(y, of_a.odd, of_b.even);
  sums[0] = (scalar)(x.x, y.x);
  sums[1] = (scalar)(x.y, y.y);
  sums[2] = (scalar)(x.z, y.z);
  sums[3] = (scalar)(x.w, y.w);
#endif
}
)"sv;

/// The main loop for NVIDIA's tensor cores from compute capability 8.0 on: 16-bit types, double and complex
/// double.
inline constexpr std::string_view gemm_mma = GBLAS_FRAGMENT("gemm/mma.hpp") R"(
#define STAGE_BYTES (A_PANEL_BYTES + B_PANEL_BYTES)

typedef struct {
  strip a[ITEM_M / 8];
  strip b[ITEM_N / 8];
} factors;

INLINE void read_factors(factors* into, const uint stage, const int2 corner, const uint k, const uint flags) {
  UNROLL for (int i = 0; i < ITEM_M; i += 16) {
    read_strips_a(into->a + i / 8, stage, corner.x, i, k, flags & CONJUGATES_A);
  }
  UNROLL for (int j = 0; j < ITEM_N; j += 16) {
    read_strips_b(into->b + j / 8, stage + A_PANEL_BYTES, corner.y, j, k, flags & CONJUGATES_B);
  }
}

INLINE void accumulate(scalar* sums, const factors* from) {
  UNROLL for (int j = 0; j < BLOCKS_ACROSS; ++j) {
    UNROLL for (int step = 0; step < BLOCKS_DOWN; ++step) {
      const int i = j % 2 == 0 ? step : BLOCKS_DOWN - 1 - step;
      multiply_block(sums + first_sum_of(i, j), from->a[i], from->b + 2 * j);
    }
  }
}

INLINE void copy_panels(copier_a* next_a, copier_b* next_b, const uint stage, const bool wanted) {
  copy_whole_a(next_a, stage, wanted);
  copy_whole_b(next_b, stage + A_PANEL_BYTES, wanted);
  PTX("cp.async.commit_group;" ::: "memory");
}

#define AWAIT_PANELS_BUT(newest)                         \
  PTX("cp.async.wait_group %0;" ::"n"(newest) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(GROUP_SIZE) gemm_mma(MAIN_LOOP_PARAMETERS) {
  __local uint4 stages[STAGES * STAGE_BYTES / 16] __attribute__((aligned(128)));
  const uint first_stage = shared_address(stages);
  work_unit work;
  locate_unit(&work, &job, get_group_id(0));
  const long depth = depth_to_read(&job, &work, alpha_buffer);
  const int whole_panels = (ulong)max(depth - 1, 0L) / TILE_K;
  const long whole_depth = (long)whole_panels * TILE_K;

  // The ragged panel goes first, so that the loop needs no bounds on k.
  copier_b next_b =
      open_copier_b(b + item_offset(&job.b, lists, work.item), job.b.ld, work.col, job.n, work.first_k);
#if FORM == IMAGES
  copier_a next_a;
  open_window_copier(&next_a, &job, &window, a + job.a.offset, &work, whole_depth, depth);
  copy_ragged_b(next_b, first_stage + A_PANEL_BYTES, whole_depth, depth - whole_depth);
  copy_whole_a(&next_a, first_stage, true);
#else
  copier_a next_a =
      open_copier_a(a + item_offset(&job.a, lists, work.item), job.a.ld, work.row, job.m, work.first_k);
  copy_ragged_a(next_a, first_stage, whole_depth, depth - whole_depth);
  copy_ragged_b(next_b, first_stage + A_PANEL_BYTES, whole_depth, depth - whole_depth);
#endif
  PTX("cp.async.commit_group;" ::: "memory");
  UNROLL for (int i = 1; i < STAGES; ++i) copy_panels(&next_a, &next_b, first_stage + i * STAGE_BYTES, i <= whole_panels);

  const uint warp = (uint)get_local_id(0) / 32;
  const int2 corner = (int2)(warp % WARPS_DOWN * ITEM_M, warp / WARPS_DOWN * ITEM_N);
  scalar sums[SUM_COUNT];
  FOR_EACH_SUM sums[sum] = 0;
  AWAIT_PANELS_BUT(STAGES - 1);

  // Factors are read one instruction ahead, so at the barrier a stage is spent and can be refilled at once.
  factors held;
  uint stage = first_stage;
  read_factors(&held, stage, corner, 0, job.flags);
  for (int left = whole_panels; left >= 0; --left) {
    UNROLL for (int k = INSTRUCTION_K; k <= TILE_K; k += INSTRUCTION_K) {
      if (k == TILE_K) {
        AWAIT_PANELS_BUT(STAGES - 2);
        copy_panels(&next_a, &next_b, stage, left >= STAGES);
        stage = stage == first_stage + (STAGES - 1) * STAGE_BYTES ? first_stage : stage + STAGE_BYTES;
      }
#if IS_COMPLEX  // Two sets of factors would not fit the registers.
      accumulate(sums, &held);
      read_factors(&held, stage, corner, k % TILE_K, job.flags);
#else
      const factors now = held;
      read_factors(&held, stage, corner, k % TILE_K, job.flags);
      accumulate(sums, &now);
#endif
    }
  }

  epilogue out;
  OPEN_EPILOGUE(out, work);
  if (work.is_split) {
    store_partial_sums(&out, corner, sums, partial_sums + work.partial_offset);
  } else {
    combine_sums(&out, corner, sums);
    store_sums(&out, corner, sums);
  }
}
)"sv;

inline constexpr fragment gemm_mma_code[]{
    gemm_prelude,          in_pairs,        gemm_epilogue,  gemm_warp,       gemm_mma_shape,
    gemm_mma_instructions, for_a,           gemm_mma_panel, gemm_mma_copier, for_b,
    gemm_mma_panel,        gemm_mma_copier, gemm_mma};
inline constexpr kernel<gemm_key, mma_key> gemm_mma_kernel{"gemm_mma", gemm_mma_code};

inline constexpr fragment gemm_mma_window_code[]{gemm_prelude,
                                                 in_pairs,
                                                 gemm_epilogue,
                                                 gemm_warp,
                                                 gemm_mma_shape,
                                                 gemm_mma_instructions,
                                                 shared<axis_argument>,
                                                 shared<window_argument>,
                                                 window_axes,
                                                 gemm_window,
                                                 for_a,
                                                 gemm_mma_panel,
                                                 gemm_mma_window,
                                                 for_b,
                                                 gemm_mma_panel,
                                                 gemm_mma_copier,
                                                 gemm_mma};
inline constexpr kernel<gemm_key, mma_key> gemm_mma_window_kernel{"gemm_mma", gemm_mma_window_code};

}  // namespace kernels
}  // namespace gblas::detail
