#pragma once

#include "gblas/drivers/matvec/launch.hpp"
#include "gblas/kernels/solve/chained.hpp"
#include "gblas/kernels/solve/solve_vector.hpp"

namespace gblas::detail {

inline constexpr int largest_solve_block = 64;
/// One work-item adds the partial sums of each unknown, so they must be few.
inline constexpr int64_t most_solve_slots = 16;
/// Two counts, and two mailboxes that each take twice the bytes of a block of complex doubles.
inline constexpr int chain_bytes = 8 + 2 * 2 * 16 * largest_solve_block;

/// A kernel that solves, and the unknowns that its groups hold in local memory, with their triangle.
struct vector_solver {
  vector_solver(element_format format, const streaming_parameters& tuned, const device_facts& device,
                bool is_chained)
      // A work-item holds its share of two blocks in registers.
      : block(std::min(tuned.solve_group_size < 256 ? largest_solve_block / 2 : largest_solve_block,
                       tuned.solve_group_size)) {
    const format_facts& element = facts_of(format);
    const auto cells = [&] {
      return int64_t{block} * ((is_chained ? block / 2 : block) + 4) + tuned.solve_group_size;
    };
    while (block > 1 && cells() * element.sum_bytes > local_room(device)) block /= 2;
    group_size = std::min(tuned.solve_group_size, block * block);
    const int step = std::min(element.is_complex ? 4 : tuned.solve_step, block);
    variant = is_chained ? kernels::solve_chained_kernel.with({format, group_size}, {block})
                         : kernels::solve_vector_kernel.with({format, group_size}, {block, step});
  }

  int block;
  int group_size = 0;
  kernel_variant variant;
};

/// Whether the device's groups may wait for each other.
inline bool can_chain(queue_state& q, const kernel_variant& variant) {
  if (!orders_groups(q.facts)) return false;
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

/// A launch for each panel, and a product before it. It suits a CPU, and needs little scratch.
inline void solve_between_products(queue_state& q, const stored_band& a, memory x, solve_job job,
                                   int64_t panel, queue_kernel& solver, int group_size) {
  panel = std::min(panel, power_below(q.scratch.room() / most_solve_slots / facts_of(a.format).sum_bytes));
  for (; job.first < job.size; job.first_term = job.first = job.end) {
    job.end = std::min(job.size, job.first + panel);
    memory partials{};
    if (job.first > 0)
      with_portable_fallback(q, kernel_family::matvec, a.format,
                             [&] { partials = sum_solved_part(q, a, x, job); });
    q.stream.submit(launch_command{&solver, 1, group_size, {job, a.data, x, partials}});
    ++q.writes;
  }
}

inline void launch_solve_vector(queue_state& q, const checked_structured& triangle, const checked_vector& x) {
  if (x.empty()) return;
  const element_format format = x.format;
  argument_lists lists;
  const stored_band a{triangle, lists};
  const int64_t n = x.size();
  const streaming_parameters tuned = q.shapes(kernel_family::solve, format, n);
  solve_job job{.a = a.cells,
                .x = lists.place(x),
                .size = n,
                .end = n,
                .reach = a.diagonals() - 1,
                .is_transposed = as_int(a.is_transposed),
                .is_backward = as_int(triangle.shape.triangle == uplo::upper),
                .is_unit = as_int(triangle.shape.diagonal == diag::unit)};
  // conj(A) x = b is A conj(x) = conj(b).
  job.x.is_conjugated ^= as_int(triangle.shape.whole.conjugated);
  if (const vector_solver chained{format, tuned, q.facts, true}; can_chain(q, chained.variant)) {
    if (q.logs) log_line("solve ", facts_of(format).name, " ", n, ": blocks of ", chained.block, ", chained");
    const int64_t groups = ceil_div_power(n, chained.block);
    return q.stream.launch(chained.variant, groups, chained.group_size, job, a.data, x.data,
                           groups > 1 ? q.chain.get(q.stream, chain_bytes) : memory{});
  }

  const auto [block, group_size, variant] = vector_solver{format, tuned, q.facts, false};
  if (q.logs) log_line("solve ", facts_of(format).name, " ", n, ": blocks of ", block);
  queue_kernel& solver = q.stream.prepare(variant);
  // One group keeps up with a narrow band or a small matrix. Its launches stay short, for displays'
  // watchdogs.
  const bool is_narrow = job.reach <= std::max(tuned.solve_panel, 2 * block) || n <= 4 * int64_t{block};
  const int64_t panel = (is_narrow ? 128 : 1) * int64_t{tuned.solve_panel};
  const int64_t ring = power_above(std::min(n, job.reach + block));
  const int64_t ring_bytes = ring * facts_of(format).sum_bytes;
  if (!is_narrow && (tuned.is_serial != 0 || ring_bytes > q.scratch.room()))
    return solve_between_products(q, a, x.data, job, panel, solver, group_size);

  const memory carried = is_narrow ? memory{} : q.scratch.reserve(ring_bytes);
  job.ring_mask = ring - 1;
  for (; job.first < n; job.first_term = std::exchange(job.first, job.end)) {
    job.end = std::min(n, job.first + panel);
    const int64_t rows_below = job.first > 0 ? std::min(n, job.first + job.reach) - job.end : 0;
    const int64_t helpers = ceil_div(std::max<int64_t>(rows_below, 0), block);
    q.stream.submit(launch_command{&solver, 1 + helpers, group_size, {job, a.data, x.data, carried}});
    ++q.writes;
    job.carried_end = job.end + helpers * block;
  }
}

/// x = inverse(A) * x for a triangular A.
inline void solve_vector(queue_state& q, const checked_structured& triangle, const checked_vector& x) {
  with_fallback(q, kernel_family::solve, x.format, [&] { launch_solve_vector(q, triangle, x); });
}

}  // namespace gblas::detail
