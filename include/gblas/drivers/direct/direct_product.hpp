#pragma once

#include "gblas/drivers/direct/plan.hpp"
#include "gblas/drivers/gemm/cost.hpp"

namespace gblas::detail {

/// C = alpha * A * B + beta * C, in one of the kernel's forms. No operand is a batch.
struct direct_call {
  direct_form form;
  coefficient_operand alpha;
  checked_matrix a;
  checked_matrix b;
  coefficient_operand beta{};
  checked_matrix c;
  bool is_hermitian = false;
  bool is_unit = false;

  [[nodiscard]] direct_problem problem() const { return {form, c.shape.rows, c.shape.cols, a.shape.cols}; }
};

/// Tuning does not change it, because the tuner times none of its calls.
inline direct_machine direct_machine_of(queue_state& q, element_format format) {
  const int bytes = facts_of(format).sum_bytes;
  // A work-item holds 16 sums and 16 loads. With fewer registers than this, the compilers spill them.
  if (q.streaming.for_family(kernel_family::solve).is_serial != 0 ||
      defaults_of(q.facts).item_bytes < std::min(32 * bytes, 256))
    return {format};
  int teams = std::min({q.streaming.block_group_size, q.group_limit(kernel_family::solve, format), 256}) / 16;
  while (int64_t{teams} * 16 * (16 * bytes + 16) > local_room(q.facts)) teams /= 2;
  return {format, teams, standard_units(q.facts)};
}

inline kernel_variant direct_variant(element_format input, element_format output, int teams) {
  return kernels::direct_product_kernel.with({input, output, 4 + bits_below(teams)});
}

/// `block` is the side of a triangular A's diagonal blocks.
inline void launch_direct(queue_state& q, const direct_call& call, int teams, direct_tile tile,
                          int64_t block = longest_direct_side) {
  const auto by_rows = [](const matrix_shape& x) {
    const bool is_col_major = x.layout == layout::col_major;
    return direct_operand{x.offset, is_col_major ? 1 : +x.ld, is_col_major ? +x.ld : 1, as_int(x.conjugated)};
  };
  const format_facts& element = facts_of(call.a.format);
  argument_lists lists;
  const direct_job job{.a = by_rows(call.a.shape),
                       .b = by_rows(transpose(call.b.shape)),
                       .c = by_rows(call.c.shape),
                       .alpha = lists.place(call.alpha, element),
                       .beta = lists.place(call.beta, element),
                       .m = as_int(call.c.shape.rows),
                       .n = as_int(call.c.shape.cols),
                       .k = as_int(call.a.shape.cols),
                       .block = as_int(block),
                       .tile_m_bits = bits_below(tile.m),
                       .tile_n_bits = bits_below(tile.n),
                       .tiles_down = as_int(ceil_div_power(call.c.shape.rows, tile.m)),
                       .tiles_across = as_int(ceil_div_power(call.c.shape.cols, tile.n)),
                       .form = static_cast<i32>(call.form),
                       .is_hermitian = as_int(call.is_hermitian),
                       .is_unit = as_int(call.is_unit)};
  if (q.logs)
    log_line("direct ", element.name, " ", job.m, "x", job.n, "x", job.k, ": tiles of ", tile.m, "x", tile.n);
  q.stream.launch(direct_variant(call.a.format, call.c.format, teams), direct_groups(call.problem(), tile),
                  16 * teams, job, call.a.data, call.b.data, call.c.data, call.alpha.data, call.beta.data);
  ++q.writes;
}

/// Returns false, with nothing done, if gemm is the quicker way or this one would take `most_time`. A forced
/// main loop is never passed over.
inline bool try_direct(queue_state& q, const direct_call& call, double most_time = HUGE_VAL) {
  const direct_problem problem = call.problem();
  if (q.forced.insists() || call.c.empty() || problem.k == 0 || call.alpha.is_known_to_be(0) ||
      std::max({problem.m, problem.n, +call.a.shape.ld}) > longest_direct_side)
    return false;
  bool is_done = false;
  with_fallback(q, kernel_family::solve, call.a.format, [&] {
    const direct_machine machine = direct_machine_of(q, call.a.format);
    const direct_plan plan = plan_direct(machine, problem);
    is_done =
        plan.time < host_gemm_time || plan.time < std::min(most_time, least_time_by_gemm(machine, problem));
    if (is_done) launch_direct(q, call, machine.teams, plan.tile);
  });
  return is_done;
}

}  // namespace gblas::detail
