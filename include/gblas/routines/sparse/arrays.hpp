#pragma once

#include "gblas/routines/common/checks.hpp"
#include "gblas/views/sparse_view.hpp"

namespace gblas::detail {

/// Each array is usable, and lies apart from the output.
template <class Output>
void check_arrays(const call_checker& check, const sparse_operand& a, std::string_view output_name,
                  const Output& output) {
  static_cast<void>(check.input(a.has_offsets() ? "offsets" : "rows", a.offsets, output_name, output));
  static_cast<void>(check.input("indices", a.indices, output_name, output));
  static_cast<void>(check.input("values", a.values, output_name, output));
}

}  // namespace gblas::detail
