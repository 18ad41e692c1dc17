#pragma once

#include "gblas/backend/failures.hpp"
#include "gblas/runtime/queue_state.hpp"

namespace gblas::detail {

/// Runs `launch`, and again with ever smaller work-groups while the driver refuses them and no result has
/// been written. The queue keeps the size that works.
inline void with_fallback(queue_state& q, kernel_family family, element_format format,
                          callback<void()> launch) {
  int& limit = q.group_limit(family, format);
  const int first_limit = limit;
  for (const std::uint64_t writes = q.writes;;) {
    try {
      launch();
      ++q.writes;
      return;
    } catch (const error& failure) {
      constexpr int least = 8;
      const bool retries =
          q.allows_fallback && q.writes == writes && limit > least && may_need_smaller_groups(failure);
      limit = retries ? static_cast<int>(power_below(limit - 1)) : first_limit;
      q.gemm_plans.clear();
      if (!retries) throw;
      if (q.logs) log_line(name_of(family), " falls back to groups of at most ", limit, ": ", failure.what());
    }
  }
}

}  // namespace gblas::detail
