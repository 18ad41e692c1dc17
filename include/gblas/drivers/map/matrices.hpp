#pragma once

#include <optional>

#include "gblas/drivers/map/map.hpp"
#include "gblas/drivers/map/transform.hpp"

namespace gblas::detail {

/// As map_call, for matrices. Without an addend, beta multiplies z.
struct matrix_map_call {
  map_operation operation;
  const checked_matrix& z;
  std::optional<checked_matrix> x;
  std::optional<checked_matrix> y;
  std::optional<checked_matrix> addend;
  const coefficient_operand& alpha;
  const coefficient_operand& beta;
};

/// The matrix as one vector, unless it has gaps or another layout.
inline std::optional<checked_vector> flattened(const checked_matrix& a, layout order) {
  const matrix_shape& cells = a.shape;
  if (cells.layout != order || (cells.ld != line_length(cells) && line_count(cells) > 1)) return std::nullopt;
  return checked_vector{
      {a.data, a.format, {cells.rows * cells.cols, 1, cells.offset, cells.conjugated}, a.batch}, a.place};
}

/// `is_in_place` says that any addend is z itself.
inline void map_matrices(queue_state& q, const matrix_map_call& call, bool is_in_place) {
  if (call.z.empty()) return;
  const layout order = call.z.shape.layout;
  const std::optional<checked_vector> z = flattened(call.z, order);
  const std::optional<checked_vector> x = call.x ? flattened(*call.x, order) : std::nullopt;
  const std::optional<checked_vector> y = call.y ? flattened(*call.y, order) : std::nullopt;
  if (is_in_place && z && x.has_value() == call.x.has_value() && y.has_value() == call.y.has_value())
    return map(q, {call.operation, *z, x ? &*x : nullptr, y ? &*y : nullptr, call.alpha, call.beta});

  transform_call general{call.z.shape.rows,
                         call.z.shape.cols,
                         spread(call.z),
                         call.x ? spread(*call.x) : spread_operand{},
                         {.sums = sum_format_of(call.z.format)},
                         call.operation,
                         call.alpha,
                         call.beta,
                         is_in_place};
  if (call.y) general.formula.inputs[0] = spread(*call.y);
  if (call.operation > map_operation::fill)
    general.formula.inputs[1] = spread(call.addend ? *call.addend : call.z);
  transform(q, general);
}

}  // namespace gblas::detail
