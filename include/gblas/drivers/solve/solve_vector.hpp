#pragma once

#include "gblas/drivers/matvec/launch.hpp"
#include "gblas/kernels/solve/solve_vector.hpp"

namespace gblas::detail {

inline constexpr int largest_solve_block = 64;
/// One work-item adds the partial sums of each unknown, so they must be few.
inline constexpr int64_t most_solve_slots = 16;
/// Two counts, and a mailbox that takes twice the bytes of a block of complex doubles.
inline constexpr int chain_bytes = 8 + 2 * 16 * largest_solve_block;

/// The unknowns that a group holds in local memory, with their triangle.
inline int solve_block(element_format format, int group_size, int64_t local_bytes) {
  int block = std::min(largest_solve_block, group_size);
  while (block > 1 && (int64_t{block} * (block + 4) + group_size) * facts_of(format).sum_bytes > local_bytes)
    block /= 2;
  return block;
}

inline kernel_variant solve_vector_variant(element_format format, outline shape, int block,
                                           const streaming_parameters& tuned, bool is_chained) {
  return kernels::solve_vector_kernel.with(
      {.input_format = format,
       .outline = shape == outline::packed ? shape : outline::clipped,
       .width = 1,
       .group_size = std::min(tuned.solve_group_size, block * block)},
      {.block = block,
       .step = std::min(facts_of(format).is_complex ? 4 : tuned.solve_step, block),
       .is_chained = is_chained});
}

/// Whether the device's groups may wait for each other. PTX defines the memory order that this needs from
/// compute capability 7.0 on.
inline bool can_chain(queue_state& q, const kernel_variant& variant) {
  if (!q.facts.allows_chaining || q.facts.compute_capability < 70) return false;
  try {
    q.stream.prepare(variant);
  } catch (const build_error& failure) {
    if (q.logs) log_line("giving up chained solves: ", failure.what());
    q.facts.allows_chaining = false;
  }
  return q.facts.allows_chaining;
}

/// Leaves what the unknowns before the job's first contribute to its own in partial sums.
inline memory sum_solved_part(queue_state& q, const stored_band& a, memory x, solve_job& job) {
  const element_format format = a.format;
  const int64_t nearest = std::max<int64_t>(job.first - job.reach, 0);
  const bool is_backward = job.is_backward != 0;
  argument_lists lists;
  matvec_launcher run{.q = q,
                      .a = a,
                      .job = {.a = a.cells,
                              .x = job.x,
                              .alpha = lists.place(coefficient_operand{.value = 1}, facts_of(format)),
                              .first_output = is_backward ? job.size - job.end : job.first,
                              .outputs = job.end - job.first,
                              .first_term = is_backward ? job.size - job.first : nearest,
                              .end_term = is_backward ? job.size - nearest : job.first},
                      .x = x};
  matvec_plan plan = run.plan(a.is_transposed);
  const int64_t merged = ceil_div(plan.splits, most_solve_slots);
  plan.span *= merged;
  plan.splits = ceil_div(plan.splits, merged);
  run.job.slots = job.slots = as_int(plan.splits);
  run.partials = q.scratch.reserve(plan.splits * run.job.outputs * facts_of(format).sum_bytes);
  run.sum(a.is_transposed, plan);
  return run.partials;
}

inline void launch_solve_vector(queue_state& q, const checked_structured& triangle, const checked_vector& x) {
  if (x.empty()) return;
  const element_format format = x.format;
  argument_lists lists;
  const stored_band a{triangle, lists};
  const int64_t n = x.size();
  const streaming_parameters tuned = q.shapes(kernel_family::solve, format, n);
  solve_job job{a.cells,
                lists.place(x),
                n,
                0,
                n,
                a.diagonals() - 1,
                0,
                as_int(a.is_transposed),
                as_int(triangle.shape.triangle == uplo::upper),
                as_int(triangle.shape.diagonal == diag::unit)};
  // conj(A) x = b is A conj(x) = conj(b).
  job.x.is_conjugated ^= as_int(triangle.shape.whole.conjugated);
  const int block = solve_block(format, tuned.solve_group_size, local_room(q.facts));
  const int group_size = std::min(tuned.solve_group_size, block * block);
  const auto variant = [&](bool chains) {
    return solve_vector_variant(format, a.outline, block, tuned, chains);
  };

  const bool is_chained = n > block && can_chain(q, variant(true));
  if (q.logs)
    log_line("solve ", facts_of(format).name, " ", n, ": blocks of ", block, is_chained ? ", chained" : "");
  if (is_chained) {
    return q.stream.launch(variant(true), ceil_div(n, block), group_size, job, a.data, x.data, memory{},
                           q.chain.get(*q.device, chain_bytes));
  }
  // One group keeps up with a narrow band. Its launches stay short, for displays' watchdogs.
  const int64_t wanted = job.reach <= tuned.solve_panel ? 128 * tuned.solve_panel : tuned.solve_panel;
  const int64_t panel =
      std::min(wanted, power_below(q.scratch.room() / most_solve_slots / facts_of(format).sum_bytes));
  queue_kernel& unchained = q.stream.prepare(variant(false));
  for (job.first = 0; job.first < n; job.first = job.end) {
    job.end = std::min(n, job.first + panel);
    memory partials{};
    if (job.first > 0 && job.reach > 0)
      with_fallback(q, kernel_family::matvec, format, [&] { partials = sum_solved_part(q, a, x.data, job); });
    q.stream.submit(launch_command{&unchained, 1, group_size, {job, a.data, x.data, partials, memory{}}});
    ++q.writes;
  }
}

/// x = inverse(A) * x for a triangular A.
inline void solve_vector(queue_state& q, const checked_structured& triangle, const checked_vector& x) {
  with_fallback(q, kernel_family::solve, x.format, [&] { launch_solve_vector(q, triangle, x); });
}

}  // namespace gblas::detail
