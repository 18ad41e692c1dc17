#pragma once

#include "gblas/drivers/matvec/launch.hpp"

namespace gblas::detail {

/// For a general A. The bias has an element for each of y's.
struct matvec_options {
  bias_operand bias{};
  gblas::activation activation = gblas::activation::none;
  const formula_call* formula = nullptr;

  [[nodiscard]] bool is_empty() const {
    return bias.along == bias_axis::none && activation == activation::none && formula == nullptr;
  }
};

/// y = alpha * A * x + beta * y. If A is triangular, y is x. If A is general, y may be float for 16-bit
/// factors.
struct matvec_call {
  const coefficient_operand& alpha;
  const checked_structured& a;
  const checked_vector& x;
  const coefficient_operand& beta;
  const checked_vector& y;
  /// Null if they would be empty.
  const matvec_options* options = nullptr;
};

inline ending_arguments ending_of(const matvec_call& call, argument_lists& lists) {
  const matvec_options options = call.options != nullptr ? *call.options : matvec_options{};
  const bias_operand& bias = options.bias;
  ending_arguments ending{{bias.cells.offset, bias.cells.stride, static_cast<i32>(bias.format.element),
                           as_int(bias.cells.conjugated), static_cast<i32>(options.activation),
                           as_int(call.y.format != call.a.format)},
                          bias.data};
  if (options.formula != nullptr) {
    ending.formula.emplace(lists, *options.formula);
    ending.key = options.formula->key();
  }
  return ending;
}

inline diagonal_term diagonal_term_of(const structured_shape& a) {
  if (a.structure == structure::symmetric) return diagonal_term::stored_diagonal;
  if (a.structure == structure::hermitian) return diagonal_term::real_diagonal;
  return a.diagonal == diag::unit ? diagonal_term::unit_diagonal : diagonal_term::no_diagonal;
}

/// Returns false for a batch, or a matrix that is too large.
inline bool try_whole_rows(matvec_launcher& run, structure kind, bool is_mirrored) {
  if (run.items > 1 || run.lists) return false;
  const int64_t terms = run.job.end_term;
  const int64_t reach = std::min(terms, run.a.diagonals() * (is_mirrored ? 2 : 1) + 1);
  const int64_t rows =
      whole_rows_per_group({run.a.format, kind, run.job.outputs, terms, reach, run.can_meet()}, run.tuned,
                           run.q.facts.compute_units);
  if (rows == 0) return false;
  run.job.meets = as_int(kind == structure::triangular && rows < terms);
  run.sum_whole_rows(rows, is_mirrored);
  return true;
}

/// Returns false unless a whole triangle is stored, and its partial sums keep to the scratch limit.
inline bool try_tiles(matvec_launcher& run, const structured_shape& shape, bool is_mirrored) {
  queue_state& q = run.q;
  if (run.tuned.is_serial != 0 || shape.structure == structure::general || shape.packing == packing::banded)
    return false;
  const symmetric_tile tile = plan_symmetric_tile(run.a.format, run.tuned, q.facts);
  if (tile.side == 0) return false;
  const int64_t slots = ceil_div_power(run.job.outputs, tile.side) + 1;
  const int64_t bytes = slots * run.job.outputs * facts_of(run.a.format).sum_bytes;
  if (bytes > q.scratch.room()) return false;
  run.job.slots = as_int(slots);
  run.job.meets = as_int(run.can_meet() && tiles_should_meet(slots, q.facts.compute_units));
  run.partials = reserve_parts(q, bytes, run.job.meets != 0);
  run.sum_tiles(tile, is_mirrored);
  run.finish();
  return true;
}

/// Finds the job's outputs, in halves if their partial sums would pass the scratch limit.
inline void matvec_in_halves(matvec_launcher& run, const structured_shape& shape) {
  const bool sums_down = run.a.is_transposed;
  const bool is_mirrored = shape.structure == structure::symmetric || shape.structure == structure::hermitian;
  const matvec_plan plan = run.plan(sums_down);
  if (shape.structure == structure::general && plan.splits == 1) {
    run.sum(sums_down, plan);
    ++run.q.writes;
    return;
  }

  const matvec_plan mirror_plan = is_mirrored ? run.plan(!sums_down) : matvec_plan{.splits = 0};
  const int64_t slots = plan.splits + mirror_plan.splits;
  const int64_t bytes = slots * run.job.outputs * run.items * facts_of(run.a.format).sum_bytes;
  if (bytes > run.q.scratch.room()) {
    matvec_launcher second = run;
    if (run.items > 1) {
      run.items /= 2;
      second.items -= run.items;
      second.job.first_item += run.items;
    } else {
      run.job.outputs = power_below(run.job.outputs - 1);
      second.job.outputs -= run.job.outputs;
      second.job.first_output += run.job.outputs;
    }
    // A product in place must not overwrite what its other half reads.
    const bool goes_backward = shape.triangle == uplo::lower;
    matvec_in_halves(goes_backward ? second : run, shape);
    return matvec_in_halves(goes_backward ? run : second, shape);
  }

  run.job.slots = as_int(slots);
  run.job.meets = as_int(plan.meets && shape.structure == structure::general);
  run.partials = reserve_parts(run.q, bytes, run.job.meets != 0);
  run.sum(sums_down, plan);
  if (is_mirrored) {
    matvec_launcher mirror = run;
    mirror.job.first_slot = as_int(plan.splits);
    mirror.job.is_conjugated ^= as_int(shape.structure == structure::hermitian);
    mirror.sum(!sums_down, mirror_plan);
  }
  run.finish();
}

inline void matvec(queue_state& q, const matvec_call& call) {
  if (call.y.empty()) return;
  if (call.options == nullptr) {
    if (call.x.empty() || (call.alpha.is_known_to_be(0) && call.beta.is_known_to_be(1))) return;
  } else if (call.x.empty()) {
    // The options still apply. A zero alpha hides these factors.
    const checked_structured a{
        as_structured(matrix_operand{{}, call.a.format, {call.y.size(), 1, call.y.size()}})};
    return matvec(q, {{}, a, {{{}, call.a.format, {1}}}, call.beta, call.y, call.options});
  }
  const format_facts& element = facts_of(call.a.format);
  structured_shape shape = call.a.shape;
  argument_lists lists;
  stored_band a{call.a, lists};
  const diagonal_term diagonal = diagonal_term_of(shape);
  if (diagonal != diagonal_term::no_diagonal) a.drop_diagonal();
  const bool is_mirrored = diagonal >= diagonal_term::stored_diagonal;
  if (is_mirrored && std::exchange(a.is_transposed, false) && shape.structure == structure::hermitian)
    shape.whole.conjugated = !shape.whole.conjugated;

  const matvec_job job{.a = a.cells,
                       .x = lists.place(call.x),
                       .y = lists.place(call.y),
                       .alpha = lists.place(call.alpha, element),
                       .beta = lists.place(call.beta, element),
                       .outputs = call.y.size(),
                       .end_term = call.x.size(),
                       .is_conjugated = as_int(shape.whole.conjugated),
                       .diagonal = static_cast<i32>(diagonal)};
  const bool is_fused = call.options != nullptr || call.y.format != call.a.format;
  const std::unique_ptr<ending_arguments> ending{is_fused ? new ending_arguments{ending_of(call, lists)}
                                                          : nullptr};
  const memory sent = lists.send(q);
  with_portable_fallback(q, kernel_family::matvec, call.a.format, [&] {
    matvec_launcher run{q,
                        a,
                        job,
                        call.y.batch.count(),
                        call.x.data == call.y.data ? memory{} : call.x.data,
                        call.y.data,
                        data_of(call.alpha, sent),
                        data_of(call.beta, sent),
                        sent,
                        is_in_phase(call.x, 0),
                        ending.get()};
    if (try_whole_rows(run, shape.structure, is_mirrored)) return;
    if (!try_tiles(run, shape, is_mirrored)) matvec_in_halves(run, shape);
  });
}

}  // namespace gblas::detail
