#pragma once

// The kernels of the usual products of a format of 8 bits or fewer: int8 into int32, fp8 with a scale for the
// factor or for each line into 16 bits, and quantised weights times few half columns into half.

#include <vector>

#include "gblas/drivers/gemm/kernel_set.hpp"
#include "gblas/drivers/gemm/mixed_product.hpp"

namespace gblas::detail {

class narrow_kernel_list {
 public:
  narrow_kernel_list(queue_state& q, std::vector<kernel_variant>& set) : q_(q), set_(set) {}

  /// `group` is that of quantised weights.
  void add_all(element_format format, int group) {
    gemm_problem problem = in_format(format, {});
    if (is_quantized(format) && group < step_depth)
      problem.a.scaling = group == least_group ? scaling::by_32_steps : scaling::by_64_steps;
    if (!is_fp8(format)) return add_in_each_layout(problem);
    problem.a.scaling = problem.b.scaling = scaling::by_lines;
    for (const element_format output : {element_format::f16, element_format::bf16}) {
      problem.output = output;
      add_in_each_layout(problem);
    }
  }

 private:
  void add_in_each_layout(gemm_problem problem) {
    const auto lay_out = [](factor_layout& factor, int bits) {
      factor.is_k_major = (bits & 1) == 0;
      factor.alignment = (bits & 2) == 0 ? 16 : facts_of(factor.format).bytes;
    };
    for (int layouts = 0; layouts < (is_quantized(problem.a.format) ? 4 : 16); ++layouts) {
      lay_out(problem.a, layouts / 4);
      lay_out(problem.b, layouts % 4);
      for (const finishing kind : {finishing::simple, finishing::general, finishing::fused}) {
        if (kind == finishing::fused && problem.output == element_format::s32) continue;
        problem.finishing = kind;
        add_thin(problem);
        if (!is_quantized(problem.a.format)) add_wide(problem);
      }
    }
  }

  /// These sizes lie on both sides of each at which a thin product's tile or loop changes.
  void add_thin(gemm_problem problem) {
    for (const int64_t panels_per_unit : {1, 2, 3, 6, 8, 12, 32}) {
      for (const int64_t depth : {127, 128, (1 << 16) - 1, 1 << 16}) {
        for (int64_t inputs = 1; inputs <= (is_quantized(problem.a.format) ? 128 : 2); inputs *= 2) {
          problem.m = panels_per_unit * rows_in_panel * q_.facts.compute_units;
          problem.n = inputs;
          problem.k = depth;
          add_thin_plans(problem);
          gemm_problem turned = problem;
          std::swap(turned.m, turned.n);
          std::swap(turned.a, turned.b);
          add_thin_plans(turned);
        }
      }
    }
  }

  void add_thin_plans(const gemm_problem& problem) {
    const device_facts device = with_group_limit(q_, problem.input(), q_.facts);
    if (!is_thin(problem, device, q_.forced)) return;
    for (const gemm_wish& wish : wishes_for(problem, true))
      add_plan(problem, plan_gemm(problem, device, wish), device);
  }

  void add_wide(gemm_problem problem) {
    problem.k = 4096;
    for (int shape = 0; shape < 4; ++shape) {
      problem.m = (shape & 1) != 0 ? 4096 : 64;
      problem.n = (shape & 2) != 0 ? 4096 : 64;
      add_candidates(problem);
      if (problem.output == element_format::s32 || has_vendors_loop(problem, q_.facts, q_.forced)) continue;
      const std::optional<element_format> common = format_of_matrix_units(q_, problem);
      if (!common) continue;
      add_once(set_, kernels::expand_kernel.with({problem.a.format, *common, step_depth,
                                                  narrow_copy_group_size(q_, problem.a.format)}));
      gemm_problem expanded = problem;
      for (factor_layout* factor : {&expanded.a, &expanded.b}) {
        factor->format = *common;
        // A copy's lines start on 16 bytes, but one that runs across k may still end inside a run.
        factor->alignment = factor->is_k_major || factor->alignment == 16 ? 16 : 2;
      }
      add_candidates(expanded);
    }
  }

  void add_candidates(const gemm_problem& problem) {
    const device_facts device = with_group_limit(q_, problem.input(), q_.facts);
    for (const gemm_wish& wish : wishes_for(problem, false))
      for_each_candidate(problem, device, wish,
                         [&](const gemm_plan& plan) { add_plan(problem, plan, device); });
  }

  /// The queue's own, and that of each entry that the product could take.
  [[nodiscard]] std::vector<gemm_wish> wishes_for(const gemm_problem& problem, bool wants_thin) const {
    std::vector<gemm_wish> wishes{q_.forced};
    for (const tuning_entry& entry : q_.tuning) {
      if (entry.family == kernel_family::gemm && entry.format == problem.input() &&
          entry.values.loop().is_thin() == wants_thin)
        wishes.push_back(wish_of(entry.values));
    }
    return wishes;
  }

  void add_plan(const gemm_problem& problem, const gemm_plan& plan, const device_facts& device) {
    gemm_problem as_found = after_packing(problem, plan);
    add_once(set_, plan.loop->variant(key_of(as_found), as_found, plan, device));
    add_once(set_, recombiner_for(q_, key_of(as_found), problem.input()));
    for (const bool is_a : {true, false}) {
      if (!(is_a ? plan.packs_a : plan.packs_b)) continue;
      const element_format from = (is_a ? problem.a : problem.b).format,
                           to = (is_a ? as_found.a : as_found.b).format;
      if (plan.loop->reorders_pairs) add_once(set_, reorderer_for(q_, problem.input()));
      if (facts_of(to).bytes == 2) add_once(set_, packer_for(q_, problem.input()));
      if (is_byte(to)) add_once(set_, turner_for(q_, problem.input()));
      for_each_shapes(q_, kernel_family::copy, from, [&](const streaming_parameters& tuned) {
        add_once(set_, kernels::copy2d_kernel.with(copy_key(from, to, tuned, q_.facts)));
      });
    }
  }

  queue_state& q_;
  std::vector<kernel_variant>& set_;
};

}  // namespace gblas::detail
