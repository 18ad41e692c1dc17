#pragma once

// A product whose result is one column or one row is a matrix-vector product.

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/gemm/arguments.hpp"
#include "gblas/drivers/matvec/matvec.hpp"

namespace gblas::detail {

/// Of a matrix with one row or one column.
inline checked_vector as_vector(const checked_matrix& x) {
  const matrix_shape& cells = x.shape;
  const vector_shape line{cells.rows * cells.cols, line_count(cells) > 1 ? +cells.ld : 1, cells.offset,
                          cells.conjugated};
  return {{x.data, x.format, line, x.batch}, x.place};
}

inline void gemm_as_gemv(queue_state& q, const gemm_call& call) {
  // Of two vectors, the one that stands as the matrix had better be contiguous.
  const bool turns = call.c.shape.cols > 1 || (call.c.shape.rows == 1 && line_count(call.a.shape) > 1);
  const checked_matrix matrix = turns ? transpose(call.b) : call.a;
  const bool is_row = call.c.shape.cols > 1;
  matvec_options options{call.bias, call.activation};
  if (call.bias.along == (is_row ? bias_axis::per_row : bias_axis::per_column)) options.bias.cells.stride = 0;
  const std::unique_ptr<formula_call> formula{call.formula ? new formula_call{*call.formula} : nullptr};
  if (formula && is_row) formula->transpose();
  options.formula = formula.get();
  matvec(q, {call.alpha,
             {as_structured(matrix), matrix.place},
             as_vector(turns ? call.a : call.b),
             call.beta,
             as_vector(call.c),
             options.is_empty() ? nullptr : &options});
}

/// Returns false, with nothing done, for any other product.
inline bool try_as_gemv(queue_state& q, const gemm_call& call) {
  if ((call.c.shape.rows != 1 && call.c.shape.cols != 1) || call.a.shape.cols == 0 || q.forced.insists() ||
      call.a.format != call.b.format)
    return false;
  gemm_as_gemv(q, call);
  return true;
}

/// Up to this order, the matrix's kernels take one launch too.
inline constexpr int64_t largest_order_as_matrix = 64;

/// Whether a structured matrix of this order takes `b` quicker as a vector.
inline bool is_lone_vector(const queue_state& q, int64_t order, const checked_matrix& b) {
  return order > largest_order_as_matrix && b.shape.rows * b.shape.cols == order && b.batch.count() == 1 &&
         b.batch.on_device() == nullptr && !q.forced.insists();
}

}  // namespace gblas::detail
