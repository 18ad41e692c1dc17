#pragma once

#include <string>
#include <vector>

#include "blas/routine_table.hpp"
#include "common/backend.hpp"
#include "common/options.hpp"

namespace bench {

/// One call of a routine in the table. A, X and Y are arrays 0, 1 and 2, and scalar results go to array 3.
/// alpha is -1. beta is 0, but 1 in rank updates and 1/2 for axpby and had.
struct blas_case {
  static constexpr double alpha = -1;
  static constexpr double blend = 0.5;
  static constexpr double cosine = 0.6;
  static constexpr double sine = 0.8;

  bench::routine routine;
  element_format type;
  /// A general A is stored as m x n, and any other as m x m. X and Y have n columns in level 3, and m
  /// elements in level 1.
  int64_t m;
  int64_t n = m;
  /// How A is read, or a rank update's X and Y: 'N', 'T' or 'C'.
  char operation = 'N';
  int64_t offset = 0;
  int64_t batch = 1;
  /// The diagonals on each stored side of a band.
  int64_t band = 64;
  gblas::uplo triangle = gblas::uplo::lower;
  gblas::layout layout = gblas::layout::col_major;
  int64_t stride = 1;
  int64_t least_ld = 0;
  /// A multiplies from the right: the call is on the transposes of A, X and Y as they are read.
  bool is_right_side = false;

  [[nodiscard]] bool is(std::string_view routine_name) const { return routine.name == routine_name; }
  [[nodiscard]] bool updates_a() const { return routine.family >= family::inverse; }
  [[nodiscard]] bool has_square_a() const { return routine.structure != structure::general; }
  [[nodiscard]] bool has_sides() const { return routine.level == 3 && has_square_a() && !updates_a(); }
  [[nodiscard]] bool can_transpose() const;
  void read_as(char letter);

  /// As it is stored. A packed triangle has a unit diagonal.
  [[nodiscard]] gblas::detail::structured_shape a() const;
  [[nodiscard]] gblas::detail::structured_shape a_as_read() const;
  [[nodiscard]] gblas::matrix_shape x() const;
  [[nodiscard]] gblas::matrix_shape y() const;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] double flops() const;
  [[nodiscard]] double bytes() const;
  [[nodiscard]] std::vector<array_spec> specs() const;
  /// Compares a sample of the first call's results with the host's. A peer's indices count from 1.
  [[nodiscard]] bool is_right(backend& where, const arrays& data, bool is_ours) const;

 private:
  [[nodiscard]] bool transposes_factors() const { return updates_a() && operation != 'N'; }
  [[nodiscard]] gblas::matrix_shape operand(int64_t rows) const;
  [[nodiscard]] double stored_elements() const;
};

/// The elements from one item of a batch to the next.
inline int64_t step_of(const gblas::matrix_shape& cells) {
  return gblas::detail::line_count(cells) * cells.ld;
}

std::vector<blas_case> blas_cases(const options& wanted);

}  // namespace bench
