#include "blas/case.hpp"

#include <algorithm>

namespace bench {

using gblas::detail::structured_shape;
using gblas::detail::text;

gblas::matrix_shape blas_case::operand(int64_t rows) const {
  if (routine.level < 3) return {rows, 1, stride, offset, gblas::layout::row_major};
  gblas::matrix_shape shape{rows, is("omatcopy") ? +a_as_read().whole.cols : n, 0, offset, layout};
  if (is_right_side || transposes_factors()) shape.layout = gblas::detail::transpose(shape).layout;
  shape.conjugated = transposes_factors() && operation == 'C';
  shape.ld = std::max(gblas::detail::line_length(shape), least_ld);
  return shape;
}

structured_shape blas_case::a() const {
  if (routine.level == 1) return {.whole = operand(is("had") ? m : 0), .lower = m};
  structured_shape shape{.whole = {m, has_square_a() ? m : n, 0, offset, layout},
                         .structure = routine.structure,
                         .packing = routine.packing,
                         .triangle = triangle};
  const int64_t reach = routine.packing == packing::banded ? band : std::max(m, n);
  shape.lower = has_square_a() && triangle == gblas::uplo::upper ? 0 : reach;
  shape.upper = has_square_a() && triangle == gblas::uplo::lower ? 0 : reach;
  const int64_t length = routine.packing == packing::banded ? shape.lower + shape.upper + 1
                                                            : gblas::detail::line_length(shape.whole);
  shape.whole.ld = std::max(length, least_ld);
  if (routine.structure == structure::triangular && routine.packing == packing::packed)
    shape.diagonal = gblas::diag::unit;
  return shape;
}

structured_shape blas_case::a_as_read() const {
  if (transposes_factors()) return a();
  structured_shape read = (operation == 'N') != is_right_side ? a() : transpose(a());
  read.whole.conjugated = operation == 'C' && facts_of(type).is_complex;
  return read;
}

gblas::matrix_shape blas_case::x() const {
  return operand(routine.level == 1 || updates_a() ? m : +a_as_read().whole.cols);
}

gblas::matrix_shape blas_case::y() const {
  return operand(routine.level == 1 ? m : updates_a() ? +a().whole.cols : +a_as_read().whole.rows);
}

bool blas_case::can_transpose() const {
  if (routine.level == 3 && updates_a()) return routine.family != family::inverse;
  return routine.level > 1 && !updates_a() && (!has_square_a() || routine.structure == structure::triangular);
}

void blas_case::read_as(char letter) {
  // A rank update has only one transposed form.
  if (updates_a() && letter != 'N') letter = routine.structure == structure::hermitian ? 'C' : 'T';
  operation = letter;
}

std::string blas_case::name() const {
  std::string words = text(routine.name, "/", facts_of(type).name, "/");
  if (routine.level > 1) words += std::string{operation, '/'};
  words += routine.level == 1 || (routine.level == 2 && has_square_a()) ? text(m) : text(m, "x", n);
  if (is_right_side) words += "/right";
  if (routine.packing == packing::banded) words += text("/band:", band);
  if (has_square_a() && triangle == gblas::uplo::upper) words += "/upper";
  if (batch > 1) words += text("/batch:", batch);
  if (routine.level > 1 && layout == gblas::layout::row_major) words += "/row";
  if (offset > 0) words += text("/offset:", offset);
  if (stride > 1) words += text("/stride:", stride);
  if (routine.level > 1 && least_ld > 0) words += text("/ld:", least_ld);
  return words;
}

double blas_case::stored_elements() const {
  const structured_shape shape = a();
  const int64_t whole = has_square_a() ? m * (m + 1) / 2 : shape.whole.rows * shape.whole.cols;
  return static_cast<double>(std::min(whole, shape.whole.cols * (shape.lower + shape.upper + 1)));
}

double blas_case::flops() const {
  const bool is_mirrored = updates_a() ? routine.family == family::mirrored_update
                                       : has_square_a() && routine.structure != structure::triangular;
  const double products =
      routine.level == 1 ? static_cast<double>(m) : stored_elements() * (is_mirrored ? 2 : 1);
  const double columns = routine.level < 3 || is("omatcopy") ? 1
                         : is("trtri")                       ? static_cast<double>(m) / 3
                                                             : static_cast<double>(n);
  return (facts_of(type).is_complex ? 8 : 2) * columns * products * static_cast<double>(batch);
}

double blas_case::bytes() const {
  if (is("omatcopy")) return 2 * stored_elements() * facts_of(type).bytes;
  const auto passes = [&] {
    if (routine.family == family::reduction)
      return routine.name.find("dot") != std::string_view::npos ? 2 : 1;
    return is("fill") ? 1 : is("copy") || is("scal") ? 2 : is("axpy") || is("axpby") ? 3 : 4;
  };
  const double moved = routine.level == 1
                           ? static_cast<double>(m * passes())
                           : stored_elements() * (updates_a() ? 2 : 1) +
                                 static_cast<double>(x().rows * x().cols + y().rows * y().cols);
  return moved * static_cast<double>(batch * facts_of(type).bytes);
}

std::vector<array_spec> blas_case::specs() const {
  const structured_shape shape = a();
  const int64_t step = step_of(stored_cells(shape));
  std::vector<array_spec> all{{type, offset + step * batch},
                              {type, offset + step_of(x()) * batch},
                              {type, offset + step_of(y()) * batch},
                              {type, 16}};
  if (routine.structure != structure::triangular) return all;
  // Near the identity, so that thousands of calls in place stay finite.
  std::vector<int64_t> ones;
  const bool is_band = routine.packing == packing::banded;
  const int64_t spacing = is_band ? +shape.whole.ld : shape.whole.ld + 1;
  const int64_t first = offset + (!is_band                             ? 0
                                  : layout == gblas::layout::col_major ? shape.upper
                                                                       : shape.lower);
  const int64_t period =
      gblas::detail::round_up(std::min(pattern::usual_period, all[0].count), batch > 1 ? step : spacing);
  for (int64_t start = 0; routine.packing != packing::packed && start < period;
       start += batch > 1 ? step : spacing) {
    for (int64_t line = 0; line < (batch > 1 ? m : 1); ++line)
      ones.push_back((first + start + line * spacing) % period);
  }
  all[0].values = pattern::near_identity(type, period, ones);
  return all;
}

}  // namespace bench
