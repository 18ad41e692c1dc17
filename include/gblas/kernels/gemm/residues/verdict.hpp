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

INLINE bool has_uneven_norms(__global const guard* gate, const int side) {
  return gate->worst[side][NORM] + gate->worst[side][SMALLNESS] > NO_EXPONENT + 16 * 4;
}

// The bits that keep the mean error under 1.3 times the plain kernel's. An element's rounding has a variance of at most
// 4^-bits / 3, and an addition's of 0.045 epsilon^2 times its result's square. The harmonic mean heeds what cancels most.
INLINE uint bits_for_mean(__global const guard* gate, const long chain) {
  // A factor of few bits, such as a permutation, may leave the terms themselves exact.
  const bool rounds_terms = min(gate->worst[0][EXACT_BITS], gate->worst[1][EXACT_BITS]) > 16 * 12;
  float reciprocals = 0;
  int count = 0;
  for (int probe = 0; probe < PROBES; probe += 4) {
    float4 mean = 0;
    EACH(i, 4) mean += gate->probed[probe + i] / 4;
    // Partial sums count for no more than a random walk's, as those alone shrink so with the chain.
    const float rounded = (rounds_terms ? mean.x / 2 : 0) + min(mean.y, mean.x / 2 * mean.z) * chain;
    if (rounded > 0x1p-100f) {
      reciprocals += 1 / rounded;
      ++count;
    }
  }
  if (count == 0) return NO_EXPONENT;
  // A few large sums may carry all of the error, and so need room for their luck.
  const int luck = has_uneven_norms(gate, 0) && has_uneven_norms(gate, 1) ? 4 : 0;
  return in_sixteenths(FRACTION_BITS + luck + log2(2 / (3 * 0.045f * 1.3f * 1.3f) * reciprocals / count) / 2);
}

INLINE uint bits_needed(__global const guard* gate, const int side, const long k, const uint for_mean) {
  // With fewer, rounding could add to a norm.
  const uint least = in_sixteenths(9 + log2((float)k) / 2);
  const uint for_bound = min(gate->worst[side][OWN_BITS], bits_for_overlap(gate, k));
  return min(gate->worst[side][EXACT_BITS], max(max(for_bound, for_mean), least));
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

// Writes `factor` times all moduli but one into every other cell, after its quotient by all of them.
INLINE void write_weights(__global short* row, const guard_job* job, const uint count, const uint left_out, const int factor) {
  int product[MANY_LIMBS];
  EACH(i, MANY_LIMBS) product[i] = i == 0 ? factor : 0;
  for (uint index = 0; index < count; ++index) {
    const int modulus = index == left_out ? 1 : job->moduli[index];
    int carry = 0;
    EACH(i, MANY_LIMBS) {
      const int limb = product[i] * modulus + carry;
      carry = limb + 0x8000 >> 16;
      product[i] = limb - carry * 0x10000;
    }
  }
  const int divisor = left_out < count ? job->moduli[left_out] : 1;
  row[0] = ((2 * factor + 2 * divisor) * 0x10000 + divisor) / (2 * divisor) - 0x10000;
  EACH(i, MANY_LIMBS) row[2 + 2 * i] = product[i];
}

// The residues of `weight` times each byte's place in the splitter's words.
INLINE uint3 place_weights(uint weight, const uint modulus) {
  uint words[3] = {0, 0, 0};
  EACH(place, 10) {
    if (place < 8) words[place / 4] |= weight << 8 * (place % 4);
    if (place >= HIGH_SHIFT / 8 && place < HIGH_SHIFT / 8 + 4) words[2] |= weight << 8 * (place - HIGH_SHIFT / 8);
    weight = weight * 256 % modulus;
  }
  return (uint3)(words[0], words[1], words[2]);
}

// Those of one plane for one part of the sums.
INLINE void write_tables(__global guard* gate, const guard_job* job, const uint count, const uint plane, const uint part) {
  const uint index = plane / PARTS;
  const int modulus = job->moduli[index];
  const int root = IS_COMPLEX ? solution_of(true, 0, modulus) : 0;
  if (plane % PARTS + part == 0) {
    gate->reducers[index][0] = (uint4)(place_weights(1, modulus), modulus);
    gate->reducers[index][1] = (uint4)(place_weights((root + modulus) % modulus, modulus), 0xFFFFFFFF / modulus + 1);
  }
  // The sum of a complex number's two planes is twice its real part, and their difference twice the root times the other.
  int others = PARTS;
  for (uint other = 0; other < count; ++other) others = other == index ? others : others * job->moduli[other] % modulus;
  const int factor = solution_of(false, others, modulus) * (part == 0 ? 1 : plane % 2 == 0 ? -root : root);
  write_weights((__global short*)gate->weights[plane / 2][part] + plane % 2, job, count, index, balanced(factor, modulus));
}

KERNEL(GROUP_SIZE) choose_moduli(const guard_job job, __global int* scratch, __global guard* gate) {
  const uint for_mean = bits_for_mean(gate, min(job.chain, job.k));
  const int needed_a = bits_needed(gate, 0, job.k, for_mean);
  const int needed_b = bits_needed(gate, 1, job.k, for_mean);
  // A sum is at most the product of two norms. It must be under half the moduli's product, less the quotient's error, and
  // less a margin for the rounding of norms and logarithms.
  uint count = 0;
  float product_bits = 0;
  float reach = 0.5f;
  int spare = -1;
  while (spare < 0 && count < job.most) {
    const float modulus = job.moduli[count++];
    product_bits += log2(modulus);
    reach -= PARTS * modulus * 0x1p-17f;
    spare = (int)(16 * (product_bits + log2(reach) - 0.02f)) - needed_a - needed_b;
  }
  const bool may_overflow = gate->worst[0][NORM] + gate->worst[1][NORM] >= 16 * 3 * EXPONENT_BIAS;
  if (spare < 0 || may_overflow || max(needed_a, needed_b) > 16 * MOST_BITS) count = 0;

  const uint id = get_local_id(0);
  for (uint task = id; task < count * PARTS * PARTS; task += GROUP_SIZE) write_tables(gate, &job, count, task / PARTS, task % PARTS);
  // A plane that is not needed has a modulus of 0, for which the main loop does nothing.
  for (uint plane = id; plane < job.items_at_once * job.most * PARTS; plane += GROUP_SIZE) {
    const uint index = plane / PARTS % job.most;
    scratch[job.plane_moduli + plane] = index < count ? job.moduli[index] : 0;
  }
  if (id == GROUP_SIZE - 1) {
    write_weights((__global short*)gate->weights[MOST_MODULI][0], &job, count, count, 1);
    gate->count = count;
    gate->has_many_limbs = product_bits > 16 * FEW_LIMBS - 0.1f;
    gate->bits[0] = min(needed_a + spare / 2, 16 * MOST_BITS);
    gate->bits[1] = min(needed_b + spare / 2, 16 * MOST_BITS);
  }
}
)"sv;

inline constexpr fragment residue_verdict_code[]{guard_prelude, residue_verdict};
inline constexpr kernel<residue_key> choose_moduli_kernel{"choose_moduli", residue_verdict_code};

}  // namespace gblas::detail::kernels
