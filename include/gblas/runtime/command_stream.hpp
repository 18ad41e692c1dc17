#pragma once

#include <utility>

#include "gblas/backend/backend.hpp"
#include "gblas/core/containers.hpp"

namespace gblas::detail {

/// Takes the drivers' commands. It runs them, or hands their launches to a recorder.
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
    device_.run(command);
  }

  template <kernel_argument... Values>
  void launch(const kernel_variant& variant, int64_t groups, int group_size, const Values&... arguments) {
    submit(launch_command{&find(variant), groups, group_size, {arguments...}});
  }

  // These always run: they move the user's data, or set up memory that later calls rely on.
  void submit(const fill_command& command) { device_.run(command); }
  void submit(const copy_command& command) { device_.run(command); }
  void submit(const read_command& command) { device_.run(command); }
  void submit(const write_command& command) { device_.run(command); }
  void submit(send_command command) { device_.run(std::move(command)); }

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
  linked_list<queue_kernel> kernels_[256];
};

}  // namespace gblas::detail
