#pragma once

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

/// How a product of floats may be computed. Other element types ignore it.
GBLAS_PUBLIC_SHARED_ENUM(
    math, int,
    /// In the element type's own arithmetic.
    standard,
    /// From bfloat16 pieces on tensor cores, at float's accuracy, where that is faster.
    split,
    /// With the factors rounded to 11 significant bits on tensor cores, where that is faster.
    tf32);

namespace detail {

GBLAS_SHARED_ENUM(structure, general, symmetric, hermitian, triangular);

/// Once a view is made, CSC is CSR with a transposition.
GBLAS_SHARED_ENUM(sparse_format, csr, coo, ell, bsr, csc);

enum class access { read, write, read_write, host };

GBLAS_SHARED_ENUM(bias_axis, none, per_row, per_column);

}  // namespace detail

}  // namespace gblas
