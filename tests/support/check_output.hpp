#pragma once

#include "catch.hpp"
#include "test_matrix.hpp"

namespace test {

/// Fetches a test_matrix or a test_vector, and checks its first item and the cells around it.
template <class Output>
void check_output(gblas::queue& q, element_format format, Output& output, const expectation& expected,
                  bool is_exact = false) {
  CHECK(output.fetch(q));
  CHECK(first_mismatch(expected, output.item(), format, is_exact) == no_mismatch);
}

template <class Output>
void check_untouched(gblas::queue& q, Output& output) {
  const std::vector<std::byte> before = output.bytes();
  CHECK(output.fetch(q));
  CHECK((output.bytes() == before));
}

}  // namespace test
