#pragma once

#include <concepts>

#include "gblas/core/shared.hpp"

namespace gblas {

enum class layout { col_major, row_major, column_major = col_major };

/// The triangle of a matrix that is stored, with the diagonal.
enum class uplo { upper, lower };

/// A unit diagonal is taken as ones, and never read.
enum class diag { non_unit, unit };

/// Of a matrix: the largest sum of moduli in a column, or in a row; the root of the sum of squares; the
/// largest modulus.
enum class norm { one, infinity, frobenius, max };

/// Applied to each element of a result last. gelu is the exact form, x * (1 + erf(x / sqrt 2)) / 2,
/// and gelu_tanh is x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))) / 2.
GBLAS_PUBLIC_SHARED_ENUM(activation, int, none, relu, gelu, silu, gelu_tanh);

/// How a product may be computed. Types of 16 bits or fewer ignore it.
GBLAS_PUBLIC_SHARED_ENUM(
    math, int,
    /// In the element type's own arithmetic.
    standard,
    /// From narrow numbers on tensor cores, at the element type's accuracy, where that is faster.
    split,
    /// For float: with the factors rounded to 11 significant bits on tensor cores, where that is faster.
    tf32);

/// A call's math. Until one is given, it reads as `standard`, and the call takes its queue's. Programs may
/// use it as they would the enum.
class math_option {
 public:
  constexpr math_option() = default;
  constexpr math_option(math given) : value_(given), is_given_(true) {}

  constexpr operator const math&() const { return value_; }
  constexpr operator math&() { return value_; }
  constexpr const math* operator&() const { return &value_; }
  constexpr math* operator&() { return &value_; }
  template <std::integral Integer>
  constexpr explicit operator Integer() const {
    return static_cast<Integer>(value_);
  }

  [[nodiscard]] constexpr math value_or(math usual) const {
    return is_given_ || value_ != math::standard ? value_ : usual;
  }

 private:
  math value_ = math::standard;
  bool is_given_ = false;
};

namespace detail {

constexpr bool is_known(math mode) { return mode >= math::standard && mode <= math::tf32; }

GBLAS_SHARED_ENUM(structure, general, symmetric, hermitian, triangular);

/// Once a view is made, CSC is CSR with a transposition.
GBLAS_SHARED_ENUM(sparse_format, csr, coo, ell, bsr, csc);

enum class access { read, write, read_write, host };

GBLAS_SHARED_ENUM(bias_axis, none, per_row, per_column);

}  // namespace detail

}  // namespace gblas
