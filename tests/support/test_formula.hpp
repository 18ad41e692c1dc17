#pragma once

#include "test_matrix.hpp"

namespace test {

/// One formula that reads every name, for any element type: a matrix, a vector each way, and a number.
class test_formula {
 public:
  test_formula(gblas::queue& q, element_format format, int64_t rows, int64_t cols, int64_t count,
               const storage& how, values fill, std::mt19937& engine)
      : gates_(q, format, rows, cols, count, how, fill, engine),
        down_(q, format, rows, 1, {gblas::layout::row_major, true, 1, 1}, fill, engine),
        across_(q, format, cols, 1, {.offset = 2}, fill, engine) {}

  template <class T>
  [[nodiscard]] gblas::bound_formula bound() const {
    static const gblas::formula all{
        "multiply(value, in0) + in1 +\n in2 * (in3 * ((row + 2 * col + 5 * item) % 7))"};
    return all.of(gates_.batch<const T>(), per_row(down_.view<T>()), per_column(across_.view<const T>()),
                  weight);
  }

  void apply(expectation& values, int64_t item) const {
    const host_matrix across = across_.item();
    const auto term = [&](int64_t row, int64_t col) {
      return across(col, 0) * weight * static_cast<double>((row + 2 * col + 5 * item) % 7);
    };
    values.multiply(gates_.item(item));
    values.add(down_.item().replicate(1, values.exact.cols()));
    values.add(host_matrix::NullaryExpr(values.exact.rows(), values.exact.cols(), term));
  }

 private:
  static constexpr double weight = -0.5;

  test_matrix gates_;
  test_vector down_;
  test_vector across_;
};

}  // namespace test
