#pragma once

// The matrix instructions in plain OpenCL C, so that any device can test the loop around them. Each layout is
// the vendor's own formula, in the vendor's letters: D[i][j] = C[i][j] + the sum of A[i][k] B[k][j], for an M
// x K A and a K x N B. None of them reads the loop's block_instruction but to name the instruction.

#include "gblas/kernels/gemm/blocks.hpp"

namespace gblas::detail::kernels {

/// Unrolled code around the model's barriers would cost a CPU's compiler many seconds.
inline constexpr std::string_view without_unrolling = GBLAS_FRAGMENT("gemm/block_models.hpp") R"(
#undef UNROLL
#define UNROLL _Pragma("unroll 1")
#define UNROLL_A_LITTLE UNROLL
)"sv;

// A place is a lane, and an item in that lane's registers. Items of 16 bits fill a register from its low end.

/// AMD Matrix Instruction Calculator, "Matrix element to register mapping" for v_wmma_f32_16x16x16_f16 in
/// wave32. The instruction is in section 7.9 of the RDNA3 Instruction Set Architecture. Lanes 16 to 31 must
/// repeat lanes 0 to 15, so the model takes either copy in turn.
inline constexpr std::string_view rdna3_layout = GBLAS_FRAGMENT("gemm/block_models.hpp") R"(
#define BLOCKS_KERNEL KERNEL(GROUP_SIZE) gemm_amd_wmma
enum { WAVE = 32, M = 16, N = 16, K = 16, A_REGISTERS = 8, B_REGISTERS = 8 };
INLINE uint2 place_in_a(const uint i, const uint j, const uint k) { return (uint2)(i + j % 2 * 16, k); }
INLINE uint2 place_in_b(const uint i, const uint j, const uint k) { return (uint2)(j + i % 2 * 16, k); }
INLINE uint2 place_in_d(const uint i, const uint j) { return (uint2)(16 * i % WAVE + j, 16 * i / WAVE); }
)"sv;

/// RDNA4 Instruction Set Architecture, section 7.12.2, "Matrix Element Storage in VGPRs", for wave32.
inline constexpr std::string_view rdna4_layout = GBLAS_FRAGMENT("gemm/block_models.hpp") R"(
#define BLOCKS_KERNEL KERNEL(GROUP_SIZE) gemm_amd_wmma
enum { WAVE = 32, M = 16, N = 16, K = 16, A_REGISTERS = 4, B_REGISTERS = 4 };
INLINE uint bit(const uint number, const uint position) { return number >> position & 1; }
INLINE uint2 place_in_factor(const uint across, const uint k) {
  const uint vgpr = bit(k, 3) << 1 | bit(k, 1);
  return (uint2)(bit(k, 2) << 4 | across, 2 * vgpr + bit(k, 0));
}
INLINE uint2 place_in_a(const uint i, const uint j, const uint k) { return place_in_factor(i, k); }
INLINE uint2 place_in_b(const uint i, const uint j, const uint k) { return place_in_factor(j, k); }
INLINE uint2 place_in_d(const uint i, const uint j) { return (uint2)(bit(i, 3) << 4 | j, i & 7); }
)"sv;

/// "AMD Instinct MI300" Instruction Set Architecture, sections 7.1.4.1, "Input layout", and 7.1.4.2, "Output
/// layout", for instructions of one block.
inline constexpr std::string_view cdna_layout = GBLAS_FRAGMENT("gemm/block_models.hpp") R"(
#define BLOCKS_KERNEL KERNEL(GROUP_SIZE) gemm_amd_mfma
enum { WAVE = 64, M = 16, N = 16, K = CELL_BYTES == 2 ? 16 : 4 };
enum { K_L = K / (64 / M), H = CELL_BYTES == 8 ? 1 : 4, M_I = 64 / N };
enum { A_REGISTERS = K_L * CELL_BYTES / 4, B_REGISTERS = A_REGISTERS };
INLINE uint2 place_in_a(const uint i, const uint j, const uint k) { return (uint2)(i + M * (k / K_L), k % K_L); }
INLINE uint2 place_in_b(const uint i, const uint j, const uint k) { return (uint2)(j + N * (k / K_L), k % K_L); }
INLINE uint2 place_in_d(const uint i, const uint j) { return (uint2)(j + N * (i / H % M_I), i % H + H * (i / (H * M_I))); }
)"sv;

/// cl_intel_subgroup_matrix_multiply_accumulate 1.1.0, section 6.13.X, "Subgroup Matrix Multiply Accumulate
/// Instructions", and its "Coding Sample". A work-item has a column of B and of D, and its share of every row
/// of A.
inline constexpr std::string_view xmx_layout = GBLAS_FRAGMENT("gemm/block_models.hpp") R"(
#define BLOCKS_KERNEL KERNEL(GROUP_SIZE) gemm_intel_xmx
enum { WAVE = LANES, M = 8, N = WAVE, K = 16, PER_ROW_OF_A = K / WAVE };
enum { A_REGISTERS = M * PER_ROW_OF_A / 2, B_REGISTERS = K / 2 };
INLINE uint2 place_in_a(const uint i, const uint j, const uint k) {
  return (uint2)(k / PER_ROW_OF_A, i * PER_ROW_OF_A + k % PER_ROW_OF_A);
}
INLINE uint2 place_in_b(const uint i, const uint j, const uint k) { return (uint2)(j, k); }
INLINE uint2 place_in_d(const uint i, const uint j) { return (uint2)(j, i); }
)"sv;

/// The lanes lay out their registers in local memory, and share the arithmetic. Follows a layout.
inline constexpr std::string_view modelled_instruction = GBLAS_FRAGMENT("gemm/block_models.hpp") R"(
enum { D_ITEMS = M * N / WAVE };

#define KEEP_ORDER
#define EXCHANGE_BYTES (GROUP_SIZE * (D_ITEMS * sizeof(scalar) + 4 * (A_REGISTERS + B_REGISTERS)))
#define MULTIPLY_BLOCK multiply_block

INLINE uint lane_id() { return (uint)get_local_id(0) % WAVE; }
INLINE uint wave_id() { return (uint)get_local_id(0) / WAVE; }

INLINE scalar item_at(__local const uint* registers, const uint per_lane, const uint2 place) {
  __local const uint* const lane = registers + (wave_id() * WAVE + place.x) * per_lane;
#if CELL_BYTES == 2
  return widen_from(A_FORMAT, lane[place.y / 2] >> place.y % 2 * 16);
#elif CELL_BYTES == 4
  return as_float(lane[place.y]);
#else
  return as_double(upsample(lane[2 * place.y + 1], lane[2 * place.y]));
#endif
}

INLINE block_sums multiply_block(const uint* a, const uint* b, block_sums sums, __local ulong* exchange) {
  __local scalar* const registers_d = (__local scalar*)exchange;
  __local uint* const registers_a = (__local uint*)(registers_d + GROUP_SIZE * D_ITEMS);
  __local uint* const registers_b = registers_a + GROUP_SIZE * A_REGISTERS;
  const uint id = get_local_id(0);
  EACH(r, A_REGISTERS) registers_a[id * A_REGISTERS + r] = a[r];
  EACH(r, B_REGISTERS) registers_b[id * B_REGISTERS + r] = b[r];
  EACH(r, D_ITEMS) registers_d[id * D_ITEMS + r] = ((scalar*)&sums)[r];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (uint element = lane_id(); element < M * N; element += WAVE) {
    const uint i = element / N;
    const uint j = element % N;
    const uint2 place = place_in_d(i, j);
    __local scalar* const d = registers_d + (wave_id() * WAVE + place.x) * D_ITEMS + place.y;
    scalar sum = *d;
    UNROLL for (uint k = 0; k < K; ++k) {
      sum += item_at(registers_a, A_REGISTERS, place_in_a(i, j, k)) * item_at(registers_b, B_REGISTERS, place_in_b(i, j, k));
    }
    *d = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(r, D_ITEMS) ((scalar*)&sums)[r] = registers_d[id * D_ITEMS + r];
  return sums;
}
)"sv;

inline constexpr fragment model_start[]{gemm_prelude, without_unrolling, gemm_blocks_start};
inline constexpr fragment rdna3_model_code[]{model_start, rdna3_layout, modelled_instruction, gemm_blocks};
inline constexpr fragment rdna4_model_code[]{model_start, rdna4_layout, modelled_instruction, gemm_blocks};
inline constexpr fragment cdna_model_code[]{model_start, cdna_layout, modelled_instruction, gemm_blocks};
inline constexpr fragment xmx_model_code[]{model_start, xmx_layout, modelled_instruction, gemm_blocks};

inline constexpr blocks_kernel gemm_rdna3_model{"gemm_amd_wmma", rdna3_model_code};
inline constexpr blocks_kernel gemm_rdna4_model{"gemm_amd_wmma", rdna4_model_code};
inline constexpr blocks_kernel gemm_cdna_model{"gemm_amd_mfma", cdna_model_code};
inline constexpr blocks_kernel gemm_xmx_model{"gemm_intel_xmx", xmx_model_code};

}  // namespace gblas::detail::kernels
