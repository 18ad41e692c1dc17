#pragma once

#include "gblas/kernels/gemm/residues/guard.hpp"

namespace gblas::detail::kernels {

/// Takes the fewest moduli that are accurate enough, or none, and writes their tables.
inline constexpr std::string_view residue_verdict = GBLAS_FRAGMENT("gemm/residues/verdict.hpp") R"(
// The bits that keep every sum within the bound, because any two lines have enough large elements side by side.
INLINE uint bits_for_overlap(__global const guard* gate, const long k) {
  const long overlap = k - gate->worst[0][HOLES] - gate->worst[1][HOLES];
  if (overlap <= 0) return NO_EXPONENT;
  const float thinning = ((float)k / overlap - 1) * (gate->worst[0][UNDER_PEAK] + gate->worst[1][UNDER_PEAK]) / 16;
  return gate->worst[0][UNDER_NORM] + gate->worst[1][UNDER_NORM] +
         in_sixteenths(min(bits_under_element(k) + thinning + log2((float)(PARTS * k)) / 2 - log2((float)overlap), 1000.0f));
}

// The bits that keep the mean error under 1.3 times the plain kernel's. An element's rounding has a variance of at most
// 4^-bits / 3, and an addition's of 0.045 epsilon^2. The harmonic mean heeds the probes that cancel most.
INLINE uint bits_for_mean(__global const guard* gate) {
  float reciprocals = 0;
  int count = 0;
  for (int probe = 0; probe < PROBES; ++probe) {
    if (gate->rounding[probe] > 0x1p-100f) {
      reciprocals += 1 / gate->rounding[probe];
      ++count;
    }
  }
  return count > 0 ? in_sixteenths(FRACTION_BITS + log2(2 / (3 * 0.045f * 1.3f * 1.3f) * reciprocals / count) / 2) : NO_EXPONENT;
}

INLINE uint bits_needed(__global const guard* gate, const int side, const long k) {
  // With fewer, rounding could add to a norm.
  const uint least = in_sixteenths(9 + log2((float)k) / 2);
  const uint for_bound = min(gate->worst[side][OWN_BITS], bits_for_overlap(gate, k));
  return min(gate->worst[side][EXACT_BITS], max(max(for_bound, bits_for_mean(gate)), least));
}

INLINE int balanced(const int number, const int modulus) { return (number % modulus + modulus + modulus / 2) % modulus - modulus / 2; }

// The number whose product with `factor` is 1, or else that whose square is -1.
INLINE int solution_of(const bool is_root, const int factor, const int modulus) {
  int found = 0;
  for (int x = 1, rest = is_root ? 2 : factor - 1; x < modulus; ++x) {
    found = rest == 0 ? x : found;
    rest += is_root ? 2 * x + 1 : factor;
    rest -= rest >= modulus ? modulus : 0;
    rest -= rest >= modulus ? modulus : 0;
  }
  return balanced(found, modulus);
}

// Writes `factor` times all moduli but one, after its quotient by all of them.
INLINE void write_weights(__global int* row, const guard_job* job, const uint count, const uint limbs, const uint left_out, const int factor) {
  uint product[MANY_LIMBS];
  EACH(i, MANY_LIMBS) product[i] = i == 0 ? factor : 0;
  for (uint index = 0; index < count; ++index) {
    const uint modulus = index == left_out ? 1 : job->moduli[index];
    int carry = 0;
    EACH(i, MANY_LIMBS) {
      const uint limb = product[i] * modulus + carry;
      carry = i + 1 < limbs ? (int)limb + (1 << LIMB_BITS - 1) >> LIMB_BITS : 0;
      product[i] = limb - carry * (1 << LIMB_BITS);
    }
  }
  const int divisor = left_out < count ? job->moduli[left_out] : 1;
  row[0] = ((2 * factor + 2 * divisor) * (1 << LIMB_BITS) + divisor) / (2 * divisor) - (1 << LIMB_BITS);
  EACH(i, MANY_LIMBS) row[1 + i] = product[i];
}

INLINE void write_tables(__global guard* gate, const guard_job* job, const uint count, const uint limbs, const uint index) {
  const int modulus = job->moduli[index];
  const int root = IS_COMPLEX ? solution_of(true, 0, modulus) : 0;
  const int digit = balanced(1 << 16, modulus);
  const int square = balanced(digit * digit, modulus);
  gate->reducers[index][0] = (float4)(modulus, ((1u << 31) + modulus / 2) / modulus * 0x1p-31f, 0x1.8p23f, root);
  gate->reducers[index][1] = (float4)(digit, square, balanced(square * digit, modulus), balanced(square * square, modulus));
  // The sum of a complex number's two planes is twice its real part, and their difference twice the root times the other.
  int others = PARTS;
  for (uint other = 0; other < count; ++other) others = other == index ? others : others * job->moduli[other] % modulus;
  const int inverse = solution_of(false, others, modulus);
  EACH(part, PARTS) {
    write_weights((__global int*)gate->weights[index][part], job, count, limbs, index, part == 0 ? inverse : balanced(-inverse * root, modulus));
  }
}

KERNEL(GROUP_SIZE) choose_moduli(const guard_job job, __global int* scratch, __global guard* gate) {
  const int needed_a = bits_needed(gate, 0, job.k);
  const int needed_b = bits_needed(gate, 1, job.k);
  // A sum is at most the product of two norms, and must be under half the moduli's. The margin covers all rounding here.
  uint count = 0;
  float product_bits = 0;
  int spare = -1;
  while (spare < 0 && count < job.most) {
    product_bits += log2((float)job.moduli[count++]);
    spare = (int)(16 * (product_bits - 1.03f)) - needed_a - needed_b;
  }
  const bool may_overflow = gate->worst[0][NORM] + gate->worst[1][NORM] >= 16 * 3 * EXPONENT_BIAS;
  if (spare < 0 || may_overflow || max(needed_a, needed_b) > 16 * MOST_BITS) count = 0;
  const bool has_many_limbs = product_bits > LIMB_BITS * (FEW_LIMBS - 1) + 31.9f;
  const uint limbs = has_many_limbs ? MANY_LIMBS : FEW_LIMBS;

  const uint id = get_local_id(0);
  for (uint index = id; index < count; index += GROUP_SIZE) write_tables(gate, &job, count, limbs, index);
  // A plane that is not needed has a modulus of 0, for which the main loop does nothing.
  for (uint plane = id; plane < job.items_at_once * job.most * PARTS; plane += GROUP_SIZE) {
    const uint index = plane / PARTS % job.most;
    scratch[job.plane_moduli + plane] = index < count ? job.moduli[index] : 0;
  }
  if (id == GROUP_SIZE - 1) {
    write_weights((__global int*)gate->weights[MOST_MODULI][0], &job, count, limbs, count, 1);
    gate->count = count;
    gate->has_many_limbs = has_many_limbs;
    gate->bits[0] = min(needed_a + spare / 2, 16 * MOST_BITS);
    gate->bits[1] = min(needed_b + spare / 2, 16 * MOST_BITS);
  }
}
)"sv;

inline constexpr fragment residue_verdict_code[]{guard_prelude, residue_verdict};
inline constexpr kernel<residue_key> choose_moduli_kernel{"choose_moduli", residue_verdict_code};

}  // namespace gblas::detail::kernels
