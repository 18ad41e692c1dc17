#pragma once

#include <string>
#include <vector>

// The test program defines a few OpenCL functions itself, in front of the ICD loader's.

namespace test {

enum class fault {
  none,
  failed_build,
  build_without_memory,
  failed_launch,
  no_memory,
  too_much_local_memory,
  wrong_answer,
  large_group_refused,
  lone_item_is_slow
};

/// While it lives, kernels whose names contain `part` suffer the fault, after `spared` launches that succeed.
class injected_fault {
 public:
  injected_fault(fault kind, std::string part, int spared = 0);
  injected_fault(const injected_fault&) = delete;
  injected_fault& operator=(const injected_fault&) = delete;
  ~injected_fault();

  /// The names of the kernels that did run.
  [[nodiscard]] static const std::vector<std::string>& launched();
};

}  // namespace test
