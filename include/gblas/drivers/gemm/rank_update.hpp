#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/direct/direct_product.hpp"
#include "gblas/drivers/gemm/gemm.hpp"

namespace gblas::detail {

/// The triangle of C = alpha * A * B + beta * C.
inline gemm_call triangle_call(const coefficient_operand& alpha, const checked_matrix& a,
                               const checked_matrix& b, const coefficient_operand& beta,
                               const checked_structured& c) {
  return {.alpha = alpha,
          .a = a,
          .b = b,
          .beta = beta,
          .c = cells_of(c),
          .form = c.shape.triangle == uplo::lower ? output_form::lower : output_form::upper,
          .has_real_diagonal = c.shape.structure == structure::hermitian};
}

/// An upper triangle is the lower one of the transposed product.
inline direct_call lower_call(direct_form form, const gemm_call& call) {
  const bool turns = call.form == output_form::upper;
  return {.form = form,
          .alpha = call.alpha,
          .a = turns ? transpose(call.b) : call.a,
          .b = turns ? transpose(call.a) : call.b,
          .beta = call.beta,
          .c = turns ? transpose(call.c) : call.c,
          .is_hermitian = call.has_real_diagonal};
}

/// Only gemm takes batches and lists.
inline bool is_single(const gemm_call& call) {
  const auto is_listed = [](const coefficient_operand& c) {
    return c.from == coefficient_operand::source::host_list;
  };
  return call.c.batch.count() == 1 && call.a.batch.is_stepped() && call.b.batch.is_stepped() &&
         call.c.batch.is_stepped() && !is_listed(call.alpha) && !is_listed(call.beta);
}

inline gemm_call items_at(gemm_call call, int64_t first, int64_t count) {
  call.a = inputs_at(call.a, first, count);
  call.b = inputs_at(call.b, first, count);
  call.c = items_at(call.c, first, count);
  call.alpha = inputs_at(call.alpha, first, count);
  call.beta = inputs_at(call.beta, first, count);
  return call;
}

inline void rank_k_update(queue_state& q, const gemm_call& call) {
  if (!is_single(call) || !try_direct(q, lower_call(direct_form::lower_c, call))) gemm(q, call);
}

/// Sums both products of a block of C in float, so that 16-bit results are rounded once. Halves a block that
/// is too large to stage.
inline void update_in_float(queue_state& q, staging_area& staging, const gemm_call& first,
                            const gemm_call& second) {
  const int64_t rows = first.c.shape.rows;
  const int64_t cols = first.c.shape.cols;
  const int64_t items = first.c.batch.count();
  if (items > 1 && staging.lines_at_once(rows, cols * items) < cols * items) {
    for (const auto& [start, count] :
         {std::pair<int64_t, int64_t>{0, items / 2}, {items / 2, items - items / 2}})
      update_in_float(q, staging, items_at(first, start, count), items_at(second, start, count));
    return;
  }
  if (staging.lines_at_once(rows, cols) < cols) {
    const auto visit = [&](int64_t row, int64_t col, int64_t height, int64_t width, output_form form) {
      const auto part = [&](gemm_call call) {
        call.form = form;
        return part_of(part_of(call, halving::rows, row, height), halving::columns, col, width);
      };
      update_in_float(q, staging, part(first), part(second));
    };
    const int64_t top = rows - rows / 2;
    const int64_t left = cols - cols / 2;
    for (const bool is_low : {false, true}) {
      for (const bool is_right : {false, true}) {
        const bool is_outside =
            is_low != is_right && first.form == (is_low ? output_form::upper : output_form::lower);
        if (is_outside) continue;
        visit(is_low ? top : 0, is_right ? left : 0, is_low ? rows - top : top, is_right ? cols - left : left,
              is_low == is_right ? first.form : output_form::whole);
      }
    }
    return;
  }
  const checked_matrix sums = staging.matrix(rows, cols, layout::col_major, items);
  for (const gemm_call* call : {&first, &second}) {
    gemm(q, {.alpha = {.value = 1},
             .a = call->a,
             .b = call->b,
             .beta = {.value = call == &first ? 0.0 : 1.0},
             .c = sums,
             .form = call->form});
  }
  const diagonals part = first.form == output_form::whole
                             ? diagonals{}
                             : diagonals::of(first.form == output_form::lower ? uplo::lower : uplo::upper);
  copy_matrix(q, {sums, first.c, part, first.alpha, first.beta});
}

/// Both products as one, (A B) * (B A)^T, from a copy of (A B A). Returns false, with nothing done, if that
/// does not fit scratch, or if only the device knows an alpha that the two products may not share.
inline bool try_joined(queue_state& q, gemm_call call, const checked_matrix& b) {
  const int64_t m = b.shape.rows, k = b.shape.cols;
  const bool conjugates = call.has_real_diagonal && facts_of(b.format).is_complex;
  staging_area staging{q, b.format};
  if ((conjugates && call.alpha.from != coefficient_operand::source::value) ||
      staging.lines_at_once(m, 3 * k) < 3 * k)
    return false;
  const coefficient_operand one{.value = 1};
  const coefficient_operand scale =
      conjugates && call.alpha.value.imag() != 0 ? std::exchange(call.alpha, one) : one;
  const checked_matrix joined = staging.matrix(m, 3 * k, layout::col_major);
  copy_matrix(q, {.from = call.a, .to = repeated(columns_at(joined, 0, k), 2, 0, 2 * k), .alpha = scale});
  copy_matrix(q, {b, columns_at(joined, k, k)});
  call.a = columns_at(joined, 0, 2 * k);
  call.b = transpose(columns_at(joined, k, 2 * k), conjugates);
  gemm(q, call);
  return true;
}

/// C = alpha * A * B^T + alpha * B * A^T + beta * C, or its Hermitian form.
inline void rank_2k_update(queue_state& q, const coefficient_operand& alpha, const checked_matrix& a,
                           const checked_matrix& b, const coefficient_operand& beta,
                           const checked_structured& c) {
  const bool conjugates = c.shape.structure == structure::hermitian;
  const gemm_call first = triangle_call(alpha, a, transpose(b, conjugates), beta, c);
  if (a.empty() || first.c.empty() || alpha.is_known_to_be(0)) return gemm(q, first);
  if (is_single(first)) {
    const direct_call both = lower_call(direct_form::mirrored_sum, first);
    if (try_direct(q, both)) return;
    const direct_machine machine = direct_machine_of(q, c.format);
    const bool joins = machine.teams > 0 &&
                       time_when_joined(machine, both.problem()) < time_by_gemm(machine, both.problem());
    if (joins && try_joined(q, first, b)) return;
  }
  const gemm_call second =
      triangle_call(conjugates ? conjugate_of(alpha) : alpha, b, transpose(a, conjugates), {.value = 1}, c);
  if (facts_of(c.format).is_narrow()) {
    staging_area staging{q, sum_format_of(c.format)};
    return update_in_float(q, staging, first, second);
  }
  gemm(q, first);
  gemm(q, second);
}

}  // namespace gblas::detail
