#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "gblas/runtime/queue.hpp"

namespace gblas {

class graph;

namespace detail {

struct graph_state;

graph capture_calls(queue& q, callback<void()> calls);

}  // namespace detail

/// Enqueues a graph's calls, which read their operands and device scalars as they are then. Throws
/// invalid_argument unless it was captured on `q`.
void launch(queue& q, const graph& calls);

/// Calls that were recorded by capture(). It has its own scratch and batch lists, which its copies share.
/// The operands must outlive its launches.
class graph {
 public:
  /// It cannot be launched until another is assigned to it.
  graph() = default;

 private:
  friend graph detail::capture_calls(queue& q, detail::callback<void()> calls);
  friend void launch(queue& q, const graph& calls);

  std::shared_ptr<detail::graph_state> state_;
};

/// Records what `calls` asks of `q`, and runs none of it. A call that would wait for the device throws
/// invalid_argument there. Whatever `calls` throws, the queue stays usable.
template <std::invocable Calls>
[[nodiscard]] graph capture(queue& q, Calls&& calls) {
  return detail::capture_calls(q, [&] { std::forward<Calls>(calls)(); });
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/backend/cuda/recording.hpp"
#include "gblas/backend/opencl/recording.hpp"

namespace gblas {
namespace detail {

struct graph_state {
  std::shared_ptr<const void> queue_identity;
  std::unique_ptr<recording> commands;
};

inline std::unique_ptr<recording> start_recording(backend& device) {
  if (auto* const on_cuda = dynamic_cast<cuda_backend*>(&device))
    return std::make_unique<cuda_recording>(*on_cuda);
  return std::make_unique<opencl_recording>(dynamic_cast<opencl_backend&>(device));
}

GBLAS_ENTRY graph capture_calls(queue& q, callback<void()> calls) {
  queue_state& state = state_of(q);
  if (!state.identity) state.identity = std::make_shared<char>();
  graph made;
  made.state_ = std::make_shared<graph_state>(graph_state{state.identity, start_recording(*state.device)});
  state.stream.capture_into(*made.state_->commands, calls);
  made.state_->commands->seal();
  return made;
}

}  // namespace detail

GBLAS_ENTRY void launch(queue& q, const graph& calls) {
  detail::queue_state& state = detail::state_of(q);
  if (!calls.state_) detail::fail("launch: the graph was not made by capture(), or was moved from");
  if (calls.state_->queue_identity != state.identity)
    detail::fail("launch: the graph was captured on another queue");
  state.stream.submit(*calls.state_->commands);
}

}  // namespace gblas
#endif
