#pragma once

#include <string>

#include "common/harness.hpp"

namespace bench {

/// Prints a line for each call, and writes the JSON for tools/report.py to `results_file` unless that is
/// empty. Returns whether gblas got every call right.
bool run_mixed_suite(const harness& all, queue_backend& device, const options& wanted,
                     const std::string& results_file);

}  // namespace bench
