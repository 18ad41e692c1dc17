#pragma once

// The moduli of a product by residues, and its places in scratch.

#include <span>

#include "gblas/tuning/gemm_geometry.hpp"

namespace gblas::detail {

/// The largest coprime numbers whose residues fit a byte.
inline constexpr int real_moduli[]{256, 255, 253, 251, 247, 241, 239, 233, 229, 227,
                                   223, 217, 211, 199, 197, 193, 191, 181, 179, 173};

/// The same among the odd ones of which -1 has a square root.
inline constexpr int complex_moduli[]{241, 233, 229, 221, 205, 197, 193, 181, 173, 157, 149,
                                      137, 113, 109, 101, 97,  89,  73,  61,  53,  37,  29};

/// As many as the splitter's integers can use.
inline std::span<const int> moduli_of(const format_facts& element) {
  if (element.is_complex) return std::span{complex_moduli}.first(element.needs_fp64 ? 22 : 13);
  return std::span{real_moduli}.first(element.needs_fp64 ? 20 : 12);
}

/// What the guard takes for random numbers.
inline int usual_moduli(const format_facts& element) {
  return (element.needs_fp64 ? 14 : 7) + as_int(element.is_complex);
}

inline int planes_of(const format_facts& element, int moduli) {
  return element.is_complex ? 2 * moduli : moduli;
}

/// Lines of residues start on this many bytes.
inline constexpr int64_t plane_alignment = 128;

/// Scratch holds the main loop's own, the norms, the planes' moduli, and then the planes of A, B and C.
struct residue_scratch {
  residue_scratch(const gemm_problem& problem, const residue_plan& plan)
      : norms(plan.loop_room),
        moduli(norms + round_up(4 * (problem.m + problem.n) * problem.batch, scratch_alignment)),
        line_bytes(round_up(plan.depth, plane_alignment)),
        column_bytes(round_up(plan.rows, plan.rows < plane_alignment ? 16 : plane_alignment)) {
    const int64_t planes = plan.items * planes_of(problem.element(), plan.most_moduli);
    a = moduli + round_up(4 * planes, scratch_alignment);
    b = a + planes * plan.rows * line_bytes;
    c = b + planes * plan.cols * line_bytes;
    end = c + planes * plan.cols * column_bytes;
  }

  int64_t norms;
  int64_t moduli;
  int64_t line_bytes;
  int64_t column_bytes;
  int64_t a = 0;
  int64_t b = 0;
  int64_t c = 0;
  int64_t end = 0;
};

}  // namespace gblas::detail
