#pragma once

#include <iterator>

#include "gblas/tuning/gemm_parameters.hpp"

namespace gblas::detail {

/// Remembers recent plans, because choosing one takes about as long as launching it.
class plan_cache {
 public:
  template <class Planner>
  const gemm_plan& get(const gemm_problem& problem, const Planner& planner) {
    slot& known = slots_[problem.hash() % std::size(slots_)];
    if (known.plan.loop == nullptr || known.problem != problem) known = {problem, planner()};
    return known.plan;
  }

  void clear() {
    for (slot& known : slots_) known.plan.loop = nullptr;
  }

 private:
  struct slot {
    gemm_problem problem;
    gemm_plan plan;
  };

  slot slots_[127];
};

}  // namespace gblas::detail
