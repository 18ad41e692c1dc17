#pragma once

#include <string>

namespace test {

/// What the mock CUDA driver tells a test, and takes from it. The library exports one as mock_cuda_ledger.
struct cuda_ledger {
  // Alive now.
  int allocations = 0;
  int streams = 0;
  int events = 0;
  /// With their instances.
  int graphs = 0;
  int user_objects = 0;

  /// Launches, fills and copies, on a stream or into a graph.
  int commands = 0;
  /// The stream of the last command.
  const void* last_stream = nullptr;

  /// Counts down with each call that can fail, and the one that brings it to 0 does.
  int calls_until_failure = 0;
  std::string failed_call{};
};

/// CUDA_ERROR_UNKNOWN.
inline constexpr int injected_failure = 999;

}  // namespace test
