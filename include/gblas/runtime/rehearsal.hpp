#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "gblas/runtime/queue_state.hpp"

namespace gblas::detail {

/// Builds the programs on several threads. A failure is left for the call that needs the program.
inline void build_together(queue_state& q, const std::vector<kernel_variant>& variants) {
  std::atomic<std::size_t> next = 0;
  const auto build = [&]() noexcept {
    for (std::size_t index = 0; (index = next++) < variants.size();) {
      try {
        q.device->compile(variants[index], q.logs);
      } catch (const std::exception& failure) {
        if (q.logs) log_line(failure.what());
      }
    }
  };
  const fixed_list<std::thread> helpers(std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1,
                                                                std::max<std::size_t>(variants.size(), 1)) -
                                        1);
  try {
    for (std::thread& helper : helpers) helper = std::thread{build};
  } catch (const std::system_error&) {
    // With fewer threads it only takes longer.
  }
  build();
  for (std::thread& helper : helpers) {
    if (helper.joinable()) helper.join();
  }
}

/// Runs `calls` without launching a kernel, and returns those that they would have had to build.
inline std::vector<kernel_variant> kernels_wanted_by(queue_state& q, callback<void()> calls) {
  const struct scope {
    queue_state& q;
    std::uint64_t writes;
    ~scope() { q.writes = writes; }
  } rehearsal{q, q.writes};
  std::vector<kernel_variant> wanted;
  q.stream.record(calls, [&](const launch_command& launch) {
    const queue_kernel& kernel = *launch.kernel;
    if (!kernel.loaded && std::find(wanted.begin(), wanted.end(), kernel.variant) == wanted.end())
      wanted.push_back(kernel.variant);
  });
  return wanted;
}

/// Runs `calls` without launching a kernel, and builds all those that they would have launched.
inline void rehearse(queue_state& q, callback<void()> calls) {
  if (q.stream.is_recording()) return calls();
  build_together(q, kernels_wanted_by(q, calls));
}

}  // namespace gblas::detail
