#pragma once

#include <cstdint>

#include "gblas/backend/opencl/api.hpp"
#include "gblas/backend/pinned_area.hpp"
#include "gblas/runtime/queue.hpp"
#include "gblas/runtime/queue_state.hpp"
#include "gblas/views/batch_view.hpp"
#include "gblas/views/matrix_view.hpp"
#include "gblas/views/structured_view.hpp"

// All that the drop-ins take from gblas beyond its public headers, core/ and the checked OpenCL calls.
namespace gblas::detail::compat {

using detail::batch_layout;
using detail::line_count;
using detail::line_length;
using detail::offset_of;
using detail::packed_size;

template <class View>
batch_view<View> batch_of(const View& base, const batch_layout& items) {
  return {base, items};
}

template <class View>
const batch_layout& layout_of(const batch_view<View>& batch) {
  return batch.items();
}

/// The queue then accepts read-only and write-only buffers anywhere.
inline void ignore_buffer_flags(queue& q) { state_of(q).checks_buffer_flags = false; }

/// Gives a drop-in's queue the math that GBLAS_MATH names.
inline void take_wished_math(queue& q) {
  const std::string_view wish = trimmed(environment("GBLAS_MATH"));
  const bool is_forced = is_keyword(wish, "always_split");
  if (is_forced) state_of(q).force({.takes_residues = true});
  if (is_forced || is_keyword(wish, "split")) {
    q.set_math(math::split);
  } else if (is_keyword(wish, "tf32")) {
    q.set_math(math::tf32);
  } else if (!wish.empty() && !is_keyword(wish, "standard")) {
    log_line("GBLAS_MATH is \"", wish, "\", not standard, split, always_split or tf32; using standard");
  }
}

inline std::int64_t device_bytes(const queue& q) { return state_of(q).facts.global_bytes; }
inline std::int64_t most_buffer_bytes(const queue& q) { return state_of(q).facts.max_buffer_bytes; }

inline std::unique_ptr<pinned_area> pinned_area_for(const queue& q, std::size_t bytes) {
  return make_pinned_area(*state_of(q).device, bytes);
}

/// Calls `work`, and returns the event of the last command that it enqueued, or else a marker.
template <class Work>
cl::Event last_event_of(queue& q, const Work& work) {
  return state_of(q).device->last_event_of(work);
}

/// Copies to the start of `to`, in order with the queue's other commands.
inline void copy_bytes(queue& q, cl_mem from, std::int64_t first_byte, std::int64_t bytes, cl_mem to) {
  state_of(q).stream.submit(copy_command{memory{from}.plus(first_byte), to, bytes});
}

}  // namespace gblas::detail::compat
