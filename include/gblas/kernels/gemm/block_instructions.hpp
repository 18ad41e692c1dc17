#pragma once

// AMD's and Intel's matrix instructions, as their compilers spell them.

#include "gblas/kernels/gemm/blocks.hpp"

namespace gblas::detail::kernels {

inline constexpr std::string_view real_instruction = GBLAS_FRAGMENT("gemm/block_instructions.hpp") R"(
#define UNROLL_A_LITTLE _Pragma("unroll 4")
#define EXCHANGE_BYTES 8
#define MULTIPLY_BLOCK(a, b, sums, exchange) multiply_block(a, b, sums)
)"sv;

/// A wave is consecutive work-items. The instructions that end in _w32 do not build for a wider one.
inline constexpr std::string_view amd_waves = GBLAS_FRAGMENT("gemm/block_instructions.hpp") R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KEEP_ORDER __builtin_amdgcn_sched_barrier(0)
INLINE uint lane_id() { return (uint)get_local_id(0) % LANES; }
INLINE uint wave_id() { return __builtin_amdgcn_readfirstlane((uint)get_local_id(0) / LANES); }
)"sv;

inline constexpr std::string_view rdna3_wmma = GBLAS_FRAGMENT("gemm/block_instructions.hpp") R"(
#define BLOCKS_KERNEL KERNEL(GROUP_SIZE) gemm_amd_wmma
INLINE float8 multiply_block(const uint* a, const uint* b, const float8 sums) {
#if A_FORMAT == F16
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(vload8(0, a)), as_half16(vload8(0, b)), sums);
#else
  return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as_short16(vload8(0, a)), as_short16(vload8(0, b)), sums);
#endif
}
)"sv;

inline constexpr std::string_view rdna4_wmma = GBLAS_FRAGMENT("gemm/block_instructions.hpp") R"(
#define BLOCKS_KERNEL KERNEL(GROUP_SIZE) gemm_amd_wmma
INLINE float8 multiply_block(const uint* a, const uint* b, const float8 sums) {
#if A_FORMAT == F16
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as_half8(vload4(0, a)), as_half8(vload4(0, b)), sums);
#else
  return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(as_short8(vload4(0, a)), as_short8(vload4(0, b)), sums);
#endif
}
)"sv;

/// The last three arguments ask for no broadcast among the lanes.
inline constexpr std::string_view cdna_mfma = GBLAS_FRAGMENT("gemm/block_instructions.hpp") R"(
// With room for two waves the sums stay in ordinary registers. Else LLVM 19 moves doubles in and out for every panel.
#define BLOCKS_KERNEL __attribute__((amdgpu_waves_per_eu(2))) KERNEL(GROUP_SIZE) gemm_amd_mfma
INLINE block_sums multiply_block(const uint* a, const uint* b, const block_sums sums) {
#if CELL_BYTES == 8
  return __builtin_amdgcn_mfma_f64_16x16x4f64(as_double(vload2(0, a)), as_double(vload2(0, b)), sums, 0, 0, 0);
#elif CELL_BYTES == 4
  return __builtin_amdgcn_mfma_f32_16x16x4f32(as_float(*a), as_float(*b), sums, 0, 0, 0);
#elif A_FORMAT == F16
  return __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4(vload2(0, a)), as_half4(vload2(0, b)), sums, 0, 0, 0);
#else
  return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(as_short4(vload2(0, a)), as_short4(vload2(0, b)), sums, 0, 0, 0);
#endif
}
)"sv;

/// The extension is defined only in sub-groups of the device's least size.
inline constexpr std::string_view intel_xmx = GBLAS_FRAGMENT("gemm/block_instructions.hpp") R"(
#undef SUB_GROUP_ATTRIBUTE
#define SUB_GROUP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(LANES)))
#define BLOCKS_KERNEL KERNEL(GROUP_SIZE) gemm_intel_xmx
#define KEEP_ORDER
INLINE uint lane_id() { return get_sub_group_local_id(); }
INLINE uint wave_id() { return get_sub_group_id(); }

INLINE float8 multiply_block(const uint* a, const uint* b, const float8 sums) {
#if LANES == 8
  const int8 rows = as_int8(vload8(0, a));
#else
  const short8 rows = as_short8(vload4(0, a));
#endif
#if A_FORMAT == F16
  return intel_sub_group_f16_f16_matrix_mad_k16(rows, as_int8(vload8(0, b)), sums);
#else
  return intel_sub_group_bf16_bf16_matrix_mad_k16(rows, as_int8(vload8(0, b)), sums);
#endif
}
)"sv;

inline constexpr fragment real_start[]{gemm_prelude, real_instruction, gemm_blocks_start};
inline constexpr fragment gemm_rdna3_code[]{real_start, amd_waves, rdna3_wmma, gemm_blocks};
inline constexpr fragment gemm_rdna4_code[]{real_start, amd_waves, rdna4_wmma, gemm_blocks};
inline constexpr fragment gemm_cdna_code[]{real_start, amd_waves, cdna_mfma, gemm_blocks};
inline constexpr fragment gemm_xmx_code[]{real_start, intel_xmx, gemm_blocks};

inline constexpr blocks_kernel gemm_rdna3_kernel{"gemm_amd_wmma", gemm_rdna3_code};
inline constexpr blocks_kernel gemm_rdna4_kernel{"gemm_amd_wmma", gemm_rdna4_code};
inline constexpr blocks_kernel gemm_cdna_kernel{"gemm_amd_mfma", gemm_cdna_code};
inline constexpr blocks_kernel gemm_xmx_kernel{
    "gemm_intel_xmx", gemm_xmx_code, {.wants_many_registers = true}};

}  // namespace gblas::detail::kernels
