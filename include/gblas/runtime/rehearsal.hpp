#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "gblas/runtime/queue_state.hpp"

namespace gblas::detail {

/// Takes how many programs are done, and how many of those failed.
using build_report = callback<void(int, int)>;

/// Builds the programs on a thread for each core. A failure is left for the call that needs the program.
inline void build_together(queue_state& q, const std::vector<kernel_variant>& variants,
                           const build_report* report = nullptr) {
  const std::shared_ptr<void> compiler = q.device->hold_compiler();
  const std::size_t total = variants.size();
  std::atomic<std::size_t> next = 0;
  std::atomic<int> done = 0, failed = 0;
  const auto build = [&]() noexcept {
    for (std::size_t index = 0; (index = next++) < total; ++done) {
      try {
        q.device->compile(variants[index], q.logs);
      } catch (const std::exception& failure) {
        ++failed;
        if (q.logs) log_line(failure.what());
      }
    }
  };
  if (report != nullptr) (*report)(0, 0);
  // The calling thread either reports or builds. Oclgrind crashes if two build at once.
  const std::size_t most = q.facts.name.starts_with("Oclgrind") ? 1 : std::max<std::size_t>(total, 1);
  const std::size_t cores = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, most);
  const struct crew {
    fixed_list<std::thread> threads;
    std::atomic<std::size_t>& next;
    std::size_t total;
    ~crew() {
      next = total;
      for (std::thread& helper : threads) {
        if (helper.joinable()) helper.join();
      }
    }
  } helpers{fixed_list<std::thread>{report != nullptr ? cores : cores - 1}, next, total};
  try {
    for (std::thread& helper : helpers.threads) helper = std::thread{build};
  } catch (const std::system_error&) {
    // With fewer threads it only takes longer.
  }
  if (report == nullptr || !helpers.threads[0].joinable()) build();
  for (int reported = 0; report != nullptr && reported < static_cast<int>(total);) {
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    if (const int now = done; now > reported) (*report)(reported = now, failed);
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
