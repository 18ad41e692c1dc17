#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "gblas/runtime/queue_state.hpp"

namespace gblas::detail {

/// Builds the programs on several threads. A failure is left for the call that needs the program.
inline void build_together(queue_state& q, const std::vector<kernel_key>& keys) {
  std::atomic<std::size_t> next = 0;
  const auto build = [&]() noexcept {
    for (std::size_t index = 0; (index = next++) < keys.size();) {
      try {
        q.kernels.programs().get(keys[index], q.logs);
      } catch (const std::exception& failure) {
        if (q.logs) log_line(failure.what());
      }
    }
  };
  std::vector<std::thread> helpers;
  helpers.reserve(keys.size());
  try {
    while (helpers.size() + 1 < std::min<std::size_t>(keys.size(), std::thread::hardware_concurrency()))
      helpers.emplace_back(build);
  } catch (const std::system_error&) {
    // With fewer threads it only takes longer.
  }
  build();
  for (std::thread& helper : helpers) helper.join();
}

/// Runs `calls` without launching a kernel, and returns those that they would have had to build.
template <class Calls>
std::vector<kernel_key> kernels_wanted_by(queue_state& q, const Calls& calls) {
  std::vector<kernel_key> keys;
  struct scope {
    queue_state& q;
    std::uint64_t writes;
    ~scope() {
      q.kernels.wanted = nullptr;
      q.writes = writes;
    }
  } const rehearsal{q, q.writes};
  q.kernels.wanted = &keys;
  calls();
  return keys;
}

/// Runs `calls` without launching a kernel, and builds all those that they would have launched.
template <class Calls>
void rehearse(queue_state& q, const Calls& calls) {
  if (q.kernels.wanted != nullptr) return calls();
  build_together(q, kernels_wanted_by(q, calls));
}

}  // namespace gblas::detail
