#pragma once

// The closed set of kernels that the planners choose from.

#include <vector>

#include "gblas/drivers/copy/kernel_set.hpp"
#include "gblas/drivers/direct/kernel_set.hpp"
#include "gblas/drivers/gemm/kernel_set.hpp"
#include "gblas/drivers/gemm/self_check.hpp"
#include "gblas/drivers/map/kernel_set.hpp"
#include "gblas/drivers/matvec/kernel_set.hpp"
#include "gblas/drivers/reduce/kernel_set.hpp"
#include "gblas/drivers/solve/kernel_set.hpp"
#include "gblas/drivers/sparse/kernel_set.hpp"
#include "gblas/drivers/update/kernel_set.hpp"
#include "gblas/drivers/window/kernel_set.hpp"
#include "gblas/tuner/narrow_kernel_set.hpp"

namespace gblas::detail {

/// A bit for each family. An empty list means all.
inline unsigned family_bits(std::string_view caller, const std::vector<kernel_family>& families) {
  unsigned bits = 0;
  for (const kernel_family family : families) {
    if (family < kernel_family::gemm || family > kernel_family::sparse)
      fail(caller, ": there is no kernel_family number ", static_cast<int>(family));
    bits |= 1U << static_cast<int>(family);
  }
  return bits != 0 ? bits : ~0U;
}

constexpr bool has_family(unsigned bits, kernel_family family) {
  return (bits >> static_cast<int>(family) & 1) != 0;
}

/// Throws if the families that were asked for have no closed set for the format.
inline void require_kernel_set(std::string_view caller, element_format format, unsigned families) {
  if (is_for_products(format) && !has_family(families, kernel_family::gemm))
    fail(caller, ": only the gemm family has a set of kernels for ", facts_of(format).name);
}

/// Appends those of the families' kernels that `set` lacks. `group` is that of quantised weights.
inline void add_kernels(queue_state& q, element_format format, unsigned families,
                        std::vector<kernel_variant>& set, int group = quantization{}.group) {
  if (is_for_products(format)) {
    if (has_family(families, kernel_family::gemm)) narrow_kernel_list{q, set}.add_all(format, group);
    return;
  }
  using lister = void (*)(queue_state&, element_format, std::vector<kernel_variant>&);
  constexpr lister listers[]{add_gemm_kernels,   add_map_kernels,    add_reduce_kernels,
                             add_matvec_kernels, add_update_kernels, add_copy_kernels,
                             add_solve_kernels,  add_window_kernels, add_sparse_kernels};
  static_assert(std::size(listers) == family_names.size());
  std::vector<kernel_variant> listed;
  for (std::size_t family = 0; family < std::size(listers); ++family) {
    if ((families >> family & 1) != 0) listers[family](q, format, listed);
  }
  // Small products with a symmetric factor or a triangular result take these in the place of gemm's.
  if (has_family(families, kernel_family::gemm)) add_direct_kernels(q, format, listed);
  for (const kernel_variant& variant : listed) add_once(set, variant);
}

/// Runs the self-checks that the format's first products would, and so builds their kernels. A failure is
/// left for the product that meets it.
inline void run_self_checks(queue_state& q, element_format format) {
  // Matrix units without fp8 take a copy in half.
  if (is_fp8(format) && !has_vendors_loop(in_format(format, {.m = 512, .n = 512, .k = 512}), q.facts, {}))
    run_self_checks(q, element_format::f16);
  if (may_take_residues(format, q.facts)) run_self_checks(q, element_format::residue);
  for (const main_loop* loop : main_loops) {
    for (int mode = 0; loop->is_vendors && mode <= static_cast<int>(math::tf32); ++mode) {
      const gemm_problem problem =
          in_format(format, {.m = 512, .n = 512, .k = 512, .math = static_cast<math>(mode)});
      if ((problem.math != math::standard && format != element_format::f32) ||
          !offers(*loop, problem, q.facts))
        continue;
      try {
        const gemm_plan plan = plan_gemm(problem, q.facts, {.loop = loop});
        if (plan.loop == loop) require_self_check(q, plan, format);
      } catch (const error& failure) {
        if (q.logs) log_line("the ", loop->name, " loop: ", failure.what());
      }
    }
  }
}

}  // namespace gblas::detail
