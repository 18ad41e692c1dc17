#pragma once

// Seeded calls of the factorisations and their solves, each judged by its residual.

#include "streaming_cases.hpp"

namespace test {

struct factor_case {
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t count = 1;
  /// Of the last item: the column that is made to fail, if it has that many.
  int64_t failing_column = -1;
  /// The matrices are so much larger than 1.
  double scale = 1;
};

/// Those of a square matrix also solve with its factors.
void check_cholesky(const random_call& call, const factor_case& wanted);
void check_lu(const random_call& call, const factor_case& wanted);
/// With products with Q.
void check_qr(const random_call& call, const factor_case& wanted);
void check_least_squares(const random_call& call, const factor_case& wanted);
void check_swaps(const random_call& call, const factor_case& wanted);

inline constexpr int factor_routines = 5;
void check_factorisation(const random_call& call, int routine);

/// Calls `use` with a value of the format's type, which is one of LAPACK's four.
template <class Use>
void with_lapack_type(element_format format, const Use& use) {
  gblas::detail::with_type(format, [&]<class T>(T value) {
    if constexpr (!gblas::narrow_element<T>) use(value);
  });
}

}  // namespace test
