#pragma once

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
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

/// Sums both products of a block of C in float, so that 16-bit results are rounded once. Halves a block that
/// is too large to stage.
inline void update_in_float(queue_state& q, staging_area& staging, const gemm_call& first,
                            const gemm_call& second) {
  const int64_t rows = first.c.shape.rows;
  const int64_t cols = first.c.shape.cols;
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
  const checked_matrix sums = staging.matrix(rows, cols, layout::col_major);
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

/// C = alpha * A * B^T + alpha * B * A^T + beta * C, or its Hermitian form.
inline void rank_2k_update(queue_state& q, const coefficient_operand& alpha, const checked_matrix& a,
                           const checked_matrix& b, const coefficient_operand& beta,
                           const checked_structured& c) {
  const bool conjugates = c.shape.structure == structure::hermitian;
  const gemm_call first = triangle_call(alpha, a, transpose(b, conjugates), beta, c);
  const gemm_call second =
      triangle_call(conjugates ? conjugate_of(alpha) : alpha, b, transpose(a, conjugates), {.value = 1}, c);
  if (facts_of(c.format).is_narrow() && !a.empty() && !alpha.is_known_to_be(0)) {
    staging_area staging{q, sum_format_of(c.format)};
    return update_in_float(q, staging, first, second);
  }
  gemm(q, first);
  gemm(q, second);
}

}  // namespace gblas::detail
