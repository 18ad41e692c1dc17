#pragma once

// Every kernel that gemm's planner can choose. Sizes only pick among these, so one large problem stands for
// all that share its layouts and options.

#include <vector>

#include "gblas/drivers/gemm/gemm.hpp"

namespace gblas::detail {

/// Calls `visit` with a problem for each choice of layouts and options that a call in this format has.
template <class Visit>
void for_each_kind_of_product(element_format format, Visit&& visit) {
  const auto in_each_layout = [&](gemm_problem problem) {
    const int bytes = facts_of(format).bytes;
    for (int layouts = 0; layouts < 16; ++layouts) {
      problem.a = {
          .is_k_major = (layouts & 1) != 0, .alignment = (layouts & 2) != 0 ? 16 : bytes, .format = format};
      problem.b = {
          .is_k_major = (layouts & 4) != 0, .alignment = (layouts & 8) != 0 ? 16 : bytes, .format = format};
      // A convolution leaves only its filters' alignment open.
      if (problem.form == output_form::images && (layouts & 7) != 7) continue;
      // The tiled loop packs a factor only if the other is wide.
      for (int shape = 0; shape < 4; ++shape) {
        problem.m = (shape & 1) != 0 ? 4096 : 64;
        problem.n = (shape & 2) != 0 ? 4096 : 64;
        visit(problem);
      }
    }
  };
  for (const finishing kind : {finishing::simple, finishing::general, finishing::fused}) {
    gemm_problem problem{
        .m = 4096, .n = 4096, .k = 4096, .output = format, .form = output_form::images, .finishing = kind};
    in_each_layout(problem);
    for (const element_format output : {format, sum_format_of(format)}) {
      problem.output = output;
      for (const math mode : {math::standard, math::split, math::tf32}) {
        problem.math = mode;
        problem.form = output_form::whole;
        if (mode == math::standard || format == element_format::f32) in_each_layout(problem);
      }
      problem.math = math::standard;
      problem.form = output_form::lower;
      if (kind == finishing::general) in_each_layout(problem);
    }
  }
}

/// Calls `visit` with a plan for each tile that plan_gemm() weighs while scratch is ample.
template <class Visit>
void for_each_candidate(const gemm_problem& problem, const device_facts& device, const gemm_wish& wish,
                        Visit&& visit) {
  if (uses_cpu_loop(device, wish)) {
    if (problem.form != output_form::images) visit(plan_gemm_cpu(problem, device, wish));
    return;
  }
  if (wish.has_tile() && offers(*wish.loop, problem, device)) {
    const gemm_plan tuned = wish.loop->plan_for(wish.tile, problem, wish);
    if (suits(tuned, problem, device, true)) return visit(tuned);
  }
  for (int number = last_open_loop(wish); number >= 0; --number) {
    const main_loop& loop = *main_loops[number];
    if (loop.is_for_cpus || loop.is_thin() || !offers(loop, problem, device)) continue;
    bool has_any = false;
    const auto visit_tile = [&](const gemm_plan& plan, const tile_cost& /*cost*/) {
      has_any = true;
      visit(plan);
    };
    for_each_main_tile(loop, problem, device, wish, visit_tile);
    if (!has_any) for_each_tile(loop, loop.spare_tiles, problem, device, wish, visit_tile);
  }
}

inline void add_once(std::vector<kernel_variant>& set, const kernel_variant& variant) {
  if (std::find(set.begin(), set.end(), variant) == set.end()) set.push_back(variant);
}

/// The product of a large block's planes.
inline constexpr gemm_problem typical_planes{.m = 4096,
                                             .n = 4096,
                                             .k = 4096,
                                             .batch = 8,
                                             .a = {.is_k_major = true, .format = element_format::i8},
                                             .b = {.is_k_major = true, .format = element_format::i8},
                                             .output = element_format::residue};

inline void add_residue_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  for (const finishing kind : {finishing::general, finishing::fused}) {
    const residue_kernels steps{q, in_format(format, {.finishing = kind})};
    for (const kernel_variant& step : {steps.scan, steps.probe, steps.verdict, steps.split, steps.rebuild})
      add_once(set, step);
  }
  const device_facts device = with_group_limit(q, element_format::i8, q.facts);
  for_each_candidate(typical_planes, device, {.loop = q.forced.loop}, [&](const gemm_plan& plan) {
    add_once(set, plan.loop->variant(for_any_output(key_of(typical_planes)), typical_planes, plan, device));
  });
}

inline void add_gemm_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  const device_facts device = with_group_limit(q, format, q.facts);
  const auto add_candidates = [&](const gemm_problem& problem, const gemm_wish& wish) {
    for_each_candidate(problem, device, wish, [&](const gemm_plan& plan) {
      gemm_problem as_found = after_packing(problem, plan);
      // A gate or several launches make a simple product a general one.
      for (const finishing least : {finishing::simple, finishing::general}) {
        as_found.finishing = std::max(problem.finishing, least);
        add_once(set, plan.loop->variant(key_of(as_found), as_found, plan, device));
      }
      add_once(set, recombiner_for(q, key_of(as_found), format));
      const splitting& way = splitting_for(plan.math);
      if (way.splitter != nullptr) add_once(set, splitter_for(way, problem.a));
      if (plan.packs_a && facts_of(format).is_narrow()) add_once(set, packer_for(q, format));
    });
  };
  if (may_take_residues(format, q.facts)) add_residue_kernels(q, format, set);
  for_each_kind_of_product(format, [&](const gemm_problem& problem) {
    add_candidates(problem, q.forced);
    if (!is_tunable(problem, device)) return;
    for (const tuning_entry& entry : q.tuning) {
      if (entry.family == kernel_family::gemm && entry.format == format)
        add_candidates(problem, wish_of(entry.values));
    }
  });
}

}  // namespace gblas::detail
