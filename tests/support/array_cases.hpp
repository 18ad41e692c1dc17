#pragma once

// Seeded random calls on whole matrices and batches, each checked against the reference.

#include "catch.hpp"
#include "streaming_cases.hpp"

namespace test {

inline constexpr int matrix_map_routines = 10;
inline constexpr int batch_reduction_routines = 5;
inline constexpr int matrix_norms = 4;
inline constexpr int fused_gemv_routines = 3;
inline constexpr int batched_update_routines = 4;

void check_matrix_map(const random_call& call, int routine);
void check_transform(const random_call& call, int routine);
void check_batch_reduction(const random_call& call, int routine);
void check_lange(const random_call& call, int routine);
void check_fused_gemv(const random_call& call, int routine);
void check_batched_update(const random_call& call, int routine);
/// With routine 1, on operands in several buffers and layouts.
void check_gemm_list(const random_call& call, int routine);

/// Fetches a test_matrix or a test_vector, and checks each item and the cells around them.
template <class Output, class Expect>
void check_items(gblas::queue& q, element_format format, Output& output, int64_t count,
                 const Expect& expected_of) {
  const Output before = output;
  REQUIRE(output.fetch(q));
  for (int64_t item = 0; item < count; ++item) {
    INFO("item " << item << " of " << count);
    REQUIRE(first_mismatch(expected_of(item, before.item(item)), output.item(item), format, false) ==
            no_mismatch);
  }
}

/// alpha * A, in which a zero hides A.
inline expectation expect_scaled(element_format format, number alpha, const host_matrix& a) {
  return expect_product(format, 0, {}, {}, alpha, a);
}

inline int64_t random_count(const random_call& call) {
  return call.engine() % 2 == 0 ? 1 : static_cast<int64_t>(call.engine() % 6);
}

}  // namespace test
