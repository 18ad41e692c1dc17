#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail {

/// Whether the groups of a launch can leave their parts of a sum to the one that ends last. OpenCL 1.2 gives
/// no order to the memory of two groups, but PTX does. The model is for tests on a CPU.
GBLAS_SHARED_ENUM(meeting, no_meeting, ptx_meeting, modelled_meeting);

/// A queue's meeting place has a counter for each sum of a launch, and after those some room for their parts.
GBLAS_SHARED_ENUM(meeting_constant, most_meetings = 4096, room_bytes = 65536);

namespace kernels {

inline constexpr std::string_view arrivals = GBLAS_FRAGMENT("common/meeting.hpp") R"(
#define MEETING_ROOM(type, counters) ((__global type*)(counters + MOST_MEETINGS))
// Each buffer adds to a launch's time, so parts that fit the meeting place have none of their own.
#define PLACE_OF_PARTS(type, own, counters) (MEETING == NO_MEETING || own != 0 ? own : MEETING_ROOM(type, counters))

#if MEETING != NO_MEETING
// The last of `expected` arrivals leaves the counter at 0.
INLINE bool count_arrival(__global uint* counter, const uint expected) {
  uint earlier;
#if MEETING == PTX_MEETING
  __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(counter), "r"(expected - 1) : "memory");
#else
  earlier = atomic_inc(counter);
  if (earlier == expected - 1) *counter = 0;
#endif
  return earlier == expected - 1;
}

// Each of the first `count` work-items names a counter, and gets a flag that says whether its group arrived there last.
// Such a group sees all that the others stored before they arrived. No group waits for another.
INLINE void arrive(__global uint* counter, const uint expected, const int count, __local int* is_last) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) < count) is_last[get_local_id(0)] = count_arrival(counter, expected);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
#endif
)"sv;

inline constexpr fragment meetings[]{shared<meeting>, shared<meeting_constant>, arrivals};

}  // namespace kernels
}  // namespace gblas::detail
