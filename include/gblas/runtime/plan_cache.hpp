#pragma once

#include <iterator>

#include "gblas/tuning/gemm_parameters.hpp"

namespace gblas::detail {

/// Remembers recent plans, because choosing one takes longer than launching it. A set has several slots, so
/// that problems which a program takes in turns do not drive each other out.
class plan_cache {
 public:
  template <class Planner>
  const gemm_plan& get(const gemm_problem& problem, const Planner& planner) {
    slot_set& set = sets_[problem.hash() % std::size(sets_)];
    for (const slot& known : set.slots) {
      if (known.plan.loop != nullptr && known.problem == problem) return known.plan;
    }
    slot& oldest = set.slots[set.misses++ % std::size(set.slots)];
    oldest = {problem, planner()};
    return oldest.plan;
  }

  void clear() {
    for (slot_set& set : sets_) {
      for (slot& known : set.slots) known.plan.loop = nullptr;
    }
  }

 private:
  struct slot {
    gemm_problem problem;
    gemm_plan plan;
  };

  struct slot_set {
    slot slots[8];
    unsigned misses = 0;
  };

  slot_set sets_[31];
};

}  // namespace gblas::detail
