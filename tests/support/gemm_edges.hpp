#pragma once

#include "gemm_check.hpp"

namespace test {

/// Variants 0 to 3 between them load each factor along and across k, aligned and not. C is aligned in variant
/// 0.
gemm_case stored_as(int variant, gemm_case product);

/// Forces `wish` on products with the types and options of `types`: the tile's edges, whole and split units,
/// a batch, and the coefficients that change what a kernel reads.
void check_edges(gblas::queue& q, gblas::detail::gemm_wish wish, const gblas::detail::gemm_tile& tile,
                 const gemm_case& types, int variant);

}  // namespace test
