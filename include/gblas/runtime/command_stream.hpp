#pragma once

#include <utility>

#include "gblas/backend/backend.hpp"
#include "gblas/backend/recording.hpp"
#include "gblas/core/containers.hpp"

namespace gblas::detail {

/// Takes the drivers' commands. It runs them, captures them for a graph, or hands their launches to a
/// recorder.
class command_stream {
 public:
  using recorder = callback<void(const launch_command&)>;

  command_stream(backend& device, const device_facts& facts, const bool& logs)
      : device_(device), facts_(facts), logs_(logs) {}

  /// Builds it, unless launches are being recorded. So a driver can meet a failed build before it has written
  /// anything.
  queue_kernel& prepare(const kernel_variant& variant) {
    queue_kernel& kernel = find(variant);
    if (!is_recording() && !kernel.loaded) load(kernel);
    return kernel;
  }

  [[nodiscard]] bool has_built(const kernel_variant& variant) { return find(variant).loaded != nullptr; }

  void submit(const launch_command& command) {
    if (is_recording()) return (*recorder_)(command);
    if (!command.kernel->loaded) load(*command.kernel);
    run_or_capture(command);
  }

  template <kernel_argument... Values>
  void launch(const kernel_variant& variant, int64_t groups, int group_size, const Values&... arguments) {
    submit(launch_command{&find(variant), groups, group_size, {arguments...}});
  }

  void submit(recording& graph) {
    if (is_recording()) return;
    if (graph_ != nullptr) return graph_->add(graph);
    graph.replay();
  }

  // No recorder takes these: they move the user's data, or set up memory that later calls rely on.
  void submit(const fill_command& command) { run_or_capture(command); }
  void submit(const copy_command& command) { run_or_capture(command); }
  void submit(const read_command& command) {
    require_no_capture("a call that reads a result back");
    device_.run(command);
  }
  void submit(const write_command& command) {
    require_no_capture("a call that uploads");
    device_.run(command);
  }
  /// Outside a capture.
  void submit(send_command command) { device_.run(std::move(command)); }

  /// During a capture, the graph shares it.
  allocation allocate(int64_t bytes) {
    allocation made = device_.allocate(bytes);
    if (graph_ != nullptr) {
      graph_->keep(made);
    } else if (device_.callers_capture() != 0) {
      device_.keep_in_callers_capture(made);
    }
    return made;
  }

  /// A graph's is cleared once, and not at each launch.
  allocation allocate_zeros(int64_t bytes) {
    allocation made = allocate(bytes);
    const bool captures = capture() != 0;
    (captures ? side_queue() : device_).run(fill_command{made.get(), bytes});
    if (captures) side_queue().finish();
    return made;
  }

  /// A copy of the words that belongs to the graph which is being captured.
  memory constant_in_graph(const std::vector<int64_t>& words) {
    const int64_t bytes = std::ssize(words) * int64_t{sizeof(int64_t)};
    const memory place = allocate(bytes).get();
    side_queue().run(write_command{words.data(), place, {bytes}});
    return place;
  }

  void retire(const allocation& outgrown, int64_t bytes) { device_.retire(outgrown, bytes); }

  /// Adds the commands of `calls` to `graph`, and runs none.
  void capture_into(recording& graph, callback<void()> calls) {
    const struct scope {
      command_stream& stream;
      recording* outer;
      std::uint64_t outer_number;
      ~scope() {
        stream.graph_ = outer;
        stream.graph_number_ = outer_number;
      }
    } capturing{*this, std::exchange(graph_, &graph), std::exchange(graph_number_, ++last_graph_number_)};
    calls();
  }

  /// Tells captures apart, gblas's own and the caller's. It is 0 outside them.
  [[nodiscard]] std::uint64_t capture() const {
    return graph_ != nullptr ? graph_number_ : device_.callers_capture();
  }

  /// For what would wait for the device.
  void require_no_capture(std::string_view call) const {
    if (capture() != 0)
      fail(call, ": it waits for the device, which cannot be done while a graph is captured");
  }

  /// Keeps the back end's compiler at hand until the call ends, as one kernel seldom comes alone.
  void hold_compiler() {
    if (!compiler_) compiler_ = device_.hold_compiler();
  }
  void end_call() const {
    if (compiler_) compiler_.reset();
  }

  /// Gives `keep` each launch of `calls`, and neither builds nor runs any.
  void record(callback<void()> calls, recorder keep) {
    const struct scope {
      const recorder*& current;
      const recorder* outer;
      ~scope() { current = outer; }
    } recording{recorder_, std::exchange(recorder_, &keep)};
    calls();
  }

  [[nodiscard]] bool is_recording() const { return recorder_ != nullptr; }

  /// The tuner's chance to stop between the compilations of one call, by throwing.
  const callback<void()>* before_build = nullptr;

 private:
  template <class Command>
  void run_or_capture(const Command& command) {
    if (graph_ != nullptr) return graph_->add(command);
    device_.run(command);
  }

  backend& side_queue() {
    if (!side_queue_) side_queue_ = device_.sibling(false);
    return *side_queue_;
  }

  queue_kernel& find(const kernel_variant& variant) {
    linked_list<queue_kernel>& bucket = kernels_[variant.hash >> 56];
    for (queue_kernel& known : bucket) {
      if (known.variant == variant) return known;
    }
    queue_kernel& added = bucket.add();
    added.variant = variant;
    return added;
  }

  /// Only the built kernel knows how much local memory the driver has added to its own.
  void load(queue_kernel& kernel) {
    if (before_build != nullptr) (*before_build)();
    hold_compiler();
    std::unique_ptr<loaded_kernel> loaded = device_.load(kernel.variant, logs_);
    if (loaded->local_bytes > facts_.local_bytes && !has_large_static_arrays(facts_)) {
      throw build_error(text("the kernel ", kernel.variant.source->name, " takes ", loaded->local_bytes,
                             " bytes of local memory, but the device has ", facts_.local_bytes),
                        "");
    }
    kernel.loaded = std::move(loaded);
  }

  backend& device_;
  const device_facts& facts_;
  const bool& logs_;
  const recorder* recorder_ = nullptr;
  recording* graph_ = nullptr;
  std::uint64_t graph_number_ = 0;
  /// Above the numbers of a caller's captures.
  std::uint64_t last_graph_number_ = std::uint64_t{1} << 63;
  /// Sets up a graph's memory at once, and waits for none of the user's work.
  std::unique_ptr<backend> side_queue_;
  mutable std::shared_ptr<void> compiler_;
  linked_list<queue_kernel> kernels_[256];
};

}  // namespace gblas::detail
