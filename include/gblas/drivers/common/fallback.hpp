#pragma once

#include "gblas/runtime/queue_state.hpp"

namespace gblas::detail {

/// Drivers differ in how they say that a kernel is too large for its work-group.
inline bool may_need_smaller_groups(const error& failure) {
  const auto* const refused = dynamic_cast<const opencl_error*>(&failure);
  if (refused == nullptr) return dynamic_cast<const build_error*>(&failure) != nullptr;
  return refused->code() == CL_INVALID_WORK_GROUP_SIZE || refused->code() == CL_INVALID_WORK_ITEM_SIZE ||
         refused->code() == CL_OUT_OF_RESOURCES;
}

/// Runs `launch`, and again with ever smaller work-groups while the driver refuses them and no result has
/// been written. The queue keeps the size that works.
template <class Launch>
void with_fallback(queue_state& q, kernel_family family, element_kind kind, const Launch& launch) {
  int& limit = q.group_limit(family, kind);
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
