#pragma once

#include "gblas/drivers/sparse/analysis.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

/// Each array is usable, and lies apart from the output.
template <class Output>
void check_arrays(const call_checker& check, const sparse_operand& a, std::string_view output_name,
                  const Output& output) {
  static_cast<void>(check.input(a.has_offsets() ? "offsets" : "rows", a.offsets, output_name, output));
  static_cast<void>(check.input("indices", a.indices, output_name, output));
  static_cast<void>(check.input("values", a.values, output_name, output));
  if (a.analysis != nullptr)
    static_cast<void>(check.usable("the plan", a.analysis->any_memory(), access::read));
}

}  // namespace gblas::detail
