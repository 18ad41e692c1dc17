#pragma once

#include <variant>
#include <vector>

#include "gblas/backend/cuda/backend.hpp"
#include "gblas/backend/recording.hpp"

namespace gblas::detail {

/// A CUDA graph. It is captured only when it is sealed, so the user's code never runs during that capture.
class cuda_recording final : public recording {
 public:
  explicit cuda_recording(cuda_backend& queue) : queue_(queue), context_(queue.device().context) {}
  cuda_recording(const cuda_recording&) = delete;
  cuda_recording& operator=(const cuda_recording&) = delete;

  ~cuda_recording() override {
    const side_work_scope scope{context_};
    if (instance_ != nullptr) context_.driver.destroy_instance.unchecked(instance_);
  }

  void add(const launch_command& command) override {
    steps_.emplace_back(launch_step{static_cast<const cuda_kernel&>(*command.kernel->loaded), command});
  }
  void add(const fill_command& command) override { steps_.emplace_back(command); }
  void add(const copy_command& command) override { steps_.emplace_back(command); }

  void seal() override {
    if (steps_.empty()) return;
    const side_work_scope scope{context_};
    const cu::driver& driver = context_.driver;
    const cuda_stream draft{context_, cu::non_blocking_stream};
    cu::handle graph = nullptr;
    driver.begin_capture(draft.get(), cu::relaxed_capture);
    try {
      put_steps(draft);
      driver.end_capture(draft.get(), &graph);
      driver.instantiate(&instance_, graph, 0);
    } catch (...) {
      if (graph == nullptr) driver.end_capture.unchecked(draft.get(), &graph);
      if (graph != nullptr) driver.destroy_graph.unchecked(graph);
      throw;
    }
    driver.destroy_graph(graph);
  }

  void replay() override {
    if (steps_.empty()) return;
    queue_.enqueue([&] {
      if (queue_.stream().capture() == 0)
        return context_.driver.launch_graph(instance_, queue_.stream().get());
      // A stream that is being captured takes no graph.
      for (const allocation& used : kept()) queue_.keep_in_callers_capture(used);
      put_steps(queue_.stream());
    });
  }

 private:
  struct launch_step {
    cuda_kernel kernel;
    launch_command command;
  };

  void append(const recording& earlier) override {
    const auto& more = static_cast<const cuda_recording&>(earlier).steps_;
    steps_.insert(steps_.end(), more.begin(), more.end());
  }

  void put_steps(const cuda_stream& stream) const {
    for (const auto& step : steps_) {
      if (const auto* launch = std::get_if<launch_step>(&step))
        stream.launch(launch->kernel, launch->command);
      if (const auto* fill = std::get_if<fill_command>(&step)) stream.put(*fill);
      if (const auto* copy = std::get_if<copy_command>(&step)) stream.put(*copy);
    }
  }

  cuda_backend& queue_;
  cuda_context context_;
  std::vector<std::variant<launch_step, fill_command, copy_command>> steps_;
  cu::handle instance_ = nullptr;
};

}  // namespace gblas::detail
