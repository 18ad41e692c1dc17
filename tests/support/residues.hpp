#pragma once

#include "device.hpp"

namespace test {

/// Its products take residues whether or not that pays, on the main loop that the environment names.
inline gblas::queue make_splitting_queue() {
  gblas::queue q = make_queue();
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  state.force({.loop = state.forced.loop, .takes_residues = true});
  q.set_math(gblas::math::split);
  return q;
}

/// What the queue's last guard decided: 0 for the other kernels, or if none has run since this was last
/// asked.
inline int moduli_taken(gblas::queue& q) {
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  if (!state.gate.words()) return 0;
  int count = 0;
  state.stream.submit(gblas::detail::read_command{state.gate.words().plus(8), &count, {sizeof count}});
  state.gate.cleared(state.stream);
  return count;
}

}  // namespace test
