#pragma once

#include <string>
#include <vector>

namespace test {

/// Why tests could not run on this machine. main() prints them only if nothing has failed, because ctest
/// takes a test that prints "SKIPPED:" as skipped, whatever its exit status.
inline std::vector<std::string>& reasons_to_skip() {
  static std::vector<std::string> reasons;
  return reasons;
}

}  // namespace test
