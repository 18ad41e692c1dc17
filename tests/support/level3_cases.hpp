#pragma once

// Seeded random calls of level 3 but gemm, and of the extensions, each checked against the reference.

#include <gblas/core/convolution.hpp>

#include "streaming_cases.hpp"

namespace test {

inline constexpr int symmetric_product_routines = 4;
inline constexpr int rank_update_routines = 5;
inline constexpr int triangular_matrix_routines = 8;
inline constexpr int window_routines = 3;

void check_symmetric_product(const random_call& call, int routine);
void check_rank_update(const random_call& call, int routine);
void check_triangular_matrix(const random_call& call, int routine);
void check_omatcopy(const random_call& call, int routine);
void check_window(const random_call& call, int routine);

/// The same for one geometry. The routines are im2col, col2im and convgemm.
void check_convolution(const random_call& call, int routine, const gblas::convolution& geometry);

}  // namespace test
