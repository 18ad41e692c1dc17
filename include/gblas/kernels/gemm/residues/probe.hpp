#pragma once

#include "gblas/kernels/gemm/residues/guard.hpp"

namespace gblas::detail::kernels {

/// Estimates what the plain kernel would lose by rounding, which is little where sums cancel.
inline constexpr std::string_view residue_probe = GBLAS_FRAGMENT("gemm/residues/probe.hpp") R"(
// A group takes 2 x 2 sums of C, each in 64 stretches of k, with all norms scaled to 1.
#define PROBED_SUMS 4
#define STRETCHES 64

KERNEL(GROUP_SIZE) probe_sums(const guard_job job, __global const real* restrict a, __global const real* restrict b,
                              __global const long* lists, __global const int* scratch, __global guard* gate) {
  // A stretch's complex sum, its terms' squares, and how many those are.
  __local float4 stretches[STRETCHES * PROBED_SUMS];
  __local float4 totals[PROBED_SUMS];
  const uint probe = get_group_id(0);
  const long item = probe * job.items / PROBES;
  const int stretch = (job.k + STRETCHES - 1) / STRETCHES;
  for (uint task = get_local_id(0); task < STRETCHES * PROBED_SUMS; task += GROUP_SIZE) {
    const long row = (probe * job.a.count / PROBES + task % 2) % job.a.count;
    const long col = ((53 * probe + 5) % PROBES * job.b.count / PROBES + task / 2 % 2) % job.b.count;
    const int norm_a = scratch[job.a.norms + item * job.a.count + row];
    const int norm_b = scratch[job.b.norms + item * job.b.count + col];
    const scale_factors by_a = scale_for(scaling_power(0, norm_a));
    const scale_factors by_b = scale_for(scaling_power(0, norm_b));
    __global const real* const of_a = line_start(&job.a, a, lists, item, row);
    __global const real* const of_b = line_start(&job.b, b, lists, item, col);
    const int first = task / PROBED_SUMS * stretch;
    const int end = min(first + stretch, (int)job.k);
    float2 sum = 0;
    float square = 0;
    int terms = 0;
    for (int start = first; start < end; start += 8) {
      scalar from_a[8];
      scalar from_b[8];
      EACH(i, 8) {
        from_a[i] = element_at(&job.a, of_a, min(start + i, end - 1));
        from_b[i] = element_at(&job.b, of_b, min(start + i, end - 1));
      }
      EACH(i, 8) {
        const scalar term = multiply(from_a[i] * by_a.x * by_a.y, from_b[i] * by_b.x * by_b.y);
        const float2 narrowed = start + i < end ? (float2)((float)part_of(term, 0), IS_COMPLEX ? (float)part_of(term, 1) : 0) : (float2)0;
        sum += narrowed;
        square += dot(narrowed, narrowed);
        terms += dot(narrowed, narrowed) > 0 ? 1 : 0;
      }
    }
    // A power of two leaves each norm short of 1.
    const float rest = exp2(((-norm_a & 15) + (-norm_b & 15)) / 16.0f);
    stretches[task] = (float4)(sum * rest, square * rest * rest, terms);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint pair = get_local_id(0); pair < PROBED_SUMS; pair += GROUP_SIZE) {
    float2 partial = 0;
    float4 total = 0;
    for (uint task = pair; task < STRETCHES * PROBED_SUMS; task += PROBED_SUMS) {
      const float4 found = stretches[task];
      const float share = found.w / job.k;
      total += (float4)(found.z, dot(partial, partial) * share, share, 0);
      partial += found.xy;
    }
    totals[pair] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    float4 total = 0;
    for (int pair = 0; pair < PROBED_SUMS; ++pair) total += totals[pair];
    gate->probed[probe] = total / PROBED_SUMS;
  }
}
)"sv;

inline constexpr fragment residue_probe_code[]{guard_prelude, residue_probe};
inline constexpr kernel<residue_key> probe_sums_kernel{"probe_sums", residue_probe_code};

}  // namespace gblas::detail::kernels
