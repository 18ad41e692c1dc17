#pragma once

#include "gblas/drivers/common/fallback.hpp"
#include "gblas/kernels/common/meeting.hpp"

namespace gblas::detail {

/// Whether one group may rely on what another has stored. PTX defines the memory order that this needs from
/// compute capability 7.0 on.
inline bool orders_groups(const device_facts& device) {
  return device.allows_chaining && device.compute_capability >= 70;
}

inline meeting meeting_of(const device_facts& device) {
  if (!orders_groups(device)) return meeting::no_meeting;
  return device.is_pretended || device.is_cpu ? meeting::modelled_meeting : meeting::ptx_meeting;
}

/// The sums of one launch that groups can meet over.
inline constexpr int64_t most_meetings = static_cast<int64_t>(meeting_constant::most_meetings);
inline constexpr int64_t meeting_room_bytes = static_cast<int64_t>(meeting_constant::room_bytes);

inline memory meeting_place(queue_state& q) {
  return q.meeting_place.get(q.stream, most_meetings * 4 + meeting_room_bytes);
}

/// Scratch for partial sums, or null if their groups meet and they fit the meeting place.
inline memory reserve_parts(queue_state& q, int64_t bytes, bool meets) {
  return meets && bytes <= meeting_room_bytes ? memory{} : q.scratch.reserve(bytes);
}

/// As with_fallback(). If a kernel fails to build and its portable form does not, the queue keeps to those.
inline void with_portable_fallback(queue_state& q, kernel_family family, element_format format,
                                   callback<void()> launch) {
  with_fallback(q, family, format, [&] {
    const std::uint64_t writes = q.writes;
    try {
      return launch();
    } catch (const build_error& failure) {
      if (!orders_groups(q.facts) || !q.allows_fallback || q.writes != writes) throw;
      if (q.logs) log_line(name_of(family), " tries its portable kernel: ", failure.what());
    }
    q.facts.allows_chaining = false;
    try {
      launch();
    } catch (...) {
      q.facts.allows_chaining = true;
      throw;
    }
  });
}

}  // namespace gblas::detail
